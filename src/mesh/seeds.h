// Finding what lies between the samples: a speck as wide as the tolerance can miss them all.
#ifndef ZS_MESH_SEEDS_H
#define ZS_MESH_SEEDS_H

#include "mesh/sensor.h"

// A point of such a thing.
typedef struct zs_seed {
    zs_ivec3 at;
    bool inside;
    bool thick; // enough to be worth following
} zs_seed;

typedef ZS_ARRAY(zs_seed) zs_seeds;

enum { ZS_MAX_CLOSE = ZS_SENSOR_SIZE / 3 };

typedef struct zs_seeker {
    zs_seeds *seeds;
    zs_samples close; // whose values hint at something
} zs_seeker;

// For the 64 samples of a block from `first` on, of which some are `inside`. Adds at most one close sample.
void zs_seek_in_block(zs_seeker *seeker, zs_sensor *sensor, const zs_samples *samples, size_t first,
                      uint64_t inside);

// Follows the close samples, and forgets them.
void zs_seek_from_close(zs_seeker *seeker, zs_sensor *sensor);

#endif
