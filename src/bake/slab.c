// The values of a slab, a tile at a time. Each tile runs the program pruned to it.
#include "bake/grid.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "field/region.h"

#include <stdatomic.h>

enum {
    FLAT_TILE = 64,
    TILE_POINTS = FLAT_TILE * FLAT_TILE,
    RUN = ZS_GRID_TILE, // rows are copied in runs of this length, which compile to a few vector moves
    LISTED_POINTS = 1 << 20,
    PRUNING_GAIN = 4, // what the CPU usually has over a GPU, which runs every operation
};
_Static_assert(TILE_POINTS == ZS_GRID_TILE * ZS_GRID_TILE * ZS_GRID_TILE, "both kinds of tile share buffers");

typedef struct tile_buffers {
    _Alignas(64) float coordinates[3][TILE_POINTS + FLAT_TILE], values[TILE_POINTS + FLAT_TILE];
} tile_buffers;

typedef struct job {
    const zs_grid_slab *slab;
    zs_lattice lattice;
    _Atomic(const zs_chore *) chore;
} job;

// The part of a cell that lies in the slab. It leaves out the cell's far faces.
static bool clip(const zs_grid_slab *slab, zs_cell cell, zs_grid_slab *part)
{
    *part = *slab;
    bool overlaps = true;
    for (int axis = 0; axis < 3; axis++) {
        part->first[axis] = ZS_MAX(slab->first[axis], cell.origin[axis]);
        part->end[axis] = ZS_MIN(slab->end[axis], cell.origin[axis] + cell.size);
        overlaps &= part->first[axis] < part->end[axis];
    }
    return overlaps;
}

static uint64_t choose_in_slab(void *user, int thread, const zs_block *block)
{
    (void)thread;
    const job *work = user;
    uint64_t chosen = 0;
    zs_grid_slab part;
    for (int child = 0; child < ZS_BATCH; child++)
        chosen |= (uint64_t)clip(work->slab, zs_block_child(block, child), &part) << child;
    return chosen;
}

ZS_VECTORIZED static void place_points(const zs_lattice *lattice, const zs_grid_slab *tile,
                                       tile_buffers *buffers)
{
    const int *order = tile->order;
    size_t length = zs_slab_length(tile, order[0]), rows = zs_slab_length(tile, order[1]);
    float marks[3][FLAT_TILE] = {0};
    for (int k = 0; k < 3; k++)
        for (int i = tile->first[order[k]]; i < tile->end[order[k]]; i++)
            marks[k][i - tile->first[order[k]]] = zs_lattice_coordinate(lattice, order[k], i);
    float *along = buffers->coordinates[order[0]], *across = buffers->coordinates[order[1]],
          *through = buffers->coordinates[order[2]];
    for (size_t layer = 0, at = 0; layer < zs_slab_length(tile, order[2]); layer++)
        for (size_t row = 0; row < rows; row++, at += length)
            for (size_t run = 0; run < length; run += RUN) {
                memcpy(along + at + run, marks[0] + run, RUN * sizeof(float));
#pragma GCC unroll 1
                for (size_t i = 0; i < RUN; i++)
                    across[at + run + i] = marks[1][row];
#pragma GCC unroll 1
                for (size_t i = 0; i < RUN; i++)
                    through[at + run + i] = marks[2][layer];
            }
}

// As zs_field_values() gives them: NaN and zero are positive.
ZS_VECTORIZED static void tidy_signs(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float value = values[i] + 0.0f;
        values[i] = isnan(value) ? NAN : value;
    }
}

ZS_VECTORIZED static void store_rows(const zs_grid_slab *slab, const zs_grid_slab *tile, const void *values)
{
    size_t item = slab->half ? sizeof(uint16_t) : sizeof(float), strides[3], start = 0;
    for (size_t k = 0, stride = item; k < 3; k++) {
        int axis = slab->order[k];
        strides[k] = stride;
        start += stride * (size_t)(tile->first[axis] - slab->first[axis]);
        stride *= zs_slab_length(slab, axis);
    }
    size_t size = item * zs_slab_length(tile, slab->order[0]), rows = zs_slab_length(tile, slab->order[1]),
           layers = zs_slab_length(tile, slab->order[2]);
    const char *from = values;
    for (size_t layer = 0; layer < layers; layer++) {
        char *to = (char *)slab->values + start + layer * strides[2];
        for (size_t row = 0; row < rows; row++, from += size, to += strides[1])
            if (size == RUN * sizeof(float))
                memcpy(to, from, RUN * sizeof(float));
            else
                memcpy(to, from, size);
    }
}

