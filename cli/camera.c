#include "camera.h"

#include <math.h>

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

// Returns the length that it had.
static double normalize(double v[3])
{
    double length = sqrt(dot(v, v));
    for (int i = 0; i < 3 && length > 0; i++)
        v[i] /= length;
    return length;
}

cli_camera_axes cli_camera_find_axes(const zs_camera *camera)
{
    cli_camera_axes axes;
    for (int i = 0; i < 3; i++) {
        axes.back[i] = (double)camera->eye[i] - camera->target[i];
        axes.up[i] = camera->up[i];
    }
    axes.distance = normalize(axes.back);
    cross(axes.up, axes.back, axes.right);
    normalize(axes.right);
    cross(axes.back, axes.right, axes.up);
    return axes;
}

static void turn_point(float point[3], const float center[3], const double axis[3], double radians)
{
    double arm[3], across[3];
    for (int i = 0; i < 3; i++)
        arm[i] = (double)point[i] - center[i];
    cross(axis, arm, across);
    double height = dot(axis, arm);
    for (int i = 0; i < 3; i++)
        point[i] = (float)(center[i] + height * axis[i] + (arm[i] - height * axis[i]) * cos(radians) +
                           across[i] * sin(radians));
}

void cli_camera_turn(zs_camera *camera, const double axis[3], double radians)
{
    double unit[3] = {axis[0], axis[1], axis[2]};
    normalize(unit);
    turn_point(camera->eye, camera->target, unit, radians);
    turn_point(camera->up, (float[3]){0}, unit, radians);
}

void cli_camera_pan(zs_camera *camera, double right, double up)
{
    cli_camera_axes axes = cli_camera_find_axes(camera);
    double height = 2 * axes.distance * tan(camera->fov * M_PI / 360) / camera->zoom;
    for (int i = 0; i < 3; i++) {
        float shift = (float)(height * (right * axes.right[i] + up * axes.up[i]));
        camera->eye[i] += shift;
        camera->target[i] += shift;
    }
}

void cli_camera_approach(zs_camera *camera, double factor)
{
    cli_camera_axes axes = cli_camera_find_axes(camera);
    // Any nearer, and floats could not tell the eye from the target.
    double least =
        1e-4 * (fabsf(camera->target[0]) + fabsf(camera->target[1]) + fabsf(camera->target[2])) + 1e-9;
    double distance = fmin(fmax(axes.distance * factor, least), 1e9);
    for (int i = 0; i < 3; i++)
        camera->eye[i] = (float)(camera->target[i] + distance * axes.back[i]);
}

void cli_camera_walk(zs_camera *camera, double factor)
{
    zs_camera before = *camera;
    cli_camera_approach(camera, factor);
    for (int i = 0; i < 3; i++)
        camera->target[i] += camera->eye[i] - before.eye[i];
}

void cli_report_camera(cli_state *cli, const zs_camera *camera)
{
    cli_report(cli, "camera",
               json_pack("{sososososb}", "eye", cli_json_floats(camera->eye, 3), "target",
                         cli_json_floats(camera->target, 3), "up", cli_json_floats(camera->up, 3), "fov",
                         cli_json_float(camera->fov), "mirror", camera->mirrored));
}
