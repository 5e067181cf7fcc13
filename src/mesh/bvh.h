// A hierarchy of boxes over faces.
#ifndef ZS_MESH_BVH_H
#define ZS_MESH_BVH_H

#include "mesh/exact.h"

// A face that has been removed has this as its first vertex.
#define ZS_NONE UINT32_MAX

#define ZS_BVH_MAX_DEPTH 128

typedef struct zs_bvh_node {
    zs_span span;
    uint32_t first, count; // of `items`; with no count, `first` and the node after it are the children
    uint32_t parent;
} zs_bvh_node;

typedef struct zs_bvh_item {
    zs_span span;
    uint32_t face;
} zs_bvh_item;

typedef struct zs_bvh_home {
    uint32_t leaf, item;
} zs_bvh_home;

// Starts empty when zeroed.
typedef struct zs_bvh {
    ZS_ARRAY(zs_bvh_node) nodes;
    ZS_ARRAY(zs_bvh_item) items;
    ZS_ARRAY(zs_bvh_home) homes; // for each face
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
    uint32_t next, end, depth;
    uint32_t stack[ZS_BVH_MAX_DEPTH];
} zs_bvh_search;

void zs_bvh_begin(const zs_bvh *bvh, zs_span span, zs_bvh_search *search);

// NULL at the end.
const zs_bvh_item *zs_bvh_next(zs_bvh_search *search);

// A face that clashes with this one, or ZS_NONE. Faces below it are left out where `tested` (it may be NULL,
// for all) says that they get their own call.
uint32_t zs_bvh_find_clash(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, uint32_t face,
                           const bool *tested);

// Whether a triangle clashes with any face but two that it is to replace.
bool zs_bvh_meets(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces,
                  const zs_triangle *triangle, const uint32_t replaced[2]);

// The distance to the nearest face, or `limit` if that is less. `nearest` is set only if one is nearer.
double zs_bvh_distance(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, zs_vec3 point,
                       double limit, uint32_t *nearest);

#endif
