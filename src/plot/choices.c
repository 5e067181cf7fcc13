// Explains the legend's regions: walks back from the result at a point of each, and names the choices that it
// meets on the way.
#include "base/error.h"
#include "draw/axes.h"
#include "graph/path.h"
#include "graph/transform.h"
#include "plot/figure.h"

typedef uint16_t region_set; // bit i is the legend's region i

typedef struct node_facts {
    region_set holds;   // where its fork's condition does
    region_set reaches; // where it reaches the result
    bool in_loop;
    bool told; // the legend has it, or it would say nothing new
} node_facts;

typedef struct explanation {
    zs_figure *figure;
    const zs_function *function;
    node_facts *nodes;
    region_set all;
} explanation;

static void mark_loops(explanation *work)
{
    int depth = 0;
    for (zs_ref i = 0; i < work->function->count; i++) {
        depth += (work->function->nodes[i].op == ZS_OP_LOOP) - (work->function->nodes[i].op == ZS_OP_REPEAT);
        work->nodes[i].in_loop = depth > 0;
    }
}

static bool has_condition(const explanation *work, zs_ref node)
{
    return !work->nodes[node].in_loop && zs_function_fork(work->function, node).exists;
}

// `refs` has room for two nodes for each of the function's.
static zs_status compile_conditions(const explanation *work, zs_ref *refs, zs_program **program,
                                    zs_error *error)
{
    const zs_function *function = work->function;
    zs_ref *copies = refs, *outputs = refs + function->count;
    size_t count = 0;
    zs_graph *graph = zs_graph_create();
    if (graph) {
        zs_graph_call_mapped(graph, function, NULL, copies);
        outputs[count++] = zs_graph_float(graph, 0);
        for (zs_ref i = 0; i < function->count; i++)
            if (has_condition(work, i))
                outputs[count++] =
                    ZS_OP3(graph, SELECT, zs_graph_fork_condition(graph, function, i, copies, NULL),
                           zs_graph_float(graph, 1), outputs[0]);
    }
    return zs_program_from_graph(graph, outputs, count, work->figure->field->source, program, error);
}

static zs_status run_conditions(explanation *work, zs_program *program, zs_error *error)
{
    const zs_plot_report *report = work->figure->report;
    size_t count = zs_program_function(program)->output_count;
    float points[ZS_PLOT_MAX_REGIONS][3], *results = calloc(count * ZS_PLOT_MAX_REGIONS, sizeof *results);
    if (!results)
        return zs_fail_memory(error);
    for (size_t region = 0; region < report->region_count; region++)
        memcpy(points[region], report->regions[region].point, sizeof points[region]);
    zs_status status = zs_context_run_rows(work->figure->field->context, NULL, program, points[0], results,
                                           report->region_count, error);
    size_t output = 0;
    for (zs_ref i = 0; i < work->function->count; i++) {
        if (!has_condition(work, i))
            continue;
        output++;
        for (size_t region = 0; region < report->region_count; region++)
            work->nodes[i].holds |= (region_set)((results[region * count + output] != 0) << region);
    }
    free(results);
    return status;
}

static void mark_reach(explanation *work)
{
    const zs_function *function = work->function;
    work->nodes[function->outputs[0]].reaches = work->all;
    for (zs_ref i = function->count; i-- > 0;) {
        const zs_node *node = &function->nodes[i];
        node_facts *facts = &work->nodes[i];
        if (node->op == ZS_OP_CARRY)
            facts->reaches = work->nodes[node->arg[0]].reaches;
        zs_fork fork =
            has_condition(work, i) ? zs_function_fork(function, i) : (zs_fork){.needed = {~0u, ~0u}};
        for (int k = 0; k < zs_ops[node->op].arity && node->type != ZS_BOOL; k++) {
            unsigned needs = (fork.needed[true] >> k & 1 ? facts->holds : 0u) |
                             (fork.needed[false] >> k & 1 ? ~(unsigned)facts->holds : 0u);
            work->nodes[node->arg[k]].reaches |= (region_set)(facts->reaches & needs);
        }
    }
}

static zs_location locate(const explanation *work, zs_ref node)
{
    return zs_source_locate(work->figure->field->source, work->function->lines[node]);
}

static bool is_constant(const explanation *work, zs_ref node)
{
    return work->function->nodes[node].op == ZS_OP_CONST;
}

// clamp() is a MIN of a MAX.
static bool is_clamp(const explanation *work, zs_ref node)
{
    const zs_node *nodes = work->function->nodes;
    zs_ref inner = nodes[node].arg[0];
    return nodes[node].op == ZS_OP_MIN && nodes[inner].op == ZS_OP_MAX &&
           is_constant(work, nodes[inner].arg[1]) &&
           work->function->lines[inner] == work->function->lines[node] && !work->nodes[node].in_loop;
}

// How well a choice tells the regions apart: the number of pairs in which it does different things.
static int merit(const explanation *work, zs_ref node)
{
    const node_facts *facts = &work->nodes[node];
    zs_op op = work->function->nodes[node].op;
    if (facts->told || !facts->reaches || !zs_function_fork(work->function, node).is_choice)
        return 0;
    if (facts->in_loop) // most of its selects only keep a value after a point has left
        return op != ZS_OP_SELECT && work->all > 1;
    int first = __builtin_popcount(facts->reaches & facts->holds),
        second = __builtin_popcount(facts->reaches) - first;
    return 2 * first * second;
}

