// Two fields against each other. The probes are those of their difference, which has the branches of both.
#include "check/climb.h"
#include "graph/transform.h"

enum { VIEWS = 3 };

typedef enum measure { VALUES, SOLIDS, MEASURES } measure;

typedef struct aim {
    const zs_field *const *fields;
    measure measure;
} aim;

static double disagreement(measure what, float a, float b)
{
    if (what == SOLIDS)
        return zs_side(a) == zs_side(b) ? 0 : fminf(fabsf(a), fabsf(b));
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    if (!isfinite(a) || !isfinite(b))
        return INFINITY;
    // Large values round coarsely.
    double difference = fabs((double)a - b);
    return difference > 4e-6 * fmaxf(fabsf(a), fabsf(b)) ? difference : 0;
}

// The least disagreement at a spot and just beside it, so that a jump that the two round to different sides
// does not count.
static zs_status score_differences(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                                   zs_error *error)
{
    const aim *target = user;
    float(*points)[3] = calloc(count * VIEWS + 1, sizeof *points);
    float *values = calloc(count * VIEWS * 2 + 1, sizeof *values), *others = values;
    zs_status status = points && values ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        others += count * VIEWS;
        zs_vec3 nudge = zs_search_nudge(search);
        for (size_t i = 0; i < count * VIEWS; i++)
            zs_vec3_store(zs_vec3_move(spots[i / VIEWS].at, nudge, (double)(i % VIEWS) - 1), points[i]);
        status = zs_values_on_cpu(target->fields[0], (const float *)points, count * VIEWS, values, error);
    }
    if (status == ZS_OK)
        status = zs_values_on_cpu(target->fields[1], (const float *)points, count * VIEWS, others, error);
    for (size_t i = 0; status == ZS_OK && i < count * VIEWS; i++) {
        double score = disagreement(target->measure, values[i], others[i]);
        spots[i / VIEWS].score = i % VIEWS ? fmin(spots[i / VIEWS].score, score) : score;
    }
    search->scope.points += count;
    free(points);
    free(values);
    return status;
}

static zs_status find_leaders(zs_search *search, const aim *target, zs_leaders *leaders, zs_error *error)
{
    size_t count = 2 * search->probes.count;
    zs_climb_spot *spots = calloc(count, sizeof *spots);
    if (!spots)
        return zs_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        spots[i].at = zs_vec3_load(i % 2 ? search->probes.items[i / 2].to : search->probes.items[i / 2].from);
    zs_status status = score_differences(search, target, spots, count, error);
    for (size_t i = 0; status == ZS_OK && i < count; i++)
        zs_leaders_offer(leaders, search, spots[i].at, spots[i].score);
    free(spots);
    return status;
}

static zs_status find_worst(zs_search *search, aim target, bool *agree, float point[3], float values[2],
                            zs_error *error)
{
    zs_leaders leaders = {0};
    zs_goal goal = {.score = score_differences, .user = &target};
    zs_climb_spot worst;
    ZS_TRY(find_leaders(search, &target, &leaders, error));
    ZS_TRY(zs_climb(search, goal, &leaders, &worst, error));
    *agree = worst.score <= search->scope.tolerance;
    if (!*agree)
        ZS_TRY(zs_round_summit(search, goal, search->scope.tolerance, &worst, error));
    zs_vec3_store(worst.at, point);
    ZS_TRY(zs_values_on_cpu(target.fields[0], point, 1, &values[0], error));
    return zs_values_on_cpu(target.fields[1], point, 1, &values[1], error);
}

static zs_status search_difference(zs_search *search, const zs_field *const fields[2], zs_comparison *result,
                                   zs_error *error)
{
    ZS_TRY(zs_search_place_probes(search, NULL, error));
    ZS_TRY(find_worst(search, (aim){fields, VALUES}, &result->same, result->point, result->values, error));
    result->difference = (float)disagreement(VALUES, result->values[0], result->values[1]);
    if (result->same)
        return ZS_OK;
    return find_worst(search, (aim){fields, SOLIDS}, &result->same_solid, result->solid_point,
                      result->solid_values, error);
}

static zs_status search_near_and_far(zs_search *search, const zs_field *const fields[2],
                                     zs_comparison *result, zs_error *error)
{
    zs_check_scope near;
    ZS_TRY(search_difference(search, fields, result, error));
    result->scope = search->scope;
    if (!result->same || !zs_search_widen(search, &near))
        return ZS_OK;
    zs_comparison far = *result;
    ZS_TRY(search_difference(search, fields, &far, error));
    if (!far.same)
        *result = far;
    result->scope = zs_search_total(search, &near, !far.same);
    return ZS_OK;
}

static zs_status make_difference(const zs_field *const fields[2], zs_program **program, bool *identical,
                                 zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref values[2];
    for (int i = 0; i < 2; i++)
        zs_graph_call(graph, zs_program_function(fields[i]->value.program), NULL, &values[i]);
    *identical = values[0] == values[1];
    zs_ref difference = ZS_OP2(graph, SUB, values[0], values[1]);
    return zs_program_from_graph(graph, &difference, 1, NULL, program, error);
}

static zs_status cover_both(const zs_field *const fields[2], zs_extent *cover, zs_error *error)
{
    *cover = zs_extent_of_nothing(fields[0]);
    bool first = true;
    for (int i = 0; i < 2 && !fields[0]->has_bounds; i++) {
        zs_extent own;
        zs_status status = zs_field_extent(fields[i], &own, error);
        if (status == ZS_BAD_INPUT)
            continue;
        ZS_TRY(status);
        if (first)
            *cover = own;
        first = false;
        zs_box_add(&cover->bounds, own.bounds.min);
        zs_box_add(&cover->bounds, own.bounds.max);
    }
    return ZS_OK;
}

zs_status zs_compare(const zs_field *first, const zs_field *second, const zs_check_options *options,
                     zs_comparison *comparison, zs_error *error)
{
    const zs_field *const fields[] = {first, second};
    *comparison = (zs_comparison){.same = true, .same_solid = true};
    zs_extent extent;
    zs_program *difference;
    ZS_TRY(cover_both(fields, &extent, error));
    ZS_TRY(make_difference(fields, &difference, &comparison->proved, error));

    zs_search search;
    bool flat = zs_field_is_2d(first) && zs_field_is_2d(second);
    zs_status status = zs_search_begin(&search, first->context, difference, &extent, flat, options, error);
    if (status == ZS_OK) {
        comparison->scope = search.scope;
        if (!comparison->proved)
            status = search_near_and_far(&search, fields, comparison, error);
        zs_search_end(&search);
    }
    zs_program_release(difference);
    return status;
}
