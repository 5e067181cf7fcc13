// Making a changed copy of a pass's SPIR-V: its functions are written anew, and declarations are added.
#ifndef ZS_PASSES_EDIT_H
#define ZS_PASSES_EDIT_H

#include "passes/code.h"

typedef struct zs_edit {
    zs_module *code;
    zs_words declarations, functions;
    uint32_t bound;
    uint32_t library, int_type, bool_type, float_type; // head.glsl uses each
    bool has_doubles;
} zs_edit;

// On success, zs_edit_finish() follows.
zs_status zs_edit_begin(const zs_spirv *spirv, zs_edit *edit, zs_error *error);

// Puts the copy in the place of `spirv`.
zs_status zs_edit_finish(zs_edit *edit, zs_spirv *spirv, zs_error *error);

uint32_t zs_edit_constant(zs_edit *edit, uint32_t type, uint32_t bits);

static inline uint32_t zs_edit_int(zs_edit *edit, uint32_t value)
{
    return zs_edit_constant(edit, edit->int_type, value);
}

// These give the id of the new instruction.
uint32_t zs_edit_unary(zs_edit *edit, SpvOp op, uint32_t type, uint32_t a);
uint32_t zs_edit_binary(zs_edit *edit, SpvOp op, uint32_t type, uint32_t a, uint32_t b);

static inline void zs_edit_copy(zs_edit *edit, const uint32_t *instruction)
{
    zs_words_append(&edit->functions, instruction, zs_word_count(instruction));
}

// Where the instruction is a sum of products, writes it out in a fixed order and returns true.
bool zs_order_sums(zs_edit *edit, const uint32_t *instruction);

// Gives each variable a zero to start from.
zs_status zs_zero_variables(zs_spirv *spirv, zs_error *error);

// Gives the code Shadertoy's semantics where Vulkan leaves them open, and counts the turns of its long loops.
zs_status zs_patch_semantics(zs_spirv *spirv, zs_error *error);

// Moves large arrays of constants to the end of `table`, which the pass then reads as a buffer. Left in the
// code, they would be filled for each pixel, and take lavapipe minutes to compile. Indices are clamped
// already.
zs_status zs_lift_tables(zs_spirv *spirv, zs_words *table, zs_error *error);

// Keeps the meaning, and avoids what that driver gets wrong or is slow to compile. `name` is for messages.
zs_status zs_mend_for_lavapipe(const char *name, zs_spirv *spirv, zs_error *error);

#endif
