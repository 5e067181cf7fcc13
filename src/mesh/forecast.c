// Refusing a tolerance that the machine cannot reach, from a few random samples.
#include "base/error.h"
#include "mesh/survey.h"

enum {
    BATCHES = 64,
    ROW = 6,             // samples a tolerance apart, and then one further off
    PATIENCE = 2 * 3600, // seconds
};

#define OPERATIONS_PER_SECOND 3e10 // on one thread

// Shares of the samples.
typedef struct tally {
    double crossing;  // long segments that cross the surface
    double intricate; // rows that cross it more than once
    double undecided; // blocks that bounds do not decide
} tally;

static void sample_batch(zs_sensor *sensor, int32_t steps, uint64_t *seed, tally *shares)
{
    const zs_mesher *mesher = sensor->mesher;
    const double share = 1.0 / (ZS_BATCH * BATCHES);
    zs_samples samples;
    zs_boxes boxes;
    samples.count = 0;
    for (int i = 0; i < ZS_BATCH; i++) {
        zs_vec3 point = zs_ivec3_real(mesher->origin), along = {0};
        for (int axis = 0; axis < 3; axis++) {
            point.at[axis] += zs_random_between(seed, 0, mesher->lattice.size[axis]) * mesher->step;
            boxes.min[axis][i] = (float)point.at[axis];
            boxes.max[axis][i] = (float)(point.at[axis] + ZS_BLOCK * mesher->step);
        }
        along.at[i % 3] = mesher->step;
        for (int k = 0; k <= ROW; k++)
            zs_samples_add(&samples, zs_vec3_move(point, along, k < ROW ? k * ZS_SAMPLE_PITCH : steps));
    }
    zs_sensor_values(sensor, &samples);
    for (const float *row = samples.value; row < samples.value + samples.count; row += ROW + 1) {
        int changes = 0;
        for (int k = 1; k < ROW; k++)
            changes += (row[k - 1] < 0) != (row[k] < 0);
        shares->intricate += changes > 1 ? share : 0;
        shares->crossing += (row[0] < 0) != (row[ROW] < 0) ? share : 0;
    }
    zs_verdict verdict;
    if (sensor->status == ZS_OK)
        sensor->status = zs_program_bound(sensor->program, sensor->worker, &boxes, ZS_KEEP_NOTHING, &verdict,
                                          sensor->error);
    if (sensor->status == ZS_OK)
        shares->undecided += __builtin_popcountll(~(verdict.inside | verdict.outside)) * share;
}

// The length of a long segment.
static int32_t steps_for(const zs_mesher *mesher)
{
    const int32_t *size = mesher->lattice.size;
    return ZS_MAX(ZS_MIN(size[0], ZS_MIN(size[1], size[2])) / 64, 1);
}

static void sample_batches(void *shares, zs_sensor *sensor)
{
    uint64_t seed = 0;
    for (int batch = 0; batch < BATCHES && sensor->status == ZS_OK; batch++)
        sample_batch(sensor, steps_for(sensor->mesher), &seed, shares);
}

zs_status zs_mesher_forecast(const zs_mesher *mesher, double *coarsening, zs_error *error)
{
    tally shares = {0};
    ZS_TRY(zs_sense(mesher, sample_batches, &shares, error));
    const int32_t *size = mesher->lattice.size;
    double volume = (double)size[0] * size[1] * size[2], room = (double)mesher->memory / ZS_OCTANT_COST;
    // A third of the cells that hold surface are octants, and few cells are larger than a brick.
    double sheets = shares.crossing * volume / steps_for(mesher) / (ZS_BRICK * ZS_BRICK);
    // Intricate places are split to the end. A few such samples, or undecided ones, may be chance.
    double lace = (shares.intricate > 0.002 ? shares.intricate : 0) * volume / 16;
    // Pruning shortens a long program by much.
    double operations = 100 + 10 * sqrt(zs_program_function(mesher->solid)->count);
    double seconds = (shares.undecided > 0.002 ? shares.undecided : 0) * volume / pow(ZS_SAMPLE_PITCH, 3) *
                     operations / OPERATIONS_PER_SECOND / zs_pool_size(zs_context_pool(mesher->context));
    *coarsening = fmax(sqrt(sheets / room), cbrt(fmax(lace / room, seconds / PATIENCE)));
    return ZS_OK;
}
