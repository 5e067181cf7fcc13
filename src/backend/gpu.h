// Functions run as Vulkan compute.
#ifndef ZS_BACKEND_GPU_H
#define ZS_BACKEND_GPU_H

#include "base/pool.h"
#include "graph/function.h"

// Threads may share it: their runs take turns.
typedef struct zs_gpu zs_gpu;

struct zs_source;

// Takes the fastest device there is, or with `software` one that is a CPU underneath. ZS_DEVICE_ERROR where
// there is no loader or no such device.
zs_status zs_gpu_open(bool software, zs_gpu **gpu, zs_error *error);
void zs_gpu_close(zs_gpu *gpu);

const char *zs_gpu_name(const zs_gpu *gpu);

// Whether the device is a CPU underneath, as lavapipe is.
bool zs_gpu_is_software(const zs_gpu *gpu);

// The device itself, for whole shaders.
struct zs_vulkan *zs_gpu_vulkan(zs_gpu *gpu);

// What the renderer keeps on the device between pictures. It is used under the device's lock.
typedef struct zs_gpu_attachment {
    void *state;
    void (*release)(struct zs_vulkan *vk, void *state);
} zs_gpu_attachment;

zs_gpu_attachment *zs_gpu_attached(zs_gpu *gpu);

typedef struct zs_gpu_job {
    const zs_function *function; // compiled once, and found again by its content
    const uint32_t *uniforms;    // function->uniform_count words
    const float *inputs;         // `input_stride` floats for each point
    size_t input_stride;
    void *outputs; // function->output_count words for each point
    size_t count;
    const struct zs_source *source; // names the line of a loop that passes the cap; may be NULL
    zs_pool *pool;                  // for progress and cancellation
    const char *stage;
} zs_gpu_job;

zs_status zs_gpu_run(zs_gpu *gpu, const zs_gpu_job *job, zs_error *error);

#endif
