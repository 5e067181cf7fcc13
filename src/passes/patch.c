// Shadertoy's semantics, put into a pass's SPIR-V: min, max and clamp ignore NaN, pow with a constant whole
// exponent multiplies, indices clamp, a missing result is zero, and no loop is endless.
#include "passes/code.h"

#include "base/error.h"
#include "base/vector.h"

#define MAX_WHOLE_EXPONENT 0x1p24

typedef struct patcher {
    const zs_code *code;
    zs_words declarations, functions;
    uint32_t bound;
    uint32_t library, turn, int_type, bool_type, float_type, counter_type;
    uint32_t result_type; // of the function being copied
    uint32_t counter;     // of the loop whose header is being copied, or 0
    uint32_t line;
    const uint32_t *block;
} patcher;

static uint32_t constant(patcher *p, uint32_t type, uint32_t bits)
{
    ZS_EMIT(&p->declarations, SpvOpConstant, type, p->bound, bits);
    return p->bound++;
}

static uint32_t zero_of(patcher *p, uint32_t type)
{
    ZS_EMIT(&p->declarations, SpvOpConstantNull, type, p->bound);
    return p->bound++;
}

static uint32_t binary(patcher *p, SpvOp op, uint32_t type, uint32_t a, uint32_t b)
{
    ZS_EMIT(&p->functions, op, type, p->bound, a, b);
    return p->bound++;
}

// Returns where the copy starts.
static size_t copy(patcher *p, const uint32_t *at)
{
    size_t start = p->functions.count;
    zs_words_append(&p->functions, at, zs_word_count(at));
    return start;
}

static bool is_whole(const patcher *p, uint32_t id, double *exponent)
{
    return zs_code_number(p->code, id, exponent) && *exponent == floor(*exponent) &&
           fabs(*exponent) <= MAX_WHOLE_EXPONENT;
}

static uint32_t scalar_power(patcher *p, uint32_t base, uint32_t exponent_id)
{
    double exponent;
    if (!is_whole(p, exponent_id, &exponent)) {
        ZS_EMIT(&p->functions, SpvOpExtInst, p->float_type, p->bound, p->library, GLSLstd450Pow, base,
                exponent_id);
        return p->bound++;
    }
    uint32_t one = constant(p, p->float_type, zs_float_bits(1)), product = one;
    for (unsigned rest = (unsigned)fabs(exponent); rest; rest >>= 1) {
        if (rest & 1)
            product = product == one ? base : binary(p, SpvOpFMul, p->float_type, product, base);
        if (rest > 1)
            base = binary(p, SpvOpFMul, p->float_type, base, base);
    }
    return exponent < 0 ? binary(p, SpvOpFDiv, p->float_type, one, product) : product;
}

static void patch_power(patcher *p, const uint32_t *at)
{
    const uint32_t *exponents = p->code->definitions[at[6]];
    if (zs_code_op(exponents) != SpvOpConstantComposite) {
        uint32_t power = at[1] == p->float_type ? scalar_power(p, at[5], at[6]) : 0;
        if (power)
            ZS_EMIT(&p->functions, SpvOpCopyObject, at[1], at[2], power);
        else
            copy(p, at);
        return;
    }
    uint32_t vector[7] = {SpvOpCompositeConstruct, at[1], at[2]}, length = zs_word_count(exponents);
    for (uint32_t i = 3; i < length; i++)
        vector[i] =
            scalar_power(p, binary(p, SpvOpCompositeExtract, p->float_type, at[5], i - 3), exponents[i]);
    zs_words_instruction(&p->functions, vector, length);
}

static void patch_library_call(patcher *p, const uint32_t *at)
{
    if (at[4] == GLSLstd450Pow) {
        patch_power(p, at);
        return;
    }
    size_t start = copy(p, at);
    if (!p->functions.failed)
        p->functions.items[start + 4] = at[4] == GLSLstd450FMin     ? GLSLstd450NMin
                                        : at[4] == GLSLstd450FMax   ? GLSLstd450NMax
                                        : at[4] == GLSLstd450FClamp ? GLSLstd450NClamp
                                                                    : at[4];
}

static void patch_access(patcher *p, const uint32_t *at)
{
    const uint32_t *const *definitions = p->code->definitions;
    const uint32_t *type = definitions[definitions[definitions[at[3]][1]][3]];
    zs_words chain = {0};
    zs_words_append(&chain, at, 4);
    for (uint32_t i = 4; i < zs_word_count(at); i++) {
        uint32_t index = at[i];
        SpvOp kind = zs_code_op(type);
        double fixed = 0, count = kind == SpvOpTypeVector || kind == SpvOpTypeMatrix ? type[3] : 0;
        if (kind == SpvOpTypeArray)
            zs_code_number(p->code, type[3], &count);
        if (!zs_code_number(p->code, index, &fixed) && count > 0) {
            uint32_t low = constant(p, p->int_type, 0), high = constant(p, p->int_type, (uint32_t)count - 1);
            index = p->bound++;
            ZS_EMIT(&p->functions, SpvOpExtInst, p->int_type, index, p->library, GLSLstd450SClamp, at[i], low,
                    high);
        }
        zs_words_append(&chain, &index, 1);
        type = definitions[type[2 + (kind == SpvOpTypeStruct ? (size_t)fixed : 0)]];
    }
    zs_words_take(&p->functions, &chain);
}

