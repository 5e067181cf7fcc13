// The inside of a shader.
#ifndef ZS_PASSES_SHADER_H
#define ZS_PASSES_SHADER_H

#include "base/pool.h"
#include "passes/code.h"
#include "passes/image.h"
#include "source/compute.h"
#include "source/uniforms.h"

#include <zeroset/shader.h>

// The channels are bindings 0 to 3.
enum { ZS_PASS_UNIFORMS = ZS_CHANNELS, ZS_PASS_TARGET, ZS_PASS_FAULTS, ZS_PASS_TABLE, ZS_PASS_BINDINGS };

// The block in head.glsl, as std140 lays it out.
typedef struct zs_pass_uniforms {
    float channel_resolutions[ZS_CHANNELS][4];
    uint32_t words[ZS_SHADERTOY_WORDS]; // of zs_shadertoy_uniforms
    int32_t two;
    uint32_t wants_floats;
} zs_pass_uniforms;

// The rows of the keyboard's texture.
enum { ZS_KEY_DOWN, ZS_KEY_PRESSED, ZS_KEY_TOGGLED, ZS_KEY_ROWS };
#define ZS_KEYS 256

typedef struct zs_input {
    zs_image image; // of media or the keyboard. Where the pass reads nothing, one black texel
    VkSampler sampler;
    float resolution[3];
    uint64_t fingerprint; // of the media
} zs_input;

// A compiled pass. Starts zeroed.
typedef struct zs_listing {
    zs_spirv spirv;
    zs_words table;
    zs_usage usage;
} zs_listing;

// One of the project's passes, at the same index.
typedef struct zs_pass_step {
    zs_listing listing;   // empty for a pass that the picture does not need
    zs_pipeline pipeline; // made at the first frame
    zs_buffer table;
    zs_input inputs[ZS_CHANNELS];
    zs_image targets[2]; // of a Buffer
    int latest;          // the target that was drawn last
    bool mipmaps;        // some channel reads its targets with them
    size_t piece_pixels;
} zs_pass_step;

struct zs_shader {
    zs_vulkan *vk;
    zs_pool *pool;
    zs_project *project;
    zs_pass_step steps[ZS_MAX_PASSES];
    ZS_ARRAY(zs_setting) settings; // each one's values and name are one block
    zs_pass_uniforms uniforms;
    uint8_t keys[ZS_KEY_ROWS][ZS_KEYS];
    bool keys_changed;

    zs_batch batch;
    zs_buffer uniform_buffer, faults, piece, host_piece;
    int width, height; // of the targets; 0 while they hold no frame
    float *canvas;     // the last picture, where the Image pass can discard
};

// Compiles one pass with the shader's settings, and sets `used[i]` where it has the uniform of setting i.
// The caller frees the listing, also on failure.
zs_status zs_step_compile(const zs_shader *shader, size_t pass, bool *used, zs_listing *listing,
                          zs_error *error);
void zs_listing_free(zs_listing *listing);

// The caller holds the device's lock for these.
zs_status zs_step_load_inputs(zs_shader *shader, size_t pass, zs_error *error);
zs_status zs_step_upload_keys(zs_shader *shader, size_t pass, zs_error *error);

static inline bool zs_step_reads(const zs_shader *shader, size_t pass, size_t channel, zs_channel_kind kind)
{
    return shader->steps[pass].listing.usage.channels >> channel & 1 &&
           shader->project->passes[pass].channels[channel].kind == kind;
}

#endif
