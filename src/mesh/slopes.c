#include "mesh/slopes.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "graph/transform.h"

typedef struct rewriter {
    zs_graph *graph;
    const zs_function *function;
    zs_ref *copies;
    ZS_ARRAY(zs_ref) outputs; // value, gradient, then the watched nodes
} rewriter;

// The value is steady in a box where each watched integer or bool is constant and no watched float is NaN.
static void watch(rewriter *rewrite, zs_ref ref)
{
    if (!ZS_PUSH(rewrite->outputs, ref))
        rewrite->graph->status = ZS_NO_MEMORY;
}

static void watch_constant(rewriter *rewrite, zs_ref whole)
{
    zs_graph *graph = rewrite->graph;
    watch(rewrite, ZS_OP1(graph, TO_INT, whole));
    watch(rewrite, ZS_OP2(graph, LT, ZS_OP1(graph, ABS, whole), zs_graph_float(graph, 0x1p30f)));
}

static bool is_minimum(const zs_node *node)
{
    return node->op == ZS_OP_MIN || node->op == ZS_OP_LESSER;
}

static bool is_maximum(const zs_node *node)
{
    return node->op == ZS_OP_MAX || node->op == ZS_OP_GREATER;
}

static bool is_zero(const rewriter *rewrite, zs_ref ref)
{
    const zs_node *copy = &rewrite->graph->nodes[rewrite->copies[ref]];
    return copy->op == ZS_OP_CONST && zs_bits_float(copy->arg[0]) == 0;
}

// For min(e, 0) or max(e, 0), the copy of e. Otherwise UINT32_MAX.
static zs_ref half_of(const rewriter *rewrite, const zs_node *node)
{
    for (int k = 0; k < 2 && (is_minimum(node) || is_maximum(node)); k++)
        if (is_zero(rewrite, node->arg[k]))
            return rewrite->copies[node->arg[!k]];
    return UINT32_MAX;
}

// On the face of a box, its distance prunes to min(e, 0) + length(max(e, 0)). That is e, but the bounds of
// the two halves do not show it. Returns the copy of e, or UINT32_MAX.
static zs_ref join_halves(const rewriter *rewrite, const zs_node *negative, const zs_node *positive)
{
    const zs_node *nodes = rewrite->function->nodes;
    zs_ref whole = half_of(rewrite, negative);
    if (!is_minimum(negative) || whole == UINT32_MAX || positive->op != ZS_OP_SQRT)
        return UINT32_MAX;
    const zs_node *square = &rewrite->graph->nodes[rewrite->copies[positive->arg[0]]];
    const zs_node *term = &nodes[positive->arg[0]];
    while (square->op == ZS_OP_SQUARE && (term->op == ZS_OP_ADD || term->op == ZS_OP_SQUARE_ADD) &&
           (is_zero(rewrite, term->arg[0]) || term->op == ZS_OP_ADD))
        term = &nodes[term->arg[is_zero(rewrite, term->arg[0])]];
    if (square->op != ZS_OP_SQUARE || (term->op != ZS_OP_SQUARE && term->op != ZS_OP_SQUARE_ADD))
        return UINT32_MAX;
    term = &nodes[term->arg[0]];
    return is_maximum(term) && half_of(rewrite, term) == whole ? whole : UINT32_MAX;
}

static zs_ref copy_node(rewriter *rewrite, const zs_node *node)
{
    zs_graph *graph = rewrite->graph;
    if (node->op == ZS_OP_CONST)
        return zs_graph_constant(graph, node->type, node->arg[0]);
    if (node->op == ZS_OP_INPUT)
        return zs_graph_input(graph, node->arg[0]);
    zs_ref a = rewrite->copies[node->arg[0]], b = rewrite->copies[node->arg[1]];
    if (node->op == ZS_OP_COPY)
        return a;
    // So ends the distance to a flat face. As a quotient, its slope would have loose bounds.
    if (node->op == ZS_OP_SQRT && graph->nodes[a].op == ZS_OP_SQUARE)
        return ZS_OP1(graph, ABS, graph->nodes[a].arg[0]);
    // The derivative of a minimum asks which operand equals it, and bounds can never affirm that.
    if (is_minimum(node) || is_maximum(node)) {
        for (int k = 0; k < 2; k++)
            if (!(rewrite->function->nodes[node->arg[k]].flags & ZS_NODE_FINITE))
                watch(rewrite, k ? b : a);
        return ZS_OP3(graph, SELECT, is_minimum(node) ? ZS_OP2(graph, LT, a, b) : ZS_OP2(graph, LT, b, a), a,
                      b);
    }
    for (int k = 0; k < 2 && node->op == ZS_OP_ADD; k++) {
        const zs_node *nodes = rewrite->function->nodes;
        zs_ref whole = join_halves(rewrite, &nodes[node->arg[k]], &nodes[node->arg[!k]]);
        if (whole != UINT32_MAX)
            return whole;
    }
    zs_ref copy = zs_graph_op(graph, node->op, a, b, rewrite->copies[node->arg[2]]);
    zs_ref zero = zs_graph_float(graph, 0);
    if (node->type == ZS_FLOAT && zs_ops[node->op].arity &&
        rewrite->function->nodes[node->arg[0]].type != ZS_FLOAT)
        watch(rewrite, a); // a selection, or a conversion
    else if (node->op == ZS_OP_FLOOR || node->op == ZS_OP_ROUND || node->op == ZS_OP_TRUNC)
        watch_constant(rewrite, copy);
    else if (node->op == ZS_OP_FRACT || node->op == ZS_OP_MOD)
        watch_constant(rewrite, ZS_OP1(graph, FLOOR, node->op == ZS_OP_MOD ? ZS_OP2(graph, DIV, a, b) : a));
    else if (node->op == ZS_OP_ATAN2)
        watch(rewrite, ZS_OP2(graph, AND, ZS_OP2(graph, LE, b, zero), ZS_OP2(graph, LT, a, zero)));
    return copy;
}

