// Signs of the solid on an octree of any grading, and the loops in which the surface leaves each leaf.
//
// Loops are drawn on the smallest squares of a leaf's sides, as in cubical marching squares (Ho et al.,
// 2005), so neighbours agree on them whatever their sizes.
#ifndef ZS_MESH_OCTREE_H
#define ZS_MESH_OCTREE_H

#include "mesh/mesher.h"

// The solid below both of two planes, or below either.
typedef struct zs_wedge {
    float normals[2][3];
    zs_ivec3 through; // a point of the crease
    bool convex;
} zs_wedge;

// For the children of an octant. A wedge holds throughout its cell, however that is split.
typedef struct zs_wedges {
    zs_wedge of[8];
    unsigned present;
    struct zs_wedges *earlier; // in its store
} zs_wedges;

// A cell that is split.
typedef struct zs_octant {
    struct zs_octant *child[8]; // x fastest; NULL for a leaf
    zs_wedges *wedges;          // or NULL
    uint32_t signs;             // as from zs_sensor_signs()
    uint32_t weight;            // after zs_octree_weigh(): the octants here and below
} zs_octant;

// Where one thread's octants come from. Starts empty when zeroed.
typedef struct zs_octant_store {
    struct zs_octant_slab *slab;
    size_t count;
    zs_wedges *wedges;
} zs_octant_store;

// NULL when memory runs out.
zs_octant *zs_octant_create(zs_octant_store *store, uint32_t signs);

// False when memory runs out.
bool zs_octant_add_wedge(zs_octant_store *store, zs_octant *octant, int child, const zs_wedge *wedge);

typedef ZS_ARRAY(zs_cell) zs_cells;

typedef struct zs_octree {
    zs_octant *root;
    struct zs_pattern *patterns; // the loops of a leaf with no smaller neighbour, by its corners
    int32_t size;
    zs_octant_store *stores; // one for each thread
    int store_count;
} zs_octree;

// A tree of one leaf. False when memory runs out; the caller frees it either way.
bool zs_octree_create(zs_octree *tree, int32_t size, int threads);
void zs_octree_free(zs_octree *tree);
void zs_octree_weigh(zs_octree *tree);

// The link that holds the cell's octant. If the cell lies within a larger leaf, `cell` becomes that leaf.
zs_octant **zs_octree_find(zs_octree *tree, zs_cell *cell);

// The same search, for the wedge of a leaf. NULL if it has none, or is too small to need one.
const zs_wedge *zs_octree_find_wedge(const zs_octree *tree, zs_cell *cell);

static inline zs_cell zs_cell_eighth(zs_cell cell, int child)
{
    cell.size /= 2;
    for (int axis = 0; axis < 3; axis++)
        cell.origin[axis] += (child >> axis & 1) * cell.size;
    return cell;
}

// Bit x + 2y + 4z says whether that corner of a child is inside.
static inline unsigned zs_child_corners(uint32_t signs, int child)
{
    signs >>= (child & 1) + 3 * (child >> 1 & 1) + 9 * (child >> 2);
    return (signs & 3) | (signs >> 3 & 3) << 2 | (signs >> 9 & 3) << 4 | (signs >> 12 & 3) << 6;
}

// A lattice edge that no cell divides, with one end inside.
typedef struct zs_crossing {
    int32_t start[3], length;
    uint8_t axis;
    bool starts_inside;
} zs_crossing;

// Names what starts at a point of the lattice, and extends along the axes in a mask.
static inline uint64_t zs_lattice_key(const int32_t start[3], unsigned axes)
{
    return (uint64_t)start[0] << 43 | (uint64_t)start[1] << 23 | (uint64_t)start[2] << 3 | axes;
}

static inline uint64_t zs_crossing_key(const zs_crossing *crossing)
{
    return zs_lattice_key(crossing->start, 1u << crossing->axis);
}

// Of the smallest edge or square that holds a point. No two vertices on the sides of leaves share one.
static inline uint64_t zs_point_key(const zs_mesher *mesher, zs_ivec3 point)
{
    int32_t start[3];
    unsigned axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t offset = point.at[axis] - mesher->origin.at[axis];
        start[axis] = offset / mesher->step;
        axes |= (unsigned)(offset % mesher->step != 0) << axis;
    }
    return zs_lattice_key(start, axes);
}

// The sides of the leaf that the crossing lies on.
static inline unsigned zs_crossing_sides(zs_cell leaf, const zs_crossing *crossing)
{
    unsigned sides = 0;
    for (int axis = 0; axis < 3; axis++)
        if (axis != crossing->axis)
            sides |= (unsigned)((crossing->start[axis] == leaf.origin[axis]) |
                                (crossing->start[axis] == leaf.origin[axis] + leaf.size) << 1)
                     << 2 * axis;
    return sides;
}

#define ZS_MAX_CROSSINGS 48

// Loop after loop, each anticlockwise seen from outside the solid.
typedef struct zs_loops {
    zs_crossing crossings[ZS_MAX_CROSSINGS];
    int ends[ZS_MAX_CROSSINGS], count;
    const zs_wedge *wedge; // of the leaf, or NULL
} zs_loops;

// False stops the visit.
typedef bool zs_leaf_fn(void *user, zs_cell leaf, const zs_loops *loops);

#define ZS_MAX_REGIONS 64

// Visits the leaves that overlap a region and whose patch could be wrong. Those that must be split come with
// no loops; the others have a wedge, or a loop that smaller neighbours have drawn.
bool zs_octree_find_unclear(const zs_octree *tree, const zs_cell *regions, size_t count, zs_leaf_fn *visit,
                            void *user);

// Visits the leaves in a cell of the tree that have a loop. Only an unclear one can come with none.
bool zs_octree_trace(const zs_octree *tree, zs_cell cell, zs_leaf_fn *visit, void *user);

#endif
