// One pass: its pixels, its uniforms, and what its GLSL means.
#include "passes/shader.h"
#include "passes/shaders.h"
#include "source/sources.h"

#include <string.h>

static zs_error error;

// Large enough for pieces of both kinds, and with sides that are no multiple of a group's.
static void every_pixel_is_in_its_place(void **state)
{
    (void)state;
    enum { WIDTH = 1003, HEIGHT = 301 };
    static float pixels[HEIGHT][WIDTH][4];
    zs_shader *shader =
        compile_shader(MAIN("o = vec4(f.x, gl_FragCoord.y, dFdx(f.x * f.y) + dFdy(3. * f.y), 0);"));
    for (int frame = 0; frame < 2; frame++) {
        memset(pixels, 0, sizeof pixels);
        assert_ok(zs_shader_render_floats(shader, WIDTH, HEIGHT, (float *)pixels, &error));
        for (int row = 0; row < HEIGHT; row++)
            for (int x = 0; x < WIDTH; x++) {
                float y = (float)(HEIGHT - row) - 0.5f, wanted[4] = {(float)x + 0.5f, y, y + 3, 1};
                assert_memory_equal(pixels[row][x], wanted, sizeof wanted);
            }
    }
    zs_shader_destroy(shader);
}

static void bytes_are_clamped_and_opaque(void **state)
{
    (void)state;
    uint8_t rgba[8];
    zs_shader *shader =
        compile_shader(MAIN("o = f.x < 1. ? vec4(.2, 7, -1, 0) : vec4(sqrt(iTime - 1.), .6, 0, .5);"));
    assert_ok(zs_shader_render(shader, 2, 1, rgba, &error));
    assert_memory_equal(rgba, ((uint8_t[]){51, 255, 0, 255, 0, 153, 0, 255}), sizeof rgba);
    assert_int_equal(zs_shader_render(shader, 0, 1, rgba, &error), ZS_BAD_INPUT);
    assert_int_equal(zs_shader_render(shader, 30000, 30000, rgba, &error), ZS_BAD_INPUT);
    zs_shader_destroy(shader);
}

typedef struct example {
    const char *text;
    float rgb[3];
} example;

static void check_examples(const example *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        zs_shader *shader = compile_shader(cases[i].text);
        assert_pixel(shader, cases[i].rgb[0], cases[i].rgb[1], cases[i].rgb[2]);
        zs_shader_destroy(shader);
    }
}

// iTime is zero, which no compiler knows.
static void glsl_means_what_it_does_on_the_site(void **state)
{
    (void)state;
    static const example cases[] = {
        {MAIN("float n = sqrt(iTime - 1.); o.rgb = vec3(min(n, 2.), max(3., n), clamp(n, 4., 5.));"),
         {2, 3, 4}},
        {MAIN("o.rg = pow(vec2(iTime - 2.), vec2(3, -2)); o.b = pow(iTime - 3., 0.);"), {-8, 0.25f, 1}},
        {MAIN("o.rg = pow(vec2(iTime + 4.), vec2(.5, 2)); o.b = pow(iTime + 4., iTime + 1.5);"), {2, 16, 8}},
        {"struct S { int n; float a[3]; };" MAIN("S s = S(0, float[](1., 2., 3.)); int far = iFrame + 100000;"
                                                 "s.a[-far] = 7.; vec3 v = vec3(4, 5, 6);"
                                                 "o.rgb = vec3(s.a[far], s.a[0], v[far]);"),
         {3, 7, 6}},
        {"float g; float lacking(float x) { if (x > 1.) return x; }" MAIN(
             "vec2 v; o.rgb = vec3(g, v.y, lacking(iTime)) + 1.;"),
         {1, 1, 1}},
        {MAIN("vec3 v = vec3(1, 2, 2) + iTime; mat3x2 m = mat3x2(1, 2, 3, 4, 5, 6);"
              "o.r = (m * v).y + 100. * (v.xy * m).z + 1e4 * (m * mat2x3(v, -v))[1].x;"
              "o.g = length(v) + 10. * distance(v, -v) + 300. * normalize(v).x + 1e3 * length(-v.x);"
              "o.b = dot(v, v.zyx) + 10. * reflect(v, vec3(0, 1, 0)).y;"),
         {22 + 1700 - 170000, 1163, -12}},
        {"float none; " MAIN(
             "vec2 v = (f + 1.) / vec2(none, 2); o.r = clamp(v.x, 0., 7.) + v.y;"
             "o.g = smoothstep(.25, .25, f.x); o.b = smoothstep(vec2(iTime + 1.), vec2(iTime + 1.), f).y;"),
         {7.75f, 1, 0}},
        {MAIN("o.rg = mod(f + 2., vec2(0, 2));"), {2.5f, 0.5f, 0}},
        {MAIN("o.r = (vec3(1, 2, 3) + iTime)[iFrame + 7]; o.g = float((iFrame - 7) % 3);"), {3, -1, 0}},
        {"void once(int i, out float a) { if (i == 0) a = 5.; }" MAIN(
             "for (int i = iFrame; i < 3; i++) { once(i, o.g); o.r += o.g; }"),
         {5, 0, 0}},
        {"float zs_time = 3., ZS_TABLE = 2., indexable;" MAIN("o.rgb = vec3(zs_time, ZS_TABLE, indexable);"),
         {3, 2, 0}},
        {"#define mainImage(O, U) O.rg = 4. * U", {2, 2, 0}},
        {"float up(float x) { for (;;) { if (x > 4.) return x; x++; } }" MAIN(
             "o.r = up(iTime); do o.g++; while (o.g < 3. && up(o.g) > 0.);"
             "for (int i = iFrame; i < 3; i++) for (int k = 0; k < 2000; k++) o.b++;"),
         {5, 3, 6000}},
    };
    check_examples(cases, sizeof cases / sizeof *cases);
}

