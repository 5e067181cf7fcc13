// The solid is sampled twice as finely as the grid, and then a distance transform goes one axis at a time
// (Saito and Toriwaki, 1994). Its plain quadratic form is all vector work, and so the quickest at this size.
#include "render/clearance.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "field/region.h"

enum { LEAF = 8, MIN_NODES = 32, MAX_NODES = 128, PIXELS_PER_NODE = 5, UNITS_PER_SAMPLE = 128 };
#define FAR (16.0f * MAX_NODES * MAX_NODES) // more than any squared distance, in samples

typedef struct baker {
    zs_lattice lattice;
    size_t samples[3], nodes[3];
    uint8_t *inside; // a bit for each sample
    float *layers;   // for each layer of samples, the squared distances of the nodes within it
    zs_table *table;
} baker;

static uint8_t *row_of(const baker *b, size_t y, size_t z)
{
    return b->inside + (z * b->samples[1] + y) * (b->samples[0] / LEAF);
}

static uint64_t fill_inside(void *user, int thread, const zs_block *block)
{
    (void)thread;
    const baker *b = user;
    for (uint64_t left = block->present & block->verdict.inside; left; left &= left - 1) {
        zs_cell cell = zs_block_child(block, __builtin_ctzll(left));
        size_t from[3], to[3];
        for (int axis = 0; axis < 3; axis++) {
            from[axis] = (size_t)cell.origin[axis];
            to[axis] = ZS_MIN(from[axis] + (size_t)cell.size, b->samples[axis]);
        }
        for (size_t z = from[2]; z < to[2]; z++)
            for (size_t y = from[1]; y < to[1]; y++)
                memset(row_of(b, y, z) + from[0] / LEAF, 0xff, (to[0] - from[0]) / LEAF);
    }
    return block->undecided;
}

// The values at a leaf's points, x fastest. The lattice has whole leaves.
static zs_status sample_cell(const zs_lattice *lattice, zs_cell cell, zs_program *program, zs_worker *worker,
                             float *values, zs_error *error)
{
    _Alignas(64) float points[3][LEAF * LEAF][LEAF], along[3][LEAF];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < LEAF; i++)
            along[axis][i] = zs_lattice_coordinate(lattice, axis, cell.origin[axis] + i);
    for (int row = 0; row < LEAF * LEAF; row++)
        for (int x = 0; x < LEAF; x++) {
            points[0][row][x] = along[0][x];
            points[1][row][x] = along[1][row % LEAF];
            points[2][row][x] = along[2][row / LEAF];
        }
    return zs_program_run(program, worker, (const float *[]){points[0][0], points[1][0], points[2][0]},
                          &values, (size_t)LEAF * LEAF * LEAF, error);
}

static zs_status sample_leaf(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    (void)thread;
    const baker *b = user;
    float values[LEAF * LEAF][LEAF];
    ZS_TRY(sample_cell(&b->lattice, cell, program, worker, values[0], error));
    for (size_t row = 0; row < ZS_COUNT(values); row++) {
        unsigned bits = 0;
        for (int x = 0; x < LEAF; x++)
            bits |= (unsigned)(values[row][x] < 0) << x;
        row_of(b, (size_t)cell.origin[1] + row % LEAF,
               (size_t)cell.origin[2] + row / LEAF)[cell.origin[0] / LEAF] = (uint8_t)bits;
    }
    return ZS_OK;
}

// Returns whether the row holds any solid.
static bool measure_row(const uint8_t *bits, size_t samples, float *squares)
{
    bool any = false;
    for (size_t i = 0; i < samples / LEAF; i++)
        any |= bits[i] != 0;
    float gap = FAR;
    for (size_t x = 0; x < samples && any; x++) {
        gap = bits[x / LEAF] >> x % LEAF & 1 ? 0 : gap + 1;
        squares[x / 2] = x % 2 ? squares[x / 2] : gap;
    }
    for (size_t x = samples; x-- > 0 && any;) {
        gap = x + 1 == samples ? FAR : gap;
        gap = bits[x / LEAF] >> x % LEAF & 1 ? 0 : gap + 1;
        float nearer = ZS_MIN(gap, squares[x / 2]);
        squares[x / 2] = x % 2 ? squares[x / 2] : nearer * nearer;
    }
    return any;
}

// Lets the row of samples `at` compete in each of `count` rows of nodes.
ZS_VECTORIZED static void spread_row(const float *restrict row, size_t at, size_t width, float *restrict rows,
                                     size_t count)
{
    for (size_t node = 0; node < count; node++, rows += width) {
        float offset = (float)(2 * node) - (float)at, square = offset * offset;
        for (size_t x = 0; x < width; x++)
            rows[x] = ZS_MIN(row[x] + square, rows[x]);
    }
}

