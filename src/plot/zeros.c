// Where the value touches zero between samples with no change of sign, only its slope shows that. A steep
// valley points at a zero too, though its floor may lie above one, so each such sample is followed down.
#include "base/error.h"
#include "plot/figure.h"

enum { BATCH = 4096 };

// It stops short, since a zero may lie at the foot of a jump.
static const double share_of_way = 0.9;

typedef struct suspects {
    size_t count, places[BATCH];
    float points[BATCH][3], results[BATCH][4];
} suspects;

static zs_vec3 gradient_in_plane(const zs_figure *figure, const float result[4])
{
    zs_vec3 gradient = zs_vec3_load(result + 1);
    return zs_vec3_move(gradient, figure->basis.normal, -zs_vec3_dot(gradient, figure->basis.normal));
}

static zs_status follow_down(zs_figure *figure, suspects *all, zs_error *error)
{
    zs_slice *slice = &figure->slice;
    zs_context *context = figure->field->context;
    zs_program *program;
    ZS_TRY(zs_program_gradient(figure->field->value.program, &program, error));
    ZS_TRY(zs_context_run_rows(context, NULL, program, all->points[0], all->results[0], all->count, error));
    for (size_t i = 0; i < all->count; i++) {
        zs_vec3 gradient = gradient_in_plane(figure, all->results[i]);
        double step = -share_of_way * all->results[i][0] / zs_vec3_dot(gradient, gradient);
        zs_vec3_store(zs_vec3_move(zs_vec3_load(all->points[i]), gradient, isfinite(step) ? step : 0),
                      all->points[i]);
    }
    ZS_TRY(zs_context_run_rows(context, NULL, program, all->points[0], all->results[0], all->count, error));
    for (size_t i = 0; i < all->count; i++) {
        float before = slice->values[all->places[i]], after = all->results[i][0];
        double slope =
            zs_vec3_length(gradient_in_plane(figure, all->results[i])) * zs_vec3_length(slice->across);
        bool goes_on =
            fabsf(after) <= fmax(0.4 * fabsf(before), 0.02 * slope) && fabsf(after) <= ZS_NEAR_ZERO * slope;
        if (!goes_on && before * after > 0)
            slice->slopes[all->places[i]] = 0;
    }
    all->count = 0;
    return ZS_OK;
}

zs_status zs_figure_confirm_zeros(zs_figure *figure, zs_error *error)
{
    const zs_slice *slice = &figure->slice;
    suspects *all = calloc(1, sizeof *all);
    zs_status status = all ? ZS_OK : zs_fail_memory(error);
    for (int y = 0; y < slice->height && status == ZS_OK; y++) {
        for (int x = 0; x < slice->width && status == ZS_OK; x++) {
            size_t at = zs_slice_index(slice, x, y), around[4];
            if (!zs_slice_nears_zero(slice, at))
                continue;
            zs_slice_around(slice, x, y, 1, around);
            bool crosses = false;
            for (int i = 0; i < 4; i++)
                crosses |= slice->values[around[i]] * slice->values[at] <= 0;
            if (crosses)
                continue;
            zs_vec3_store(zs_slice_point(slice, x, y), all->points[all->count]);
            all->places[all->count++] = at;
            if (all->count == BATCH)
                status = follow_down(figure, all, error);
        }
    }
    if (status == ZS_OK && all->count)
        status = follow_down(figure, all, error);
    free(all);
    return status;
}
