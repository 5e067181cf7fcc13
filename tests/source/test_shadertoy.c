// Whole shaders: finding the field, what mainImage sets up, JSON, channels and the camera.
#include "base/memory.h"
#include "base/vector.h"
#include "field/field.h"
#include "source/sources.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zeroset/files.h>
#include <zeroset/render.h>

// A mainImage that looks from (1, 2, 9) along -z, with `before` ahead of a loop that does `step` at p.
#define MARCH(before, step)                                                                                  \
    "void mainImage(out vec4 o, vec2 f) {"                                                                   \
    "  vec3 ro = vec3(1, 2, 9), rd = normalize(vec3((2. * f - iResolution.xy) / iResolution.y, -2));"        \
    "  float t = .5; " before "  for (int i = 0; i < 99 && t < 20.; i++) { vec3 p = ro + t * rd; " step " }" \
    "  o = vec4(fwidth(t)); if (t > 20.) discard; }"

static void expect_field(const char *text, const char *entry, double value)
{
    zs_field *field = compile_field(text, NULL);
    assert_string_equal(zs_field_entry(field), entry);
    assert_near(value_at(field, 1, 2, 3), value, 1e-6);
    zs_field_destroy(field);
}

static void with_no_main_image_the_form_decides(void **state)
{
    (void)state;
    expect_field(
        "float map(vec2 p) { return 0.; } float map(vec3 p) { return p.z; } float g(vec3 p) { return 0.; }",
        "map", 3);
    expect_field("float buffer(vec2 p) { return p.y; } float g(vec3 p, float r) { return r; }", "buffer", 2);
    expect_field("float f(vec3 p) { return p.x; } float g(vec3 p) { return f(p) + p.z; }", "g", 4);
    expect_field("float map(vec3 p) { return normalize(-p.y); }", "map", -1);
    expect_field("vec4 map(vec3 p) { return vec4(1, .1 * sin(p.xy), p.y - 7.); }", "map", -5);
    assert_refused("float f(vec3 p) { return p.x; } vec2 h(vec2 p, int n, vec3 c) { return p; } float g(vec2 "
                   "p) { return p.y; }",
                   NULL,
                   "include g, f, h. Name one with -e, and choose its other arguments:\n    -e 'g(p.xy)'\n   "
                   " -e 'f(p)'");
}

static void the_marched_result_is_found_wherever_it_stands(void **state)
{
    (void)state;
    expect_field("float map(vec3 p) { return 0.; } vec4 w(vec3 p) { return vec4(7, 8, 9, p.y); }" MARCH(
                     "", "vec4 h = w(p); t += h.x > 1. ? h.w : .9 * h.w;"),
                 "w", 2);
    expect_field(
        "struct H { int id; float shine, d; }; H w(float k, vec3 p) { return H(1, 5., k * p.z); }" MARCH(
            "", "t += w(2., p).d;"),
        "w", 6);
    expect_field("bool w(vec3 p, out vec3 c, out float d) { c = p; d = p.z; return d < .01; }" MARCH(
                     "vec3 c; float d;", "if (w(p, c, d)) break; t += d;"),
                 "w", 3);
    expect_field("float w(vec3 p) { return p.z; } void advance(vec3 p, inout float t) { t += w(p); }"
                 "void go(vec3 p, inout float t) { advance(p, t); }" MARCH("", "go(p, t);"),
                 "go", 3.5);
}

static void tracers_folds_and_shadows_are_not_the_field(void **state)
{
    (void)state;
    expect_field("vec3 fold(vec3 p) { return abs(p) - .25; }"
                 "float w(vec3 p) { for (int i = 0; i < 4; i++) p = fold(p); return p.z; }"
                 "float rough(vec3 p) { return sin(p.x) * sin(p.y) * sin(p.z) + w(p) + w(-p); }"
                 "float trace(vec3 o, vec3 d) { float t = 0.; for (int i = 0; i < 99; i++) t += w(o + t * "
                 "d); return t; }"
                 "float shade(vec3 p) { for (int i = 0; i < 9; i++) p.y += rough(p); return p.y; }" MARCH(
                     "", "ro += rd * trace(ro, rd); rd = reflect(rd, vec3(0, 1, 0)); t += .01 * shade(ro);"),
                 "w", 2);
    assert_refused(
        "float hit(vec3 o, vec3 d) { return -o.y / d.y; }" MARCH("", "ro += rd * hit(ro, rd); rd.y *= -1.;"),
        NULL, "no function is plainly the field");
    assert_refused(
        "vec3 showScene(vec3 o, vec3 d) { return o + d; }" MARCH("", "o.rgb += showScene(ro, rd);"), NULL,
        "no function is plainly the field");
    assert_refused("float wave(vec3 p) { return sin(p.x); } float distributionGGX(vec3 n) { return n.z; }"
                   "float octaves(vec3 p) { for (int i = 0; i < 4; i++) p += wave(2. * p); return p.x; }"
                   "void mainImage(out vec4 o, vec2 f) { o.x = octaves(f.xyy) + distributionGGX(f.xyy); }",
                   NULL, "no function is plainly the field");
}

