// The camera of an animation. It depends on the scene alone and never on the range of frames, so that ranges
// drawn apart fit together.
#include "camera.h"
#include "render.h"

#include <math.h>

bool cli_field_moves(const zs_field *field)
{
    return zs_field_reads_uniform(field, "iTime") || zs_field_reads_uniform(field, "iFrame");
}

// Returns whether the box grew.
static bool take_in(zs_box *box, const zs_box *other, int axis)
{
    bool grows = other->min[axis] < box->min[axis] || other->max[axis] > box->max[axis];
    box->min[axis] = fminf(box->min[axis], other->min[axis]);
    box->max[axis] = fmaxf(box->max[axis], other->max[axis]);
    return grows;
}

// A free camera goes round its target, about its own upward direction.
static zs_camera turned(zs_camera camera, double turns)
{
    camera.yaw += (float)(360 * turns);
    const float *up = camera.up;
    if (camera.view == ZS_VIEW_CAMERA && turns != 0)
        cli_camera_turn(&camera, (double[]){up[0], up[0] != 0 || up[1] != 0 || up[2] != 0 ? up[1] : 1, up[2]},
                        2 * M_PI * turns);
    return camera;
}

// Bounds cut the solid, so they follow it out of the framing. An orthographic picture spans its bounds, so
// there they follow only in depth.
static zs_status follow_solid(cli_state *cli, zs_view view, zs_extent *extent, bool *grew)
{
    *grew = false;
    if (!cli_field_moves(cli->field) || extent->kind == ZS_BOUNDS_GIVEN ||
        (extent->kind == ZS_BOUNDS_CHOSEN && !extent->has_floor))
        return ZS_OK;
    zs_extent now;
    zs_status status = zs_field_extent(cli->field, &now, &cli->error);
    if (status != ZS_OK) // a solid may vanish for a while, and the frame is then empty
        return status == ZS_BAD_INPUT ? ZS_OK : status;
    static const zs_view along[] = {ZS_VIEW_SIDE, ZS_VIEW_TOP, ZS_VIEW_FRONT};
    for (int axis = 0; axis < 3; axis++)
        if (view == ZS_VIEW_ORBIT || view == ZS_VIEW_CAMERA || view == along[axis])
            *grew |= take_in(&extent->bounds, &now.bounds, axis);
    return ZS_OK;
}

zs_status cli_framing_draw(cli_state *cli, const zs_extent *framing, double turns, cli_picture *picture)
{
    cli_picture frame = *picture;
    zs_extent extent = *framing;
    bool grew;
    frame.options.camera = turned(picture->options.camera, turns);
    CLI_TRY(follow_solid(cli, frame.options.camera.view, &extent, &grew));
    if (grew && frame.options.camera.view == ZS_VIEW_ORBIT) { // an orbit would frame the larger bounds
        cli_picture sketch = frame;
        sketch.options.mode = ZS_RENDER_MASK;
        sketch.options.extent = framing;
        CLI_TRY(cli_picture_draw(cli, &sketch));
        frame.options.camera = sketch.report.camera;
    }
    frame.options.extent = &extent;
    CLI_TRY(cli_picture_draw(cli, &frame));
    picture->report = frame.report;
    return ZS_OK;
}