// glslang enters each loop from the block just before its header. That block resets the loop's counter.
static void patch_branch(patcher *p, const uint32_t *at)
{
    const uint32_t *label = zs_code_next(at);
    const uint32_t *merge = zs_code_op(label) == SpvOpLabel && label[1] == at[1] ? zs_code_next(label) : NULL;
    if (zs_code_op(merge) == SpvOpLoopMerge && !zs_code_loop_is_short(p->code, p->block, merge)) {
        uint32_t zero = constant(p, p->int_type, 0);
        p->counter = p->bound++;
        ZS_EMIT(&p->declarations, SpvOpVariable, p->counter_type, p->counter, SpvStorageClassPrivate);
        ZS_EMIT(&p->functions, SpvOpStore, p->counter, zero);
    }
    copy(p, at);
}

// Replaces a header's OpLoopMerge and the OpBranch after it.
static void guard_loop(patcher *p, const uint32_t *merge, const uint32_t *branch)
{
    uint32_t line = constant(p, p->int_type, p->line), before = p->bound++, after = p->bound++;
    ZS_EMIT(&p->functions, SpvOpLoad, p->int_type, before, p->counter);
    ZS_EMIT(&p->functions, SpvOpFunctionCall, p->int_type, after, p->turn, before, line);
    ZS_EMIT(&p->functions, SpvOpStore, p->counter, after);
    uint32_t go = binary(p, SpvOpINotEqual, p->bool_type, after, constant(p, p->int_type, 0));
    copy(p, merge);
    ZS_EMIT(&p->functions, SpvOpBranchConditional, go, branch[1], merge[1]);
    p->counter = 0;
}

// What follows an endless loop can be reached once the loop is guarded.
static void return_zero(patcher *p)
{
    if (zs_code_op(p->code->definitions[p->result_type]) == SpvOpTypeVoid) {
        ZS_EMIT(&p->functions, SpvOpReturn);
        return;
    }
    uint32_t zero = zero_of(p, p->result_type);
    ZS_EMIT(&p->functions, SpvOpReturnValue, zero);
}

static void patch_functions(patcher *p, const uint32_t *at)
{
    for (; at < p->code->end; at += zs_word_count(at)) {
        SpvOp op = zs_code_op(at);
        if (op == SpvOpFunction)
            p->result_type = at[1];
        if (op == SpvOpLabel)
            p->block = at;

        if (op == SpvOpLine) {
            p->line = at[2];
        } else if (op == SpvOpExtInst && at[3] == p->library) {
            patch_library_call(p, at);
        } else if (op == SpvOpAccessChain) {
            patch_access(p, at);
        } else if (op == SpvOpBranch) {
            patch_branch(p, at);
        } else if (op == SpvOpLoopMerge && p->counter) {
            guard_loop(p, at, zs_code_next(at));
            at = zs_code_next(at);
        } else if (op == SpvOpUnreachable) {
            return_zero(p);
        } else if (op == SpvOpUndef) {
            uint32_t zero = zero_of(p, at[1]);
            ZS_EMIT(&p->functions, SpvOpCopyObject, at[1], at[2], zero);
        } else {
            copy(p, at);
        }
    }
}

// head.glsl uses the library and each of the types.
static void note_declaration(patcher *p, const uint32_t *at)
{
    SpvOp op = zs_code_op(at);
    if (op == SpvOpExtInstImport && strcmp((const char *)&at[2], "GLSL.std.450") == 0)
        p->library = at[1];
    if (op == SpvOpTypeInt && at[2] == 32 && at[3])
        p->int_type = at[1];
    if (op == SpvOpTypeFloat && at[2] == 32)
        p->float_type = at[1];
    if (op == SpvOpTypeBool)
        p->bool_type = at[1];
    if (op == SpvOpTypePointer && at[2] == SpvStorageClassPrivate && at[3] == p->int_type)
        p->counter_type = at[1];
}

zs_status zs_code_patch(const zs_code *code, zs_words *patched, zs_error *error)
{
    patcher p = {.code = code, .bound = code->bound, .turn = zs_code_function(code, "zs_turn(")};
    const uint32_t *start = code->first - ZS_SPIRV_HEADER_WORDS, *at = code->first;
    for (; zs_code_op(at) != SpvOpFunction; at += zs_word_count(at))
        note_declaration(&p, at);
    patch_functions(&p, at);
    zs_words_append(patched, start, (size_t)(at - start));
    zs_words_take(patched, &p.declarations);
    zs_words_take(patched, &p.functions);
    if (patched->failed)
        return zs_fail_memory(error);
    patched->items[ZS_SPIRV_BOUND_WORD] = p.bound;
    return ZS_OK;
}
