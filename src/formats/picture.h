// Reading PNG and JPEG pictures, and what their bytes stand for.
#ifndef ZS_FORMATS_PICTURE_H
#define ZS_FORMATS_PICTURE_H

#include <zeroset/core.h>

typedef struct zs_picture {
    uint8_t *rgba; // top row first; released with free()
    uint32_t width, height;
} zs_picture;

// The samples come as the file holds them, with no gamma or colour profile applied. `name` is for messages.
zs_status zs_picture_decode(const char *name, const uint8_t *bytes, size_t size, zs_picture *picture,
                            zs_error *error);

// Levels run from 0 to 1.
float zs_srgb_to_linear(uint8_t byte);
float zs_linear_to_srgb(float level);

#endif
