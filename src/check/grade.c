// The value against the true distance, on each side of the surface.
//
// A measured distance ends on the surface, so it is never too short, and an overestimate is certain.
#include "check/faults.h"
#include "check/narrow.h"

enum { PATH_STEPS = 128 };

static const double steep_slope = 1.001; // clear of 1 by more than rounding

typedef enum measure {
    EXCESS,
    SHORTFALL, // whatever surface may lie beyond the sampled box
    GAP,       // the shortfall from the surface that was found
    RATIO,
    MEASURES,
} measure;

typedef struct aim {
    const zs_inquiry *inquiry;
    int side;
    measure measure;
} aim;

typedef struct tally {
    zs_leaders leaders[MEASURES];
    bool present;
} tally;

static double score_of(const zs_search *search, measure what, const zs_nearest *nearest)
{
    double size = fabsf(nearest->value);
    if (!isfinite(size) || !isfinite(nearest->distance))
        return -INFINITY;
    if (what == RATIO)
        return size / (nearest->distance + search->precision);
    return what == EXCESS ? size - nearest->distance
                          : (what == GAP ? nearest->distance : nearest->at_least) - size;
}

static zs_status score_distances(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                                 zs_error *error)
{
    const aim *target = user;
    float points[ZS_MAX_SPOTS][3];
    zs_nearest nearest[ZS_MAX_SPOTS];
    zs_spots_store(spots, count, points);
    ZS_TRY(zs_surface_nearest(target->inquiry->surface, (const float *)points, count, ZS_NEAREST_FINE,
                              nearest, error));
    search->scope.points += count;
    for (size_t i = 0; i < count; i++)
        spots[i].score = zs_side(nearest[i].value) == target->side
                             ? score_of(search, target->measure, &nearest[i])
                             : -INFINITY;
    return ZS_OK;
}

static zs_status survey(zs_inquiry *inquiry, const zs_vec3 *places, size_t count, zs_nearest_effort effort,
                        tally sides[2], zs_error *error)
{
    zs_search *search = &inquiry->search;
    float(*points)[3] = calloc(count + 1, sizeof *points);
    zs_nearest *nearest = calloc(count + 1, sizeof *nearest);
    zs_status status = points && nearest ? ZS_OK : zs_fail_memory(error);
    for (size_t i = 0; status == ZS_OK && i < count; i++)
        zs_vec3_store(places[i], points[i]);
    if (status == ZS_OK)
        status = zs_surface_nearest(inquiry->surface, (const float *)points, count, effort, nearest, error);
    for (size_t i = 0; status == ZS_OK && i < count; i++) {
        tally *side = &sides[nearest[i].value < 0];
        side->present |=
            nearest[i].value != 0 && nearest[i].distance > search->precision && !isnan(nearest[i].value);
        for (measure what = 0; what < MEASURES; what++)
            zs_leaders_offer(&side->leaders[what], search, places[i], score_of(search, what, &nearest[i]));
    }
    free(points);
    free(nearest);
    return status;
}

static bool is_steep(const zs_reading *reading)
{
    return zs_vec3_length(zs_vec3_load(reading->gradient)) > steep_slope;
}

// Only a slope above 1 or a jump can lead to an overestimate, so such places get a closer look. So do the
// leaders of the rough survey, and a few probes of any kind, since those leaders may all be its own errors.
static size_t list_suspects(const zs_inquiry *inquiry, const tally rough[2], zs_vec3 *places)
{
    const zs_search *search = &inquiry->search;
    const zs_check_report *report = inquiry->report;
    size_t steep = 0, count = 0;
    for (size_t i = 0; i < search->probes.count; i++)
        steep += is_steep(&inquiry->readings[2 * i]);
    size_t stride = steep / zs_search_quota(search, 1024) + 1,
           wide_stride = search->probes.count / (16 + zs_search_quota(search, 128)) + 1;
    for (size_t i = 0, seen = 0; i < search->probes.count; i++)
        if ((is_steep(&inquiry->readings[2 * i]) && seen++ % stride == 0) || i % wide_stride == 0)
            places[count++] = zs_vec3_load(search->probes.items[i].from);
    for (int list = 0; list < 2 * MEASURES; list++) {
        const zs_leaders *leaders = &rough[list % 2].leaders[list / 2];
        for (size_t i = 0; i < leaders->count; i++)
            places[count++] = leaders->spots[i].at;
    }
    places[count++] = zs_vec3_load(report->slope_point);
    for (size_t i = 0; i < 2 * report->jump_count; i++)
        places[count++] = zs_search_clamp(search, zs_vec3_load(report->jumps[i / 2].between[i % 2]));
    return count;
}

static bool may_overestimate(const zs_check_report *report)
{
    return report->slope > steep_slope || report->jump_count > 0 || report->nan.found ||
           report->infinity.found;
}

