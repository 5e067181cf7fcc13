#include "base/stream.h"

#include "base/memory.h"

#include <string.h>

typedef struct sink {
    ZS_ARRAY(char) bytes;
    char **text;
    size_t *size;
    bool failed;
} sink;

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    sink *to = cookie;
    to->failed = to->failed || !ZS_RESERVE(to->bytes, to->bytes.count + size + 1);
    if (to->failed)
        return 0;
    memcpy(to->bytes.items + to->bytes.count, bytes, size);
    to->bytes.count += size;
    to->bytes.items[to->bytes.count] = 0;
    *to->text = to->bytes.items;
    *to->size = to->bytes.count;
    return (ssize_t)size;
}

static int finish(void *cookie)
{
    sink *to = cookie;
    append(to, "", 0);
    int result = to->failed ? EOF : 0;
    free(to);
    return result;
}

FILE *zs_memory_stream(char **text, size_t *size)
{
    *text = NULL;
    *size = 0;
    sink *to = calloc(1, sizeof *to);
    FILE *stream =
        to ? fopencookie(to, "w", (cookie_io_functions_t){.write = append, .close = finish}) : NULL;
    if (stream)
        *to = (sink){.text = text, .size = size};
    else
        free(to);
    return stream;
}
