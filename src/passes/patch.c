// Shadertoy's semantics, put into a pass's SPIR-V: min, max and clamp ignore NaN, pow with a constant whole
// exponent multiplies, % has the sign of its left operand, indices clamp, a missing result is zero, and no
// loop is endless.
#include "passes/edit.h"

#include "base/error.h"
#include "base/vector.h"

#define MAX_WHOLE_EXPONENT 0x1p24

typedef struct patcher {
    zs_edit edit;
    uint32_t turn, counter_type;
    uint32_t result_type; // of the function being copied
    uint32_t counter;     // of the loop whose header is being copied, or 0
    uint32_t line;
    const uint32_t *block;
} patcher;

static uint32_t zero_of(patcher *p, uint32_t type)
{
    ZS_EMIT(&p->edit.declarations, SpvOpConstantNull, type, p->edit.bound);
    return p->edit.bound++;
}

static bool is_whole(const patcher *p, uint32_t id, double *exponent)
{
    return zs_code_number(p->edit.code, id, exponent) && *exponent == floor(*exponent) &&
           fabs(*exponent) <= MAX_WHOLE_EXPONENT;
}

static uint32_t scalar_power(patcher *p, uint32_t base, uint32_t exponent_id)
{
    double exponent;
    if (!is_whole(p, exponent_id, &exponent)) {
        ZS_EMIT(&p->edit.functions, SpvOpExtInst, p->edit.float_type, p->edit.bound, p->edit.library,
                GLSLstd450Pow, base, exponent_id);
        return p->edit.bound++;
    }
    uint32_t one = zs_edit_constant(&p->edit, p->edit.float_type, zs_float_bits(1)), product = one;
    for (unsigned rest = (unsigned)fabs(exponent); rest; rest >>= 1) {
        if (rest & 1)
            product = product == one ? base
                                     : zs_edit_binary(&p->edit, SpvOpFMul, p->edit.float_type, product, base);
        if (rest > 1)
            base = zs_edit_binary(&p->edit, SpvOpFMul, p->edit.float_type, base, base);
    }
    return exponent < 0 ? zs_edit_binary(&p->edit, SpvOpFDiv, p->edit.float_type, one, product) : product;
}

static void patch_power(patcher *p, const uint32_t *at)
{
    const uint32_t *exponents = zs_code_definition(p->edit.code, at[6]);
    if (zs_opcode(exponents) != SpvOpConstantComposite) {
        uint32_t power = at[1] == p->edit.float_type ? scalar_power(p, at[5], at[6]) : 0;
        if (power)
            ZS_EMIT(&p->edit.functions, SpvOpCopyObject, at[1], at[2], power);
        else
            zs_edit_copy(&p->edit, at);
        return;
    }
    uint32_t vector[7] = {SpvOpCompositeConstruct, at[1], at[2]}, length = zs_word_count(exponents);
    for (uint32_t i = 3; i < length; i++)
        vector[i] =
            scalar_power(p, zs_edit_binary(&p->edit, SpvOpCompositeExtract, p->edit.float_type, at[5], i - 3),
                         exponents[i]);
    zs_words_instruction(&p->edit.functions, vector, length);
}

static void patch_library_call(patcher *p, const uint32_t *at)
{
    if (at[4] == GLSLstd450Pow) {
        patch_power(p, at);
        return;
    }
    size_t start = p->edit.functions.count;
    zs_edit_copy(&p->edit, at);
    if (!p->edit.functions.failed)
        p->edit.functions.items[start + 4] = at[4] == GLSLstd450FMin     ? GLSLstd450NMin
                                             : at[4] == GLSLstd450FMax   ? GLSLstd450NMax
                                             : at[4] == GLSLstd450FClamp ? GLSLstd450NClamp
                                                                         : at[4];
}

static uint32_t clamp_index(patcher *p, uint32_t index, uint32_t count)
{
    uint32_t low = zs_edit_int(&p->edit, 0), high = zs_edit_int(&p->edit, count - 1);
    ZS_EMIT(&p->edit.functions, SpvOpExtInst, p->edit.int_type, p->edit.bound, p->edit.library,
            GLSLstd450SClamp, index, low, high);
    return p->edit.bound++;
}

static void patch_access(patcher *p, const uint32_t *at)
{
    uint32_t type = zs_pointee(p->edit.code, at[3]);
    zs_words chain = {0};
    zs_words_append(&chain, at, 4);
    for (uint32_t i = 4; i < zs_word_count(at); i++) {
        uint32_t index = at[i], count = zs_type_length(p->edit.code, type);
        double fixed = 0;
        if (!zs_code_number(p->edit.code, index, &fixed) && count > 0)
            index = clamp_index(p, index, count);
        zs_words_append(&chain, &index, 1);
        zs_type_descend(p->edit.code, &type, (uint32_t)fixed);
    }
    zs_words_take(&p->edit.functions, &chain);
}

