// Random points on a surface, evenly by area.
#ifndef ZS_BAKE_CHORDS_H
#define ZS_BAKE_CHORDS_H

#include "base/memory.h"
#include "field/field.h"
#include "field/region.h"

typedef struct zs_cover_cell {
    uint16_t at[3];
} zs_cover_cell;

// Cubes of one size that hold all of the surface within the bounds.
typedef struct zs_cover {
    const zs_field *field;
    zs_extent extent;
    zs_program *solid;
    zs_program *solid_gradient, *field_gradient;
    double precision;
    zs_lattice lattice;
    ZS_ARRAY(zs_cover_cell) cells;
} zs_cover;

// Followed by zs_cover_free(), also on failure.
zs_status zs_cover_create(const zs_field *field, const zs_extent *extent, zs_cover *cover, zs_error *error);
void zs_cover_free(zs_cover *cover);

// The first points do not depend on `count`.
zs_status zs_cover_sample(const zs_cover *cover, zs_worker *worker, uint64_t seed, float points[][3],
                          size_t count, zs_error *error);

#endif
