#include "mesh/exact.h"

__extension__ typedef __int128 wide;

typedef struct plane {
    int64_t normal[3];
    zs_ivec3 through;
} plane;

static inline plane plane_of(zs_ivec3 a, zs_ivec3 b, zs_ivec3 c)
{
    int64_t u[3], v[3];
    for (int axis = 0; axis < 3; axis++) {
        u[axis] = b.at[axis] - a.at[axis];
        v[axis] = c.at[axis] - a.at[axis];
    }
    return (plane){{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]}, a};
}

static inline int side(const plane *of, zs_ivec3 point)
{
    wide sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += (wide)of->normal[axis] * (int64_t)(point.at[axis] - of->through.at[axis]);
    return (sum > 0) - (sum < 0);
}

// For three points in the plane: 1 if they turn anticlockwise about its normal.
static int turn(const plane *in, zs_ivec3 a, zs_ivec3 b, zs_ivec3 c)
{
    int axis = in->normal[0] ? 0 : in->normal[1] ? 1 : 2;
    int64_t area = plane_of(a, b, c).normal[axis];
    return ((area > 0) - (area < 0)) * (in->normal[axis] > 0 ? 1 : -1);
}

static bool segment_meets_in_plane(zs_ivec3 p, zs_ivec3 q, const zs_ivec3 corner[3], const plane *in)
{
    int turns = 0;
    for (int k = 0; k < 3; k++) {
        zs_ivec3 from = corner[k], to = corner[(k + 1) % 3];
        if (turn(in, from, to, p) < 0 && turn(in, from, to, q) < 0)
            return false;
        turns += turn(in, p, q, from);
    }
    return abs(turns) != 3;
}

static bool segment_meets(zs_ivec3 p, zs_ivec3 q, const zs_ivec3 corner[3], const plane *of)
{
    int side_p = side(of, p), side_q = side(of, q);
    if (side_p == side_q)
        return side_p == 0 && segment_meets_in_plane(p, q, corner, of);
    bool left = false, right = false;
    for (int k = 0; k < 3; k++) {
        plane fan = plane_of(p, q, corner[k]);
        int passes = side(&fan, corner[(k + 1) % 3]);
        left |= passes > 0;
        right |= passes < 0;
    }
    return !(left && right);
}

// Whether the corners that are not shared lie strictly on one side of the plane.
static bool is_beside(const zs_triangle *triangle, unsigned shared, const plane *of)
{
    int sum = 0;
    for (int k = 0; k < 3; k++)
        sum += shared >> k & 1 ? 0 : side(of, triangle->corner[k]);
    return abs(sum) == 3 - __builtin_popcount(shared);
}

// Tests the edges that have no shared end.
static bool edge_meets(const zs_triangle *triangle, unsigned shared, const zs_triangle *other,
                       const plane *of)
{
    for (int k = 0, next = 2; k < 3; next = k++)
        if (!((shared >> k | shared >> next) & 1) &&
            segment_meets(triangle->corner[k], triangle->corner[next], other->corner, of))
            return true;
    return false;
}

bool zs_triangles_clash(const zs_triangle *a, const zs_triangle *b)
{
    unsigned shared_a = 0, shared_b = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            unsigned same = a->face.at[i] == b->face.at[j];
            shared_a |= same << i;
            shared_b |= same << j;
        }
    if (shared_a == 7)
        return true;
    plane plane_a = plane_of(a->corner[0], a->corner[1], a->corner[2]);
    if (is_beside(b, shared_b, &plane_a))
        return false;
    if (shared_a & (shared_a - 1)) {
        int lone_a = __builtin_ctz(~shared_a), lone_b = __builtin_ctz(~shared_b);
        return turn(&plane_a, a->corner[(lone_a + 1) % 3], a->corner[(lone_a + 2) % 3], b->corner[lone_b]) >
               0;
    }
    plane plane_b = plane_of(b->corner[0], b->corner[1], b->corner[2]);
    return !is_beside(a, shared_a, &plane_b) &&
           (edge_meets(a, shared_a, b, &plane_b) || edge_meets(b, shared_b, a, &plane_a));
}

zs_vec3 zs_triangle_point(const zs_triangle *triangle, double second, double third)
{
    zs_vec3 sum = zs_vec3_scale(zs_ivec3_real(triangle->corner[0]), 1 - second - third);
    sum = zs_vec3_move(sum, zs_ivec3_real(triangle->corner[1]), second);
    return zs_vec3_move(sum, zs_ivec3_real(triangle->corner[2]), third);
}

zs_vec3 zs_triangle_nearest(const zs_triangle *triangle, zs_vec3 point)
{
    zs_vec3 normal = zs_triangle_normal(triangle), nearest = point;
    double least = INFINITY;
    for (int k = 0, before = 2; k < 3; before = k++) {
        zs_vec3 from = zs_ivec3_real(triangle->corner[before]);
        zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(triangle->corner[k]), from),
                offset = zs_vec3_sub(point, from);
        if (zs_vec3_dot(zs_vec3_cross(edge, offset), normal) > 0)
            continue;
        double along = zs_vec3_dot(offset, edge) / zs_vec3_dot(edge, edge);
        zs_vec3 foot = zs_vec3_move(from, edge, along > 0 ? ZS_MIN(along, 1) : 0);
        zs_vec3 gap = zs_vec3_sub(point, foot);
        if (zs_vec3_dot(gap, gap) < least) {
            least = zs_vec3_dot(gap, gap);
            nearest = foot;
        }
    }
    if (least < INFINITY)
        return nearest;
    double height = zs_vec3_dot(zs_vec3_sub(point, zs_ivec3_real(triangle->corner[0])), normal);
    return zs_vec3_move(point, normal, -height / zs_vec3_dot(normal, normal));
}
