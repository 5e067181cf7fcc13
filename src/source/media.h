// The pictures behind channels.
#ifndef ZS_SOURCE_MEDIA_H
#define ZS_SOURCE_MEDIA_H

#include "source/project.h"

// Red, green, blue and alpha bytes, already flipped as the channel asks: the first row is at v = 0.
typedef struct zs_media {
    uint8_t *texels; // released with free()
    uint32_t width, height;
    uint32_t layers; // 1; the faces +x, -x, +y, -y, +z, -z of a cube map; or a volume's depth
} zs_media;

// Reads a ZS_CHANNEL_MEDIA channel. Where it has no file, or is ZS_CHANNEL_UNSUPPORTED, the result is
// ZS_BAD_INPUT, and the message names the pass, the channel and the remedy.
zs_status zs_media_load(const zs_project *project, size_t pass, size_t channel, zs_media *media,
                        zs_error *error);

// Turns it into its next mipmap level. False where it is the last.
bool zs_media_halve(zs_media *media, const zs_channel *channel);

#endif
