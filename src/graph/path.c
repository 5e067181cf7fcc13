// Beside each value runs a hash of the choices behind it, as derivatives run beside it in gradient.c.
#include "graph/path.h"

#include "base/memory.h"
#include "graph/rewrite.h"
#include "graph/symbols.h"

typedef struct traced {
    zs_ref path;
    // It can be a loop's variable, unchanged. Such an operand leaves the path as it is, because the turns
    // that a point sits out depend on its neighbours.
    bool held;
    zs_ref turn, outer_turn; // of a LOOP
} traced;

typedef struct tracer {
    zs_rewrite rewrite;
    const zs_ref *inputs;
    zs_ref *copies;
    traced *nodes;
    zs_ref none, turn;
} tracer;

static bool is_zero(const zs_node *node)
{
    return node->op == ZS_OP_CONST && zs_bits_float(node->arg[0]) == 0;
}

zs_fork zs_function_fork(const zs_function *function, zs_ref node)
{
    const zs_node *nodes = function->nodes;
    zs_op op = nodes[node].op;
    if (op == ZS_OP_MIN || op == ZS_OP_MAX || op == ZS_OP_LESSER || op == ZS_OP_GREATER)
        return (zs_fork){true, true, {1 << 0, 1 << 1}};
    if (op == ZS_OP_SELECT)
        return (zs_fork){true, true, {1 << 2, 1 << 1}};
    for (unsigned k = 0; k < 2 && op == ZS_OP_MUL; k++) {
        const zs_node *mask = &nodes[nodes[node].arg[k]];
        if (mask->op == ZS_OP_SELECT && (is_zero(&nodes[mask->arg[1]]) || is_zero(&nodes[mask->arg[2]])))
            return (zs_fork){true, false, {1 << 0 | 1 << 1, 1u << k}};
    }
    return (zs_fork){0};
}

// Two edges are equally far from all that is nearest to their corner, and rounding must not split that
// region.
static zs_ref are_tied(zs_graph *graph, const zs_ref operands[2], const zs_ref *copies, const zs_ref *inputs)
{
    zs_ref size = NUMBER(0);
    for (uint32_t axis = 0; axis < 3; axis++)
        size = ADD(size, ABS(inputs ? inputs[axis] : zs_graph_input(graph, axis)));
    size = ADD(size, MUL(ABS(copies[operands[0]]), NUMBER(4)));
    return LT(ABS(SUB(copies[operands[0]], copies[operands[1]])), MUL(size, NUMBER(0x1p-21f)));
}

zs_ref zs_graph_fork_condition(zs_graph *graph, const zs_function *function, zs_ref node,
                               const zs_ref *copies, const zs_ref *inputs)
{
    const zs_ref *arg = function->nodes[node].arg;
    if (function->nodes[node].op == ZS_OP_MUL)
        return EQ(copies[arg[zs_function_fork(function, node).needed[true] >> 1]], NUMBER(0));
    if (function->nodes[node].op != ZS_OP_SELECT)
        return OR(EQ(copies[arg[1]], copies[node]), are_tied(graph, arg, copies, inputs));
    const zs_node *test = &function->nodes[arg[0]];
    // A constant in a test may be a tolerance of the author's own.
    if ((test->op != ZS_OP_LT && test->op != ZS_OP_LE) || function->nodes[test->arg[0]].op == ZS_OP_CONST ||
        function->nodes[test->arg[1]].op == ZS_OP_CONST)
        return copies[arg[0]];
    zs_ref tied = are_tied(graph, test->arg, copies, inputs);
    return test->op == ZS_OP_LE ? OR(copies[arg[0]], tied) : AND(copies[arg[0]], NOT(tied));
}

static zs_ref scramble(zs_graph *graph, zs_ref path)
{
    zs_ref product = IMUL(path, INTEGER(0x9e3779b1));
    return BIT_XOR(product, SHR(product, INTEGER(15)));
}

