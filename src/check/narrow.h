// Narrowing a probe down to the jump that it crosses, if any.
#ifndef ZS_CHECK_NARROW_H
#define ZS_CHECK_NARROW_H

#include "check/search.h"

typedef struct zs_narrow_crossing {
    float size;       // 0 where there is no jump above the tolerance
    zs_segment close; // neighbouring floats on its two sides
    zs_segment clear; // far enough apart for any GLSL compiler's rounding
} zs_narrow_crossing;

// `readings` are those at both ends of each probe, or NULL.
zs_status zs_narrow(zs_search *search, const zs_segment *probes, const zs_reading *readings, size_t count,
                    zs_narrow_crossing *crossings, zs_error *error);

#endif
