// Affine arithmetic (Comba and Stolfi, 1993), as a graph transform. Within a box, each value is a linear
// function of the point, give or take an error. Plain intervals double in width with each smooth union of a
// chain; these bounds do not.
#ifndef ZS_MESH_AFFINE_H
#define ZS_MESH_AFFINE_H

#include "graph/function.h"

// The inputs are a cube's centre and half its side, and how far rounding may displace a point.
enum {
    ZS_AFFINE_INPUTS = 5,
};

// The outputs. The surface lies between two planes that are THICKNESS apart, as a share of the cube's side;
// that is NaN or large where nothing is known.
enum { ZS_AFFINE_LOW, ZS_AFFINE_HIGH, ZS_AFFINE_THICKNESS, ZS_AFFINE_OUTPUTS };

// For a function that is never NaN, and has no loop or table.
zs_status zs_function_affine(const zs_function *function, zs_function **bounds, zs_error *error);

#endif
