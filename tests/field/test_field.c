#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

static void uniforms_time_and_level_change_the_value(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = compile_field("uniform vec2 size = vec2(1, 2); uniform int count = 2;\n"
                                    "float map(vec3 p) { float d = p.x + iTime;\n"
                                    "for (int i = 0; i < count; i++) d += size.y; return d; }",
                                    NULL);
    assert_near(value_at(field, 1, 0, 0), 5, 0);
    assert_ok(zs_field_set_uniform(field, "size", (double[]){0, 10}, 2, &error));
    assert_ok(zs_field_set_uniform(field, "count", (double[]){3}, 1, &error));
    assert_ok(zs_field_set_time(field, 0.5, &error));
    assert_ok(zs_field_set_level(field, 100, &error));
    assert_near(value_at(field, 1, 0, 0), -68.5, 0);

    assert_int_equal(zs_field_set_uniform(field, "sise", (double[]){1}, 1, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "count, size");
    assert_int_equal(zs_field_set_uniform(field, "size", (double[]){1}, 1, &error), ZS_BAD_INPUT);
    assert_int_equal(zs_field_set_uniform(field, "count", (double[]){1.5}, 1, &error), ZS_BAD_INPUT);
    assert_int_equal(zs_field_set_uniform(field, "size", (double[]){7, NAN}, 2, &error), ZS_BAD_INPUT);
    assert_ok(zs_field_set_time(field, 1.5, &error));
    assert_near(value_at(field, 1, 0, 0), -67.5, 0);
    zs_field_destroy(field);
}

// Each has its least and greatest value at 0 and 1, where plain intervals would give far more.
static void idioms_have_close_bounds(void **state)
{
    (void)state;
    static const char text[] =
        "float hash(vec3 p) { return fract(sin(dot(p, vec3(17, 59, 83))) * 9137.); }\n"
        "float row(vec3 i, float u) { return mix(hash(i), hash(i + vec3(1, 0, 0)), u); }\n"
        "float noise(vec3 p) { vec3 i = floor(p), f = p - i, u = f * f * (3. - 2. * f);\n"
        "return mix(row(i, u.x), row(i + vec3(0, 1, 0), u.x), u.y); }\n"
        "float quintic(float f) { return f * f * f * (f * (f * 6. - 15.) + 10.); }\n"
        "float hump(float h) { return 4. * h * (1. - h); }\n"
        "vec2 nearer(vec2 a, vec2 b) { return a.x < b.x ? a : b; }\n";
    const char *const idioms[] = {"noise(p)", "mix(0., hash(p), quintic(fract(p.x)))",
                                  "abs(hump(clamp(p.x, 0., 1.)))",
                                  "nearer(vec2(abs(p.x), 1), vec2(fract(p.y), 2)).x"};
    for (size_t i = 0; i < ZS_COUNT(idioms); i++) {
        zs_error error;
        zs_range range;
        zs_field *field = compile_field(text, idioms[i]);
        assert_ok(zs_field_ranges(field, &(zs_box){{-9, -9, -9}, {9, 9, 9}}, 1, &range, &error));
        assert_true(range.min <= 0 && range.min > -0.5f && range.max >= 1 && range.max < 1.5f);
        zs_field_destroy(field);
    }
}

static void confining_a_polynomial_keeps_its_values(void **state)
{
    (void)state;
    zs_field *field = compile_field(
        "float map(vec3 p) { float f = fract(p.x); return f * f * (3. - 2. * f) + p.y; }", NULL);
    for (int i = 0; i < 1000; i++) {
        float f = (float)i / 1000;
        assert_near(value_at(field, f, 0, 0), f * f * (3 - 2 * f), 0);
    }
    zs_field_destroy(field);
}

static void confining_holds_for_far_points(void **state)
{
    (void)state;
    const struct {
        const char *expression;
        float at_a_billion;
    } cases[] = {{"sqrt(smoothstep(-1e9, 1e9, p.x))", 1},
                 {"sqrt(hump(fract(p.x * 2.5e-10 + .25)))", 1},
                 {"sqrt(hump(sin(p.x * 1e-10 + .4235988)))", 1},
                 {"abs(hump(max(min(p.x * 1e-9 + .5, 2.), 0.)))", 3}};
    for (size_t i = 0; i < ZS_COUNT(cases); i++) {
        zs_field *field =
            compile_field("float hump(float h) { return 4. * h * (1. - h); }", cases[i].expression);
        assert_near(value_at(field, 1e9f, 0, 0), cases[i].at_a_billion, 1e-5);
        zs_field_destroy(field);
    }
}

static void ranges_hold_the_values(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = compile_field("", "sqrt(p.x) - 1.");
    const zs_box boxes[] = {{{4, 0, 0}, {9, 1, 1}}, {{-1, 0, 0}, {4, 1, 1}}, {{-2, 0, 0}, {-1, 1, 1}}};
    zs_range ranges[3];
    assert_ok(zs_field_ranges(field, boxes, 3, ranges, &error));
    assert_true(ranges[0].min == 1 && ranges[0].max == 2 && !ranges[0].maybe_nan);
    assert_true(ranges[1].min == -1 && ranges[1].max == 1 && ranges[1].maybe_nan);
    assert_true(ranges[2].min > ranges[2].max && ranges[2].maybe_nan);
    zs_field_destroy(field);
}

enum { POINTS = 100003 };
static float points[POINTS][3], results[2][POINTS][4];

static zs_status gradients_with(const zs_context_options *options, float *out)
{
    zs_error error;
    zs_context *context = NULL;
    zs_field *field = NULL;
    zs_field_options field_options = zs_field_defaults();
    field_options.expression = "min(sin(9. * p.x) * log(p.y), length(p) - atan(p.z, p.x))";
    assert_ok(zs_context_create(options, &context, &error));
    assert_ok(zs_field_load(context, NULL, &field_options, &field, &error));
    zs_status status = zs_field_gradients(field, points[0], POINTS, out, &error);
    zs_field_destroy(field);
    zs_context_destroy(context);
    return status;
}

static void bits_do_not_depend_on_threads_or_back_end(void **state)
{
    (void)state;
    uint64_t seed = 0;
    for (size_t i = 0; i < POINTS; i++)
        zs_random_point(&seed, &(zs_box){{-1, -1, -1}, {1, 1, 1}}, points[i]);
    for (int variant = 0; variant < 6; variant++) {
        zs_context_options options = {.threads = 1 + variant,
                                      .device = ZS_DEVICE_CPU,
                                      .simd = (zs_simd)(variant % 3),
                                      .native = variant < 3 ? ZS_NATIVE_NEVER : ZS_NATIVE_AUTO};
        assert_int_equal(gradients_with(&options, results[variant > 0][0]), ZS_OK);
        assert_memory_equal(results[0], results[variant > 0], sizeof results[0]);
    }
}

static bool stop_at_half(void *user, const char *stage, float fraction)
{
    assert_string_equal(stage, "evaluating");
    *(float *)user = fraction;
    return fraction < 0.5f;
}

static void progress_can_cancel(void **state)
{
    (void)state;
    float reached = 0;
    zs_context_options options = {
        .threads = 1, .device = ZS_DEVICE_CPU, .progress = stop_at_half, .user = &reached};
    assert_int_equal(gradients_with(&options, results[0][0]), ZS_CANCELLED);
    assert_true(reached >= 0.5f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(uniforms_time_and_level_change_the_value),
                                       cmocka_unit_test(ranges_hold_the_values),
                                       cmocka_unit_test(idioms_have_close_bounds),
                                       cmocka_unit_test(confining_a_polynomial_keeps_its_values),
                                       cmocka_unit_test(confining_holds_for_far_points),
                                       cmocka_unit_test(bits_do_not_depend_on_threads_or_back_end),
                                       cmocka_unit_test(progress_can_cancel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
