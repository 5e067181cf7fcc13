#include "mesh/sensor.h"

#include "mesh/cavity.h"

enum {
    // In operations.
    WORTH_PRUNING = 48,
    HUGE_PROGRAM = 10 * ZS_LONG_PROGRAM, // its gradient is so slow that those of its parts repay their memory
};

// The sensor's own program, or a shorter one that is at hand.
static zs_program *program_within(zs_sensor *sensor, zs_span span)
{
    zs_program *program = sensor->program;
    if (sensor->status == ZS_OK && program == sensor->mesher->solid)
        sensor->status = zs_atlas_find(sensor->mesher->atlas, sensor->worker, span, &program, sensor->error);
    return program;
}

void zs_sensor_confine(zs_sensor *sensor, zs_span span)
{
    zs_program *program = program_within(sensor, span);
    if (sensor->status != ZS_OK || zs_program_function(program)->count < WORTH_PRUNING)
        return;
    // A program of the atlas would keep its gradient to the end, and gradients take much memory.
    float least_gain = program == sensor->program ? 2 : 0;
    sensor->status = zs_prune_to_span(program, sensor->worker, span, least_gain, &program, sensor->error);
    sensor->confined = sensor->status == ZS_OK;
    sensor->program = sensor->confined ? program : sensor->program;
}

zs_status zs_sensor_finish(zs_sensor *sensor)
{
    if (sensor->confined)
        zs_program_release(sensor->program);
    return sensor->status;
}

zs_status zs_sense(const zs_mesher *mesher, void (*ask)(void *user, zs_sensor *sensor), void *user,
                   zs_error *error)
{
    zs_worker *worker;
    ZS_TRY(zs_context_borrow_worker(mesher->context, &worker, error));
    zs_sensor sensor = zs_sensor_make(mesher, worker, error);
    ask(user, &sensor);
    zs_context_return_worker(mesher->context, worker);
    return zs_sensor_finish(&sensor);
}

static zs_span span_of(const zs_samples *samples)
{
    zs_span span;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = INT32_MAX, high = INT32_MIN;
        for (size_t i = 0; i < samples->count; i++) {
            float at = samples->at[axis][i];
            int32_t whole = (int32_t)(fabsf(at) < 2.0f * ZS_GRID_LIMIT ? at : 2.0f * ZS_GRID_LIMIT);
            low = ZS_MIN(low, whole);
            high = ZS_MAX(high, whole);
        }
        span.min.at[axis] = low - 1;
        span.max.at[axis] = high + 1;
    }
    return span;
}

static void evaluate(zs_sensor *sensor, zs_samples *samples, bool slopes)
{
    size_t count = samples->count;
    zs_program *program = sensor->program;
    uint32_t length = zs_program_function(program)->count;
    if (count && length > (slopes ? HUGE_PROGRAM : ZS_LONG_PROGRAM))
        program = program_within(sensor, span_of(samples));
    if (slopes && count && sensor->status == ZS_OK)
        sensor->status = zs_program_gradient(program, &program, sensor->error);
    const float *inputs[] = {samples->at[0], samples->at[1], samples->at[2]};
    float *outputs[] = {samples->value, samples->slope[0], samples->slope[1], samples->slope[2]};
    if (count && sensor->status == ZS_OK)
        sensor->status = zs_program_run(program, sensor->worker, inputs, outputs, count, sensor->error);
    for (int output = 0; sensor->status != ZS_OK && output < 4; output++)
        memset(outputs[output], 0, count * sizeof(float));

    if (sensor->mesher->cavity)
        zs_cavity_carve(sensor->mesher->cavity, sensor->mesher->unit, samples, slopes);
}

void zs_sensor_values(zs_sensor *sensor, zs_samples *samples)
{
    evaluate(sensor, samples, false);
}

void zs_sensor_gradients(zs_sensor *sensor, zs_samples *samples)
{
    evaluate(sensor, samples, true);
}

