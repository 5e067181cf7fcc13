#include "mesh/clash.h"

enum { LANES = 8 };

void zs_crowd_begin(zs_crowd *crowd, const zs_triangle *fresh, size_t count)
{
    crowd->count = 0;
    crowd->fresh = fresh;
    crowd->fresh_count = count;
    crowd->holds_fresh = count > 1;
    crowd->clashes = false;
    for (size_t i = 0; crowd->holds_fresh && i < count; i++)
        zs_crowd_add(crowd, &fresh[i]);
}

// A triangle seen along an axis. All products of its differences are exact.
typedef struct shadow {
    double u[3], v[3];
} shadow;

static inline double left_of(const shadow *of, int edge, double u, double v)
{
    const int next = edge == 2 ? 0 : edge + 1;
    return (of->u[next] - of->u[edge]) * (v - of->v[edge]) - (of->v[next] - of->v[edge]) * (u - of->u[edge]);
}

// Whether an edge of `a` has all the corners of `b` outside it, but for its own two ends.
static inline __attribute__((always_inline)) int64_t edge_parts(const shadow *a, const shadow *b,
                                                                const double *of_a, const double *of_b)
{
    const double inward = left_of(a, 0, a->u[2], a->v[2]);
    int64_t some = 0;
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; edge++) {
        int64_t all = 1;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            all &= (inward * left_of(a, edge, b->u[k], b->v[k]) < 0) | (of_b[k] == of_a[edge]) |
                   (of_b[k] == of_a[edge == 2 ? 0 : edge + 1]);
        some |= all;
    }
    return some;
}

// Bit i says that member i is not plainly apart from the triangle: neither to one side of its plane, nor
// parted from it by an edge when both are seen along the axis that it faces most.
ZS_VECTORIZED static uint64_t find_close(const zs_crowd *crowd, const zs_triangle *triangle)
{
    const zs_vec3 normal = zs_triangle_normal(triangle), base = zs_ivec3_real(triangle->corner[0]);
    const double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    const double rounding = (x + y + z) * ZS_GRID_LIMIT * 0x1p-49;
    const int u = x >= y && x >= z ? 1 : 0, v = u || y >= z ? 2 : 1;
    shadow own;
    double vertices[3];
    for (int k = 0; k < 3; k++) {
        own.u[k] = triangle->corner[k].at[u];
        own.v[k] = triangle->corner[k].at[v];
        vertices[k] = triangle->face.at[k];
    }
    uint64_t close = 0;
    for (size_t i = 0; i < (crowd->count + LANES - 1) / LANES * LANES; i++) {
        shadow other;
        double others[3];
        int64_t above = 1, below = 1;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            other.u[k] = crowd->at[k][u][i];
            other.v[k] = crowd->at[k][v][i];
            others[k] = crowd->vertex[k][i];
            int64_t shared =
                (others[k] == vertices[0]) | (others[k] == vertices[1]) | (others[k] == vertices[2]);
            double height = normal.x * (crowd->at[k][0][i] - base.x) +
                            normal.y * (crowd->at[k][1][i] - base.y) +
                            normal.z * (crowd->at[k][2][i] - base.z);
            above &= shared | (height > rounding);
            below &= shared | (height < -rounding);
        }
        // A triangle that shares all three corners is both above and below.
        int64_t apart = (above ^ below) | edge_parts(&own, &other, vertices, others) |
                        edge_parts(&other, &own, others, vertices);
        close |= (uint64_t)(apart ^ 1) << i;
    }
    return close;
}

static zs_triangle member(const zs_crowd *crowd, int i)
{
    zs_triangle triangle;
    for (int k = 0; k < 3; k++) {
        triangle.face.at[k] = (uint32_t)crowd->vertex[k][i];
        for (int axis = 0; axis < 3; axis++)
            triangle.corner[k].at[axis] = (int32_t)crowd->at[k][axis][i];
    }
    return triangle;
}

bool zs_crowd_clashes(zs_crowd *crowd)
{
    for (size_t i = crowd->count; i % LANES; i++)
        for (int k = 0; k < 3; k++)
            crowd->vertex[k][i] = crowd->at[k][0][i] = crowd->at[k][1][i] = crowd->at[k][2][i] = 0;
    for (size_t i = 0; i < crowd->fresh_count && crowd->count && !crowd->clashes; i++) {
        uint64_t close = find_close(crowd, &crowd->fresh[i]) & UINT64_MAX >> (ZS_CROWD_SIZE - crowd->count);
        // The new triangles come first, and each pair of them is tested once.
        for (close &= UINT64_MAX << (crowd->holds_fresh ? i + 1 : 0); close && !crowd->clashes;
             close &= close - 1) {
            zs_triangle other = member(crowd, __builtin_ctzll(close));
            crowd->clashes = zs_triangles_clash(&crowd->fresh[i], &other);
        }
    }
    crowd->count = 0;
    crowd->holds_fresh = false;
    return crowd->clashes;
}

bool zs_face_clashes(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, uint32_t face,
                     const bool *tested)
{
    zs_triangle triangle = zs_triangle_of(points, faces[face]);
    zs_crowd crowd;
    zs_crowd_begin(&crowd, &triangle, 1);
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_triangle_span(&triangle), &search);
    for (uint32_t near; (near = zs_bvh_next(&search)) != ZS_NONE;)
        if (near > face || (tested && !tested[near])) {
            zs_triangle other = zs_triangle_of(points, faces[near]);
            zs_crowd_add(&crowd, &other);
        }
    return zs_crowd_clashes(&crowd);
}

bool zs_replacement_clashes(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces,
                            const zs_triangle *fresh, size_t count, const uint32_t replaced[2])
{
    zs_crowd crowd;
    zs_crowd_begin(&crowd, fresh, count);
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_triangles_span(fresh, count), &search);
    for (uint32_t near; (near = zs_bvh_next(&search)) != ZS_NONE;)
        if (near != replaced[0] && near != replaced[1]) {
            zs_triangle other = zs_triangle_of(points, faces[near]);
            zs_crowd_add(&crowd, &other);
        }
    return zs_crowd_clashes(&crowd);
}
