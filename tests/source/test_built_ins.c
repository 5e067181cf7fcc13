// Operators and built-ins on values that only the point gives, so that glslang folds none of them.
#include "base/memory.h"
#include "source/sources.h"

#include <math.h>

typedef struct row {
    const char *expression; // at p = (1, 2, 3)
    double expected;
} row;

static void check(const char *text, const row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float value = value_of(text, rows[i].expression);
        if (!(fabs(value - rows[i].expected) <= 2e-6 * fmax(1, fabs(rows[i].expected))))
            fail_msg("%s is %.9g, not %.9g", rows[i].expression, (double)value, rows[i].expected);
    }
}

#define CHECK(text, ...) check(text, (row[]){__VA_ARGS__}, ZS_COUNT(((row[]){__VA_ARGS__})))

static void functions_of_floats(void **state)
{
    (void)state;
    CHECK("", {"tan(p.x)", tan(1)}, {"asin(p.x / 3.)", asin(1. / 3)}, {"acos(-p.x / 3.)", acos(-1. / 3)},
          {"atan(p.y)", atan(2)}, {"atan(-p.y, -p.z)", atan2(-2, -3)}, {"sinh(p.y)", sinh(2)},
          {"cosh(p.y)", cosh(2)}, {"tanh(-p.x)", tanh(-1)}, {"tanh(p.x * 1e3)", 1},
          {"asinh(-p.z)", asinh(-3)}, {"acosh(p.z)", acosh(3)}, {"atanh(p.x / 4.)", atanh(.25)},
          {"exp(p.y)", exp(2)}, {"log(p.z)", log(3)}, {"pow(p.z, p.y / 5.)", pow(3, .4)},
          {"inversesqrt(p.z)", 1 / sqrt(3)}, {"degrees(p.x)", 180 / M_PI}, {"radians(p.z * 60.)", M_PI},
          {"ceil(-p.z / 2.)", -1}, {"roundEven(p.y + .5)", 2}, {"trunc(-p.z / 2.)", -1},
          {"fract(-p.x / 4.)", .75}, {"sign(-p.y) + 4. * sign(p.x - 1.)", -1}, {"step(p.x, 1.)", 1},
          {"clamp(p.z, 0., p.y)", 2}, {"mix(p.y, p.z, p.x / 4.)", 2.25}, {"mix(2., 5., p.y)", 8},
          {"smoothstep(0., 4., p.x)", 5. / 32},
          {"float(isnan(sqrt(-p.x))) + 2. * float(isinf(p.x / (p.y - 2.)))", 3});
    // Where a step on the way could overflow.
    CHECK("", {"asinh(-2e20 * p.x)", asinh(-2e20)}, {"asinh(3e38 * p.x)", asinh(3e38)},
          {"asinh(p.x - 1.)", 0}, {"acosh(3e38 * p.x)", acosh(3e38)}, {"acosh(p.x)", 0},
          {"float(isnan(acosh(-1e9 * p.x)))", 1}, {"log(-sinh(-89. * p.x))", 89 - M_LN2},
          {"log(cosh(89. * p.x))", 89 - M_LN2}, {"log2(ldexp(p.x / 4., int(p.y) * 64))", 126});
}

static void what_shadertoy_makes_of_the_undefined(void **state)
{
    (void)state;
    CHECK("const float a[3] = float[](4., 5., 6.);", {"pow(-p.y, 3.)", -8}, {"pow(-p.y, -2.)", .25},
          {"pow(p.x - 1., 0.)", 1}, {"mod(-p.x, p.z)", 2}, {"mod(p.z, -2.)", -1},
          {"mod(p, vec3(2, 0, 0)).z", 3}, {"smoothstep(4., 0., p.x)", 27. / 32}, {"min(sqrt(-p.x), p.y)", 2},
          {"max(p.y, sqrt(-p.x))", 2}, {"mix(1e10, p.y / 8., p.x)", .25},
          {"a[int(p.z * 9.)] + a[-int(p.z)]", 10}, {"p[int(p.z) + 4]", 3}, {"fwidth(p.x) + dFdx(p.y)", 0},
          {"float(-7 * int(p.x) % 3)", -1});
}

static void integers(void **state)
{
    (void)state;
    CHECK("", {"float(-7 / int(p.y))", -3}, {"float(-7 / -int(p.y))", 3},
          {"float(4000000001u / uint(p.z) - 1333333330u)", 3}, {"float(4000000001u % uint(p.z))", 2},
          {"float(int(p.z) * 5 % 4)", 3}, {"float(-int(p.z) >> 1)", -2}, {"float(uint(-int(p.z)) >> 30)", 3},
          {"float(~int(p.x) & 7 | 8 ^ int(p.x) << 4)", 30}, {"float(uint(-int(p.x)) > 5u)", 1},
          {"float(min(uint(-int(p.x)), 5u))", 5}, {"float(max(uint(p.x), 4000000000u))", 4e9},
          {"float(clamp(-int(p.z), -2, 9) + abs(-int(p.y)) * sign(-int(p.z)))", -4},
          {"float(floatBitsToInt(p.x))", 0x3f800000}, {"uintBitsToFloat(uint(p.x) << 30)", 2},
          {"float((p.x < 2.) ^^ (p.y < 3.))", 0},
          {"float(p == vec3(1, 2, 3)) + 2. * float(any(not(lessThan(p, vec3(3)))))", 3});
}

