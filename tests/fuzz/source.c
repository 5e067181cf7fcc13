// Any text, through glslang and the search for its field, to values.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    zs_error error;
    try_field((const char *)bytes, size, &error);
    return 0;
}
