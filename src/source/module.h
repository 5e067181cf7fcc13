// A parsed SPIR-V module, whose functions run symbolically into a graph.
#ifndef ZS_SOURCE_MODULE_H
#define ZS_SOURCE_MODULE_H

#include "graph/graph.h"

typedef enum zs_scalar { ZS_SCALAR_FLOAT, ZS_SCALAR_INT, ZS_SCALAR_UINT, ZS_SCALAR_BOOL } zs_scalar;

// Immutable, so threads may share it.
typedef struct zs_module zs_module;

// `words` is glslang's unoptimised output, and outlives the module.
zs_status zs_module_create(const uint32_t *words, size_t count, zs_module **module, zs_error *error);
void zs_module_destroy(zs_module *module);

// Stands in for the body of the module's function of this name. Arguments and results are flat scalars.
typedef struct zs_hook {
    const char *name;
    void (*call)(void *user, zs_graph *graph, const zs_ref *arguments, zs_ref *results);
    void *user;
} zs_hook;

typedef struct zs_invocation {
    const char *name;        // as written in GLSL; it is not overloaded
    const zs_ref *arguments; // every parameter's scalars in order, structs member by member
    zs_ref *results;         // the return value's scalars
    const zs_hook *hooks;
    size_t hook_count;
} zs_invocation;

// For the product's own GLSL, which has no uniforms and no mutable globals. Its nodes get no line.
// A loop marked [[dont_unroll]] stays a loop.
zs_status zs_module_call(const zs_module *module, zs_graph *graph, const zs_invocation *invocation,
                         zs_error *error);

#endif
