// The inside of a field, for the features.
#ifndef ZS_FIELD_FIELD_H
#define ZS_FIELD_FIELD_H

#include "backend/context.h"
#include "field/memo.h"
#include "graph/graph.h"
#include "source/source.h"

#include <zeroset/field.h>

// The field or its colour.
typedef struct zs_field_part {
    zs_function *general; // with UNIFORM nodes, and without the level
    zs_program *program;  // with the present uniforms and the level folded in
} zs_field_part;

struct zs_field {
    zs_context *context;
    zs_source *source;
    uint32_t *uniforms;
    bool *pinned;
    zs_field_part value, color; // `color` is all NULL where there is none
    float level;
    bool has_bounds;
    zs_box bounds;
    zs_memo *memo; // emptied when the programs change
};

// Makes the part's program from its general function and the field's uniforms.
zs_status zs_field_bind(const zs_field *field, zs_field_part *part, float level, zs_error *error);

zs_status zs_bounds_validate(const zs_box *bounds, zs_error *error);

// For one of a function's `lines`.
static inline zs_source_line zs_field_line(const zs_field *field, uint32_t line)
{
    zs_location where = zs_source_locate(field->source, line);
    return (zs_source_line){where.file, where.line, where.text, where.text_length};
}

// Replaces a function by its value less `level`, or on failure by NULL.
zs_status zs_subtract_level(zs_function **function, float level, zs_error *error);

// The GPU if it is to run so many operations on `count` points that it is sent, or else NULL.
zs_status zs_field_choose_gpu(const zs_field *field, size_t operations, size_t count, zs_gpu **gpu,
                              zs_error *error);

// The field's value less `extent->level`, and never NaN: below zero exactly in the solid. With `clipped`
// it is also no less than the distance outside each plane of the bounds.
zs_status zs_field_solid(const zs_field *field, const zs_extent *extent, bool clipped, zs_program **solid,
                         zs_error *error);

// The same steps on nodes. `bounds` has the lower corner, then the upper; NULL cuts nothing.
zs_ref zs_graph_solid(zs_graph *graph, zs_ref value, const zs_ref point[3], zs_ref level,
                      const zs_ref bounds[6]);

#endif
