// Fidget's .vm, through to values.
#include "source/vm.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    zs_error error;
    char *text = strndup((const char *)bytes, size);
    if (zs_vm_recognize(text))
        try_field((const char *)bytes, size, &error);
    free(text);
    return 0;
}