static void a_normal_and_its_wrapper_are_not_the_field(void **state)
{
    (void)state;
#define NORMAL(f)                                                                                            \
    "vec3 sceneNormal(vec3 p) { vec2 e = vec2(.01, 0); return normalize(vec3(" f "(p + e.xyy), " f           \
    "(p + e.yxy), " f "(p + e.yyx)) - " f "(p)); }"
    expect_field("vec2 w(vec3 p) { return p.zy; } float part(vec3 p) { return w(p).x; }" NORMAL("part")
                     MARCH("", "t += w(p).x; o.rgb += sceneNormal(p);"),
                 "w", 3);
    expect_field("float a(vec3 p) { return p.z; } float both(vec3 p) { return min(a(p), p.y); }" NORMAL(
                     "both") MARCH("", "t += a(p); o.rgb += sceneNormal(p);"),
                 "both", 2);
    expect_field("float dist(vec3 p) { return p.z; }" NORMAL("dist")
                     MARCH("", "t += .2; o.rgb += sceneNormal(p);"),
                 "dist", 3);
}

static void a_fixed_step_leaves_the_name_to_decide(void **state)
{
    (void)state;
    expect_field("float hash(vec3 p) { return 0.; } float cloudDist(vec3 p) { return p.z + hash(p); }" MARCH(
                     "", "o.x += cloudDist(p); t += .2;"),
                 "cloudDist", 3);
}

static void main_image_sets_globals_and_arguments_first(void **state)
{
    (void)state;
    static const char text[] =
        "float r, a[3], late; vec2 pixel;"
        "float w(vec3 p, float k) { return p.z + r + a[2] + k + late + floor(pixel.x); }" MARCH(
            "r = 10. * iTime; for (int i = 0; i < 3; i++) a[i] = float(i); pixel = gl_FragCoord.xy;",
            "t += w(p, iTime); late = 1e3;");
    static const char *const expressions[] = {NULL, "w(p)", "w(p, iTime)"};
    for (size_t i = 0; i < ZS_COUNT(expressions); i++) {
        zs_error error;
        zs_field *field = compile_field(text, expressions[i]);
        assert_near(value_at(field, 1, 2, 3), 405, 0);
        assert_ok(zs_field_set_time(field, 2, &error));
        assert_near(value_at(field, 1, 2, 3), 427, 0);
        zs_field_destroy(field);
    }
    assert_refused("float u(vec3 p, float k) { return k; }" MARCH("", ""), "u(p)",
                   "must give all its arguments");
}

#define PASS(type, outputs, inputs, code)                                                                    \
    "{\"type\": \"" type "\", \"outputs\": [" outputs "], \"inputs\": [" inputs "], \"code\": \"" code "\"}"
#define FROM_API(passes) "{\"Shader\": {\"renderpass\": [" passes "]}}"
#define COPY "void mainImage(out vec4 o, vec2 f) { o = texelFetch(iChannel0, ivec2(f), 0); }"
#define BUFFER_A "{\"id\": 257, \"channel\": 0, \"ctype\": \"buffer\", \"sampler\": {\"filter\": \"linear\"}}"

