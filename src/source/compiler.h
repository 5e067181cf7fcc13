// GLSL to SPIR-V, through glslang. Any thread may call it.
#ifndef ZS_SOURCE_COMPILER_H
#define ZS_SOURCE_COMPILER_H

#include <zeroset/core.h>

typedef enum zs_glsl_stage {
    ZS_STAGE_COMPUTE,  // for Vulkan 1.1
    ZS_STAGE_PASS,     // the same, with lines
    ZS_STAGE_SYMBOLIC, // a fragment shader for zs_module_create(), with its lines and uncalled functions
} zs_glsl_stage;

typedef struct zs_spirv {
    uint32_t *words; // released with free()
    size_t count;
} zs_spirv;

// `text` starts with its #version line, and each new version costs tens of milliseconds once. The result is
// not optimised. On ZS_BAD_INPUT the message is glslang's log, in lines like "ERROR: 0:LINE: what".
zs_status zs_glsl_compile(const char *text, zs_glsl_stage stage, zs_spirv *spirv, zs_error *error);

#endif