static void packing(void **state)
{
    (void)state;
    CHECK("", {"float(packHalf2x16(vec2(-p.z, 0)))", 0xc200},
          {"float(packHalf2x16(vec2(0, p.x / 3.)) >> 16)", 0x3555},
          {"float(packHalf2x16(vec2(p.x * 1e6, 0)))", 0x7c00},
          {"float(packHalf2x16(vec2(p.z * exp2(-24.), 0)))", 3},
          {"unpackHalf2x16(uint(p.x) * 0xc2003555u).y", -3}, {"unpackHalf2x16(uint(p.z)).x * exp2(24.)", 3},
          {"float(packUnorm2x16(vec2(p.x / 5., -p.x)))", 13107},
          {"float(packSnorm2x16(vec2(-p.z, 0)))", 0x8001}, {"unpackUnorm2x16(uint(p.x) * 0xffff0000u).y", 1},
          {"unpackSnorm2x16(uint(p.x) * 0x8000u).x", -1});
}

static void vectors_and_matrices(void **state)
{
    (void)state;
    CHECK("mat3 m(vec3 p) { return mat3(p, p.zxy, 0, 1, 5); }"
          "mat4 n(vec3 p) { return mat4(p, 1, p.yzx, 0, 2, p, 0, 0, 1, 4); }"
          "float parts(float x) { float whole, rest = modf(x, whole); return 10. * whole - rest; }",
          {"length(p)", sqrt(14)}, {"length(-p.y)", 2}, {"distance(p, p.zyx)", sqrt(8)},
          {"normalize(p).y", 2 / sqrt(14)}, {"cross(p, p.zyx).y", 8}, {"reflect(p, vec3(0, 1, 0)).y", -2},
          {"faceforward(p, p, p).z", -3},
          {"refract(vec3(.6, -.8, 0) * p.x, vec3(0, 1, 0), .5).y", -sqrt(.91)},
          {"length(refract(vec3(.6, -.8, 0) * p.x, vec3(0, 1, 0), 2.))", 0}, {"(m(p) * p).x", 7},
          {"(p * m(p)).y", 11}, {"(m(p) * m(p))[2][0]", 3}, {"(mat3x2(p, p.zyx) * p).y", 11},
          {"(p.xy * mat3x2(p, p.zyx)).z", 4}, {"transpose(mat3x2(p, p.zyx))[1][2]", 1},
          {"outerProduct(p, p.zy)[1][2]", 6}, {"matrixCompMult(m(p), m(p))[2][2]", 25},
          {"determinant(m(p))", -18}, {"inverse(mat2(p, 4))[1][0]", 1.5},
          {"(inverse(m(p)) * (m(p) * p)).y", 2}, {"(inverse(n(p)) * (n(p) * p.xyzz)).z", 3},
          {"m(p)[int(p.x)][int(p.y)]", 2}, {"parts(-p.z * 1.25)", -29.25});
}

static void a_mix_by_steps_is_one_select(void **state)
{
    (void)state;
    zs_field *field = compile_field("", "mix(sqrt(p.x), p.y, step(0., p.x) * step(p.z, 1.))");
    assert_int_equal(count_operations(field, ZS_OP_SELECT), 1);
    assert_int_equal(count_operations(field, ZS_OP_MUL), 0);
    zs_field_destroy(field);
}

static void a_long_constant_array_is_a_table(void **state)
{
    (void)state;
    char *text = repeated("const vec2 a[] = vec2[](", "vec2(@, $), ", 99, "vec2(-1));");
    zs_field *field = compile_field(text, "a[int(p.x)].y + a[int(p.y)].y");
    assert_int_equal(count_operations(field, ZS_OP_LOAD), 2);
    assert_int_equal(function_of(field)->table->count, 100);
    assert_near(value_at(field, 41, 500, 0), 41, 0);
    zs_field_destroy(field);
    free(text);
}

static void what_a_field_cannot_use_is_refused_at_its_line(void **state)
{
    (void)state;
    assert_refused("float map(vec3 p) {\nreturn float(bitCount(int(p.x))); }", NULL,
                   "scene.glsl:2: a distance function can use only");
    assert_refused("float map(vec3 p) {\nif (p.x > 0.)\ndiscard; return 1.; }", NULL,
                   "scene.glsl:3: `discard`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_floats),
        cmocka_unit_test(what_shadertoy_makes_of_the_undefined),
        cmocka_unit_test(integers),
        cmocka_unit_test(packing),
        cmocka_unit_test(vectors_and_matrices),
        cmocka_unit_test(a_mix_by_steps_is_one_select),
        cmocka_unit_test(a_long_constant_array_is_a_table),
        cmocka_unit_test(what_a_field_cannot_use_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
