// What the stages of one meshing share. Lengths are in grid units (see exact.h) unless a name says otherwise.
#ifndef ZS_MESH_MESHER_H
#define ZS_MESH_MESHER_H

#include "field/region.h"
#include "mesh/atlas.h"

#include <zeroset/mesh.h>

// Sizes of cells, in lattice steps. A step is half the tolerance.
enum {
    ZS_SAMPLE_PITCH = 2, // between samples where bounds decide nothing
    ZS_BLOCK = 4 * ZS_SAMPLE_PITCH,
    ZS_BRICK = 4 * ZS_BLOCK,
    ZS_CHUNK = 4 * ZS_BRICK, // the largest cell that holds surface
};

// The cosine between two sides of a wall. Those that meet at more than 45 degrees make an edge instead.
#define ZS_OPPOSITE (-0.7)

// Of the 3 by 3 by 3 points of a cell that is split.
#define ZS_ALL_SIGNS ((1u << 27) - 1)

typedef ZS_ARRAY(zs_ivec3) zs_ivec3s;

// Within so many steps of a guard, leaves are as small as they get and the mesh is not simplified.
#define ZS_GUARD_REACH 6

typedef struct zs_mesher {
    zs_context *context;
    zs_program *solid;              // of points on the grid
    zs_atlas *atlas;                // of its parts
    const struct zs_cavity *cavity; // taken out of the solid; or NULL
    zs_ivec3s guards;               // where an earlier mesh has strayed
    float unit;                     // a grid unit in the field's space
    double scale;                   // a grid unit in the mesh's space: a power of two
    double tolerance;
    int32_t step;
    zs_ivec3 origin;    // of the lattice
    zs_lattice lattice; // its boundary is outside the solid
    size_t memory;      // that the work may take, in bytes
} zs_mesher;

// Sets all but the context, the cavity and the guards. Lengths are in the field's units, and `scale` turns
// them into the mesh's. The caller frees the mesher, also after a failure.
zs_status zs_mesher_lay_out(zs_mesher *mesher, const zs_field *field, const zs_extent *extent,
                            double tolerance, double scale, zs_error *error);

void zs_mesher_free(zs_mesher *mesher);

// The least that floats allow, in the field's units.
double zs_mesher_finest_tolerance(const zs_box *bounds);

// Estimates by what factor the tolerance must grow for this machine's memory and speed: at most 1 if it fits.
zs_status zs_mesher_forecast(const zs_mesher *mesher, double *coarsening, zs_error *error);

// A distance too small to matter.
static inline double zs_mesher_negligible(const zs_mesher *mesher)
{
    return ZS_MIN(ZS_MAX(mesher->tolerance / 1000, 3), mesher->tolerance / 32);
}

// Vertices keep so far from the lattice's points, so that no two coincide and each face has area.
static inline int32_t zs_mesher_clearance(const zs_mesher *mesher)
{
    return ZS_MIN(ZS_MAX(mesher->step / 256, 2), 16);
}

static inline zs_ivec3 zs_mesher_point(const zs_mesher *mesher, const int32_t index[3])
{
    zs_ivec3 point = mesher->origin;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] += index[axis] * mesher->step;
    return point;
}

static inline zs_span zs_mesher_span(const zs_mesher *mesher, zs_cell cell)
{
    int32_t end[3] = {cell.origin[0] + cell.size, cell.origin[1] + cell.size, cell.origin[2] + cell.size};
    return (zs_span){zs_mesher_point(mesher, cell.origin), zs_mesher_point(mesher, end)};
}

// A few boxes that together hold any number of points.
typedef struct zs_places {
    zs_span spans[ZS_MESH_MAX_PLACES];
    size_t count;
} zs_places;

// Joins the span to a place within `reach`, or else starts one. With no room left it joins the nearest.
void zs_places_add(zs_places *places, zs_span span, double reach);

#endif
