// Pictures against closed forms, on the CPU and on Vulkan.
#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

#include <zeroset/render.h>

enum { WIDTH = 150, HEIGHT = 100, PIXELS = WIDTH * HEIGHT };

static const zs_box bounds = {{-1.5f, -1, -1}, {1.5f, 1, 1}};
static float floats[PIXELS * 4], depths[PIXELS];
static uint8_t rgba[PIXELS][4];

static zs_render_options small(zs_render_mode mode, zs_view view)
{
    zs_render_options options = zs_render_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.mode = mode;
    options.camera.view = view;
    return options;
}

// Into `rgba` if lit, else into `floats`. The front view has the given bounds.
static zs_render_report draw(zs_context *context, const char *expression, const char *color,
                             const zs_render_options *options)
{
    zs_error error;
    zs_field *field = NULL;
    zs_render_report report;
    zs_field_options field_options = zs_field_defaults();
    field_options.expression = expression;
    field_options.color = color;
    assert_ok(zs_field_load(context, NULL, &field_options, &field, &error));
    assert_ok(zs_field_set_bounds(field, options->camera.view == ZS_VIEW_FRONT ? &bounds : NULL, &error));
    assert_ok(options->mode == ZS_RENDER_LIT ? zs_render(field, options, rgba[0], &report, &error)
                                             : zs_render_floats(field, options, floats, &report, &error));
    zs_field_destroy(field);
    return report;
}

static zs_vec3 pixel_center(int pixel)
{
    int row = pixel / WIDTH;
    return zs_vec3_make((pixel % WIDTH + 0.5) * 0.02 - 1.5, 1 - (row + 0.5) * 0.02, 0);
}

static void draw_front(zs_context *context, const char *expression)
{
    zs_render_options options = small(ZS_RENDER_NORMALS, ZS_VIEW_FRONT);
    options.depth = depths;
    draw(context, expression, NULL, &options);
}

// The second overestimates, the third jumps and has no gradient, and the last is NaN outside.
static void any_field_gives_the_same_ball(void **state)
{
    static const char *const balls[] = {
        "length(p - vec3(.4, .1, 0)) - .8", "50. * (length(p - vec3(.4, .1, 0)) - .8)",
        "length(p - vec3(.4, .1, 0)) < .8 ? -1. : 1.", "-sqrt(.8 - length(p - vec3(.4, .1, 0)))"};
    for (size_t ball = 0; ball < 4; ball++) {
        draw_front(*state, balls[ball]);
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            zs_vec3 at = zs_vec3_sub(pixel_center(pixel), zs_vec3_make(0.4, 0.1, 0));
            double square = 0.64 - zs_vec3_dot(at, at);
            if (square < -1e-4)
                assert_true(isnan(depths[pixel]) && isnan(floats[3 * pixel]));
            if (square < 0.1)
                continue;
            at.z = sqrt(square);
            assert_near(depths[pixel], at.z, 2e-4);
            assert_near(zs_vec3_dot(zs_vec3_load(floats + 3 * pixel), at) / 0.8, 1, 1e-3);
        }
    }
}

// Zero at the wall outside, and far below zero just within.
static void a_wall_with_a_jump_behind_it_is_flat(void **state)
{
    draw_front(
        *state,
        "p.z > .3 * p.x ? length(p - vec3(1, 0, .3) * (p.x + .3 * p.z) / 1.09 - vec3(0, p.y, 0)) : -.4");
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        assert_near(depths[pixel], 0.3 * pixel_center(pixel).x, 2e-4);
        assert_near(floats[3 * pixel], -0.3 / sqrt(1.09), 2e-3);
    }
}

static void a_wall_thinner_than_a_step_has_no_holes(void **state)
{
    draw_front(*state, "abs(p.z - .3 * p.x - .17 * p.y) - .0001");
    for (int pixel = 0; pixel < PIXELS; pixel++)
        assert_near(depths[pixel], 0.3 * pixel_center(pixel).x + 0.17 * pixel_center(pixel).y, 3e-4);
}

