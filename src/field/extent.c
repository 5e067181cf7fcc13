// Where the solid is. Intervals give a box that holds it all and samples give one that it fills; where the
// two are close the first is taken, and where the surface has no end a box is chosen.
#include "base/error.h"
#include "base/vector.h"
#include "field/field.h"
#include "field/hull.h"
#include "field/probe.h"
#include "field/sight.h"

// A loop may turn once for each unit of distance, so such fields are not followed as far.
#define REACH 0x1p20f
#define REACH_WITH_LOOPS 0x1p12f
#define FINEST_SCALE 0x1p-8f

// As shares of the diagonal.
#define PROVED_MARGIN 0.015
#define SAMPLED_MARGIN 0.04
#define LOOSENESS 0.08
#define UNSIGNED_LEVEL (1.0 / 400)

#define BEYOND_SIGHT 8 // times the diagonal of what a shader's camera sees
#define WIDE_APART 16  // times a floor's relief

enum { SEEDS_PER_SCALE = 64, SEEDS_PER_ROUND = 1024, ROUNDS = 6, SCALES = 32 };

typedef struct survey {
    zs_prober probe;
    float reach;
    zs_hull hull;
    zs_box found;     // around the surface points
    double far_share; // of distant points that are solid
} survey;

static const zs_point_list *surface(const survey *s)
{
    return zs_prober_surface(&s->probe);
}

static zs_box cube(double half)
{
    return zs_box_grown((zs_box){0}, half);
}

static zs_box box_around(const zs_point_list *points, const zs_box *within)
{
    zs_box box = zs_box_empty();
    for (size_t i = 0; i < points->count; i++)
        if (zs_box_holds(within, points->items[i].at))
            zs_box_add(&box, points->items[i].at);
    return box;
}

static bool is_endless(const survey *s, int axis)
{
    return zs_box_size(&s->found).at[axis] > s->reach / 4;
}

static int endless_axes(const survey *s)
{
    return is_endless(s, 0) + is_endless(s, 1) + is_endless(s, 2);
}

// The diagonal over the axes on which the surface ends.
static double finite_diagonal(const survey *s)
{
    zs_vec3 size = zs_box_size(&s->found);
    for (int axis = 0; axis < 3; axis++)
        size.at[axis] = is_endless(s, axis) ? 0 : size.at[axis];
    return zs_vec3_length(size);
}

// Samples around what was found, for as long as that finds more.
static zs_status feel_outwards(survey *s, zs_error *error)
{
    for (int round = 0; round < ROUNDS && surface(s)->count; round++) {
        s->found = box_around(surface(s), &s->probe.region);
        double before = finite_diagonal(s);
        if (endless_axes(s) > 1)
            break;
        zs_box boxes[] = {zs_box_grown(s->found, 0.05 * before),
                          zs_box_grown(s->found, 0.5 * before + FINEST_SCALE)};
        ZS_TRY(zs_prober_scatter(&s->probe, boxes, ZS_COUNT(boxes), SEEDS_PER_ROUND / 2, error));
        s->found = box_around(surface(s), &s->probe.region);
        if (finite_diagonal(s) < 1.02 * before)
            break;
    }
    return ZS_OK;
}

static zs_status follow_hull(survey *s, zs_error *error)
{
    zs_prober *probe = &s->probe;
    ZS_TRY(zs_hull_find(probe->context, probe->program, probe->region, &s->hull, error));
    if (s->hull.empty)
        return ZS_OK;
    zs_point leads[ZS_COUNT(s->hull.leads)];
    memcpy(leads, s->hull.leads, sizeof leads);
    ZS_TRY(zs_prober_follow(probe, leads, ZS_COUNT(leads), error));
    zs_box around = zs_box_grown(s->hull.box, 0.05 * zs_box_diagonal(&s->hull.box));
    return zs_prober_scatter(probe, &around, 1, SEEDS_PER_ROUND, error);
}

