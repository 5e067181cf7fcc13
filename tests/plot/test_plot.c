#include "base/vector.h"
#include "support/support.h"

#include <zeroset/plot.h>

enum { WIDTH = 400, HEIGHT = 320 };

static zs_error error;
static uint8_t pixels[HEIGHT][WIDTH][4];
static zs_plot_report report;

static zs_plot_options small_plot(zs_plot_mode mode)
{
    zs_plot_options options = zs_plot_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.mode = mode;
    return options;
}

static void plot(const char *expression, const zs_plot_options *options)
{
    zs_field *field = compile_field("", expression);
    assert_ok(zs_plot(field, options, pixels[0][0], &report, &error));
    zs_field_destroy(field);
}

static const uint8_t *pixel_at(double u, double v)
{
    const float *window = report.window;
    assert_true(u > window[0] && u < window[2] && v > window[1] && v < window[3]);
    int x = report.frame[0] + (int)((u - window[0]) / (window[2] - window[0]) * report.frame[2]);
    int y = report.frame[1] + (int)((window[3] - v) / (window[3] - window[1]) * report.frame[3]);
    return pixels[y][x];
}

// Above zero for red and orange, and below for blue.
static int warmth(double u, double v)
{
    return pixel_at(u, v)[0] - pixel_at(u, v)[2];
}

static bool is_dark(double u, double v)
{
    const uint8_t *pixel = pixel_at(u, v);
    return pixel[0] < 140 && pixel[2] < 140;
}

static void frames_the_solid_with_one_scale(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_VALUE);
    plot("length(p - vec3(30, -20, 7)) - 2.", &options);
    assert_near(report.plane.offset, 7, 0);
    assert_near((report.window[2] - report.window[0]) / (report.window[3] - report.window[1]),
                (double)report.frame[2] / report.frame[3], 1e-4);
    assert_near(report.low, -2, 0.05);
    assert_true(warmth(30.2, -20.2) < -40 && warmth(32.9, -20) > 15);
    for (int i = 0; i < 12; i++)
        assert_true(is_dark(30 + 2 * cos(i), -20 + 2 * sin(i)));
}

static void a_draft_keeps_the_layout(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_VALUE);
    memcpy(options.window, (float[]){-1, -2, 1, 2}, sizeof options.window);
    options.widen = true;
    plot("length(p - vec3(1, .5, 0)) - .6", &options);
    zs_plot_report best = report;
    assert_true(best.window[2] > 1.9 && best.window[3] == 2);
    options.draft = 7;
    plot("length(p - vec3(1, .5, 0)) - .6", &options);
    assert_memory_equal(report.frame, best.frame, sizeof best.frame);
    assert_near(report.spacing, best.spacing, 0);
    assert_true(warmth(1, 0.5) < -30 && warmth(best.window[2] - 0.01, -1.99) > 15);
}