static void both_forms_of_json_have_passes(void **state)
{
    (void)state;
    expect_field(FROM_API(PASS("image", "", BUFFER_A, COPY) "," PASS("sound", "", "", "nonsense") "," PASS(
                     "buffer", "{\"id\": 257}", "",
                     "float w(vec3 p) { return K * p.z; }" MARCH("", "t += w(p);")) "," PASS("common", "", "",
                                                                                             "#define K 2.")),
                 "w", 6);
    static const char exported[] = "\xef\xbb\xbf[{\"renderpass\": [" PASS(
        "image", "", "{\"id\": \"XsXGR8\", \"channel\": 0, \"type\": \"buffer\"}",
        COPY) "," PASS("buffer", "{\"id\": \"XsXGR8\"}", "", "float u(vec3 p) { return p.y; }") "]}]";
    assert_near(value_of(exported, "u(p)"), 2, 0);
    assert_refused(exported, "v(p)", "--expr:1: 'v'");
}

static void faults_in_json_name_the_pass(void **state)
{
    (void)state;
    assert_refused(
        FROM_API(PASS("image", "", "", COPY) "," PASS("buffer", "{\"id\": 259}", "", "\\n\\nfloat a = b;")),
        NULL, "scene.glsl (Buffer C):3: 'b'");
    assert_refused(FROM_API(PASS("image", "", "", COPY) "," PASS("common", "", "", "\\r\\nfloat a = b;")),
                   NULL, "(Common):2: 'b'");
    assert_refused("{\n\"Shader\": ", NULL, "scene.glsl:2: bad JSON");
    assert_refused("{\"Error\": \"Shader not found\"}", NULL, "Shader not found");
    assert_refused("{\"renderpass\": 5}", NULL, "no Image pass");
    assert_refused("[{}, {}]", NULL, "holds 2 shaders");
    assert_refused(FROM_API(PASS("image", "", "{\"channel\": 4}", "")), NULL, "is not 0, 1, 2 or 3");
}

