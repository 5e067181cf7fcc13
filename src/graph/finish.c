// From a graph to a function: drops dead nodes and lifts out of each loop what it does not change.
#include "base/error.h"
#include "base/memory.h"
#include "graph/store.h"

// Node 0 is a constant, so it is free to stand for the end of a list and for the scope outside all loops.
typedef struct list {
    zs_ref first, last;
} list;

typedef struct placement {
    zs_ref next;        // in the work list, then in the running order
    zs_ref carry;       // of a PHI
    zs_ref scope;       // the LOOP that it must stand in; for a LOOP or REPEAT, the one around theirs
    zs_ref index;       // in the function
    list body, carries; // of a LOOP
    bool live;
} placement;

static void splice(placement *places, list *to, list more)
{
    if (!more.first)
        return;
    *(to->first ? &places[to->last].next : &to->first) = more.first;
    to->last = more.last;
}

static void append(placement *places, list *to, zs_ref ref)
{
    places[ref].next = 0;
    splice(places, to, (list){ref, ref});
}

static uint32_t reach(placement *places, zs_ref *pending, zs_ref ref)
{
    if (places[ref].live)
        return 0;
    places[ref].live = true;
    if (ref) {
        places[ref].next = *pending;
        *pending = ref;
    }
    return 1;
}

static uint32_t mark_live(const zs_graph *graph, placement *places, const zs_ref *outputs,
                          size_t output_count)
{
    for (zs_ref ref = 0; ref < graph->count; ref++)
        if (graph->nodes[ref].op == ZS_OP_CARRY)
            places[graph->nodes[ref].arg[0]].carry = ref;
    uint32_t count = 0;
    zs_ref pending = 0;
    for (size_t i = 0; i < output_count; i++)
        count += reach(places, &pending, outputs[i]);
    while (pending) {
        zs_ref ref = pending;
        pending = places[ref].next;
        const zs_node *node = &graph->nodes[ref];
        for (int i = 0; i < zs_ops[node->op].arity; i++)
            count += reach(places, &pending, node->arg[i]);
        if (places[ref].carry)
            count += reach(places, &pending, places[ref].carry);
    }
    return count;
}

// An inner loop begins after the one around it, so the innermost scope is the highest.
static zs_ref operand_scope(const zs_node *node, const placement *places)
{
    if (node->op == ZS_OP_EXIT)
        return places[node->arg[1]].scope;
    zs_ref scope = 0;
    for (int i = 0; i < zs_ops[node->op].arity; i++)
        scope = ZS_MAX(scope, places[node->arg[i]].scope);
    return scope;
}

// All live nodes but the constants, in running order.
static list arrange(const zs_graph *graph, placement *places)
{
    zs_ref open = 0;
    list variables = {0};
    for (zs_ref ref = 0; ref < graph->count; ref++) {
        const zs_node *node = &graph->nodes[ref];
        placement *place = &places[ref];
        if (!place->live || node->op == ZS_OP_CONST)
            continue;
        if (node->op == ZS_OP_PHI) {
            append(places, &variables, ref);
        } else if (node->op == ZS_OP_LOOP) {
            for (zs_ref variable = variables.first; variable; variable = places[variable].next)
                places[variable].scope = ref;
            place->body = variables;
            variables = (list){0};
            append(places, &place->body, ref);
            place->scope = open;
            open = ref;
        } else if (node->op == ZS_OP_CARRY) {
            append(places, &places[open].carries, ref);
        } else if (node->op == ZS_OP_REPEAT) {
            placement *loop = &places[open];
            splice(places, &loop->body, loop->carries);
            append(places, &loop->body, ref);
            open = place->scope = loop->scope;
            splice(places, &places[open].body, loop->body);
        } else {
            place->scope = operand_scope(node, places);
            append(places, &places[place->scope].body, ref);
        }
    }
    return places[0].body;
}

static void emit(const zs_graph *graph, placement *places, zs_ref ref, zs_function *function, uint32_t index)
{
    zs_node node = graph->nodes[ref];
    for (int i = 0; i < zs_ops[node.op].arity; i++)
        node.arg[i] = places[node.arg[i]].index;
    places[ref].index = index;
    function->nodes[index] = node;
    function->lines[index] = graph->notes[ref].line;
}

zs_status zs_graph_finish(const zs_graph *graph, const zs_ref *outputs, size_t output_count,
                          zs_function **function, zs_error *error)
{
    if (graph->status == ZS_BAD_INPUT)
        return zs_fail(error, ZS_BAD_INPUT, "the field is too large: the limit is %u operations",
                       ZS_MAX_NODES);
    placement *places = graph->status == ZS_OK ? calloc(graph->count, sizeof *places) : NULL;
    if (!places)
        return zs_fail_memory(error);
    zs_function *made = zs_function_allocate(mark_live(graph, places, outputs, output_count),
                                             (uint32_t)output_count, graph->table);
    if (made) {
        uint32_t count = 0;
        for (zs_ref ref = 0; ref < graph->count; ref++)
            if (places[ref].live && zs_graph_is_constant(graph, ref))
                emit(graph, places, ref, made, count++);
        for (zs_ref ref = arrange(graph, places).first; ref; ref = places[ref].next)
            emit(graph, places, ref, made, count++);
        for (size_t i = 0; i < output_count; i++)
            made->outputs[i] = places[outputs[i]].index;
        zs_function_summarize(made);
        *function = made;
    }
    free(places);
    return made ? ZS_OK : zs_fail_memory(error);
}

zs_status zs_graph_close(zs_graph *graph, const zs_ref *outputs, size_t output_count, zs_function **function,
                         zs_error *error)
{
    zs_status status =
        graph ? zs_graph_finish(graph, outputs, output_count, function, error) : zs_fail_memory(error);
    zs_graph_destroy(graph);
    return status;
}