static void each_plane_has_its_axes(void **state)
{
    (void)state;
    const struct {
        zs_plane plane;
        double u, v;
    } cases[] = {{{{0, 0, -1}, -3}, 1, 2},
                 {{{2, 0, 0}, 2}, 3, 2},
                 {{{0, 1, 0}, NAN}, 1, 3},
                 {{{1, 0, 2}, 7}, -1 / sqrt(5), 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        zs_plot_options options = small_plot(ZS_PLOT_VALUE);
        options.plane = cases[i].plane;
        memcpy(options.window, (float[]){-4, -4, 4, 4}, sizeof options.window);
        plot("length(p - vec3(1, 2, 3)) - .3", &options);
        assert_true(warmth(cases[i].u, cases[i].v) < -30);
        assert_near(report.low, -0.3, 0.03);
    }
}

static void a_plane_passes_through_two_points(void **state)
{
    (void)state;
    const float a[3] = {1, 2, 3}, others[][3] = {{1, 2, 3}, {4, 5, 3}, {1, 0, 0}, {-2, 3, 7}};
    for (int i = 0; i < 4; i++) {
        zs_plane plane = zs_plane_through(a, others[i]);
        assert_near(zs_vec3_dot(zs_vec3_load(plane.normal), zs_vec3_load(a)), plane.offset, 1e-5);
        assert_near(zs_vec3_dot(zs_vec3_load(plane.normal), zs_vec3_load(others[i])), plane.offset, 1e-5);
        assert_int_equal(plane.normal[2] == 1, i < 2);
    }
}

static void draws_any_zero_set(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_VALUE);
    plot("abs(length(p.xy) - 1.)", &options);
    assert_true(is_dark(0.6, 0.8) && warmth(0.1, 0.1) > 15);
    memcpy(options.window, (float[]){-2, -2, 2, 2}, sizeof options.window);
    plot("p.x < .5 ? -1. : p.x < 1.5 ? 1. : sqrt(-p.x)", &options);
    assert_true(is_dark(0.5, 0) && !is_dark(0, 0) && !is_dark(1, 0));
    assert_true(pixel_at(1.8, 0)[2] > pixel_at(1.8, 0)[1] + 40); // NaN is magenta
    plot("abs(p.x) + .015", &options);                           // a valley that stops short of zero
    assert_false(is_dark(-0.005, 0) || is_dark(0.005, 0));
    plot("max(50. * abs(p.x - .7 * p.y), .05)", &options); // and one that stops within a sample of it
    for (int i = 0; i < 50; i++)
        assert_false(is_dark(0.7 * i / 40, i / 40.));
    for (int i = 0; i < 4; i++) { // a slope down to zero, and then a cliff
        options.window[0] = -2 + (float)i * 0.005f;
        plot("p.x < 0. ? -p.x : 1.", &options);
        assert_true(is_dark(0, 0));
    }
    plot("length(p) + 1.", &options);
    assert_near(report.low, 1, 0.02);
    plot("1. + 1e-8 * p.x", &options);
    assert_true(report.spacing > 1e-5 && pixel_at(0, 0)[0] > 230);
}

static void maps_the_error(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_ERROR);
    memcpy(options.window, (float[]){-2, -2, 2, 2}, sizeof options.window);
    plot("length(p) - 1.", &options);
    assert_true(report.low > -1e-3 && report.high < 1e-3 && abs(warmth(1.3, 1.3)) < 10);
    // Twice the distance inside, and short of it past the corners.
    plot("(max(abs(p.x), abs(p.y)) - 1.) * (max(abs(p.x), abs(p.y)) < 1. ? 2. : 1.)", &options);
    assert_near(report.high, 1, 0.05);
    assert_near(report.low, 1 - M_SQRT2, 0.03);
    assert_true(warmth(0.1, 0.1) > 60 && warmth(1.9, 1.9) < -30 && abs(warmth(1.6, 0)) < 10);

    // A floor has no end, and the far corners of the window are measured to it all the same.
    plot("p.y / 2.", &options);
    assert_near(report.low, -1, 0.03);
    assert_true(warmth(1.9, 1.9) < -60);

    zs_field *other = compile_field("", "length(p) - 1. - max(p.x, 0.)");
    options.against = other;
    plot("length(p) - 1.", &options);
    assert_true(report.low == 0 && report.high > 1.9 && warmth(1.9, 0) > 60);
    zs_field_destroy(other);
}

static void a_probe_finds_the_nearest_point(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_VALUE);
    options.probe_count = 1;
    memcpy(options.probes[0], (float[]){3, 4}, sizeof options.probes[0]);
    plot("(length(p) - 1.) / 4.", &options);
    assert_near(report.probes[0].value, 1, 1e-6);
    assert_near(report.probes[0].distance, 4, 1e-3);
    assert_near(report.probes[0].nearest[0], 0.6, 0.01);
    assert_true(is_dark(3, 4) && !is_dark(3.4, 3.6));
}

static void a_distant_probe_spoils_no_distance(void **state)
{
    (void)state;
    zs_plot_options options = small_plot(ZS_PLOT_VALUE);
    options.plane.offset = 1;
    options.probe_count = 2;
    memcpy(options.probes, (float[]){20001, .25f, 1, .25f}, 2 * sizeof *options.probes);
    plot("(length(mod(p, 2.) - 1.) - .5) / 4.", &options);
    assert_near(report.probes[0].distance, 0.25, 0.03);
    assert_near(report.probes[1].distance, 0.25, 1e-3);
}

