// A user's text, compiled once, from which functions are made.
#ifndef ZS_SOURCE_SOURCE_H
#define ZS_SOURCE_SOURCE_H

#include "base/vector.h"
#include "graph/graph.h"
#include "source/files.h"
#include "source/module.h"

#include <zeroset/field.h>

typedef struct zs_source zs_source;

// GLSL, Shadertoy's JSON or .vm, told apart by content.
zs_status zs_source_compile(const char *name, const char *text, size_t size, const zs_field_options *options,
                            zs_source **source, zs_error *error);
void zs_source_destroy(zs_source *source);

const char *zs_source_name(const zs_source *source);
const char *zs_source_entry(const zs_source *source);
bool zs_source_has_color(const zs_source *source);

typedef struct zs_uniform {
    const char *name;
    zs_scalar scalar;
    uint32_t first_word, word_count;
    bool built_in; // one of Shadertoy's
} zs_uniform;

// Checks a setting, and gives it as `count` words. On failure some of them may have changed.
zs_status zs_uniform_encode(const zs_uniform *uniform, const double *values, size_t count, uint32_t *words,
                            zs_error *error);

// The user's uniforms and all of Shadertoy's, used or not. They lie in one array of words.
typedef struct zs_uniforms {
    const zs_uniform *items;
    size_t count;
    const uint32_t *defaults;
    uint32_t word_count;
} zs_uniforms;

zs_uniforms zs_source_uniforms(const zs_source *source);

typedef enum zs_source_part {
    ZS_SOURCE_FIELD, // x, y, z to a value
    ZS_SOURCE_COLOR, // x, y, z to red, green and blue
} zs_source_part;

// Uniforms stay UNIFORM nodes. Those that decide how often a loop turns are read from `words` instead and
// get their entry of `pinned` set; when one of them changes, the caller asks again. With `pinned` NULL, no
// uniform is read, and such loops stay loops.
zs_status zs_source_function(const zs_source *source, zs_source_part part, const uint32_t *words,
                             bool *pinned, zs_function **function, zs_error *error);

typedef struct zs_camera_pose {
    bool found;
    zs_vec3 position, forward, up; // the directions have length 1, and are at a right angle
    double half_height;            // of the picture, at distance 1
    bool mirrored;                 // the picture's right is cross(up, forward)
} zs_camera_pose;

// The camera that mainImage marches the field's rays from, where it has one in perspective.
zs_status zs_source_camera(const zs_source *source, const uint32_t *words, zs_camera_pose *camera,
                           zs_error *error);

// Turns a node's line into the user's own file and line.
zs_location zs_source_locate(const zs_source *source, uint32_t line);

#endif
