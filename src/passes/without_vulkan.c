// Whole shaders, in a build without Vulkan. None compiles, so the other functions are never reached.
#include "backend/gpu.h"

#include <zeroset/shader.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

zs_status zs_shader_compile(zs_context *context, const char *name, const char *text, size_t size,
                            const zs_field_options *options, zs_shader **shader, zs_error *error)
{
    *shader = NULL;
    return zs_gpu_open(false, NULL, error);
}

void zs_shader_destroy(zs_shader *shader) {}

#define NEVER_REACHED                                                                                        \
    {                                                                                                        \
        __builtin_trap();                                                                                    \
    }

// clang-format off
const char *zs_shader_device(const zs_shader *shader) NEVER_REACHED
bool zs_shader_has_feedback(const zs_shader *shader) NEVER_REACHED
bool zs_shader_is_animated(zs_shader *shader) NEVER_REACHED
uint64_t zs_shader_fingerprint(const zs_shader *shader) NEVER_REACHED
zs_status zs_shader_set_uniform(zs_shader *shader, const char *name, const double *values, size_t count,
                                zs_error *error) NEVER_REACHED
void zs_shader_set_key(zs_shader *shader, uint8_t code, bool down) NEVER_REACHED
zs_status zs_shader_render(zs_shader *shader, int width, int height, uint8_t *rgba,
                           zs_error *error) NEVER_REACHED
zs_status zs_shader_render_floats(zs_shader *shader, int width, int height, float *pixels,
                                  zs_error *error) NEVER_REACHED
void zs_shader_rewind(zs_shader *shader) NEVER_REACHED
