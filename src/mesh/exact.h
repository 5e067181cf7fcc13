// Geometry on the integer grid that all vertices lie on. No coordinate exceeds ZS_GRID_LIMIT, so each is a
// float32 times a power of two, and each predicate here is exact for the mesh as it stands in a file.
#ifndef ZS_MESH_EXACT_H
#define ZS_MESH_EXACT_H

#include "base/memory.h"
#include "base/vector.h"

#define ZS_GRID_LIMIT (1 << 24)

typedef struct zs_ivec3 {
    int32_t at[3];
} zs_ivec3;

// A closed box.
typedef struct zs_span {
    zs_ivec3 min, max;
} zs_span;

#define ZS_NONE UINT32_MAX

// Vertex numbers, anticlockwise seen from outside. The first is ZS_NONE in a face that has been removed.
typedef struct zs_face {
    uint32_t at[3];
} zs_face;

typedef struct zs_triangle {
    zs_face face;
    zs_ivec3 corner[3];
} zs_triangle;

static inline zs_vec3 zs_ivec3_real(zs_ivec3 point)
{
    return zs_vec3_make(point.at[0], point.at[1], point.at[2]);
}

static inline zs_ivec3 zs_ivec3_round(zs_vec3 v)
{
    return (zs_ivec3){{(int32_t)lrint(v.x), (int32_t)lrint(v.y), (int32_t)lrint(v.z)}};
}

static inline bool zs_ivec3_equal(zs_ivec3 a, zs_ivec3 b)
{
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static inline zs_span zs_span_empty(void)
{
    return (zs_span){{{INT32_MAX, INT32_MAX, INT32_MAX}}, {{INT32_MIN, INT32_MIN, INT32_MIN}}};
}

static inline void zs_span_join(zs_span *span, const zs_span *other)
{
    for (int axis = 0; axis < 3; axis++) {
        span->min.at[axis] = ZS_MIN(span->min.at[axis], other->min.at[axis]);
        span->max.at[axis] = ZS_MAX(span->max.at[axis], other->max.at[axis]);
    }
}

static inline void zs_span_add(zs_span *span, zs_ivec3 point)
{
    zs_span_join(span, &(zs_span){point, point});
}

static inline bool zs_spans_meet(const zs_span *a, const zs_span *b)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= (a->max.at[axis] < b->min.at[axis]) | (b->max.at[axis] < a->min.at[axis]);
    return !apart;
}

static inline bool zs_span_holds(const zs_span *outer, const zs_span *inner)
{
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
        holds &= (outer->min.at[axis] <= inner->min.at[axis]) & (inner->max.at[axis] <= outer->max.at[axis]);
    return holds;
}

static inline zs_span zs_span_widen(zs_span span, int32_t margin)
{
    for (int axis = 0; axis < 3; axis++) {
        span.min.at[axis] -= margin;
        span.max.at[axis] += margin;
    }
    return span;
}

static inline zs_vec3 zs_span_size(const zs_span *span)
{
    return zs_vec3_sub(zs_ivec3_real(span->max), zs_ivec3_real(span->min));
}

// Whether the point is inside, and not on the boundary.
static inline bool zs_span_surrounds(const zs_span *span, zs_ivec3 point)
{
    zs_span inner = zs_span_widen(*span, -1);
    return zs_spans_meet(&inner, &(zs_span){point, point});
}

static inline zs_triangle zs_triangle_of(const zs_ivec3 *points, zs_face face)
{
    return (zs_triangle){face, {points[face.at[0]], points[face.at[1]], points[face.at[2]]}};
}

static inline zs_span zs_triangle_span(const zs_triangle *triangle)
{
    zs_span span = {triangle->corner[0], triangle->corner[0]};
    zs_span_add(&span, triangle->corner[1]);
    zs_span_add(&span, triangle->corner[2]);
    return span;
}

static inline zs_span zs_triangles_span(const zs_triangle *triangles, size_t count)
{
    zs_span whole = zs_span_empty();
    for (size_t i = 0; i < count; i++) {
        zs_span span = zs_triangle_span(&triangles[i]);
        zs_span_join(&whole, &span);
    }
    return whole;
}

// Twice the area long. Exact: the products have at most 50 bits.
static inline zs_vec3 zs_triangle_normal(const zs_triangle *triangle)
{
    zs_vec3 first = zs_ivec3_real(triangle->corner[0]);
    return zs_vec3_cross(zs_vec3_sub(zs_ivec3_real(triangle->corner[1]), first),
                         zs_vec3_sub(zs_ivec3_real(triangle->corner[2]), first));
}

// Of the cone from a point to the triangle: negative if the triangle faces the point. Not exact.
static inline double zs_cone_volume(zs_ivec3 apex, const zs_triangle *base)
{
    zs_vec3 arm = zs_vec3_sub(zs_ivec3_real(base->corner[0]), zs_ivec3_real(apex));
    return zs_vec3_dot(arm, zs_triangle_normal(base)) / 6;
}

// The point with these weights on the second and third corners.
zs_vec3 zs_triangle_point(const zs_triangle *triangle, double second, double third);

// Whether two triangles with area share any point beyond their common vertices and edge. Touching counts.
bool zs_triangles_clash(const zs_triangle *a, const zs_triangle *b);

// Not exact.
zs_vec3 zs_triangle_nearest(const zs_triangle *triangle, zs_vec3 point);

#endif
