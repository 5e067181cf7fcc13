// A pass compiled for symbolic execution, and the calls between its functions.
#ifndef ZS_SOURCE_SCRIPT_H
#define ZS_SOURCE_SCRIPT_H

#include "source/rewrite.h"
#include "source/spirv.h"

typedef struct zs_site {
    const uint32_t *words; // the OpFunctionCall
    uint32_t caller, callee;
    bool in_loop; // of the caller's own
} zs_site;

typedef struct zs_script {
    size_t pass;
    zs_spirv spirv;
    zs_module *module;       // NULL where nothing is compiled
    uint32_t main_image;     // or ZS_NO_ROUTINE
    ZS_ARRAY(zs_site) sites; // in the order of the text
} zs_script;

// `expression` may be NULL. On failure the script is empty.
//
// Pasted GLSL does not say which channels were cube maps or volumes. The first text that reads any gives each
// the type under which it compiles furthest.
zs_status zs_script_compile(zs_project *project, size_t pass, const zs_file *expression, bool is_color,
                            zs_script *script, zs_error *error);
void zs_script_free(zs_script *script);

enum { ZS_REACHED = 1, ZS_REACHED_IN_LOOP = 2 };

// A byte for each routine, which says how `from` leads to it. The caller frees them; NULL when memory runs
// out.
uint8_t *zs_script_reach(const zs_script *script, uint32_t from);

// The words of a routine and of all that it leads to. False when memory runs out.
bool zs_script_weigh(const zs_script *script, uint32_t routine, size_t *weight);

#endif
