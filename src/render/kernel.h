// The functions of shaders/cpu.comp as programs, with a scene's field in them.
#ifndef ZS_RENDER_KERNEL_H
#define ZS_RENDER_KERNEL_H

#include "render/scene.h"

typedef enum zs_kernel_kind {
    ZS_KERNEL_SHADE, // u, v, depth and gradient to a colour
    ZS_KERNEL_CLIFF, // u, v and depth to a normal
} zs_kernel_kind;

zs_status zs_kernel_program(const zs_scene *scene, zs_kernel_kind kind, zs_program **program,
                            zs_error *error);

// A colour function's result at a point, or `usual` if there is none; from 0 to 1.
void zs_graph_paint(zs_graph *graph, const zs_function *color, const zs_ref point[3], const zs_ref usual[3],
                    zs_ref paint[3]);

#endif
