#include "support/support.h"
#include "surface/surface.h"

enum { POINTS = 2000 };

typedef double distance_fn(zs_vec3 p);

static double to_sphere(zs_vec3 p)
{
    return fabs(zs_vec3_length(p) - 1);
}

static double to_circle(zs_vec3 p)
{
    return fabs(hypot(p.x, p.y) - 1);
}

static double to_ring(zs_vec3 p)
{
    return hypot(hypot(p.x, p.y) - 1, p.z);
}

static double to_box(zs_vec3 p, zs_vec3 half)
{
    double x = fabs(p.x) - half.x, y = fabs(p.y) - half.y, z = fabs(p.z) - half.z;
    double beyond = zs_vec3_length(zs_vec3_make(fmax(x, 0), fmax(y, 0), fmax(z, 0)));
    return beyond > 0 ? beyond : -fmax(x, fmax(y, z));
}

static double to_cube(zs_vec3 p)
{
    return to_box(p, zs_vec3_make(1, 1, 1));
}

static double to_plate(zs_vec3 p)
{
    return to_box(p, zs_vec3_make(1, 0.001, 1));
}

static double to_floor(zs_vec3 p)
{
    return fabs(p.y);
}

static zs_surface *sample(const zs_field *field)
{
    zs_error error;
    zs_extent extent;
    zs_surface *surface = NULL;
    assert_ok(zs_field_extent(field, &extent, &error));
    zs_surface_options options = zs_surface_defaults(field, &extent);
    assert_ok(zs_surface_create(shared_context(), &options, &surface, &error));
    return surface;
}

// Samples and nearest points lie on the surface, and distances are no further off than `slack`.
static void expect_distances(const char *expression, distance_fn *truth, zs_nearest_effort effort,
                             double slack)
{
    zs_field *field = compile_field("float top(vec3 q) { return max(q.x, max(q.y, q.z)); }", expression);
    zs_surface *surface = sample(field);
    size_t count;
    const float *samples = zs_surface_samples(surface, &count);
    assert_true(count > 200);
    for (size_t i = 0; i < count; i++)
        assert_near(truth(zs_vec3_load(samples + 3 * i)), 0, 2e-4);

    static float points[POINTS][3];
    static zs_nearest nearest[POINTS];
    uint64_t random = 1;
    for (size_t i = 0; i < POINTS * 3; i++)
        points[i / 3][i % 3] = (float)zs_random_between(&random, -2, 2);
    zs_error error;
    assert_ok(zs_surface_nearest(surface, points[0], POINTS, effort, nearest, &error));
    for (size_t i = 0; i < POINTS; i++) {
        zs_vec3 from = zs_vec3_load(points[i]), to = zs_vec3_load(nearest[i].point);
        assert_near(truth(to), 0, 2e-4);
        assert_near(nearest[i].distance, zs_vec3_length(zs_vec3_sub(from, to)), 1e-5);
        assert_near(nearest[i].distance, truth(from), slack);
        float value = value_at(field, points[i][0], points[i][1], points[i][2]);
        assert_true(nearest[i].value == value || (isnan(nearest[i].value) && isnan(value)));
    }
    zs_surface_destroy(surface);
    zs_field_destroy(field);
}

static void a_true_distance_is_precise_at_once(void **state)
{
    (void)state;
    expect_distances("length(p) - 1.", to_sphere, ZS_NEAREST_ROUGH, 1e-4);
    expect_distances("length(max(abs(p) - 1., 0.)) + min(top(abs(p) - 1.), 0.)", to_cube, ZS_NEAREST_ROUGH,
                     1e-4);
}

static void the_value_is_not_trusted(void **state)
{
    (void)state;
    expect_distances("(dot(p, p) - 1.) * (3. + sin(5. * p.x))", to_sphere, ZS_NEAREST_FINE, 2e-4);
    expect_distances("(dot(p, p) - 1.) * (3. + sin(5. * p.x))", to_sphere, ZS_NEAREST_ROUGH, 0.03);
    expect_distances("1e-5 * (length(p) - 1.)", to_sphere, ZS_NEAREST_FINE, 2e-4);
}

static void edges_and_corners_are_reached(void **state)
{
    (void)state;
    expect_distances("top(abs(p)) - 1.", to_cube, ZS_NEAREST_FINE, 1e-3);
    expect_distances("top(abs(p) - vec3(1, .001, 1))", to_plate, ZS_NEAREST_FINE, 1e-3);
}

static void a_jump_across_zero_is_surface(void **state)
{
    (void)state;
    expect_distances("length(p) < 1. ? -1. : 2.", to_sphere, ZS_NEAREST_FINE, 5e-4);
    expect_distances("-sqrt(1. - dot(p, p)) - .5", to_sphere, ZS_NEAREST_FINE, 5e-4);
}

static void an_unsigned_surface_is_the_zero_set(void **state)
{
    (void)state;
    expect_distances("abs(length(p) - 1.)", to_sphere, ZS_NEAREST_FINE, 1e-4);
    expect_distances("3. * length(vec2(length(p.xy) - 1., p.z))", to_ring, ZS_NEAREST_FINE, 1e-4);
}

static void a_flat_field_keeps_z(void **state)
{
    (void)state;
    expect_distances("dot(p.xy, p.xy) - 1.", to_circle, ZS_NEAREST_FINE, 1e-4);
}

static void the_bounds_are_no_surface(void **state)
{
    (void)state;
    zs_field *field = compile_field("", "p.y + 1e-20 * p.z");
    zs_error error;
    assert_ok(zs_field_set_bounds(field, &(zs_box){{-1, -1, -1}, {1, 1, 1}}, &error));
    zs_surface *surface = sample(field);
    const float points[][3] = {{0.99f, -0.99f, 0}, {50, 3, 0}};
    zs_nearest nearest[2];
    assert_ok(zs_surface_nearest(surface, points[0], 2, ZS_NEAREST_FINE, nearest, &error));
    for (int i = 0; i < 2; i++) {
        assert_near(nearest[i].distance, to_floor(zs_vec3_load(points[i])), 1e-4);
        assert_true(nearest[i].at_least < nearest[i].distance);
    }
    zs_surface_destroy(surface);
    zs_field_destroy(field);
}

static void no_surface_is_infinitely_far(void **state)
{
    (void)state;
    zs_field *field = compile_field("", "length(p) + .01");
    zs_surface_options options =
        zs_surface_defaults(field, &(zs_extent){.bounds = {{-1, -1, -1}, {1, 1, 1}}});
    zs_surface *surface = NULL;
    zs_error error;
    zs_nearest nearest;
    assert_ok(zs_surface_create(shared_context(), &options, &surface, &error));
    assert_ok(zs_surface_nearest(surface, (float[]){0.5f, 0, 0}, 1, ZS_NEAREST_FINE, &nearest, &error));
    assert_true(isinf(nearest.distance));
    zs_surface_destroy(surface);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_distance_is_precise_at_once),
        cmocka_unit_test(the_value_is_not_trusted),
        cmocka_unit_test(edges_and_corners_are_reached),
        cmocka_unit_test(a_jump_across_zero_is_surface),
        cmocka_unit_test(an_unsigned_surface_is_the_zero_set),
        cmocka_unit_test(a_flat_field_keeps_z),
        cmocka_unit_test(the_bounds_are_no_surface),
        cmocka_unit_test(no_surface_is_infinitely_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