#define EIGHT "1, 2, 3, 4, 5, 6, 7, 8, "
#define ROW "float[](" EIGHT EIGHT EIGHT EIGHT "99)"
#define THING(n) "S(" #n " > 2, mat3(" EIGHT #n "), uvec2(" #n ", 7))"

// Those that never change are read from a buffer.
static void large_arrays_keep_their_meaning(void **state)
{
    (void)state;
    static const example cases[] = {
        {"const float a[] = " ROW "; float b[] = " ROW
         ";" MAIN("float c[] = " ROW "; o.rgb = vec3(a[iFrame + 99], b[iFrame - 1], c[iFrame + 10]);"),
         {99, 1, 3}},
        {"struct S { bool on; mat3 m; uvec2 u; }; const S s[] = S[](" THING(1) "," THING(2) "," THING(
             3) ");" MAIN("S t = s[iFrame + 2]; o.rgb = vec3(t.on && !s[iFrame].on, t.m[2].z + t.m[1].x, "
                          "s[iFrame + 1].u[iFrame]);"),
         {1, 7, 2}},
        {"float a[] = " ROW ", b[] = " ROW "; void twice(inout float x) { x *= 2.; }" MAIN(
             "float c[] = " ROW
             ", d[33] = c; a[iFrame] = 5.; twice(b[1]); o.rgb = vec3(a[0], b[iFrame + 1], d[iFrame + 2]);"),
         {5, 4, 3}},
        {"float a[33]; void fill() { a = " ROW
         "; }" MAIN("float b[33], c[33]; o.r = a[iFrame] + c[iFrame]; if (iFrame > 0) b = " ROW
                    "; fill(); c = " ROW "; o.g = b[iFrame]; o.b = a[iFrame] + c[iFrame];"),
         {0, 0, 2}},
        {"struct S { int n; vec2 v; }; S g[1001];"
         "float use(int i) { float a[999]; a[998 - i]++; return a[998] + a[997] + a[iFrame]; }" MAIN(
             "g[iFrame + 5].v.y = 4.; for (int i = iFrame; i < 2; i++) o.r += use(i);"
             "o.g = g[iFrame + 5].v.y; o.b = g[iFrame + 1000].v.x + float(g[iFrame].n);"),
         {2, 4, 0}},
        {"const double a[] = {" EIGHT EIGHT EIGHT EIGHT "99};" MAIN("o.r = float(a[iFrame + 2]);"),
         {3, 0, 0}},
    };
    check_examples(cases, sizeof cases / sizeof *cases);
}

static void set(zs_shader *shader, const char *name, size_t count, const double *values)
{
    assert_ok(zs_shader_set_uniform(shader, name, values, count, &error));
}

