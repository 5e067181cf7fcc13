#include "support/support.h"

#include <math.h>
#include <zeroset/check.h>

// The distance to the segment from (0, h) to (l, 0). `slip` takes a length along it for a share of it.
static const char source[] =
    "float side(vec2 p, float l, float h, bool slip) {\n"
    "    vec2 run = vec2(l, -h), from = p - vec2(0, h);\n"
    "    float share = dot(from, run) / (slip ? length(run) : dot(run, run));\n"
    "    return distance(from, run * clamp(share, 0., 1.));\n"
    "}\n"
    "float crossed(vec2 p, float l, float h) {\n"
    "    vec2 u = normalize(vec2(l, -h)), q = p - .5 * vec2(l, h);\n"
    "    return length(vec2(q.x * u.y - q.y * u.x, max(abs(dot(q, u)) - .5 * length(vec2(l, h)), 0.)));\n"
    "}\n";

static zs_comparison compare(const char *first, const char *second)
{
    zs_field *fields[] = {compile_field(source, first), compile_field(source, second)};
    zs_comparison result;
    zs_error error;
    assert_ok(zs_compare(fields[0], fields[1], NULL, &result, &error));
    for (int i = 0; i < 2; i++) {
        float value = value_at(fields[i], result.point[0], result.point[1], result.point[2]);
        assert_true(result.same || value == result.values[i] || (isnan(value) && isnan(result.values[i])));
        zs_field_destroy(fields[i]);
    }
    return result;
}

static void a_slip_shows_only_where_it_matters(void **state)
{
    (void)state;
    zs_comparison result = compare("side(p.xy, .6, 1., true)", "crossed(p.xy, .6, 1.)");
    assert_true(!result.same && result.scope.flat);
    assert_near(result.difference, hypot(0.6, 1) - 1, 0.003);
    result = compare("side(p.xy, .6, .8, true)", "crossed(p.xy, .6, .8)");
    assert_true(result.same && !result.proved);
    assert_true(compare("side(p.xy, .6, 1., false)", "crossed(p.xy, .6, 1.)").same);
}

static void the_same_operations_are_a_proof(void **state)
{
    (void)state;
    zs_comparison result = compare("length(p) - 1.", "distance(p, vec3(0)) - .5 * 2.");
    assert_true(result.same && result.proved);
}

static void signs_are_told_from_values(void **state)
{
    (void)state;
    zs_comparison result = compare("length(p) - 1.", "dot(p, p) - 1.");
    assert_true(!result.same && result.same_solid);
    result = compare("length(p) - 1.", "length(p) - 1.01");
    assert_true(!result.same && !result.same_solid);
    assert_true(result.solid_values[0] > 0 && result.solid_values[1] < 0);
}

static void a_tiny_difference_is_found(void **state)
{
    (void)state;
    zs_comparison result =
        compare("length(p) - 1.", "length(p) - (distance(p, vec3(.31, .77, .2)) < .001 ? 1.01 : 1.)");
    assert_near(result.difference, 0.01, 1e-4);
}

static void a_distant_difference_is_found(void **state)
{
    (void)state;
    assert_false(compare("length(p) - 1.", "min(length(p) - 1., 8.)").same);
}

static void the_boundary_of_a_jump_does_not_count(void **state)
{
    (void)state;
    assert_true(compare("length(p) - (p.x < .5 ? 1. : .9)", "length(p) - (p.x * 3. <= 1.5 ? 1. : .9)").same);
}

static void nan_equals_only_nan(void **state)
{
    (void)state;
    assert_true(isinf(compare("length(p) - 1.", "length(p) - 1. + 1e-9 * sqrt(p.x)").difference));
    assert_true(compare("2. * sqrt(p.x) - 1.", "sqrt(4. * p.x) - 1.").same);
}

static void no_surface_is_needed(void **state)
{
    (void)state;
    assert_true(compare("2. + sin(2. * p.x)", "2. + 2. * sin(p.x) * cos(p.x)").same);
    assert_false(compare("2. + sin(2. * p.x)", "2. + sin(p.x) * cos(p.x)").same);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slip_shows_only_where_it_matters),
        cmocka_unit_test(the_same_operations_are_a_proof),
        cmocka_unit_test(signs_are_told_from_values),
        cmocka_unit_test(a_tiny_difference_is_found),
        cmocka_unit_test(a_distant_difference_is_found),
        cmocka_unit_test(the_boundary_of_a_jump_does_not_count),
        cmocka_unit_test(nan_equals_only_nan),
        cmocka_unit_test(no_surface_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