static zs_status survey_probes(zs_inquiry *inquiry, tally sides[2], zs_error *error)
{
    size_t count = inquiry->search.probes.count;
    zs_vec3 *places =
        calloc(count + 1 + 2 * (size_t)(ZS_CHECK_MAX_JUMPS + MEASURES * ZS_LEADERS), sizeof *places);
    if (!places)
        return zs_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        places[i] = zs_vec3_load(inquiry->search.probes.items[i].from);
    zs_nearest_effort effort = may_overestimate(inquiry->report) ? ZS_NEAREST_ROUGH : ZS_NEAREST_TRUSTING;
    tally rough[2] = {0};
    zs_status status = survey(inquiry, places, count, effort, rough, error);
    if (status == ZS_OK)
        status =
            survey(inquiry, places, list_suspects(inquiry, rough, places), ZS_NEAREST_FINE, sides, error);
    free(places);
    return status;
}

// On the way to the surface the value falls further than the way is long: by a jump, or down a slope.
static zs_status blame_excess(zs_inquiry *inquiry, const zs_check_side *side, uint32_t *line, zs_error *error)
{
    zs_search *search = &inquiry->search;
    zs_vec3 from = zs_vec3_load(side->point), way = zs_vec3_sub(zs_vec3_load(side->nearest), from);
    way = zs_vec3_move(way, zs_vec3_normalize(way), 4 * search->precision);
    zs_segment path[PATH_STEPS];
    for (int i = 0; i < PATH_STEPS; i++) {
        zs_vec3_store(zs_vec3_move(from, way, (double)i / PATH_STEPS), path[i].from);
        zs_vec3_store(zs_vec3_move(from, way, (i + 1.0) / PATH_STEPS), path[i].to);
    }
    zs_reading readings[2 * PATH_STEPS];
    zs_narrow_crossing crossings[PATH_STEPS];
    ZS_TRY(zs_context_run_rows(search->context, NULL, search->gradient, (const float *)path,
                               (float *)readings, ZS_COUNT(readings), error));
    ZS_TRY(zs_narrow(search, path, NULL, PATH_STEPS, crossings, error));

    size_t highest = 0, steepest = 0;
    double slope = 0;
    for (size_t i = 0; i < PATH_STEPS; i++) {
        if (crossings[i].size > crossings[highest].size)
            highest = i;
        double here = zs_vec3_length(zs_vec3_load(readings[2 * i].gradient));
        if (here > slope * 1.001 && isfinite(here)) {
            slope = here;
            steepest = i;
        }
    }
    zs_culprit culprit = {0};
    const zs_narrow_crossing *jump = &crossings[highest];
    if (jump->size > (slope > steep_slope ? side->error / 2 : 0))
        ZS_TRY(zs_blame_jump(&inquiry->log, jump->close.from, jump->close.to, &culprit, error));
    *line = culprit.line;
    if (culprit.kind != ZS_BREAK_NONE)
        return ZS_OK;
    return zs_blame_slope(&inquiry->log, zs_vec3_load(path[steepest].from), 16 * search->precision, line,
                          error);
}

static const char *effect_of(zs_grade grade, int side)
{
    switch (grade) {
    case ZS_GRADE_EXACT: break;
    case ZS_GRADE_BOUND:
        return side > 0 ? "Safe to march, in more steps. Rounding, growing and blending reach too far here."
                        : "Safe to march. Shells come out too thick here, and shrinking takes too much.";
    case ZS_GRADE_OVERESTIMATES:
        return side > 0
                   ? "A ray marcher steps past the surface, leaving holes and ragged edges."
                   : "Shells come out too thin here, and once the shape is subtracted, rays step past its "
                     "surface.";
    }
    return NULL;
}

// Leaders far below the tolerance are rounding, with no hill to climb.
static zs_status find_worst(zs_inquiry *inquiry, aim target, const zs_leaders *leaders, zs_climb_spot *worst,
                            zs_error *error)
{
    zs_search *search = &inquiry->search;
    *worst = leaders->count > 0 ? leaders->spots[0] : (zs_climb_spot){.score = -INFINITY};
    zs_goal goal = {score_distances, &target,
                    .polishes = target.measure == SHORTFALL && worst->score > search->scope.tolerance};
    bool hopeful = target.measure == EXCESS && may_overestimate(inquiry->report);
    if (!hopeful && worst->score < search->scope.tolerance / 4)
        return ZS_OK;
    ZS_TRY(zs_climb(search, goal, leaders, worst, error));
    if (worst->score > search->scope.tolerance)
        ZS_TRY(zs_round_summit(search, goal, search->scope.tolerance, worst, error));
    return ZS_OK;
}

