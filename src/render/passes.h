// The ways to fill in one pass of a picture.
#ifndef ZS_RENDER_PASSES_H
#define ZS_RENDER_PASSES_H

#include "render/canvas.h"

// What the CPU keeps from one pass to the next.
typedef struct zs_cpu_renderer zs_cpu_renderer;

zs_status zs_cpu_renderer_create(const zs_scene *scene, zs_cpu_renderer **renderer, zs_error *error);
void zs_cpu_renderer_destroy(zs_cpu_renderer *renderer);

// The first pass may go in two parts: a scattered few of its tiles, to see how long the others will take.
typedef enum zs_tiles { ZS_TILES_ALL, ZS_TILES_TRIAL, ZS_TILES_REST } zs_tiles;
#define ZS_TILES_PER_TRIAL 23

zs_status zs_pass_on_cpu(zs_cpu_renderer *renderer, const zs_canvas *canvas, zs_tiles which,
                         const char *stage, zs_error *error);

zs_status zs_pass_on_gpu(zs_gpu *gpu, const zs_canvas *canvas, const char *stage, zs_error *error);

// The front mask of a field that ignores z, which needs no rays.
zs_status zs_pass_flat_mask(const zs_canvas *canvas, const char *stage, zs_error *error);

// Roughly what the driver has to compile. An interpreted field counts the same, since the CPU still prunes it
// and the GPU then wins only on the largest jobs.
size_t zs_gpu_shader_operations(const zs_scene *scene);

#endif
