// Holds each example of the library to its reference, also at degenerate parameters.
#include "shapes/example.h"
#include "shapes/reference.h"

#define POINTS 160
#define TOLERANCE 3e-5

static void compare(example *e, example_choice choice, uint64_t *random)
{
    zs_error error;
    float points[POINTS][3], results[POINTS][4];
    example_choose(e, choice, random);
    example_points(*points, POINTS, random);
    assert_ok(zs_field_gradients(e->field, *points, POINTS, *results, &error));

    static figure drawn;
    bool is_figure = choice != EXAMPLE_ZERO && reference_figure(e->shape->unique_name, e->scalars, &drawn);
    for (size_t i = 0; i < POINTS; i++) {
        zs_vec3 p = zs_vec3_load(points[i]);
        double value = results[i][0], slope = zs_vec3_length(zs_vec3_load(results[i] + 1)), expected = NAN;
        if (!isfinite(value) || !isfinite(slope))
            fail_msg("%s at %.9g,%.9g,%.9g: %g with slope %g", e->title, p.x, p.y, p.z, value, slope);
        if (choice == EXAMPLE_ZERO)
            continue;
        if (is_figure)
            expected = figure_distance(&drawn, p);
        else if (!reference_formula(e->shape->unique_name, e->scalars, p, &expected))
            fail_msg("%s has no reference", e->shape->unique_name);
        if (!(fabs(value - expected) <= TOLERANCE))
            fail_msg("%s at %.9g,%.9g,%.9g: %.7f, not %.7f", e->title, p.x, p.y, p.z, value, expected);
    }
}

static void matches_its_reference(void **state)
{
    uint64_t random = 1;
    compare(*state, EXAMPLE_SHOWN, &random);
    compare(*state, EXAMPLE_LEAST, &random);
    compare(*state, EXAMPLE_ZERO, &random);
    for (int round = 0; round < 24; round++) {
        compare(*state, EXAMPLE_RANDOM, &random);
        compare(*state, EXAMPLE_EXTREME, &random);
    }
}

int main(void)
{
    return run_on_examples(matches_its_reference);
}
