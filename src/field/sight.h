// What a shader's own camera sees of its field.
#ifndef ZS_FIELD_SIGHT_H
#define ZS_FIELD_SIGHT_H

#include "field/field.h"

#include <zeroset/render.h>

typedef struct zs_sight {
    zs_viewpoint viewpoint;
    zs_box seen; // around the camera and the nearer part of what it sees
    float level; // where most of what it sees has no solid behind it, one that shows it; otherwise 0
} zs_sight;

// All zero unless the camera stands in open space and sees the surface.
zs_status zs_sight_find(const zs_field *field, zs_sight *sight, zs_error *error);

// Moves the target along the line of sight to abreast of a point ahead.
void zs_sight_focus(zs_viewpoint *viewpoint, zs_vec3 point);

// The viewpoint as a camera, turned by as much as `camera` is from the usual one: about the target, or with
// `on_the_spot` about the eye.
void zs_sight_aim(const zs_viewpoint *viewpoint, bool on_the_spot, zs_camera *camera);

#endif
