// Newton's method finds the surface from afar, and where the field only touches zero. Bisection finds it
// where the gradient says nothing.
#include "field/probe.h"

#include "base/error.h"
#include "base/vector.h"

enum { NEWTON_STEPS = 20, BISECTIONS = 40, BRACKETS = 512 };

typedef struct sample {
    float value, gradient[3];
} sample;

typedef struct bracket {
    zs_point inside, outside;
} bracket;

static void clamp_to(const zs_box *box, zs_point *point)
{
    for (int axis = 0; axis < 3; axis++)
        point->at[axis] = ZS_MIN(ZS_MAX(point->at[axis], box->min[axis]), box->max[axis]);
}

static zs_status bisect(zs_prober *probe, bracket *brackets, size_t count, zs_error *error)
{
    zs_point middles[BRACKETS];
    float values[BRACKETS];
    // More steps than a float has bits, since a bracket may begin far from a small solid.
    for (int step = 0; step < BISECTIONS && count; step++) {
        for (size_t i = 0; i < count; i++)
            for (int axis = 0; axis < 3; axis++)
                middles[i].at[axis] = (brackets[i].inside.at[axis] + brackets[i].outside.at[axis]) / 2;
        ZS_TRY(zs_context_run_rows(probe->context, NULL, probe->program, middles->at, values, count, error));
        for (size_t i = 0; i < count; i++)
            *(values[i] < 0 ? &brackets[i].inside : &brackets[i].outside) = middles[i];
    }
    for (size_t i = 0; i < count; i++)
        if (!ZS_PUSH(probe->borders, brackets[i].inside))
            return zs_fail_memory(error);
    return ZS_OK;
}

// Neighbours in the list come from the same box.
static zs_status bisect_neighbours(zs_prober *probe, const zs_point *seeds, const sample *samples,
                                   size_t count, zs_error *error)
{
    bracket brackets[BRACKETS];
    size_t changes = 0, taken = 0;
    for (size_t i = 1; i < count; i++)
        changes += (samples[i].value < 0) != (samples[i - 1].value < 0);
    for (size_t i = 1, seen = 0; i < count; i++) {
        size_t inside = samples[i].value < 0;
        if (inside != (samples[i - 1].value < 0) && seen++ % (changes / BRACKETS + 1) == 0)
            brackets[taken++] = (bracket){seeds[i - 1 + inside], seeds[i - inside]};
    }
    return bisect(probe, brackets, taken, error);
}

// Moves each point one step, and keeps those that are still on their way.
static zs_status newton_step(zs_prober *probe, zs_point *points, const sample *samples, size_t *count,
                             zs_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        zs_vec3 at = zs_vec3_load(points[i].at), gradient = zs_vec3_load(samples[i].gradient);
        double value = samples[i].value, slope = zs_vec3_length(gradient);
        // Far along a rod or a floor, the coordinates across it are still precise.
        double size = (fabs(at.x * gradient.x) + fabs(at.y * gradient.y) + fabs(at.z * gradient.z)) / slope;
        double distance = value == 0 ? 0 : value / slope, precision = 1e-6 * fmax(size, 0.1);
        probe->saw_positive |= !(value <= 0);
        // Beside a pole the slope is so steep that any value looks near.
        if (fabs(distance) <= precision && fabs(value) <= 1e3 * precision) {
            if (!ZS_PUSH(probe->touches, points[i]))
                return zs_fail_memory(error);
        } else if (isfinite(distance) && isfinite(slope)) {
            zs_vec3_store(zs_vec3_move(at, gradient, -distance / slope), points[kept].at);
            clamp_to(&probe->region, &points[kept++]);
        }
    }
    *count = kept;
    return ZS_OK;
}

// Of the touches from `first` on, those with solid close by become borders.
static zs_status sort_touches(zs_prober *probe, size_t first, zs_error *error)
{
    enum { CHUNK = 128, NEIGHBOURS = 8 };
    zs_point_list *touches = &probe->touches;
    size_t end = touches->count;
    for (touches->count = first; first < end; first += CHUNK) {
        size_t count = ZS_MIN(CHUNK, end - first);
        float points[CHUNK][NEIGHBOURS][3], values[CHUNK][NEIGHBOURS];
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < NEIGHBOURS * 3; k++) {
                float at = touches->items[first + i].at[k % 3],
                      reach = (fabsf(at) + 0.1f) * (k / 3 % 2 ? 2e-5f : 5e-4f);
                points[i][k / 3][k % 3] = at + reach * (float)zs_random_between(&probe->random, -1, 1);
            }
        ZS_TRY(zs_context_run_rows(probe->context, NULL, probe->program, points[0][0], values[0],
                                   count * NEIGHBOURS, error));
        for (size_t i = 0; i < count; i++) {
            bool solid = false;
            for (int k = 0; k < NEIGHBOURS; k++)
                solid |= values[i][k] < 0;
            if (!solid)
                touches->items[touches->count++] = touches->items[first + i];
            else if (!ZS_PUSH(probe->borders, touches->items[first + i]))
                return zs_fail_memory(error);
        }
    }
    return ZS_OK;
}

void zs_prober_free(zs_prober *probe)
{
    free(probe->borders.items);
    free(probe->touches.items);
}

zs_status zs_prober_follow(zs_prober *probe, zs_point *seeds, size_t count, zs_error *error)
{
    zs_program *gradient;
    ZS_TRY(zs_program_gradient(probe->program, &gradient, error));
    sample *samples = calloc(count + 1, sizeof *samples);
    if (!samples)
        return zs_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        clamp_to(&probe->region, &seeds[i]);
    const size_t earlier_touches = probe->touches.count;
    probe->seed_count = count;
    probe->inside_count = 0;
    zs_status status = ZS_OK;
    for (int step = 0; step < NEWTON_STEPS && count && status == ZS_OK; step++) {
        status =
            zs_context_run_rows(probe->context, NULL, gradient, seeds->at, &samples->value, count, error);
        for (size_t i = 0; step == 0 && i < count; i++)
            probe->inside_count += samples[i].value < 0;
        if (status == ZS_OK && step == 0)
            status = bisect_neighbours(probe, seeds, samples, count, error);
        if (status == ZS_OK)
            status = newton_step(probe, seeds, samples, &count, error);
    }
    free(samples);
    return status == ZS_OK ? sort_touches(probe, earlier_touches, error) : status;
}

zs_status zs_prober_scatter(zs_prober *probe, const zs_box *boxes, size_t box_count, size_t seeds_per_box,
                            zs_error *error)
{
    size_t count = box_count * seeds_per_box;
    zs_point *seeds = calloc(count + 1, sizeof *seeds);
    if (!seeds)
        return zs_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        zs_box box = zs_box_common(boxes[i / seeds_per_box], &probe->region);
        zs_random_point(&probe->random, &box, seeds[i].at);
    }
    zs_status status = zs_prober_follow(probe, seeds, count, error);
    free(seeds);
    return status;
}
