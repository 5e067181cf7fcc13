#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

#include <zeroset/bake.h>

enum { COUNT = 20000 };

static float rows[COUNT][4];

static void sample(const char *expression, const zs_box *bounds, zs_sample_options options)
{
    zs_field *field = compile_field("#include <zeroset/shapes.glsl>", expression);
    zs_error error;
    assert_ok(zs_field_set_bounds(field, bounds, &error));
    assert_ok(zs_bake_samples(field, &options, *rows, &error));
    zs_field_destroy(field);
}

// Within four standard deviations.
static void assert_share_beyond(int column, double limit, double expected)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT; i++)
        count += rows[i][column] > limit;
    assert_near((double)count / COUNT, expected, 4 * sqrt(expected * (1 - expected) / COUNT));
}

// A zone of a sphere has an area in proportion to its height.
static void the_surface_is_covered_evenly_whatever_the_slope(void **state)
{
    (void)state;
    static const char *const balls[] = {"length(p) - 1.", "(length(p) - 1.) * exp(3. * tanh(p.x))",
                                        "dot(p, p) < 1. ? -1. : 1.", "abs(length(p) - 1.)"};
    for (size_t ball = 0; ball < ZS_COUNT(balls); ball++) {
        sample(balls[ball], NULL, (zs_sample_options){.surface = COUNT});
        for (size_t i = 0; i < COUNT; i++)
            assert_near(zs_vec3_length(zs_vec3_load(rows[i])), 1, 2e-6);
        for (int zone = 1; zone < 20; zone++)
            assert_share_beyond(zone % 3, zone / 10.0 - 1, 1 - zone / 20.0);
    }
}

static void faces_and_thin_walls_get_their_share(void **state)
{
    (void)state;
    sample("min(sdBox(p, vec3(.5)), sdSphere(p - vec3(2, 0, 0), .5))", NULL,
           (zs_sample_options){.surface = COUNT});
    assert_share_beyond(0, 1, M_PI / (M_PI + 6));
    sample("min(sdBox(p, vec3(.5)), sdBox(p - vec3(2, 0, 0), vec3(.5, 1e-4, .5)))", NULL,
           (zs_sample_options){.surface = COUNT});
    assert_share_beyond(0, 1, 2 / 8.0);
}

static void a_wire_is_sampled_along_its_length(void **state)
{
    (void)state;
    sample("sdCapsule(p, vec3(0), vec3(1), 0.)", NULL, (zs_sample_options){.surface = COUNT});
    for (size_t i = 0; i < COUNT; i++)
        assert_near(rows[i][3], 0, 1e-6);
    assert_share_beyond(0, 0.5, 0.5);
}

static void given_bounds_hold_every_sample_and_add_no_cap(void **state)
{
    (void)state;
    zs_box bounds = {{0, -2, -2}, {2, 2, 2}};
    sample("length(p) - 1.", &bounds, (zs_sample_options){.surface = COUNT});
    for (size_t i = 0; i < COUNT; i++)
        assert_near(rows[i][3], 0, 2e-6);
    assert_share_beyond(0, 0.25, 0.75);
    sample("length(p) - 1.", &bounds, (zs_sample_options){.near = COUNT, .spread = 9});
    for (size_t i = 0; i < COUNT; i++)
        assert_true(zs_box_holds(&bounds, rows[i]));
    sample("length(p) + 1.", &bounds, (zs_sample_options){.uniform = COUNT});
    assert_share_beyond(0, 0.5, 0.75);
    assert_share_beyond(2, 1, 0.25);
}

static void the_spread_is_a_standard_deviation(void **state)
{
    (void)state;
    sample("length(p) - 10.", NULL, (zs_sample_options){.near = COUNT, .spread = 0.02f});
    assert_share_beyond(3, 0.02, 0.1587);
    assert_share_beyond(3, -0.04, 0.9772);
}

static void true_distances_have_unit_gradients(void **state)
{
    (void)state;
    static float samples[3000][7];
    zs_field *field = compile_field("", "dot(p, p) - 4.");
    zs_sample_options options = {1000, 1000, 1000, .gradient = true, .true_distance = true};
    zs_error error;
    assert_ok(zs_bake_samples(field, &options, (float *)samples, &error));
    for (size_t i = 0; i < ZS_COUNT(samples); i++) {
        zs_vec3 point = zs_vec3_load(samples[i]);
        assert_near(samples[i][3], zs_vec3_length(point) - 2, 1e-4);
        assert_near(zs_vec3_dot(zs_vec3_load(samples[i] + 4), zs_vec3_normalize(point)), 1, 1e-3);
    }
    zs_field_destroy(field);
}

static void only_the_seed_changes_a_sample(void **state)
{
    (void)state;
    static float many[3][5000][7], few[3][3000][7];
    static const char source[] = "float map(vec3 p) { return length(p * vec3(1, 2, 1)) - 1.; }";
    zs_error error;
    zs_context_options options = zs_context_defaults();
    options.threads = 5;
    zs_context *context = NULL;
    zs_field *threaded = NULL, *field = compile_field(source, NULL);
    assert_ok(zs_context_create(&options, &context, &error));
    assert_ok(zs_field_compile(context, "scene.glsl", source, strlen(source), NULL, &threaded, &error));
    assert_ok(zs_bake_samples(
        field, &(zs_sample_options){.uniform = 5000, .near = 5000, .surface = 5000, .gradient = true},
        (float *)many, &error));
    for (uint64_t seed = 0; seed < 2; seed++) {
        assert_ok(zs_bake_samples(
            threaded,
            &(zs_sample_options){
                .uniform = 3000, .near = 3000, .surface = 3000, .gradient = true, .seed = seed},
            (float *)few, &error));
        for (int kind = 0; kind < 3; kind++)
            assert_int_equal(memcmp((char *)many[kind], (char *)few[kind], sizeof *few) != 0, seed);
    }
    float expected[4];
    assert_ok(zs_field_gradients(field, many[1][4999], 1, expected, &error));
    assert_memory_equal(many[1][4999] + 3, expected, sizeof expected);
    zs_field_destroy(field);
    zs_field_destroy(threaded);
    zs_context_destroy(context);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    zs_field *field = compile_field("", "length(p) - 9.");
    zs_error error;
    assert_int_equal(zs_bake_samples(field, &(zs_sample_options){.near = SIZE_MAX}, *rows, &error),
                     ZS_BAD_INPUT);
    assert_int_equal(zs_bake_samples(field, &(zs_sample_options){.near = 1, .spread = NAN}, *rows, &error),
                     ZS_BAD_INPUT);
    assert_int_equal(zs_bake_samples(field, &(zs_sample_options){.near = 1, .spread = 3e38f}, *rows, &error),
                     ZS_BAD_INPUT);
    assert_ok(zs_field_set_bounds(field, &(zs_box){{0}, {1, 1, 1}}, &error));
    assert_int_equal(zs_bake_samples(field, &(zs_sample_options){.surface = 1}, *rows, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "surface");
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_surface_is_covered_evenly_whatever_the_slope),
        cmocka_unit_test(faces_and_thin_walls_get_their_share),
        cmocka_unit_test(a_wire_is_sampled_along_its_length),
        cmocka_unit_test(given_bounds_hold_every_sample_and_add_no_cap),
        cmocka_unit_test(the_spread_is_a_standard_deviation),
        cmocka_unit_test(true_distances_have_unit_gradients),
        cmocka_unit_test(only_the_seed_changes_a_sample),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