// Too large to be compiled for a GPU, which interprets pruned tapes instead.
static void a_large_union_is_pruned_rightly(void **state)
{
    zs_error error;
    zs_field *field = NULL;
    static const char balls[] =
        "float map(vec3 p) { float d = 9.; for (int i = 0; i < 600; i++) {\n"
        "vec3 q = p - vec3(vec2(i % 30, i / 30) * .1 - vec2(1.45, .95), float(i) * .001);\n"
        "d = min(d, (i % 2 == 0 && q.z > 9. ? 1. : length(q)) - .04); } return d; }";
    zs_render_options options = small(ZS_RENDER_NORMALS, ZS_VIEW_FRONT);
    options.depth = depths;
    assert_ok(zs_field_compile(*state, "balls.glsl", balls, sizeof balls - 1, NULL, &field, &error));
    assert_ok(zs_field_set_bounds(field, &bounds, &error));
    assert_ok(zs_render_floats(field, &options, floats, NULL, &error));
    zs_field_destroy(field);
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        int column = pixel % WIDTH, row = HEIGHT - 1 - pixel / WIDTH, ball = column / 5 + row / 5 * 30;
        double x = (column % 5 - 2) * 0.02, y = (row % 5 - 2) * 0.02, square = 0.0016 - x * x - y * y;
        if (square > 1e-4) {
            assert_near(depths[pixel], ball * 0.001 + sqrt(square), 1e-4);
            assert_near(floats[3 * pixel], x / 0.04, 0.01);
        }
        assert_true(square > -1e-4 || isnan(depths[pixel]));
    }
}

// Its zeros above the ball are no solid, and its slope is uneven, so the light cannot march it.
static void shadows_come_from_the_solid_alone(void **state)
{
    static uint8_t plain[PIXELS][4];
    zs_extent extent = {.bounds = {{-1.2f, -1, -1.2f}, {1.2f, 1.5f, 1.2f}}, .floor = -1};
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_ORBIT);
    options.extent = &extent;
    draw(*state, "length(p) - 1.", NULL, &options);
    memcpy(plain, rgba, sizeof plain);
    draw(*state, "min(dot(p, p) - 1., max(p.y - 1.3, 1.3 - p.y) * .01)", NULL, &options);
    int differing = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        differing += abs(plain[pixel][0] - rgba[pixel][0]) > 30;
    assert_in_range(differing, 0, PIXELS / 100);
}

static void a_roof_over_the_viewer_casts_no_shadow(void **state)
{
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_CAMERA);
    options.extent = &(zs_extent){.bounds = {{-9, -1, -9}, {9, 2, 9}}, .floor = -1};
    draw(*state, "min(length(p) - .9, 1.5 - p.y)", NULL, &options);
    assert_in_range(rgba[HEIGHT / 2 * WIDTH + WIDTH / 2][0], 190, 255);
}

static void an_endless_loop_is_an_error(void **state)
{
    zs_error error;
    zs_field *field = NULL;
    static const char text[] =
        "float map(vec3 p) {\nwhile (p.x > 1.49 && p.y > .95) p.z = sin(p.z);\nreturn p.z; }";
    zs_render_options options = small(ZS_RENDER_DEPTH, ZS_VIEW_FRONT);
    options.extent = &(zs_extent){.bounds = {{-1.5f, -1, -1}, {1.51f, 1, 1}}, .kind = ZS_BOUNDS_GIVEN};
    assert_ok(zs_field_compile(*state, "loop.glsl", text, sizeof text - 1, NULL, &field, &error));
    assert_int_not_equal(zs_render_floats(field, &options, floats, NULL, &error), ZS_OK);
    assert_contains(error.message, "loop.glsl:2");
    zs_field_destroy(field);
}

static void a_hash_is_the_same_on_each_device(void **state)
{
    static const char *const terraces[] = {
        "p.z - .5 * fract(sin(dot(floor(p.xy * 5.), vec2(17.3, 59.1))) * 91373.)",
        "p.z - float(floatBitsToUint(sin(dot(floor(p.xy * 5.), vec2(17.3, 59.1)))) & 255u) / 512."};
    for (size_t i = 0; i < ZS_COUNT(terraces); i++) {
        zs_field *field = compile_field("", terraces[i]);
        draw_front(*state, terraces[i]);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            assert_near(depths[pixel],
                        -value_at(field, (float)pixel_center(pixel).x, (float)pixel_center(pixel).y, 0),
                        1e-3);
        zs_field_destroy(field);
    }
}

static void the_dips_of_a_floor_are_lit(void **state)
{
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_ORBIT);
    assert_true(draw(*state, "min(p.y + 1.5 + .5 * sin(p.x) * sin(p.z), dot(p, p) - 1.)", NULL, &options)
                    .extent.has_floor);
    int dark = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        dark += rgba[pixel][0] < 110;
    assert_in_range(dark, 0, PIXELS / 50);
}