static zs_status take_survey(survey *s, zs_error *error)
{
    ZS_TRY(follow_hull(s, error));
    if (s->hull.empty)
        return ZS_OK;
    zs_box scales[SCALES];
    size_t count = 0;
    for (; ldexpf(FINEST_SCALE, (int)count) < s->reach; count++)
        scales[count] = cube(ldexpf(FINEST_SCALE, (int)count));
    // Where intervals have closed in on the solid, there is nothing to find at other scales.
    bool close =
        zs_box_diagonal(&s->hull.box) < s->reach / 4 && s->probe.inside_count > SEEDS_PER_ROUND / 100;
    if (!close) {
        ZS_TRY(zs_prober_scatter(&s->probe, scales, count, SEEDS_PER_SCALE, error));
        ZS_TRY(zs_prober_scatter(&s->probe, &s->probe.region, 1, SEEDS_PER_SCALE, error));
        s->far_share = (double)s->probe.inside_count / (double)s->probe.seed_count;
    }
    return feel_outwards(s, error);
}

// The bounds of a surface that ends on all axes, or on those that `s` does not call endless.
static zs_bounds_kind fit_box(const survey *s, zs_box *box)
{
    double diagonal = fmax(finite_diagonal(s), 1e-3 * FINEST_SCALE);
    // Far from the origin, a margin must still be more than floats round away.
    for (int axis = 0; axis < 3; axis++)
        diagonal = fmax(diagonal, is_endless(s, axis) ? 0 : 0x1p-16 * fabsf(s->found.min[axis]));
    zs_box proved = zs_box_grown(s->hull.box, PROVED_MARGIN * diagonal),
           limit = zs_box_grown(s->found, LOOSENESS * diagonal);
    zs_bounds_kind kind = ZS_BOUNDS_PROVED;
    *box = zs_box_grown(s->found, SAMPLED_MARGIN * diagonal);
    for (int face = 0; face < 6; face++) {
        int axis = face % 3;
        if (face < 3 ? proved.min[axis] < limit.min[axis] : proved.max[axis] > limit.max[axis])
            kind = ZS_BOUNDS_SAMPLED;
        else if (face < 3)
            box->min[axis] = proved.min[axis];
        else
            box->max[axis] = proved.max[axis];
    }
    return s->far_share > 0 || endless_axes(s) ? ZS_BOUNDS_CHOSEN : kind;
}

// How often a line across the box meets the surface, on average.
static zs_status count_crossings(survey *s, const zs_box *box, double *crossings, zs_error *error)
{
    enum { LINES = 24, STEPS = 64 };
    float points[LINES * STEPS][3], values[LINES * STEPS];
    for (int line = 0; line < LINES; line++) {
        float ends[2][3];
        zs_random_point(&s->probe.random, box, ends[0]);
        zs_random_point(&s->probe.random, box, ends[1]);
        for (int i = 0; i < STEPS * 3; i++)
            points[line * STEPS + i / 3][i % 3] =
                ends[0][i % 3] + (ends[1][i % 3] - ends[0][i % 3]) * (float)(i - i % 3) / (3 * STEPS);
    }
    ZS_TRY(zs_context_run_rows(s->probe.context, NULL, s->probe.program, points[0], values, ZS_COUNT(values),
                               error));
    int count = 0;
    for (int i = 1; i < LINES * STEPS; i++)
        count += i % STEPS && (values[i] < 0) != (values[i - 1] < 0);
    *crossings = (double)count / LINES;
    return ZS_OK;
}

// A cube near the origin that shows a few repeats of the surface.
static zs_status choose_window(survey *s, zs_box *window, zs_error *error)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < surface(s)->count; i++)
        nearest = fmin(nearest, zs_vec3_length(zs_vec3_load(surface(s)->items[i].at)));
    double half = fmax(5, 3 * nearest);
    for (int halvings = 0; halvings < 10 && half > 4 * nearest; halvings++, half /= 2) {
        double crossings;
        zs_box smaller = cube(half / 2);
        ZS_TRY(count_crossings(s, &smaller, &crossings, error));
        if (crossings < 2)
            break;
    }
    *window = cube(half);
    return ZS_OK;
}

