// A shader as Shadertoy holds it: passes and their channels. Plain GLSL is one Image pass.
#ifndef ZS_SOURCE_PROJECT_H
#define ZS_SOURCE_PROJECT_H

#include "source/files.h"

#include <zeroset/field.h>

#define ZS_CHANNELS 4
#define ZS_MAX_PASSES 6 // four Buffers, Cube A and Image

typedef enum zs_channel_kind {
    ZS_CHANNEL_NONE,       // nothing is bound: reads give (0, 0, 0, 1)
    ZS_CHANNEL_MEDIA,      // a file; see zs_media_load()
    ZS_CHANNEL_BUFFER,     // the output of `pass`
    ZS_CHANNEL_KEYBOARD,   // 256 by 3, and zero while no key is down
    ZS_CHANNEL_UNSUPPORTED // video, sound, a webcam or a Cube pass
} zs_channel_kind;

typedef enum zs_sampler_type { ZS_SAMPLER_2D, ZS_SAMPLER_CUBE, ZS_SAMPLER_3D } zs_sampler_type;
typedef enum zs_filter { ZS_FILTER_NEAREST, ZS_FILTER_LINEAR, ZS_FILTER_MIPMAP } zs_filter;

static inline const char *zs_sampler_name(zs_sampler_type type)
{
    return type == ZS_SAMPLER_2D ? "sampler2D" : type == ZS_SAMPLER_CUBE ? "samplerCube" : "sampler3D";
}

typedef struct zs_channel {
    zs_channel_kind kind;
    zs_sampler_type type;
    zs_filter filter;
    bool repeat, flip, srgb;
    bool red_only; // green and blue read 0, and alpha 1
    size_t pass;
    const char *what; // the site's word for it, such as "video"
    const char *name; // the site's path of the media; NULL in plain GLSL
    const char *path; // the file that the user gave for this channel, or NULL
} zs_channel;

typedef enum zs_pass_kind { ZS_PASS_BUFFER, ZS_PASS_CUBE, ZS_PASS_IMAGE } zs_pass_kind;

typedef struct zs_pass {
    zs_pass_kind kind;
    const char *name; // "Image", "Buffer A"...
    const zs_file *file;
    zs_channel channels[ZS_CHANNELS];
} zs_pass;

typedef struct zs_project {
    zs_files files;
    const char *name;
    const char *media;             // the folder, or NULL
    const zs_file *common;         // or NULL
    zs_pass passes[ZS_MAX_PASSES]; // in the order in which they run, so Image is last. No Sound pass
    size_t pass_count;
    bool from_site;      // it was JSON
    bool channels_known; // their types; see zs_script_compile()
} zs_project;

// GLSL or either form of JSON, told apart by content. It copies what it needs of its arguments. Of the
// options it reads the include paths, the channels and the media folder. In plain GLSL every channel is
// ZS_CHANNEL_MEDIA, since nothing says what was bound.
zs_status zs_project_create(const char *name, const char *text, size_t size, const zs_field_options *options,
                            zs_project **project, zs_error *error);
void zs_project_destroy(zs_project *project);

#endif
