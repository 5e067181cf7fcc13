// From the user's bytes to GLSL that compiles: spelling, macros, includes, uniforms and the shape library.
#include "base/memory.h"
#include "field/field.h"
#include "source/sources.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAP "float map(vec3 p) { return p.y; }\n"

static void pasted_and_foreign_text_is_read(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "\xef\xbb\xbf" MAP,
        "```glsl\r\n" MAP "```",
        "// old\rfloat map(vec3 p)\r{ return p.y; }",
        "#define Y \\\r\n p.y\r\nfloat map(vec3 p) { return Y; }",
        "// \xb1\xed\x95\x5c\n" MAP, // the comment's last byte is that of a backslash
        "// goes on \\\nnonsense\n" MAP,
        "float\xc2\xa0map(vec3\xe3\x80\x80p)\xe2\x80\x8b{\xa0return p.y; }\x1a",
        "/* first */\n#version 300 es\nprecision lowp float;;\n#extension GL_X : enable\n#pragma "
        "optimize(off)\n" MAP,
        "#version 450\nlayout(location = 0) out vec4 c; in vec2 uv;\n" MAP
        "void main() { c = vec4(map(uv.xyy)); }",
        "#if 0\nit's \"anything\" @ all \xff\n#bogus\n#endif\n" MAP,
        "float map(highp vec3 p); float map(lowp vec3 p) { precision highp int; return p.y; }",
    };
    for (size_t i = 0; i < ZS_COUNT(texts); i++)
        assert_near(value_of(texts[i], NULL), 2, 0);
}

static void names_of_later_versions_are_the_users(void **state)
{
    (void)state;
    assert_near(value_of("struct sampler { float buffer, shared; };"
                         "float noise2(vec2 v) { return v.y; } float fma(float x) { return x; }"
                         "float sample(sampler filter) { return filter.buffer + filter.shared; }"
                         "float iTime = 5.;",
                         "sample(sampler(noise2(p.xy), fma(p.z))) + iTime + determinant(mat2(p.x))"),
                11, 0);
    assert_near(value_of("float map(vec3 p) { double d = p.y; float a[2][2] = {{1, 2}, {3, 4}};"
                         "  return fma(float(d), a[1][0], iGlobalTime); }",
                         NULL),
                6, 0);
}

static void our_own_names_are_the_users_too(void **state)
{
    (void)state;
    static const char text[] = "uniform float zs_x1_0 = 2., zsR_main = 3.;"
                               "float zs_expression(vec3 p) { return p.z; }"
                               "float zsL_f(vec3 p) { return zs_expression(p) * zs_x1_0 + zsR_main; }";
    zs_field *field = compile_field(text, NULL);
    assert_string_equal(zs_field_entry(field), "zsL_f");
    assert_true(zs_field_reads_uniform(field, "zsR_main"));
    zs_field_destroy(field);
    assert_near(value_of(text, "zsL_f(p)"), 9, 0);
}

static void members_and_variables_may_share_other_names(void **state)
{
    (void)state;
    assert_near(
        value_of("struct Ray { float length; }; struct b { int n; };"
                 "float map(vec3 p) { Ray r = Ray(length(p.y)); float a[3], b = 1.;"
                 "  for (int i = 0; i < a.length(); i++) { float length, Ray; r.length += ++Ray + length; }"
                 "  return r.length + b; }",
                 NULL),
        6, 0);
}

static void constants_that_glslang_cannot_fold_are_taken(void **state)
{
    (void)state;
    assert_near(value_of("const mat2 a = transpose(mat2(1, 2, 3, 4)); const vec2 b = a[0]; const int n = 2;"
                         "float c[n], d = iTime + 1.;",
                         "b.y + c[1] + d"),
                4, 0);
}

static void macros_expand_as_in_c(void **state)
{
    (void)state;
    static const char text[] = "float x = 10., A = 1., ab = 7.;\n"
                               "#define x (x + 1.)\n"
                               "#define A B\n#define B A * 2.\n"
                               "#define TWICE(f, v) f(f(v))\n#define HALF(v) ((v) / 2.)\n"
                               "#define ALIAS HALF\n#define NONE() 4.\n#define FIRST(a, b) a\n"
                               "#define JOIN(a, b) a ## b\n#define MINUS -\n"
                               "float line = float(__LINE__);\n"
                               "float split = FIRST(\n#ifdef A\n1.,\n#else\n2.,\n#endif\n3.);";
    static const struct {
        const char *expression;
        float expected;
    } rows[] = {{"x", 11},
                {"A", 2},
                {"TWICE(HALF, x)", 2.75f},
                {"ALIAS(NONE())", 2},
                {"FIRST(max(1., 5.), )", 5},
                {"JOIN(a, b) + JOIN(, ab)", 14},
                {"MINUS MINUS 3.", 3},
                {"line", 12},
                {"split", 1}};
    for (size_t i = 0; i < ZS_COUNT(rows); i++)
        assert_near(value_of(text, rows[i].expression), rows[i].expected, 0);
}