static void a_division_by_zero_is_infinite(void **state)
{
    draw_front(*state, "min(p.y / 0., 5.) + mod(p.x, 0.) - p.x");
    for (int pixel = 0; pixel < PIXELS; pixel++)
        assert_int_equal(isnan(depths[pixel]) != 0, pixel < PIXELS / 2);
}

static bool evaluate_within(void *user, const char *stage, float fraction)
{
    (void)stage, (void)fraction;
    float value;
    return zs_field_values(*(zs_field **)user, (float[]){0, 0, 0}, 1, &value, NULL) == ZS_DEVICE_ERROR;
}

static void a_callback_cannot_deadlock_the_gpu(void **state)
{
    (void)state;
    zs_error error;
    zs_context *context = NULL;
    zs_field *field = NULL;
    const zs_context_options on_gpu = {
        .threads = 1, .device = ZS_DEVICE_GPU, .progress = evaluate_within, .user = &field};
    zs_render_options options = small(ZS_RENDER_MASK, ZS_VIEW_FRONT);
    options.extent = &(zs_extent){.bounds = bounds, .kind = ZS_BOUNDS_GIVEN};
    assert_ok(zs_context_create(&on_gpu, &context, &error));
    assert_ok(
        zs_field_load(context, NULL, &(zs_field_options){.expression = "length(p) - 1."}, &field, &error));
    assert_ok(zs_render_floats(field, &options, floats, NULL, &error));
    zs_field_destroy(field);
    zs_context_destroy(context);
}

static void the_bounds_cap_the_solid(void **state)
{
    draw_front(*state, "p.y");
    for (int pixel = 0; pixel < PIXELS; pixel++)
        assert_true(pixel < PIXELS / 2 ? isnan(depths[pixel])
                                       : fabsf(depths[pixel] - 1) < 1e-4 && floats[3 * pixel + 2] > 0.999f);
}

// Intervals cannot show that any of it is solid.
static void a_cap_ends_where_the_field_rises(void **state)
{
    draw_front(*state, "length(p - vec3(0, 0, .5)) - .9 + 5. * (sin(1e3 * p.x) + sin(-1e3 * p.x))");
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        const double square = 0.81 - zs_vec3_dot(pixel_center(pixel), pixel_center(pixel));
        if (square > 0.01)
            assert_near(depths[pixel], fmin(0.5 + sqrt(square), 1), 1e-3);
        assert_true(square < 0.26 || floats[3 * pixel + 2] > 0.999f);
    }
}

// The second ball's normals come from its hits, since it has no gradient.
static void a_mirrored_camera_swaps_left_and_right(void **state)
{
    static const char balls[] =
        "min(length(p - vec3(.8, 0, 0)) - .5, length(p + vec3(.6, 0, 0)) < .7 ? -1. : 1.)";
    static float plain[PIXELS][3];
    for (zs_view view = ZS_VIEW_CAMERA; view <= ZS_VIEW_FRONT; view++) {
        zs_render_options options = small(ZS_RENDER_NORMALS, view);
        draw(*state, balls, NULL, &options);
        memcpy(plain, floats, sizeof plain);
        options.camera.mirrored = true;
        assert_true(draw(*state, balls, NULL, &options).camera.mirrored);
        int alike = 0, hits = 0;
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            const float *opposite = plain[pixel + WIDTH - 1 - 2 * (pixel % WIDTH)];
            hits += !isnan(opposite[0]);
            alike += zs_vec3_dot(zs_vec3_load(floats + 3 * pixel), zs_vec3_load(opposite)) > 0.98;
        }
        assert_true(hits > PIXELS / 5 && alike > hits * 0.98);
    }
}

static void a_left_handed_shader_is_seen_as_it_sees_itself(void **state)
{
    (void)state;
    static const char text[] =
        "uniform float hand = 1.; float map(vec3 p) { return length(p - vec3(1, 0, 0)) - .9; }\n"
        "void mainImage(out vec4 color, vec2 pixel) {\n"
        "vec3 ray = normalize(vec3((pixel - .5 * iResolution.xy) / iResolution.y, -hand)); float t = 0.;\n"
        "for (int i = 0; i < 99; i++) t += map(vec3(0, 0, 4. * hand) + t * ray); color = vec4(t); }";
    zs_error error;
    zs_render_report report;
    const zs_render_options options = small(ZS_RENDER_MASK, ZS_VIEW_ORBIT);
    zs_field *field = compile_field(text, NULL);
    for (int hand = -1; hand <= 1; hand += 2) {
        assert_ok(zs_field_set_uniform(field, "hand", &(double){hand}, 1, &error));
        assert_ok(zs_render_floats(field, &options, floats, &report, &error));
        assert_true(report.extent.viewpoint.found && report.camera.mirrored == (hand < 0));
        assert_near(floats[PIXELS / 2 + WIDTH / 2 + 25] - floats[PIXELS / 2 + WIDTH / 2 - 25], 1, 0);
    }
    zs_field_destroy(field);
}

