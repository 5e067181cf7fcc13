// Finding the surface: an octree whose leaves are small enough to be nearly flat, and that hides nothing
// thicker than the tolerance.
#ifndef ZS_MESH_SURVEY_H
#define ZS_MESH_SURVEY_H

#include "mesh/evidence.h"
#include "mesh/octree.h"

// What an octant costs in all, with its share of the mesh, in bytes.
#define ZS_OCTANT_COST 400

// The caller frees the tree, also after a failure. `regions` takes the cells that hold surface, and `lost`
// points of what was too thin to follow.
zs_status zs_survey(const zs_mesher *mesher, zs_octree *tree, zs_cells *regions, zs_ivec3s *lost,
                    zs_error *error);

// The box of the surface points that a survey has found. It may lack a tolerance at each tip.
zs_status zs_sketch(const zs_mesher *mesher, const zs_octree *tree, zs_span *span, zs_error *error);

// Splits a chunk until each leaf is flat and agrees with the evidence. NULL if the chunk is a leaf.
zs_octant *zs_refine_chunk(zs_sensor *sensor, const zs_evidence *evidence, zs_octant_store *store);

// Splits the leaves within `regions` that must be split, and those that then must. Changes `regions`.
zs_status zs_follow_thin_parts(const zs_mesher *mesher, zs_octree *tree, zs_cells *regions, zs_error *error);

// Fails once a tree of so many octants is too large for the machine.
zs_status zs_check_octants(const zs_mesher *mesher, size_t count, zs_error *error);

#endif