static void conditions_choose_one_branch(void **state)
{
    (void)state;
    static const char *const truths[] = {"1 + 2 * 3 == 7",
                                         "-7 / 2 == -3 && 7 % 4 == 3",
                                         "(1 << 4 | 3) == 0x13u",
                                         "!UNSET",
                                         "defined N && !defined(M)",
                                         "HAS_N",
                                         "N >= 2 && N <= 2 && N != 3 && N > 1 && !(N < 2)",
                                         "1 || 1 / 0",
                                         "(~0 ^ 1) == -2",
                                         "__VERSION__ == 300 && GL_ES && HW_PERFORMANCE"};
    for (size_t i = 0; i < ZS_COUNT(truths); i++) {
        char text[400];
        snprintf(text, sizeof text,
                 "#define N 2\n#define HAS_N defined(N)\n"
                 "#if !(%s)\n#error\n#elif %s\n" MAP "#elif 1 / 0\n#else\n#if 1\n#error\n#endif\n#endif",
                 truths[i], truths[i]);
        assert_near(value_of(text, NULL), 2, 0);
    }
}

static void faults_name_their_line(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"#line 50\n/*\n*/ float buffer = nothing;", "scene.glsl:3: 'nothing' : undeclared identifier"},
        {"float buffer;\nfloat buffer;", "scene.glsl:2: 'buffer' : redefinition"},
        {"#define BAD(x) \\\n lenght(x)\nfloat map(vec3 p) {\nreturn BAD(p); }", "scene.glsl:4: 'lenght'"},
        {"float map(vec3 p) {\nreturn p.x;\n", "scene.glsl:2: syntax error"},
        {"\nfloat a = 1.\xef\xbc\x9b", "scene.glsl:2: \xef\xbc\x9b is not plain ASCII"},
        {"\n\x1b[0m", "scene.glsl:2: the byte 0x1b is not plain text"},
        {"\n/* open", "scene.glsl:2: this comment has no end"},
        {"\n#ifdef A\n", "scene.glsl:2: this #if has no #endif"},
        {"\n#else", "scene.glsl:2: #else has no #if"},
        {"\n#if 1.5\n#endif", "scene.glsl:2: this condition is not an integer expression"},
        {"\n#error too old", "scene.glsl:2: #error too old"},
        {"\n#defin A", "scene.glsl:2: #defin is not a directive"},
        {"#define F(a, b) a\nF(1)", "scene.glsl:2: macro F takes 2 arguments, not 1"},
        {"#define F(a) a\nF(1", "scene.glsl:2: the arguments of macro F have no end"},
        {"float f(vec2 v); float f(vec3 v) { return 1.; }\nfloat map(vec3 p) { return f(p.xy); }",
         "scene.glsl:2: 'f'"},
        {"uniform sampler2D a, b, c, d,\ne;", "scene.glsl:2: there are more samplers than the 4 channels"},
        {"float map(vec3 p) { return map(p); }", "scene.glsl: map is recursive"},
        {"\xff\xfe"
         "f",
         "UTF-16"},
        {"", "scene.glsl: there is no distance function"},
    };
    for (size_t i = 0; i < ZS_COUNT(rows); i++)
        assert_refused(rows[i][0], NULL, rows[i][1]);
    assert_refused(MAP, "mapp(p)", "--expr:1: 'mapp'");
    assert_refused(MAP, "p", "--expr:1: the expression is not a float");
    assert_refused(MAP, " ", "--expr: the expression is empty");
    assert_refused("float map(vec3 p) { return sdSphere(p, 1.); }", NULL, "#include <zeroset/shapes.glsl>");
}

