// One edge collapse, move or flip, and the tests that it must pass.
#ifndef ZS_MESH_COLLAPSE_H
#define ZS_MESH_COLLAPSE_H

#include "mesh/piece.h"
#include "mesh/topology.h"

#define ZS_MAX_VALENCE 48

// A piece while it is simplified.
typedef struct zs_editor {
    zs_sensor *sensor;
    zs_piece *piece;
    uint32_t *twins, *corners; // as from zs_find_twins(); a vertex that is gone or fixed has no corner
    uint32_t *marks, mark;     // scratch, for each vertex
    bool *changed;             // for each face
    size_t face_count;         // that are left
    // If any shell is slender: the shell of each vertex, and the volume of each shell.
    uint32_t *shells;
    double *volumes;
    bool edited;
    int max_valence;
    double exact; // a distance too small to matter

    // Each edit is tested against all faces. Otherwise only one that makes a fold is, against its neighbours.
    bool careful;
    zs_bvh bvh;
} zs_editor;

// The corners around a vertex, anticlockwise, and where each one's edge leads.
typedef struct zs_fan {
    uint32_t corners[ZS_MAX_VALENCE], ends[ZS_MAX_VALENCE];
    int count;
} zs_fan;

// Starts at `corner`. False if the fan is too large.
bool zs_find_fan(const zs_editor *editor, uint32_t corner, zs_fan *fan);

typedef enum zs_collapse_kind {
    ZS_COLLAPSE_FLAT, // only if the shape stays as it is
    ZS_COLLAPSE_ANY,
} zs_collapse_kind;

// Merges the fan's vertex into the end of one of its edges, which moves to `target`. False if that would make
// the mesh unsound or take it beyond the tolerance.
bool zs_collapse(zs_editor *editor, const zs_fan *fan, int edge, zs_ivec3 target, zs_collapse_kind kind);

// The same tests, for a move of the fan's vertex alone.
bool zs_move_vertex(zs_editor *editor, const zs_fan *fan, zs_ivec3 target);

// Moves a vertex into the corner or edge that the flat faces around it make, if it has settled beside that.
bool zs_sharpen(zs_editor *editor, uint32_t vertex);

// Turns the edge of a corner within a flat region, if that makes its two faces less thin.
bool zs_flip(zs_editor *editor, uint32_t corner);

#endif
