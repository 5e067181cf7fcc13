// Where a field's surface is sampled, and how finely.
#include "base/error.h"
#include "surface/surface.h"

enum { RANGE = 10000 }; // in diagonals of the bounds; floats there are about 1/1000 of one apart

zs_extent zs_extent_of_nothing(const zs_field *field)
{
    if (field->has_bounds)
        return (zs_extent){.bounds = field->bounds, .kind = ZS_BOUNDS_GIVEN};
    return (zs_extent){
        .bounds = {{-2, -2, -2}, {2, 2, 2}}, .kind = ZS_BOUNDS_CHOSEN, .endless = {true, true, true}};
}

zs_surface_options zs_surface_defaults(const zs_field *field, const zs_extent *extent)
{
    bool flat = zs_field_is_2d(field), open = zs_extent_is_open(extent, flat);
    zs_box bounds = zs_box_widen(&extent->bounds, flat, 0);
    double diagonal = zs_box_diagonal(&bounds);
    return (zs_surface_options){
        .program = field->value.program,
        .box = zs_box_widen(&bounds, flat, open ? diagonal / 8 : 0),
        .open = {open, open, open && !flat},
        .flat = flat,
        .resolution = flat ? 1024 : 64,
        .precision = fmax(diagonal * 5e-6, 2 * zs_box_resolution(&bounds)),
    };
}

// A speck, or a single point, has no scale of its own.
double zs_surface_range(const zs_box *bounds)
{
    return RANGE * fmax(zs_box_diagonal(bounds), 1);
}

zs_status zs_surface_defaults_around(const zs_field *field, const zs_extent *extent, const zs_box *around,
                                     zs_surface_options *options, zs_error *error)
{
    *options = zs_surface_defaults(field, extent);
    double range = zs_surface_range(&extent->bounds);
    for (int axis = 0; axis < (options->flat ? 2 : 3); axis++) {
        double beyond = fmax((double)extent->bounds.min[axis] - around->min[axis],
                             (double)around->max[axis] - extent->bounds.max[axis]);
        if (!(beyond <= range))
            return zs_fail(
                error, ZS_BAD_INPUT,
                "cannot measure true distances %.3g from the bounds along %c: floats are too coarse "
                "beyond %.3g",
                beyond, 'x' + axis, range);
    }
    if (!zs_extent_is_open(extent, options->flat))
        return ZS_OK;
    zs_extent wide = *extent;
    zs_box_add(&wide.bounds, around->min);
    zs_box_add(&wide.bounds, around->max);
    options->box = zs_surface_defaults(field, &wide).box;
    // The surface's detail is no coarser for being far away.
    zs_box used = zs_box_widen(&wide.bounds, options->flat, 0);
    options->precision = fmax(options->precision, 2 * zs_box_resolution(&used));
    return ZS_OK;
}
