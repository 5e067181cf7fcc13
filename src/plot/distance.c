// The true distance is costly, so errors are measured on a coarse grid, which is halved only where they
// change.
#include "base/error.h"
#include "plot/figure.h"
#include "surface/surface.h"

enum { COARSE_PIXELS = 8, SHADES = 24, BATCH = 1 << 15 };

// It covers the slice and ends on a multiple of the coarsest step.
typedef struct error_grid {
    const zs_figure *figure;
    zs_surface *surface;
    size_t width, height;
    float *errors, largest;
    size_t waiting;
    size_t places[BATCH];
    float points[3 * BATCH];
    zs_nearest nearest[BATCH];
} error_grid;

float zs_figure_tolerance(const zs_figure *figure)
{
    return (float)(zs_box_diagonal(&figure->extent.bounds) / 10000);
}

static zs_box box_around(const zs_vec3 *points, size_t count, double margin)
{
    zs_box box = zs_box_empty();
    for (size_t i = 0; i < count; i++) {
        float point[3];
        zs_vec3_store(points[i], point);
        zs_box_add(&box, point);
    }
    return zs_box_grown(box, margin);
}

// Sliding along a flat surface wanders a little, so the rough answer stands unless the fine one is nearer.
static zs_status measure_probe(const zs_figure *figure, const zs_surface *surface, zs_probe *probe,
                               zs_error *error)
{
    zs_nearest rough, fine;
    ZS_TRY(zs_surface_nearest(surface, probe->point, 1, ZS_NEAREST_ROUGH, &rough, error));
    ZS_TRY(zs_surface_nearest(surface, probe->point, 1, ZS_NEAREST_FINE, &fine, error));
    const zs_nearest *nearest =
        fine.distance < rough.distance - zs_figure_tolerance(figure) / 10 ? &fine : &rough;
    memcpy(probe->nearest, nearest->point, sizeof probe->nearest);
    probe->value = nearest->value;
    probe->distance = nearest->distance;
    return ZS_OK;
}

// Samples that also covered a distant probe would be too sparse for a near one.
static zs_status measure_probes(zs_figure *figure, zs_surface **surface, zs_error *error)
{
    zs_box sampled = zs_box_empty();
    for (size_t i = 0; i < figure->options->probe_count; i++) {
        zs_probe *probe = &figure->report->probes[i];
        zs_vec3 point =
            zs_basis_point(&figure->basis, figure->options->probes[i][0], figure->options->probes[i][1]);
        zs_vec3_store(point, probe->point);
        zs_box around = box_around(&point, 1, 0);
        zs_surface_options options;
        ZS_TRY(zs_surface_defaults_around(figure->field, &figure->extent, &around, &options, error));
        if (!zs_box_holds(&sampled, options.box.min) || !zs_box_holds(&sampled, options.box.max) ||
            zs_box_diagonal(&sampled) > 2 * zs_box_diagonal(&options.box)) {
            zs_surface_destroy(*surface);
            ZS_TRY(zs_surface_create(figure->field->context, &options, surface, error));
            sampled = options.box;
        }
        ZS_TRY(measure_probe(figure, *surface, probe, error));
    }
    return ZS_OK;
}

zs_status zs_figure_measure_probes(zs_figure *figure, zs_error *error)
{
    zs_surface *surface = NULL;
    zs_status status = measure_probes(figure, &surface, error);
    zs_surface_destroy(surface);
    return status;
}

static zs_status measure_waiting(error_grid *grid, zs_error *error)
{
    ZS_TRY(zs_surface_nearest(grid->surface, grid->points, grid->waiting, ZS_NEAREST_ROUGH, grid->nearest,
                              error));
    for (size_t i = 0; i < grid->waiting; i++) {
        const zs_nearest *nearest = &grid->nearest[i];
        float size = fabsf(nearest->value),
              excess = size - fminf(fmaxf(size, nearest->at_least), nearest->distance);
        grid->errors[grid->places[i]] = excess;
        if (isfinite(excess))
            grid->largest = fmaxf(grid->largest, fabsf(excess));
    }
    grid->waiting = 0;
    return ZS_OK;
}

