// A coarse grid of true distances to a solid, for shadows and occlusion where the field cannot give them.
#ifndef ZS_RENDER_CLEARANCE_H
#define ZS_RENDER_CLEARANCE_H

#include "backend/context.h"

// All floats, as Grid in shaders/rays.glsl.
typedef struct zs_clearance_grid {
    float low[3], size[3]; // the first node, and the number of nodes
    float spacing, unit;
} zs_clearance_grid;

typedef struct zs_clearance {
    zs_clearance_grid grid;
    // For each node, x fastest: its distance in the low half and the next node's in the high, in `unit`s.
    // Released with free().
    uint32_t *words;
    size_t count;
} zs_clearance;

// As fine as suits a picture whose shorter side has this many pixels.
zs_status zs_clearance_bake(zs_context *context, zs_program *solid, const zs_box *box, int pixels,
                            zs_clearance *clearance, zs_error *error);

#endif