static void many_numbers_keep_their_values(void **state)
{
    (void)state;
    // The second head cannot do without its constant float.
    static const char *const heads[] = {"const int n = 300; float w[n + 300];",
                                        "const float f = 600.; float w[int(f)];"};
    char *table =
        repeated("uniform float u = 2.5; const vec2 k = vec2(1e-1F, 0x1e0);"
                 "const uint big = 4000000000u; const float a[] = float[](",
                 "@.25, ", 13000,
                 "-.5);"
                 "float map(vec3 p) { const float h = 1. / 4.; w[599] = 2.; switch (int(p.x) + 999) {"
                 "case 1000: return a[int(p.z) * 2000] + a[13000] + u * k.x + k.y + h"
                 "  + float(big - 3999999000u) + float(w.length()) + w[599]; } return 0.; }");
    for (size_t i = 0; i < ZS_COUNT(heads); i++) {
        char *text = repeated(heads[i], "", 0, table);
        assert_near(value_of(text, NULL), 6000.25 - .5 + .25 + 480 + .25 + 1000 + 600 + 2, 1e-3);
        free(text);
    }
    free(table);
}

static const char *load_refusal(const char *path, const zs_field_options *options)
{
    static zs_error error;
    zs_field *field = NULL;
    assert_int_equal(zs_field_load(shared_context(), path, options, &field, &error), ZS_BAD_INPUT);
    return error.message;
}

static void includes_stay_within_their_folders(void **state)
{
    (void)state;
    assert_int_equal(mkdir("work", 0700) | mkdir("work/parts", 0700) | mkdir("common", 0700), 0);
    write_text("common/far.glsl", "float far = 5.;");
    write_text("work/parts/a.glsl",
               "#pragma once\r\n#include \"b.glsl\"\r\nfloat a(vec3 p) { return b * p.y; }");
    write_text("work/parts/b.glsl", "#ifndef B\n#define B\n#include \"a.glsl\"\nconst float b = 3.;\n#endif");
    write_text("work/main.glsl",
               "#include \"parts/a.glsl\"\n#include <parts/a.glsl>\n#if 0\n#include \"none\"\n#endif\n"
               "#include <far.glsl>\nfloat map(vec3 p) { return a(p) + far; }");
    zs_error error;
    zs_field *field = NULL;
    zs_field_options options = {.include_paths = WORDS("common"), .include_path_count = 1};
    assert_ok(zs_field_load(shared_context(), "work/main.glsl", &options, &field, &error));
    assert_near(value_at(field, 1, 2, 3), 11, 0);
    zs_field_destroy(field);
    assert_contains(load_refusal("work/main.glsl", NULL), "work/main.glsl:6: cannot find \"far.glsl\"");

    write_text("work/parts/a.glsl", "\nfloat a = ;");
    assert_contains(load_refusal("work/main.glsl", &options), "work/parts/a.glsl:2: syntax error");
    write_text("work/parts/a.glsl", "#include \"a.glsl\"");
    assert_contains(load_refusal("work/main.glsl", &options), "does a file include itself?");
    write_text("work/main.glsl", "#include \"../common/far.glsl\"");
    assert_contains(load_refusal("work/main.glsl", NULL), "outside the source's folder");
    assert_int_equal(symlink("../common/far.glsl", "work/link.glsl"), 0);
    write_text("work/main.glsl", "#include \"link.glsl\"");
    assert_contains(load_refusal("work/main.glsl", NULL), "outside the source's folder");
}

static void uniforms_of_every_kind_can_be_set(void **state)
{
    (void)state;
    zs_field *field = compile_field(
        "struct Part { int n; vec2 size; };"
        "uniform float r = .5, sample; uniform bool on = true; uniform mat2 m;"
        "uniform Part parts[2]; uniform Block { uint k; }; uniform float a[2] = float[](1., 2.);"
        "uniform vec2 iResolution; layout(std140) uniform Site { float iTime; }; uniform Named { float x; } "
        "b;"
        "uniform float iGlobalTime; float twice = 2. * r + iGlobalTime;",
        "twice + sample + float(on) + m[1][0] + parts[1].size.y + float(k) + a[1] + iResolution.y + iTime + "
        "b.x");
    float expected = 1 + 1 + 2 + 450;
    assert_near(value_at(field, 0, 0, 0), expected, 0);
    const struct {
        const char *name;
        double values[4];
        size_t count;
        float change;
    } settings[] = {{"r", {1.5}, 1, 2},
                    {"sample", {3}, 1, 3},
                    {"on", {0}, 1, -1},
                    {"m", {0, 0, 5, 0}, 4, 5},
                    {"parts[1].size", {0, 7}, 2, 7},
                    {"k", {9}, 1, 9},
                    {"b.x", {8}, 1, 8},
                    {"a", {0, 6}, 2, 4},
                    {"iResolution", {1, 50, 1}, 3, -400},
                    {"iTime", {2}, 1, 4}};
    for (size_t i = 0; i < ZS_COUNT(settings); i++) {
        zs_error error;
        assert_ok(
            zs_field_set_uniform(field, settings[i].name, settings[i].values, settings[i].count, &error));
        assert_near(value_at(field, 0, 0, 0), expected += settings[i].change, 0);
    }
    zs_field_destroy(field);
}

