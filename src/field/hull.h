// The box outside which intervals show a field to be positive.
#ifndef ZS_FIELD_HULL_H
#define ZS_FIELD_HULL_H

#include "backend/context.h"

typedef struct zs_hull {
    zs_box box;
    bool empty;
    float leads[6][3]; // for each face, where the search ended: the surface is often there
} zs_hull;

// Sound within `region`, and as tight as a bounded effort allows.
zs_status zs_hull_find(zs_context *context, zs_program *program, zs_box region, zs_hull *hull,
                       zs_error *error);

#endif
