// A solid set up to be looked at: its rays and its light. Both structs are all floats, in the order of their
// twins in shaders/, which take them word by word.
#ifndef ZS_FIELD_STAGE_H
#define ZS_FIELD_STAGE_H

#include "field/field.h"

#include <math.h>
#include <zeroset/render.h>

// The ray through (u, v), in pixels from the top left corner, is at depth t in
//     origin + u * origin_u + v * origin_v + t * (direction + u * direction_u + v * direction_v).
// It is sampled at whole w up to `steps`, about a pixel apart, where t = near * 2^(growth * w) + step * w.
typedef struct zs_rays {
    float origin[3], origin_u[3], origin_v[3];
    float direction[3], direction_u[3], direction_v[3];
    float near, growth, step, steps;
} zs_rays;

// See shaders/lighting.glsl.
typedef struct zs_studio {
    float low[3], high[3];
    float center[3], radius;
    float key[3], back[3];
    float ground, floor;
    float distance_scale;
    float indoors, transparent;
    float grain;
} zs_studio;

typedef struct zs_stage {
    zs_rays rays;
    zs_studio studio; // its box, from `low` to `high`, is what cuts the solid
    float level;
    float steep_slope;       // of a lit picture's field: nearly the steepest in open space
    bool like_distance;      // whether that field is a distance but for one factor, as far as samples tell
    zs_render_report report; // but for the device
} zs_stage;

extern const zs_camera zs_usual_camera;

zs_status zs_stage_set(const zs_field *field, const zs_render_options *options, zs_stage *stage,
                       zs_error *error);

static inline zs_box zs_stage_cut(const zs_stage *stage)
{
    const float *low = stage->studio.low, *high = stage->studio.high;
    return (zs_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static inline float zs_rays_depth(const zs_rays *rays, double w)
{
    return (float)(rays->near * exp2(rays->growth * w) + rays->step * w);
}

typedef struct zs_ray_axis {
    float origin, direction;
} zs_ray_axis;

static inline zs_ray_axis zs_rays_axis(const zs_rays *rays, int axis, float u, float v)
{
    return (zs_ray_axis){rays->origin[axis] + u * rays->origin_u[axis] + v * rays->origin_v[axis],
                         rays->direction[axis] + u * rays->direction_u[axis] + v * rays->direction_v[axis]};
}

#endif
