// Reading the SPIR-V that glslang makes of a pass: unoptimised, with names and lines.
#ifndef ZS_PASSES_CODE_H
#define ZS_PASSES_CODE_H

#include "backend/words.h"
#include "source/compiler.h"

// A loop that surely turns no more often than this is left as it is.
#define ZS_SHORT_LOOP 1024

typedef struct zs_pass_code {
    const uint32_t *first, *end;  // the instructions
    const uint32_t **definitions; // by id: of each type and value
} zs_pass_code;

// `spirv` outlives the code. The caller frees `definitions`.
zs_status zs_code_index(const zs_spirv *spirv, zs_pass_code *code, zs_error *error);

// Also of NULL.
static inline SpvOp zs_code_op(const uint32_t *instruction)
{
    return instruction ? zs_opcode(instruction) : SpvOpNop;
}

#define ZS_EACH_INSTRUCTION(at, code)                                                                        \
    for (const uint32_t *(at) = (code)->first; (at) < (code)->end; (at) += zs_word_count(at))

// The next instruction that is no OpLine.
const uint32_t *zs_code_next(const uint32_t *instruction);

// The id of the variable or function whose mangled name starts so, or 0.
uint32_t zs_code_named(const zs_pass_code *code, const char *name);

// Whether `id` is a scalar constant, and its value.
bool zs_code_number(const zs_pass_code *code, uint32_t id, double *number);

// The variable with this binding.
uint32_t zs_code_binding(const zs_pass_code *code, uint32_t binding);

// The members, columns or elements of a type; 0 for a scalar or an array of no set length.
uint32_t zs_code_member_count(const zs_pass_code *code, const uint32_t *type);
const uint32_t *zs_code_member(const zs_pass_code *code, const uint32_t *type, uint32_t index);

// The words of the type's first `count` members, or of all where it has fewer.
uint32_t zs_code_words_before(const zs_pass_code *code, const uint32_t *type, uint32_t count);

// Whether the loop with this OpLoopMerge counts from a constant to a constant in at most ZS_SHORT_LOOP turns.
// `entry` is where the block that leads to its header starts.
bool zs_code_loop_is_short(const zs_pass_code *code, const uint32_t *entry, const uint32_t *merge);

// What a pass reads and does. Bit i of a mask is channel i.
typedef struct zs_usage {
    unsigned channels, resolutions;
    bool discards, uses_quads;
    double instructions; // with every call inlined
    double largest_type; // in scalars
} zs_usage;

zs_status zs_code_usage(const zs_spirv *spirv, zs_usage *usage, zs_error *error);

#endif
