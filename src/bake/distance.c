#include "bake/distance.h"

#include "base/error.h"
#include "base/memory.h"

enum { BATCH = 1 << 16 };

zs_status zs_distance_prepare(const zs_field *field, const zs_extent *extent, const zs_box *around,
                              zs_surface **surface, zs_error *error)
{
    zs_surface_options options;
    ZS_TRY(zs_surface_defaults_around(field, extent, around, &options, error));
    options.resolution *= 2;
    ZS_TRY(zs_surface_create(field->context, &options, surface, error));
    size_t count;
    zs_surface_samples(*surface, &count);
    if (count > 0)
        return ZS_OK;
    zs_surface_destroy(*surface);
    *surface = NULL;
    return zs_fail(error, ZS_BAD_INPUT, "%s: %s has too little surface within the bounds to measure from",
                   zs_source_name(field->source), zs_field_entry(field));
}

static float signed_distance(const zs_nearest *nearest)
{
    return nearest->value < 0 ? -nearest->distance : nearest->distance;
}

zs_status zs_distance_values(const zs_surface *surface, const float *points, size_t count, float *values,
                             zs_error *error)
{
    zs_nearest *nearest = calloc(BATCH, sizeof *nearest);
    zs_status status = nearest ? ZS_OK : zs_fail_memory(error);
    for (size_t first = 0; status == ZS_OK && first < count; first += BATCH) {
        size_t size = ZS_MIN(count - first, (size_t)BATCH);
        status = zs_surface_nearest(surface, points + 3 * first, size, ZS_NEAREST_CLOSE, nearest, error);
        for (size_t i = 0; status == ZS_OK && i < size; i++)
            values[first + i] = signed_distance(&nearest[i]);
    }
    free(nearest);
    return status;
}

static void correct_row(const zs_nearest *nearest, float *row, size_t columns)
{
    row[3] = signed_distance(nearest);
    if (columns == 4)
        return;
    // So near the surface, the way to it is mostly rounding.
    zs_vec3 point = zs_vec3_load(row), away = zs_vec3_sub(point, zs_vec3_load(nearest->point));
    bool on_it = nearest->distance <= 1e-4 * zs_vec3_length(point);
    zs_vec3_store(zs_vec3_normalize(on_it ? zs_vec3_load(row + 4) : zs_vec3_scale(away, row[3])), row + 4);
}

zs_status zs_distance_correct(const zs_surface *surface, float *rows, size_t count, size_t columns,
                              zs_error *error)
{
    float *points = calloc(count + 1, 3 * sizeof *points);
    zs_nearest *nearest = calloc(count + 1, sizeof *nearest);
    zs_status status = points && nearest ? ZS_OK : zs_fail_memory(error);
    for (size_t i = 0; status == ZS_OK && i < count; i++)
        memcpy(points + 3 * i, rows + i * columns, 3 * sizeof *points);
    if (status == ZS_OK)
        status = zs_surface_nearest(surface, points, count, ZS_NEAREST_CLOSE, nearest, error);
    for (size_t i = 0; status == ZS_OK && i < count; i++)
        correct_row(&nearest[i], rows + i * columns, columns);
    free(points);
    free(nearest);
    return status;
}
