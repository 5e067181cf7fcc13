// Failing with a status and a message.
#ifndef ZS_BASE_ERROR_H
#define ZS_BASE_ERROR_H

#include <zeroset/core.h>

__attribute__((format(printf, 2, 3))) void zs_error_format(zs_error *error, const char *format, ...);

// A macro, so that the analyser sees which status comes back.
#define zs_fail(error, status, ...) (zs_error_format(error, __VA_ARGS__), (zs_status)(status))

#define zs_fail_memory(error) zs_fail(error, ZS_NO_MEMORY, "out of memory")

// Returns early on failure. For code that has nothing to free.
#define ZS_TRY(call)                                                                                         \
    do {                                                                                                     \
        zs_status tried = (call);                                                                            \
        if (tried != ZS_OK)                                                                                  \
            return tried;                                                                                    \
    } while (0)

#endif
