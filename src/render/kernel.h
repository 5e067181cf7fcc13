// The functions of shaders/render.comp, with a field in them.
#ifndef ZS_RENDER_KERNEL_H
#define ZS_RENDER_KERNEL_H

#include "field/stage.h"

typedef enum zs_kernel_kind {
    ZS_KERNEL_TRACE, // u, v to depth and gradient
    ZS_KERNEL_LIT,   // u, v to a colour
    ZS_KERNEL_SHADE, // u, v, depth and gradient to a colour
    ZS_KERNEL_CLIFF, // u, v and depth to a normal
} zs_kernel_kind;

typedef struct zs_scene {
    const zs_field *field;
    const zs_render_options *options;
    zs_stage stage;
} zs_scene;

// The camera and the light are uniforms after the field's own, so that a GPU compiles nothing for a new
// frame.
// `*uniforms` is released with free().
zs_status zs_kernel_function(const zs_scene *scene, zs_kernel_kind kind, zs_function **function,
                             uint32_t **uniforms, zs_error *error);

zs_status zs_kernel_program(const zs_scene *scene, zs_kernel_kind kind, zs_program **program,
                            zs_error *error);

#endif
