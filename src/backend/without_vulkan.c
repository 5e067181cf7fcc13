// The GPU, in a build without Vulkan. None opens, so the other functions are never reached.
#include "backend/gpu.h"
#include "base/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

zs_status zs_gpu_open(bool software, zs_gpu **gpu, zs_error *error)
{
    return zs_fail(error, ZS_DEVICE_ERROR, "no Vulkan device: this zeroset was built without Vulkan");
}

void zs_gpu_close(zs_gpu *gpu) {}

bool zs_gpu_is_software(const zs_gpu *gpu)
{
    __builtin_trap();
}

zs_status zs_gpu_run(zs_gpu *gpu, const zs_gpu_job *job, zs_error *error)
{
    __builtin_trap();
}
