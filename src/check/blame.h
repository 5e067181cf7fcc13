// Which operation causes a fault. Lines are as zs_source_locate() reads them, and 0 where unknown.
#ifndef ZS_CHECK_BLAME_H
#define ZS_CHECK_BLAME_H

#include "check/trace.h"

typedef enum zs_break {
    ZS_BREAK_NONE, // the value is steep there, or noisy, but no operation jumps
    ZS_BREAK_BRANCH,
    ZS_BREAK_POLE,
} zs_break;

typedef struct zs_culprit {
    uint32_t line;
    zs_break kind;
} zs_culprit;

// `between` are neighbouring points with a jump between them. `log` is scratch memory.
zs_status zs_blame_jump(const zs_function *function, const zs_vec3 between[2], zs_trace_log *log,
                        zs_culprit *culprit, zs_error *error);

// Where the slope first rises above 1. It is measured over steps of `length`.
zs_status zs_blame_slope(const zs_function *function, zs_vec3 point, double length, uint32_t *line,
                         zs_error *error);

// Where a value that is NaN or infinite first stops being finite.
zs_status zs_blame_undefined(const zs_function *function, zs_vec3 point, uint32_t *line, zs_error *error);

// Whether no operation of the function can jump.
bool zs_function_is_continuous(const zs_function *function);

#endif
