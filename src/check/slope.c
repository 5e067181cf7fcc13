// The steepest slope.
#include "check/faults.h"

// The gradient, as far as values on both sides bear it out. At a singularity it can be rounding alone.
static zs_status score_slopes(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                              zs_error *error)
{
    (void)user;
    float points[ZS_MAX_SPOTS][3], values[ZS_MAX_SPOTS][2];
    zs_reading readings[ZS_MAX_SPOTS];
    zs_segment across[ZS_MAX_SPOTS];
    zs_spots_store(spots, count, points);
    ZS_TRY(zs_context_run_rows(search->context, NULL, search->gradient, (const float *)points,
                               (float *)readings, count, error));
    for (size_t i = 0; i < count; i++) {
        zs_vec3 gradient = zs_vec3_load(readings[i].gradient);
        spots[i].score = zs_vec3_length(gradient);
        zs_vec3 uphill = isfinite(spots[i].score) ? zs_vec3_normalize(gradient) : (zs_vec3){0};
        zs_vec3_store(zs_vec3_move(spots[i].at, uphill, -16 * search->precision), across[i].from);
        zs_vec3_store(zs_vec3_move(spots[i].at, uphill, 16 * search->precision), across[i].to);
    }
    ZS_TRY(zs_context_run_rows(search->context, NULL, search->program, (const float *)across, (float *)values,
                               2 * count, error));
    search->scope.points += 3 * count;
    for (size_t i = 0; i < count; i++) {
        double run = zs_vec3_distance(zs_vec3_load(across[i].from), zs_vec3_load(across[i].to));
        double measured = ((double)values[i][1] - values[i][0]) / run;
        spots[i].score = spots[i].score == 0  ? 0
                         : isfinite(measured) ? fmin(spots[i].score, fabs(measured))
                                              : -INFINITY;
    }
    return ZS_OK;
}

zs_status zs_find_slope(zs_inquiry *inquiry, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_leaders leaders = {0};
    for (size_t i = 0; i < search->probes.count; i++) {
        const zs_reading *reading = &inquiry->readings[2 * i];
        double slope = zs_vec3_length(zs_vec3_load(reading->gradient));
        if (isfinite(slope) && isfinite(reading->value))
            zs_leaders_offer(&leaders, search, zs_vec3_load(search->probes.items[i].from), slope);
    }
    zs_goal goal = {.score = score_slopes};
    zs_climb_spot summit;
    ZS_TRY(zs_climb(search, goal, &leaders, &summit, error));
    ZS_TRY(zs_round_summit(search, goal, summit.score * 0.999, &summit, error));
    inquiry->report->slope = (float)fmax(summit.score, 0);
    zs_vec3_store(summit.at, inquiry->report->slope_point);
    return ZS_OK;
}