static zs_status choose_box(survey *s, bool is_2d, zs_box *box, zs_error *error)
{
    fit_box(s, box);
    double half = finite_diagonal(s) * (is_2d ? 0.02 : s->far_share > 0.9 ? 4 : 0.75);
    zs_box window = cube(half);
    if (endless_axes(s) > 1 || half < FINEST_SCALE) {
        ZS_TRY(choose_window(s, &window, error));
        ZS_TRY(zs_prober_scatter(&s->probe, &window, 1, SEEDS_PER_ROUND, error));
        // A layer, such as terrain, keeps its own height.
        zs_box layer = box_around(surface(s), &window);
        *box = zs_box_common(zs_box_grown(layer, 0.1 * window.max[0]), &window);
        box->min[2] = is_2d ? window.min[2] / 8 : box->min[2];
        box->max[2] = is_2d ? window.max[2] / 8 : box->max[2];
        return ZS_OK;
    }
    for (int axis = 0; axis < 3; axis++)
        if (is_endless(s, axis)) {
            // A surface that ends on one side keeps that end.
            bool from_low = !is_2d && s->found.min[axis] > -s->reach / 256,
                 from_high = !is_2d && s->found.max[axis] < s->reach / 256;
            float start = from_low    ? box->min[axis]
                          : from_high ? (float)(box->max[axis] - 2 * half)
                                      : (float)-half;
            box->min[axis] = start;
            box->max[axis] = (float)(start + 2 * half);
        }
    return ZS_OK;
}

// The caller frees its prober, also on failure.
static zs_status survey_above(const survey *s, float height, survey *above, zs_error *error)
{
    *above = (survey){
        .probe = {.context = s->probe.context, .program = s->probe.program, .region = s->probe.region},
        .reach = s->reach};
    above->probe.region.min[1] = height;
    return take_survey(above, error);
}

static bool has_things(const survey *above)
{
    return surface(above)->count && !endless_axes(above);
}

// A rough floor has rare peaks above those that samples met, far and wide. Things are what rises well above
// them too, and what stands beside that. `*any` turns false if there is none.
static zs_status leave_out_peaks(survey *above, float relief, bool *any, zs_error *error)
{
    if (relief < FINEST_SCALE || finite_diagonal(above) < WIDE_APART * relief ||
        zs_box_diagonal(&above->hull.box) < above->reach / 4)
        return ZS_OK;
    survey higher;
    zs_status status = survey_above(above, above->probe.region.min[1] + relief, &higher, error);
    *any = has_things(&higher);
    if (*any) {
        const zs_box beside = zs_box_grown(higher.found, finite_diagonal(&higher));
        above->found = box_around(surface(above), &beside);
        zs_box_add(&above->found, higher.found.min);
        zs_box_add(&above->found, higher.found.max);
    }
    zs_prober_free(&higher.probe);
    return status;
}

// Things on a floor are what is left above the highest surface point in the far distance. `proved` is whether
// intervals show their end.
static zs_status find_floor(const survey *s, zs_extent *extent, bool *proved, zs_error *error)
{
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < surface(s)->count; i++) {
        const float *at = surface(s)->items[i].at;
        if (fabsf(log2f(hypotf(at[0], at[2])) - 10) < 2) {
            lowest = fminf(lowest, at[1]);
            highest = fmaxf(highest, at[1]);
        }
    }
    if (!is_endless(s, 0) || is_endless(s, 1) || !is_endless(s, 2) || s->far_share > 0.9 || lowest > highest)
        return ZS_OK;
    survey above;
    const float relief = highest - lowest;
    zs_status status = survey_above(
        s, highest + relief / 8 + 0.01f * (s->found.max[1] - lowest) + FINEST_SCALE, &above, error);
    bool any = has_things(&above);
    if (status == ZS_OK && any)
        status = leave_out_peaks(&above, relief, &any, error);
    if (status == ZS_OK && any) {
        double diagonal = finite_diagonal(&above);
        *proved = fit_box(&above, &extent->bounds) == ZS_BOUNDS_PROVED;
        for (int axis = 0; axis < 3; axis += 2) {
            extent->bounds.min[axis] -= (float)(0.08 * diagonal);
            extent->bounds.max[axis] += (float)(0.08 * diagonal);
        }
        extent->bounds.min[1] = lowest - (float)(SAMPLED_MARGIN * diagonal);
        extent->has_floor = true;
        extent->floor = highest;
    }
    zs_prober_free(&above.probe);
    return status;
}

static void find_level(const survey *s, float seen_at, zs_extent *extent)
{
    extent->level = seen_at > 0 || s->probe.borders.count
                        ? seen_at
                        : (float)(UNSIGNED_LEVEL * zs_box_diagonal(&extent->bounds));
    if (extent->level > 0 && extent->kind == ZS_BOUNDS_PROVED)
        extent->kind = ZS_BOUNDS_SAMPLED; // the proof was for level zero
}

