// Samples of a field's own surface, and the true distance to it.
//
// The surface is where the value is zero or changes sign, by a jump too; NaN counts as above zero. So an
// unsigned field's surface is its zero set, and a cap at the bounds is none. The value is never trusted to be
// a distance.
#ifndef ZS_SURFACE_SURFACE_H
#define ZS_SURFACE_SURFACE_H

#include "base/vector.h"
#include "field/field.h"

// Immutable, so threads may share it. The context and the program outlive it.
typedef struct zs_surface zs_surface;

typedef struct zs_surface_options {
    zs_program *program;
    zs_box box;       // where samples are taken
    bool flat;        // the program ignores z
    bool open[3];     // along this axis there may be more surface outside the box
    int resolution;   // cells along the box's longest side
    double precision; // how far from the surface a point may be and count as on it
} zs_surface_options;

// Whether the surface may go on beyond the bounds.
static inline bool zs_extent_is_open(const zs_extent *extent, bool flat)
{
    return extent->kind == ZS_BOUNDS_GIVEN || extent->endless[0] || extent->endless[1] ||
           (extent->endless[2] && !flat);
}

// A box to look in where zs_field_extent() finds no surface.
zs_extent zs_extent_of_nothing(const zs_field *field);

// For the field's value. The box is the extent's, widened where the solid may go on beyond it.
zs_surface_options zs_surface_defaults(const zs_field *field, const zs_extent *extent);

// How far from the bounds floats are fine enough for true distances.
double zs_surface_range(const zs_box *bounds);

// The defaults, for measuring from points within `around`: where the surface may go on beyond the bounds, it
// is sampled there too. Points beyond zs_surface_range() are ZS_BAD_INPUT.
zs_status zs_surface_defaults_around(const zs_field *field, const zs_extent *extent, const zs_box *around,
                                     zs_surface_options *options, zs_error *error);

// Runs on all threads. Finding no surface is no error.
zs_status zs_surface_create(zs_context *context, const zs_surface_options *options, zs_surface **surface,
                            zs_error *error);
void zs_surface_destroy(zs_surface *surface);

// The samples, as x, y, z for each. They are densest at edges and corners.
const float *zs_surface_samples(const zs_surface *surface, size_t *count);

typedef struct zs_nearest {
    float point[3]; // on the surface
    float distance; // to `point`, so never less than the true distance; infinite where no surface is known
    float at_least; // `distance`, or less if surface outside the sampled box could be nearer
    float value;    // the program's, at the point asked about
} zs_nearest;

typedef enum zs_nearest_effort {
    ZS_NEAREST_TRUSTING, // as the next, but quicker, for a value with no jump and no slope above 1
    ZS_NEAREST_ROUGH,    // precise where the value is a true distance; elsewhere off by a fraction of a cell
    ZS_NEAREST_CLOSE,    // also precise near the surface, and where that is smooth
    ZS_NEAREST_FINE,     // always slides along the surface to the nearest point: about ten times the work
} zs_nearest_effort;

// `points` holds x, y, z for each of `count` points. Runs on all threads; each result depends on its own
// point alone.
zs_status zs_surface_nearest(const zs_surface *surface, const float *points, size_t count,
                             zs_nearest_effort effort, zs_nearest *nearest, zs_error *error);

#endif
