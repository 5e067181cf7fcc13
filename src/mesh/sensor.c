#include "mesh/sensor.h"

#include "base/error.h"
#include "mesh/cavity.h"

enum {
    NEWTON_STEPS = 4,
    WORTH_PRUNING = 48, // operations
};

bool zs_sensor_check(zs_sensor *sensor, bool allocated)
{
    if (!allocated && sensor->status == ZS_OK)
        sensor->status = zs_fail_memory(sensor->error);
    return allocated && sensor->status == ZS_OK;
}

void zs_sensor_confine(zs_sensor *sensor, zs_span span)
{
    if (sensor->status != ZS_OK || zs_program_function(sensor->program)->count < WORTH_PRUNING)
        return;
    // The parts of a box are bounded more tightly than the whole.
    zs_boxes boxes;
    zs_vec3 size = zs_span_size(&span);
    for (int axis = 0; axis < 3; axis++)
        for (int box = 0; box < ZS_BATCH; box++) {
            double quarter = size.at[axis] / 4, start = span.min.at[axis] + quarter * (box >> 2 * axis & 3);
            boxes.min[axis][box] = (float)start * sensor->mesher->unit;
            boxes.max[axis][box] = (float)(start + quarter) * sensor->mesher->unit;
        }
    zs_verdict verdict;
    zs_program *pruned = NULL;
    sensor->status =
        zs_program_bound(sensor->program, sensor->worker, &boxes, ZS_KEEP_VALUE, &verdict, sensor->error);
    if (sensor->status != ZS_OK)
        return;
    sensor->status = zs_verdict_prune(&verdict, sensor->worker, UINT64_MAX, &pruned, sensor->error);
    zs_verdict_release(&verdict, sensor->worker);
    sensor->confined = pruned && zs_pruning_pays(pruned, sensor->program);
    if (sensor->confined)
        sensor->program = pruned;
    else
        zs_program_release(pruned);
}

zs_status zs_sensor_finish(zs_sensor *sensor)
{
    if (sensor->confined)
        zs_program_release(sensor->program);
    return sensor->status;
}

static void evaluate(zs_sensor *sensor, zs_samples *samples, bool slopes)
{
    _Alignas(64) float scaled[3][ZS_SENSOR_SIZE];
    float unit = sensor->mesher->unit;
    size_t count = samples->count;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < count; i++)
            scaled[axis][i] = samples->at[axis][i] * unit;

    zs_program *program = sensor->program;
    if (slopes && count && sensor->status == ZS_OK)
        sensor->status = zs_program_gradient(sensor->program, &program, sensor->error);
    const float *inputs[] = {scaled[0], scaled[1], scaled[2]};
    float *outputs[] = {samples->value, samples->slope[0], samples->slope[1], samples->slope[2]};
    if (count && sensor->status == ZS_OK)
        sensor->status = zs_program_run(program, sensor->worker, inputs, outputs, count, sensor->error);
    for (int output = 0; sensor->status != ZS_OK && output < 4; output++)
        memset(outputs[output], 0, count * sizeof(float));

    for (int axis = 0; slopes && axis < 3; axis++)
        for (size_t i = 0; i < count; i++)
            samples->slope[axis][i] *= unit;
    if (sensor->mesher->cavity)
        zs_cavity_carve(sensor->mesher->cavity, unit, samples, slopes);
}

void zs_sensor_values(zs_sensor *sensor, zs_samples *samples)
{
    evaluate(sensor, samples, false);
}

void zs_sensor_gradients(zs_sensor *sensor, zs_samples *samples)
{
    evaluate(sensor, samples, true);
}

void zs_sensor_signs(zs_sensor *sensor, const zs_cell *cells, size_t count, uint32_t *signs)
{
    static const int32_t place[3][27] = {
        {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2},
        {0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2},
    };
    zs_samples samples;
    for (size_t first = 0, batch; first < count; first += batch) {
        batch = ZS_MIN(count - first, ZS_SENSOR_SIZE / 27);
        for (size_t i = 0; i < batch; i++) {
            zs_ivec3 origin = zs_mesher_point(sensor->mesher, cells[first + i].origin);
            int32_t half = cells[first + i].size / 2 * sensor->mesher->step;
            for (int axis = 0; axis < 3; axis++)
                for (size_t k = 0; k < 27; k++)
                    samples.at[axis][27 * i + k] = (float)(origin.at[axis] + half * place[axis][k]);
        }
        samples.count = 27 * batch;
        zs_sensor_values(sensor, &samples);
        for (size_t i = 0; i < batch; i++)
            signs[first + i] = (uint32_t)zs_below_zero(samples.value + 27 * i, 27);
    }
}

