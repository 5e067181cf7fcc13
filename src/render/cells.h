// Boxes around the cells of a frustum.
#ifndef ZS_RENDER_CELLS_H
#define ZS_RENDER_CELLS_H

#include "field/stage.h"

// A hit's gradient is taken this share of a step before it, where rounding does not swamp its direction.
#define ZS_GRADIENT_SETBACK (1.0f / 16)

typedef struct zs_cells {
    int x, y, step; // where the first begins
    int side;       // of each, in pixels
    int length;     // of each, in steps
    bool stacked;   // all one behind another, and not 4 by 4 by 4 with x fastest
    float inset;    // how far the rays keep from the pixels' edges
} zs_cells;

// Returns the cells that begin before the rays end. `depths` has an entry for each step, and four more.
uint64_t zs_cells_boxes(const zs_cells *cells, const zs_rays *rays, const float *depths, zs_boxes *boxes);

#endif
