// Moving points onto a function's surface: Newton's steps, and bisection once the sign has changed.
#ifndef ZS_SURFACE_SETTLE_H
#define ZS_SURFACE_SETTLE_H

#include "backend/program.h"
#include "base/vector.h"

typedef struct zs_walker {
    zs_vec3 at;      // where it starts, then where it ends
    zs_vec3 anchor;  // if the start is on the other side, it ends between the two
    double reach;    // the longest step
    int anchor_side; // zs_side() of the anchor's value; 0 where there is no anchor
    float tag;       // the function's fourth input, if it has one

    bool landed;
    float start_value;
    zs_vec3 gradient; // where it ends
} zs_walker;

// NaN is outside.
static inline int zs_side(float value)
{
    return value < 0 ? -1 : 1;
}

// `gradient` gives a value and its three derivatives. A walker lands within `precision` of the surface.
zs_status zs_settle(zs_program *gradient, zs_worker *worker, double precision, zs_walker *walkers,
                    size_t count, zs_error *error);

#endif