static zs_ref join_operands(const tracer *trace, const zs_node *node, unsigned needed)
{
    zs_graph *graph = trace->rewrite.graph;
    zs_ref joined = trace->none;
    for (int k = 0; k < zs_ops[node->op].arity; k++) {
        zs_ref path = trace->nodes[node->arg[k]].path;
        if (needed >> k & 1 && path != trace->none && path != joined)
            joined = joined == trace->none ? path : IADD(scramble(graph, joined), path);
    }
    return joined;
}

static traced trace_fork(const tracer *trace, zs_ref index, zs_fork fork)
{
    zs_graph *graph = trace->rewrite.graph;
    const zs_node *node = &trace->rewrite.function->nodes[index];
    zs_ref arms[2];
    bool held = false;
    for (int arm = 0; arm < 2; arm++) {
        arms[arm] = join_operands(trace, node, fork.needed[arm]);
        if (!fork.is_choice)
            continue;
        uint64_t seed = 2ull * index + (unsigned)arm;
        if (trace->nodes[node->arg[__builtin_ctz(fork.needed[arm])]].held)
            held = true;
        else
            arms[arm] = scramble(graph, IADD(arms[arm], IADD(trace->turn, INTEGER(zs_random_bits(&seed)))));
    }
    zs_ref condition =
        zs_graph_fork_condition(graph, trace->rewrite.function, index, trace->copies, trace->inputs);
    return (traced){.path = SELECT(condition, arms[true], arms[false]), .held = held};
}

static void trace_node(tracer *trace, zs_ref index)
{
    const zs_ref *inputs = trace->inputs;
    zs_graph *graph = trace->rewrite.graph;
    const zs_node *node = zs_rewrite_visit(&trace->rewrite, index);
    traced *result = &trace->nodes[index];
    zs_ref args[3] = {0}, paths[3] = {0};
    for (int k = 0; k < zs_ops[node->op].arity; k++) {
        args[k] = trace->copies[node->arg[k]];
        paths[k] = trace->nodes[node->arg[k]].path;
    }
    if (node->op == ZS_OP_LOOP) {
        result->outer_turn = trace->turn;
        result->turn = trace->turn = zs_graph_loop_variable(graph, scramble(graph, trace->turn));
    } else if (node->op == ZS_OP_REPEAT) {
        const traced *loop = &trace->nodes[node->arg[1]];
        zs_graph_copy(graph, &(zs_node){.op = ZS_OP_CARRY}, loop->turn, IADD(loop->turn, INTEGER(1)), 0);
        trace->turn = loop->outer_turn;
    }
    trace->copies[index] = node->op == ZS_OP_INPUT && inputs ? inputs[node->arg[0]]
                                                             : zs_rewrite_copy(&trace->rewrite, node, args);

    zs_fork fork = zs_function_fork(trace->rewrite.function, index);
    if (node->type == ZS_BOOL) {
        result->path = trace->none;
    } else if (fork.exists) {
        *result = trace_fork(trace, index, fork);
    } else if (node->op == ZS_OP_PHI || node->op == ZS_OP_COPY || node->op == ZS_OP_CARRY ||
               node->op == ZS_OP_EXIT) {
        result->path = zs_graph_copy(graph, node, paths[0], node->op == ZS_OP_EXIT ? args[1] : paths[1], 0);
        result->held = node->op != ZS_OP_EXIT || trace->turn != trace->none;
    } else {
        result->path = join_operands(trace, node, ~0u);
    }
}

zs_ref zs_graph_call_path(zs_graph *graph, const zs_function *function, const zs_ref *inputs)
{
    tracer trace = {
        .rewrite = zs_rewrite_begin(graph, function),
        .inputs = inputs,
        .copies = zs_rewrite_allocate(graph, function, sizeof *trace.copies),
        .nodes = zs_rewrite_allocate(graph, function, sizeof *trace.nodes),
        .none = INTEGER(0),
        .turn = INTEGER(0),
    };
    zs_ref path = trace.none;
    if (trace.copies && trace.nodes) {
        for (zs_ref index = 0; index < function->count; index++)
            trace_node(&trace, index);
        path = trace.nodes[function->outputs[0]].path;
    }
    zs_rewrite_end(&trace.rewrite);
    free(trace.copies);
    free(trace.nodes);
    return TO_FLOAT(SHR(scramble(graph, path), INTEGER(8)));
}
