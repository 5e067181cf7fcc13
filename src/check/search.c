#include "check/search.h"

#include "check/trace.h"

// Functions that take more operations than this get fewer points, so that the time stays about level.
static const double affordable_operations = 3000;

zs_check_options zs_check_defaults(void)
{
    return (zs_check_options){.effort = 1};
}

static zs_status validate(const zs_check_options *options, zs_error *error)
{
    if (!(options->tolerance >= 0 && isfinite(options->tolerance)))
        return zs_fail(error, ZS_BAD_INPUT, "the tolerance is %g, but must be a length", options->tolerance);
    if (!(options->effort > 0 && options->effort <= ZS_CHECK_MAX_EFFORT))
        return zs_fail(error, ZS_BAD_INPUT, "the effort is %g, but must be above 0 and at most %d",
                       options->effort, ZS_CHECK_MAX_EFFORT);
    return ZS_OK;
}

// Counted rather than timed, so that a report is the same on every machine.
static zs_status count_operations(zs_search *search, double *operations, zs_error *error)
{
    zs_vec3 points[ZS_TRACE_LANES];
    for (int lane = 0; lane < ZS_TRACE_LANES; lane++)
        points[lane] = zs_search_point_in(search, &search->scope.region);
    zs_trace_log log = {.function = zs_program_function(search->program)};
    zs_status status = zs_trace_run(&log, points, ZS_TRACE_LANES, error);
    *operations = (double)log.steps.count;
    zs_trace_free(&log);
    return status;
}

// Faults often grow towards the region's faces, and make better witnesses if those lie at round numbers.
static zs_box widen_to_round_numbers(const zs_box *box, bool flat, double margin)
{
    zs_box wide = zs_box_widen(box, flat, margin);
    double unit = pow(10, floor(log10(margin / 3)));
    for (int axis = 0; axis < 3 && margin > 0; axis++) {
        wide.min[axis] = (float)(floor(wide.min[axis] / unit) * unit);
        wide.max[axis] = (float)(ceil(wide.max[axis] / unit) * unit);
    }
    return wide;
}

zs_status zs_search_begin(zs_search *search, zs_context *context, zs_program *program,
                          const zs_extent *extent, bool flat, const zs_check_options *options,
                          zs_error *error)
{
    zs_check_options chosen = options ? *options : zs_check_defaults();
    ZS_TRY(validate(&chosen, error));
    // The distance to a single point has no scale of its own.
    bool is_point = extent->kind != ZS_BOUNDS_GIVEN &&
                    zs_box_diagonal(&extent->bounds) < (extent->level > 0 ? 1e-3 : 1e-6);
    zs_box bounds = zs_box_widen(&extent->bounds, flat, is_point ? 1 : 0);
    double diagonal = zs_box_diagonal(&bounds);
    double margin =
        extent->kind == ZS_BOUNDS_GIVEN ? 0 : diagonal / (zs_extent_is_open(extent, flat) ? 8 : 2);
    zs_box region = widen_to_round_numbers(&bounds, flat, margin);
    // Rounding must never pass for a fault.
    double resolution = zs_box_resolution(&region);
    double tolerance =
        fmax(chosen.tolerance > 0 ? chosen.tolerance : diagonal * ZS_USUAL_TOLERANCE, 32 * resolution);
    *search = (zs_search){
        .context = context,
        .program = program,
        .bounds = bounds,
        .scope = {.region = region, .flat = flat, .tolerance = (float)tolerance},
        .axes = flat ? 2 : 3,
        .span = zs_box_diagonal(&region),
        .precision = fmax(fmin(tolerance, diagonal * ZS_USUAL_TOLERANCE) / 16, 2 * resolution),
        .random = chosen.seed,
        .open = zs_extent_is_open(extent, flat),
    };
    double operations;
    ZS_TRY(count_operations(search, &operations, error));
    search->effort = chosen.effort * fmin(1, affordable_operations / operations);
    return zs_program_gradient(program, &search->gradient, error);
}

void zs_search_end(zs_search *search)
{
    free(search->probes.items);
}

bool zs_search_widen(zs_search *search, zs_check_scope *near)
{
    if (search->open)
        return false;
    *near = search->scope;
    near->reach = (float)(2 * zs_box_diagonal(&search->bounds));
    zs_box region = widen_to_round_numbers(&near->region, near->flat, near->reach);
    double resolution = zs_box_resolution(&region);
    // Distances are five times as long here, and so are the errors of a slope that passed nearby.
    search->scope = (zs_check_scope){region, .flat = near->flat,
                                     .tolerance = (float)fmax(5 * near->tolerance, 32 * resolution)};
    search->span = zs_box_diagonal(&region);
    search->precision = fmax(search->precision, 2 * resolution);
    search->effort /= 8;
    search->probes.count = 0;
    return true;
}

zs_check_scope zs_search_total(const zs_search *search, const zs_check_scope *near, bool found)
{
    zs_check_scope total = found ? search->scope : *near;
    total.points = near->points + search->scope.points;
    total.boxes = near->boxes + search->scope.boxes;
    total.branches = near->branches;
    return total;
}

