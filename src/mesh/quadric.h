// Sums of squared distances to planes (Garland and Heckbert, 1997). The planes are the surface's own tangents
// and not the mesh's faces, so the best point of a sum lies on a sharp edge that no sample has touched.
#ifndef ZS_MESH_QUADRIC_H
#define ZS_MESH_QUADRIC_H

#include "base/vector.h"

typedef struct zs_quadric {
    double xx, yy, zz, xy, xz, yz;
    zs_vec3 linear;
    double constant;
} zs_quadric;

static inline zs_quadric zs_quadric_of_plane(zs_vec3 normal, zs_vec3 through)
{
    double offset = -zs_vec3_dot(normal, through), x = normal.x, y = normal.y, z = normal.z;
    return (zs_quadric){x * x,          y * y, z * z, x * y, x * z, y * z, zs_vec3_scale(normal, offset),
                        offset * offset};
}

static inline zs_quadric zs_quadric_add(const zs_quadric *a, const zs_quadric *b)
{
    return (zs_quadric){a->xx + b->xx,
                        a->yy + b->yy,
                        a->zz + b->zz,
                        a->xy + b->xy,
                        a->xz + b->xz,
                        a->yz + b->yz,
                        zs_vec3_add(a->linear, b->linear),
                        a->constant + b->constant};
}

static inline double zs_quadric_planes(const zs_quadric *q)
{
    return q->xx + q->yy + q->zz;
}

static inline zs_vec3 zs_quadric_times(const zs_quadric *q, zs_vec3 v)
{
    return zs_vec3_make(q->xx * v.x + q->xy * v.y + q->xz * v.z, q->xy * v.x + q->yy * v.y + q->yz * v.z,
                        q->xz * v.x + q->yz * v.y + q->zz * v.z);
}

static inline double zs_quadric_error(const zs_quadric *q, zs_vec3 point)
{
    return zs_vec3_dot(zs_vec3_move(zs_quadric_times(q, point), q->linear, 2), point) + q->constant;
}

static inline void zs_quadric_move(zs_quadric *q, zs_vec3 by)
{
    q->constant = zs_quadric_error(q, zs_vec3_scale(by, -1));
    q->linear = zs_vec3_sub(q->linear, zs_quadric_times(q, by));
}

// The adjugate of the square part, with `damping` added to its diagonal. Returns the determinant.
static inline double zs_quadric_adjugate(const zs_quadric *q, double damping, zs_quadric *adjugate)
{
    double xx = q->xx + damping, yy = q->yy + damping, zz = q->zz + damping;
    *adjugate = (zs_quadric){.xx = yy * zz - q->yz * q->yz,
                             .yy = xx * zz - q->xz * q->xz,
                             .zz = xx * yy - q->xy * q->xy,
                             .xy = q->xz * q->yz - q->xy * zz,
                             .xz = q->xy * q->yz - q->xz * yy,
                             .yz = q->xy * q->xz - xx * q->yz};
    return xx * adjugate->xx + q->xy * adjugate->xy + q->xz * adjugate->xz;
}

// The point of least error. It stays at `start` in directions that the planes hardly decide.
static inline zs_vec3 zs_quadric_best(const zs_quadric *q, zs_vec3 start)
{
    zs_quadric adjugate;
    double scale = -1 / zs_quadric_adjugate(q, 4e-4 + 1e-7 * zs_quadric_planes(q), &adjugate);
    // Each round takes away more of the damping's pull.
    for (int round = 0; round < 3; round++) {
        zs_vec3 slope = zs_vec3_add(zs_quadric_times(q, start), q->linear);
        start = zs_vec3_move(start, zs_quadric_times(&adjugate, slope), scale);
    }
    return start;
}

// Whether the mean squared sine between the planes is more than about `least`.
static inline bool zs_quadric_bends(const zs_quadric *q, double least)
{
    zs_quadric adjugate;
    zs_quadric_adjugate(q, 0, &adjugate);
    return 4 * zs_quadric_planes(&adjugate) > least * zs_quadric_planes(q) * zs_quadric_planes(q);
}

#endif
