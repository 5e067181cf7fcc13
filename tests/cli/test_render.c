// That the options reach the renderer, whose own tests are in tests/render.
#include "support/support.h"

#include <math.h>

static const char ball[] = "length(p - vec3(0, 0, .25)) - .5";

static void writes_depth_as_an_array(void **state)
{
    (void)state;
    json_t *report = expect_zeroset(0, "render", "-e", ball, "--mode", "depth", "--view", "front", "--bounds",
                                    "-1,-1,-1,1,1,1", "--size", "5x3", "-o", "depth.npy", "--json")
                         ->json;
    assert_string_equal(json_string_value(json_object_get(report, "bounds_kind")), "given");
    float *depth = read_npy("depth.npy", "(3, 5)");
    assert_near(depth[7], 0.75, 0.01);
    assert_true(isnan(depth[0]));
    free(depth);
}

static void a_free_camera_sees_from_its_eye(void **state)
{
    (void)state;
    expect_zeroset(0, "render", "-e", ball, "--mode", "normals", "--eye", "-4,0,.25", "--target", "0,0,.25",
                   "--size", "3", "-o", "normals.npy");
    float *normals = read_npy("normals.npy", "(3, 3, 3)");
    assert_near(normals[3 * 4], -1, 0.01);
    free(normals);
}

static void colours_the_solid_on_no_backdrop(void **state)
{
    (void)state;
    write_text("ball.glsl", "float map(vec3 p) { return length(p) - 1.; }");
    const run_result *result = expect_zeroset(0, "render", "ball.glsl", "--color", "vec3(0, 1, 0)",
                                              "--transparent", "--size", "48x32");
    assert_contains(result->err, "Bounds: -1.");
    assert_contains(result->err, "Wrote ball-render.png");
    int width, height;
    uint8_t *pixels = read_png("ball-render.png", &width, &height), *middle = pixels + 4 * (16 * 48 + 24);
    assert_true(width == 48 && height == 32);
    assert_int_equal(pixels[3], 0);
    assert_true(middle[3] == 255 && middle[1] > middle[0] + 60);
    free(pixels);
}

static void reports_the_level_of_an_unsigned_field(void **state)
{
    (void)state;
    json_t *report = expect_zeroset(0, "render", "-e", "abs(length(p) - 1.)", "--size", "16", "--json")->json;
    double level = json_real_value(json_object_get(report, "level"));
    assert_true(level > 0 && level < 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(writes_depth_as_an_array),
        scratch_test(a_free_camera_sees_from_its_eye),
        scratch_test(colours_the_solid_on_no_backdrop),
        scratch_test(reports_the_level_of_an_unsigned_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
