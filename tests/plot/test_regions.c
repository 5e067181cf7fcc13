#include "base/vector.h"
#include "support/support.h"

#include <zeroset/plot.h>

enum { COUNT = 20000, SIDE = 480, MAX_KINDS = 16 };

// The triangle with its apex at (0, 1) and its corners at (+-0.6, 0): a clamped share of the side, and a mask
// for the base.
static const char triangle[] = "float map(vec2 p) {\n"
                               "    p.x = abs(p.x);\n"
                               "    vec2 apex = vec2(0, 1), side = vec2(.6, -1);\n"
                               "    float t = clamp(dot(p - apex, side) / dot(side, side), 0., 1.);\n"
                               "    float toSide = distance(p, apex + t * side);\n"
                               "    float under = step(p.x, .6) * step(p.y, 0.);\n"
                               "    return mix(toSide, -p.y, under);\n"
                               "}\n";

static zs_error error;

// Returns a kind below MAX_KINDS, or -1 for a point that is to be left out.
typedef int classify_fn(double x, double y);

// Two points must share a region exactly when they share a kind.
static void expect_regions(const char *source, const char *expression, classify_fn *classify, int kind_count)
{
    static float points[COUNT][3];
    static uint32_t regions[COUNT];
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++)
        zs_random_point(&seed, &(zs_box){{-2, -2, 0}, {2, 2, 0}}, points[i]);
    zs_field *field = compile_field(source, expression);
    assert_ok(zs_plot_regions(field, points[0], COUNT, regions, &error));
    zs_field_destroy(field);

    uint32_t of_kind[MAX_KINDS] = {0};
    bool seen[MAX_KINDS] = {0};
    for (int i = 0; i < COUNT; i++) {
        int kind = classify(points[i][0], points[i][1]);
        if (kind < 0)
            continue;
        if (seen[kind])
            assert_int_equal(regions[i], of_kind[kind]);
        seen[kind] = true;
        of_kind[kind] = regions[i];
    }
    for (int kind = 0; kind < MAX_KINDS; kind++) {
        assert_int_equal(seen[kind], kind < kind_count);
        for (int other = 0; other < kind && kind < kind_count; other++)
            assert_int_not_equal(of_kind[kind], of_kind[other]);
    }
}

// The apex, the side, the corner or the base: bounded by the perpendiculars at the ends of each edge.
static int nearest_feature(double x, double y)
{
    if (x <= 0 || (y > 0 && x / 0.6 + y < 1))
        return -1;
    if (y < 0 && x < 0.6)
        return 3;
    return y - 1 > 0.6 * x ? 0 : y < 0.6 * (x - 0.6) ? 2 : 1;
}

static void the_triangle_has_four_regions_outside(void **state)
{
    (void)state;
    expect_regions(triangle, NULL, nearest_feature, 4);
}

static int nearest_edge_or_corner(double x, double y)
{
    int feature = nearest_feature(x, y);
    bool near_boundary = feature != nearest_feature(x - 0.015, y) || feature != nearest_feature(x + 0.015, y);
    return near_boundary || feature < 0 ? -1 : feature;
}

// Around the corner, both segments give the same distance but for rounding.
static void rounding_splits_no_region(void **state)
{
    (void)state;
    const char *segments = "float segment(vec2 p, vec2 a, vec2 b) {\n"
                           "    p -= a, b -= a;\n"
                           "    return length(p - b * clamp(dot(p, b) / dot(b, b), 0., 1.));\n"
                           "}\n"
                           "float side(vec3 p) { return segment(p.xy, vec2(0, 1), vec2(.6, 0)); }\n"
                           "float base(vec3 p) { return segment(p.xy, vec2(-.6, 0), vec2(.6, 0)); }\n";
    expect_regions(segments, "min(side(p), base(p))", nearest_edge_or_corner, 4);
    expect_regions(segments, "side(p) < base(p) ? side(p) : base(p)", nearest_edge_or_corner, 4);
}

static int in_quadrant(double x, double y)
{
    return x > 0 && y > 0;
}

