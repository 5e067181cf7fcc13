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

// `from` and `to` are neighbouring points with a jump between them.
zs_status zs_blame_jump(zs_trace_log *log, const float from[3], const float to[3], zs_culprit *culprit,
                        zs_error *error);

// Where the slope first rises above 1. It is measured over steps of `length`.
zs_status zs_blame_slope(zs_trace_log *log, zs_vec3 point, double length, uint32_t *line, zs_error *error);

// Where a value that is NaN or infinite first stops being finite.
zs_status zs_blame_undefined(zs_trace_log *log, zs_vec3 point, uint32_t *line, zs_error *error);

// Whether no operation of the function can jump.
bool zs_function_is_continuous(const zs_function *function);

#endif