static bool count_grids(void *user, const char *stage, float fraction)
{
    *(int *)user += !strcmp(stage, "lighting") && fraction == 1;
    return true;
}

static void the_grid_for_the_light_lasts_until_the_solid_changes(void **state)
{
    (void)state;
    static const char uneven[] = "dot(p, p) - 1. + .3 * sin(5. * p.y + iTime)";
    static uint8_t fresh[PIXELS][4];
    zs_error error;
    zs_context *context = NULL;
    zs_field *field = NULL;
    int grids = 0;
    const zs_context_options counting = {.device = ZS_DEVICE_CPU, .progress = count_grids, .user = &grids};
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_ORBIT);
    zs_extent extent = {.bounds = {{-1.2f, -1.2f, -1.2f}, {1.2f, 1.2f, 1.2f}}, .floor = -1.2f};
    options.extent = &extent;
    assert_ok(zs_context_create(&counting, &context, &error));
    assert_ok(zs_field_load(context, NULL, &(zs_field_options){.expression = uneven}, &field, &error));
    assert_ok(zs_render(field, &options, fresh[0], NULL, &error));
    assert_ok(zs_render(field, &options, rgba[0], NULL, &error));
    assert_memory_equal(rgba, fresh, sizeof fresh);
    options.camera.yaw += 90;
    assert_ok(zs_render(field, &options, rgba[0], NULL, &error));
    assert_int_equal(grids, 1);

    assert_ok(zs_field_set_time(field, 1, &error));
    assert_ok(zs_render(field, &options, rgba[0], NULL, &error));
    extent.level = 0.1f;
    assert_ok(zs_render(field, &options, rgba[0], NULL, &error));
    extent.bounds.max[1] = 0;
    assert_ok(zs_render(field, &options, rgba[0], NULL, &error));
    assert_int_equal(grids, 4);
    zs_field_destroy(field);
    zs_context_destroy(context);
}

static void masks_sample_pixel_centres(void **state)
{
    static const char *const discs[] = {"length(p.xy - vec2(.4, .1)) - .805",
                                        "length(p - vec3(.4, .1, 0)) - .805"};
    zs_render_options options = small(ZS_RENDER_MASK, ZS_VIEW_FRONT);
    for (size_t variant = 0; variant < 4; variant++) {
        options.camera.mirrored = variant / 2;
        const zs_vec3 center = zs_vec3_make(options.camera.mirrored ? -0.4 : 0.4, 0.1, 0);
        draw(*state, discs[variant % 2], NULL, &options);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            assert_near(floats[pixel], zs_vec3_length(zs_vec3_sub(pixel_center(pixel), center)) < 0.805, 0);
    }
}

static void each_view_looks_along_its_axis(void **state)
{
    static const struct {
        zs_view view;
        double depth;
    } views[] = {{ZS_VIEW_SIDE, 11}, {ZS_VIEW_TOP, 21}, {ZS_VIEW_ISO, 35.641}};
    for (size_t i = 0; i < 3; i++) {
        zs_render_options options = small(ZS_RENDER_DEPTH, views[i].view);
        draw(*state, "length(p - vec3(10, 20, 30)) - 1.", NULL, &options);
        assert_near(floats[PIXELS / 2 + WIDTH / 2], views[i].depth, 2e-3);
    }
}

static void a_lit_picture_is_framed_smooth_and_shadowed(void **state)
{
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_ORBIT);
    options.transparent = true;
    draw(*state, "length(p - vec3(900, 0, 0)) - 1.", "vec3(0, 0, 1)", &options);
    int solid = 0, rim = 0, shadow[2] = {0};
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        const uint8_t *c = rgba[pixel];
        bool blue = c[2] > c[0] + 40;
        solid += blue && c[3] == 255;
        rim += blue && c[3] < 230;
        shadow[pixel % WIDTH > WIDTH / 2] += c[2] == 0 && c[3] > 30;
        if (pixel < WIDTH || pixel % WIDTH == 0)
            assert_int_equal(c[3], 0);
    }
    assert_in_range(solid, PIXELS / 8, PIXELS / 2);
    assert_in_range(rim, 60, 300);
    assert_true(shadow[1] > 100 && shadow[1] > 2 * shadow[0]);
}

