#include "support/support.h"

static zs_context *context;

static void destroy_context(void)
{
    zs_context_destroy(context);
}

zs_context *shared_context(void)
{
    if (!context) {
        zs_error error;
        zs_context_options options = zs_context_defaults();
        options.device = ZS_DEVICE_CPU;
        assert_ok(zs_context_create(&options, &context, &error));
        assert_int_equal(atexit(destroy_context), 0);
    }
    return context;
}

zs_field *compile_field(const char *text, const char *expression)
{
    zs_error error;
    zs_field *field = NULL;
    zs_field_options options = zs_field_defaults();
    options.expression = expression;
    assert_ok(zs_field_compile(shared_context(), "scene.glsl", text, strlen(text), &options, &field, &error));
    return field;
}

float value_at(const zs_field *field, float x, float y, float z)
{
    zs_error error;
    float value = 0;
    assert_ok(zs_field_values(field, (float[]){x, y, z}, 1, &value, &error));
    return value;
}
