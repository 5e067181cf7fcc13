// What follows the magic of a .npy file.
#include "formats/points.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_points(ZS_NPY_MAGIC, bytes, size);
    return 0;
}