static zs_status within_given_bounds(const zs_field *field, survey *s, zs_extent *extent, zs_error *error)
{
    *extent = (zs_extent){.bounds = field->bounds, .kind = ZS_BOUNDS_GIVEN, .floor = field->bounds.min[1]};
    s->probe.region = field->bounds;
    // Mostly a few values settle it.
    float points[4 * ZS_BATCH][3], values[ZS_COUNT(points)];
    for (size_t i = 0; i < ZS_COUNT(points); i++)
        zs_random_point(&s->probe.random, &field->bounds, points[i]);
    ZS_TRY(zs_context_run_rows(field->context, NULL, s->probe.program, points[0], values, ZS_COUNT(values),
                               error));
    for (size_t i = 0; i < ZS_COUNT(values); i++)
        if (values[i] < 0)
            return ZS_OK;
    ZS_TRY(follow_hull(s, error));
    if (!surface(s)->count || !s->probe.saw_positive)
        return zs_fail(error, ZS_BAD_INPUT, "%s: %s has no surface within the bounds",
                       zs_source_name(field->source), zs_field_entry(field));
    find_level(s, 0, extent);
    return ZS_OK;
}

// Samples lose a thin cable, a tunnel or a forest somewhere. Far beyond what a shader's camera sees, that is
// no real end.
static void end_at_sight(zs_box found, const zs_box *seen, zs_extent *extent)
{
    for (int axis = 0; axis < 3; axis++)
        if (zs_box_size(&found).at[axis] > BEYOND_SIGHT * zs_box_diagonal(seen)) {
            extent->endless[axis] = true;
            extent->kind = ZS_BOUNDS_CHOSEN;
            extent->has_floor = false;
        }
}

static zs_status anywhere(const zs_field *field, survey *s, zs_extent *extent, zs_error *error)
{
    s->reach = zs_program_function(s->probe.program)->has_loops ? REACH_WITH_LOOPS : REACH;
    s->probe.region = cube(s->reach);
    ZS_TRY(take_survey(s, error));
    if (!surface(s)->count || !s->probe.saw_positive)
        return zs_fail(error, ZS_BAD_INPUT, "%s: %s has no surface: %s", zs_source_name(field->source),
                       zs_field_entry(field),
                       s->hull.empty ? "it is above zero everywhere, so the solid is empty"
                       : s->probe.saw_positive
                           ? "no point was found at which it reaches zero, so the solid is empty"
                           : "no point was found at which it is above zero");
    zs_sight sight;
    ZS_TRY(zs_sight_find(field, &sight, error));
    for (size_t i = 0; sight.level > 0 && i < s->probe.touches.count; i++)
        zs_box_add(&s->found, s->probe.touches.items[i].at);
    *extent = (zs_extent){.enclosed = s->far_share > 0.9, .viewpoint = sight.viewpoint};
    extent->kind = fit_box(s, &extent->bounds);
    for (int axis = 0; axis < 3; axis++)
        extent->endless[axis] = is_endless(s, axis);
    bool proved = extent->kind == ZS_BOUNDS_PROVED;
    ZS_TRY(find_floor(s, extent, &proved, error));
    if (extent->viewpoint.found && !proved)
        end_at_sight(extent->has_floor ? extent->bounds : s->found, &sight.seen, extent);
    if (!extent->has_floor && extent->viewpoint.found &&
        (extent->endless[0] || extent->endless[1] || extent->endless[2]))
        extent->bounds = sight.seen;
    else if (!extent->has_floor && endless_axes(s))
        ZS_TRY(choose_box(s, zs_field_is_2d(field) && !extent->enclosed, &extent->bounds, error));
    else if (extent->viewpoint.found)
        zs_sight_focus(&extent->viewpoint, zs_box_center(&extent->bounds));
    if (!extent->has_floor)
        extent->floor =
            s->far_share > 0 ? extent->bounds.min[1] : fmaxf(s->found.min[1], extent->bounds.min[1]);
    find_level(s, sight.level, extent);
    return ZS_OK;
}

zs_status zs_field_extent(const zs_field *field, zs_extent *extent, zs_error *error)
{
    survey s = {.probe = {.context = field->context, .program = field->value.program}};
    zs_status status = (field->has_bounds ? within_given_bounds : anywhere)(field, &s, extent, error);
    zs_prober_free(&s.probe);
    return status;
}
