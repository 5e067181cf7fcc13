// What the formats share: the field's functions, and names for the uniforms that they read.
#ifndef ZS_EXPORT_JOB_H
#define ZS_EXPORT_JOB_H

#include "backend/text.h"
#include "export/strings.h"
#include "field/field.h"

#include <zeroset/export.h>

typedef struct zs_parameter {
    const zs_uniform *uniform;
    const char *name; // no other parameter's, and no word of C or C++
} zs_parameter;

typedef struct zs_export_job {
    const zs_field *field;
    const zs_export_options *options;
    FILE *stream;
    zs_strings strings;
    const char *title;          // a comment that names the field
    zs_function *value, *color; // the value is less the level; the colour may be NULL
    ZS_ARRAY(zs_parameter) parameters;
    const char **words; // for zs_text_frame: the format fills in those of the parameters
} zs_export_job;

zs_status zs_export_c(zs_export_job *job, zs_error *error);
zs_status zs_export_shadertoy(zs_export_job *job, zs_error *error);

const char *zs_export_float(zs_strings *strings, float value, zs_dialect dialect);

// The present values of a uniform, as literals between commas.
void zs_export_write_values(zs_export_job *job, const zs_uniform *uniform, zs_dialect dialect);

// The status of an export that has written all that it had to.
zs_status zs_export_finish(const zs_strings *strings, FILE *stream, zs_error *error);

#endif
