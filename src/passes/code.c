#include "passes/code.h"

#include "base/error.h"
#include "base/vector.h"

static bool is_type(const uint32_t *at)
{
    return zs_code_op(at) >= SpvOpTypeVoid && zs_code_op(at) <= SpvOpTypeFunction;
}

zs_status zs_code_index(const zs_spirv *spirv, zs_pass_code *code, zs_error *error)
{
    *code = (zs_pass_code){.first = spirv->words + ZS_SPIRV_HEADER_WORDS, .end = spirv->words + spirv->count};
    code->definitions = calloc(spirv->words[ZS_SPIRV_BOUND_WORD], sizeof *code->definitions);
    if (!code->definitions)
        return zs_fail_memory(error);
    bool has_types = false;
    ZS_EACH_INSTRUCTION (at, code) {
        // Once there are types, an instruction that starts with one of them gives a value.
        has_types |= is_type(at);
        if (is_type(at))
            code->definitions[at[1]] = at;
        else if (has_types && zs_word_count(at) > 2 && is_type(code->definitions[at[1]]))
            code->definitions[at[2]] = at;
    }
    return ZS_OK;
}

const uint32_t *zs_code_next(const uint32_t *instruction)
{
    do
        instruction += zs_word_count(instruction);
    while (zs_code_op(instruction) == SpvOpLine);
    return instruction;
}

uint32_t zs_code_named(const zs_pass_code *code, const char *name)
{
    ZS_EACH_INSTRUCTION (at, code)
        if (zs_code_op(at) == SpvOpName && strncmp((const char *)&at[2], name, strlen(name)) == 0)
            return at[1];
    return 0;
}

bool zs_code_number(const zs_pass_code *code, uint32_t id, double *number)
{
    const uint32_t *constant = code->definitions[id];
    if (zs_code_op(constant) != SpvOpConstant || zs_word_count(constant) != 4)
        return false;
    const uint32_t *type = code->definitions[constant[1]];
    *number = zs_code_op(type) == SpvOpTypeFloat ? (double)zs_bits_float(constant[3])
              : type[3]                          ? (double)(int32_t)constant[3]
                                                 : (double)constant[3];
    return true;
}

uint32_t zs_code_binding(const zs_pass_code *code, uint32_t binding)
{
    ZS_EACH_INSTRUCTION (at, code)
        if (zs_code_op(at) == SpvOpDecorate && at[2] == SpvDecorationBinding && at[3] == binding)
            return at[1];
    return 0;
}

uint32_t zs_code_member_count(const zs_pass_code *code, const uint32_t *type)
{
    SpvOp kind = zs_code_op(type);
    if (kind == SpvOpTypeArray)
        return code->definitions[type[3]][3];
    if (kind == SpvOpTypeStruct)
        return zs_word_count(type) - 2;
    return kind == SpvOpTypeVector || kind == SpvOpTypeMatrix ? type[3] : 0;
}

const uint32_t *zs_code_member(const zs_pass_code *code, const uint32_t *type, uint32_t index)
{
    return code->definitions[type[2 + (zs_code_op(type) == SpvOpTypeStruct ? index : 0)]];
}

uint32_t zs_code_words_before(const zs_pass_code *code, const uint32_t *type, uint32_t count)
{
    uint32_t members = zs_code_member_count(code, type), words = 0;
    if (members == 0)
        return 1;
    count = ZS_MIN(count, members);
    if (zs_opcode(type) != SpvOpTypeStruct)
        return count * zs_code_words_before(code, zs_code_member(code, type, 0), UINT32_MAX);
    for (uint32_t i = 0; i < count; i++)
        words += zs_code_words_before(code, zs_code_member(code, type, i), UINT32_MAX);
    return words;
}

// Whether the instruction may change the scalar variable.
static bool changes(const uint32_t *at, uint32_t variable)
{
    SpvOp op = zs_code_op(at);
    if (op == SpvOpFunctionCall || op == SpvOpExtInst)
        for (uint32_t i = op == SpvOpExtInst ? 5 : 4; i < zs_word_count(at); i++)
            if (at[i] == variable)
                return true;
    return op == SpvOpStore && at[1] == variable;
}

// 1 where the test holds while a counter is below its limit, -1 where it is above, and 0 for other tests.
static int direction_of(SpvOp test)
{
    bool rising = test == SpvOpSLessThan || test == SpvOpSLessThanEqual || test == SpvOpULessThan ||
                  test == SpvOpULessThanEqual || test == SpvOpFOrdLessThan || test == SpvOpFOrdLessThanEqual;
    bool falling = test == SpvOpSGreaterThan || test == SpvOpSGreaterThanEqual ||
                   test == SpvOpFOrdGreaterThan || test == SpvOpFOrdGreaterThanEqual;
    return rising - falling;
}

// Whether the continue block is just "counter += step".
static bool find_step(const zs_pass_code *code, const uint32_t *label, uint32_t counter, double *step)
{
    const uint32_t *load = zs_code_next(label);
    if (zs_code_op(load) != SpvOpLoad || load[3] != counter)
        return false;
    const uint32_t *sum = zs_code_next(load), *store = zs_code_next(sum);
    SpvOp op = zs_code_op(sum);
    bool subtracts = op == SpvOpISub || op == SpvOpFSub;
    if (!(subtracts || op == SpvOpIAdd || op == SpvOpFAdd) || sum[3] != load[2] ||
        !zs_code_number(code, sum[4], step))
        return false;
    *step = subtracts ? -*step : *step;
    return changes(store, counter) && store[2] == sum[2] && zs_code_op(zs_code_next(store)) == SpvOpBranch;
}

bool zs_code_loop_is_short(const zs_pass_code *code, const uint32_t *entry, const uint32_t *merge)
{
    const uint32_t *load = zs_code_next(zs_code_next(zs_code_next(merge))); // past a branch and a label
    if (zs_code_op(load) != SpvOpLoad)
        return false;
    const uint32_t *test = zs_code_next(load), *variable = code->definitions[load[3]];
    int direction = direction_of(zs_code_op(test));
    double start = 0, limit, step;
    if (!direction || test[3] != load[2] || !zs_code_number(code, test[4], &limit) ||
        zs_code_op(variable) != SpvOpVariable || variable[3] != SpvStorageClassFunction)
        return false;
    const uint32_t *branch = zs_code_next(test), *at = entry;
    if (zs_code_op(branch) != SpvOpBranchConditional || branch[1] != test[2] || branch[3] != merge[1])
        return false;

    bool started = false;
    for (; at < merge; at += zs_word_count(at))
        if (changes(at, load[3]))
            started = zs_code_op(at) == SpvOpStore && zs_code_number(code, at[2], &start);
    for (; zs_code_op(at) != SpvOpLabel || at[1] != merge[2]; at += zs_word_count(at))
        if (zs_code_op(at) == SpvOpFunctionEnd || changes(at, load[3]))
            return false;
    // Far from zero, a float step is lost and an integer wraps.
    return started && find_step(code, at, load[3], &step) && step * direction > 0 &&
           fmax(fabs(start), fabs(limit)) < fmin(0x1p20 * fabs(step), 0x1p30) && fabs(step) < 0x1p30 &&
           (limit - start) / step < ZS_SHORT_LOOP;
}
