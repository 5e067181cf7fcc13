// Where the solid in a cell is a wedge between two planes, its leaves need not shrink to the tolerance: their
// loops bend where the crease passes through a side, as in cubical marching squares (Ho et al., 2005).
#ifndef ZS_MESH_WEDGE_H
#define ZS_MESH_WEDGE_H

#include "mesh/sensor.h"

// A point of the surface, and the unit normal there.
typedef struct zs_root {
    zs_vec3 at, normal;
} zs_root;

// False unless the roots lie on two planes whose crease passes through the cell. `thickness` takes how
// closely, in steps.
bool zs_wedge_fit(const zs_mesher *mesher, zs_cell cell, const zs_root *roots, size_t count, zs_wedge *wedge,
                  float thickness[2]);

// Adds pairs of samples along the crease: one that must be inside, and one that must not.
enum { ZS_WEDGE_PROBES = 6 };
void zs_wedge_probe(const zs_mesher *mesher, zs_cell cell, const zs_wedge *wedge, zs_samples *samples);

// How the loop of a leaf in a wedge is filled.
typedef struct zs_patch {
    uint64_t bent;                    // the crossings that a bend follows
    zs_ivec3 bends[ZS_MAX_CROSSINGS]; // strictly inside a smallest square of a side, and the same from both
    bool creased;                     // so its faces must meet at a bend, or at the apex
    zs_ivec3 apex;
} zs_patch;

// False if the patch would stray from the wedge, and the leaf must be split.
bool zs_wedge_patch(const zs_mesher *mesher, const zs_octree *tree, zs_cell leaf, const zs_loops *loops,
                    zs_patch *patch);

#endif