static void a_field_reads_a_buffers_first_frame(void **state)
{
    (void)state;
    static const char text[] = FROM_API(
        PASS("image", "", BUFFER_A, COPY) "," PASS("buffer", "{\"id\": 257}", BUFFER_A,
                                                   "void mainImage(out vec4 o, vec2 f) { o = vec4(f, iTime + "
                                                   "4., texelFetch(iChannel0, ivec2(f), 0).w + 1.); }"));
    assert_near(value_of(text, "texelFetch(iChannel0, ivec2(p.xy), 0).y"), 2.5, 0);
    assert_near(value_of(text, "texture(iChannel0, p.zy / iChannelResolution[0].xy).x"), 3, 1e-5);
    zs_error error;
    zs_field *field = compile_field(text, "texelFetch(iChannel0, ivec2(0), 0).z");
    assert_ok(zs_field_set_uniform(field, "iFrame", (double[]){5}, 1, &error));
    assert_near(value_at(field, 0, 0, 0), 4, 0);
    zs_field_destroy(field);
    field = compile_field(text, "texelFetch(iChannel0, ivec2(0), 0).w");
    assert_near(value_at(field, 0, 0, 0), 1, 0);
    assert_int_equal(zs_field_set_uniform(field, "iFrame", (double[]){5}, 1, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "frame 0 only");
    zs_field_destroy(field);
}

// Two by two. Red is 0, 51 in the top row and 102, 255 below; green is `green`.
static void write_picture(const char *path, uint8_t green)
{
    const uint8_t rgba[] = {0, green, 0, 255, 51, green, 0, 255, 102, green, 0, 255, 255, green, 0, 255};
    zs_error error;
    zs_output *output = NULL;
    assert_ok(zs_output_open(path, &output, &error));
    assert_ok(zs_png_write(output, rgba, 2, 2, &error));
    assert_ok(zs_output_commit(output, &error));
}

static float sampled(const char *text, const char *expression, const char *channel, const char *media)
{
    zs_field *field = compile_with(
        text, &(zs_field_options){.expression = expression, .channels = {channel}, .media = media});
    float value = value_at(field, 1, 2, 3);
    zs_field_destroy(field);
    return value;
}

static void textures_are_filtered_wrapped_and_flipped(void **state)
{
    (void)state;
    write_picture("four.png", 0);
    static const struct {
        const char *expression;
        double expected;
    } rows[] = {{"texture(iChannel0, p.xx * .25).x", .4},
                {"texture(iChannel0, vec2(.5, -.25) * p.x).x", .1},
                {"texture(iChannel0, p.xy - vec2(.125, .75)).x", .85},
                {"textureLod(iChannel0, p.xx * .25, p.z).x", .4},
                {"textureLod(iChannel0, p.xx * .75, p.x / 2.).x", .3},
                {"textureGrad(iChannel0, p.xx * .75, p.xx, p.xx).x", .4},
                {"textureOffset(iChannel0, p.xx * .25, ivec2(1, 0)).x", 1},
                {"textureProj(iChannel0, vec4(p.zz, 9, 4)).x", .2},
                {"texelFetch(iChannel0, ivec2(p.xx), 0).x", .2},
                {"texelFetch(iChannel0, ivec2(p.xy), 0).w", 0},
                {"float(textureSize(iChannel0, 1).x) + iChannelResolution[0].y", 3},
                {"texture(own, p.xx * .25).x", .4}};
    for (size_t i = 0; i < ZS_COUNT(rows); i++)
        assert_near(sampled("uniform sampler2D own;", rows[i].expression, "four.png", NULL), rows[i].expected,
                    1e-6);
    assert_near(sampled("uniform sampler2D texture;", "texture2D(texture, p.xx * .25).x", "four.png", NULL),
                .4, 1e-6);
}

#define TEXTURE(path)                                                                                        \
    FROM_API(                                                                                                \
        PASS("image", "",                                                                                    \
             "{\"channel\": 0, \"ctype\": \"texture\", \"src\": \"" path "\", \"sampler\": "                 \
             "{\"filter\": \"nearest\", \"wrap\": \"clamp\", \"srgb\": \"true\", \"vflip\": \"false\"}}",    \
             ""))

static void media_come_from_their_folder_alone(void **state)
{
    (void)state;
    assert_int_equal(mkdir("media", 0700), 0);
    write_picture("media/wood.png", 0);
    write_picture("private.png", 0);
    assert_near(
        sampled(TEXTURE("/media/a/wood.png"), "texture(iChannel0, vec2(-3.1, .6) * p.x).x", NULL, "media"),
        0.1328683, 1e-6);
    zs_field_options options = {.expression = "texture(iChannel0, p.xy).x", .media = "media"};
    assert_contains(refusal_with(TEXTURE("../private.png"), &options),
                    "iChannel0 needs the texture ../private.png");
    assert_int_equal(symlink("../private.png", "media/link.png"), 0);
    assert_contains(refusal_with(TEXTURE("link.png"), &options), "needs the texture link.png");
    size_t size;
    char *bytes = read_bytes("private.png", &size);
    write_bytes("media/wood.png", bytes, size / 2);
    assert_contains(refusal_with(TEXTURE("wood.png"), &options), "wood.png: cannot read the picture");
    write_text("media/wood.png", "\xff\xd8\xff nonsense");
    assert_contains(refusal_with(TEXTURE("wood.png"), &options), "wood.png: cannot read the picture");
    free(bytes);
}

static void pasted_shaders_get_cube_maps_and_volumes(void **state)
{
    (void)state;
    static const char *const faces[] = {"sky.png",   "sky_1.png", "sky_2.png",
                                        "sky_3.png", "sky_4.png", "sky_5.png"};
    for (size_t i = 0; i < ZS_COUNT(faces); i++)
        write_picture(faces[i], (uint8_t)(51 * i));
    static const char text[] = "vec4 sky(vec3 d) { return texture(iChannel0, d); }";
    assert_near(sampled(text, "sky(p).y", "sky.png", NULL), .8, 1e-6);
    assert_near(sampled(text, "sky(-p.xzy).y", "sky.png", NULL), .6, 1e-6);
    assert_near(sampled(text, "sky(vec3(2, -1, -1) * p.x).x", "sky.png", NULL), 1, 1e-6);
    static const char two[] = "vec4 sky(vec3 d) { return texture(iChannel0, d) + texture(iChannel1, -d); }";
    zs_field *field =
        compile_with(two, &(zs_field_options){.expression = "sky(p).y", .channels = {"sky.png", "sky.png"}});
    assert_near(value_at(field, 1, 2, 3), 1.8, 1e-6);
    zs_field_destroy(field);
    write_bytes("noise.bin", "BIN\n\1\0\0\0\1\0\0\0\2\0\0\0\1\0\0\0\x33\xff", 22);
    assert_near(sampled(text, "sky(p / 6.).x", "noise.bin", NULL), .6, 1e-6);
    write_bytes("vast.bin", "BIN\n\1\2\0\0\1\0\0\0\1\0\0\0\1\0\0\0", 20);
    assert_contains(
        refusal_with(text, &(zs_field_options){.expression = "sky(p).x", .channels = {"vast.bin"}}),
        "at most 512 a side");

    // The pasted text itself need not name the channel.
    assert_near(sampled("", "texture(iChannel0, p / 6.).x", "noise.bin", NULL), .6, 1e-6);
    write_text("sky.glsl", "uniform samplerCube own; float map(vec3 p) { return texture(own, p).y; }");
    assert_near(sampled("#include \"sky.glsl\"", NULL, "sky.png", NULL), .8, 1e-6);
}

static void only_a_channel_that_matters_must_be_there(void **state)
{
    (void)state;
    static const char text[] =
        "float glow; float w(vec3 p) { glow += texture(iChannel1, p.xy).x;"
        "  return iMouse.z > 0. ? texture(iChannel2, p.xy).x - texture(iChannel2, p.xz).x : p.z; }" MARCH(
            "t += texture(iChannel0, f).x;", "t += w(p);");
    zs_error error;
    zs_field *field = compile_field(text, NULL);
    assert_near(value_at(field, 1, 2, 3), 3, 0);
    assert_int_equal(zs_field_set_uniform(field, "iMouse", (double[]){1, 1, 1, 1}, 4, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "--channel2 FILE");
    zs_field_destroy(field);
    assert_refused(FROM_API(PASS("image", "", "{\"channel\": 1, \"ctype\": \"webcam\"}", "")),
                   "texture(iChannel1, p.xy).x", "(Image): iChannel1 (webcam) cannot be read");
}

static zs_render_report framed(const char *text, const zs_camera *camera)
{
    zs_error error;
    zs_field *field = compile_field(text, NULL);
    zs_render_options options = zs_render_defaults();
    options.width = options.height = 8;
    options.mode = ZS_RENDER_MASK;
    options.camera = camera ? *camera : options.camera;
    zs_render_report report;
    uint8_t rgba[8 * 8 * 4];
    assert_ok(zs_render(field, &options, rgba, &report, &error));
    zs_field_destroy(field);
    return report;
}

static void the_shaders_camera_frames_the_view(void **state)
{
    (void)state;
    static const char ball[] = "float w(vec3 p) { return length(p - vec3(1, 2, 0)) - 2.; }" MARCH(
        "t += .1 * texture(iChannel0, f).x;", "t += .8 * w(p);");
    zs_camera camera = framed(ball, NULL).camera;
    assert_near(zs_vec3_length(zs_vec3_sub(zs_vec3_load(camera.eye), zs_vec3_make(1, 2, 9))), 0, 1e-3);
    assert_near(hypot(camera.target[0] - 1., camera.target[1] - 2.), 0, 1e-3);
    assert_near(camera.up[1], 1, 1e-3);
    assert_near(camera.fov, 2 * atan(0.5) * 180 / M_PI, 0.01);

    camera = zs_render_defaults().camera;
    camera.yaw += 90;
    camera = framed(ball, &camera).camera;
    assert_near(zs_vec3_length(zs_vec3_sub(zs_vec3_load(camera.eye), zs_vec3_make(10, 2, 0))), 0, 0.1);

    // A camera that looks away from the solid is of no use.
    camera =
        framed("float w(vec3 p) { return length(p - vec3(0, 0, 30)) - 2.; }" MARCH("", "t += w(p);"), NULL)
            .camera;
    assert_near(camera.target[2], 30, 0.1);
}

static void the_shaders_camera_places_the_box_of_an_endless_scene(void **state)
{
    (void)state;
    zs_extent extent = framed("float w(vec3 p) { return length(mod(p, 4.) - vec3(3, 2, 2)) - .9; }" MARCH(
                                  "ro.x += 500.;", "t += w(p);"),
                              NULL)
                           .extent;
    assert_int_equal(extent.kind, ZS_BOUNDS_CHOSEN);
    assert_true(extent.bounds.min[0] > 400 && extent.bounds.min[0] < 501 && extent.bounds.max[0] > 501);
    assert_true(extent.bounds.min[2] < 5 && extent.bounds.max[2] < 12);
}

static void the_box_ends_where_the_camera_sees_no_more(void **state)
{
    (void)state;
    static const char cable[] =
        "float w(vec3 p) { float taper = 1e-4 * abs(p.x) * (1. + sin(p.x) - sin(p.x + .01));"
        "  float cable = length(p.yz - sin(p.x * vec2(1, 1.7))) - .3 + taper;"
        "  return min(length(p - vec3(1, 2, 0)) - 2., cable); }" MARCH("", "t += w(p);");
    zs_extent extent = framed(cable, NULL).extent;
    assert_int_equal(extent.kind, ZS_BOUNDS_CHOSEN);
    assert_true(extent.bounds.min[0] < -1 && extent.bounds.max[0] > 3 && extent.bounds.max[0] < 30);
}

static void a_sheet_that_the_camera_sees_gets_a_level(void **state)
{
    (void)state;
#define SHELL_AND_BEAD(shell)                                                                                \
    "float w(vec3 p) { p -= vec3(1, 2, 0); return min(" shell ", length(p) - .2); }" MARCH("", "t += w(p);")
    zs_extent extent = framed(SHELL_AND_BEAD("abs(length(p) - 3.)"), NULL).extent;
    assert_near(extent.level, .02, .005);
    assert_true(extent.bounds.min[2] < -3 && extent.bounds.max[2] > 3);
    assert_near(framed(SHELL_AND_BEAD("abs(length(p) - 3.) - .05"), NULL).extent.level, 0, 0);
    assert_near(framed(SHELL_AND_BEAD(".2 * (length(p) - 3.)"), NULL).extent.level, 0, 0);
}

static void awkward_cameras_are_found(void **state)
{
    (void)state;
#define BALL "float map(vec3 p) { return length(p - vec3(1, 2, 0)) - 1.; }"
    static const char *const texts[] = {
        BALL MARCH("rd.xy += 1e-4 * normalize(rd.xy);", "t += map(p);"),
        BALL MARCH("t = 9. * -rd.z - sqrt(81. * rd.z * rd.z - 79.);", "t += map(p);"),
        FROM_API(PASS("image", "", BUFFER_A, COPY) "," PASS(
            "buffer", "{\"id\": 257}", "{\"id\": 258, \"channel\": 0, \"ctype\": \"buffer\"}",
            BALL MARCH("rd = normalize(rd * texelFetch(iChannel0, ivec2(0), 0).x);",
                       "t += map(p);")) "," PASS("buffer", "{\"id\": 258}", "",
                                                 "void mainImage(out vec4 o, vec2 f) { o = vec4(1); }")),
    };
    for (size_t i = 0; i < ZS_COUNT(texts); i++) {
        zs_camera camera = framed(texts[i], NULL).camera;
        assert_near(zs_vec3_length(zs_vec3_sub(zs_vec3_load(camera.eye), zs_vec3_make(1, 2, 9))), 0, .02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_main_image_the_form_decides),
        cmocka_unit_test(the_marched_result_is_found_wherever_it_stands),
        cmocka_unit_test(tracers_folds_and_shadows_are_not_the_field),
        cmocka_unit_test(a_normal_and_its_wrapper_are_not_the_field),
        cmocka_unit_test(a_fixed_step_leaves_the_name_to_decide),
        cmocka_unit_test(main_image_sets_globals_and_arguments_first),
        cmocka_unit_test(both_forms_of_json_have_passes),
        cmocka_unit_test(faults_in_json_name_the_pass),
        cmocka_unit_test(a_field_reads_a_buffers_first_frame),
        cmocka_unit_test(textures_are_filtered_wrapped_and_flipped),
        cmocka_unit_test(media_come_from_their_folder_alone),
        cmocka_unit_test(pasted_shaders_get_cube_maps_and_volumes),
        cmocka_unit_test(only_a_channel_that_matters_must_be_there),
        cmocka_unit_test(the_shaders_camera_frames_the_view),
        cmocka_unit_test(the_shaders_camera_places_the_box_of_an_endless_scene),
        cmocka_unit_test(the_box_ends_where_the_camera_sees_no_more),
        cmocka_unit_test(a_sheet_that_the_camera_sees_gets_a_level),
        cmocka_unit_test(awkward_cameras_are_found),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
