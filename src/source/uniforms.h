// The uniforms of a source, in one array of words: Shadertoy's, then the user's.
#ifndef ZS_SOURCE_UNIFORMS_H
#define ZS_SOURCE_UNIFORMS_H

#include "source/machine.h"
#include "source/source.h"

enum { ZS_RESOLUTION_WORD = 0, ZS_TIME_WORD = 3, ZS_FRAME_WORD = 6, ZS_SHADERTOY_WORDS = 20 };

// passes/head.glsl has them in the same order.
extern const zs_uniform zs_shadertoy_uniforms[9];

// The same as GLSL, with iChannelResolution, which the channels decide.
extern const char zs_shadertoy_declarations[];

typedef struct zs_uniform_table {
    ZS_ARRAY(zs_uniform) uniforms;
    ZS_ARRAY(uint32_t) defaults;
} zs_uniform_table;

// Starts with Shadertoy's uniforms. It needs zs_uniform_table_free() whatever the status.
zs_status zs_uniform_table_start(zs_uniform_table *table, zs_error *error);
void zs_uniform_table_free(zs_uniform_table *table);

// Adds a module's own uniforms. A struct's members are NAME.MEMBER, and an array's structs NAME[INDEX].
zs_status zs_uniform_table_add(zs_uniform_table *table, const zs_module *module, zs_files *files,
                               zs_error *error);

// Fills the uniforms and samplers of a machine that has just started. A word is a constant where the
// machine's host has pinned it.
void zs_uniforms_bind(const zs_uniform_table *table, zs_machine *machine, const uint32_t *words);

#endif
