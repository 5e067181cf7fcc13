// Buffers, media and the keyboard. .ci/checks/opengl_es.py holds whole pictures to another implementation.
#include "passes/shaders.h"

#include <zeroset/files.h>

static zs_error error;

#define INPUT(channel, type, id, source, filter)                                                             \
    "{\"channel\":" #channel ",\"ctype\":\"" type "\",\"id\":" #id ",\"src\":\"" source                      \
    "\",\"sampler\":{\"filter\":\"" filter "\",\"wrap\":\"repeat\",\"vflip\":\"true\",\"srgb\":\"false\"}}"
#define BUFFER_INPUT(channel, id, filter) INPUT(channel, "buffer", id, "", filter)
#define PASS(type, id, inputs, body)                                                                         \
    "{\"type\":\"" type "\",\"name\":\"\",\"outputs\":[{\"id\":" #id ",\"channel\":0}],\"inputs\":[" inputs  \
    "],\"code\":\"" MAIN(body) "\"}"
#define PROJECT(passes) "{\"Shader\":{\"renderpass\":[" passes "]}}"
#define READ(channel) "texelFetch(iChannel" #channel ", ivec2(0), 0)"

// clang-format off
// A counts frames from its own last one and B's; B doubles this frame's A.
static const char counting[] = PROJECT(
    PASS("image", 37, BUFFER_INPUT(0, 257, "nearest") "," BUFFER_INPUT(1, 258, "linear"),
         "o.rg = " READ(0) ".rg; o.b = " READ(1) ".a;") ","
    PASS("buffer", 258, BUFFER_INPUT(2, 257, "nearest"), "o.a = -2. * " READ(2) ".r;") ","
    PASS("buffer", 257, BUFFER_INPUT(0, 257, "nearest") "," BUFFER_INPUT(3, 258, "nearest"),
         "o.r = " READ(0) ".r + 1.; o.g = " READ(3) ".a;"));

static const char reduced[] = PROJECT(
    PASS("image", 37, BUFFER_INPUT(0, 257, "mipmap"),
         "o.r = textureLod(iChannel0, vec2(.5), 9.).r; o.g = texture(iChannel0, f / 8.).r;"
         "o.b = texture(iChannel0, f).r + iChannelResolution[0].x;") ","
    PASS("buffer", 257, "", "o.r = f.x < 1. && f.y < 1. ? 64. : 0.;"));

static const char textured[] = PROJECT(
    PASS("image", 37, INPUT(1, "texture", 5, "/media/a/two.png", "nearest"),
         "o.r = texture(iChannel1, vec2(.5, 1.25)).r; o.g = textureOffset(iChannel1, vec2(.5, .25), ivec2(0, 1)).g;"
         "o.b = iChannelResolution[1].y + 10. * texture(iChannel0, f).a;"));

#define WITH_MISSING(body) PROJECT(                                                                          \
    PASS("image", 37, INPUT(0, "texture", 5, "/media/a/absent.png", "linear") ","                            \
         INPUT(1, "video", 6, "/media/a/film.webm", "linear") "," BUFFER_INPUT(2, 257, "linear"), body) ","  \
    PASS("buffer", 257, INPUT(3, "webcam", 7, "", "linear"), "o = " READ(3) ";"))

static const char keyed[] = PROJECT(
    PASS("image", 37, INPUT(0, "keyboard", 33, "/presets/tex00.jpg", "nearest"),
         "for (int row = 0; row < 3; row++) o[row] = texelFetch(iChannel0, ivec2(65, row), 0).r;"));
// clang-format on

