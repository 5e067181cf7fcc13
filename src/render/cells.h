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

// As zs_program_bound(), with `open` the cells in which a ray may hit. `depths` has an entry for each step,
// and four more.
zs_status zs_cells_bound(const zs_cells *cells, const zs_rays *rays, const float *depths, zs_program *program,
                         zs_worker *worker, zs_keep keep, zs_verdict *verdict, uint64_t *open,
                         zs_error *error);

// `pruned` serves in the cell that begins at `step`.
typedef zs_status zs_cell_visitor(void *user, zs_program *pruned, int step, bool *go_on, zs_error *error);

// Visits the open ones of stacked cells, nearest first, until the rays end or the visitor has had enough.
zs_status zs_cells_visit(zs_cells cells, const zs_rays *rays, const float *depths, zs_program *program,
                         zs_worker *worker, zs_keep keep, zs_cell_visitor *visit, void *user,
                         zs_error *error);

#endif
