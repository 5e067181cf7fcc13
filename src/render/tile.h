// The first hit of each ray through a square of pixels, on the CPU.
//
// The square's frustum is cut into cells of 64, 16 and then 4 pixels a side, nearest first. Intervals clear
// most cells and shorten the program in the others, where the rays that are still going are sampled.
#ifndef ZS_RENDER_TILE_H
#define ZS_RENDER_TILE_H

#include "render/scene.h"

enum {
    ZS_COLUMN = 4,  // pixels along a side of the smallest cells, which also have this many steps in depth
    ZS_PACKET = 16, // rays that are sampled together
    ZS_COLUMNS = ZS_TILE / ZS_COLUMN,
};

typedef struct zs_tile {
    const zs_rays *rays;
    const float *depths; // at each step, and at four more
    bool wants_depth, wants_gradient;
    bool faces_cap; // see zs_scene_faces_cap()

    // The caller fills these in. Columns of cells go block by block of 4 by 4, x fastest in both.
    // Each has whole packets, so some rays are only padding. Depths begin negative.
    int x, y;
    float inset; // how far the rays keep from the pixels' edges
    uint16_t first_packet[ZS_COLUMNS * ZS_COLUMNS + 1];
    uint16_t *going; // for each packet, a bit for each ray that has hit nothing yet
    float *u, *v;

    // The results. Depth is negative for a miss, and `cliffs` lists the hits whose gradient is no normal.
    float *depth, *gradient[3];
    uint32_t *cliffs;
    size_t cliff_count;

    // Hits that are still to be narrowed down: the depths and values on either side of the surface.
    uint32_t *pending;
    size_t pending_count;
    float *outer_depth, *inner_depth, *outer_value, *inner_value;
} zs_tile;

// For up to `samples` rays a pixel. NULL when memory runs out; released with free().
zs_tile *zs_tile_create(int samples);

zs_status zs_tile_trace(zs_tile *tile, zs_program *solid, zs_worker *worker, zs_error *error);

// Gives the pending hits from `first` on their depth and gradient, and takes them off the list.
zs_status zs_tile_settle(zs_tile *tile, size_t first, zs_program *solid, zs_worker *worker, zs_error *error);

#endif
