// One thread's questions to the solid, in grid units. Only signs are believed: a value or a gradient is a
// hint, which another evaluation confirms.
//
// No call fails by itself. After a failure `status` is set, and every point counts as outside.
#ifndef ZS_MESH_SENSOR_H
#define ZS_MESH_SENSOR_H

#include "mesh/mesher.h"

#define ZS_SENSOR_SIZE 512

typedef struct zs_sensor {
    const zs_mesher *mesher;
    zs_program *program;
    zs_worker *worker;
    zs_error *error;
    zs_status status;
    bool confined;
} zs_sensor;

static inline zs_sensor zs_sensor_make(const zs_mesher *mesher, zs_worker *worker, zs_error *error)
{
    return (zs_sensor){mesher, mesher->solid, worker, error, ZS_OK, false};
}

// A program that is only a little shorter does not repay its own native code.
static inline bool zs_pruning_pays(const zs_program *pruned, const zs_program *whole)
{
    return 2 * zs_program_function(pruned)->count < zs_program_function(whole)->count;
}

// Prunes the program to the span, until zs_sensor_finish().
void zs_sensor_confine(zs_sensor *sensor, zs_span span);
zs_status zs_sensor_finish(zs_sensor *sensor);

// Sets the status if `allocated` is false, and returns whether all is well.
bool zs_sensor_check(zs_sensor *sensor, bool allocated);

typedef struct zs_samples {
    _Alignas(64) float at[3][ZS_SENSOR_SIZE], value[ZS_SENSOR_SIZE], slope[3][ZS_SENSOR_SIZE];
    size_t count;
} zs_samples;

static inline void zs_samples_add(zs_samples *samples, zs_vec3 point)
{
    for (int axis = 0; axis < 3; axis++)
        samples->at[axis][samples->count] = (float)point.at[axis];
    samples->count++;
}

static inline zs_vec3 zs_samples_point(const zs_samples *samples, size_t i)
{
    return zs_vec3_make(samples->at[0][i], samples->at[1][i], samples->at[2][i]);
}

static inline zs_vec3 zs_samples_slope(const zs_samples *samples, size_t i)
{
    return zs_vec3_make(samples->slope[0][i], samples->slope[1][i], samples->slope[2][i]);
}

// Bit i says whether value i of at most 64 is below zero.
static inline uint64_t zs_below_zero(const float *values, int count)
{
    uint8_t flags[64] = {0};
    for (int i = 0; i < count; i++)
        flags[i] = values[i] < 0;
    uint64_t bits = 0;
    for (int i = 0; i < count; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        bits |= eight * 0x0102040810204080u >> 56 << i;
    }
    return bits;
}

void zs_sensor_values(zs_sensor *sensor, zs_samples *samples);
void zs_sensor_gradients(zs_sensor *sensor, zs_samples *samples);

// For each cell, bit x + 3y + 9z says whether that point of its 3 by 3 by 3 is inside.
void zs_sensor_signs(zs_sensor *sensor, const zs_cell *cells, size_t count, uint32_t *signs);

// Rays from inside the solid to outside. `inside` and `outside` are distances along each.
typedef struct zs_rays {
    _Alignas(64) float from[3][ZS_SENSOR_SIZE], along[3][ZS_SENSOR_SIZE];
    int32_t inside[ZS_SENSOR_SIZE], outside[ZS_SENSOR_SIZE];
    size_t count;
} zs_rays;

// The segment from `start`, `length` long on an axis, that has one end inside.
void zs_rays_add(zs_rays *rays, zs_ivec3 start, int axis, int32_t length, bool starts_inside);

zs_vec3 zs_rays_point(const zs_rays *rays, size_t i, double distance);

// Bisects until each ray's two distances differ by at most `precision`.
void zs_sensor_bisect(zs_sensor *sensor, zs_rays *rays, int32_t precision);

// A point of a mesh.
typedef struct zs_spot {
    float at[3], normal[3];
    bool in_face; // so the surface there faces the same way
} zs_spot;

#define ZS_MAX_SPOTS (ZS_SENSOR_SIZE / 2 - 1)

static inline zs_spot zs_spot_make(zs_vec3 at, zs_vec3 normal, bool in_face)
{
    zs_spot spot = {.in_face = in_face};
    zs_vec3_store(at, spot.at);
    zs_vec3_store(normal, spot.normal);
    return spot;
}

// Keeps those of at most ZS_MAX_SPOTS for which no surface is found within `distance`, and returns how many.
// With `height` it may stop at the first; that takes how far the last spot lies above the surface, or 0 where
// the values do not show it.
size_t zs_sensor_far(zs_sensor *sensor, zs_spot *spots, size_t count, double distance, float *height);

#endif
