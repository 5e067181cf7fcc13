// Meshing in tests, and judging the result without the mesher's own verifier.
#ifndef ZS_TESTS_MESH_MESHES_H
#define ZS_TESTS_MESH_MESHES_H

#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

#include <zeroset/mesh.h>

typedef struct meshed {
    zs_mesh mesh;
    zs_mesh_report report;
} meshed;

// An expression that sees the shape library. The caller destroys the field.
zs_field *field_of(const char *expression);

// Checks that the mesh is closed and oriented, with distinct vertices and the volume that it reports, and
// that the report keeps the tolerance. The result lasts until the next call.
const meshed *mesh_field(const zs_field *field, zs_mesh_options options);
const meshed *mesh_of(const char *expression, zs_mesh_options options);

// The message of a call that must fail as bad input.
const char *refusal_of(const char *expression, zs_mesh_options options);

#define TURNED "opRotate(p, vec3(1, 2, 3), 1.)"
#define WITHIN(distance) ((zs_mesh_options){.tolerance = (distance)})

zs_vec3 corner_of(const zs_mesh *mesh, size_t triangle, size_t corner);
double distance_to_vertices(const zs_mesh *mesh, zs_vec3 point);
double distance_to_faces(const zs_mesh *mesh, zs_vec3 point);

#endif
