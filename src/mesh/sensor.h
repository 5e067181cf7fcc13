// One thread's questions to the solid, in grid units. Only signs are believed: a value or a gradient is a
// hint, which another evaluation confirms.
//
// No call fails by itself. After a failure `status` is set, and every point counts as outside.
#ifndef ZS_MESH_SENSOR_H
#define ZS_MESH_SENSOR_H

#include "base/error.h"
#include "mesh/octree.h"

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

// Such a program is one shape or two. It costs little to transform, and comes up again and again.
#define ZS_SHORT_PROGRAM 64

// A long program that is only a little shorter does not repay its own native code.
static inline void zs_prune_sparingly(zs_verdict *verdict)
{
    verdict->least_gain = zs_program_function(verdict->program)->count < 2 * ZS_SHORT_PROGRAM ? 1 : 2;
}

// Prunes the program to the span, until zs_sensor_finish().
void zs_sensor_confine(zs_sensor *sensor, zs_span span);
zs_status zs_sensor_finish(zs_sensor *sensor);

// Calls a function on this thread, with a sensor of its own.
zs_status zs_sense(const zs_mesher *mesher, void (*ask)(void *user, zs_sensor *sensor), void *user,
                   zs_error *error);

// Sets the status if `allocated` is false, and returns whether all is well.
static inline bool zs_sensor_check(zs_sensor *sensor, bool allocated)
{
    if (!allocated && sensor->status == ZS_OK)
        sensor->status = zs_fail_memory(sensor->error);
    return allocated && sensor->status == ZS_OK;
}

// Sets the status if the work is to stop.
static inline void zs_sensor_poll(zs_sensor *sensor)
{
    if (sensor->status == ZS_OK)
        sensor->status = zs_pool_poll(zs_context_pool(sensor->mesher->context), NULL, 0, sensor->error);
}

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

// The gradient is the normal only if the value really passes through zero within `reach`, rising `along` a
// ray.
bool zs_samples_normal(const zs_samples *samples, size_t i, zs_vec3 along, double reach, zs_vec3 *normal);

// Bit i says whether value i of 64 is below zero.
uint64_t zs_below_zero(const float *values);

void zs_sensor_values(zs_sensor *sensor, zs_samples *samples);
void zs_sensor_gradients(zs_sensor *sensor, zs_samples *samples);

// For a few samples, which would not repay a long program's gradient. Beside a crease or a jump, a slope may
// come out too gentle.
void zs_sensor_rough_gradients(zs_sensor *sensor, zs_samples *samples);

// For each cell, bit x + 3y + 9z says whether that point of its 3 by 3 by 3 is inside.
void zs_sensor_signs(zs_sensor *sensor, const zs_cell *cells, size_t count, uint32_t *signs);

// Rays from inside the solid to outside. `inside` and `outside` are distances along each.
typedef struct zs_sensor_rays {
    _Alignas(64) float from[3][ZS_SENSOR_SIZE], along[3][ZS_SENSOR_SIZE];
    int32_t inside[ZS_SENSOR_SIZE], outside[ZS_SENSOR_SIZE];
    size_t count;
} zs_sensor_rays;

// The segment from `start`, `length` long on an axis, that has one end inside.
static inline void zs_rays_add(zs_sensor_rays *rays, zs_ivec3 start, int axis, int32_t length,
                               bool starts_inside)
{
    size_t i = rays->count++;
    for (int k = 0; k < 3; k++) {
        rays->from[k][i] = (float)(start.at[k] + (k == axis && !starts_inside) * length);
        rays->along[k][i] = (float)((k == axis) * (2 * starts_inside - 1));
    }
    rays->inside[i] = 0;
    rays->outside[i] = length;
}

static inline void zs_rays_add_crossing(zs_sensor_rays *rays, const zs_mesher *mesher,
                                        const zs_crossing *crossing)
{
    zs_rays_add(rays, zs_mesher_point(mesher, crossing->start), crossing->axis,
                crossing->length * mesher->step, crossing->starts_inside);
}

static inline void zs_rays_copy(zs_sensor_rays *rays, size_t from, size_t to)
{
    for (int axis = 0; axis < 3; axis++) {
        rays->from[axis][to] = rays->from[axis][from];
        rays->along[axis][to] = rays->along[axis][from];
    }
    rays->inside[to] = rays->inside[from];
    rays->outside[to] = rays->outside[from];
}

static inline zs_vec3 zs_rays_direction(const zs_sensor_rays *rays, size_t i)
{
    return zs_vec3_make(rays->along[0][i], rays->along[1][i], rays->along[2][i]);
}

static inline zs_vec3 zs_rays_point(const zs_sensor_rays *rays, size_t i, double distance)
{
    zs_vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = rays->from[axis][i] + rays->along[axis][i] * distance;
    return point;
}

// The middle of what is left of a ray.
static inline zs_vec3 zs_rays_root(const zs_sensor_rays *rays, size_t i)
{
    return zs_rays_point(rays, i, (rays->inside[i] + rays->outside[i]) / 2.0);
}

// Bisects until each ray's two distances differ by at most `precision`.
void zs_sensor_bisect(zs_sensor *sensor, zs_sensor_rays *rays, int32_t precision);

#endif
