// Text that is printed into memory.
#ifndef ZS_BASE_STREAM_H
#define ZS_BASE_STREAM_H

#include <stdio.h>

// As open_memstream(), which drops characters without a sign when memory runs out. Here fclose() then fails.
// The caller frees `*text`, also after a failure.
FILE *zs_memory_stream(char **text, size_t *size);

#endif
