// The transforms that give one value for each node: calling, binding and lowering.
#include "base/error.h"
#include "base/memory.h"
#include "graph/rewrite.h"
#include "graph/symbols.h"

// After symbols.h, whose notation it uses.
#include "graph/composites.h"

zs_rewrite zs_rewrite_begin(zs_graph *graph, const zs_function *function)
{
    return (zs_rewrite){graph, function, zs_graph_adopt_table(graph, function->table), graph->line};
}

void zs_rewrite_end(const zs_rewrite *rewrite)
{
    rewrite->graph->line = rewrite->outer_line;
}

const zs_node *zs_rewrite_visit(const zs_rewrite *rewrite, uint32_t index)
{
    rewrite->graph->line = rewrite->function->lines[index];
    return &rewrite->function->nodes[index];
}

zs_ref zs_rewrite_copy(const zs_rewrite *rewrite, const zs_node *node, const zs_ref args[3])
{
    zs_graph *graph = rewrite->graph;
    zs_ref first = node->op == ZS_OP_LOAD ? IADD(args[0], INTEGER(rewrite->table_offset)) : args[0];
    return zs_graph_copy(graph, node, first, args[1], args[2]);
}

void *zs_rewrite_allocate(zs_graph *graph, const zs_function *function, size_t size)
{
    void *room = calloc(function->count + 1, size);
    if (!room)
        graph->status = ZS_NO_MEMORY;
    return room;
}

static zs_ref lower_node(const zs_rewrite *rewrite, const zs_node *node, const zs_ref args[3], bool tame)
{
    zs_graph *graph = rewrite->graph;
    if (node->op == ZS_OP_MIN || node->op == ZS_OP_MAX) {
        const zs_node *second = &rewrite->function->nodes[node->arg[1]];
        if (second->flags & ZS_NODE_NEVER_NAN && (tame || second->op == ZS_OP_CONST))
            return node->op == ZS_OP_MIN ? LESSER(args[0], args[1]) : GREATER(args[0], args[1]);
    }
    switch ((zs_op)node->op) {
#define LOWER(name, arity, type)                                                                             \
    case ZS_OP_##name: return kernel_##name(graph, args[0], args[1], args[2]);
        ZS_COMPOSITE_OPS(LOWER)
        ZS_PRIMITIVE_OPS(ZS_OP_CASE)
        ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
    }
    return zs_rewrite_copy(rewrite, node, args);
}

typedef struct substitution {
    const zs_ref *inputs;
    const uint32_t *uniforms;
    bool lower, tame;
} substitution;

static void substitute(zs_graph *graph, const zs_function *function, substitution how, zs_ref *copies)
{
    zs_rewrite rewrite = zs_rewrite_begin(graph, function);
    for (uint32_t i = 0; i < function->count; i++) {
        const zs_node *node = zs_rewrite_visit(&rewrite, i);
        zs_ref args[3] = {0};
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            args[k] = copies[node->arg[k]];
        if (node->op == ZS_OP_INPUT && how.inputs)
            copies[i] = how.inputs[node->arg[0]];
        else if (node->op == ZS_OP_UNIFORM && how.uniforms)
            copies[i] = zs_graph_constant(graph, node->type, how.uniforms[node->arg[0]]);
        else if (how.uniforms)
            copies[i] = zs_rewrite_copy_confined(&rewrite, node, args);
        else
            copies[i] = how.lower ? lower_node(&rewrite, node, args, how.tame)
                                  : zs_rewrite_copy(&rewrite, node, args);
    }
    zs_rewrite_end(&rewrite);
}

static void call(zs_graph *graph, const zs_function *function, substitution how, zs_ref *outputs)
{
    zs_ref *copies = zs_rewrite_allocate(graph, function, sizeof *copies);
    if (copies)
        substitute(graph, function, how, copies);
    for (uint32_t i = 0; i < function->output_count; i++)
        outputs[i] = copies ? copies[function->outputs[i]] : 0;
    free(copies);
}

void zs_graph_call_mapped(zs_graph *graph, const zs_function *function, const zs_ref *inputs, zs_ref *copies)
{
    substitute(graph, function, (substitution){.inputs = inputs}, copies);
}

void zs_graph_call(zs_graph *graph, const zs_function *function, const zs_ref *inputs, zs_ref *outputs)
{
    call(graph, function, (substitution){.inputs = inputs}, outputs);
}

// With no substitution, the gradient.
static zs_status remake(const zs_function *function, const substitution *how, zs_function **made,
                        zs_error *error)
{
    size_t count = (size_t)function->output_count * (how ? 1 : 4);
    zs_graph *graph = zs_graph_create();
    zs_ref *outputs = calloc(count + 1, sizeof *outputs);
    if (graph && outputs && how) {
        graph->simplify = !how->lower;
        call(graph, function, *how, outputs);
    } else if (graph && outputs) {
        zs_graph_call_gradient(graph, function, NULL, outputs);
    }
    zs_status status =
        graph && outputs ? zs_graph_finish(graph, outputs, count, made, error) : zs_fail_memory(error);
    zs_graph_destroy(graph);
    free(outputs);
    return status;
}

zs_status zs_function_bind(const zs_function *function, const uint32_t *uniforms, zs_function **bound,
                           zs_error *error)
{
    return remake(function, &(substitution){.uniforms = uniforms}, bound, error);
}

zs_status zs_function_differentiate(const zs_function *function, zs_function **gradient, zs_error *error)
{
    return remake(function, NULL, gradient, error);
}

zs_status zs_function_lower(const zs_function *function, zs_function **lowered, zs_error *error)
{
    return remake(function, &(substitution){.lower = true}, lowered, error);
}

zs_status zs_function_lower_tame(const zs_function *function, zs_function **lowered, zs_error *error)
{
    return remake(function, &(substitution){.lower = true, .tame = true}, lowered, error);
}
