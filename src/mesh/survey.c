#include "mesh/survey.h"

#include "base/error.h"
#include "mesh/cavity.h"

#include <stdatomic.h>

typedef struct branch {
    zs_cell chunk;
    zs_octant *top;
} branch;

typedef struct surveyor {
    zs_evidence evidence;
    zs_seeds seeds;
    ZS_ARRAY(branch) branches;
} surveyor;

typedef struct survey {
    const zs_mesher *mesher;
    zs_octree *tree;
    surveyor *threads;
    zs_cells *regions;
    zs_ivec3s *lost;
    atomic_size_t octants;
} survey;

zs_status zs_check_octants(const zs_mesher *mesher, size_t count, zs_error *error)
{
    if (count <= mesher->memory / ZS_OCTANT_COST)
        return ZS_OK;
    return zs_fail(
        error, ZS_NO_MEMORY,
        "the surface has too much detail for this machine's memory at a tolerance of %.3g; try %.2g",
        mesher->tolerance * mesher->unit, 4 * mesher->tolerance * mesher->unit);
}

static uint64_t choose_cells(void *user, int thread, const zs_block *block)
{
    (void)thread;
    const zs_mesher *mesher = ((const survey *)user)->mesher;
    uint64_t chosen = block->undecided;
    for (int i = 0; mesher->cavity && i < ZS_BATCH; i++)
        if ((block->verdict.inside & block->present) >> i & 1 &&
            zs_cavity_within(mesher->cavity, zs_mesher_span(mesher, zs_block_child(block, i))) >=
                ZS_CAVITY_LINING)
            chosen |= 1ull << i;
    return chosen;
}

static zs_status survey_chunk(survey *work, int thread, zs_worker *worker, zs_program *program, zs_cell chunk,
                              zs_error *error)
{
    surveyor *own = &work->threads[thread];
    zs_octant_store *store = &work->tree->stores[thread];
    size_t before = store->count;
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    sensor.program = program;
    if (zs_program_function(program)->count > ZS_LONG_PROGRAM)
        zs_sensor_confine(&sensor, zs_mesher_span(work->mesher, chunk));
    zs_evidence_gather(&sensor, chunk, &own->evidence, &own->seeds);
    if (sensor.status == ZS_OK && (own->evidence.smooth | own->evidence.sampled)) {
        zs_octant *top = zs_refine_chunk(&sensor, &own->evidence, store);
        zs_sensor_check(&sensor, ZS_PUSH(own->branches, (branch){chunk, top}));
    }
    ZS_TRY(zs_sensor_finish(&sensor));
    size_t added = store->count - before;
    return zs_check_octants(work->mesher, atomic_fetch_add(&work->octants, added) + added, error);
}

// The chunks of a region share its program wherever their own would be little shorter, and with it the native
// code and the bounds on slopes.
static zs_status survey_region(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell region,
                               zs_error *error)
{
    survey *work = user;
    const zs_mesher *mesher = work->mesher;
    bool pays = 2 * zs_program_function(program)->count < zs_program_function(mesher->solid)->count;
    work->threads[thread].evidence.region = program = pays ? program : mesher->solid;
    zs_block block;
    ZS_TRY(zs_block_split(program, worker, &mesher->lattice, region, ZS_KEEP_SIGN, &block, error));
    zs_prune_sparingly(&block.verdict);
    zs_status status = ZS_OK;
    if (!mesher->cavity) {
        zs_sensor sensor = zs_sensor_make(mesher, worker, error);
        sensor.program = program;
        block.undecided =
            zs_evidence_narrow(&sensor, &work->threads[thread].evidence, region, block.undecided);
        status = zs_sensor_finish(&sensor);
    }
    for (uint64_t left = choose_cells(work, thread, &block); left && status == ZS_OK; left &= left - 1) {
        zs_program *pruned = NULL;
        status = zs_pool_poll(zs_context_pool(mesher->context), NULL, 0, error);
        if (status == ZS_OK)
            status = zs_verdict_prune(&block.verdict, worker, left & -left, &pruned, error);
        if (status == ZS_OK)
            status = survey_chunk(work, thread, worker, pruned, zs_block_child(&block, __builtin_ctzll(left)),
                                  error);
        zs_program_release(pruned);
    }
    zs_verdict_release(&block.verdict, worker);
    return status;
}

// Splits leaves until the cell is in the tree, and returns its link. NULL after a failure.
static zs_octant **reach(zs_sensor *sensor, zs_octree *tree, zs_cell cell)
{
    for (;;) {
        zs_cell leaf = cell;
        zs_octant **link = zs_octree_find(tree, &leaf);
        if (leaf.size == cell.size)
            return link;
        uint32_t signs;
        zs_sensor_signs(sensor, &leaf, 1, &signs);
        *link = zs_octant_create(&tree->stores[0], signs);
        if (!zs_sensor_check(sensor, *link))
            return NULL;
    }
}

