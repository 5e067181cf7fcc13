#include "source/sources.h"

#include "field/field.h"

#include <string.h>

float value_of(const char *text, const char *expression)
{
    zs_field *field = compile_field(text, expression);
    float value = value_at(field, 1, 2, 3);
    zs_field_destroy(field);
    return value;
}

zs_field *compile_with(const char *text, const zs_field_options *options)
{
    zs_error error;
    zs_field *field = NULL;
    assert_ok(zs_field_compile(shared_context(), "scene.glsl", text, strlen(text), options, &field, &error));
    return field;
}

const char *refusal_with(const char *text, const zs_field_options *options)
{
    static zs_error error;
    zs_field *field = NULL;
    assert_int_equal(
        zs_field_compile(shared_context(), "scene.glsl", text, strlen(text), options, &field, &error),
        ZS_BAD_INPUT);
    return error.message;
}

const char *refusal(const char *text, const char *expression)
{
    return refusal_with(text, &(zs_field_options){.expression = expression});
}

const zs_function *function_of(const zs_field *field)
{
    return field->value.general;
}

size_t count_operations(const zs_field *field, zs_op op)
{
    size_t count = 0;
    for (uint32_t i = 0; i < function_of(field)->count; i++)
        count += function_of(field)->nodes[i].op == op;
    return count;
}

char *repeated(const char *start, const char *middle, int count, const char *end)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    fputs(start, stream);
    for (int i = 0; i < count; i++)
        for (const char *at = middle; *at; at++) {
            if (*at == '@' || *at == '$')
                fprintf(stream, "%d", i + (*at == '$'));
            else
                fputc(*at, stream);
        }
    fputs(end, stream);
    assert_int_equal(fclose(stream), 0);
    return text;
}
