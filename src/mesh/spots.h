// Whether points of a mesh lie near the surface. "Near" is only said where a sign or a zero shows it.
#ifndef ZS_MESH_SPOTS_H
#define ZS_MESH_SPOTS_H

#include "mesh/sensor.h"

typedef struct zs_spot {
    float at[3], normal[3];
    bool in_face; // so the surface there faces the same way
    bool on_edge, on_vertex;
    uint32_t corner; // of its face, edge or vertex, for those who ask
} zs_spot;

// New faces must pass at this share of the tolerance. The rest is for what lies between the spots.
#define ZS_SPOT_LIMIT 0.85

#define ZS_MAX_SPOTS (ZS_SENSOR_SIZE / 2 - 1)

// A spot is set in place, since a copy of one that was just made would stall the processor.
static inline zs_spot *zs_spot_set(zs_spot *spot, zs_vec3 at, zs_vec3 normal)
{
    zs_vec3_store(at, spot->at);
    zs_vec3_store(normal, spot->normal);
    spot->in_face = spot->on_edge = spot->on_vertex = false;
    spot->corner = 0;
    return spot;
}

// Rows of points within a triangle, parallel to its shortest edge.
typedef struct zs_rows {
    zs_vec3 tip, side, base;
    double across; // the base, in spacings
    int count;
} zs_rows;

typedef struct zs_row {
    zs_vec3 first, step;
    int count;
} zs_row;

// The points are about `spacing` apart, if at most so many rows allow that.
zs_rows zs_rows_of(const zs_triangle *triangle, double spacing, int most);

static inline zs_row zs_rows_get(const zs_rows *rows, int i)
{
    double down = (i + 2 / 3.0) / rows->count;
    int count = (int)(down * rows->across) + 1;
    zs_vec3 step = zs_vec3_scale(rows->base, down / count);
    return (zs_row){zs_vec3_move(zs_vec3_move(rows->tip, rows->side, down), step, 0.5), step, count};
}

// Spots within a triangle, about `spacing` apart if ZS_FACE_SPOTS are enough for that. Returns how many.
#define ZS_FACE_SPOTS 96
size_t zs_spread_spots(const zs_triangle *triangle, double spacing, zs_spot *spots);

// These take at most ZS_MAX_SPOTS, and change them.

// Keeps the spots that may have no surface within `distance`, and returns how many: none, unless a thorough
// search finds none near the first.
size_t zs_sensor_keep_far(zs_sensor *sensor, zs_spot *spots, size_t count, double distance);

// Whether there is surface within `distance` of every spot.
bool zs_sensor_all_near(zs_sensor *sensor, zs_spot *spots, size_t count, double distance);

// The same for a test that often fails: where gradients are costly it spares them, and now and then says no
// in error. `height` takes how far the last spot lies above the surface, or 0 where the values do not show
// that.
bool zs_sensor_plainly_near(zs_sensor *sensor, zs_spot *spots, size_t count, double distance, float *height);

#endif
