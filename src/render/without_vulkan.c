// In a build without Vulkan no GPU opens, so no pass goes to one.
#include "render/passes.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

size_t zs_gpu_shader_operations(const zs_scene *scene)
{
    return 0;
}

zs_status zs_pass_on_gpu(zs_gpu *gpu, const zs_canvas *canvas, const char *stage, zs_error *error)
{
    __builtin_trap();
}
