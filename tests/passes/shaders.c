#include "passes/shaders.h"

#include <math.h>
#include <string.h>

static zs_context *context;

int shaders_enter(void **state)
{
    zs_error error;
    assert_ok(zs_context_create(NULL, &context, &error));
    return scratch_enter(state);
}

int shaders_leave(void **state)
{
    zs_context_destroy(context);
    return scratch_leave(state);
}

zs_context *shaders_context(void)
{
    return context;
}

zs_status try_shader(const char *text, zs_shader **shader, zs_error *error)
{
    zs_field_options options = zs_field_defaults();
    options.media = ".";
    return zs_shader_compile(context, "scene.glsl", text, strlen(text), &options, shader, error);
}

zs_shader *compile_shader(const char *text)
{
    zs_error error;
    zs_shader *shader = NULL;
    assert_ok(try_shader(text, &shader, &error));
    return shader;
}

void check_pixel(zs_shader *shader, float red, float green, float blue, const char *file, int line)
{
    zs_error error;
    float pixel[4], wanted[4] = {red, green, blue, 1};
    assert_ok(zs_shader_render_floats(shader, 1, 1, pixel, &error));
    for (int i = 0; i < 4; i++)
        check_near(pixel[i], wanted[i], 1e-5 * fabsf(wanted[i]), file, line);
}
