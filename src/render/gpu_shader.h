// The renderer's compute shader for a scene: shaders/gpu.comp, with the field in it.
#ifndef ZS_RENDER_GPU_SHADER_H
#define ZS_RENDER_GPU_SHADER_H

#include "backend/vulkan.h"
#include "render/scene.h"

typedef enum zs_gpu_binding {
    ZS_GPU_WORDS,
    ZS_GPU_PLAN,
    ZS_GPU_TABLE,
    ZS_GPU_GRID,
    ZS_GPU_RESULTS,
    ZS_GPU_FAULTS,
    ZS_GPU_BINDINGS
} zs_gpu_binding;

// A small field is compiled whole. A large one would take the driver minutes and lose its pruning, so the
// shader interprets the tape that the CPU has pruned for each cube.
bool zs_gpu_shader_interprets(const zs_scene *scene);

// Scenes with the same key share a shader, whatever their camera and uniforms. `slots` is the interpreter's
// room.
uint64_t zs_gpu_shader_key(const zs_scene *scene, uint32_t slots);

// `*table` is what belongs in ZS_GPU_TABLE, or NULL; the caller releases it, also on failure.
zs_status zs_gpu_shader_create(const zs_vulkan *vk, const zs_scene *scene, uint32_t slots,
                               zs_pipeline *pipeline, zs_table **table, zs_error *error);

#endif
