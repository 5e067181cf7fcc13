// Parts of a grid, in the order in which a file holds them.
#ifndef ZS_BAKE_GRID_H
#define ZS_BAKE_GRID_H

#include "bake/distance.h"
#include "formats/grid_files.h"

// Slabs that begin and end at multiples of this are the fastest.
#define ZS_GRID_TILE 16

// The points from `first` up to `end`.
typedef struct zs_grid_slab {
    const zs_grid *grid;
    int first[3], end[3];
    int order[3]; // the axes, fastest first
    bool half;
    void *values;
    zs_surface *surface; // for true distances; or NULL
} zs_grid_slab;

// Work for one of the threads, while the others start on a slab.
typedef struct zs_chore {
    zs_status (*run)(void *user, zs_error *error);
    void *user;
} zs_chore;

zs_status zs_grid_validate(const zs_grid *grid, zs_error *error);

// `chore` may be NULL.
zs_status zs_slab_fill(const zs_field *field, const zs_grid_slab *slab, const zs_chore *chore,
                       zs_error *error);

static inline size_t zs_slab_length(const zs_grid_slab *slab, int axis)
{
    return (size_t)(slab->end[axis] - slab->first[axis]);
}

static inline size_t zs_slab_points(const zs_grid_slab *slab)
{
    return zs_slab_length(slab, 0) * zs_slab_length(slab, 1) * zs_slab_length(slab, 2);
}

#endif
