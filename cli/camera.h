// Moving a free camera (ZS_VIEW_CAMERA).
#ifndef ZS_CLI_CAMERA_H
#define ZS_CLI_CAMERA_H

#include "cli.h"

// Of length 1, and `back` points from the target to the eye.
typedef struct cli_camera_axes {
    double right[3], up[3], back[3];
    double distance;
} cli_camera_axes;

cli_camera_axes cli_camera_find_axes(const zs_camera *camera);

// About an axis through the target, of any length but zero.
void cli_camera_turn(zs_camera *camera, const double axis[3], double radians);

// Moves the eye and the target across the picture, by shares of its height at the target.
void cli_camera_pan(zs_camera *camera, double right, double up);

// Multiplies the eye's distance from the target.
void cli_camera_approach(zs_camera *camera, double factor);

// The same, and the target moves as far as the eye.
void cli_camera_walk(zs_camera *camera, double factor);

void cli_report_camera(cli_state *cli, const zs_camera *camera);

#endif