static zs_status fill_tile(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                           zs_error *error)
{
    (void)thread;
    job *work = user;
    const zs_chore *chore = work->chore ? atomic_exchange(&work->chore, NULL) : NULL;
    if (chore)
        ZS_TRY(chore->run(chore->user, error));

    zs_grid_slab tile;
    tile_buffers buffers;
    uint16_t halves[TILE_POINTS];
    clip(work->slab, cell, &tile);
    size_t count = zs_slab_points(&tile);
    place_points(&work->lattice, &tile, &buffers);
    const float *inputs[] = {buffers.coordinates[0], buffers.coordinates[1], buffers.coordinates[2]};
    ZS_TRY(zs_program_run(program, worker, inputs, (float *[]){buffers.values}, count, error));
    tidy_signs(buffers.values, count);
    if (tile.half)
        zs_floats_to_halves(buffers.values, count, halves);
    store_rows(work->slab, &tile, tile.half ? (void *)halves : buffers.values);
    return ZS_OK;
}

// For a GPU, and for true distances.
static zs_status fill_by_points(const zs_field *field, const job *work, zs_error *error)
{
    const zs_grid_slab *slab = work->slab;
    size_t total = zs_slab_points(slab), room = ZS_MIN(total, (size_t)LISTED_POINTS);
    float *points = calloc(room, 4 * sizeof *points);
    zs_status status = points ? ZS_OK : zs_fail_memory(error);
    int index[3] = {slab->first[0], slab->first[1], slab->first[2]};
    for (size_t first = 0; status == ZS_OK && first < total; first += room) {
        size_t count = ZS_MIN(total - first, room);
        for (size_t i = 0; i < count; i++) {
            for (int axis = 0; axis < 3; axis++)
                points[3 * i + (size_t)axis] = zs_lattice_coordinate(&work->lattice, axis, index[axis]);
            for (int k = 0; k < 3 && ++index[slab->order[k]] == slab->end[slab->order[k]]; k++)
                index[slab->order[k]] = slab->first[slab->order[k]];
        }
        float *values = slab->half ? points + 3 * room : (float *)slab->values + first;
        status = slab->surface ? zs_distance_values(slab->surface, points, count, values, error)
                               : zs_field_values(field, points, count, values, error);
        if (status == ZS_OK && slab->half)
            zs_floats_to_halves(values, count, (uint16_t *)slab->values + first);
    }
    free(points);
    return status;
}

zs_status zs_slab_fill(const zs_field *field, const zs_grid_slab *slab, const zs_chore *chore,
                       zs_error *error)
{
    const zs_grid *grid = slab->grid;
    bool flat = grid->size[2] <= 1;
    job work = {slab, .lattice.size = {grid->size[0], grid->size[1], flat ? 0 : grid->size[2]}, chore};
    memcpy(work.lattice.origin, grid->origin, sizeof grid->origin);
    memcpy(work.lattice.step, grid->spacing, sizeof grid->spacing);

    zs_gpu *gpu = NULL;
    size_t operations = zs_program_function(field->value.program)->count / PRUNING_GAIN;
    if (!slab->surface)
        ZS_TRY(zs_field_choose_gpu(field, operations, zs_grid_points(grid), &gpu, error));
    if ((gpu || slab->surface) && chore)
        ZS_TRY(chore->run(chore->user, error));
    if (gpu || slab->surface)
        return fill_by_points(field, &work, error);
    zs_walk walk = {
        .program = field->value.program,
        .lattice = work.lattice,
        .keep = ZS_KEEP_VALUE,
        .leaf_size = flat ? FLAT_TILE : ZS_GRID_TILE,
        .user = &work,
        .choose = choose_in_slab,
        .leaf = fill_tile,
    };
    return zs_region_walk(field->context, &walk, error);
}