size_t zs_search_quota(const zs_search *search, size_t usual)
{
    return (size_t)ceil((double)usual * search->effort);
}

zs_vec3 zs_search_clamp(const zs_search *search, zs_vec3 point)
{
    const zs_box *region = &search->scope.region;
    for (int axis = 0; axis < 3; axis++) {
        double above = ZS_MAX(point.at[axis], region->min[axis]);
        point.at[axis] = ZS_MIN(above, region->max[axis]) + 0.0;
    }
    return zs_vec3_to_floats(point);
}

zs_vec3 zs_search_point_in(zs_search *search, const zs_box *box)
{
    float point[3];
    zs_random_point(&search->random, box, point);
    return zs_vec3_load(point);
}

zs_vec3 zs_search_offset(zs_search *search, double shortest, double longest)
{
    double length = shortest * pow(longest / shortest, zs_random_between(&search->random, 0, 1));
    return zs_vec3_scale(zs_random_direction(&search->random, search->scope.flat), length);
}

zs_vec3 zs_search_nudge(const zs_search *search)
{
    return zs_vec3_scale(zs_vec3_make(0.53, 0.71, search->scope.flat ? 0 : 0.47), search->precision);
}

static double roundest(double low, double high)
{
    if (low <= 0 && high >= 0)
        return 0;
    double scale = 1e-4;
    while (ceil(low * scale) / scale > high && scale < 1e12)
        scale *= 10;
    return ceil(low * scale) / scale;
}

zs_vec3 zs_roundest_point(zs_vec3 low, zs_vec3 high)
{
    return zs_vec3_make(roundest(low.x, high.x), roundest(low.y, high.y), roundest(low.z, high.z));
}

bool zs_search_add(zs_search *search, zs_vec3 from, zs_vec3 to)
{
    zs_segment probe;
    zs_vec3_store(zs_search_clamp(search, from), probe.from);
    zs_vec3_store(zs_search_clamp(search, to), probe.to);
    return ZS_PUSH(search->probes, probe);
}

static bool scatter(zs_search *search, const zs_box *box)
{
    double length = zs_box_diagonal(box) / 32;
    for (size_t left = zs_search_quota(search, 32768); left > 0; left--) {
        zs_vec3 from = zs_search_point_in(search, box);
        if (!zs_search_add(
                search, from,
                zs_vec3_move(from, zs_random_direction(&search->random, search->scope.flat), length)))
            return false;
    }
    return true;
}

// Random points never meet the origin, an axis, a diagonal or a round number.
static bool scatter_on_symmetries(zs_search *search)
{
    for (size_t left = zs_search_quota(search, 2048); left > 0; left--) {
        zs_vec3 to = zs_search_point_in(search, &search->bounds);
        for (int axis = 0; axis < search->axes; axis++) {
            double own = to.at[axis], before = to.at[ZS_MAX(axis - 1, 0)];
            double choices[] = {0, 0, own, own, before, -before, round(own * 2) / 2, round(own * 10) / 10};
            to.at[axis] = choices[zs_random_bits(&search->random) % ZS_COUNT(choices)];
        }
        if (!zs_search_add(
                search, zs_vec3_add(to, zs_search_offset(search, search->scope.tolerance, search->span / 64)),
                to))
            return false;
    }
    return true;
}

static bool scatter_near(zs_search *search, const zs_surface *surface)
{
    size_t count;
    const float *samples = zs_surface_samples(surface, &count);
    for (size_t left = count > 0 ? zs_search_quota(search, 24576) : 0; left > 0; left--) {
        zs_vec3 sample = zs_vec3_load(samples + 3 * (zs_random_bits(&search->random) % count));
        zs_vec3 offset = zs_search_offset(search, search->span / 2000, search->span / 32);
        if (!zs_search_add(search, zs_vec3_add(sample, offset), zs_vec3_move(sample, offset, -0.7)))
            return false;
    }
    return true;
}

zs_status zs_search_place_probes(zs_search *search, const zs_surface *surface, zs_error *error)
{
    if (!scatter_on_symmetries(search) || !scatter(search, &search->scope.region) ||
        !scatter(search, &search->bounds) || (surface && !scatter_near(search, surface)))
        return zs_fail_memory(error);
    ZS_TRY(zs_probe_branches(search, error));
    return zs_probe_intervals(search, error);
}

zs_status zs_search_read(zs_search *search, const float *points, size_t count, zs_reading **readings,
                         zs_error *error)
{
    *readings = calloc(count + 1, sizeof **readings);
    if (!*readings)
        return zs_fail_memory(error);
    search->scope.points += count;
    return zs_context_run_rows(search->context, NULL, search->gradient, points, (float *)*readings, count,
                               error);
}

zs_status zs_values_on_cpu(const zs_field *field, const float *points, size_t count, float *values,
                           zs_error *error)
{
    return zs_context_run_rows(field->context, NULL, field->value.program, points, values, count, error);
}