static void each_uniform_arrives(void **state)
{
    (void)state;
    zs_shader *shader = compile_shader("uniform vec2 own = vec2(1, 2);" MAIN(
        "o.r = iTime + 10. * iTimeDelta + 100. * iFrameRate + 1e3 * iSampleRate;"
        "o.g = float(iFrame) + 10. * iMouse.w + 100. * iDate.y + 1e3 * iChannelTime[2];"
        "o.b = own.y + 10. * iResolution.z;"));
    assert_pixel(shader, 0, 0, 12);
    static const char *const scalars[] = {"iTime", "iTimeDelta", "iFrameRate", "iSampleRate", "iFrame"};
    for (int i = 0; i < 5; i++)
        set(shader, scalars[i], 1, (double[]){i + 1});
    set(shader, "iMouse", 4, (double[]){0, 0, 0, 6});
    set(shader, "iDate", 4, (double[]){0, 7, 0, 0});
    set(shader, "iChannelTime", 4, (double[]){0, 0, 8, 0});
    set(shader, "own", 2, (double[]){0, 8});
    set(shader, "own", 2, (double[]){0, 9});
    assert_pixel(shader, 4321, 8765, 19);

    static const char *const refused[] = {"own", "other", "iMouse", "iFrame", "iResolution"};
    for (int i = 0; i < 5; i++) {
        assert_int_equal(zs_shader_set_uniform(shader, refused[i], (double[]){0.5}, 1, &error), ZS_BAD_INPUT);
        assert_contains(error.message, refused[i]);
    }
    assert_pixel(shader, 4321, 8765, 19);
    zs_shader_destroy(shader);
}

