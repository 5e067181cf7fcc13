#include "field/region.h"

#include "base/error.h"
#include "base/memory.h"

enum { TASKS_PER_THREAD = 8, SOLID_SIDE = 4, FLAT_SIDE = 8 };

static int side_of(const zs_lattice *lattice)
{
    return lattice->size[2] ? SOLID_SIDE : FLAT_SIDE;
}

// Inlined for each side and axis, so that the loop over the children becomes a few shuffles.
static inline __attribute__((always_inline)) uint64_t fill_axis(const zs_lattice *lattice, zs_cell cell,
                                                                int side, int axis, zs_boxes *boxes)
{
    const int stride = axis == 0 ? 1 : axis == 1 ? side : side * side;
    const int32_t child_size = cell.size / side, end = lattice->size[axis];
    float planes[FLAT_SIDE + 1];
    for (int i = 0; i <= side; i++)
        planes[i] = zs_lattice_coordinate(lattice, axis, ZS_MIN(cell.origin[axis] + i * child_size, end));
    const int rising = lattice->step[axis] >= 0;
#pragma GCC unroll 64
    for (int child = 0; child < ZS_BATCH; child++) {
        boxes->min[axis][child] = planes[child / stride % side + 1 - rising];
        boxes->max[axis][child] = planes[child / stride % side + rising];
    }
    if (end == 0 || cell.origin[axis] + cell.size <= end)
        return UINT64_MAX;
    uint64_t present = 0;
    for (int child = 0; child < ZS_BATCH; child++)
        present |= (uint64_t)(cell.origin[axis] + child / stride % side * child_size < end) << child;
    return present;
}

#define FILL_BOXES(side)                                                                                     \
    (fill_axis(lattice, cell, side, 0, &boxes) & fill_axis(lattice, cell, side, 1, &boxes) &                 \
     fill_axis(lattice, cell, side, 2, &boxes))

zs_status zs_block_split(zs_program *program, zs_worker *worker, const zs_lattice *lattice, zs_cell cell,
                         zs_keep keep, zs_block *block, zs_error *error)
{
    zs_boxes boxes;
    block->cell = cell;
    block->side = side_of(lattice);
    block->present = block->side == SOLID_SIDE ? FILL_BOXES(SOLID_SIDE) : FILL_BOXES(FLAT_SIDE);
    ZS_TRY(zs_program_bound(program, worker, &boxes, keep, &block->verdict, error));
    const size_t child = (size_t)(cell.size / block->side),
                 points = child * child * (lattice->size[2] ? child : 1);
    block->verdict.least_gain = points <= 64 ? 4 : points <= 512 ? 2 : 1.2f;
    block->undecided = block->present & ~block->verdict.inside & ~block->verdict.outside;
    return ZS_OK;
}

typedef struct branch {
    zs_cell cell;
    zs_program *program;
} branch;

typedef ZS_ARRAY(branch) branches;

typedef struct walker {
    const zs_walk *walk;
    zs_pool *pool;
    branches tasks;
} walker;

static void release_branches(branches *list)
{
    for (size_t i = 0; i < list->count; i++)
        zs_program_release(list->items[i].program);
    free(list->items);
}

// Goes on to the leaves, unless `deferred` is there to take the children.
static zs_status descend(const walker *w, int thread, zs_worker *worker, branch at, branches *deferred,
                         zs_error *error)
{
    const zs_walk *walk = w->walk;
    if (at.cell.size == walk->leaf_size)
        return walk->leaf(walk->user, thread, worker, at.program, at.cell, error);
    ZS_TRY(zs_pool_poll(w->pool, NULL, 0, error));
    zs_block block;
    ZS_TRY(zs_block_split(at.program, worker, &walk->lattice, at.cell, walk->keep, &block, error));
    uint64_t entered =
        walk->choose ? walk->choose(walk->user, thread, &block) & block.present : block.undecided;
    zs_status status = ZS_OK;
    for (; entered && status == ZS_OK; entered &= entered - 1) {
        branch child = {zs_block_child(&block, __builtin_ctzll(entered)), NULL};
        status = zs_verdict_prune(&block.verdict, worker, entered & -entered, &child.program, error);
        if (status == ZS_OK && deferred && ZS_PUSH(*deferred, child))
            continue;
        if (status == ZS_OK)
            status = deferred ? zs_fail_memory(error) : descend(w, thread, worker, child, NULL, error);
        zs_program_release(child.program);
    }
    zs_verdict_release(&block.verdict, worker);
    return status;
}

static zs_status run_branch(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    const walker *w = user;
    return descend(w, thread, worker, w->tasks.items[index], NULL, error);
}

// Splits on one thread until there are branches enough for all.
static zs_status plan(walker *w, zs_worker *worker, zs_error *error)
{
    const zs_walk *walk = w->walk;
    const int32_t *size = walk->lattice.size;
    branch root = {{{0}, walk->leaf_size}, walk->program};
    do
        root.cell.size *= side_of(&walk->lattice);
    while (root.cell.size < ZS_MAX(size[0], ZS_MAX(size[1], size[2])));
    zs_status status = descend(w, 0, worker, root, &w->tasks, error);
    while (status == ZS_OK && w->tasks.count > 0 && w->tasks.items[0].cell.size > walk->leaf_size &&
           w->tasks.count < (size_t)zs_pool_size(w->pool) * TASKS_PER_THREAD) {
        branches parents = w->tasks;
        w->tasks = (branches){0};
        for (size_t i = 0; i < parents.count && status == ZS_OK; i++)
            status = descend(w, 0, worker, parents.items[i], &w->tasks, error);
        release_branches(&parents);
    }
    return status;
}

zs_status zs_region_walk(zs_context *context, const zs_walk *walk, zs_error *error)
{
    walker w = {walk, zs_context_pool(context), {0}};
    zs_worker *worker;
    ZS_TRY(zs_context_borrow_worker(context, &worker, error));
    zs_status status = plan(&w, worker, error);
    zs_context_return_worker(context, worker);
    if (status == ZS_OK)
        status = zs_context_run(context, walk->stage, w.tasks.count, run_branch, &w, error);
    release_branches(&w.tasks);
    return status;
}
