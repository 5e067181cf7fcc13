#include "export/compile.h"
#include "shapes/example.h"

#include <math.h>
#include <zeroset/export.h>

#define POINTS 2000

static zs_error error;

// Exports the field as NAME.h, compiles `probe` after it, and compares probe() with `expected`.
static void compare(const zs_field *field, const char *name, const char *probe, const zs_field *expected)
{
    char path[64], text[2000];
    snprintf(path, sizeof path, "%s.h", name);
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    assert_ok(zs_export(field, &(zs_export_options){ZS_EXPORT_HEADER, name}, stream, &error));
    assert_int_equal(fclose(stream), 0);

    snprintf(text, sizeof text,
             "#include \"%s\"\n#include \"%s\"\nvoid probe(const float *p, float *out) { %s }\n", path, path,
             probe);
    snprintf(path, sizeof path, "%s.c", name);
    write_text(path, text);
    void (*run)(const float *, float *);
    find_symbol(compile_strictly(path, "-O2"), "probe", &run);

    static float points[POINTS][3], results[POINTS][4];
    example_points(*points, POINTS, &(uint64_t){5});
    assert_ok(zs_field_gradients(expected, *points, POINTS, *results, &error));
    for (int i = 0; i < POINTS; i++) {
        float out[5];
        run(points[i], out);
        assert_near(out[4], results[i][0], 1e-6);
        for (int j = 0; j < 4; j++)
            assert_near(out[j], results[i][j], 1e-5);
    }
}

#define PROBE(name, u)                                                                                       \
    "out[0] = " name "_gradient(" u "p[0], p[1], p[2], out + 1); out[4] = " name "_value(" u                 \
    "p[0], p[1], p[2]);"

static void set(zs_field *field, const char *name, size_t count, const double *values)
{
    assert_ok(zs_field_set_uniform(field, name, values, count, &error));
}

static void the_prism_keeps_its_settings_and_parameters(void **state)
{
    (void)state;
    char *text = read_bytes(TEST_SOURCE_DIR "/examples/prism.glsl", NULL);
    zs_field *fields[] = {compile_field(text, NULL), compile_field(text, NULL)};
    for (int i = 0; i < 2; i++) {
        set(fields[i], "offset", 3, (double[]){.1, i ? -.25 : 0, .3});
        set(fields[i], "h", 1, (double[]){1.5});
        assert_ok(zs_field_set_level(fields[i], .125f, &error));
    }
    set(fields[1], "l", 1, (double[]){.25});
    compare(fields[0], "prism",
            "prism_parameters u = prism_defaults(); u.l = .25f; u.offset[1] = -.25f;" PROBE("prism", "&u, "),
            fields[1]);
    zs_field_destroy(fields[0]);
    zs_field_destroy(fields[1]);
    free(text);
}

static void a_count_of_turns_stays_a_parameter(void **state)
{
    (void)state;
    const char *text =
        "uniform int count = 2; uniform bool grow = true; uniform uint seed = 7u;\n"
        "uniform mat2 turn = mat2(.8, .6, -.6, .8);\n"
        "const float sizes[3] = float[](.1, .2, .4);\n"
        "float map(vec3 p) {\n"
        "    float d = sizes[int(abs(p.x) * 3.) % 3] + float(seed >> 1) + sin(iTime + p.z);\n"
        "    for (int i = 0; i < count; i++) { p.xy = turn * p.xy; d = min(d, length(p - .5)); }\n"
        "    return grow ? d - .25 : d;\n"
        "}\n";
    zs_field *field = compile_field(text, NULL), *changed = compile_field(text, NULL);
    set(changed, "count", 1, (double[]){5});
    set(changed, "grow", 1, (double[]){0});
    assert_ok(zs_field_set_time(changed, 2, &error));
    compare(
        field, "loop",
        "loop_parameters u = loop_defaults(); u.count = 5; u.grow = 0; u.iTime = 2;" PROBE("loop", "&u, "),
        changed);
    zs_field_destroy(field);
    zs_field_destroy(changed);
}

static void a_field_with_no_uniforms_takes_the_point_alone(void **state)
{
    (void)state;
    zs_field *field = compile_field("uniform float unused = 1.;", "length(p.xy) - 1.");
    compare(field, "disc", PROBE("disc", ""), field);
    zs_field_destroy(field);
}

static void a_users_names_and_text_break_nothing(void **state)
{
    (void)state;
    zs_field *field =
        compile_field("uniform float new = 1., NAN = 2., u_new = 3., _x = 4., x = 5., t4 = 6., int_ = 7.;",
                      "p.x * new + NAN + u_new * _x + x + t4 + int_ /* ?\?/\n#error \\ \xe4\xb8\x89 */");
    compare(field, "3 d", "field_3_d_parameters u = field_3_d_defaults();" PROBE("field_3_d", "&u, "), field);
    zs_field_destroy(field);
}

static void the_command_writes_a_file_to_link(void **state)
{
    (void)state;
    expect_zeroset(0, "export", "-e", "sdSphere(p, 1.)", "--color", "abs(p.zzy)", "-o", "my-ball.c");
    void *library = compile_strictly("my-ball.c", "-O2");
    float (*value)(float, float, float), rgb[3];
    void (*color)(float, float, float, float *);
    find_symbol(library, "my_ball_value", &value);
    find_symbol(library, "my_ball_color", &color);
    assert_near(value(3, 0, 4), 4, 0);
    color(0, -.5f, .25f, rgb);
    assert_memory_equal(rgb, ((float[]){.25f, .25f, .5f}), sizeof rgb);

    assert_contains(expect_zeroset(0, "export", "-e", "p.y", "--name", "ground", "-o", "-")->out,
                    "ground_value");
    assert_contains(expect_zeroset(2, "export", "-e", "p.y", "-o", "x.png")->err, "extension");
    expect_zeroset(2, "export", "-e", "p.w", "-o", "broken.c");
    assert_false(file_exists("broken.c"));
}

static void a_full_stream_is_an_error(void **state)
{
    (void)state;
    char room[64];
    FILE *stream = fmemopen(room, sizeof room, "w");
    assert_non_null(stream);
    zs_field *field = compile_field("", "p.y");
    assert_int_equal(zs_export(field, NULL, stream, &error), ZS_IO_ERROR);
    zs_field_destroy(field);
    fclose(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_prism_keeps_its_settings_and_parameters),
        cmocka_unit_test(a_count_of_turns_stays_a_parameter),
        cmocka_unit_test(a_field_with_no_uniforms_takes_the_point_alone),
        cmocka_unit_test(a_users_names_and_text_break_nothing),
        cmocka_unit_test(the_command_writes_a_file_to_link),
        cmocka_unit_test(a_full_stream_is_an_error),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
