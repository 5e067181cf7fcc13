// A leaf can be surprised by what smaller neighbours see on its sides. Such leaves are split, round by round,
// until each has a patch that can be drawn. The same rule follows a thin part from wherever it was first
// seen.
#include "base/error.h"
#include "mesh/survey.h"

enum { CELLS_PER_TASK = 16 };

typedef struct settling {
    const zs_mesher *mesher;
    zs_octree *tree;
    zs_cells *cells;
    int32_t margin;  // around each cell, when it is a region to search
    zs_cells *found; // for each thread
} settling;

static int compare_cells(const void *a, const void *b)
{
    const zs_cell *first = a, *second = b;
    for (int axis = 2; axis >= 0; axis--)
        if (first->origin[axis] != second->origin[axis])
            return first->origin[axis] < second->origin[axis] ? -1 : 1;
    return (first->size > second->size) - (first->size < second->size);
}

static bool note_leaf(void *user, zs_cell leaf, const zs_loops *loops)
{
    zs_cells *found = user;
    return !loops->must_split || ZS_PUSH(*found, leaf);
}

static size_t task_size(const settling *work, size_t index)
{
    return ZS_MIN(work->cells->count - index * CELLS_PER_TASK, CELLS_PER_TASK);
}

static zs_status search_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)worker;
    const settling *work = user;
    for (size_t i = 0; i < task_size(work, index); i++) {
        zs_cell region = work->cells->items[index * CELLS_PER_TASK + i];
        for (int axis = 0; axis < 3; axis++)
            region.origin[axis] -= work->margin;
        region.size += 2 * work->margin;
        if (!zs_octree_visit(work->tree, region, note_leaf, &work->found[thread]))
            return zs_fail_memory(error);
    }
    return ZS_OK;
}

// Each cell is a different leaf, so no two threads touch the same link.
static zs_status split_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    const settling *work = user;
    zs_cell *cells = work->cells->items + index * CELLS_PER_TASK;
    uint32_t signs[CELLS_PER_TASK];
    size_t count = task_size(work, index);
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    zs_sensor_signs(&sensor, cells, count, signs);
    for (size_t i = 0; i < count; i++) {
        zs_octant *octant = zs_octant_create(&work->tree->stores[thread], signs[i]);
        if (zs_sensor_check(&sensor, octant))
            *zs_octree_find(work->tree, &cells[i]) = octant;
    }
    return zs_sensor_finish(&sensor);
}

static zs_status run(settling *work, const char *stage, zs_worker_task_fn *task, zs_error *error)
{
    size_t tasks = (work->cells->count + CELLS_PER_TASK - 1) / CELLS_PER_TASK;
    return zs_context_run(work->mesher->context, stage, tasks, task, work, error);
}

// Replaces the cells with those that were found, each once.
static zs_status collect(settling *work, zs_error *error)
{
    zs_cells *cells = work->cells;
    size_t octants = 0, kept = 0;
    cells->count = 0;
    for (int thread = 0; thread < work->tree->store_count; thread++) {
        octants += work->tree->stores[thread].count;
        for (zs_cells *found = &work->found[thread]; found->count;)
            if (!ZS_PUSH(*cells, found->items[--found->count]))
                return zs_fail_memory(error);
    }
    qsort(cells->items, cells->count, sizeof *cells->items, compare_cells);
    for (size_t i = 0; i < cells->count; i++)
        if (kept == 0 || compare_cells(&cells->items[kept - 1], &cells->items[i]) != 0)
            cells->items[kept++] = cells->items[i];
    cells->count = kept;
    return zs_check_octants(work->mesher, octants + kept, error);
}

zs_status zs_follow_thin_parts(const zs_mesher *mesher, zs_octree *tree, zs_cells *regions, zs_error *error)
{
    settling work = {mesher, tree, regions, 0, calloc((size_t)tree->store_count, sizeof(zs_cells))};
    if (!work.found)
        return zs_fail_memory(error);
    zs_status status = ZS_OK;
    for (; status == ZS_OK && regions->count; work.margin = 1) {
        status = run(&work, work.margin ? NULL : "following thin parts", search_task, error);
        if (status == ZS_OK)
            status = collect(&work, error);
        if (status == ZS_OK)
            status = run(&work, NULL, split_task, error);
    }
    for (int thread = 0; thread < tree->store_count; thread++)
        free(work.found[thread].items);
    free(work.found);
    return status;
}
