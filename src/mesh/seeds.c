#include "mesh/seeds.h"

// The samples of a block that are in the set, or beside one that is.
static uint64_t widened(uint64_t set)
{
    set |= (set << 1 & 0xeeeeeeeeeeeeeeee) | (set >> 1 & 0x7777777777777777);
    set |= (set << 4 & 0xfff0fff0fff0fff0) | (set >> 4 & 0x0fff0fff0fff0fff);
    return set | set << 16 | set >> 16;
}

// The least and the greatest size among some of 64 values. Their bits order as they do, and integers
// vectorise.
ZS_VECTORIZED static void find_extremes(const float *values, uint64_t among, float *least, float *most)
{
    int32_t low = INT32_MAX, high = 0;
    for (int half = 0; half < 2; half++)
        for (uint32_t i = 0, bits = (uint32_t)(among >> 32 * half); i < 32; i++) {
            int32_t size = (int32_t)(zs_float_bits(values[32 * half + (int)i]) & INT32_MAX);
            int32_t counted = size | ((int32_t)((bits >> i & 1) - 1) & INT32_MAX);
            low = ZS_MIN(low, counted);
            high = ZS_MAX(high, size);
        }
    *least = zs_bits_float((uint32_t)low);
    *most = zs_bits_float((uint32_t)high);
}

// With the middles of the squares between samples, no point is further than half the tolerance from one.
static void sample_between(zs_seeker *seeker, zs_sensor *sensor, const zs_samples *samples, size_t first,
                           uint64_t clear)
{
    zs_samples between;
    between.count = 3 * ZS_BATCH;
    for (size_t across = 0; across < 3; across++)
        for (size_t axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < ZS_BATCH; i++)
                between.at[axis][across * ZS_BATCH + i] =
                    samples->at[axis][first + i] + (float)(axis != across ? sensor->mesher->step : 0);
    zs_sensor_values(sensor, &between);
    uint64_t inside = zs_below_zero(samples->value + first);
    for (size_t across = 0; across < 3; across++)
        for (uint64_t left = clear & (inside ^ zs_below_zero(between.value + across * ZS_BATCH)); left;
             left &= left - 1) {
            size_t i = across * ZS_BATCH + (size_t)__builtin_ctzll(left);
            zs_seed seed = {zs_ivec3_round(zs_samples_point(&between, i)), between.value[i] < 0, true};
            // The surface may only begin just beyond the block. Then it goes on.
            zs_samples beyond;
            beyond.count = 0;
            for (int k = 0; k < 4; k++) {
                zs_vec3 corner = zs_samples_point(samples, first + i % ZS_BATCH);
                corner.at[(across + 1) % 3] += (k & 1) * ZS_SAMPLE_PITCH * sensor->mesher->step;
                corner.at[(across + 2) % 3] += (k >> 1) * ZS_SAMPLE_PITCH * sensor->mesher->step;
                zs_samples_add(&beyond, corner);
            }
            zs_sensor_values(sensor, &beyond);
            bool hidden = true;
            for (int k = 0; k < 4; k++)
                hidden &= (beyond.value[k] < 0) != seed.inside;
            if (hidden)
                zs_sensor_check(sensor, ZS_PUSH(*seeker->seeds, seed));
        }
}

void zs_seek_in_block(zs_seeker *seeker, zs_sensor *sensor, const zs_samples *samples, size_t first,
                      uint64_t inside)
{
    // Beside a change of sign, a small value says nothing new.
    uint64_t clear = ~(widened(inside) & widened(~inside));
    const float *values = samples->value + first;
    float least, most;
    if (!clear)
        return;
    find_extremes(values, clear, &least, &most);
    if (least == most) {
        sample_between(seeker, sensor, samples, first, clear);
    } else if (least < 0.2f * (most - least)) {
        while (fabsf(values[__builtin_ctzll(clear)]) != least)
            clear &= clear - 1;
        zs_samples_add(&seeker->close, zs_samples_point(samples, first + (size_t)__builtin_ctzll(clear)));
    }
}

// Steps from each sample to just beyond the zero that its gradient points at, and then two tolerances
// further. Where the sign changes twice, something thin lies there.
void zs_seek_from_close(zs_seeker *seeker, zs_sensor *sensor)
{
    zs_samples *close = &seeker->close, beyond;
    double tolerance = sensor->mesher->tolerance;
    static const double depths[] = {0, 0.75, 2};
    zs_sensor_gradients(sensor, close);
    beyond.count = 0;
    for (size_t i = 0; i < close->count; i++) {
        zs_vec3 slope = zs_samples_slope(close, i), from = zs_samples_point(close, i);
        double steepness = zs_vec3_length(slope), distance = fabsf(close->value[i]) / steepness;
        bool near = distance < tolerance && isfinite(steepness);
        zs_vec3 toward =
            near ? zs_vec3_scale(slope, (close->value[i] < 0 ? 1 : -1) / steepness) : (zs_vec3){0};
        distance = near ? distance + 2 + tolerance / 256 : 0;
        for (int k = 0; k < 3; k++)
            zs_samples_add(&beyond, zs_vec3_move(from, toward, distance + depths[k] * tolerance));
    }
    zs_sensor_values(sensor, &beyond);
    for (size_t i = 0; i < close->count; i++) {
        const float *values = beyond.value + 3 * i;
        bool inside = values[0] < 0, thick = inside == (values[1] < 0);
        zs_vec3 at = zs_samples_point(&beyond, 3 * i);
        at = zs_vec3_move(at, zs_vec3_sub(zs_samples_point(&beyond, 3 * i + 1), at), thick ? 2 / 3.0 : 0);
        if (inside != (close->value[i] < 0) && inside != (values[2] < 0))
            zs_sensor_check(sensor, ZS_PUSH(*seeker->seeds, (zs_seed){zs_ivec3_round(at), inside, thick}));
    }
    close->count = 0;
}
