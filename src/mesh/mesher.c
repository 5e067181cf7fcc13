// Laying out the grid and the lattice, and refusing a tolerance that the machine cannot reach.
#include "base/error.h"
#include "field/field.h"
#include "graph/transform.h"
#include "mesh/survey.h"

#include <float.h>
#include <unistd.h>

enum {
    MIN_STEP = 12, // grid units
    MARGIN = 4,    // steps around the bounds
    FORECAST_BATCHES = 64,
    PATIENCE = 2 * 3600, // seconds
};

#define OPERATIONS_PER_SECOND 3e10 // on one thread

static double reach_of(const zs_box *bounds)
{
    double reach = 0;
    for (int axis = 0; axis < 3; axis++)
        reach = fmax(reach, fmaxf(fabsf(bounds->min[axis]), fabsf(bounds->max[axis])));
    return reach;
}

double zs_mesher_finest_tolerance(const zs_box *bounds)
{
    return 4.01 * MIN_STEP * reach_of(bounds) / ZS_GRID_LIMIT;
}

static zs_status make_solid(zs_mesher *mesher, const zs_field *field, const zs_extent *extent,
                            zs_error *error)
{
    zs_program *solid;
    ZS_TRY(zs_field_solid(field, extent, true, &solid, error));
    zs_graph *graph = zs_graph_create();
    zs_function *function;
    zs_status status = graph ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        zs_ref point[3], value;
        for (uint32_t axis = 0; axis < 3; axis++)
            point[axis] =
                ZS_OP2(graph, MUL, zs_graph_input(graph, axis), zs_graph_float(graph, mesher->unit));
        zs_graph_call(graph, zs_program_function(solid), point, &value);
        status = zs_graph_finish(graph, &value, 1, &function, error);
    }
    zs_graph_destroy(graph);
    zs_program_release(solid);
    zs_program_release(mesher->solid);
    mesher->solid = NULL;
    return status == ZS_OK ? zs_program_create(function, field->source, &mesher->solid, error) : status;
}

zs_status zs_mesher_lay_out(zs_mesher *mesher, const zs_field *field, const zs_extent *extent,
                            double tolerance, double scale, zs_error *error)
{
    const zs_box *bounds = &extent->bounds;
    int exponent;
    frexp((reach_of(bounds) + MARGIN * tolerance) * scale, &exponent);
    mesher->scale = ldexp(1.0 / ZS_GRID_LIMIT, exponent);
    mesher->unit = (float)(mesher->scale / scale);
    if (abs(exponent) > 64 || !isnormal(mesher->unit))
        return zs_fail(error, ZS_BAD_INPUT,
                       "a mesh that reaches %g from the origin is beyond the range of floats",
                       reach_of(bounds) * scale);
    mesher->tolerance = tolerance / mesher->unit;
    mesher->step = (int32_t)(mesher->tolerance / ZS_SAMPLE_PITCH);
    // Odd offsets keep the planes of the lattice away from those that a model is likely to have.
    static const double offsets[3] = {1.382, 1.586, 1.268};
    for (int axis = 0; axis < 3; axis++) {
        double start = floor((double)bounds->min[axis] / mesher->unit - offsets[axis] * mesher->step);
        mesher->origin.at[axis] = (int32_t)start;
        mesher->lattice.origin[axis] = start;
        mesher->lattice.step[axis] = mesher->step;
        mesher->lattice.size[axis] =
            (int32_t)(((double)bounds->max[axis] / mesher->unit - start) / mesher->step) + 2;
    }
    long pages = sysconf(_SC_PHYS_PAGES);
    mesher->memory = pages > 0 ? (size_t)pages / 2 * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
    return make_solid(mesher, field, extent, error);
}

// The shares of random segments that cross the surface, and of random blocks that bounds leave undecided.
static void sample_work(zs_sensor *sensor, int32_t length, double *crossing, double *undecided)
{
    const zs_mesher *mesher = sensor->mesher;
    uint64_t seed = 0;
    for (int batch = 0; batch < FORECAST_BATCHES && sensor->status == ZS_OK; batch++) {
        zs_samples samples;
        zs_boxes boxes;
        zs_verdict verdict;
        samples.count = 0;
        for (size_t i = 0; i < ZS_SENSOR_SIZE / 2; i++) {
            zs_vec3 point = zs_ivec3_real(mesher->origin);
            for (int axis = 0; axis < 3; axis++) {
                point.at[axis] += zs_random_between(&seed, 0, mesher->lattice.size[axis]) * mesher->step;
                boxes.min[axis][i % ZS_BATCH] = (float)point.at[axis];
                boxes.max[axis][i % ZS_BATCH] = (float)(point.at[axis] + ZS_BLOCK * mesher->step);
            }
            zs_samples_add(&samples, point);
            point.at[i % 3] += length;
            zs_samples_add(&samples, point);
        }
        zs_sensor_values(sensor, &samples);
        for (size_t i = 0; i < samples.count; i += 2)
            *crossing += ((samples.value[i] < 0) != (samples.value[i + 1] < 0)) * 2.0 / ZS_SENSOR_SIZE /
                         FORECAST_BATCHES;
        if (sensor->status == ZS_OK)
            sensor->status = zs_program_bound(sensor->program, sensor->worker, &boxes, ZS_KEEP_NOTHING,
                                              &verdict, sensor->error);
        if (sensor->status == ZS_OK)
            *undecided += __builtin_popcountll(~(verdict.inside | verdict.outside)) /
                          (double)(ZS_BATCH * FORECAST_BATCHES);
    }
}

zs_status zs_mesher_forecast(const zs_mesher *mesher, double *coarsening, zs_error *error)
{
    zs_worker *worker;
    ZS_TRY(zs_context_borrow_worker(mesher->context, &worker, error));
    zs_sensor sensor = zs_sensor_make(mesher, worker, error);
    const int32_t *size = mesher->lattice.size;
    int32_t steps = ZS_MAX(ZS_MIN(size[0], ZS_MIN(size[1], size[2])) / 64, 1);
    double crossing = 0, undecided = 0, volume = (double)size[0] * size[1] * size[2];
    sample_work(&sensor, steps * mesher->step, &crossing, &undecided);
    zs_context_return_worker(mesher->context, worker);

    // A third of the cells that hold surface are octants, and few cells are larger than a brick.
    double octants = crossing * volume / steps / (ZS_BRICK * ZS_BRICK);
    // Pruning shortens a long program by much.
    double operations = 100 + 10 * sqrt(zs_program_function(mesher->solid)->count);
    double seconds = (undecided > 0.002 ? undecided : 0) * volume / pow(ZS_SAMPLE_PITCH, 3) * operations /
                     OPERATIONS_PER_SECOND / zs_pool_size(zs_context_pool(mesher->context));
    *coarsening = fmax(sqrt(octants * ZS_OCTANT_COST / (double)mesher->memory), cbrt(seconds / PATIENCE));
    return zs_sensor_finish(&sensor);
}
