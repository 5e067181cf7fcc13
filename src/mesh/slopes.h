// Sound bounds on a program's gradient within boxes.
#ifndef ZS_MESH_SLOPES_H
#define ZS_MESH_SLOPES_H

#include "mesh/derived.h"

typedef struct zs_slopes {
    float low[3][ZS_BATCH], high[3][ZS_BATCH];
    uint64_t steady; // boxes in which the value is finite and has no jump; the bounds hold only in these
} zs_slopes;

zs_status zs_slopes_bound(zs_derived_cache *cache, const zs_program *program, zs_worker *worker,
                          const zs_boxes *boxes, zs_slopes *slopes, zs_error *error);

#endif