static void a_product_of_steps_is_one_condition(void **state)
{
    (void)state;
    expect_regions("", "mix(p.x, p.y, step(0., p.x) * step(0., p.y))", in_quadrant, 2);
    expect_regions("", "min(p.x, p.y) > 0. ? p.x : p.y", in_quadrant, 2);
}

static int left_or_quadrant(double x, double y)
{
    return x < 0 ? 2 : y > 0;
}

static void only_choices_that_reach_the_result_count(void **state)
{
    (void)state;
    expect_regions("float map(vec3 p) { float m = max(p.y, 0.); if (p.x < 0.) return 1.; return m; }", NULL,
                   left_or_quadrant, 3);
    expect_regions("", "step(0., p.x) * (max(p.y, 0.) / p.x)", left_or_quadrant, 3);
}

static int nearest_post(double x, double y)
{
    double place = x + 2, count = y < 0 ? 2 : 4;
    return (int)fmin(floor(place), count - 1);
}

static void each_turn_of_a_loop_is_its_own_choice(void **state)
{
    (void)state;
    // The turns that a point makes depend on y, and so its regions do too.
    const char *posts = "float map(vec3 p) {\n"
                        "    float d = 9., x = -1.5;\n"
                        "    do d = min(d, abs(p.x - x)); while (++x < 2. + 2. * floor(p.y * .1));\n"
                        "    return d;\n"
                        "}";
    expect_regions(posts, NULL, nearest_post, 4);
}

static void the_legend_names_lines_and_outcomes(void **state)
{
    (void)state;
    static uint8_t pixels[SIDE][SIDE][4];
    zs_field *field = compile_field(triangle, NULL);
    zs_plot_options options = zs_plot_defaults();
    options.width = options.height = SIDE;
    options.mode = ZS_PLOT_REGIONS;
    zs_plot_report report;
    assert_ok(zs_plot(field, &options, pixels[0][0], &report, &error));
    assert_true(report.region_total == 4 && report.region_count == 4 && report.choice_count == 2);
    assert_true(report.choices[0].source.line == 4 && report.choices[1].source.line == 6);
    assert_string_equal(report.choices[0].kind, "clamp");
    assert_string_equal(report.choices[1].kind, "step");

    const char *outcomes[4][2] = {{"0", "toSide"}, {"between", "toSide"}, {"1", "toSide"}, {"", "line 7"}};
    const int strongest[4] = {0, 2, 1, 0}; // red, blue, green and orange
    for (int i = 0; i < 4; i++) {
        const zs_region *region = &report.regions[i];
        assert_string_equal(region->outcomes[0], outcomes[i][0]);
        assert_string_equal(region->outcomes[1], outcomes[i][1]);
        for (int channel = 0; channel < 3; channel++)
            assert_true(region->color[channel] <= region->color[strongest[i]]);
        int feature = nearest_feature(fabsf(region->point[0]) + 1e-9, region->point[1]);
        assert_true(feature == i || (feature < 0 && i == 1));
    }
    zs_field_destroy(field);
}

static void the_legend_names_functions(void **state)
{
    (void)state;
    static uint8_t pixels[SIDE][SIDE][4];
    zs_field *field = compile_field("float head(vec2 p)\n{\n\n    return length(p - vec2(0, 1)) - .5;\n}\n"
                                    "float body(vec2 p) { return length(p) - .8; } // r = .8\n",
                                    "min(head(p.xy), body(p.xy))");
    zs_plot_options options = zs_plot_defaults();
    options.width = options.height = SIDE;
    options.mode = ZS_PLOT_REGIONS;
    zs_plot_report report;
    assert_ok(zs_plot(field, &options, pixels[0][0], &report, &error));
    assert_string_equal(report.regions[0].outcomes[0], "head");
    assert_string_equal(report.regions[1].outcomes[0], "body");
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_triangle_has_four_regions_outside),
        cmocka_unit_test(rounding_splits_no_region),
        cmocka_unit_test(a_product_of_steps_is_one_condition),
        cmocka_unit_test(only_choices_that_reach_the_result_count),
        cmocka_unit_test(each_turn_of_a_loop_is_its_own_choice),
        cmocka_unit_test(the_legend_names_lines_and_outcomes),
        cmocka_unit_test(the_legend_names_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
