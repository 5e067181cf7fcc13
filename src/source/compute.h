// A pass as a Vulkan compute shader.
#ifndef ZS_SOURCE_COMPUTE_H
#define ZS_SOURCE_COMPUTE_H

#include "source/compiler.h"
#include "source/project.h"

// A value for one of the user's own uniforms. Matrices go by column.
typedef struct zs_setting {
    const char *name;
    const double *values;
    size_t count;
} zs_setting;

// What stands around the user's code, which arrives with Common in front and its macros expanded, so that
// nothing collides with the macros of `head`. That code has no precisions, no layouts and no declarations of
// Shadertoy's uniforms. Names of its own that desktop GLSL or Shadertoy reserves, `main` among them, are
// renamed, and its own uniforms are plain globals. A variable that starts at zero does so in each turn of a
// loop.
typedef struct zs_compute_frame {
    // The #version line (420 to 440 start twice as fast as 450), Shadertoy's uniforms and channels, and a
    // #define for each of dFdx, discard, gl_FragCoord and the like. Its own names start with "zs_" or "ZS_".
    const char *head;
    const char *tail; // main()
    const zs_setting *settings;
    size_t setting_count;
    bool *settings_used; // or NULL; set for each setting that names a uniform of this pass
} zs_compute_frame;

// Messages name the user's file, pass and line. It may read included files into the project. The SPIR-V has
// OpName, and OpLine with the lines that zs_files_locate() reads, so that a loop at fault can be named.
zs_status zs_compute_compile(zs_project *project, size_t pass, const zs_compute_frame *frame, zs_spirv *spirv,
                             zs_error *error);

// For a project whose `channels_known` is unset, and that has failed to compile. Fails if no types help.
zs_status zs_compute_guess_channels(zs_project *project, zs_error *error);

// Sets found[i] where the pass holds names[i] once its macros are expanded, in a function that mainImage
// can reach or outside all functions. "mainImage" itself is found where it is defined.
zs_status zs_compute_mentions(zs_project *project, size_t pass, const char *const *names, size_t count,
                              bool *found, zs_error *error);

#endif
