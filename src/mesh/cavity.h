// The space that hollowing takes out of a solid: all that lies deeper than the wall, and the drain holes.
// Depth is the distance to the solid's own mesh, so it is true whatever the field does inside.
#ifndef ZS_MESH_CAVITY_H
#define ZS_MESH_CAVITY_H

#include "mesh/piece.h"

typedef struct zs_drain {
    zs_vec3 inner, outer;
} zs_drain;

typedef struct zs_cavity {
    float *depths; // below the wall, on a lattice; only those near zero are exact
    zs_vec3 origin;
    double pitch;
    int32_t size[3];
    ZS_ARRAY(zs_drain) drains;
    double drain_radius;
    size_t rooms;
} zs_cavity;

// The caller frees the cavity, also after a failure.
zs_status zs_cavity_create(const zs_mesher *mesher, const zs_piece *outer, double wall, double drain_radius,
                           zs_cavity *cavity, zs_error *error);
void zs_cavity_free(zs_cavity *cavity);

typedef enum zs_cavity_part {
    ZS_CAVITY_NONE,
    ZS_CAVITY_ALL,
    ZS_CAVITY_LINING, // the cavity's wall may pass
    ZS_CAVITY_DRAIN,  // a drain's wall may pass
} zs_cavity_part;

zs_cavity_part zs_cavity_within(const zs_cavity *cavity, zs_span span);

// Takes the cavity out of the solid's values. Its own are distances times `unit`.
void zs_cavity_carve(const zs_cavity *cavity, float unit, zs_samples *samples, bool slopes);

#endif