// glslang enters each loop from the block just before its header. That block resets the loop's counter.
static void patch_branch(patcher *p, const uint32_t *at)
{
    const uint32_t *label = zs_code_next(at);
    const uint32_t *merge = zs_opcode(label) == SpvOpLabel && label[1] == at[1] ? zs_code_next(label) : NULL;
    if (merge && zs_opcode(merge) == SpvOpLoopMerge &&
        !zs_code_loop_is_short(p->edit.code, p->block, merge)) {
        uint32_t zero = zs_edit_int(&p->edit, 0);
        p->counter = p->edit.bound++;
        ZS_EMIT(&p->edit.declarations, SpvOpVariable, p->counter_type, p->counter, SpvStorageClassPrivate);
        ZS_EMIT(&p->edit.functions, SpvOpStore, p->counter, zero);
    }
    zs_edit_copy(&p->edit, at);
}

// Replaces a header's OpLoopMerge and the OpBranch after it.
static void guard_loop(patcher *p, const uint32_t *merge, const uint32_t *branch)
{
    uint32_t line = zs_edit_int(&p->edit, p->line), before = p->edit.bound++, after = p->edit.bound++;
    ZS_EMIT(&p->edit.functions, SpvOpLoad, p->edit.int_type, before, p->counter);
    ZS_EMIT(&p->edit.functions, SpvOpFunctionCall, p->edit.int_type, after, p->turn, before, line);
    ZS_EMIT(&p->edit.functions, SpvOpStore, p->counter, after);
    uint32_t go =
        zs_edit_binary(&p->edit, SpvOpINotEqual, p->edit.bool_type, after, zs_edit_int(&p->edit, 0));
    zs_edit_copy(&p->edit, merge);
    ZS_EMIT(&p->edit.functions, SpvOpBranchConditional, go, branch[1], merge[1]);
    p->counter = 0;
}

// What follows an endless loop can be reached once the loop is guarded.
static void return_zero(patcher *p)
{
    if (zs_code_kind(p->edit.code, p->result_type) == SpvOpTypeVoid) {
        ZS_EMIT(&p->edit.functions, SpvOpReturn);
        return;
    }
    uint32_t zero = zero_of(p, p->result_type);
    ZS_EMIT(&p->edit.functions, SpvOpReturnValue, zero);
}

static void patch_functions(patcher *p)
{
    for (const uint32_t *at = p->edit.code->functions; at < p->edit.code->end; at += zs_word_count(at)) {
        SpvOp op = zs_opcode(at);
        if (op == SpvOpFunction)
            p->result_type = at[1];
        if (op == SpvOpLabel)
            p->block = at;
        if (zs_order_sums(&p->edit, at))
            continue;

        if (op == SpvOpLine) {
            p->line = at[2];
        } else if (op == SpvOpExtInst && at[3] == p->edit.library) {
            patch_library_call(p, at);
        } else if (op == SpvOpAccessChain) {
            patch_access(p, at);
        } else if (op == SpvOpVectorExtractDynamic) {
            uint32_t index = clamp_index(p, at[4], p->edit.code->ids[at[3]].size);
            ZS_EMIT(&p->edit.functions, op, at[1], at[2], at[3], index);
        } else if (op == SpvOpSMod) {
            // Vulkan leaves the remainder of a negative number undefined, but not its quotient.
            uint32_t quotient = zs_edit_binary(&p->edit, SpvOpSDiv, at[1], at[3], at[4]);
            uint32_t whole = zs_edit_binary(&p->edit, SpvOpIMul, at[1], quotient, at[4]);
            ZS_EMIT(&p->edit.functions, SpvOpISub, at[1], at[2], at[3], whole);
        } else if (op == SpvOpBranch) {
            patch_branch(p, at);
        } else if (op == SpvOpLoopMerge && p->counter) {
            guard_loop(p, at, zs_code_next(at));
            at = zs_code_next(at);
        } else if (op == SpvOpUnreachable) {
            return_zero(p);
        } else if (op == SpvOpUndef) {
            uint32_t zero = zero_of(p, at[1]);
            ZS_EMIT(&p->edit.functions, SpvOpCopyObject, at[1], at[2], zero);
        } else {
            zs_edit_copy(&p->edit, at);
        }
    }
}

zs_status zs_patch_semantics(zs_spirv *spirv, zs_error *error)
{
    patcher p = {0};
    ZS_TRY(zs_edit_begin(spirv, &p.edit, error));
    p.turn = zs_code_function(p.edit.code, "zs_turn");
    p.counter_type = p.edit.bound++;
    ZS_EMIT(&p.edit.declarations, SpvOpTypePointer, p.counter_type, SpvStorageClassPrivate, p.edit.int_type);
    patch_functions(&p);
    return zs_edit_finish(&p.edit, spirv, error);
}
