// The true signed distance to a field's surface, in place of its value.
#ifndef ZS_BAKE_DISTANCE_H
#define ZS_BAKE_DISTANCE_H

#include "surface/surface.h"

// The surface that points within `around` need.
zs_status zs_distance_prepare(const zs_field *field, const zs_extent *extent, const zs_box *around,
                              zs_surface **surface, zs_error *error);

// As zs_field_values().
zs_status zs_distance_values(const zs_surface *surface, const float *points, size_t count, float *values,
                             zs_error *error);

// Corrects rows of a point, its value and, with 7 columns, its gradient.
zs_status zs_distance_correct(const zs_surface *surface, float *rows, size_t count, size_t columns,
                              zs_error *error);

#endif
