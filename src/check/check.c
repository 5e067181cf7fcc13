#include "check/faults.h"

const char *zs_grade_name(zs_grade grade)
{
    switch (grade) {
    case ZS_GRADE_EXACT: return "exact";
    case ZS_GRADE_BOUND: return "bound";
    case ZS_GRADE_OVERESTIMATES: return "overestimates";
    }
    return "unknown";
}

// Found bounds may be so much larger than the field's detail that the usual tolerance would pass any value.
static zs_status fit_tolerance(const zs_field *field, const zs_box *bounds, zs_check_options *options,
                               zs_error *error)
{
    float points[4 * ZS_BATCH][3], values[ZS_COUNT(points)], largest = 0;
    uint64_t random = 0;
    for (size_t i = 0; i < ZS_COUNT(points); i++)
        zs_random_point(&random, bounds, points[i]);
    ZS_TRY(zs_values_on_cpu(field, (const float *)points, ZS_COUNT(points), values, error));
    for (size_t i = 0; i < ZS_COUNT(points); i++)
        largest = fmaxf(largest, fabsf(values[i]));
    zs_box used = zs_box_widen(bounds, zs_field_is_2d(field), 0);
    if (largest / 30 < zs_box_diagonal(&used) * ZS_USUAL_TOLERANCE)
        options->tolerance = largest / 30;
    return ZS_OK;
}

static zs_status search_region(zs_inquiry *inquiry, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_check_report *report = inquiry->report;
    zs_surface_samples(inquiry->surface, &report->surface_points);
    free(inquiry->readings);
    inquiry->readings = NULL;
    ZS_TRY(zs_search_place_probes(search, inquiry->surface, error));
    ZS_TRY(zs_search_read(search, (const float *)search->probes.items, 2 * search->probes.count,
                          &inquiry->readings, error));
    report->proved_finite = search->proved_finite;
    report->proved_continuous =
        search->proved_finite && zs_function_is_continuous(zs_program_function(search->program));

    ZS_TRY(zs_find_undefined(inquiry, error));
    ZS_TRY(zs_find_slope(inquiry, error));
    ZS_TRY(zs_find_jumps(inquiry, error));
    ZS_TRY(zs_find_seam(inquiry, error));
    ZS_TRY(zs_grade_sides(inquiry, error));
    report->scope = search->scope;
    report->is_unsigned = report->surface_points > 0 && report->outside.present && !report->inside.present;
    report->faulty = report->outside.grade == ZS_GRADE_OVERESTIMATES ||
                     report->inside.grade == ZS_GRADE_OVERESTIMATES || report->jump_count > 0 ||
                     report->nan.found || report->infinity.found;
    return ZS_OK;
}

// An early return for distant points, or an exponential that underflows, may do no harm near the solid.
static zs_status search_further(zs_inquiry *inquiry, zs_error *error)
{
    zs_check_report *report = inquiry->report, far = {0};
    zs_check_scope near;
    if (report->faulty || !zs_search_widen(&inquiry->search, &near))
        return ZS_OK;
    inquiry->report = &far;
    inquiry->faults_alone = true;
    zs_status status = search_region(inquiry, error);
    inquiry->report = report;
    if (status == ZS_OK && far.faulty) {
        far.outside = far.outside.grade == ZS_GRADE_OVERESTIMATES ? far.outside : report->outside;
        far.inside = far.inside.grade == ZS_GRADE_OVERESTIMATES ? far.inside : report->inside;
        *report = far;
    }
    report->scope = zs_search_total(&inquiry->search, &near, far.faulty);
    return status;
}

static zs_status inquire(zs_inquiry *inquiry, const zs_extent *extent, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_extent sampled = *extent;
    sampled.bounds = search->open ? search->scope.region : search->bounds;
    zs_surface_options sampling = zs_surface_defaults(inquiry->field, &sampled);
    sampling.precision = search->precision;
    sampling.resolution = (int)ceil(sampling.resolution * cbrt(fmin(search->effort, 8)));
    ZS_TRY(zs_surface_create(search->context, &sampling, &inquiry->surface, error));
    ZS_TRY(search_region(inquiry, error));
    return search_further(inquiry, error);
}

zs_status zs_check(const zs_field *field, const zs_check_options *options, zs_check_report *report,
                   zs_error *error)
{
    *report = (zs_check_report){0};
    zs_extent extent;
    zs_status located = zs_field_extent(field, &extent, error);
    if (located != ZS_OK && located != ZS_BAD_INPUT)
        return located;
    // NaN may be the reason why there is no surface.
    if (located == ZS_BAD_INPUT)
        extent = zs_extent_of_nothing(field);

    zs_check_options chosen = options ? *options : zs_check_defaults();
    bool fitted = chosen.tolerance == 0 && !field->has_bounds;
    if (fitted)
        ZS_TRY(fit_tolerance(field, &extent.bounds, &chosen, error));

    zs_inquiry inquiry = {
        .field = field, .log.function = zs_program_function(field->value.program), .report = report};
    ZS_TRY(zs_search_begin(&inquiry.search, field->context, field->value.program, &extent,
                           zs_field_is_2d(field), &chosen, error));
    zs_status status = inquire(&inquiry, &extent, error);
    free(inquiry.readings);
    zs_trace_free(&inquiry.log);
    zs_surface_destroy(inquiry.surface);
    zs_search_end(&inquiry.search);
    // Far enough from the origin, rounding is as large as any value, and makes up a surface of its own.
    bool drowned = fitted && chosen.tolerance > 0 && report->scope.tolerance > 15 * chosen.tolerance &&
                   report->outside.grade == ZS_GRADE_EXACT && report->inside.grade == ZS_GRADE_EXACT;
    if (status != ZS_OK || report->faulty ||
        ((report->outside.present || report->inside.present) && !drowned))
        return status;
    if (located != ZS_OK)
        return located;
    return zs_fail(error, ZS_BAD_INPUT,
                   "%s: %s has no surface that can be measured to %.2g; try smaller bounds",
                   zs_source_name(field->source), zs_field_entry(field), report->scope.tolerance);
}
