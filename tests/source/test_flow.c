// Control flow. Each twin is C and GLSL at once, so the C compiler says what it means.
#include "base/memory.h"
#include "base/vector.h"
#include "field/field.h"
#include "source/compiler.h"
#include "source/sources.h"

#define TWIN(name, ...)                                                                                      \
    static float name##_in_c(float x, float y, float z)                                                      \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }                                                                                                        \
    static void name(void **state)                                                                           \
    {                                                                                                        \
        (void)state;                                                                                         \
        compare(name##_in_c, "float twin(float x, float y, float z) {" #__VA_ARGS__ "}");                    \
    }

static void compare(float (*in_c)(float, float, float), const char *text)
{
    enum { COUNT = 2000 };
    static float points[COUNT][3], values[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < 3 * (size_t)COUNT; i++)
        points[i / 3][i % 3] = (float)zs_random_between(&seed, -2, 2);
    zs_error error;
    zs_field *field = compile_field(text, "twin(p.x, p.y, p.z)");
    assert_ok(zs_field_values(field, points[0], COUNT, values, &error));
    for (size_t i = 0; i < COUNT; i++)
        assert_near(values[i], in_c(points[i][0], points[i][1], points[i][2]), 0);
    zs_field_destroy(field);
}

// clang-format off
TWIN(early_returns,
     if (x > 0.f) { if (y > 0.f) return z; z *= 2.f; } else if (z > 1.f) { return y; } else { y += 1.f; }
     if (y > z) { if (x > 1.f) { if (z > -1.f) return 7.f; } else { return 8.f; } }
     return x + y * z;)

TWIN(short_circuits,
     if ((x > 0.f && (z += 1.f) > 1.f) || (y += z) < 0.f) x = -x;
     return x > y ? (z -= 3.f) + x : y + z;)

TWIN(switches_fall_through,
     int k = 0;
     for (float t = -2.f; t < x; t += .5f) k++;
     switch (k) {
     case 1: y += 1.f; break;
     case 2: case 5: if (z > 0.f) return y; y *= 2.f; break;
     default: if (y > 0.f) break; y = z; break;
     case 7: return z;
     }
     return y + 10.f;)

TWIN(unrolled_exits,
     for (int i = 0; i < 12; i++) {
         x += .3f;
         if (x < y) continue;
         if (x > 2.5f) break;
         z += x;
         if (z > 3.f) return -z;
     }
     return x + z;)

TWIN(long_loops_with_both_exits,
     float sum = 0.f, late = 5.f;
     for (int i = 0; i < 500; i++) {
         x += .01f;
         if (i == 70) late = y;
         if (x < y) continue;
         if (x > 1.f) { sum = -sum; break; }
         sum += .02f;
         if (sum > 2.f + z) return x;
     }
     return sum + late;)

TWIN(nested_open_loops,
     float total = 0.f;
     while (x < 2.f) {
         float t = y;
         do { t += .04f; total += 1.f; if (t > 1.5f && z > 1.f) return total; } while (t < x);
         x += .05f;
     }
     return total + x;)

// For the points that skip it, this loop would never end.
TWIN(guarded_loop,
     if (x > .001f) while (x < 100.f) { x *= 1.1f; y += z; }
     return x + y;)

TWIN(values_rotate_through_a_loop,
     for (float t = x; t < 3.f; t += .03f) { float first = x; x = y; y = z; z = first; }
     return x + 2.f * y + 4.f * z;)

TWIN(switch_within_a_loop,
     for (int i = 0; i < 200 && x < 3.f; i++) {
         switch (i % 3) { case 0: x += .05f; continue; case 1: if (y > x) break; z += 1.f; break; default: y -= .01f; }
         z += y;
     }
     return z;)

TWIN(arrays_indexed_by_the_point,
     float a[5]; int k = 0;
     for (int i = 0; i < 5; i++) a[i] = y;
     for (float t = -2.f; t < x; t += .03f) { k = (k + 3) % 5; a[k] += z; }
     return a[k] - a[1] * 2.f;)
// clang-format on

static void cases_fall_into_an_earlier_default(void **state)
{
    (void)state;
    zs_field *field = compile_field(
        "float map(vec3 p) { float d;"
        "  switch (int(p.x)) { case 1: d += 1.; case 2: d += 2.; default: d += 4.; case 3: d += 8.; }"
        "  return d; }",
        NULL);
    const float expected[] = {12, 15, 14, 8};
    for (size_t i = 0; i < ZS_COUNT(expected); i++)
        assert_near(value_at(field, (float)i, 0, 0), expected[i], 0);
    zs_field_destroy(field);
}

static void variables_start_at_zero_in_each_turn(void **state)
{
    (void)state;
    assert_near(value_of("struct S { float a; };"
                         "float g;"
                         "float map(vec3 p) { float n;"
                         "  for (int i; i < 2; i++) { S s; float a[2], b = 1., c; struct T { int k; } t;"
                         "    for (int j; j < 3; j++) n += b;"
                         "    n += s.a++ + a[1]++ + c++ + float(t.k++); }"
                         "  return n + g; }",
                         NULL),
                6, 0);
    assert_near(value_of("struct S { float a; };"
                         "void once(int i, out S S, out highp float[2] b, out float c[2], out int) {"
                         "  if (i == 0) S.a = b[1] = c[1] = 5.; }"
                         "float map(vec3 p) { float n, b[2], c[2]; S s; int k;"
                         "  for (int i; i < 3; i++) { once(i, s, b, c, k); n += s.a + b[1] + c[1]; }"
                         "  return n; }",
                         NULL),
                15, 0);
}

static void a_branch_selects_on_its_own_condition(void **state)
{
    (void)state;
    zs_field *field =
        compile_field("float map(vec3 p) {\n"
                      "  if (p.x < 0.) { if (p.y < 0.) return 1.; return p.z; }\n"
                      "  for (int i = 0; i < 3; i++) { if (p.z < float(i)) break; p.y *= p.x; }\n"
                      "  return p.y; }",
                      NULL);
    assert_int_equal(count_operations(field, ZS_OP_SELECT), 5);
    assert_int_equal(count_operations(field, ZS_OP_AND) + count_operations(field, ZS_OP_OR), 0);
    const zs_function *function = function_of(field);
    assert_int_equal(zs_source_locate(field->source, function->lines[function->outputs[0]]).line, 2);
    zs_field_destroy(field);
}

static void a_large_union_is_unrolled_and_a_vast_one_is_not(void **state)
{
    (void)state;
    zs_field *field = compile_field("uniform int n = 1000;"
                                    "float map(vec3 p) { float d = 1e9;"
                                    "  for (int i = 0; i < n; i++) d = min(d, length(p - float(i)) - .5);"
                                    "  return d; }",
                                    NULL);
    assert_false(function_of(field)->has_loops);
    assert_near(value_at(field, 999, 999, 999), -0.5, 0);
    zs_error error;
    assert_ok(zs_field_set_uniform(field, "n", (double[]){100000}, 1, &error));
    assert_true(function_of(field)->has_loops);
    assert_near(value_at(field, 99999, 99999, 99999), -0.5, 0);
    assert_ok(zs_field_set_uniform(field, "n", (double[]){0}, 1, &error));
    assert_near(value_at(field, 0, 0, 0), 1e9, 0);
    zs_field_destroy(field);
}

static void only_uniforms_that_decide_a_count_are_pinned(void **state)
{
    (void)state;
    zs_field *field = compile_field("float map(vec3 p) {"
                                    "  for (int i = min(iFrame, 0); i < 4 && p.x < 9.; i++) p.x += iTime;"
                                    "  return p.x; }",
                                    NULL);
    assert_false(function_of(field)->has_loops);
    assert_int_equal(count_operations(field, ZS_OP_UNIFORM), 1);
    zs_field_destroy(field);
}

static void an_endless_loop_is_refused_at_its_line(void **state)
{
    (void)state;
    assert_refused("float map(vec3 p) {\n\nwhile (true)\n p.x += 1.;\nreturn p.x; }", NULL,
                   "scene.glsl:3: this loop never ends");
    zs_field *field =
        compile_field("float map(vec3 p) {\nwhile (p.x > 0.)\n p.x += 1.;\nreturn p.x; }", NULL);
    zs_error error;
    float value;
    assert_int_equal(zs_field_values(field, (float[]){1, 0, 0}, 1, &value, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "scene.glsl:2");
    zs_field_destroy(field);
}

static void deep_nests_of_loops_are_rolled(void **state)
{
    (void)state;
    char *text =
        repeated("float map(vec3 p) { float d = 0.;",
                 "for (int i = 0; i < int(@ < 3 ? p.y : p.x); i++, d += .5)", 20, "d++; return d; }");
    assert_near(value_of(text, NULL), 8 + .5 * (2 + 4 + 18 * 8), 0);
    free(text);
}

static void doubled(void *user, zs_graph *graph, const zs_ref *arguments, zs_ref *results)
{
    (void)user;
    results[0] = ZS_OP2(graph, ADD, arguments[1], arguments[1]);
}

static void a_module_runs_with_hooks_and_keeps_marked_loops(void **state)
{
    (void)state;
    zs_error error;
    zs_spirv spirv;
    assert_ok(zs_glsl_compile(
        "#version 440\n#extension GL_EXT_control_flow_attributes : require\n"
        "struct Pair { float a; int n; };"
        "float hook(vec2 v) { return 0.; }"
        "Pair run(Pair p) { [[dont_unroll]] for (; p.n < 3; p.n++) p.a = hook(vec2(0, p.a)); return p; }"
        "void main() {}",
        ZS_STAGE_SYMBOLIC, &spirv, &error));
    zs_module *module;
    assert_ok(zs_module_create(spirv.words, spirv.count, &module, &error));
    zs_graph *graph = zs_graph_create();
    assert_non_null(graph);
    zs_ref arguments[] = {zs_graph_input(graph, 0), zs_graph_int(graph, 0)}, results[2];
    assert_ok(zs_module_call(
        module, graph, &(zs_invocation){"run", arguments, results, &(zs_hook){"hook", doubled, NULL}, 1},
        &error));
    zs_function *function;
    zs_program *program;
    assert_ok(zs_graph_finish(graph, results, 1, &function, &error));
    assert_true(function->has_loops);
    assert_ok(zs_program_create(function, NULL, &program, &error));
    float value;
    assert_ok(zs_context_run_rows(shared_context(), NULL, program, (float[]){1.5f, 0, 0}, &value, 1, &error));
    assert_near(value, 12, 0);
    zs_program_release(program);
    zs_graph_destroy(graph);
    zs_module_destroy(module);
    free(spirv.words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(early_returns),
        cmocka_unit_test(short_circuits),
        cmocka_unit_test(switches_fall_through),
        cmocka_unit_test(unrolled_exits),
        cmocka_unit_test(long_loops_with_both_exits),
        cmocka_unit_test(nested_open_loops),
        cmocka_unit_test(guarded_loop),
        cmocka_unit_test(values_rotate_through_a_loop),
        cmocka_unit_test(switch_within_a_loop),
        cmocka_unit_test(arrays_indexed_by_the_point),
        cmocka_unit_test(cases_fall_into_an_earlier_default),
        cmocka_unit_test(variables_start_at_zero_in_each_turn),
        cmocka_unit_test(a_branch_selects_on_its_own_condition),
        cmocka_unit_test(a_large_union_is_unrolled_and_a_vast_one_is_not),
        cmocka_unit_test(only_uniforms_that_decide_a_count_are_pinned),
        cmocka_unit_test(an_endless_loop_is_refused_at_its_line),
        cmocka_unit_test(deep_nests_of_loops_are_rolled),
        cmocka_unit_test(a_module_runs_with_hooks_and_keeps_marked_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