static zs_status measure_layer(void *user, size_t z, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const baker *b = user;
    const size_t area = b->nodes[0] * b->nodes[1];
    float *layer = b->layers + z * area, row[MAX_NODES] = {0};
    for (size_t i = 0; i < area; i++)
        layer[i] = FAR;
    for (size_t y = 0; y < b->samples[1]; y++)
        if (measure_row(row_of(b, y, z), b->samples[0], row))
            spread_row(row, y, b->nodes[0], layer, b->nodes[1]);
    return ZS_OK;
}

static zs_status join_layers(void *user, size_t y, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const baker *b = user;
    const size_t width = b->nodes[0];
    float squares[MAX_NODES * MAX_NODES];
    for (size_t i = 0; i < ZS_COUNT(squares); i++)
        squares[i] = FAR;
    for (size_t z = 0; z < b->samples[2]; z++)
        spread_row(b->layers + (z * b->nodes[1] + y) * width, z, width, squares, b->nodes[2]);
    for (size_t z = 0; z < b->nodes[2]; z++) {
        uint32_t *words = b->table->words + (z * b->nodes[1] + y) * width, next = 0;
        for (size_t x = width; x-- > 0;) {
            uint32_t own = (uint32_t)(int32_t)(sqrtf(squares[z * width + x]) * (UNITS_PER_SAMPLE - 0.01f));
            words[x] = own | next << 16;
            next = own;
        }
    }
    return ZS_OK;
}

static zs_status measure(zs_context *context, zs_program *solid, baker *b, zs_error *error)
{
    zs_walk walk = {solid, b->lattice, ZS_KEEP_SIGN, LEAF, "lighting", b, fill_inside, sample_leaf};
    ZS_TRY(zs_region_walk(context, &walk, error));
    ZS_TRY(zs_pool_run(zs_context_pool(context), NULL, b->samples[2], measure_layer, b, error));
    return zs_pool_run(zs_context_pool(context), NULL, b->nodes[1], join_layers, b, error);
}

static zs_status bake(zs_context *context, zs_program *solid, baker *b, zs_table **table, zs_error *error)
{
    const size_t count = b->nodes[0] * b->nodes[1] * b->nodes[2];
    b->inside = calloc(count, 1);
    b->layers = malloc(2 * count * sizeof *b->layers);
    b->table = zs_table_allocate((uint32_t)count);
    zs_status status =
        b->inside && b->layers && b->table ? measure(context, solid, b, error) : zs_fail_memory(error);
    free(b->inside);
    free(b->layers);
    if (status == ZS_OK)
        *table = b->table;
    else
        zs_table_release(b->table);
    return status;
}

static zs_clearance_grid lay_out(const zs_box *box, int pixels, baker *b)
{
    const zs_vec3 size = zs_box_size(box), center = zs_box_center(box);
    const int most = ZS_MIN(ZS_MAX(pixels / PIXELS_PER_NODE / 16 * 16, MIN_NODES), MAX_NODES), margin = 4;
    const double spacing = fmax(size.x, fmax(size.y, size.z)) / (most - margin);
    zs_clearance_grid grid = {.spacing = (float)spacing, .unit = (float)(spacing / 2 / UNITS_PER_SAMPLE)};
    for (int axis = 0; axis < 3; axis++) {
        b->nodes[axis] = (size_t)ceil(size.at[axis] / spacing / 4 - 1e-6) * 4 + (size_t)margin;
        b->samples[axis] = 2 * b->nodes[axis];
        b->lattice.origin[axis] = center.at[axis] - spacing * (double)(b->nodes[axis] - 1) / 2;
        b->lattice.step[axis] = spacing / 2;
        b->lattice.size[axis] = (int32_t)b->samples[axis];
        grid.low[axis] = (float)b->lattice.origin[axis];
        grid.size[axis] = (float)b->nodes[axis];
    }
    return grid;
}

zs_status zs_clearance_find(const zs_field *field, const zs_stage *stage, zs_program *solid, int pixels,
                            zs_clearance *clearance, zs_error *error)
{
    baker b = {0};
    const zs_box *box = &stage->report.extent.bounds;
    clearance->grid = lay_out(box, pixels, &b);
    const struct {
        zs_box box, cut;
        float level, spacing;
    } recipe = {*box, zs_stage_cut(stage), stage->level, clearance->grid.spacing};
    const uint64_t key = zs_hash(&recipe, sizeof recipe, 0);
    clearance->table = zs_memo_find(field->memo, key);
    if (clearance->table)
        return ZS_OK;
    ZS_TRY(bake(field->context, solid, &b, &clearance->table, error));
    zs_memo_keep(field->memo, key, clearance->table);
    return ZS_OK;
}
