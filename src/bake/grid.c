// A grid, slab by slab. One slab is written while the next is filled.
#include "bake/grid.h"

#include "base/error.h"
#include "base/memory.h"

enum { LEAST_POINTS = 1 << 21, MOST_POINTS = 1 << 24 }; // of a slab

static const char stage[] = "baking";

// The slab after one that ends at `slab->end`: whole layers, or rows of one layer that is too large.
static void advance(zs_grid_slab *slab)
{
    const size_t sizes[] = {(size_t)slab->grid->size[0], (size_t)slab->grid->size[1],
                            zs_grid_layers(slab->grid)};
    int along = slab->order[0], across = slab->order[1], through = slab->order[2];
    size_t layer = sizes[along] * sizes[across];
    size_t layers = ZS_MIN((LEAST_POINTS / layer / ZS_GRID_TILE + 1) * ZS_GRID_TILE, MOST_POINTS / layer);
    if (slab->grid->true_distance) // slow enough that progress should show more often
        layers = ZS_MIN(layers, LEAST_POINTS / 16 / layer + 1);
    size_t rows = layers ? sizes[across] : MOST_POINTS / sizes[along];
    slab->first[across] = slab->end[across] % (int)sizes[across];
    if (slab->first[across] == 0)
        slab->first[through] = slab->end[through];
    slab->end[along] = (int)sizes[along];
    slab->end[across] = (int)ZS_MIN((size_t)slab->first[across] + rows, sizes[across]);
    slab->end[through] = (int)ZS_MIN((size_t)slab->first[through] + ZS_MAX(layers, 1), sizes[through]);
}

static zs_status report_progress(const zs_field *field, const zs_grid *grid, size_t done, zs_error *error)
{
    return zs_pool_poll(zs_context_pool(field->context), stage, (double)done / (double)zs_grid_points(grid),
                        error);
}

// Finds the surface if the grid needs it.
static zs_status begin(const zs_field *field, const zs_grid *grid, zs_grid_slab *slab, zs_error *error)
{
    *slab = (zs_grid_slab){grid, .order = {0, 1, 2}};
    ZS_TRY(zs_grid_validate(grid, error));
    if (!grid->true_distance)
        return ZS_OK;
    zs_extent extent;
    zs_box bounds = zs_grid_bounds(grid);
    ZS_TRY(zs_field_extent(field, &extent, error));
    return zs_distance_prepare(field, &extent, &bounds, &slab->surface, error);
}

zs_status zs_bake_grid(const zs_field *field, const zs_grid *grid, float *values, zs_error *error)
{
    zs_grid_slab slab;
    zs_status status = begin(field, grid, &slab, error);
    for (size_t done = 0; status == ZS_OK && done < zs_grid_points(grid); done += zs_slab_points(&slab)) {
        advance(&slab);
        slab.values = values + done;
        status = report_progress(field, grid, done, error);
        if (status == ZS_OK)
            status = zs_slab_fill(field, &slab, NULL, error);
    }
    zs_surface_destroy(slab.surface);
    return status;
}

typedef struct delivery {
    zs_output *output;
    const void *bytes;
    size_t size;
} delivery;

static zs_status deliver(void *user, zs_error *error)
{
    const delivery *filled = user;
    return zs_output_write(filled->output, filled->bytes, filled->size, error);
}

static zs_status stream(zs_output *output, const zs_field *field, zs_grid_slab slab, zs_error *error)
{
    zs_grid_slab largest = slab;
    advance(&largest);
    size_t item = slab.half ? sizeof(uint16_t) : sizeof(float), total = zs_grid_points(slab.grid);
    size_t room = zs_slab_points(&largest) * item, turns = room < total * item ? 2 : 1;
    char *buffers = zs_allocate_aligned(turns, room);
    if (!buffers)
        return zs_fail_memory(error);
    zs_expect_writes(buffers, turns * room);

    delivery filled = {output, buffers, 0};
    zs_status status = ZS_OK;
    for (size_t done = 0, turn = 0; status == ZS_OK && done < total; done += zs_slab_points(&slab), turn++) {
        advance(&slab);
        slab.values = buffers + turn % turns * room;
        status = report_progress(field, slab.grid, done, error);
        if (status == ZS_OK)
            status = zs_slab_fill(field, &slab, &(zs_chore){deliver, &filled}, error);
        filled = (delivery){output, slab.values, zs_slab_points(&slab) * item};
    }
    if (status == ZS_OK)
        status = deliver(&filled, error);
    free(buffers);
    return status;
}

static zs_status write_file(zs_output *output, const zs_field *field, zs_grid_slab slab,
                            zs_grid_format format, zs_error *error)
{
    const zs_grid *grid = slab.grid;
    slab.half = format == ZS_GRID_KTX2_HALF;
    zs_box bounds = zs_grid_bounds(grid);
    size_t shape[] = {(size_t)grid->size[0], (size_t)grid->size[1], (size_t)grid->size[2]};
    switch (format) {
    case ZS_GRID_NPY:
        ZS_TRY(zs_npy_write(output, NULL, shape, shape[2] ? 3 : 2, error));
        // With one layer, the place of z does not matter, and rows along it would be short.
        memcpy(slab.order, shape[2] > 1 ? (int[]){2, 1, 0} : (int[]){1, 0, 2}, sizeof slab.order);
        return stream(output, field, slab, error);
    case ZS_GRID_KTX2:
    case ZS_GRID_KTX2_HALF:
        ZS_TRY(zs_ktx2_begin(output, grid, &bounds, slab.half, error));
        return stream(output, field, slab, error);
    case ZS_GRID_VTI:
        ZS_TRY(zs_vti_begin(output, grid, error));
        ZS_TRY(stream(output, field, slab, error));
        return zs_vti_end(output, error);
    }
    return zs_fail(error, ZS_BAD_INPUT, "%d is no grid format", (int)format);
}

zs_status zs_bake_grid_write(zs_output *output, const zs_field *field, const zs_grid *grid,
                             zs_grid_format format, zs_error *error)
{
    zs_grid_slab slab;
    ZS_TRY(begin(field, grid, &slab, error));
    zs_status status = write_file(output, field, slab, format, error);
    zs_surface_destroy(slab.surface);
    return status;
}
