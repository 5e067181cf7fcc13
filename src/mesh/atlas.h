// Shorter programs for the parts of a box, so that no task needs a pass over the whole of a long one. The
// parts form a loose octree: each overlaps its neighbours, so a small box lies within one of about its own
// size.
#ifndef ZS_MESH_ATLAS_H
#define ZS_MESH_ATLAS_H

#include "backend/program.h"
#include "mesh/exact.h"

// Evaluating such a program costs more than all the geometry.
#define ZS_LONG_PROGRAM 2000

// Threads may share one. Parts are made when they are first asked for.
typedef struct zs_atlas zs_atlas;

// NULL when memory runs out.
zs_atlas *zs_atlas_create(zs_program *program, zs_span span);
void zs_atlas_destroy(zs_atlas *atlas);

// A program that has the same sign within the span. The atlas owns it.
zs_status zs_atlas_find(zs_atlas *atlas, zs_worker *worker, zs_span span, zs_program **program,
                        zs_error *error);

// The same program, unless one that is `least_gain` times shorter has its sign within the span. The caller
// releases the result.
zs_status zs_prune_to_span(zs_program *program, zs_worker *worker, zs_span span, float least_gain,
                           zs_program **pruned, zs_error *error);

#endif