static void extreme_numbers_are_refused_or_explained(void **state)
{
    (void)state;
    const char *refusals[][3] = {
        {"--probe", "1e30,0", "too coarse"},         {"--window", "-1e30,-1e30,1e30,1e30", "too coarse"},
        {"--slice", "z=1e30", "too coarse"},         {"--slice", "1e-40,0,0=1", "floats can hold"},
        {"--window", "0,0,1e-50,1e-50", "no width"}, {"--spacing", "1e-50", "above zero"},
        {"--spacing", "1e38", "to 1e+30"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        assert_contains(expect_zeroset(2, "plot", "-e", "length(p) - 1.", "--error", "--size", "160",
                                       refusals[i][0], refusals[i][1])
                            ->err,
                        refusals[i][2]);
    assert_contains(
        expect_zeroset(0, "plot", "-e", "sqrt(p.z) - 1.", "--error", "--slice", "z=-1", "--size", "160")->err,
        "nowhere finite");
}

static void the_command_reports_what_it_drew(void **state)
{
    (void)state;
    json_t *json =
        expect_zeroset(0, "plot", "-e", "min(length(p - .5), length(p + .5)) - .7", "--regions", "--slice",
                       "1,-1,0=0", "--probe", "0,2", "--size", "300x200", "--title", "\xff", "--json")
            ->json;
    int count = 0, width, height;
    const char *kind = NULL;
    double value = 0;
    assert_int_equal(json_unpack(json, "{sis[{s[{ss}]}]s[{sf}]}", "region_count", &count, "regions",
                                 "choices", "kind", &kind, "probes", "value", &value),
                     0);
    assert_int_equal(count, 2);
    assert_string_equal(kind, "min");
    assert_true(value > 0.5);
    free(read_png("zeroset-plot.png", &width, &height));
    assert_true(width == 300 && height == 200);

    // The second field has the first one's channels, and its text too where that can be read only once.
    write_text("lit.glsl", "float map(vec3 p) { return p.x - texture(iChannel0, p.xy).a; }");
    const run_result *compared = run_program(
        "lit.glsl", WORDS(zeroset_command, "plot", "-", "--channel0", "zeroset-plot.png", "--against",
                          "map(p) - 2.", "--window", "0,0,1,1", "--size", "160", "-o", "difference.png"));
    assert_contains(compared->err, "Difference: from 2 to 2");

    const char *refusals[][3] = {
        {"--size", "9000x500", "8192"},     {"--slice", "w=1", "a plane such as"},
        {"--slice", "0,0,0", "not zero"},   {"--window", "1,1,0,0", "lower corner"},
        {"--spacing", "-1", "above zero"},  {"--probe", "1", "X,Y"},
        {"--regions", "--error", "one of"}, {"--error", NULL, "surface"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        assert_contains(
            expect_zeroset(2, "plot", "-e", "length(p) + 1.", refusals[i][0], refusals[i][1])->err,
            refusals[i][2]);
}

static void a_message_covers_the_top(void **state)
{
    (void)state;
    memset(pixels, 128, sizeof pixels);
    assert_ok(zs_plot_message("scene.glsl:3: wrong\nand more", pixels[0][0], WIDTH, HEIGHT, &error));
    int bright = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            bright += pixels[y][x][0] > 200;
    assert_true(bright > 100 && pixels[0][0][0] < 60 && pixels[HEIGHT / 2][0][0] == 128);
    char unbroken[600] = {0};
    memset(unbroken, 'w', sizeof unbroken - 1);
    assert_ok(zs_plot_message(unbroken, pixels[0][0], WIDTH, HEIGHT, &error));
    assert_true(pixels[HEIGHT / 2][0][0] < 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_the_solid_with_one_scale),
        cmocka_unit_test(a_draft_keeps_the_layout),
        cmocka_unit_test(each_plane_has_its_axes),
        cmocka_unit_test(a_plane_passes_through_two_points),
        cmocka_unit_test(draws_any_zero_set),
        cmocka_unit_test(maps_the_error),
        cmocka_unit_test(a_probe_finds_the_nearest_point),
        cmocka_unit_test(a_distant_probe_spoils_no_distance),
        scratch_test(extreme_numbers_are_refused_or_explained),
        scratch_test(the_command_reports_what_it_drew),
        cmocka_unit_test(a_message_covers_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
