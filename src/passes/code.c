#include "passes/code.h"

#include "base/vector.h"

const uint32_t *zs_code_next(const uint32_t *instruction)
{
    do
        instruction += zs_word_count(instruction);
    while (zs_opcode(instruction) == SpvOpLine);
    return instruction;
}

uint32_t zs_code_function(const zs_module *code, const char *name)
{
    uint32_t routine = zs_module_routine(code, name);
    return routine == ZS_NO_ROUTINE ? 0 : code->routines.items[routine].words[2];
}

bool zs_code_number(const zs_module *code, uint32_t id, double *number)
{
    const uint32_t *constant = zs_code_definition(code, id);
    if (zs_opcode(constant) != SpvOpConstant || zs_word_count(constant) != 4)
        return false;
    const uint32_t *type = zs_code_definition(code, constant[1]);
    *number = zs_opcode(type) == SpvOpTypeFloat ? (double)zs_bits_float(constant[3])
              : type[3]                         ? (double)(int32_t)constant[3]
                                                : (double)constant[3];
    return true;
}

uint32_t zs_code_binding(const zs_module *code, uint32_t binding)
{
    ZS_EACH_INSTRUCTION (at, code->first, code->functions)
        if (zs_opcode(at) == SpvOpDecorate && at[2] == SpvDecorationBinding && at[3] == binding)
            return at[1];
    return 0;
}

// Whether the instruction may change the scalar variable.
static bool changes(const uint32_t *at, uint32_t variable)
{
    SpvOp op = zs_opcode(at);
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
static bool find_step(const zs_module *code, const uint32_t *label, uint32_t counter, double *step)
{
    const uint32_t *load = zs_code_next(label);
    if (zs_opcode(load) != SpvOpLoad || load[3] != counter)
        return false;
    const uint32_t *sum = zs_code_next(load), *store = zs_code_next(sum);
    SpvOp op = zs_opcode(sum);
    bool subtracts = op == SpvOpISub || op == SpvOpFSub;
    if (!(subtracts || op == SpvOpIAdd || op == SpvOpFAdd) || sum[3] != load[2] ||
        !zs_code_number(code, sum[4], step))
        return false;
    *step = subtracts ? -*step : *step;
    return changes(store, counter) && store[2] == sum[2] && zs_opcode(zs_code_next(store)) == SpvOpBranch;
}

bool zs_code_loop_is_short(const zs_module *code, const uint32_t *entry, const uint32_t *merge)
{
    const uint32_t *load = zs_code_next(zs_code_next(zs_code_next(merge))); // past a branch and a label
    if (zs_opcode(load) != SpvOpLoad)
        return false;
    const uint32_t *test = zs_code_next(load), *variable = zs_code_definition(code, load[3]);
    int direction = direction_of(zs_opcode(test));
    double start = 0, limit, step;
    if (!direction || test[3] != load[2] || !zs_code_number(code, test[4], &limit) ||
        zs_opcode(variable) != SpvOpVariable || variable[3] != SpvStorageClassFunction)
        return false;
    const uint32_t *branch = zs_code_next(test), *at = entry;
    if (zs_opcode(branch) != SpvOpBranchConditional || branch[1] != test[2] || branch[3] != merge[1])
        return false;

    bool started = false;
    for (; at < merge; at += zs_word_count(at))
        if (changes(at, load[3]))
            started = zs_opcode(at) == SpvOpStore && zs_code_number(code, at[2], &start);
    for (; zs_opcode(at) != SpvOpLabel || at[1] != merge[2]; at += zs_word_count(at))
        if (zs_opcode(at) == SpvOpFunctionEnd || changes(at, load[3]))
            return false;
    // Far from zero, a float step is lost and an integer wraps.
    return started && find_step(code, at, load[3], &step) && step * direction > 0 &&
           fmax(fabs(start), fabs(limit)) < fmin(0x1p20 * fabs(step), 0x1p30) && fabs(step) < 0x1p30 &&
           (limit - start) / step < ZS_SHORT_LOOP;
}
