// The region traversal that all features share: a lattice is split into blocks of ZS_BATCH cells, bounds
// decide whole cells, and the program is pruned on the way down.
#ifndef ZS_FIELD_REGION_H
#define ZS_FIELD_REGION_H

#include "backend/context.h"

// `size` steps along each axis, so points 0 to `size`. With size[2] zero it is flat, and blocks are 8 by 8
// cells; otherwise they are 4 by 4 by 4.
typedef struct zs_lattice {
    double origin[3], step[3];
    int32_t size[3];
} zs_lattice;

static inline float zs_lattice_coordinate(const zs_lattice *lattice, int axis, int32_t index)
{
    return (float)(lattice->origin[axis] + lattice->step[axis] * index);
}

// The closed cube of lattice points from `origin` to `origin + size`, cut short at the lattice's end.
typedef struct zs_cell {
    int32_t origin[3], size;
} zs_cell;

// A cell split into children, x fastest, each with its bounds.
typedef struct zs_block {
    zs_verdict verdict;
    zs_cell cell;
    int side;           // children along an axis
    uint64_t present;   // children that begin within the lattice
    uint64_t undecided; // of those, the ones that are neither inside nor outside
} zs_block;

// `cell.size` is a multiple of the block's side. The verdict is released as after zs_program_bound().
zs_status zs_block_split(zs_program *program, zs_worker *worker, const zs_lattice *lattice, zs_cell cell,
                         zs_keep keep, zs_block *block, zs_error *error);

// Inline, since a returned cell passes through memory, and then waits for all the caller's earlier stores.
static inline zs_cell zs_block_child(const zs_block *block, int child)
{
    const int bits = __builtin_ctz((unsigned)block->side), last = block->side - 1;
    const int32_t *origin = block->cell.origin, size = block->cell.size >> bits;
    return (zs_cell){{origin[0] + (child & last) * size, origin[1] + (child >> bits & last) * size,
                      origin[2] + (child >> 2 * bits) * size},
                     size};
}

typedef struct zs_walk {
    zs_program *program;
    zs_lattice lattice;
    zs_keep keep;
    int32_t leaf_size;
    const char *stage;
    void *user;
    // Sees every block, and returns the children to enter. NULL enters the undecided ones.
    uint64_t (*choose)(void *user, int thread, const zs_block *block);
    // Gets each entered cell of `leaf_size`, with the program pruned to it.
    zs_status (*leaf)(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                      zs_error *error);
} zs_walk;

// Runs on all threads. Which cells are visited does not depend on their number; the order does.
zs_status zs_region_walk(zs_context *context, const zs_walk *walk, zs_error *error);

#endif
