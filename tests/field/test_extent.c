#include "base/vector.h"
#include "support/support.h"

static zs_status find(const char *expression, const zs_box *bounds, zs_extent *extent, zs_error *failure)
{
    zs_error error;
    zs_field *field = compile_field("", expression);
    assert_ok(zs_field_set_bounds(field, bounds, &error));
    zs_status status = zs_field_extent(field, extent, failure);
    zs_field_destroy(field);
    return status;
}

static zs_extent extent_of(const char *expression)
{
    zs_error error;
    zs_extent extent;
    assert_ok(find(expression, NULL, &extent, &error));
    return extent;
}

// The bounds hold the box, with no more to spare than a share of its diagonal.
static void expect_around(const zs_extent *extent, zs_box box, double share)
{
    double spare = share * zs_box_diagonal(&box);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(extent->bounds.min[axis], box.min[axis] - spare / 2, spare / 2);
        assert_near(extent->bounds.max[axis], box.max[axis] + spare / 2, spare / 2);
    }
}

static void solids_of_any_size_and_place_are_proved(void **state)
{
    (void)state;
    static const struct {
        const char *expression;
        zs_box box;
    } cases[] = {
        {"length(p) - 1.", {{-1, -1, -1}, {1, 1, 1}}},
        {"length(p - vec3(5000, -300, 70)) - 1.", {{4999, -301, 69}, {5001, -299, 71}}},
        {"length(p) - .001", {{-.001f, -.001f, -.001f}, {.001f, .001f, .001f}}},
        {"dot(p, p) - 9e6", {{-3000, -3000, -3000}, {3000, 3000, 3000}}},
        {"min(length(p) - 1., length(p - vec3(40, 0, 0)) - .01)", {{-1, -1, -1}, {40.01f, 1, 1}}},
        {"length(p - 100.) < 1. ? -1. : 1.", {{99, 99, 99}, {101, 101, 101}}},
        {"-sqrt(1. - dot(p, p))", {{-1, -1, -1}, {1, 1, 1}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        zs_extent extent = extent_of(cases[i].expression);
        expect_around(&extent, cases[i].box, 0.03);
        assert_int_equal(extent.kind, ZS_BOUNDS_PROVED);
        assert_true(extent.level == 0 && !extent.enclosed && !extent.has_floor);
        assert_near(extent.floor, cases[i].box.min[1], 0.01 * zs_box_diagonal(&cases[i].box));
    }
}

static void a_speck_far_away_gets_a_box_with_room_in_it(void **state)
{
    (void)state;
    zs_extent extent = extent_of("length(p - 1e5) - .001");
    for (int axis = 0; axis < 3; axis++)
        assert_true(extent.bounds.min[axis] < 1e5f && extent.bounds.max[axis] > 1e5f &&
                    zs_box_size(&extent.bounds).at[axis] < 1);
}

static void samples_stand_in_where_intervals_fail(void **state)
{
    (void)state;
    // The last term is zero, which intervals cannot tell.
    zs_extent extent = extent_of("length(p) - 1. + 5. * (sin(1e3 * p.x) + sin(-1e3 * p.x))");
    expect_around(&extent, (zs_box){{-1, -1, -1}, {1, 1, 1}}, 0.09);
    assert_int_equal(extent.kind, ZS_BOUNDS_SAMPLED);
}

static void things_on_a_floor_are_framed(void **state)
{
    (void)state;
    zs_extent extent = extent_of("min(p.y + 2., length(p - vec3(7, -1, 0)) - 1.)");
    expect_around(&extent, (zs_box){{6, -2, -1}, {8, 0, 1}}, 0.15);
    assert_true(extent.has_floor && extent.kind == ZS_BOUNDS_CHOSEN);
    assert_near(extent.floor, -2, 1e-3);
}

static void the_peaks_of_a_rough_floor_are_no_things(void **state)
{
    (void)state;
    static const char hills[] =
        "float hash(vec2 p) { return fract(sin(dot(p, vec2(12.4, 78.3))) * 4375.5); }\n"
        "float row(vec2 i, float u) { return mix(hash(i), hash(i + vec2(1, 0)), u); }\n"
        "float noise(vec2 p) { vec2 i = floor(p), u = smoothstep(0., 1., p - i);\n"
        "return mix(row(i, u.x), row(i + vec2(0, 1), u.x), u.y); }\n"
        "float hills(vec2 p) { return pow(.5 * noise(p * .3) + .25 * noise(p * .7) + .15 * noise(p * 1.5) +\n"
        ".1 * noise(p * 3.1), 4.); }\n";
    static const char *const scenes[] = {"p.y - 3. * hills(p.xz)",
                                         "min(p.y - .5 * hills(p.xz), length(p - vec3(0, 1, 0)) - 1.)"};
    for (size_t with_ball = 0; with_ball < 2; with_ball++) {
        zs_error error;
        zs_extent extent;
        zs_field *field = compile_field(hills, scenes[with_ball]);
        assert_ok(zs_field_extent(field, &extent, &error));
        assert_int_equal(extent.has_floor, with_ball);
        assert_true(zs_box_diagonal(&extent.bounds) < 20 && zs_box_holds(&extent.bounds, (float[]){1, 1, 1}));
        zs_field_destroy(field);
    }
}

// Intervals prove where the rail ends, and nothing of the hall.
static void a_box_far_beyond_sight_stays_only_if_it_is_proved(void **state)
{
    (void)state;
    static const char *const scenes[] = {
        "min(p.y + 1., length(vec3(p.xy - vec2(1, 0), max(abs(p.z) - 900., 0.))) - .5)",
        "min(min(1. - abs(p.x), 1. - abs(p.y)), 900. - abs(p.z))"};
    for (size_t is_hall = 0; is_hall < 2; is_hall++) {
        zs_error error;
        zs_extent extent;
        char text[512];
        (void)snprintf(text, sizeof text,
                       "float map(vec3 p) { return %s; } void mainImage(out vec4 color, vec2 pixel) {\n"
                       "vec3 ray = normalize(vec3(pixel / iResolution.y - .5, -1)); float t = 0.;\n"
                       "for (int i = 0; i < 99; i++) t += map(t * ray); color = vec4(t); }",
                       scenes[is_hall]);
        zs_field *field = compile_field(text, NULL);
        assert_ok(zs_field_extent(field, &extent, &error));
        assert_true(extent.viewpoint.found);
        assert_true(is_hall ? zs_box_size(&extent.bounds).z < 20 : zs_box_size(&extent.bounds).z > 1801);
        zs_field_destroy(field);
    }
}

static void endless_solids_get_a_box(void **state)
{
    (void)state;
    zs_extent rod = extent_of("length(p.xz - 3.) - .5"), lattice = extent_of("length(mod(p, 2.) - 1.) - .5");
    assert_true(rod.kind == ZS_BOUNDS_CHOSEN && lattice.kind == ZS_BOUNDS_CHOSEN);
    assert_near(rod.bounds.min[0], 2.45, 0.05);
    assert_near(zs_box_size(&rod.bounds).y, 3, 2);
    assert_near(zs_box_size(&lattice.bounds).x, 10, 6);

    zs_extent plane = extent_of("p.y - 1.");
    assert_true(plane.bounds.min[1] < 1 && plane.bounds.max[1] > 1 && !plane.has_floor);
}

static void rooms_enclose_the_viewer(void **state)
{
    (void)state;
    zs_extent room = extent_of("3. - length(p)"), tunnel = extent_of("1. - length(p.xy)");
    assert_true(room.enclosed && tunnel.enclosed);
    expect_around(&room, (zs_box){{-3, -3, -3}, {3, 3, 3}}, 0.09);
    assert_true(zs_box_size(&tunnel.bounds).z > 8);
}

static void unsigned_fields_get_a_level(void **state)
{
    (void)state;
    static const char *const expressions[] = {"length(max(abs(p) - 1., 0.))", "abs(length(p) - 1.)"};
    for (size_t i = 0; i < 2; i++) {
        zs_extent extent = extent_of(expressions[i]);
        expect_around(&extent, (zs_box){{-1, -1, -1}, {1, 1, 1}}, 0.09);
        assert_near(extent.level, 0.01, 0.005);
    }
    assert_true(extent_of("abs(length(p) - 1.) - .0005").level == 0);
}

static void a_sheet_of_zeros_beside_a_solid_is_no_surface(void **state)
{
    (void)state;
    zs_extent extent = extent_of("min(length(p) - 1., max(p.x, -p.x))");
    expect_around(&extent, (zs_box){{-1, -1, -1}, {1, 1, 1}}, 0.09);
}

static void no_surface_is_bad_input(void **state)
{
    (void)state;
    static const char *const expressions[] = {"length(p) + 1.", "-1.", "0.", "sqrt(-1. - dot(p, p))",
                                              "2. + sin(p.x) + .9 * cos(p.x)"};
    zs_error error;
    zs_extent extent;
    for (size_t i = 0; i < sizeof expressions / sizeof *expressions; i++) {
        assert_int_equal(find(expressions[i], NULL, &extent, &error), ZS_BAD_INPUT);
        assert_contains(error.message, "no surface");
    }
    const zs_box aside = {{2, 2, 2}, {3, 3, 3}};
    assert_int_equal(find("length(p) - 1.", &aside, &extent, &error), ZS_BAD_INPUT);
    assert_ok(find("length(p - 2.4) - .001", &aside, &extent, &error));
    assert_true(extent.kind == ZS_BOUNDS_GIVEN && extent.level == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(solids_of_any_size_and_place_are_proved),
                                       cmocka_unit_test(a_speck_far_away_gets_a_box_with_room_in_it),
                                       cmocka_unit_test(samples_stand_in_where_intervals_fail),
                                       cmocka_unit_test(things_on_a_floor_are_framed),
                                       cmocka_unit_test(the_peaks_of_a_rough_floor_are_no_things),
                                       cmocka_unit_test(a_box_far_beyond_sight_stays_only_if_it_is_proved),
                                       cmocka_unit_test(endless_solids_get_a_box),
                                       cmocka_unit_test(rooms_enclose_the_viewer),
                                       cmocka_unit_test(unsigned_fields_get_a_level),
                                       cmocka_unit_test(a_sheet_of_zeros_beside_a_solid_is_no_surface),
                                       cmocka_unit_test(no_surface_is_bad_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