static void the_users_names_shadow_the_shape_library(void **state)
{
    (void)state;
    static const char own[] =
        "#define r 9.\n#define length abs\nfloat zsPi; float sdBox(vec3 p, vec3 b) { return 42.; }";
    assert_near(value_of(own, "sdBox(p, p)"), 42, 0);
    assert_near(value_of(own, "sdRoundBox(p, vec3(1, 2, 1), 0.) + sdSphere(p.xxx * 0., r)"), -7, 1e-6);
}

static void library_nodes_carry_the_line_of_the_call(void **state)
{
    (void)state;
    zs_field *field = compile_field("#include <zeroset/shapes.glsl>\nfloat map(vec3 p) {\n"
                                    "  return sdHexagon(p.xy, 1.);\n}",
                                    NULL);
    const zs_function *function = function_of(field);
    for (uint32_t i = 0; i < function->count; i++)
        if (zs_ops[function->nodes[i].op].arity > 0)
            assert_int_equal(zs_source_locate(field->source, function->lines[i]).line, 3);
    zs_field_destroy(field);
}

static void fidget_models_have_every_opcode(void **state)
{
    (void)state;
    static const struct {
        const char *operation; // h is -2.5
        double expected;
    } rows[] = {{"add x y", 3},
                {"sub x z", -2},
                {"mul y z", 6},
                {"div z y", 1.5},
                {"min y h", -2.5},
                {"max y h", 2},
                {"neg y", -2},
                {"abs h", 2.5},
                {"square h", 6.25},
                {"sqrt y", M_SQRT2},
                {"floor h", -3},
                {"ceil h", -2},
                {"round h", -3},
                {"sin x", 0.841470985},
                {"cos x", 0.540302306},
                {"tan x", 1.557407725},
                {"asin x", M_PI_2},
                {"acos x", 0},
                {"atan x", M_PI_4},
                {"atan2 x o", M_PI_2},
                {"exp x", M_E},
                {"ln y", M_LN2},
                {"not o", 1},
                {"not h", 0},
                {"compare h x", -1},
                {"compare x x", 0},
                {"mod x h", 1},
                {"mod h y", 1.5},
                {"and y z", 3},
                {"and o z", 0},
                {"or y z", 2},
                {"or o z", 3},
                {"and y z\nn not y\nb and n x\nr or q b", 3},
                {"and o z\nn not o\nb and n x\nr or q b", 1},
                {"rand x", 0.94426405},
                {"mix x y\nr rand q", 0.68052745}};
    for (size_t i = 0; i < ZS_COUNT(rows); i++) {
        char text[200];
        snprintf(text, sizeof text,
                 "# a model\r\n\r\nx var-x\ny var-y\nz var-z\nc const -2.5\nh mul x c\no const 0\nq %s\n",
                 rows[i].operation);
        assert_near(value_of(text, NULL), rows[i].expected, 1e-6);
    }
    assert_refused("x var-x\ny hypot x x", NULL, "scene.glsl:2: 'hypot' is not an opcode");
    assert_refused("x var-x\ny add x w", NULL, "scene.glsl:2: 'w' is not defined");
    assert_refused("x var-x\ny add x", NULL, "scene.glsl:2: add lacks an operand");
    assert_refused("x var-x\ny const 1,5", NULL, "scene.glsl:2: const needs a number");
    assert_refused("x var-x", "p.x", "a .vm file has no functions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pasted_and_foreign_text_is_read),
        cmocka_unit_test(names_of_later_versions_are_the_users),
        cmocka_unit_test(our_own_names_are_the_users_too),
        cmocka_unit_test(members_and_variables_may_share_other_names),
        cmocka_unit_test(constants_that_glslang_cannot_fold_are_taken),
        cmocka_unit_test(macros_expand_as_in_c),
        cmocka_unit_test(conditions_choose_one_branch),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(many_numbers_keep_their_values),
        cmocka_unit_test(includes_stay_within_their_folders),
        cmocka_unit_test(uniforms_of_every_kind_can_be_set),
        cmocka_unit_test(the_users_names_shadow_the_shape_library),
        cmocka_unit_test(library_nodes_carry_the_line_of_the_call),
        cmocka_unit_test(fidget_models_have_every_opcode),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
