// A hierarchy of boxes over faces. They are sorted along a Morton curve and packed into full nodes, so it is
// quick to build, and one vector comparison tests all the children of a node.
#ifndef ZS_MESH_BVH_H
#define ZS_MESH_BVH_H

#include "mesh/exact.h"

enum { ZS_BVH_WIDTH = 16, ZS_BVH_MAX_LEVELS = 8 };

typedef struct zs_bvh_node {
    int32_t min[3][ZS_BVH_WIDTH], max[3][ZS_BVH_WIDTH];
} zs_bvh_node;

// Starts empty when zeroed.
typedef struct zs_bvh {
    ZS_ARRAY(zs_bvh_node) nodes; // level after level; the children of the first are faces
    uint32_t starts[ZS_BVH_MAX_LEVELS], levels;
    ZS_ARRAY(uint32_t) order;  // the faces along the curve
    ZS_ARRAY(uint32_t) places; // of each face in that order
} zs_bvh;

// False when memory runs out.
bool zs_bvh_build(zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, size_t face_count);
void zs_bvh_free(zs_bvh *bvh);

// For a face that has changed.
void zs_bvh_move(zs_bvh *bvh, uint32_t face, const zs_span *span);

// A search for the faces whose boxes meet `span`, which may shrink as it goes.
typedef struct zs_bvh_search {
    const zs_bvh *bvh;
    zs_span span;
    uint32_t level, node;
    uint32_t left[ZS_BVH_MAX_LEVELS]; // the children that are still to see
} zs_bvh_search;

void zs_bvh_begin(const zs_bvh *bvh, zs_span span, zs_bvh_search *search);

// Moves on to a node of the first level that has something left. False if there is none.
bool zs_bvh_advance(zs_bvh_search *search);

// ZS_NONE at the end.
static inline uint32_t zs_bvh_next(zs_bvh_search *search)
{
    if (!search->left[0] && !zs_bvh_advance(search))
        return ZS_NONE;
    uint32_t child = (uint32_t)__builtin_ctz(search->left[0]);
    search->left[0] &= search->left[0] - 1;
    return search->bvh->order.items[ZS_BVH_WIDTH * search->node + child];
}

// The distance to the nearest face, or `limit` if that is less. `nearest` is set only if one is nearer.
double zs_bvh_distance(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, zs_vec3 point,
                       double limit, uint32_t *nearest);

#endif
