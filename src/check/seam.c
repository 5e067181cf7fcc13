// A value that is wrong on a line or a plane alone. Rays seldom land there, but grids and axes do.
#include "check/faults.h"

// How far a value lies from those on its two sides, if they agree.
static float stray(float value, const float sides[2], float tolerance)
{
    float by = fminf(fabsf(value - sides[0]), fabsf(value - sides[1]));
    return isfinite(by) && fabsf(sides[0] - sides[1]) < tolerance ? by : 0;
}

static zs_status find_widest(zs_inquiry *inquiry, zs_segment *beside, float *values, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_check_jump *seam = &inquiry->report->seam;
    size_t count = search->probes.count;
    zs_vec3 nudge = zs_search_nudge(search);
    for (size_t i = 0; i < count; i++) {
        zs_vec3_store(zs_vec3_sub(zs_vec3_load(search->probes.items[i].to), nudge), beside[i].from);
        zs_vec3_store(zs_vec3_add(zs_vec3_load(search->probes.items[i].to), nudge), beside[i].to);
    }
    ZS_TRY(zs_values_on_cpu(inquiry->field, (const float *)beside, 2 * count, values, error));
    // Probes on the axes and at round numbers come first, and make the better witnesses.
    for (size_t i = 0; i < count; i++) {
        float value = inquiry->readings[2 * i + 1].value,
              size = stray(value, values + 2 * i, search->scope.tolerance);
        if (size > fmaxf(2 * seam->size, 8 * search->scope.tolerance)) {
            *seam = (zs_check_jump){.size = size, .values = {value, values[2 * i + 1]}};
            memcpy(seam->between[0], search->probes.items[i].to, sizeof *seam->between);
            memcpy(seam->between[1], beside[i].to, sizeof *seam->between);
        }
    }
    return ZS_OK;
}

zs_status zs_find_seam(zs_inquiry *inquiry, zs_error *error)
{
    zs_check_report *report = inquiry->report;
    // Beside a jump, the tip of any wedge would pass for one.
    if (report->proved_continuous || report->jump_count > 0)
        return ZS_OK;
    size_t count = inquiry->search.probes.count;
    zs_segment *beside = calloc(count, sizeof *beside);
    float *values = calloc(count, 2 * sizeof *values);
    zs_status status = beside && values ? find_widest(inquiry, beside, values, error) : zs_fail_memory(error);
    free(beside);
    free(values);
    if (status != ZS_OK || report->seam.size == 0)
        return status;

    zs_culprit culprit;
    ZS_TRY(zs_blame_jump(&inquiry->log, report->seam.between[0], report->seam.between[1], &culprit, error));
    report->seam.cause = zs_field_line(inquiry->field, culprit.line);
    report->seam.effect =
        "It has no thickness, but shows as a line where pixels or a grid fall exactly on it.";
    if (culprit.kind == ZS_BREAK_NONE)
        report->seam = (zs_check_jump){0};
    return ZS_OK;
}
