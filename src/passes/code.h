// Reading the SPIR-V that glslang makes of a pass: unoptimised, with names and lines.
#ifndef ZS_PASSES_CODE_H
#define ZS_PASSES_CODE_H

#include "backend/words.h"
#include "source/compiler.h"

// A loop that surely turns no more often than this is left as it is.
#define ZS_SHORT_LOOP 1024

// The instruction that defines an id.
static inline const uint32_t *zs_code_definition(const zs_module *code, uint32_t id)
{
    return code->ids[id].words;
}

static inline SpvOp zs_code_kind(const zs_module *code, uint32_t id)
{
    return zs_opcode(code->ids[id].words);
}

// The next instruction that is no OpLine.
const uint32_t *zs_code_next(const uint32_t *instruction);

// The id of a function of head.glsl, or 0 where glslang has dropped it.
uint32_t zs_code_function(const zs_module *code, const char *name);

// Whether `id` is a scalar constant, and its value.
bool zs_code_number(const zs_module *code, uint32_t id, double *number);

// The variable with this binding.
uint32_t zs_code_binding(const zs_module *code, uint32_t binding);

// Whether the loop with this OpLoopMerge counts from a constant to a constant in at most ZS_SHORT_LOOP turns.
// `entry` is where the block that leads to its header starts.
bool zs_code_loop_is_short(const zs_module *code, const uint32_t *entry, const uint32_t *merge);

// What a pass reads and does. Bit i of a mask is channel i.
typedef struct zs_usage {
    unsigned channels, resolutions;
    bool discards, uses_quads;
    double instructions;   // with every call inlined
    uint32_t largest_type; // in scalars
} zs_usage;

// ZS_BAD_INPUT where its arrays are too large even to count.
zs_status zs_code_usage(const zs_spirv *spirv, zs_usage *usage, zs_error *error);

#endif