static void buffers_run_in_order_and_feed_back(void **state)
{
    (void)state;
    zs_shader *shader = compile_shader(counting);
    assert_true(zs_shader_has_feedback(shader));
    assert_pixel(shader, 1, 0, -2);
    assert_ok(zs_shader_render(shader, 1, 1, NULL, &error));
    assert_pixel(shader, 3, -4, -6);

    zs_context_set_cancelled(shaders_context(), true);
    assert_int_equal(zs_shader_render(shader, 1, 1, NULL, &error), ZS_CANCELLED);
    zs_context_set_cancelled(shaders_context(), false);
    assert_pixel(shader, 4, -6, -8);

    zs_shader_rewind(shader);
    assert_pixel(shader, 1, 0, -2);
    assert_ok(zs_shader_render(shader, 9, 9, NULL, &error));
    assert_pixel(shader, 1, 0, -2);
    zs_shader_destroy(shader);
}

static void a_buffer_has_mipmaps_chosen_by_derivatives(void **state)
{
    (void)state;
    float pixels[8][8][4];
    zs_shader *shader = compile_shader(reduced);
    assert_false(zs_shader_has_feedback(shader));
    assert_ok(zs_shader_render_floats(shader, 8, 8, (float *)pixels, &error));
    assert_near(pixels[7][0][0], 1, 1e-3);
    assert_near(pixels[7][0][1], 64, 1e-3);
    assert_near(pixels[7][0][2], 1 + 8, 1e-3);
    zs_shader_destroy(shader);
}

static void a_texture_is_flipped_and_wrapped(void **state)
{
    (void)state;
    zs_output *output;
    assert_ok(zs_output_open("two.png", &output, &error));
    assert_ok(zs_png_write(output, (uint8_t[]){0, 102, 0, 255, 51, 0, 0, 255}, 1, 2, &error));
    assert_ok(zs_output_commit(output, &error));
    zs_shader *shader = compile_shader(textured);
    assert_pixel(shader, 0.2f, 0.4f, 12);
    zs_shader_destroy(shader);
}

static void missing_media_matter_only_where_they_are_read(void **state)
{
    (void)state;
    static const char *const refused[][2] = {
        {WITH_MISSING("o = " READ(0) ";"), "iChannel0"},
        {WITH_MISSING("o.rgb = iChannelResolution[1];"), "iChannel1"},
        {WITH_MISSING("o.rgb = iChannelResolution[iFrame];"), "iChannel0"},
        {WITH_MISSING("o = " READ(2) ";"), "iChannel3"},
        {"vec4 get(sampler2D s) { return texture(s, vec2(0)); }" MAIN("o = get(iChannel2);"), "iChannel2"},
    };
    zs_shader *shader;
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        assert_int_equal(try_shader(refused[i][0], &shader, &error), ZS_BAD_INPUT);
        assert_contains(error.message, refused[i][1]);
    }
    shader = compile_shader(WITH_MISSING("o.rgb = iChannelResolution[2];"));
    assert_pixel(shader, 1, 1, 1);
    zs_shader_destroy(shader);
    shader = compile_shader("const bool plain = true; vec4 get() { return " READ(1) "; }" MAIN(
        "if (!plain) o = get(); o += plain ? vec4(2) : " READ(0) ";"));
    assert_pixel(shader, 2, 2, 2);
    zs_shader_destroy(shader);
}

static void keys_are_down_pressed_and_toggled(void **state)
{
    (void)state;
    zs_shader *shader = compile_shader(keyed);
    assert_pixel(shader, 0, 0, 0);
    zs_shader_set_key(shader, 'A', true);
    assert_pixel(shader, 1, 1, 1);
    assert_pixel(shader, 1, 0, 1);
    zs_shader_set_key(shader, 'A', false);
    assert_pixel(shader, 0, 0, 1);
    zs_shader_set_key(shader, 'A', true);
    assert_pixel(shader, 1, 1, 0);
    zs_shader_destroy(shader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_run_in_order_and_feed_back),
        cmocka_unit_test(a_buffer_has_mipmaps_chosen_by_derivatives),
        cmocka_unit_test(a_texture_is_flipped_and_wrapped),
        cmocka_unit_test(missing_media_matter_only_where_they_are_read),
        cmocka_unit_test(keys_are_down_pressed_and_toggled),
    };
    return cmocka_run_group_tests(tests, shaders_enter, shaders_leave);
}
