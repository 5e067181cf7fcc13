// A whole Shadertoy shader: mainImage with its Common and Buffer passes and its media, run on a Vulkan
// device.
//
// Thread safety: one thread at a time uses a shader. Shaders that share a context take turns on its device.
#ifndef ZEROSET_SHADER_H
#define ZEROSET_SHADER_H

#include <zeroset/field.h>

typedef struct zs_shader zs_shader;

// Whether the text is a shader with a mainImage. False also where it is too faulty to tell.
ZS_API bool zs_shader_detect(const char *name, const char *text, size_t size,
                             const zs_field_options *options);

// Compiles GLSL, or either form of Shadertoy's JSON. Of the options (NULL: the defaults) it reads the include
// paths, the channels and the media folder. Media that the picture reads and that are missing are
// ZS_BAD_INPUT. The context outlives the shader.
ZS_API zs_status zs_shader_compile(zs_context *context, const char *name, const char *text, size_t size,
                                   const zs_field_options *options, zs_shader **shader, zs_error *error);

// Reads a file and compiles it.
ZS_API zs_status zs_shader_load(zs_context *context, const char *path, const zs_field_options *options,
                                zs_shader **shader, zs_error *error);

ZS_API void zs_shader_destroy(zs_shader *shader);

// The name of the Vulkan device.
ZS_API const char *zs_shader_device(const zs_shader *shader);

// Whether a frame can depend on those before it. Frame N is then right only after all frames from 0.
ZS_API bool zs_shader_has_feedback(const zs_shader *shader);

// Whether the picture can change with the time, the date or the frame's number.
ZS_API bool zs_shader_is_animated(zs_shader *shader);

// As zs_field_fingerprint(): of the code, the media and the uniforms.
ZS_API uint64_t zs_shader_fingerprint(const zs_shader *shader);

// As zs_field_set_uniform(). Shadertoy's uniforms (iTime, iFrame, iMouse...) start at zero and cost nothing
// to set; iResolution and iChannelResolution follow the picture and the media. A new value for one of the
// source's own uniforms compiles the shader again.
ZS_API zs_status zs_shader_set_uniform(zs_shader *shader, const char *name, const double *values,
                                       size_t count, zs_error *error);

// For a keyboard channel. `code` is JavaScript's keyCode.
ZS_API void zs_shader_set_key(zs_shader *shader, uint8_t code, bool down);

// Runs one frame, and writes 4 bytes a pixel, top row first, with opaque alpha. With `rgba` NULL the frame
// only feeds those that follow. A new size empties the Buffers; a failure leaves them as they were.
ZS_API zs_status zs_shader_render(zs_shader *shader, int width, int height, uint8_t *rgba, zs_error *error);

// The same with 4 floats a pixel: red, green and blue as mainImage gave them, then 1.
ZS_API zs_status zs_shader_render_floats(zs_shader *shader, int width, int height, float *pixels,
                                         zs_error *error);

// Forgets all earlier frames.
ZS_API void zs_shader_rewind(zs_shader *shader);

#endif
