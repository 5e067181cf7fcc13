// Holds each example of the library to its label, with zs_check() over random parameters.
#include "shapes/example.h"

#include "base/vector.h"

// A distorting example may overestimate, but by no more than its slope.
static void holds_its_slope(example *e, uint64_t *random)
{
    enum { POINTS = 2000 };
    static float points[POINTS][3], results[POINTS][4], limits[POINTS];
    zs_error error;
    zs_field *slope = compile_field(e->shape->scene, e->shape->slope);
    example_apply(e, slope);
    example_points(*points, POINTS, random);
    assert_ok(zs_field_gradients(e->field, *points, POINTS, *results, &error));
    assert_ok(zs_field_values(slope, *points, POINTS, limits, &error));
    double steepest = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double found = zs_vec3_length(zs_vec3_load(results[i] + 1));
        if (!(found <= limits[i] * 1.001))
            fail_msg("%s: the slope is %g where at most %g is stated", e->title, found, limits[i]);
        steepest = fmax(steepest, found);
    }
    assert_true(steepest > 0.99);
    zs_field_destroy(slope);
}

static void has_its_label(void **state)
{
    example *e = *state;
    uint64_t random = example_seed(e);
    static const example_choice rounds[] = {EXAMPLE_RANDOM, EXAMPLE_SHOWN,   EXAMPLE_RANDOM,
                                            EXAMPLE_RANDOM, EXAMPLE_EXTREME, EXAMPLE_EXTREME};
    for (size_t round = 0; round < (example_thorough() ? sizeof rounds / sizeof *rounds : 1); round++) {
        example_choose(e, rounds[round], &random);
        const char *breach = example_breach(e->shape, e->field, example_thorough() ? 1 : 0.1f);
        if (breach)
            fail_msg("%s is labelled %s, but %s", e->title, e->shape->label, breach);
        if (e->shape->slope)
            holds_its_slope(e, &random);
    }
}

int main(void)
{
    return run_on_examples(has_its_label);
}
