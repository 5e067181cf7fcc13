// A leaf can be surprised by what smaller neighbours see on its sides. Such leaves are split, round by round,
// until each has a patch that can be drawn. The same rule follows a thin part from wherever it was first
// seen.
#include "base/error.h"
#include "mesh/survey.h"
#include "mesh/wedge.h"

#define DEEPEST_BITE 1.5 // steps

typedef struct settling {
    const zs_mesher *mesher;
    zs_octree *tree;
    zs_cells *cells;
    int32_t margin;  // around each cell, when it is a region to search
    zs_cells *found; // for each thread
} settling;

// Along a Morton curve, so that the cells of a task lie together.
static int compare_cells(const void *a, const void *b)
{
    const zs_cell *first = a, *second = b;
    int32_t most = 0, order = first->size - second->size;
    for (int axis = 2; axis >= 0; axis--) {
        int32_t differing = first->origin[axis] ^ second->origin[axis];
        if (most < differing && most < (most ^ differing)) {
            most = differing;
            order = first->origin[axis] - second->origin[axis];
        }
    }
    return order;
}

// Loops that wait for their roots.
typedef struct search {
    zs_sensor sensor;
    const zs_octree *tree;
    zs_cells *found;
    zs_sensor_rays rays;
    bool turns[ZS_SENSOR_SIZE]; // the loop passes from one side of its leaf to the next
    struct {
        zs_cell leaf;
        size_t end;
    } loops[ZS_SENSOR_SIZE / 3];
    size_t loop_count;
} search;

// Where a sheet grazes a side of its leaf, whatever stands on the sheet takes a bite out of the loop. A cone
// would span that bite, or the corner between two such sheets.
static bool is_bitten(const search *own, size_t first, size_t count)
{
    zs_vec3 roots[ZS_MAX_CROSSINGS], normal = {0};
    for (size_t i = 0; i < count; i++)
        roots[i] = zs_rays_point(&own->rays, first + i, own->rays.outside[first + i]);
    for (size_t i = 2; i < count; i++)
        normal = zs_vec3_add(
            normal, zs_vec3_cross(zs_vec3_sub(roots[i - 1], roots[0]), zs_vec3_sub(roots[i], roots[0])));
    normal = zs_vec3_normalize(normal);
    for (size_t i = 1; i < count; i++)
        if (fabs(zs_vec3_dot(normal, zs_vec3_sub(roots[i], roots[0]))) >
            2 * DEEPEST_BITE * own->sensor.mesher->step)
            return true;
    for (size_t from = 0; from < count; from++) {
        if (!own->turns[first + from])
            continue;
        size_t to = from + 1;
        while (!own->turns[first + to % count])
            to++;
        zs_vec3 inward = zs_vec3_cross(normal, zs_vec3_sub(roots[to % count], roots[from]));
        for (size_t i = from + 1; i < to; i++)
            if (zs_vec3_dot(inward, zs_vec3_sub(roots[i % count], roots[from])) >
                DEEPEST_BITE * own->sensor.mesher->step * zs_vec3_length(inward))
                return true;
    }
    return false;
}

static bool test_loops(search *own)
{
    zs_sensor_bisect(&own->sensor, &own->rays, own->sensor.mesher->step / 2);
    for (size_t i = 0, first = 0; i < own->loop_count; first = own->loops[i++].end)
        if (is_bitten(own, first, own->loops[i].end - first))
            zs_sensor_check(&own->sensor, ZS_PUSH(*own->found, own->loops[i].leaf));
    own->loop_count = own->rays.count = 0;
    return own->sensor.status == ZS_OK;
}

static bool note_leaf(void *user, zs_cell leaf, const zs_loops *loops)
{
    search *own = user;
    zs_patch patch;
    if (!loops || (loops->wedge && !zs_wedge_patch(own->sensor.mesher, own->tree, leaf, loops, &patch)))
        return zs_sensor_check(&own->sensor, ZS_PUSH(*own->found, leaf));
    if (leaf.size < ZS_BLOCK || loops->wedge)
        return true;
    size_t count = (size_t)loops->ends[0];
    if (own->rays.count + count > ZS_SENSOR_SIZE && !test_loops(own))
        return false;
    bool straight = true;
    for (size_t i = 0; i < count; i++) {
        unsigned sides = zs_crossing_sides(leaf, &loops->crossings[i]);
        straight &= own->turns[own->rays.count + i] = sides & (sides - 1);
    }
    if (straight)
        return true;
    for (size_t i = 0; i < count; i++)
        zs_rays_add_crossing(&own->rays, own->sensor.mesher, &loops->crossings[i]);
    own->loops[own->loop_count].leaf = leaf;
    own->loops[own->loop_count++].end = own->rays.count;
    return true;
}

static size_t task_size(const settling *work, size_t index)
{
    return ZS_MIN(work->cells->count - index * ZS_MAX_REGIONS, ZS_MAX_REGIONS);
}

static zs_status search_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    const settling *work = user;
    search own;
    own.sensor = zs_sensor_make(work->mesher, worker, error);
    own.tree = work->tree;
    own.found = &work->found[thread];
    own.loop_count = own.rays.count = 0;
    zs_cell regions[ZS_MAX_REGIONS];
    size_t count = task_size(work, index);
    for (size_t i = 0; i < count; i++) {
        regions[i] = work->cells->items[index * ZS_MAX_REGIONS + i];
        for (int axis = 0; axis < 3; axis++)
            regions[i].origin[axis] -= work->margin;
        regions[i].size += 2 * work->margin;
    }
    if (zs_octree_find_unclear(work->tree, regions, count, note_leaf, &own))
        test_loops(&own);
    return own.sensor.status;
}

// Each cell is a different leaf, so no two threads touch the same link.
static zs_status split_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    const settling *work = user;
    zs_cell *cells = work->cells->items + index * ZS_MAX_REGIONS;
    uint32_t signs[ZS_MAX_REGIONS];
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
    size_t tasks = (work->cells->count + ZS_MAX_REGIONS - 1) / ZS_MAX_REGIONS;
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
    // A root's precision depends on the leaves that share its batch, and the survey's threads gave the order.
    if (regions->count)
        qsort(regions->items, regions->count, sizeof *regions->items, compare_cells);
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
