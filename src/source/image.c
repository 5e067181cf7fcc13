// Texture instructions, decoded for the machine's host.
#include "graph/symbols.h"
#include "source/machine.h"

// The operands after the mask come in the order of its bits. A bias has nothing to move: with no
// neighbouring pixels, the implicit level is the finest by any margin.
static void read_operands(const zs_machine *machine, const uint32_t *words, zs_texture_read *read)
{
    uint32_t mask = zs_word_count(words) > 5 ? words[5] : 0;
    const uint32_t *operand = words + 6 + (mask & SpvImageOperandsBiasMask);
    if (mask & SpvImageOperandsLodMask)
        read->level = *zs_value(machine, *operand++);
    if (mask & SpvImageOperandsGradMask)
        for (int i = 0; i < 2; i++)
            read->steps[i] = zs_value(machine, *operand++);
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
        memcpy(read->offset, zs_value(machine, *operand), zs_size(machine, *operand) * sizeof(zs_ref));
}

bool zs_run_image(zs_machine *machine, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    SpvOp opcode = zs_opcode(words);
    bool projects = opcode == SpvOpImageSampleProjImplicitLod || opcode == SpvOpImageSampleProjExplicitLod;
    bool samples = projects || opcode == SpvOpImageSampleImplicitLod || opcode == SpvOpImageSampleExplicitLod;
    if (!machine->host.read_texture ||
        !(samples || opcode == SpvOpImageFetch || opcode == SpvOpImageQuerySizeLod))
        return false;
    zs_ref sampler = *zs_value(machine, words[3]), zero = INTEGER(0);
    if (!zs_graph_is_constant(graph, sampler) ||
        zs_type_scalar(machine->module, words[1], 0) == ZS_SCALAR_UINT)
        return false;

    zs_texture_read read = {
        .kind = samples                     ? ZS_READ_SAMPLE
                : opcode == SpvOpImageFetch ? ZS_READ_FETCH
                                            : ZS_READ_SIZE,
        .channel = graph->nodes[sampler].arg[0],
        .offset = {zero, zero, zero},
        .level = samples ? NUMBER(0) : zero,
    };
    const zs_ref *at = zs_value(machine, words[4]);
    if (read.kind == ZS_READ_SIZE) {
        read.level = *at;
    } else {
        // glslang moves the divisor of a 2D projection up behind the coordinates, and leaves it last as well.
        uint32_t count = zs_size(machine, words[4]) - projects;
        for (uint32_t i = 0; i < 3; i++)
            read.at[i] = i >= count ? (samples ? NUMBER(0) : zero) : projects ? DIV(at[i], at[count]) : at[i];
        read_operands(machine, words, &read);
    }
    zs_ref results[4] = {0};
    machine->host.read_texture(machine, &read, results);
    memcpy(zs_value(machine, words[2]), results, zs_size(machine, words[2]) * sizeof *results);
    return true;
}
