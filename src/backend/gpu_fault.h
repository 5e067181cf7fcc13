// How a shader tells the host that a loop did not run as written.
#ifndef ZS_BACKEND_GPU_FAULT_H
#define ZS_BACKEND_GPU_FAULT_H

#include "backend/vulkan.h"
#include "source/files.h"

// A word for each kind. It starts at zero, and takes one more than the line of a loop at fault.
enum { ZS_FAULT_ENDLESS, ZS_FAULT_CUT_SHORT, ZS_FAULT_KINDS };

// Whether there is a fault, and its line.
bool zs_fault_line(const uint32_t *faults, uint32_t *line);

// Fails with a message about that fault. `at` may lack its line, or its file too.
zs_status zs_fault_report(const zs_vulkan *vk, const uint32_t *faults, zs_location at, zs_error *error);

#endif
