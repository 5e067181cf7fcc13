// Points as text, and single numbers against the C library's reading of them.
#include "formats/number.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    // Lines that end in a carriage return alone take the reader's general path.
    char *other = strndup((const char *)bytes, size);
    for (char *at = other; (at = strchr(at, '\n'));)
        *at = '\r';
    uint64_t digest = try_points("", bytes, size);
    require(strlen(other) < size || digest == try_points("", (const uint8_t *)other, size));
    free(other);

    char cell[64] = "", *end;
    memcpy(cell, bytes, size < sizeof cell ? size : sizeof cell - 1);
    cell[strspn(cell, "0123456789+-.eE")] = 0;
    float value, expected = (float)strtod(cell, &end);
    bool parsed = zs_float_parse(cell, cell + strlen(cell), '.', &value);
    require(parsed == (end > cell && !*end));
    require(!parsed || value == expected);
    return 0;
}
