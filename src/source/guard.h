// glslang throws when memory runs out, which C cannot catch.
#ifndef ZS_SOURCE_GUARD_H
#define ZS_SOURCE_GUARD_H

#include <zeroset/core.h>

#ifdef __cplusplus
extern "C" {
#endif

// What `work` returns, or ZS_NO_MEMORY.
zs_status zs_guard(zs_status (*work)(void *user), void *user);

#ifdef __cplusplus
}
#endif

#endif
