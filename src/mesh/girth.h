// A mesh can make a part look much thinner than it is. These ask the field whether one is nearly as wide as
// the tolerance, or wider.
#ifndef ZS_MESH_GIRTH_H
#define ZS_MESH_GIRTH_H

#include "mesh/sensor.h"

// For a speck of the solid, or of the space outside it, that holds the point.
bool zs_sensor_holds_ball(zs_sensor *sensor, zs_vec3 center, bool inside);

// For a strut or a hole that passes the point, or ends there.
bool zs_sensor_holds_rod(zs_sensor *sensor, zs_vec3 center);

#endif