void zs_rays_add(zs_rays *rays, zs_ivec3 start, int axis, int32_t length, bool starts_inside)
{
    size_t i = rays->count++;
    start.at[axis] += starts_inside ? 0 : length;
    for (int k = 0; k < 3; k++) {
        rays->from[k][i] = (float)start.at[k];
        rays->along[k][i] = 0;
    }
    rays->along[axis][i] = starts_inside ? 1 : -1;
    rays->inside[i] = 0;
    rays->outside[i] = length;
}

zs_vec3 zs_rays_point(const zs_rays *rays, size_t i, double distance)
{
    zs_vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = rays->from[axis][i] + rays->along[axis][i] * distance;
    return point;
}

void zs_sensor_bisect(zs_sensor *sensor, zs_rays *rays, int32_t precision)
{
    size_t count = rays->count;
    int32_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = ZS_MAX(longest, rays->outside[i] - rays->inside[i]);
    zs_samples samples;
    samples.count = count;
    for (; longest > precision; longest = (longest + 1) / 2) {
        for (size_t i = 0; i < count; i++) {
            float middle = (float)((rays->inside[i] + rays->outside[i]) >> 1);
            for (int axis = 0; axis < 3; axis++)
                samples.at[axis][i] = rays->from[axis][i] + rays->along[axis][i] * middle;
        }
        zs_sensor_values(sensor, &samples);
        for (size_t i = 0; i < count; i++) {
            int32_t inside = rays->inside[i], outside = rays->outside[i], middle = (inside + outside) >> 1;
            rays->inside[i] = samples.value[i] < 0 ? middle : inside;
            rays->outside[i] = samples.value[i] < 0 ? outside : middle;
        }
    }
}

// Follows the gradient from each spot. This finds the surface beside a sharp edge or in a thin part, where
// the two points along the normal are on the same side. `inside` is the side of the lower one.
static size_t keep_unreached(zs_sensor *sensor, zs_spot *spots, const bool *inside, size_t count,
                             double distance, bool any)
{
    struct {
        zs_spot spot;
        bool inside;
    } open[ZS_MAX_SPOTS];
    zs_samples samples;
    samples.count = 0;
    for (size_t i = 0; i < count; i++) {
        open[i].spot = spots[i];
        open[i].inside = inside[i];
        zs_samples_add(&samples, zs_vec3_load(spots[i].at));
    }
    size_t far = 0;
    for (int step = 0; samples.count && !(any && far); step++) {
        zs_sensor_gradients(sensor, &samples);
        count = samples.count;
        samples.count = 0;
        for (size_t i = 0; i < count; i++) {
            const zs_spot *spot = &open[i].spot;
            zs_vec3 slope = zs_samples_slope(&samples, i);
            double value = samples.value[i], steepness = zs_vec3_length(slope);
            bool flipped = step == 0 && spot->in_face &&
                           zs_vec3_dot(slope, zs_vec3_load(spot->normal)) < -0.5 * steepness;
            bool arrived = open[i].inside != (value < 0) || value == 0 ||
                           (isfinite(steepness) && fabs(value) <= (distance / 64 + 1) * steepness);
            if (arrived && !flipped)
                continue;
            zs_vec3 next =
                zs_vec3_move(zs_samples_point(&samples, i), slope, -value / (steepness * steepness));
            if (flipped || step == NEWTON_STEPS ||
                !(zs_vec3_length(zs_vec3_sub(next, zs_vec3_load(spot->at))) <= distance)) {
                spots[far++] = *spot;
            } else {
                open[samples.count] = open[i];
                zs_samples_add(&samples, next);
            }
        }
    }
    return far;
}

size_t zs_sensor_far(zs_sensor *sensor, zs_spot *spots, size_t count, double distance, float *height)
{
    zs_samples samples;
    samples.count = 2 * count;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            float offset = spots[i].normal[axis] * (float)distance;
            samples.at[axis][2 * i] = spots[i].at[axis] - offset;
            samples.at[axis][2 * i + 1] = spots[i].at[axis] + offset;
        }
    if (height)
        zs_samples_add(&samples, zs_vec3_load(spots[count - 1].at));
    zs_sensor_values(sensor, &samples);
    if (height) {
        const float *last = samples.value + 2 * count - 2;
        float rise = last[1] - last[0];
        bool straight = last[0] < 0 && last[1] >= 0 && fabsf(last[0] + last[1] - 2 * last[2]) < rise / 4;
        *height = straight ? 2 * (float)distance * last[2] / rise : 0;
    }
    size_t unsure = 0;
    bool inside[ZS_MAX_SPOTS];
    for (size_t i = 0; i < count; i++) {
        bool below = samples.value[2 * i] < 0, above = samples.value[2 * i + 1] < 0;
        inside[unsure] = below;
        if (below == above || (above && spots[i].in_face))
            spots[unsure++] = spots[i];
    }
    return keep_unreached(sensor, spots, inside, unsure, distance, height != NULL);
}
