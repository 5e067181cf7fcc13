// Whether some new triangles clash with each other, or with any of a crowd of others. Most pairs are plainly
// apart, and vector code finds those.
#ifndef ZS_MESH_CLASH_H
#define ZS_MESH_CLASH_H

#include "mesh/bvh.h"

enum { ZS_CROWD_SIZE = 64 };

typedef struct zs_crowd {
    // Doubles hold the numbers of vertices and their coordinates exactly.
    _Alignas(64) double vertex[3][ZS_CROWD_SIZE], at[3][3][ZS_CROWD_SIZE];
    size_t count;
    const zs_triangle *fresh;
    size_t fresh_count;
    bool holds_fresh, clashes;
} zs_crowd;

// For fewer than ZS_CROWD_SIZE new triangles, which must have area and outlive the crowd.
void zs_crowd_begin(zs_crowd *crowd, const zs_triangle *fresh, size_t count);

// Tests those that were added, and returns whether any so far clashes.
bool zs_crowd_clashes(zs_crowd *crowd);

static inline void zs_crowd_add(zs_crowd *crowd, const zs_triangle *other)
{
    size_t i = crowd->count++;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        crowd->vertex[k][i] = other->face.at[k];
        for (int axis = 0; axis < 3; axis++)
            crowd->at[k][axis][i] = other->corner[k].at[axis];
    }
    if (crowd->count == ZS_CROWD_SIZE)
        zs_crowd_clashes(crowd);
}

// Whether a face clashes with another. Faces below it are left out where `tested` (it may be NULL, for all)
// says that they get their own call.
bool zs_face_clashes(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, uint32_t face,
                     const bool *tested);

// Whether new triangles clash with each other, or with any face but the two that they are to replace.
bool zs_replacement_clashes(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces,
                            const zs_triangle *fresh, size_t count, const uint32_t replaced[2]);

#endif
