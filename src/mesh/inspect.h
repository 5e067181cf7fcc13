// Judging a finished mesh, and mending its last strays. The search for flaws trusts nothing of how it was
// made.
#ifndef ZS_MESH_INSPECT_H
#define ZS_MESH_INSPECT_H

#include "mesh/piece.h"
#include "mesh/spots.h"
#include "mesh/topology.h"

// Starts empty when zeroed.
typedef struct zs_inspection {
    const zs_ivec3 *points;
    const zs_face *faces;
    size_t point_count, face_count;
    uint32_t *twins, *corners; // as from zs_find_twins()
    zs_bvh bvh;
} zs_inspection;

// It holds until the piece's points or faces change.
zs_status zs_inspect(zs_inspection *mesh, const zs_piece *piece, zs_error *error);
void zs_inspection_free(zs_inspection *mesh);

typedef struct zs_flaw {
    const char *what; // such as "has a hole"; NULL if the mesh is sound
    zs_ivec3 where;
} zs_flaw;

// The calls that follow need a mesh in which this has found no flaw.
zs_status zs_find_flaw(zs_pool *pool, const zs_inspection *mesh, zs_flaw *flaw, zs_error *error);

// Sets volume, area, shells, voids and genus. A grid unit is `scale` long.
zs_status zs_measure_solid(const zs_inspection *mesh, double scale, zs_mesh_report *report, zs_error *error);

typedef ZS_ARRAY(zs_spot) zs_spots;

// The greatest distance from a sample of the mesh to the surface, rounded up. `strays` takes samples that are
// near the tolerance or beyond it. If some faces are `chosen`, the others are known to have none.
zs_status zs_measure_deviation(const zs_mesher *mesher, const zs_inspection *mesh, const zs_vertex *vertices,
                               const bool *chosen, double *deviation, zs_spots *strays, zs_error *error);

// Measures the deviation, and splits the faces of strays at points of the surface where that is sound. The
// inspection is of `piece`, before and after. `left` gains the strays that remain.
zs_status zs_tighten(const zs_mesher *mesher, zs_piece *piece, zs_inspection *mesh, double *deviation,
                     zs_ivec3s *left, zs_error *error);

// Finds where the solid is thinner than `limit`, between sides that face away from each other.
zs_status zs_measure_walls(zs_pool *pool, const zs_inspection *mesh, double limit, zs_places *places,
                           double *thinnest, zs_error *error);

// Parallel work takes this many faces at a time, in the order of the hierarchy.
#define ZS_FACES_PER_TASK 512

static inline size_t zs_inspection_tasks(const zs_inspection *mesh)
{
    return (mesh->face_count + ZS_FACES_PER_TASK - 1) / ZS_FACES_PER_TASK;
}

static inline const uint32_t *zs_inspection_task(const zs_inspection *mesh, size_t index, size_t *count)
{
    *count = ZS_MIN(mesh->face_count - index * ZS_FACES_PER_TASK, ZS_FACES_PER_TASK);
    return mesh->bvh.order.items + index * ZS_FACES_PER_TASK;
}

#endif