// The value, its gradient and the watched nodes.
static zs_status make_watched(const zs_function *function, zs_function **watched, zs_error *error)
{
    rewriter rewrite = {zs_graph_create(), function, calloc(function->count, sizeof(zs_ref)), {0}};
    zs_function *plain = NULL;
    zs_status status =
        rewrite.graph && rewrite.copies && ZS_RESERVE(rewrite.outputs, 4) ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        rewrite.graph->simplify = true;
        rewrite.outputs.count = 4;
        for (uint32_t i = 0; i < function->count; i++)
            rewrite.copies[i] = copy_node(&rewrite, &function->nodes[i]);
        status = zs_graph_finish(rewrite.graph, &rewrite.copies[function->outputs[0]], 1, &plain, error);
    }
    if (status == ZS_OK) {
        zs_graph_call_gradient(rewrite.graph, plain, NULL, rewrite.outputs.items);
        status = zs_graph_finish(rewrite.graph, rewrite.outputs.items, rewrite.outputs.count, watched, error);
    }
    zs_function_destroy(plain);
    zs_graph_destroy(rewrite.graph);
    free(rewrite.copies);
    free(rewrite.outputs.items);
    return status;
}

static zs_ref is_unsteady(zs_graph *graph, zs_type type, zs_ref_range range)
{
    if (type == ZS_FLOAT)
        return range.nan;
    if (type == ZS_INT)
        return ZS_OP2(graph, ILT, range.low, range.high);
    return ZS_OP2(graph, AND, range.low, ZS_OP1(graph, NOT, range.high));
}

// From a box's six bounds to the six of the gradient, and a value that is below zero where all is steady.
static zs_status make_bounds(const zs_function *function, zs_function **bounds, zs_error *error)
{
    zs_function *watched = NULL;
    ZS_TRY(make_watched(function, &watched, error));
    zs_graph *graph = zs_graph_create();
    zs_ref_range inputs[3], *ranges = calloc(watched->output_count, sizeof *ranges);
    zs_status status = graph && ranges ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        zs_ref unsteady = zs_graph_bool(graph, false);
        for (uint32_t axis = 0; axis < 3; axis++)
            inputs[axis] =
                (zs_ref_range){zs_graph_input(graph, axis), zs_graph_input(graph, axis + 3), unsteady};
        zs_graph_call_range(graph, watched, inputs, ranges);
        for (uint32_t i = 0; i < watched->output_count; i++)
            unsteady = ZS_OP2(graph, OR, unsteady,
                              is_unsteady(graph, watched->nodes[watched->outputs[i]].type, ranges[i]));
        zs_ref verdict = ZS_OP3(graph, SELECT, unsteady, zs_graph_float(graph, 1), zs_graph_float(graph, -1));
        zs_ref outputs[] = {ranges[1].low,  ranges[2].low,  ranges[3].low, ranges[1].high,
                            ranges[2].high, ranges[3].high, verdict};
        status = zs_graph_finish(graph, outputs, ZS_COUNT(outputs), bounds, error);
    }
    zs_function_destroy(watched);
    zs_graph_destroy(graph);
    free(ranges);
    return status;
}

zs_status zs_slopes_bound(zs_derived_cache *cache, const zs_program *program, zs_worker *worker,
                          const zs_boxes *boxes, zs_slopes *slopes, zs_error *error)
{
    zs_program *bounds;
    slopes->steady = 0;
    ZS_TRY(zs_derive(cache, make_bounds, program, &bounds, error));
    if (!bounds)
        return ZS_OK;
    float verdicts[ZS_BATCH];
    const float *inputs[] = {boxes->min[0], boxes->min[1], boxes->min[2],
                             boxes->max[0], boxes->max[1], boxes->max[2]};
    float *outputs[] = {slopes->low[0],  slopes->low[1],  slopes->low[2], slopes->high[0],
                        slopes->high[1], slopes->high[2], verdicts};
    ZS_TRY(zs_program_run(bounds, worker, inputs, outputs, ZS_BATCH, error));
    for (int box = 0; box < ZS_BATCH; box++)
        slopes->steady |= (uint64_t)(verdicts[box] < 0) << box;
    return ZS_OK;
}