static void name_operand(const explanation *work, zs_ref node, bool holds, char *text, size_t size)
{
    const zs_node *nodes = work->function->nodes;
    zs_fork fork = zs_function_fork(work->function, node);
    zs_ref taken = nodes[node].arg[__builtin_ctz(fork.needed[holds])],
           other = nodes[node].arg[__builtin_ctz(fork.needed[!holds])];
    zs_op op = nodes[node].op;
    zs_location at = locate(work, taken), other_at = locate(work, other), own = locate(work, node);
    char name[ZS_PLOT_NAME_SIZE], other_name[ZS_PLOT_NAME_SIZE];
    zs_name_result(at, name);
    zs_name_result(other_at, other_name);
    bool apart = at.text != other_at.text || is_constant(work, other);
    if (is_constant(work, taken)) {
        uint32_t bits = nodes[taken].arg[0];
        zs_format_number(text, size,
                         nodes[taken].type == ZS_FLOAT ? (double)zs_bits_float(bits) : (int32_t)bits, 3);
    } else if (op != ZS_OP_SELECT && is_constant(work, other)) {
        snprintf(text, size, "%s", op == ZS_OP_MIN || op == ZS_OP_LESSER ? "below" : "above");
    } else if (nodes[taken].op == ZS_OP_INPUT) {
        snprintf(text, size, "%c", 'x' + (int)nodes[taken].arg[0]);
    } else if (*name && at.text != own.text && (strcmp(name, other_name) != 0 || other_at.text == own.text)) {
        snprintf(text, size, "%s", name);
    } else if (at.line && apart) {
        snprintf(text, size, "line %d", at.line);
    } else {
        snprintf(text, size, "%s", holds ? "B" : "A");
    }
}

static void name_outcome(const explanation *work, zs_ref node, size_t region, char *text, size_t size)
{
    const node_facts *facts = &work->nodes[node];
    bool holds = facts->holds >> region & 1;
    zs_ref inner = work->function->nodes[node].arg[0];
    if (!(facts->reaches >> region & 1))
        text[0] = 0;
    else if (facts->in_loop)
        snprintf(text, size, "by turn");
    else if (holds || !is_clamp(work, node))
        name_operand(work, node, holds, text, size);
    else if (work->nodes[inner].holds >> region & 1)
        name_operand(work, inner, true, text, size);
    else
        snprintf(text, size, "between");
}

static zs_choice describe(const explanation *work, zs_ref node)
{
    const zs_node *choice = &work->function->nodes[node];
    zs_source_line at = zs_field_line(
        work->figure->field, work->function->lines[choice->op == ZS_OP_SELECT ? choice->arg[0] : node]);
    const char *kind = choice->op == ZS_OP_MAX || choice->op == ZS_OP_GREATER ? "max"
                       : is_clamp(work, node)                                 ? "clamp"
                                                                              : "min";
    if (choice->op == ZS_OP_SELECT)
        kind = at.text && memmem(at.text, (size_t)at.text_length, "step", 4) ? "step" : "if";
    return (zs_choice){kind, at};
}

// The best choice not yet told, or 0. The MAX of a clamp stands for the whole.
static zs_ref pick_choice(explanation *work)
{
    const zs_node *nodes = work->function->nodes;
    zs_ref best = 0;
    int best_merit = 0;
    for (zs_ref i = work->function->count; i-- > 0;) {
        int own = merit(work, i) + (is_clamp(work, i) ? merit(work, nodes[i].arg[0]) : 0);
        if (own > best_merit) {
            best = i;
            best_merit = own;
        }
    }
    work->nodes[best].told = true;
    if (is_clamp(work, best))
        work->nodes[nodes[best].arg[0]].told = true;
    for (zs_ref i = 0; i < work->function->count && nodes[best].op == ZS_OP_SELECT; i++)
        work->nodes[i].told |= nodes[i].op == ZS_OP_SELECT && nodes[i].arg[0] == nodes[best].arg[0];
    return best;
}

static bool stands_before(const explanation *work, zs_ref node, zs_ref other)
{
    int line = describe(work, node).source.line, other_line = describe(work, other).source.line;
    return line != other_line ? line < other_line : node < other;
}

static void tell_choices(explanation *work, size_t most)
{
    zs_plot_report *report = work->figure->report;
    zs_ref picked[ZS_PLOT_MAX_CHOICES], next;
    size_t count = 0;
    while (count < most && (next = pick_choice(work))) {
        size_t place = count++;
        for (; place > 0 && stands_before(work, next, picked[place - 1]); place--)
            picked[place] = picked[place - 1];
        picked[place] = next;
    }
    report->choice_count = count;
    for (size_t i = 0; i < count; i++) {
        report->choices[i] = describe(work, picked[i]);
        for (size_t region = 0; region < report->region_count; region++)
            name_outcome(work, picked[i], region, report->regions[region].outcomes[i],
                         sizeof report->regions->outcomes[i]);
    }
}

zs_status zs_figure_explain_regions(zs_figure *figure, size_t most_choices, zs_error *error)
{
    const zs_function *function = zs_program_function(figure->field->value.program);
    explanation work = {figure, function, calloc(function->count, sizeof *work.nodes),
                        (region_set)((1u << figure->report->region_count) - 1)};
    zs_ref *refs = calloc(function->count, 2 * sizeof *refs);
    zs_program *program = NULL;
    zs_status status = work.nodes && refs ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        mark_loops(&work);
        status = compile_conditions(&work, refs, &program, error);
    }
    if (status == ZS_OK) {
        status = run_conditions(&work, program, error);
        zs_program_release(program);
    }
    if (status == ZS_OK) {
        mark_reach(&work);
        tell_choices(&work, most_choices);
    }
    free(refs);
    free(work.nodes);
    return status;
}
