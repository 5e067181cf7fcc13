// NaN and infinity.
#include "check/faults.h"

// Above zero for the kind of value that is sought.
static zs_status score_undefined(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                                 zs_error *error)
{
    const bool *nan = user;
    float points[ZS_MAX_SPOTS][3], values[ZS_MAX_SPOTS];
    zs_spots_store(spots, count, points);
    ZS_TRY(zs_context_run_rows(search->context, NULL, search->program, (const float *)points, values, count,
                               error));
    for (size_t i = 0; i < count; i++)
        spots[i].score = (*nan ? isnan(values[i]) : isinf(values[i])) ? 1 : 0;
    return ZS_OK;
}

static zs_status describe(zs_inquiry *inquiry, bool nan, zs_check_undefined *fault, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_climb_spot witness = {.at = zs_vec3_load(fault->point), .score = 1};
    ZS_TRY(zs_round_summit(search, (zs_goal){.score = score_undefined, .user = &nan}, 0, &witness, error));
    zs_vec3_store(witness.at, fault->point);
    ZS_TRY(zs_values_on_cpu(inquiry->field, fault->point, 1, &fault->value, error));
    uint32_t line;
    ZS_TRY(zs_blame_undefined(&inquiry->log, witness.at, &line, error));
    fault->cause = zs_field_line(inquiry->field, line);
    fault->effect =
        nan ? "It spreads to normals and colours as black specks, and GPUs disagree on what min and "
              "max make of it."
            : "A ray that lands here leaves the scene, and normals and interpolation become NaN.";
    return ZS_OK;
}

zs_status zs_find_undefined(zs_inquiry *inquiry, zs_error *error)
{
    zs_check_report *report = inquiry->report;
    const zs_search *search = &inquiry->search;
    for (size_t i = 0; i < 2 * search->probes.count; i++) {
        float value = inquiry->readings[i].value;
        zs_check_undefined *fault = isnan(value) ? &report->nan : &report->infinity;
        if (isfinite(value) || fault->found)
            continue;
        const zs_segment *probe = &search->probes.items[i / 2];
        memcpy(fault->point, i % 2 ? probe->to : probe->from, sizeof fault->point);
        fault->found = true;
        ZS_TRY(describe(inquiry, isnan(value), fault, error));
    }
    return ZS_OK;
}
