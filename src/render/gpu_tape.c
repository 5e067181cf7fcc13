#include "render/gpu_tape.h"

#include "backend/text.h"
#include "base/error.h"
#include "graph/transform.h"

#include <string.h>

// Case 0 copies its operand.
typedef enum reading { VALUE, SLOPE, RANGE, READINGS } reading;

#define CASE_OF(cases, node) (cases)->numbers[(node)->op][(node)->type][(node)->flags & ZS_NODE_FINITE]

zs_gpu_cases zs_gpu_cases_of(const zs_function *function)
{
    zs_gpu_cases cases = {0};
    for (const zs_node *node = function->nodes; node < function->nodes + function->count; node++)
        if (node->op < ZS_OP_CONST)
            CASE_OF(&cases, node) = 1;
    uint8_t *numbers = (uint8_t *)&cases, count = 0;
    for (size_t i = 0; i < sizeof cases; i++)
        numbers[i] = numbers[i] ? ++count : 0;
    return cases;
}

// Every word travels as an integer, since a GPU may flush what looks like a tiny float.
static zs_ref unpack(zs_graph *graph, zs_type type, int operand, int part)
{
    zs_ref word = zs_graph_uniform(graph, type == ZS_BOOL ? ZS_BOOL : ZS_INT, (uint32_t)(4 * operand + part));
    return type == ZS_FLOAT ? ZS_OP1(graph, AS_FLOAT, word) : word;
}

static zs_ref pack(zs_graph *graph, zs_ref ref)
{
    if (graph->nodes[ref].type != ZS_BOOL)
        return graph->nodes[ref].type == ZS_FLOAT ? ZS_OP1(graph, AS_INT, ref) : ref;
    zs_ref yes = zs_graph_int(graph, -1);
    return ZS_OP3(graph, SELECT, ref, yes, zs_graph_int(graph, 0));
}

static void apply_rule(zs_graph *graph, const zs_function *function, const zs_node *node, reading how,
                       zs_ref results[4])
{
    zs_ref operands[3] = {0}, slopes[3][3] = {{0}};
    zs_ref_range ranges[3] = {{0}};
    for (int k = 0; k < zs_ops[node->op].arity; k++) {
        zs_type type = function->nodes[node->arg[k]].type;
        operands[k] = unpack(graph, type, k, 0);
        ranges[k] = (zs_ref_range){operands[k], unpack(graph, type, k, 1), unpack(graph, ZS_BOOL, k, 2)};
        for (int axis = 0; axis < 3 && type == ZS_FLOAT; axis++)
            slopes[axis][k] = unpack(graph, type, k, 1 + axis);
    }
    if (how == RANGE) {
        zs_ref_range range = zs_graph_node_range(graph, node, ranges);
        memcpy(results, &range, sizeof range);
        return;
    }
    results[0] = zs_graph_op(graph, node->op, operands[0], operands[1], operands[2]);
    for (int axis = 0; axis < 3 && how == SLOPE && node->type == ZS_FLOAT; axis++)
        results[1 + axis] = zs_graph_node_slope(graph, node->op, operands, slopes[axis], results[0]);
}

static zs_status write_case(const zs_function *function, const zs_node *node, reading how, int number,
                            zs_text_helpers *helpers, FILE *stream, zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref results[4] = {0};
    apply_rule(graph, function, node, how, results);
    for (int part = 0; part < 4; part++)
        results[part] = pack(graph, results[part]);
    zs_function *rule;
    ZS_TRY(zs_graph_close(graph, results, 4, &rule, error));

    char signature[64];
    (void)snprintf(signature, sizeof signature, "uvec4 zsCase%d_%d(uvec4 a, uvec4 b, uvec4 c)", how, number);
    zs_text_frame frame = {ZS_DIALECT_GLSL,
                           "zsCase",
                           signature,
                           .uniforms = (const char *const[]){"a.x", "a.y", "a.z", "a.w", "b.x", "b.y", "b.z",
                                                             "b.w", "c.x", "c.y", "c.z", "c.w"},
                           .outputs = (const char *const[]){"r.x", "r.y", "r.z", "r.w"},
                           .first_lines = "uvec4 r;\n",
                           .last_lines = "return r;\n",
                           .helpers = helpers,
                           .hosted = true,
                           .exact = true};
    zs_status status = zs_function_write(rule, &frame, stream, error);
    zs_function_destroy(rule);
    return status;
}

zs_status zs_gpu_cases_write(const zs_function *function, FILE *stream, zs_error *error)
{
    static const char *const names[READINGS] = {"VALUE", "SLOPE", "RANGE"};
    static const char *const operands[] = {"", "OPERAND(1), uvec4(0u), uvec4(0u)",
                                           "OPERAND(1), OPERAND(2), uvec4(0u)",
                                           "OPERAND(1), OPERAND(2), OPERAND(3)"};
    const zs_gpu_cases cases = zs_gpu_cases_of(function);
    const zs_node *models[UINT8_MAX + 1] = {0};
    for (const zs_node *node = function->nodes; node < function->nodes + function->count; node++)
        if (node->op < ZS_OP_CONST)
            models[CASE_OF(&cases, node)] = node;
    zs_text_helpers helpers = {0};
    for (reading how = 0; how < READINGS; how++) {
        for (int number = 1; models[number]; number++)
            ZS_TRY(write_case(function, models[number], how, number, &helpers, stream, error));
        fprintf(stream, "#define ZS_%s_CASES case 0u: r = OPERAND(1); break;", names[how]);
        for (int number = 1; models[number]; number++)
            fprintf(stream, " case %du: r = zsCase%d_%d(%s); break;", number, how, number,
                    operands[zs_ops[models[number]->op].arity]);
        fputc('\n', stream);
    }
    return ZS_OK;
}

static void encode_operand(const zs_tape *tape, zs_ref ref, int which, zs_quad *instruction)
{
    const zs_node *node = &tape->function->nodes[ref];
    instruction->words[0] |= (uint32_t)(node->op == ZS_OP_CONST) << (8 + which);
    instruction->words[1 + which] = node->op < ZS_OP_CONST ? tape->slots[ref] + 3 : node->arg[0];
}

bool zs_gpu_tape_encode(const zs_tape *tape, const zs_gpu_cases *cases, zs_quads *quads)
{
    const zs_function *function = tape->function;
    if (!ZS_RESERVE(*quads, quads->count + function->count + 1))
        return false;
    for (zs_ref ref = function->constant_count; ref < function->count; ref++) {
        const zs_node *node = &function->nodes[ref];
        if (node->op == ZS_OP_INPUT)
            continue;
        zs_quad instruction = {{CASE_OF(cases, node) | (tape->slots[ref] + 3) << 16}};
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            encode_operand(tape, node->arg[k], k, &instruction);
        quads->items[quads->count++] = instruction;
    }
    // The last instruction's result is the tape's.
    if (function->nodes[function->outputs[0]].op >= ZS_OP_CONST) {
        quads->items[quads->count] = (zs_quad){{0}};
        encode_operand(tape, function->outputs[0], 0, &quads->items[quads->count++]);
    }
    return true;
}
