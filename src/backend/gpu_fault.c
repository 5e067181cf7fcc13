#include "backend/gpu_fault.h"

#include "base/error.h"
#include "graph/function.h"

bool zs_fault_line(const uint32_t *faults, uint32_t *line)
{
    uint32_t word = faults[faults[ZS_FAULT_ENDLESS] ? ZS_FAULT_ENDLESS : ZS_FAULT_CUT_SHORT];
    *line = word - 1;
    return word != 0;
}

zs_status zs_fault_report(const zs_vulkan *vk, const uint32_t *faults, zs_location at, zs_error *error)
{
    char place[sizeof error->message] = "";
    if (at.file)
        (void)snprintf(place, sizeof place, at.line > 0 ? "%s:%d: " : "%s: ", at.file, at.line);
    if (faults[ZS_FAULT_ENDLESS])
        return zs_fail(error, ZS_BAD_INPUT, "%sthis loop is still running after %d turns", place,
                       ZS_MAX_TURNS);
    return zs_fail(error, ZS_DEVICE_ERROR,
                   "%sa loop is endless, or longer than this Vulkan driver allows: %s cut it short", place,
                   vk->properties.deviceName);
}
