#include "mesh/spots.h"

enum {
    NEWTON_STEPS = 4,
    MAX_ROWS = 24,
    BLIND_SAMPLES = 32, // around a spot whose gradient says nothing
};

// Cosines between a spot's normal and the gradient.
#define AGREEMENT 0.7f
#define NEARLY 0.9f // so that little is gained by following the gradient

zs_rows zs_rows_of(const zs_triangle *triangle, double spacing, int most)
{
    zs_vec3 edges[3];
    int tip = 0;
    for (int k = 0; k < 3; k++) {
        edges[k] = zs_vec3_sub(zs_ivec3_real(triangle->corner[(k + 2) % 3]),
                               zs_ivec3_real(triangle->corner[(k + 1) % 3]));
        tip = zs_vec3_square(edges[k]) < zs_vec3_square(edges[tip]) ? k : tip;
    }
    zs_vec3 side = edges[(tip + 2) % 3];
    return (zs_rows){zs_ivec3_real(triangle->corner[tip]), side, edges[tip],
                     zs_vec3_length(edges[tip]) / spacing,
                     (int)ZS_MIN(zs_vec3_length(side) / spacing + 1, most)};
}

size_t zs_spread_spots(const zs_triangle *triangle, double spacing, zs_spot *spots)
{
    zs_rows rows = zs_rows_of(triangle, spacing, MAX_ROWS);
    double needed = zs_vec3_length(rows.side) / spacing * rows.across / ZS_FACE_SPOTS;
    if (needed > 1)
        rows = zs_rows_of(triangle, spacing * sqrt(needed), MAX_ROWS);
    zs_vec3 normal = zs_vec3_normalize(zs_triangle_normal(triangle));
    size_t count = 0;
    for (int i = 0; i < rows.count; i++) {
        zs_row row = zs_rows_get(&rows, i);
        for (int k = 0; k < row.count && count < ZS_FACE_SPOTS; k++)
            zs_spot_set(&spots[count++], zs_vec3_move(row.first, row.step, k), normal);
    }
    return count;
}

// The last resort, which needs signs alone: whether so many samples around the spot find surface.
static bool feel(zs_sensor *sensor, const zs_spot *spot, double distance, size_t count)
{
    zs_vec3 center = zs_vec3_load(spot->at);
    zs_samples samples;
    samples.count = 0;
    // A face of a thin part is close to its own side of it.
    for (double height = distance / 2; samples.count < 8; height /= samples.count % 2 ? -1 : 4)
        zs_samples_add(&samples, zs_vec3_move(center, zs_vec3_load(spot->normal), height));
    for (uint64_t seed = 0; samples.count < count;) {
        zs_vec3 offset;
        for (int axis = 0; axis < 3; axis++)
            offset.at[axis] = zs_random_between(&seed, -1, 1);
        double reach = samples.count % 4 ? distance : distance / 2;
        zs_samples_add(&samples, zs_vec3_move(center, zs_vec3_normalize(offset), reach));
    }
    zs_sensor_values(sensor, &samples);
    size_t inside = 0;
    for (size_t i = 0; i < count; i++)
        inside += samples.value[i] < 0;
    return inside > 0 && inside < count;
}

// Spots that the two points along their normal have not settled.
typedef struct doubts {
    zs_spot *spots;
    bool inside[ZS_MAX_SPOTS]; // the lower point
    size_t count;
} doubts;

// Values come in pairs along normals. The steepest rise stands in for the gradient, which costs several times
// as much. It is believed only where most normals, and the spot's own, agree with it.
static bool looks_far(const float *values, size_t count)
{
    float steepest = 0;
    for (size_t i = 0; i < count; i++)
        steepest = ZS_MAX(steepest, values[2 * i + 1] - values[2 * i]);
    size_t agreeing = 0;
    bool far = false;
    for (size_t i = 0; i < count; i++) {
        float low = values[2 * i], high = values[2 * i + 1];
        bool agrees = high - low > AGREEMENT * steepest;
        agreeing += agrees;
        far |= agrees && fabsf(low + high) > ZS_MAX(high - low, NEARLY * steepest);
    }
    return far && 2 * agreeing > count;
}

