#include "shapes/judge.h"

#include "base/vector.h"

enum { POINTS = 4096, HALVINGS = 18, SURFACE_POINTS = 1024 };

static const double margin = 2e-3, step = 1e-3;

typedef struct trial {
    const zs_field *field;
    float points[POINTS][3], values[POINTS];
    float ends[2][POINTS][3], end_values[2][POINTS];
} trial;

static void evaluate(const trial *t, float points[][3], float *values)
{
    zs_error error;
    assert_ok(zs_field_values(t->field, *points, POINTS, values, &error));
}

// Halves the segments between neighbours in the list, towards a change of sign or else the larger change.
static void bisect(trial *t, bool towards_surface)
{
    static float middles[POINTS][3], values[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        for (size_t end = 0; end < 2; end++) {
            memcpy(t->ends[end][i], t->points[(i + end) % POINTS], sizeof *middles);
            t->end_values[end][i] = t->values[(i + end) % POINTS];
        }
    for (int round = 0; round < HALVINGS; round++) {
        for (size_t i = 0; i < 3 * (size_t)POINTS; i++)
            middles[i / 3][i % 3] = (t->ends[0][i / 3][i % 3] + t->ends[1][i / 3][i % 3]) / 2;
        evaluate(t, middles, values);
        for (size_t i = 0; i < POINTS; i++) {
            float first = t->end_values[0][i], last = t->end_values[1][i];
            int dropped = towards_surface ? (first < 0) != (values[i] < 0)
                                          : fabsf(values[i] - first) > fabsf(last - values[i]);
            memcpy(t->ends[dropped][i], middles[i], sizeof *middles);
            t->end_values[dropped][i] = values[i];
        }
    }
}

static bool jumps(trial *t)
{
    bisect(t, false);
    for (size_t i = 0; i < POINTS; i++)
        if (fabsf(t->end_values[0][i] - t->end_values[1][i]) > 5 * margin)
            return true;
    return false;
}

static bool overestimates(trial *t)
{
    bisect(t, true);
    for (size_t i = 0, tried = 0; i < POINTS && tried < SURFACE_POINTS; i++) {
        if ((t->end_values[0][i] < 0) == (t->end_values[1][i] < 0))
            continue;
        tried++;
        for (size_t j = 0; j < POINTS; j++) {
            zs_vec3 way = zs_vec3_sub(zs_vec3_load(t->points[j]), zs_vec3_load(t->ends[0][i]));
            double clear = fabsf(t->values[j]) - margin;
            if (clear > 0 && clear * clear > zs_vec3_dot(way, way))
                return true;
        }
    }
    return false;
}

// From any point, an exact distance leads straight to just before the surface. Differences fail at a crease,
// so a few points may miss.
static bool is_inexact(trial *t, bool inside)
{
    static float gradients[3][POINTS];
    for (int axis = 0; axis < 3; axis++) {
        for (int end = 0; end < 2; end++) {
            memcpy(t->ends[end], t->points, sizeof t->points);
            for (size_t i = 0; i < POINTS; i++)
                t->ends[end][i][axis] += (float)(end ? step : -step);
            evaluate(t, t->ends[end], t->end_values[end]);
        }
        for (size_t i = 0; i < POINTS; i++)
            gradients[axis][i] = (float)((t->end_values[1][i] - t->end_values[0][i]) / (2 * step));
    }
    for (size_t i = 0; i < POINTS; i++) {
        zs_vec3 uphill = zs_vec3_normalize(zs_vec3_make(gradients[0][i], gradients[1][i], gradients[2][i]));
        zs_vec3_store(zs_vec3_move(zs_vec3_load(t->points[i]), uphill, -0.9999 * t->values[i]),
                      t->ends[0][i]);
    }
    evaluate(t, t->ends[0], t->end_values[0]);
    size_t count = 0, misses = 0;
    for (size_t i = 0; i < POINTS; i++)
        if ((t->values[i] < 0) == inside) {
            count++;
            misses += fabsf(t->end_values[0][i]) > margin;
        }
    return misses > 3 + count / 40;
}

const char *judge_label(const zs_shape *shape, const zs_field *field)
{
    static trial t;
    t.field = field;
    uint64_t random = 1;
    for (size_t i = 0; i < POINTS; i++) {
        double reach = i % 4 ? EXAMPLE_REACH / 2 : EXAMPLE_REACH;
        for (int axis = 0; axis < 3; axis++)
            t.points[i][axis] = (float)zs_random_between(&random, -reach, reach);
    }
    evaluate(&t, t.points, t.values);
    for (size_t i = 0; i < POINTS; i++)
        if (!isfinite(t.values[i]))
            return "it is not finite";
    if (jumps(&t))
        return "it jumps";
    if (!shape->slope && overestimates(&t))
        return "it overestimates";
    if (shape->exact_outside && is_inexact(&t, false))
        return "it is not exact outside";
    return shape->exact_inside && is_inexact(&t, true) ? "it is not exact inside" : NULL;
}
