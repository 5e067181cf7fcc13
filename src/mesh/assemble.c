// Divides the octree into pieces, and joins them from the bottom up. The division depends on the tree alone,
// so the mesh is the same for any number of threads.
#include "base/error.h"
#include "mesh/piece.h"

#include <stdatomic.h>

enum {
    PIECE_WEIGHT = 1500,    // octants: such a piece fits in a core's cache
    VERTICES_PER_TORN = 50, // a piece with more torn ones is rough
    HANDLE_PASSES = 4,
    FACES_PER_HANDLE = 4000,
};

typedef struct job {
    zs_cell cell;
    uint32_t whole;      // the job that it is a part of
    uint32_t first_part; // of eight; 0 for a piece that comes straight from the tree
    atomic_int parts_done;
    zs_piece piece;
    zs_ivec3s lost;
} job;

typedef struct assembly {
    const zs_mesher *mesher;
    zs_octree *tree;
    ZS_ARRAY(job) jobs;
    ZS_ARRAY(uint32_t) starts; // the jobs that have no parts, depth first
    atomic_size_t contoured;
} assembly;

static bool plan(assembly *work, uint32_t index, const zs_octant *octant)
{
    if (!octant || octant->weight <= PIECE_WEIGHT)
        return ZS_PUSH(work->starts, index);
    uint32_t first = work->jobs.items[index].first_part = (uint32_t)work->jobs.count;
    zs_cell cell = work->jobs.items[index].cell;
    for (int child = 0; child < 8; child++)
        if (!ZS_PUSH(work->jobs, (job){.cell = zs_cell_eighth(cell, child), .whole = index}))
            return false;
    for (uint32_t child = 0; child < 8; child++)
        if (!plan(work, first + child, octant->child[child]))
            return false;
    return true;
}

static size_t count_torn(const zs_piece *piece)
{
    size_t torn = 0;
    for (size_t i = 0; i < piece->vertices.count; i++)
        torn += piece->vertices.items[i].torn;
    return torn;
}

// Each pass goes over the whole piece, so in a large one it must find many handles to earn another.
static void mend(zs_sensor *sensor, zs_piece *piece, zs_simplification how)
{
    for (int pass = 0; pass < HANDLE_PASSES && (how != ZS_TRIM || count_torn(piece)); pass++) {
        size_t cuts = zs_cut_handles(sensor, piece);
        if (cuts)
            zs_simplify(sensor, piece, how);
        if (cuts <= piece->faces.count / FACES_PER_HANDLE)
            break;
    }
}

static void reduce(zs_sensor *sensor, zs_piece *piece, bool is_new)
{
    size_t torn = count_torn(piece);
    bool hopeful = is_new && torn <= piece->vertices.count / VERTICES_PER_TORN;
    if (torn)
        zs_simplify(sensor, piece, ZS_TRIM);
    mend(sensor, piece, ZS_TRIM);
    zs_simplify(sensor, piece, hopeful ? ZS_HOPEFUL : ZS_CAREFUL);
    mend(sensor, piece, ZS_CAREFUL);
}

static zs_status do_job(assembly *work, job *own, zs_worker *worker, zs_error *error)
{
    const zs_mesher *mesher = work->mesher;
    zs_piece *piece = &own->piece;
    zs_sensor sensor = zs_sensor_make(mesher, worker, error);
    piece->span = zs_mesher_span(mesher, own->cell);
    for (int axis = 0; axis < 3; axis++) // the tree may reach further than the grid
        piece->span.max.at[axis] = ZS_MIN(piece->span.max.at[axis], ZS_GRID_LIMIT);
    if (own->first_part) {
        zs_piece *parts[8];
        for (uint32_t i = 0; i < 8; i++)
            parts[i] = &work->jobs.items[own->first_part + i].piece;
        zs_sensor_check(&sensor, zs_piece_join(mesher, piece, parts, 8));
        zs_sensor_confine(&sensor, zs_span_widen(piece->span, 4 * mesher->step));
    } else {
        zs_contour(&sensor, work->tree, own->cell, piece);
        if (++work->contoured == work->starts.count)
            zs_octree_free(work->tree);
        if (sensor.status == ZS_OK)
            zs_mark_torn(&sensor, piece, &own->lost);
    }
    if (piece->faces.count && sensor.status == ZS_OK &&
        zs_sensor_check(&sensor, zs_remove_specks(&sensor, piece, &own->lost))) {
        reduce(&sensor, piece, !own->first_part);
    }
    return zs_sensor_finish(&sensor);
}

// Whoever finishes the last part of a job goes on with that job, so few pieces wait at any time.
static zs_status climb(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    assembly *work = user;
    for (job *own = &work->jobs.items[work->starts.items[index]];;) {
        ZS_TRY(do_job(work, own, worker, error));
        if (own == work->jobs.items)
            return ZS_OK;
        own = &work->jobs.items[own->whole];
        if (++own->parts_done < 8)
            return ZS_OK;
    }
}

zs_status zs_assemble(const zs_mesher *mesher, zs_octree *tree, zs_piece *whole, zs_ivec3s *lost,
                      zs_error *error)
{
    assembly work = {.mesher = mesher, .tree = tree};
    zs_octree_weigh(tree);
    zs_status status =
        ZS_PUSH(work.jobs, (job){.cell.size = tree->size}) && plan(&work, 0, tree->root)
            ? zs_context_run(mesher->context, "meshing", work.starts.count, climb, &work, error)
            : zs_fail_memory(error);
    if (work.jobs.count)
        *whole = work.jobs.items[0].piece;
    for (size_t i = 0; i < work.jobs.count; i++) {
        job *done = &work.jobs.items[i];
        for (size_t k = 0; k < done->lost.count && status == ZS_OK; k++)
            status = ZS_PUSH(*lost, done->lost.items[k]) ? ZS_OK : zs_fail_memory(error);
        free(done->lost.items);
        if (i > 0)
            zs_piece_free(&done->piece);
    }
    free(work.jobs.items);
    free(work.starts.items);
    return status;
}
