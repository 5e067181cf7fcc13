// A pass rewritten into GLSL that glslang takes, and compiled. It serves fields and compute shaders alike.
#ifndef ZS_SOURCE_REWRITE_H
#define ZS_SOURCE_REWRITE_H

#include "source/compute.h"
#include "source/unit.h"

// What stands before a name of the user's that had to change, and before each of the shape library's.
#define ZS_RENAMED_PREFIX "zsR_"
#define ZS_LIBRARY_PREFIX "zsL_"

static inline const char *zs_own_name(const char *name)
{
    size_t length = strlen(ZS_RENAMED_PREFIX);
    return strncmp(name, ZS_RENAMED_PREFIX, length) ? name : name + length;
}

// What stands before a function that the expression calls with the point alone, though it takes more.
#define ZS_SHORT_PREFIX "zsS_"

// The function from `vec3 p` that holds the expression.
#define ZS_EXPRESSION_NAME "zs_expression"

typedef struct zs_glsl_dialect {
    zs_glsl_stage stage;
    zs_compute_frame frame;
    bool is_color;      // of the expression, if the unit has one
    bool hides_numbers; // see numbers.h
} zs_glsl_dialect;

// Preprocesses and outlines a pass with Common in front. `expression` may be NULL. The unit needs
// zs_unit_free() whatever its status.
zs_status zs_unit_read(zs_unit *unit, zs_project *project, size_t pass, const zs_file *expression,
                       zs_error *error);

// The lines in the SPIR-V are those of the unit's files, and 0 for the shape library and the frame.
// On ZS_BAD_INPUT, `progress` grows with how far into the text the fault lies, and past each channel.
zs_status zs_unit_compile(const zs_unit *unit, const zs_glsl_dialect *dialect, zs_spirv *spirv,
                          uint32_t *progress, zs_error *error);

// log.c

// Skips to the first error of glslang's log, and past its line, which it returns; 0 where it has none.
uint32_t zs_log_line(char **log);

// Reports that error in the user's own names, at a line of the unit's files.
zs_status zs_log_report(const zs_unit *unit, char *what, uint32_t line, zs_error *error);

#endif
