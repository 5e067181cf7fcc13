// A coarse grid of true distances to a solid, for shadows and occlusion where the field cannot give them.
#ifndef ZS_RENDER_CLEARANCE_H
#define ZS_RENDER_CLEARANCE_H

#include "field/stage.h"

// All floats, as Grid in shaders/rays.glsl.
typedef struct zs_clearance_grid {
    float low[3], size[3]; // the first node, and the number of nodes
    float spacing, unit;
} zs_clearance_grid;

typedef struct zs_clearance {
    zs_clearance_grid grid;
    // For each node, x fastest: its distance in the low half and the next node's in the high, in `unit`s.
    zs_table *table;
} zs_clearance;

// For `solid`, which is the field as the stage cuts it, and as fine as suits a picture whose shorter side has
// this many pixels. The field keeps the table for later pictures. After a success the caller releases it.
zs_status zs_clearance_find(const zs_field *field, const zs_stage *stage, zs_program *solid, int pixels,
                            zs_clearance *clearance, zs_error *error);

#endif
