// What a pass reads and does, in the code that can run, and how large that is to a driver.
#include "base/error.h"
#include "passes/shader.h"

typedef struct survey {
    const zs_pass_code *code;
    uint32_t variables[ZS_PASS_BINDINGS], discard;
    struct fact {
        bool reached; // of a function or a block
        double size;  // of a function, with its calls inlined; of a type, in scalars
    } * facts;
    zs_usage usage;
} survey;

// iChannelResolution is the first member of the uniforms.
static unsigned resolutions_read(const zs_pass_code *code, const uint32_t *chain)
{
    double index;
    if (!zs_code_number(code, chain[4], &index) || index != 0)
        return 0;
    bool one = zs_word_count(chain) > 5 && zs_code_number(code, chain[5], &index);
    return one ? 1u << (unsigned)index : (1u << ZS_CHANNELS) - 1;
}

static void note(survey *s, const uint32_t *at)
{
    SpvOp op = zs_opcode(at);
    for (uint32_t i = 3; (op == SpvOpLoad || op == SpvOpFunctionCall) && i < zs_word_count(at); i++)
        for (unsigned channel = 0; channel < ZS_CHANNELS; channel++)
            s->usage.channels |= (unsigned)(s->variables[channel] == at[i]) << channel;
    if (op == SpvOpAccessChain && at[3] == s->variables[ZS_PASS_UNIFORMS])
        s->usage.resolutions |= resolutions_read(s->code, at);
    s->usage.discards |= op == SpvOpFunctionCall && at[3] == s->discard;
}

static void follow_branch(survey *s, const uint32_t *at)
{
    SpvOp op = zs_opcode(at);
    if (op == SpvOpBranch)
        s->facts[at[1]].reached = true;
    if (op == SpvOpBranchConditional) {
        SpvOp condition = zs_code_op(s->code->definitions[at[1]]);
        s->facts[at[2]].reached |= condition != SpvOpConstantFalse;
        s->facts[at[3]].reached |= condition != SpvOpConstantTrue;
    }
    for (uint32_t i = 2; op == SpvOpSwitch && i < zs_word_count(at); i += 2)
        s->facts[at[i]].reached = true;
}

// A block stands after the first that leads to it, and GLSL has no recursion.
static void visit(survey *s, uint32_t function)
{
    if (s->facts[function].reached)
        return;
    s->facts[function].reached = true;
    bool first = true, runs = false;
    for (const uint32_t *at = s->code->definitions[function]; zs_opcode(at) != SpvOpFunctionEnd;
         at += zs_word_count(at)) {
        if (zs_opcode(at) == SpvOpLabel) {
            runs = first || s->facts[at[1]].reached;
            first = false;
        }
        if (!runs)
            continue;
        note(s, at);
        follow_branch(s, at);
        if (zs_opcode(at) == SpvOpFunctionCall)
            visit(s, at[3]);
    }
}

// Drivers inline calls before they drop what cannot run.
static double inlined_size(survey *s, uint32_t function)
{
    double *size = &s->facts[function].size;
    if (*size == 0)
        for (const uint32_t *at = s->code->definitions[function]; zs_opcode(at) != SpvOpFunctionEnd;
             at = zs_code_next(at))
            *size += zs_opcode(at) == SpvOpFunctionCall ? inlined_size(s, at[3]) : 1;
    return *size;
}

static void measure_type(survey *s, const uint32_t *type)
{
    uint32_t members = zs_code_member_count(s->code, type);
    bool alike = zs_opcode(type) != SpvOpTypeStruct;
    double size = members == 0;
    for (uint32_t i = 0; i < (alike ? ZS_MIN(members, 1) : members); i++)
        size += s->facts[zs_code_member(s->code, type, i)[1]].size * (alike ? members : 1);
    s->facts[type[1]].size = size;
    s->usage.largest_type = ZS_MAX(s->usage.largest_type, size);
}

zs_status zs_code_usage(const zs_spirv *spirv, zs_usage *usage, zs_error *error)
{
    zs_pass_code code;
    ZS_TRY(zs_code_index(spirv, &code, error));
    survey s = {.code = &code,
                .discard = zs_code_named(&code, "zs_discard("),
                .facts = calloc(spirv->words[ZS_SPIRV_BOUND_WORD], sizeof *s.facts)};
    zs_status status = s.facts ? ZS_OK : zs_fail_memory(error);
    for (uint32_t binding = 0; binding < ZS_PASS_BINDINGS; binding++)
        s.variables[binding] = zs_code_binding(&code, binding);
    for (const uint32_t *at = code.first; s.facts && at < code.end; at += zs_word_count(at)) {
        SpvOp op = zs_opcode(at);
        if (op >= SpvOpTypeBool && op <= SpvOpTypeStruct)
            measure_type(&s, at);
        s.usage.uses_quads |= op == SpvOpGroupNonUniformQuadSwap;
        if (op == SpvOpEntryPoint) {
            visit(&s, at[2]);
            s.usage.instructions = inlined_size(&s, at[2]);
        }
    }
    *usage = s.usage;
    free(s.facts);
    free(code.definitions);
    return status;
}
