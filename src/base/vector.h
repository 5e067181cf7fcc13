// Geometry in doubles, a float's bits, and seeded random numbers.
#ifndef ZS_BASE_VECTOR_H
#define ZS_BASE_VECTOR_H

#include <float.h>
#include <math.h>
#include <string.h>
#include <zeroset/core.h>

#define ZS_DEGREE (M_PI / 180) // in radians

typedef union zs_vec3 {
    struct {
        double x, y, z;
    };
    double at[3];
} zs_vec3;

static inline zs_vec3 zs_vec3_make(double x, double y, double z)
{
    return (zs_vec3){{x, y, z}};
}

static inline zs_vec3 zs_vec3_load(const float from[3])
{
    return zs_vec3_make(from[0], from[1], from[2]);
}

static inline void zs_vec3_store(zs_vec3 v, float to[3])
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = (float)v.at[axis];
}

static inline zs_vec3 zs_vec3_add(zs_vec3 a, zs_vec3 b)
{
    return zs_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline zs_vec3 zs_vec3_sub(zs_vec3 a, zs_vec3 b)
{
    return zs_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline zs_vec3 zs_vec3_scale(zs_vec3 v, double factor)
{
    return zs_vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

// from + direction * distance
static inline zs_vec3 zs_vec3_move(zs_vec3 from, zs_vec3 direction, double distance)
{
    return zs_vec3_add(from, zs_vec3_scale(direction, distance));
}

static inline double zs_vec3_dot(zs_vec3 a, zs_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline zs_vec3 zs_vec3_cross(zs_vec3 a, zs_vec3 b)
{
    return zs_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double zs_vec3_square(zs_vec3 v)
{
    return zs_vec3_dot(v, v);
}

static inline double zs_vec3_length(zs_vec3 v)
{
    return sqrt(zs_vec3_square(v));
}

static inline double zs_vec3_distance(zs_vec3 a, zs_vec3 b)
{
    return zs_vec3_length(zs_vec3_sub(a, b));
}

// The point that a field sees.
static inline zs_vec3 zs_vec3_to_floats(zs_vec3 v)
{
    return zs_vec3_make((float)v.x, (float)v.y, (float)v.z);
}

// The zero vector stays zero.
static inline zs_vec3 zs_vec3_normalize(zs_vec3 v)
{
    double length = zs_vec3_length(v);
    return length > 0 ? zs_vec3_scale(v, 1 / length) : v;
}

static inline zs_vec3 zs_box_size(const zs_box *box)
{
    return zs_vec3_sub(zs_vec3_load(box->max), zs_vec3_load(box->min));
}

static inline zs_vec3 zs_box_center(const zs_box *box)
{
    return zs_vec3_move(zs_vec3_load(box->min), zs_box_size(box), 0.5);
}

static inline double zs_box_diagonal(const zs_box *box)
{
    return zs_vec3_length(zs_box_size(box));
}

// Holds nothing, until zs_box_add() grows it.
static inline zs_box zs_box_empty(void)
{
    return (zs_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void zs_box_add(zs_box *box, const float point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = point[axis] < box->min[axis] ? point[axis] : box->min[axis];
        box->max[axis] = point[axis] > box->max[axis] ? point[axis] : box->max[axis];
    }
}

static inline bool zs_box_holds(const zs_box *box, const float point[3])
{
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
        holds &= point[axis] >= box->min[axis] && point[axis] <= box->max[axis];
    return holds;
}

static inline zs_box zs_box_common(zs_box box, const zs_box *other)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = other->min[axis] > box.min[axis] ? other->min[axis] : box.min[axis];
        box.max[axis] = other->max[axis] < box.max[axis] ? other->max[axis] : box.max[axis];
    }
    return box;
}

static inline zs_box zs_box_grown(zs_box box, double margin)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = (float)(box.min[axis] - margin);
        box.max[axis] = (float)(box.max[axis] + margin);
    }
    return box;
}

// The same, but a flat box lies in the plane z = 0.
static inline zs_box zs_box_widen(const zs_box *box, bool flat, double margin)
{
    zs_box wide = zs_box_grown(*box, margin);
    if (flat)
        wide.min[2] = wide.max[2] = 0;
    return wide;
}

// The most that neighbouring floats differ by within the box.
static inline double zs_box_resolution(const zs_box *box)
{
    double largest = 0;
    for (int axis = 0; axis < 3; axis++)
        largest = fmax(largest, fmaxf(fabsf(box->min[axis]), fabsf(box->max[axis])));
    return largest * FLT_EPSILON;
}

static inline uint32_t zs_float_bits(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline float zs_bits_float(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

// SplitMix64 (Steele, Lea and Flood, 2014). Any value of `state` is a seed.
static inline uint64_t zs_random_bits(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

static inline double zs_random_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * (double)(zs_random_bits(state) >> 11) * 0x1p-53;
}

static inline void zs_random_point(uint64_t *state, const zs_box *box, float point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = (float)zs_random_between(state, box->min[axis], box->max[axis]);
}

// A unit vector; in the plane z = 0 if `flat`.
static inline zs_vec3 zs_random_direction(uint64_t *state, bool flat)
{
    for (;;) {
        zs_vec3 v = {0};
        for (int axis = 0; axis < (flat ? 2 : 3); axis++)
            v.at[axis] = zs_random_between(state, -1, 1);
        double square = zs_vec3_dot(v, v);
        if (square <= 1 && square > 1e-6)
            return zs_vec3_normalize(v);
    }
}

#endif
