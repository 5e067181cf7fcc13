// The space that hollowing takes out of a solid: all that lies deeper than the wall, and the drain holes.
// Depth is the distance to the solid's own mesh, so it is true whatever the field does inside.
#ifndef ZS_MESH_CAVITY_H
#define ZS_MESH_CAVITY_H

#include "mesh/piece.h"

typedef struct zs_drain {
    zs_vec3 inner, outer;
} zs_drain;

typedef struct zs_cavity {
    zs_piece outer; // the solid's own mesh
    double wall;
    float *depths;     // below the wall, on a lattice; only those near zero are exact
    uint32_t *nearest; // for those, the nearest face
    zs_vec3 origin;
    double pitch, tolerance;
    int32_t size[3];
    ZS_ARRAY(zs_drain) drains;
    double drain_radius;
    size_t rooms;
} zs_cavity;

// Depths are exact within so many pitches of the wall.
#define ZS_CAVITY_BAND 4

static inline size_t zs_cavity_node(const zs_cavity *cavity, int32_t x, int32_t y, int32_t z)
{
    return (size_t)x + (size_t)cavity->size[0] * ((size_t)y + (size_t)cavity->size[1] * (size_t)z);
}

// From the nearest point of a face to the point.
static inline zs_vec3 zs_cavity_offset(const zs_cavity *cavity, uint32_t face, zs_vec3 point)
{
    zs_triangle triangle = zs_triangle_of(cavity->outer.points.items, cavity->outer.faces.items[face]);
    return zs_vec3_sub(point, zs_triangle_nearest(&triangle, point));
}

// Takes over `outer`. The caller frees the cavity, also after a failure.
zs_status zs_cavity_create(const zs_mesher *mesher, zs_piece *outer, double wall, double drain_radius,
                           zs_cavity *cavity, zs_error *error);
void zs_cavity_free(zs_cavity *cavity);

typedef enum zs_cavity_part {
    ZS_CAVITY_NONE,
    ZS_CAVITY_ALL,
    ZS_CAVITY_LINING, // the cavity's wall may pass, and bends gently
    ZS_CAVITY_ROUGH,  // it may have an edge, or a drain may pass
} zs_cavity_part;

zs_cavity_part zs_cavity_within(const zs_cavity *cavity, zs_span span);

// Takes the cavity out of the solid's values. Its own are distances times `unit`.
void zs_cavity_carve(const zs_cavity *cavity, float unit, zs_samples *samples, bool slopes);

#endif
