// Where a grid's points lie.
#include "bake/grid.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

#include <float.h>

enum { USUAL_SIDE = 128 };

zs_grid_options zs_grid_defaults(void)
{
    return (zs_grid_options){0};
}

static zs_status validate_size(const double size[3], zs_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (!(size[axis] >= (axis < 2) && size[axis] <= ZS_GRID_MAX_SIDE))
            return zs_fail(error, ZS_BAD_INPUT,
                           "the grid would have %.9g points along %c; it may have 1 to %d", size[axis],
                           'x' + axis, ZS_GRID_MAX_SIDE);
    if (size[0] * size[1] * size[2] > (double)ZS_GRID_MAX_POINTS)
        return zs_fail(error, ZS_BAD_INPUT,
                       "a grid of %.0fx%.0fx%.0f has more points than the limit, 4096 cubed", size[0],
                       size[1], size[2]);
    return ZS_OK;
}

zs_status zs_grid_validate(const zs_grid *grid, zs_error *error)
{
    ZS_TRY(validate_size((double[]){grid->size[0], grid->size[1], grid->size[2]}, error));
    for (int axis = 0; axis < 3; axis++) {
        double reach = fabs(grid->origin[axis]) + grid->spacing[axis] * (grid->size[axis] + 1);
        if (!(grid->spacing[axis] > 0 && reach <= FLT_MAX))
            return zs_fail(error, ZS_BAD_INPUT, "along %c the grid starts at %g with a spacing of %g: %s",
                           'x' + axis, grid->origin[axis], grid->spacing[axis],
                           grid->spacing[axis] > 0 ? "floats cannot hold that" : "that must be above zero");
    }
    return ZS_OK;
}

// `spare` is the number of points less the number of steps across the bounds.
static double step_across(double length, double points, int spare)
{
    return length / fmax(points - spare, 1);
}

zs_status zs_grid_fit(const zs_extent *extent, const zs_grid_options *options, zs_grid *grid, zs_error *error)
{
    zs_grid_options chosen = options ? *options : zs_grid_defaults();
    bool sized = chosen.size[0] || chosen.size[1] || chosen.size[2], given = extent->kind == ZS_BOUNDS_GIVEN;
    if (!(chosen.spacing >= 0 && isfinite(chosen.spacing)))
        return zs_fail(error, ZS_BAD_INPUT, "the spacing is %g, but must be a length", chosen.spacing);
    if (sized && chosen.spacing > 0)
        return zs_fail(error, ZS_BAD_INPUT, "a grid takes either a size or a spacing");

    // Where the solid ends there is one more cell on each side, so that its surface closes.
    int spare[3];
    for (int axis = 0; axis < 3; axis++)
        spare[axis] = given || extent->endless[axis] ? chosen.corners : 2;
    int axes = sized && !chosen.size[2] ? 2 : 3;
    zs_vec3 lengths = zs_box_size(&extent->bounds), center = zs_box_center(&extent->bounds);
    double cube = chosen.spacing, size[3] = {chosen.size[0], chosen.size[1], chosen.size[2]};
    for (int axis = 0; axis < axes && chosen.spacing == 0; axis++)
        cube = fmax(cube, step_across(lengths.at[axis], sized ? size[axis] : USUAL_SIDE, spare[axis]));
    // The slack keeps bounds that were rounded to floats from costing a layer.
    for (int axis = 0; axis < 3 && !sized; axis++)
        size[axis] = ceil(lengths.at[axis] / cube * (1 - 1e-6)) + spare[axis];
    ZS_TRY(validate_size(size, error));

    grid->true_distance = chosen.true_distance;
    for (int axis = 0; axis < 3; axis++) {
        bool stretched = given && chosen.spacing == 0 && axis < axes;
        grid->size[axis] = (int)size[axis];
        grid->spacing[axis] = stretched ? step_across(lengths.at[axis], size[axis], spare[axis]) : cube;
        grid->origin[axis] = center.at[axis] - grid->spacing[axis] * (fmax(size[axis], 1) - 1) / 2;
    }
    return zs_grid_validate(grid, error);
}

zs_box zs_grid_bounds(const zs_grid *grid)
{
    zs_box bounds;
    for (int axis = 0; axis < 3; axis++) {
        bounds.min[axis] = (float)(grid->origin[axis] - grid->spacing[axis] / 2);
        bounds.max[axis] =
            (float)(grid->origin[axis] + grid->spacing[axis] * (ZS_MAX(grid->size[axis], 1) - 0.5));
    }
    return bounds;
}
