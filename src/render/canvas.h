// The picture being made: where rays go within a pixel, and how their results become its values.
#ifndef ZS_RENDER_CANVAS_H
#define ZS_RENDER_CANVAS_H

#include "render/scene.h"

typedef struct zs_canvas {
    const zs_scene *scene;
    uint8_t *rgba; // one of these two
    float *floats;
    float *depth;         // or NULL
    int samples;          // rays for each pixel in the present pass
    const uint8_t *edges; // not zero for the pixels of the present pass; NULL for all of them
    float offsets[2][ZS_RENDER_MAX_SAMPLES];
} zs_canvas;

// Four numbers for each ray: a colour in a lit picture, otherwise depth (negative for a miss) and gradient.
typedef struct zs_ray_results {
    const float *channels[4];
    size_t stride;
} zs_ray_results;

void zs_canvas_begin_pass(zs_canvas *canvas, int samples, const uint8_t *edges);

// Stores `count` pixels that follow one another from `pixel` on, each from `samples` rays.
void zs_canvas_store(const zs_canvas *canvas, size_t pixel, size_t count, const zs_ray_results *results,
                     size_t first_ray);

// Stores a rectangle of a picture that is not lit: all misses, or for a mask all hits.
void zs_canvas_fill(const zs_canvas *canvas, int x, int y, int width, int height, bool hit);

// Whether a tile takes part in the present pass. Unless the picture is lit, one that holds only misses or
// only the cap is filled in.
bool zs_canvas_needs_rays(const zs_canvas *canvas, const zs_tile_patch *patch, bool may_hit);

// Stores a rectangle of a mask from the field's values, in rows `pitch` apart.
void zs_canvas_store_signs(const zs_canvas *canvas, int x, int y, int width, int height, const float *values,
                           int pitch);

// Marks the pixels of a lit picture that one ray does not describe. The result is released with free().
zs_status zs_canvas_find_edges(const zs_canvas *canvas, uint8_t **edges, zs_error *error);

#endif
