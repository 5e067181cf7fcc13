// Sound bounds on a program's gradient within boxes.
#ifndef ZS_MESH_SLOPES_H
#define ZS_MESH_SLOPES_H

#include "backend/program.h"

typedef struct zs_slopes {
    float low[3][ZS_BATCH], high[3][ZS_BATCH];
    uint64_t steady; // boxes in which the value is finite and has no jump; the bounds hold only in these
} zs_slopes;

#define ZS_SLOPE_CACHE_SIZE 256

// One thread's programs for the bounds. Starts empty when zeroed.
typedef struct zs_slope_cache {

    struct {
        uint64_t hash;
        zs_program *bounds;
    } entries[ZS_SLOPE_CACHE_SIZE];
} zs_slope_cache;

void zs_slope_cache_free(zs_slope_cache *cache);

zs_status zs_slopes_bound(zs_slope_cache *cache, const zs_program *program, zs_worker *worker,
                          const zs_boxes *boxes, zs_slopes *slopes, zs_error *error);

#endif