// Fills in a point from the corners of its cell, which has twice the step, if they nearly agree.
static bool interpolate(error_grid *grid, size_t x, size_t y, size_t step, float spread)
{
    size_t left = ZS_MIN(x & ~(2 * step - 1), grid->width - 1 - 2 * step),
           top = ZS_MIN(y & ~(2 * step - 1), grid->height - 1 - 2 * step);
    const float *above = grid->errors + top * grid->width + left, *below = above + 2 * step * grid->width;
    float a = above[0], b = above[2 * step], c = below[0], d = below[2 * step];
    if (ZS_MAX(ZS_MAX(a, b), ZS_MAX(c, d)) - ZS_MIN(ZS_MIN(a, b), ZS_MIN(c, d)) > spread)
        return false;
    float across = (float)(x - left) / (float)(2 * step), down = (float)(y - top) / (float)(2 * step);
    float upper = a + (b - a) * across, lower = c + (d - c) * across,
          between = upper + (lower - upper) * down;
    grid->errors[y * grid->width + x] = between;
    return !isnan(between) || (isnan(a) && isnan(b) && isnan(c) && isnan(d));
}

static zs_status measure_level(error_grid *grid, size_t step, bool coarsest, zs_error *error)
{
    float spread = fmaxf(grid->largest / SHADES, zs_figure_tolerance(grid->figure));
    // Noise would otherwise have every sample measured.
    if (step < (size_t)grid->figure->slice.fineness)
        spread *= 4;
    for (size_t y = 0; y < grid->height; y += step) {
        bool old_row = !coarsest && !(y & step);
        for (size_t x = old_row ? step : 0; x < grid->width; x += old_row ? 2 * step : step) {
            if (!coarsest && interpolate(grid, x, y, step, spread))
                continue;
            zs_vec3_store(zs_slice_point(&grid->figure->slice, (double)x, (double)y),
                          &grid->points[3 * grid->waiting]);
            grid->places[grid->waiting++] = y * grid->width + x;
            if (grid->waiting == BATCH)
                ZS_TRY(measure_waiting(grid, error));
        }
    }
    return measure_waiting(grid, error);
}

static zs_status sample_surface(const zs_figure *figure, zs_surface **surface, zs_error *error)
{
    const zs_slice *slice = &figure->slice;
    zs_vec3 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = zs_slice_point(slice, i & 1 ? slice->width : 0, i & 2 ? slice->height : 0);
    // A shortfall shows only where no unsampled surface could be nearer.
    float largest = 0;
    for (size_t i = 0; i < zs_slice_index(slice, 0, slice->height); i++)
        largest = fabsf(slice->values[i]) > largest ? fabsf(slice->values[i]) : largest;
    zs_box around = box_around(corners, 4, fmin(2 * largest, zs_vec3_distance(corners[0], corners[3]) / 2));
    zs_surface_options options;
    ZS_TRY(zs_surface_defaults_around(figure->field, &figure->extent, &around, &options, error));
    return zs_surface_create(figure->field->context, &options, surface, error);
}

zs_status zs_figure_measure_errors(zs_figure *figure, zs_error *error)
{
    zs_slice *slice = &figure->slice;
    size_t coarse = COARSE_PIXELS * (size_t)slice->fineness;
    error_grid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return zs_fail_memory(error);
    grid->figure = figure;
    grid->width = ((size_t)slice->width + coarse - 1) / coarse * coarse + 1;
    grid->height = ((size_t)slice->height + coarse - 1) / coarse * coarse + 1;
    grid->errors = calloc(grid->width * grid->height, sizeof *grid->errors);
    zs_status status = grid->errors ? sample_surface(figure, &grid->surface, error) : zs_fail_memory(error);
    for (size_t step = coarse; step > 0 && status == ZS_OK; step /= 2)
        status = measure_level(grid, step, step == coarse, error);
    for (int y = 0; y < slice->height && status == ZS_OK; y++)
        memcpy(slice->extras + zs_slice_index(slice, 0, y), grid->errors + (size_t)y * grid->width,
               (size_t)slice->width * sizeof(float));
    zs_surface_destroy(grid->surface);
    free(grid->errors);
    free(grid);
    return status;
}
