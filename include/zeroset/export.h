// A field, or the shape library, as source code that needs nothing of this library.
// It is text, so it goes to any stream: zs_output_stream() gives one for a file that appears whole or not at
// all. Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_EXPORT_H
#define ZEROSET_EXPORT_H

#include <stdio.h>
#include <zeroset/field.h>

typedef enum zs_export_format {
    ZS_EXPORT_C,         // C99 that is also C++, whose functions have external linkage
    ZS_EXPORT_HEADER,    // the same as static inline functions, with an include guard
    ZS_EXPORT_SHADERTOY, // GLSL ES 3.00 whose mainImage shows the lit solid
} zs_export_format;

typedef struct zs_export_options {
    zs_export_format format;
    const char *name; // starts every name in C, as in field_value(); characters that C forbids are replaced
} zs_export_options;

ZS_API zs_export_options zs_export_defaults(void);

// The field's uniforms stay parameters, and their present values become the defaults.
// NULL options mean the defaults.
ZS_API zs_status zs_export(const zs_field *field, const zs_export_options *options, FILE *stream,
                           zs_error *error);

// Writes <zeroset/shapes.h>: every function of the shape library as a static inline C function.
ZS_API zs_status zs_export_shapes(FILE *stream, zs_error *error);

#endif
