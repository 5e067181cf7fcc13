// Laying out the grid and the lattice.
#include "mesh/mesher.h"
#include "base/error.h"
#include "field/field.h"
#include "graph/transform.h"

#include <float.h>
#include <unistd.h>

enum {
    MIN_STEP = 17, // grid units, so that an index of the lattice has 20 bits
    MARGIN = 4,    // steps around the bounds
};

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
    zs_ref point[3], value = 0;
    for (uint32_t axis = 0; graph && axis < 3; axis++)
        point[axis] = ZS_OP2(graph, MUL, zs_graph_input(graph, axis), zs_graph_float(graph, mesher->unit));
    if (graph)
        zs_graph_call(graph, zs_program_function(solid), point, &value);
    zs_status status = zs_program_from_graph(graph, &value, 1, field->source, &mesher->solid, error);
    zs_program_release(solid);
    return status;
}

void zs_mesher_free(zs_mesher *mesher)
{
    zs_program_release(mesher->solid);
    zs_atlas_destroy(mesher->atlas);
    mesher->solid = NULL;
    mesher->atlas = NULL;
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
    zs_mesher_free(mesher);
    ZS_TRY(make_solid(mesher, field, extent, error));
    zs_span span = {mesher->origin, zs_mesher_point(mesher, mesher->lattice.size)};
    mesher->atlas = zs_atlas_create(mesher->solid, zs_span_widen(span, 4 * MARGIN * mesher->step));
    return mesher->atlas ? ZS_OK : zs_fail_memory(error);
}