static void own_uniforms_of_every_kind_arrive(void **state)
{
    (void)state;
    zs_shader *shader = compile_shader(
        "const int two = 2; layout(binding = 9) uniform Block { int n; bool on; float iTime; };"
        "uniform mat2x3 m; uniform vec2 a[two]; uniform Named { float x; } b; uniform struct S { int k; } "
        "s;" MAIN("o.rgb = vec3(float(n + s.k) + (on ? 10. : 0.) + b.x, m[1].x + iTime, a[1].x);"));
    set(shader, "n", 1, (double[]){-3});
    set(shader, "on", 1, (double[]){1});
    set(shader, "m", 6, (double[]){1, 2, 3, 4, 5, 6});
    set(shader, "a", 4, (double[]){1, 2, 3, 4});
    set(shader, "iTime", 1, (double[]){.5});
    assert_int_equal(zs_shader_set_uniform(shader, "n", (double[]){1.5}, 1, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "1.5 is not an int");
    assert_int_equal(zs_shader_set_uniform(shader, "a", (double[]){1, 2}, 2, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "takes 4 values, not 2");
    assert_pixel(shader, 7, 4.5f, 3);
    zs_shader_destroy(shader);
}

static void a_shader_reaches_no_memory_but_its_own(void **state)
{
    (void)state;
    static const char *const texts[] = {
        MAIN("zs_words[99] = 1u;"),
        "layout(set = 3, binding = 0) buffer B { float a[]; };" MAIN("a[iFrame] = 1.;"),
        "layout(binding = 9) writeonly uniform image2D a;" MAIN("imageStore(a, ivec2(0), o);"),
        "shared float a;" MAIN("o.r = a;"),
    };
    zs_shader *shader;
    for (size_t i = 0; i < ZS_COUNT(texts); i++) {
        assert_int_equal(try_shader(texts[i], &shader, &error), ZS_BAD_INPUT);
        assert_contains(error.message, "scene.glsl:1: ");
    }
}

static void a_discarded_pixel_keeps_its_colour(void **state)
{
    (void)state;
    zs_shader *shader = compile_shader(MAIN("o = vec4(iTime); while (iTime != 1.) discard;"));
    assert_true(zs_shader_has_feedback(shader));
    assert_pixel(shader, 0, 0, 0);
    set(shader, "iTime", 1, (double[]){1});
    assert_ok(zs_shader_render(shader, 1, 1, NULL, &error));
    set(shader, "iTime", 1, (double[]){2});
    uint8_t rgba[4];
    assert_ok(zs_shader_render(shader, 1, 1, rgba, &error));
    assert_memory_equal(rgba, ((uint8_t[]){255, 255, 255, 255}), sizeof rgba);
    zs_shader_rewind(shader);
    assert_pixel(shader, 0, 0, 0);
    zs_shader_destroy(shader);
}

// All but the first look like loops that count.
static void an_endless_loop_names_its_line(void **state)
{
    (void)state;
    static const char *const texts[] = {
        MAIN("\n\nfor (;;) o.r++;"),
        MAIN("\n\nfor (int i = 0; i < 9; i++) { o.r++; i -= iFrame + 1; }"),
        "void back(inout int i) { i = iFrame; }" MAIN("\n\nfor (int i = 0; i < 9; i++) { o.r++; back(i); }"),
        MAIN("\n\nfor (float x = 1e9; x < 1.0000001e9; x++) o.r++;"),
        MAIN("for (int k = 0; k < 900; k++)\n\nfor (float x = 0.; x < 9.; x--) o.r++;"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        uint8_t rgba[4];
        zs_shader *shader = compile_shader(texts[i]);
        assert_int_not_equal(zs_shader_render(shader, 1, 1, rgba, &error), ZS_OK);
        assert_contains(error.message, "scene.glsl:3: ");
        assert_contains(error.message, "loop");
        zs_shader_destroy(shader);
    }
}

static void many_short_loops_are_right_or_an_error(void **state)
{
    (void)state;
    float pixel[4];
    zs_shader *shader = compile_shader(
        MAIN("for (int i = 0; i < 500; i++) for (int k = 0; k < 500; k++) o.r += iTime + 1.;"));
    if (zs_shader_render_floats(shader, 1, 1, pixel, &error) == ZS_OK)
        assert_near(pixel[0], 250000, 0);
    else
        assert_contains(error.message, "cut it short");
    zs_shader_destroy(shader);
}

// Each stage uses the last one twice, and uniforms alone decide the branch.
static void shared_terms_compile_at_once(void **state)
{
    (void)state;
    char *text = repeated("void mainImage(out vec4 o, vec2 f) { float x = iTime;", "x = sin(x) + x * x;", 400,
                          "if (x < 1.) for (int i = iFrame; i < 3; i++) o += f.x; }");
    zs_shader *shader = compile_shader(text);
    assert_pixel(shader, 1.5f, 1.5f, 1.5f);
    zs_shader_destroy(shader);
    free(text);
}

static void what_no_driver_could_compile_is_refused(void **state)
{
    (void)state;
    zs_shader *shader;
    char *text = repeated("float f0() { return iTime; }", "float f$() { return f@() + f@(); }", 60,
                          MAIN("o.r = f60();"));
    assert_int_equal(try_shader(text, &shader, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "calls expand to more than");
    free(text);
    assert_int_equal(try_shader(MAIN("float a[999 * 999]; o.r = a[iFrame];"), &shader, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "too large for a shader");
}

static VkResult lose_device(VkQueue queue, uint32_t count, const VkSubmitInfo *work, VkFence fence)
{
    (void)queue, (void)count, (void)work, (void)fence;
    return VK_ERROR_DEVICE_LOST;
}

static void a_lost_device_is_an_error(void **state)
{
    (void)state;
    uint8_t rgba[4];
    zs_shader *shader = compile_shader(MAIN("o.r = 1.;"));
    PFN_vkQueueSubmit submit = shader->vk->QueueSubmit;
    shader->vk->QueueSubmit = lose_device;
    zs_status status = zs_shader_render(shader, 1, 1, rgba, &error);
    shader->vk->QueueSubmit = submit;
    assert_int_equal(status, ZS_DEVICE_ERROR);
    assert_contains(error.message, "the GPU was lost");
    zs_shader_destroy(shader);
}

static void faulty_sources_are_named(void **state)
{
    (void)state;
    zs_shader *shader;
    assert_int_equal(try_shader(MAIN("\no = lenght(f);"), &shader, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "scene.glsl:2");
    const char *field = "// mainImage\nfloat map(vec3 p) { return p.x; }", *whole = MAIN("");
    assert_int_equal(try_shader(field, &shader, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "no mainImage");
    assert_false(zs_shader_detect("scene.glsl", field, strlen(field), NULL));
    assert_true(zs_shader_detect("scene.glsl", whole, strlen(whole), NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pixel_is_in_its_place),
        cmocka_unit_test(bytes_are_clamped_and_opaque),
        cmocka_unit_test(glsl_means_what_it_does_on_the_site),
        cmocka_unit_test(large_arrays_keep_their_meaning),
        cmocka_unit_test(each_uniform_arrives),
        cmocka_unit_test(own_uniforms_of_every_kind_arrive),
        cmocka_unit_test(a_shader_reaches_no_memory_but_its_own),
        cmocka_unit_test(a_discarded_pixel_keeps_its_colour),
        cmocka_unit_test(an_endless_loop_names_its_line),
        cmocka_unit_test(many_short_loops_are_right_or_an_error),
        cmocka_unit_test(shared_terms_compile_at_once),
        cmocka_unit_test(what_no_driver_could_compile_is_refused),
        cmocka_unit_test(a_lost_device_is_an_error),
        cmocka_unit_test(faulty_sources_are_named),
    };
    return cmocka_run_group_tests(tests, shaders_enter, shaders_leave);
}