void zs_sensor_rough_gradients(zs_sensor *sensor, zs_samples *samples)
{
    enum { STENCIL = 7 }; // a point on either side on each axis, and the sample itself
    if (samples->count > ZS_SENSOR_SIZE / STENCIL) {
        zs_sensor_gradients(sensor, samples);
        return;
    }
    float apart = (float)ZS_MAX(sensor->mesher->step >> 4, 4);
    zs_samples around;
    around.count = STENCIL * samples->count;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < around.count; i++) {
            int place = (int)(i % STENCIL);
            around.at[axis][i] = samples->at[axis][i / STENCIL] + (place / 2 != axis ? 0
                                                                   : place % 2       ? apart
                                                                                     : -apart);
        }
    zs_sensor_values(sensor, &around);
    for (size_t i = 0; i < samples->count; i++) {
        const float *values = around.value + STENCIL * i;
        float middle = samples->value[i] = values[STENCIL - 1];
        for (size_t axis = 0; axis < 3; axis++) {
            float before = middle - values[2 * axis], after = values[2 * axis + 1] - middle;
            samples->slope[axis][i] = (fabsf(before) < fabsf(after) ? before : after) / apart;
        }
    }
}

bool zs_samples_normal(const zs_samples *samples, size_t i, zs_vec3 along, double reach, zs_vec3 *normal)
{
    zs_vec3 slope = zs_samples_slope(samples, i);
    double steepness = zs_vec3_length(slope);
    if (!(steepness > 0 && steepness < INFINITY && zs_vec3_dot(slope, along) > -1e-3 * steepness &&
          fabsf(samples->value[i]) <= steepness * reach))
        return false;
    *normal = zs_vec3_scale(slope, 1 / steepness);
    return true;
}

ZS_VECTORIZED static uint64_t below_zero(const float *values)
{
    uint32_t low = 0, high = 0;
    for (uint32_t i = 0; i < 32; i++) {
        low |= (uint32_t)(values[i] < 0) << i;
        high |= (uint32_t)(values[32 + i] < 0) << i;
    }
    return (uint64_t)high << 32 | low;
}

uint64_t zs_below_zero(const float *values)
{
    return below_zero(values);
}

ZS_VECTORIZED static void fill_cell(zs_samples *samples, size_t first, zs_ivec3 origin, int32_t half)
{
    static const int32_t place[3][32] = {
        {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2},
        {0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2},
    };
    for (int axis = 0; axis < 3; axis++)
        for (size_t k = 0; k < 32; k++)
            samples->at[axis][first + k] = (float)(origin.at[axis] + half * place[axis][k]);
}

void zs_sensor_signs(zs_sensor *sensor, const zs_cell *cells, size_t count, uint32_t *signs)
{
    enum { BATCH = 16 };
    zs_samples samples;
    memset(samples.value, 0, sizeof samples.value); // signs are read 64 at a time
    for (size_t first = 0, batch; first < count; first += batch) {
        batch = ZS_MIN(count - first, BATCH);
        for (size_t i = 0; i < batch; i++)
            fill_cell(&samples, 27 * i, zs_mesher_point(sensor->mesher, cells[first + i].origin),
                      cells[first + i].size / 2 * sensor->mesher->step);
        samples.count = 27 * batch;
        zs_sensor_values(sensor, &samples);
        for (size_t i = 0; i < batch; i++)
            signs[first + i] = below_zero(samples.value + 27 * i) & ZS_ALL_SIGNS;
    }
}

ZS_VECTORIZED static void aim_at_middles(const zs_sensor_rays *restrict rays, zs_samples *restrict samples)
{
    for (size_t i = 0; i < rays->count; i++) {
        float middle = (float)((rays->inside[i] + rays->outside[i]) >> 1);
        for (int axis = 0; axis < 3; axis++)
            samples->at[axis][i] = rays->from[axis][i] + rays->along[axis][i] * middle;
    }
}

ZS_VECTORIZED static void halve(zs_sensor_rays *restrict rays, const zs_samples *restrict samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        int32_t inside = rays->inside[i], outside = rays->outside[i], middle = (inside + outside) >> 1;
        int32_t below = -(samples->value[i] < 0);
        rays->inside[i] = inside + ((middle - inside) & below);
        rays->outside[i] = middle + ((outside - middle) & below);
    }
}

void zs_sensor_bisect(zs_sensor *sensor, zs_sensor_rays *rays, int32_t precision)
{
    int32_t longest = 0;
    for (size_t i = 0; i < rays->count; i++)
        longest = ZS_MAX(longest, rays->outside[i] - rays->inside[i]);
    zs_samples samples;
    samples.count = rays->count;
    for (; longest > precision; longest = (longest + 1) / 2) {
        aim_at_middles(rays, &samples);
        zs_sensor_values(sensor, &samples);
        halve(rays, &samples);
    }
}
