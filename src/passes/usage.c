// What a pass reads and does, in the code that can run, and how large that is to a driver.
#include "base/error.h"
#include "passes/shader.h"

typedef struct survey {
    const zs_module *code;
    uint32_t variables[ZS_PASS_BINDINGS], discard;
    struct fact {
        bool reached; // of a function or a block
        double size;  // of a function, with its calls inlined
    } * facts;
    zs_usage usage;
} survey;

// iChannelResolution is the first member of the uniforms.
static unsigned resolutions_read(const zs_module *code, const uint32_t *chain)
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
        SpvOp condition = zs_code_kind(s->code, at[1]);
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
    for (const uint32_t *at = zs_code_definition(s->code, function); zs_opcode(at) != SpvOpFunctionEnd;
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
        for (const uint32_t *at = zs_code_definition(s->code, function); zs_opcode(at) != SpvOpFunctionEnd;
             at = zs_code_next(at))
            *size += zs_opcode(at) == SpvOpFunctionCall ? inlined_size(s, at[3]) : 1;
    return *size;
}

zs_status zs_code_usage(const zs_spirv *spirv, zs_usage *usage, zs_error *error)
{
    zs_module *code;
    ZS_TRY(zs_module_create(spirv->words, spirv->count, &code, error));
    survey s = {.code = code,
                .discard = zs_code_function(code, "zs_discard"),
                .facts = calloc(code->id_count, sizeof *s.facts)};
    zs_status status = s.facts ? ZS_OK : zs_fail_memory(error);
    for (uint32_t binding = 0; binding < ZS_PASS_BINDINGS; binding++)
        s.variables[binding] = zs_code_binding(code, binding);
    for (uint32_t id = 0; id < code->id_count; id++)
        s.usage.largest_type = ZS_MAX(s.usage.largest_type, code->ids[id].size);
    ZS_EACH_INSTRUCTION (at, code->functions, code->end)
        s.usage.uses_quads |= zs_opcode(at) == SpvOpGroupNonUniformQuadSwap;
    if (s.facts) {
        uint32_t entry = zs_code_function(code, "main");
        visit(&s, entry);
        s.usage.instructions = inlined_size(&s, entry);
    }
    *usage = s.usage;
    free(s.facts);
    zs_module_destroy(code);
    return status;
}
