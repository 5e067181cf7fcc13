// The part of the mesh within one cell of the octree. Pieces are simplified by themselves and then joined,
// so memory follows the finished mesh.
//
// Vertices on the cell's boundary stay as they are, and all others stay strictly inside. So pieces fit each
// other, and a piece can only intersect itself.
#ifndef ZS_MESH_PIECE_H
#define ZS_MESH_PIECE_H

#include "mesh/clash.h"
#include "mesh/octree.h"
#include "mesh/quadric.h"
#include "mesh/sensor.h"

// What simplification knows of a vertex.
typedef struct zs_vertex {
    zs_quadric planes;
    float facing[3]; // the sum of their normals
    zs_ivec3 anchor; // the surface's own point beside it
    float tried;     // its edges of up to this cost have failed
    float untried;   // and no other costs less than this
    float cheapest;  // of all its edges
    // Not zero if its shell is closed, and so slender that collapses within the tolerance could leave nothing
    // of it, or turn it inside out. The shell keeps this volume, which is negative for a void.
    float least_volume;
    // It is where a knife edge or a crack grows thinner than the tolerance. The rim there is ragged, in a way
    // that comes from the lattice and not from the solid. So it is trimmed, and the edge is then made anew.
    bool torn;
    bool guarded;
    bool weighed;  // its shell is small, and was found to be no crumb when it first closed
    bool ringless; // no handle has been found here since its faces last changed
    bool settled;  // nor a corner or edge to move into
} zs_vertex;

static inline void zs_vertex_absorb(zs_vertex *vertex, const zs_vertex *other)
{
    vertex->planes = zs_quadric_add(&vertex->planes, &other->planes);
    for (int axis = 0; axis < 3; axis++)
        vertex->facing[axis] += other->facing[axis];
}

// For a vertex whose surroundings have changed.
static inline void zs_vertex_reopen(zs_vertex *vertex)
{
    vertex->tried = -1;
    vertex->ringless = vertex->settled = false;
    vertex->untried = vertex->cheapest = 0;
}

// For one whose edges may now pass their tests, but cost what they did.
static inline void zs_vertex_retry(zs_vertex *vertex)
{
    vertex->tried = -1;
    vertex->ringless = vertex->settled = false;
    vertex->untried = vertex->cheapest;
}

// The point of the surface that lay furthest from a face when it was made. It keeps a series of small steps
// from wearing a feature away.
typedef struct zs_witness {
    zs_ivec3 at;
    bool present;
} zs_witness;

// Starts empty when zeroed.
typedef struct zs_piece {
    zs_span span;
    ZS_ARRAY(zs_ivec3) points;
    ZS_ARRAY(zs_vertex) vertices; // one for each point
    ZS_ARRAY(zs_face) faces;
    ZS_ARRAY(zs_witness) witnesses; // one for each face
} zs_piece;

static inline bool zs_piece_may_move(const zs_piece *piece, size_t vertex)
{
    return zs_span_surrounds(&piece->span, piece->points.items[vertex]) &&
           !piece->vertices.items[vertex].guarded;
}

void zs_piece_free(zs_piece *piece);

// The box of its points.
zs_span zs_piece_extent(const zs_piece *piece);

// These are false when memory runs out.
bool zs_piece_reserve(zs_piece *piece, size_t vertices, size_t faces);
bool zs_piece_copy(const zs_piece *from, zs_piece *to);

// Drops removed faces, and the vertices that no face has.
bool zs_piece_compact(zs_piece *piece);

// Moves the parts into `whole`, whose span is set, and welds them.
bool zs_piece_join(const zs_mesher *mesher, zs_piece *whole, zs_piece *const *parts, size_t count);

// Removes closed shells that are no more than crumbs of something thinner than the tolerance, and adds a
// point of each to `lost`. Marks the slender ones that stay. False when memory runs out.
bool zs_remove_specks(zs_sensor *sensor, zs_piece *piece, zs_ivec3s *lost);

// Cuts a closed piece with faces across z, raises its two halves by so much, and joins them with upright
// faces. The cut is a share of the way through a gap between vertices. It is rounded to the grid, so the
// result needs verifying. False when memory runs out.
bool zs_piece_stretch(zs_piece *piece, double share, int32_t below, int32_t above);

// Makes the piece for a cell, with a patch in each leaf.
void zs_contour(zs_sensor *sensor, const zs_octree *tree, zs_cell cell, zs_piece *piece);

// For a piece that is new. `lost` takes points of what trimming may remove.
void zs_mark_torn(zs_sensor *sensor, zs_piece *piece, zs_ivec3s *lost);

typedef enum zs_simplification {
    ZS_TRIM,    // only torn vertices go
    ZS_CAREFUL, // for a piece that has few collapses left, or in which some are likely to cause intersections
    ZS_HOPEFUL,
} zs_simplification;

// Collapses edges as long as the mesh stays sound and within the tolerance.
void zs_simplify(zs_sensor *sensor, zs_piece *piece, zs_simplification how);

// Returns how many tiny handles it has removed.
size_t zs_cut_handles(zs_sensor *sensor, zs_piece *piece);

// The whole surface as one piece, which the caller frees, also after a failure. Frees the tree on the way.
zs_status zs_assemble(const zs_mesher *mesher, zs_octree *tree, zs_piece *whole, zs_ivec3s *lost,
                      zs_error *error);

#endif
