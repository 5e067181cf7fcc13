// From a field and its options to a verified mesh on the grid. Meshes and outlines both start here.
#ifndef ZS_MESH_MODEL_H
#define ZS_MESH_MODEL_H

#include "field/field.h"
#include "mesh/cavity.h"
#include "mesh/inspect.h"

// Set the first three members, and zero the rest.
typedef struct zs_model {
    const zs_field *field;
    zs_mesh_options options;
    bool flat; // only x and y count, and the solid is a slab around z = 0

    double tolerance; // in the field's units
    zs_mesher mesher;
    zs_cavity cavity;
    zs_piece piece;
    zs_ivec3s lost;           // points of thin parts that the piece may lack
    zs_inspection inspection; // of the piece
    zs_mesh_report report;
} zs_model;

// The caller frees the model, also after a failure.
zs_status zs_model_build(zs_model *model, zs_error *error);
void zs_model_free(zs_model *model);

#endif
