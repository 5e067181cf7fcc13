// The faces that a collapse or a move would leave around a vertex, and the tests that they must pass.
#ifndef ZS_MESH_STAR_H
#define ZS_MESH_STAR_H

#include "mesh/collapse.h"

// Anticlockwise. Face i runs from the centre to rim i and rim i + 1.
typedef struct zs_star {
    uint32_t gone, kept, dying[2]; // two vertices; the corners of the edge between them
    zs_ivec3 center;
    int count, changed; // the first `changed` faces get a new shape
    int from_gone;      // and the first `from_gone` belonged to that vertex
    uint32_t corners[ZS_MAX_VALENCE], rim[ZS_MAX_VALENCE + 1];
    zs_vec3 spokes[ZS_MAX_VALENCE + 1], normals[ZS_MAX_VALENCE];
    zs_witness witnesses[ZS_MAX_VALENCE];
    zs_ivec3 anchor;
    double volume; // that it leaves a slender shell
    bool trims;    // the vertex that goes is torn
    bool turns;    // some face turns over
} zs_star;

static inline zs_triangle zs_star_triangle(const zs_editor *editor, const zs_star *star, int i)
{
    const zs_ivec3 *points = editor->piece->points.items;
    return (zs_triangle){{{star->kept, star->rim[i], star->rim[i + 1]}},
                         {star->center, points[star->rim[i]], points[star->rim[i + 1]]}};
}

// Whether a face joins opposite sides of a thin part, or is torn. Such a face has no right way to lie.
bool zs_star_is_rim(const zs_editor *editor, const zs_star *star, int i);

// These two need all the spokes, and unit normals.

// Whether the surface that the old faces stood for is still near. Gives each face its furthest witness.
bool zs_star_keeps_witnesses(const zs_editor *editor, zs_star *star);

// Whether the new faces lie near the surface, as the field itself says. Sets the anchor.
bool zs_star_stays_near(const zs_editor *editor, zs_star *star);

// Whether it would meet another face, or take too much from a slender shell. `flat` says that each face stays
// in its plane.
bool zs_star_is_unsound(const zs_editor *editor, zs_star *star, bool flat);

#endif