// Makes the lattice as fine as it gets at a point. Returns which corners of the cell there are inside, or -1.
static int refine_at(zs_sensor *sensor, zs_octree *tree, zs_ivec3 point, zs_cells *regions)
{
    const zs_mesher *mesher = sensor->mesher;
    zs_cell cell = {.size = 1};
    int child = 0;
    for (int axis = 0; axis < 3; axis++) {
        cell.origin[axis] = (point.at[axis] - mesher->origin.at[axis]) / mesher->step;
        child |= (cell.origin[axis] & 1) << axis;
        if (cell.origin[axis] < 0 || cell.origin[axis] >= mesher->lattice.size[axis])
            return -1;
    }
    if (!reach(sensor, tree, cell))
        return -1;
    cell.size = 2;
    const zs_octant *parent = *zs_octree_find(tree, &cell);
    zs_sensor_check(sensor, ZS_PUSH(*regions, cell));
    return (int)zs_child_corners(parent->signs, child);
}

static void refine_around(zs_sensor *sensor, zs_octree *tree, zs_ivec3 guard, zs_cells *regions)
{
    const int side = ZS_GUARD_REACH + 1;
    for (int i = 0; i < side * side * side; i++) {
        const int place[3] = {i % side, i / side % side, i / side / side};
        zs_ivec3 point = guard;
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] += (2 * place[axis] - ZS_GUARD_REACH) * sensor->mesher->step;
        refine_at(sensor, tree, point, regions);
    }
}

static int compare_seeds(const void *a, const void *b)
{
    return memcmp(&((const zs_seed *)a)->at, &((const zs_seed *)b)->at, sizeof(zs_ivec3));
}

// Joins the threads' findings in an order of their own, and lists the regions that hold surface.
static void join(void *user, zs_sensor *sensor)
{
    survey *work = user;
    zs_cells *regions = work->regions;
    zs_seeds *seeds = &work->threads[0].seeds;
    for (int thread = 0; thread < work->tree->store_count; thread++) {
        const surveyor *own = &work->threads[thread];
        for (size_t i = 0; i < own->branches.count && sensor->status == ZS_OK; i++) {
            branch found = own->branches.items[i];
            zs_octant **link = reach(sensor, work->tree, found.chunk);
            if (link && zs_sensor_check(sensor, ZS_PUSH(*regions, found.chunk)))
                *link = found.top;
        }
        for (size_t i = 0; thread && i < own->seeds.count; i++)
            zs_sensor_check(sensor, ZS_PUSH(*seeds, own->seeds.items[i]));
    }
    if (seeds->count)
        qsort(seeds->items, seeds->count, sizeof *seeds->items, compare_seeds);
    for (size_t i = 0; i < seeds->count && sensor->status == ZS_OK; i++) {
        zs_seed seed = seeds->items[i];
        if (!seed.thick || refine_at(sensor, work->tree, seed.at, regions) == (seed.inside ? 0 : 255))
            zs_sensor_check(sensor, ZS_PUSH(*work->lost, seed.at));
    }
    for (size_t i = 0; i < work->mesher->guards.count && sensor->status == ZS_OK; i++)
        refine_around(sensor, work->tree, work->mesher->guards.items[i], regions);
}

zs_status zs_survey(const zs_mesher *mesher, zs_octree *tree, zs_cells *regions, zs_ivec3s *lost,
                    zs_error *error)
{
    int threads = zs_pool_size(zs_context_pool(mesher->context));
    int32_t size = 2 * ZS_CHUNK;
    for (int axis = 0; axis < 3; axis++)
        while (size < mesher->lattice.size[axis])
            size *= 2;
    survey work = {mesher,
                   tree,
                   zs_octree_create(tree, size, threads) ? calloc((size_t)threads, sizeof(surveyor)) : NULL,
                   regions,
                   lost,
                   0};
    if (!work.threads)
        return zs_fail_memory(error);

    zs_walk walk = {.program = mesher->solid,
                    .lattice = mesher->lattice,
                    .keep = ZS_KEEP_SIGN,
                    .leaf_size = 4 * ZS_CHUNK,
                    .stage = "finding the surface",
                    .user = &work,
                    .choose = choose_cells,
                    .leaf = survey_region};
    zs_status status = zs_region_walk(mesher->context, &walk, error);
    if (status == ZS_OK)
        status = zs_sense(mesher, join, &work, error);
    for (int thread = 0; thread < threads; thread++) {
        zs_evidence_free(&work.threads[thread].evidence);
        free(work.threads[thread].seeds.items);
        free(work.threads[thread].branches.items);
    }
    free(work.threads);
    return status;
}
