#include "backend/samples.h"

#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

static const uint32_t table[] = {5, 0x80000001u, 77};

static zs_type operand_type(zs_op op, int operand)
{
    if (op == ZS_OP_NOT || op == ZS_OP_AND || op == ZS_OP_OR || (op == ZS_OP_SELECT && operand == 0))
        return ZS_BOOL;
    bool integer = (op >= ZS_OP_IADD && op <= ZS_OP_SAR) || op == ZS_OP_TO_FLOAT || op == ZS_OP_AS_FLOAT ||
                   op == ZS_OP_UINT_TO_FLOAT || op == ZS_OP_UDIV;
    return integer ? ZS_INT : ZS_FLOAT;
}

static zs_function *finish(zs_graph *graph, const zs_ref *outputs, size_t count)
{
    zs_error error;
    zs_function *function = NULL;
    assert_ok(zs_graph_close(graph, outputs, count, &function, &error));
    return function;
}

zs_function *sample_operations(void)
{
    zs_graph *graph = zs_graph_create();
    assert_non_null(graph);
    zs_ref outputs[SAMPLE_OPERATIONS], operands[3][3];
    for (uint32_t i = 0; i < 3; i++) {
        operands[i][ZS_FLOAT] = zs_graph_input(graph, i);
        operands[i][ZS_INT] = ZS_OP1(graph, AS_INT, operands[i][ZS_FLOAT]);
        operands[i][ZS_BOOL] = ZS_OP2(graph, ILT, operands[i][ZS_INT], zs_graph_int(graph, 0));
    }
    for (zs_op op = 0; op < SAMPLE_OPERATIONS; op++) {
        zs_ref result = zs_graph_op(graph, op, operands[0][operand_type(op, 0)],
                                    operands[1][operand_type(op, 1)], operands[2][operand_type(op, 2)]);
        if (zs_ops[op].type == ZS_BOOL)
            result = ZS_OP3(graph, SELECT, result, zs_graph_int(graph, -1), zs_graph_int(graph, 0));
        outputs[op] = graph->nodes[result].type == ZS_FLOAT ? ZS_OP1(graph, AS_INT, result) : result;
    }
    return finish(graph, outputs, SAMPLE_OPERATIONS);
}

float *sample_inputs(size_t count)
{
    static const float awkward[] = {0,    1,     -1,    0.5f,   1.5f,      2.5f,      3,
                                    6,    -7,    49,    0.1f,   12345.67f, -98765.4f, 0x1p31f,
                                    3e9f, -3e9f, 1e15f, 1e-15f, INFINITY,  -INFINITY, NAN};
    const size_t kinds = ZS_COUNT(awkward);
    float *inputs = malloc(count * 3 * sizeof *inputs);
    assert_non_null(inputs);
    uint64_t seed = 7;
    for (size_t i = 0; i < 3 * count; i++)
        inputs[i] = (float)(zs_random_between(&seed, -1, 1) * exp2(zs_random_between(&seed, -8, 16)));
    for (size_t i = 0; i < ZS_MIN(count, kinds * kinds); i++) {
        inputs[3 * i] = awkward[i % kinds];
        inputs[3 * i + 1] = awkward[i / kinds];
    }
    return inputs;
}

uint32_t sample_result(zs_op op, const float inputs[3])
{
    uint32_t bits[3];
    for (int i = 0; i < 3; i++) {
        bits[i] = zs_float_bits(inputs[i]);
        if (operand_type(op, i) == ZS_BOOL)
            bits[i] = bits[i] >> 31 ? UINT32_MAX : 0;
    }
    return zs_op_fold(op, bits[0], bits[1], bits[2]);
}

zs_function *sample_loops(void)
{
    zs_graph *graph = zs_graph_create();
    assert_non_null(graph);
    zs_lookup lookup = zs_graph_add_words(graph, ZS_INT, table, ZS_COUNT(table));
    zs_ref zero = zs_graph_int(graph, 0), one = zs_graph_int(graph, 1), three = zs_graph_int(graph, 3);
    zs_ref limits[2], outer[3], inner[3];
    for (uint32_t i = 0; i < 2; i++)
        limits[i] = ZS_OP1(graph, TO_INT, zs_graph_input(graph, i));
    for (int i = 0; i < 3; i++)
        outer[i] = zs_graph_loop_variable(graph, i == 1 ? one : zero);
    zs_ref outer_loop = zs_graph_loop_begin(graph);
    for (int i = 0; i < 3; i++)
        inner[i] = zs_graph_loop_variable(graph, i < 2 ? outer[i] : zero);
    zs_ref inner_loop = zs_graph_loop_begin(graph);

    zs_ref index =
        ZS_OP2(graph, ISUB, inner[2], ZS_OP2(graph, IMUL, ZS_OP2(graph, UDIV, inner[2], three), three));
    zs_ref step =
        ZS_OP2(graph, IMUL, zs_graph_load(graph, &lookup, index), zs_graph_uniform(graph, ZS_INT, 1));
    zs_ref values[] = {inner[1], ZS_OP2(graph, IADD, inner[0], step), ZS_OP2(graph, IADD, inner[2], one)};
    zs_graph_loop_end(graph, inner_loop, ZS_OP2(graph, ILT, values[2], limits[1]), inner, values, 3);
    values[2] = ZS_OP2(graph, IADD, outer[2], one);
    zs_graph_loop_end(graph, outer_loop, ZS_OP2(graph, ILT, values[2], limits[0]), outer, values, 3);
    return finish(graph, values, 2);
}

void sample_loops_result(const float inputs[3], uint32_t uniform, uint32_t outputs[2])
{
    uint32_t a = 0, b = 1;
    for (int i = 0; i < ZS_MAX((int)inputs[0], 1); i++)
        for (int turn = 0; turn < ZS_MAX((int)inputs[1], 1); turn++) {
            uint32_t next = a + table[turn % 3] * uniform;
            a = b;
            b = next;
        }
    outputs[0] = a;
    outputs[1] = b;
}