// The gradient of an exact distance leads to the surface however far that is, except from a crease. So a gap
// that is also there on both sides of a point shows a bound, whatever surface was not sampled.
static zs_status find_gap(zs_inquiry *inquiry, int which, const zs_leaders *leaders, zs_climb_spot *shortfall,
                          zs_error *error)
{
    zs_search *search = &inquiry->search;
    aim target = {inquiry, which, GAP};
    zs_climb_spot gap;
    ZS_TRY(find_worst(inquiry, target, leaders, &gap, error));
    zs_vec3 nudge = zs_search_nudge(search);
    zs_climb_spot beside[] = {{.at = zs_vec3_move(gap.at, nudge, 16)},
                              {.at = zs_vec3_move(gap.at, nudge, -16)}};
    ZS_TRY(score_distances(search, &target, beside, ZS_COUNT(beside), error));
    if (fmin(gap.score, fmin(beside[0].score, beside[1].score)) > search->scope.tolerance)
        *shortfall = gap;
    return ZS_OK;
}

static zs_status grade_side(zs_inquiry *inquiry, int which, const tally *seen, zs_check_side *side,
                            zs_error *error)
{
    double tolerance = inquiry->search.scope.tolerance;
    zs_climb_spot excess, shortfall = {.score = -INFINITY};
    ZS_TRY(find_worst(inquiry, (aim){inquiry, which, EXCESS}, &seen->leaders[EXCESS], &excess, error));
    if (excess.score <= tolerance && !inquiry->faults_alone)
        ZS_TRY(find_worst(inquiry, (aim){inquiry, which, SHORTFALL}, &seen->leaders[SHORTFALL], &shortfall,
                          error));
    if (fmax(excess.score, shortfall.score) <= tolerance && inquiry->search.open)
        ZS_TRY(find_gap(inquiry, which, &seen->leaders[GAP], &shortfall, error));
    zs_climb_spot worst = excess.score > shortfall.score ? excess : shortfall;
    side->present = seen->present && worst.score > -INFINITY;
    if (!side->present)
        return ZS_OK;

    zs_nearest nearest;
    zs_vec3_store(worst.at, side->point);
    ZS_TRY(zs_surface_nearest(inquiry->surface, side->point, 1, ZS_NEAREST_FINE, &nearest, error));
    memcpy(side->nearest, nearest.point, sizeof side->nearest);
    side->value = nearest.value;
    side->distance = nearest.distance;
    side->error = fabsf(nearest.value) - nearest.distance;
    side->grade = excess.score > tolerance      ? ZS_GRADE_OVERESTIMATES
                  : shortfall.score > tolerance ? ZS_GRADE_BOUND
                                                : ZS_GRADE_EXACT;
    side->effect = effect_of(side->grade, which);
    if (side->grade != ZS_GRADE_OVERESTIMATES)
        return ZS_OK;
    uint32_t line;
    ZS_TRY(blame_excess(inquiry, side, &line, error));
    side->cause = zs_field_line(inquiry->field, line);
    return ZS_OK;
}

static zs_status find_step_factor(zs_inquiry *inquiry, const zs_leaders *leaders, zs_error *error)
{
    zs_check_report *report = inquiry->report;
    zs_climb_spot worst;
    aim target = {inquiry, 1, RATIO};
    ZS_TRY(zs_climb(&inquiry->search, (zs_goal){.score = score_distances, .user = &target}, leaders, &worst,
                    error));
    double ratio =
        fmax(worst.score, report->outside.value / (report->outside.distance + inquiry->search.precision));

    // A value that stays above zero right up to the surface overshoots at any factor.
    float point[3];
    zs_nearest nearest;
    zs_vec3_store(worst.at, point);
    ZS_TRY(zs_surface_nearest(inquiry->surface, point, 1, ZS_NEAREST_FINE, &nearest, error));
    bool cliff = nearest.distance < inquiry->search.scope.tolerance && ratio > 2 * fmax(report->slope, 1);
    // Two digits, rounded down.
    double scale = pow(10, 2 + floor(log10(fmax(ratio, 1))));
    report->step_factor = cliff || ratio > 1000 ? 0 : (float)(floor(scale / fmax(ratio * 1.002, 1)) / scale);
    return ZS_OK;
}

zs_status zs_grade_sides(zs_inquiry *inquiry, zs_error *error)
{
    zs_check_report *report = inquiry->report;
    tally sides[2] = {0};
    ZS_TRY(survey_probes(inquiry, sides, error));
    ZS_TRY(grade_side(inquiry, 1, &sides[0], &report->outside, error));
    ZS_TRY(grade_side(inquiry, -1, &sides[1], &report->inside, error));
    report->step_factor = 1;
    if (report->outside.grade == ZS_GRADE_OVERESTIMATES)
        return find_step_factor(inquiry, &sides[0].leaders[RATIO], error);
    return ZS_OK;
}