static void a_room_is_seen_from_inside(void **state)
{
    zs_render_options options = small(ZS_RENDER_DEPTH, ZS_VIEW_ORBIT);
    zs_render_report report = draw(*state, "3. - length(p)", NULL, &options);
    assert_true(zs_vec3_length(zs_vec3_load(report.camera.eye)) < 1.5);
    for (int pixel = 0; pixel < PIXELS; pixel++)
        assert_true(floats[pixel] < 0);
}

static void pictures_do_not_depend_on_threads_or_back_end(void **state)
{
    (void)state;
    zs_error error;
    static uint8_t first[PIXELS][4];
    zs_render_options options = small(ZS_RENDER_LIT, ZS_VIEW_ORBIT);
    for (int variant = 0; variant < 3; variant++) {
        zs_context *context = NULL;
        zs_context_options settings = {
            .threads = 1 + 2 * variant, .device = ZS_DEVICE_CPU, .simd = (zs_simd)(2 - variant)};
        assert_ok(zs_context_create(&settings, &context, &error));
        draw(context, "min(p.y, length(p) - 1. + .1 * sin(9. * p.x))", NULL, &options);
        zs_context_destroy(context);
        if (variant == 0)
            memcpy(first, rgba, sizeof first);
        assert_memory_equal(first, rgba, sizeof first);
    }
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    zs_render_options options[6];
    for (size_t i = 0; i < ZS_COUNT(options); i++)
        options[i] = small(ZS_RENDER_LIT, ZS_VIEW_CAMERA);
    assert_int_equal(zs_render_validate(&options[0], NULL), ZS_OK);
    options[0].width = 0;
    options[1].width = options[1].height = ZS_RENDER_MAX_SIDE;
    options[2].samples = 17;
    options[3].camera.fov = NAN;
    options[4].camera.eye[2] = 0;
    options[5].extent = &(zs_extent){0};
    for (size_t i = 0; i < ZS_COUNT(options); i++)
        assert_int_equal(zs_render_validate(&options[i], NULL), ZS_BAD_INPUT);
}

static int open_device(void **state, zs_device device)
{
    zs_context_options options = zs_context_defaults();
    options.device = device;
    return (int)zs_context_create(&options, (zs_context **)state, NULL);
}

static int open_cpu(void **state)
{
    return open_device(state, ZS_DEVICE_CPU);
}

static int open_gpu(void **state)
{
    return open_device(state, ZS_DEVICE_GPU);
}

static int close_device(void **state)
{
    zs_context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest on_each[] = {cmocka_unit_test(any_field_gives_the_same_ball),
                                         cmocka_unit_test(a_wall_with_a_jump_behind_it_is_flat),
                                         cmocka_unit_test(a_wall_thinner_than_a_step_has_no_holes),
                                         cmocka_unit_test(a_large_union_is_pruned_rightly),
                                         cmocka_unit_test(shadows_come_from_the_solid_alone),
                                         cmocka_unit_test(a_roof_over_the_viewer_casts_no_shadow),
                                         cmocka_unit_test(an_endless_loop_is_an_error),
                                         cmocka_unit_test(a_hash_is_the_same_on_each_device),
                                         cmocka_unit_test(the_dips_of_a_floor_are_lit),
                                         cmocka_unit_test(a_division_by_zero_is_infinite),
                                         cmocka_unit_test(the_bounds_cap_the_solid),
                                         cmocka_unit_test(a_cap_ends_where_the_field_rises),
                                         cmocka_unit_test(a_mirrored_camera_swaps_left_and_right),
                                         cmocka_unit_test(masks_sample_pixel_centres),
                                         cmocka_unit_test(each_view_looks_along_its_axis),
                                         cmocka_unit_test(a_lit_picture_is_framed_smooth_and_shadowed),
                                         cmocka_unit_test(a_room_is_seen_from_inside)};
    const struct CMUnitTest once[] = {cmocka_unit_test(pictures_do_not_depend_on_threads_or_back_end),
                                      cmocka_unit_test(bad_options_are_refused),
                                      cmocka_unit_test(a_left_handed_shader_is_seen_as_it_sees_itself),
                                      cmocka_unit_test(the_grid_for_the_light_lasts_until_the_solid_changes),
                                      cmocka_unit_test(a_callback_cannot_deadlock_the_gpu)};
    return cmocka_run_group_tests_name("CPU", on_each, open_cpu, close_device) +
           cmocka_run_group_tests_name("Vulkan", on_each, open_gpu, close_device) +
           cmocka_run_group_tests(once, NULL, NULL);
}
