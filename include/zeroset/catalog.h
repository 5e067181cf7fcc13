// What the shape library, <zeroset/shapes.glsl>, holds. A catalog is immutable, so threads may share it.
#ifndef ZEROSET_CATALOG_H
#define ZEROSET_CATALOG_H

#include <zeroset/core.h>

#define ZS_SHAPE_MAX_PARAMETERS 6

// A uniform of a shape's example.
typedef struct zs_shape_parameter {
    const char *name;
    size_t count; // of its scalars
    bool whole;   // an int
    double values[4];
    double min, max; // the label holds where each scalar lies between these
} zs_shape_parameter;

// A shape or an operator. The label is that of its example.
typedef struct zs_shape {
    const char *name;        // in GLSL
    const char *unique_name; // the same, with "2D" after the flat one of two that share a name
    const char *signature;   // such as "float sdSphere(vec3 p, float r)"
    const char *topic, *description;
    int line; // of the signature, in the library's text

    const char *label; // "exact", "bound inside", "bound outside", "bound" or "distorting"
    bool exact_outside, exact_inside;
    const char *slope; // if it distorts, the most to expect, in p and the parameters; else NULL

    const char *example; // a float expression in `vec3 p` and the parameters
    const char *scene;   // GLSL that includes the library and declares the parameters, for the example
    zs_shape_parameter parameters[ZS_SHAPE_MAX_PARAMETERS];
    size_t parameter_count;
} zs_shape;

typedef struct zs_catalog {
    const zs_shape *shapes; // in the library's order
    size_t count;
    const char *text; // the library's GLSL
} zs_catalog;

ZS_API zs_status zs_catalog_create(zs_catalog **catalog, zs_error *error);
ZS_API void zs_catalog_destroy(zs_catalog *catalog);

// By unique name. NULL where there is none.
ZS_API const zs_shape *zs_catalog_find(const zs_catalog *catalog, const char *name);

#endif