static void test_normals(zs_sensor *sensor, doubts *open, double distance, zs_samples *samples, float *height)
{
    zs_spot *spots = open->spots;
    size_t count = open->count;
    samples->count = 2 * count;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            float offset = spots[i].normal[axis] * (float)distance;
            samples->at[axis][2 * i] = spots[i].at[axis] - offset;
            samples->at[axis][2 * i + 1] = spots[i].at[axis] + offset;
        }
    if (height)
        zs_samples_add(samples, zs_vec3_load(spots[count - 1].at));
    zs_sensor_values(sensor, samples);
    if (height) {
        const float *last = samples->value + 2 * count - 2;
        float rise = last[1] - last[0];
        bool straight = last[0] < 0 && last[1] >= 0 && fabsf(last[0] + last[1] - 2 * last[2]) < rise / 4;
        *height = straight ? 2 * (float)distance * last[2] / rise : 0;
    }
    open->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool below = samples->value[2 * i] < 0, above = samples->value[2 * i + 1] < 0;
        open->inside[open->count] = below;
        if (below == above || (above && spots[i].in_face))
            spots[open->count++] = spots[i];
    }
}

// Follows the gradient from each spot, which finds the surface beside a sharp edge or in a thin part. Returns
// how many are far, and moves them to the front; with `any` it stops at the first.
static size_t follow_gradients(zs_sensor *sensor, doubts *open, double distance, bool any, bool hasty)
{
    zs_spot walking[ZS_MAX_SPOTS];
    zs_samples samples;
    samples.count = 0;
    for (size_t i = 0; i < open->count; i++) {
        walking[i] = open->spots[i];
        zs_samples_add(&samples, zs_vec3_load(walking[i].at));
    }
    size_t far = 0;
    for (int step = 0; samples.count; step++) {
        if (hasty)
            zs_sensor_rough_gradients(sensor, &samples);
        else
            zs_sensor_gradients(sensor, &samples);
        size_t count = samples.count;
        samples.count = 0;
        for (size_t i = 0; i < count; i++) {
            const zs_spot *spot = &walking[i];
            zs_vec3 slope = zs_samples_slope(&samples, i);
            double value = samples.value[i], steepness = zs_vec3_length(slope);
            bool flipped = step == 0 && spot->in_face &&
                           zs_vec3_dot(slope, zs_vec3_load(spot->normal)) < -0.5 * steepness;
            bool arrived = open->inside[i] != (value < 0) || value == 0 ||
                           (isfinite(steepness) && fabs(value) <= (distance / 64 + 1) * steepness);
            if (arrived && !flipped)
                continue;
            // A little beyond the zero, so that the sign changes.
            zs_vec3 next =
                zs_vec3_move(zs_samples_point(&samples, i), slope, -1.01 * value / (steepness * steepness));
            double reach = zs_vec3_length(zs_vec3_sub(next, zs_vec3_load(spot->at)));
            if (!flipped && step < NEWTON_STEPS && reach <= distance) {
                open->inside[samples.count] = open->inside[i];
                walking[samples.count] = *spot;
                zs_samples_add(&samples, next);
                continue;
            }
            bool blind = !flipped && (step == NEWTON_STEPS || !(reach < 16 * distance));
            if (blind && feel(sensor, spot, distance, BLIND_SAMPLES))
                continue;
            open->spots[far++] = *spot;
            if (any)
                return far;
        }
    }
    return far;
}

size_t zs_sensor_keep_far(zs_sensor *sensor, zs_spot *spots, size_t count, double distance)
{
    doubts open;
    open.spots = spots;
    open.count = count;
    zs_samples samples;
    test_normals(sensor, &open, distance, &samples, NULL);
    size_t far = follow_gradients(sensor, &open, distance, false, false), first = 0;
    while (first < far && feel(sensor, &spots[first], distance, ZS_SENSOR_SIZE))
        first++;
    memmove(spots, spots + first, (far - first) * sizeof *spots);
    return far - first;
}

static bool all_near(zs_sensor *sensor, zs_spot *spots, size_t count, double distance, bool hasty,
                     float *height)
{
    doubts open;
    open.spots = spots;
    open.count = count;
    zs_samples samples;
    test_normals(sensor, &open, distance, &samples, height);
    if (!open.count)
        return true;
    return !(hasty && looks_far(samples.value, count)) &&
           !follow_gradients(sensor, &open, distance, true, hasty);
}

bool zs_sensor_all_near(zs_sensor *sensor, zs_spot *spots, size_t count, double distance)
{
    return all_near(sensor, spots, count, distance, false, NULL);
}

bool zs_sensor_plainly_near(zs_sensor *sensor, zs_spot *spots, size_t count, double distance, float *height)
{
    bool hasty = zs_program_function(sensor->program)->count >= 2 * ZS_SHORT_PROGRAM;
    return all_near(sensor, spots, count, distance, hasty, height);
}
