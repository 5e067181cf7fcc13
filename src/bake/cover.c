// The cells in which intervals cannot rule out surface. A coarse walk tells how fine a second may be.
// Since intervals may be loose, the second also looks at the cells' corners.
#include "bake/chords.h"

#include "base/error.h"
#include "base/vector.h"

enum { SIDE = 4, COARSE = 64, FINEST = 16384, MOST_CELLS = 1 << 20 };
enum { ROW = SIDE + 1, CORNERS = ROW * ROW * ROW };

typedef struct found_block {
    zs_cover_cell first;
    uint64_t undecided;
} found_block;

typedef ZS_ARRAY(found_block) found_blocks;

typedef struct survey {
    const zs_cover *cover;
    bool sifts;
    found_blocks *threads;
} survey;

// Keeps the cells whose corners differ in sign, or have a tangent that reaches zero within a cell's width.
static zs_status sift(const zs_cover *cover, zs_worker *worker, zs_cell block, uint64_t *cells,
                      zs_error *error)
{
    enum { INSIDE = 1, OUTSIDE = 2, EITHER = 3 };
    float points[2 * ZS_BATCH][3] = {0}, readings[2 * ZS_BATCH][4];
    for (int i = 0; i < CORNERS; i++)
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= ROW)
            points[i][axis] = zs_lattice_coordinate(&cover->lattice, axis, block.origin[axis] + rest % ROW);
    ZS_TRY(zs_program_run_rows(cover->solid_gradient, worker, (const float *)points, (float *)readings,
                               ZS_COUNT(points), error));
    uint8_t sides[CORNERS];
    for (int i = 0; i < CORNERS; i++) {
        bool near =
            fabsf(readings[i][0]) <= cover->lattice.step[0] * zs_vec3_length(zs_vec3_load(readings[i] + 1));
        sides[i] = near ? EITHER : readings[i][0] < 0 ? INSIDE : OUTSIDE;
    }
    for (int stride = 1; stride < CORNERS; stride *= ROW)
        for (int i = 0; i + stride < CORNERS; i++)
            sides[i] |= sides[i + stride];
    for (int child = 0; child < ZS_BATCH; child++)
        if (sides[child % SIDE + ROW * (child / SIDE % SIDE + ROW * (child / SIDE / SIDE))] != EITHER)
            *cells &= ~((uint64_t)1 << child);
    return ZS_OK;
}

static zs_status note_block(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                            zs_error *error)
{
    const survey *job = user;
    zs_block block;
    ZS_TRY(zs_block_split(program, worker, &job->cover->lattice, cell, ZS_KEEP_NOTHING, &block, error));
    if (job->sifts && block.undecided)
        ZS_TRY(sift(job->cover, worker, cell, &block.undecided, error));
    found_block found = {{{(uint16_t)cell.origin[0], (uint16_t)cell.origin[1], (uint16_t)cell.origin[2]}},
                         block.undecided};
    return !found.undecided || ZS_PUSH(job->threads[thread], found) ? ZS_OK : zs_fail_memory(error);
}

static int compare_places(const void *left, const void *right)
{
    const found_block *a = left, *b = right;
    return memcmp(&a->first, &b->first, sizeof a->first);
}

// In an order that the threads have no part in.
static bool list_cells(zs_cover *cover, found_blocks *lists, int count)
{
    for (int list = 1; list < count; list++)
        for (size_t i = 0; i < lists[list].count; i++)
            if (!ZS_PUSH(lists[0], lists[list].items[i]))
                return false;
    if (lists->count > 0)
        qsort(lists->items, lists->count, sizeof *lists->items, compare_places);
    cover->cells.count = 0;
    for (size_t i = 0; i < lists->count; i++)
        for (uint64_t left = lists->items[i].undecided; left; left &= left - 1) {
            zs_cover_cell cell = lists->items[i].first;
            for (int axis = 0, child = __builtin_ctzll(left); axis < 3; axis++, child /= SIDE)
                cell.at[axis] = (uint16_t)(cell.at[axis] + child % SIDE);
            if (!ZS_PUSH(cover->cells, cell))
                return false;
        }
    return true;
}

static zs_status find_cells(zs_cover *cover, double resolution, bool sifts, zs_error *error)
{
    // A flat face that lay between two cells would belong to both or to neither.
    static const double shifts[] = {0.381966, 0.414214, 0.267949};
    const zs_box *bounds = &cover->extent.bounds;
    zs_vec3 size = zs_box_size(bounds);
    double step = fmax(size.x, fmax(size.y, size.z)) / resolution;
    for (int axis = 0; axis < 3; axis++) {
        cover->lattice.origin[axis] = bounds->min[axis] - shifts[axis] * fmin(step, size.at[axis]);
        cover->lattice.step[axis] = step;
        cover->lattice.size[axis] = (int32_t)ceil((bounds->max[axis] - cover->lattice.origin[axis]) / step);
    }
    zs_context *context = cover->field->context;
    int threads = zs_pool_size(zs_context_pool(context));
    survey job = {cover, sifts, calloc((size_t)threads, sizeof *job.threads)};
    if (!job.threads)
        return zs_fail_memory(error);
    zs_walk walk = {.program = cover->solid,
                    .lattice = cover->lattice,
                    .keep = ZS_KEEP_VALUE,
                    .leaf_size = SIDE,
                    .stage = "finding the surface",
                    .user = &job,
                    .leaf = note_block};
    zs_status status = zs_region_walk(context, &walk, error);
    if (status == ZS_OK && !list_cells(cover, job.threads, threads))
        status = zs_fail_memory(error);
    for (int thread = 0; thread < threads; thread++)
        free(job.threads[thread].items);
    free(job.threads);
    return status;
}

zs_status zs_cover_create(const zs_field *field, const zs_extent *extent, zs_cover *cover, zs_error *error)
{
    *cover = (zs_cover){field, *extent, .precision = 2 * zs_box_resolution(&extent->bounds)};
    ZS_TRY(zs_field_solid(field, extent, false, &cover->solid, error));
    ZS_TRY(zs_program_gradient(cover->solid, &cover->solid_gradient, error));
    ZS_TRY(zs_program_gradient(field->value.program, &cover->field_gradient, error));
    ZS_TRY(find_cells(cover, COARSE, false, error));
    // Where bounds stay loose, the count grows with the cube.
    double finer = floor(COARSE * cbrt(MOST_CELLS / (1 + (double)cover->cells.count)));
    return find_cells(cover, fmin(finer, FINEST), true, error);
}

void zs_cover_free(zs_cover *cover)
{
    zs_program_release(cover->solid);
    free(cover->cells.items);
}
