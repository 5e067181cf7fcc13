// A function as a SPIR-V compute shader, with one invocation for each point.
#ifndef ZS_BACKEND_GPU_KERNEL_H
#define ZS_BACKEND_GPU_KERNEL_H

#include "backend/gpu_fault.h"
#include "backend/words.h"
#include "graph/function.h"

#define ZS_KERNEL_GROUP 64

// Each binding is an array of words.
enum {
    ZS_KERNEL_INPUTS,
    ZS_KERNEL_OUTPUTS,
    ZS_KERNEL_UNIFORMS,
    ZS_KERNEL_TABLE,
    ZS_KERNEL_FAULTS,
    ZS_KERNEL_BINDINGS
};

// The push constants.
enum { ZS_KERNEL_COUNT, ZS_KERNEL_STRIDE };

// The caller frees `spirv->items`, also on failure.
zs_status zs_kernel_write(const zs_vulkan *vk, const zs_function *function, zs_words *spirv, zs_error *error);

#endif
