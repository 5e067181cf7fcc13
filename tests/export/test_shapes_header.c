// Calls every function of <zeroset/shapes.h>, and the same function in GLSL, with the same arguments.
#include "base/vector.h"
#include "export/compile.h"
#include "shapes/example.h"

#include <zeroset/export.h>

#define POINTS 50

// The first parameter takes the point, and the others take numbers that differ from one another.
static void write_call(FILE *stream, const zs_shape *shape, bool c)
{
    static const char *const coordinates[] = {"p.x", "p.y", "p.z"};
    fprintf(stream, "%s%s(", c ? "zs_" : "", c ? shape->unique_name : shape->name);
    int numbers = 0;
    const char *first = strchr(shape->signature, '(');
    for (const char *at = first; at; at = strchr(at + 1, ',')) {
        const char *type = at + strspn(at, "(, ");
        int size = *type == 'v' ? type[3] - '0' : 1;
        fputs(at == first ? "" : ", ", stream);
        if (size > 1)
            fprintf(stream, "%s%.*s", c ? "zs_" : "", c ? size : 4, c ? "xyzw" : type);
        for (int i = 0; i < size; i++) {
            fputs(i ? ", " : "(", stream);
            if (at == first)
                fputs(coordinates[i], stream);
            else if (*type == 'i')
                fputs("5", stream);
            else
                fprintf(stream, "%.2ff", .2 + fmod(.37 * ++numbers, .7));
        }
        fputc(')', stream);
    }
    fputc(')', stream);
}

// A vector's components get different weights.
static void write_value(FILE *stream, const zs_shape *shape, bool c)
{
    int size = *shape->signature == 'v' ? shape->signature[3] - '0' : 0;
    if (!size)
        write_call(stream, shape, c);
    for (int i = 0; i < size; i++) {
        fprintf(stream, " + %d.f * ", i + 1);
        write_call(stream, shape, c);
        fprintf(stream, ".%c", "xyzw"[i]);
    }
}

static void write_caller(const zs_catalog *catalog)
{
    zs_error error;
    FILE *stream = fopen("shapes.h", "w");
    assert_non_null(stream);
    assert_ok(zs_export_shapes(stream, &error));
    assert_int_equal(fclose(stream), 0);

    stream = fopen("caller.c", "w");
    assert_non_null(stream);
    fputs("#include \"shapes.h\"\n#include \"shapes.h\"\n"
          "float call(int shape, const float *at)\n{\nzs_float3 p = {at[0], at[1], at[2]};\n",
          stream);
    for (size_t i = 0; i < catalog->count; i++) {
        fprintf(stream, "if (shape == %zu) return ", i);
        write_value(stream, &catalog->shapes[i], true);
        fputs(";\n", stream);
    }
    fputs("return NAN;\n}\n", stream);
    assert_int_equal(fclose(stream), 0);
}

static void agrees_with_the_glsl(void **state)
{
    (void)state;
    const zs_catalog *catalog = shared_catalog();
    write_caller(catalog);
    float (*call)(int, const float *), points[POINTS][3], values[POINTS];
    find_symbol(compile_strictly("caller.c", "-O0"), "call", &call);

    uint64_t random = 3;
    for (size_t i = 0; i < catalog->count; i++) {
        char expression[1024];
        FILE *stream = fmemopen(expression, sizeof expression, "w");
        assert_non_null(stream);
        write_value(stream, &catalog->shapes[i], false);
        fclose(stream);

        zs_error error;
        zs_field *field = compile_field(catalog->shapes[i].scene, expression);
        example_points(*points, POINTS, &random);
        assert_ok(zs_field_values(field, *points, POINTS, values, &error));
        zs_field_destroy(field);
        for (int j = 0; j < POINTS; j++) {
            float value = call((int)i, points[j]);
            if (!(fabsf(value - values[j]) < 1e-5f))
                fail_msg("%s is %g in C and %g in GLSL", expression, (double)value, (double)values[j]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_glsl)};
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
