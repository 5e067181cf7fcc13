// Loops. One is unrolled where that ends soon enough, since straight code prunes; otherwise it is rolled back
// and becomes a loop of the graph.
#include "graph/symbols.h"
#include "source/machine.h"

typedef struct budget {
    uint32_t turns, nodes, steps;
} budget;

// For a loop that all points leave together, as over a union of many shapes, and for one that they do not.
static const budget generous = {65536, 250000, 8000000}, sparing = {64, 20000, 1000000};

// Once the graph has grown by this much, every loop gets the sparing budget.
#define CROWDED_GRAPH 1000000

typedef struct loop {
    zs_machine *machine;
    uint32_t header, merge;
    const zs_state *entry;
    // What a roll-back restores.
    uint32_t node_count, path_count;
    zs_path path;
} loop;

enum { FROM_UNIFORM = 1, FROM_POINT = 2, TO_PIN = 4 };

static bool trace_origins(zs_machine *machine)
{
    const zs_graph *graph = machine->graph;
    if (!ZS_RESERVE(machine->origins, graph->count)) {
        zs_machine_stop(machine, ZS_NO_MEMORY);
        return false;
    }
    uint8_t *origins = machine->origins.items;
    for (size_t ref = machine->origins.count; ref < graph->count; ref++) {
        const zs_node *node = &graph->nodes[ref];
        origins[ref] = node->op == ZS_OP_UNIFORM                          ? FROM_UNIFORM
                       : node->op == ZS_OP_INPUT || node->op == ZS_OP_PHI ? FROM_POINT
                                                                          : 0;
        for (int i = 0; i < zs_ops[node->op].arity; i++)
            origins[ref] |= origins[node->arg[i]];
    }
    machine->origins.count = graph->count;
    return true;
}

// Marks the terms of a condition that uniforms alone decide.
static bool mark_uniform_terms(zs_machine *machine, zs_ref condition, int depth)
{
    uint8_t *origin = &machine->origins.items[condition];
    if ((*origin & ~TO_PIN) == FROM_UNIFORM) {
        *origin |= TO_PIN;
        return true;
    }
    const zs_node *node = &machine->graph->nodes[condition];
    bool logical = node->op == ZS_OP_NOT || node->op == ZS_OP_AND || node->op == ZS_OP_OR, marked = false;
    for (int i = 0; logical && depth > 0 && i < zs_ops[node->op].arity; i++)
        marked |= mark_uniform_terms(machine, node->arg[i], depth - 1);
    return marked;
}

// Looks at the conditions that have kept `path` in the loop since it was at this depth.
static void pin_uniforms(zs_machine *machine, uint32_t path, uint32_t depth)
{
    const zs_path *paths = machine->paths.items;
    if (!machine->host.pinned || paths[path].depth <= depth || !trace_origins(machine))
        return;
    bool marked = false;
    for (; paths[path].depth > depth; path = paths[path].parent)
        marked |= mark_uniform_terms(machine, paths[path].condition, 6);
    if (!marked)
        return;
    uint8_t *origins = machine->origins.items;
    for (zs_ref ref = machine->graph->count; ref-- > 0;) {
        const zs_node *node = &machine->graph->nodes[ref];
        if (!(origins[ref] & TO_PIN))
            continue;
        if (node->op == ZS_OP_UNIFORM)
            machine->host.pinned[node->arg[0]] = true;
        for (int i = 0; i < zs_ops[node->op].arity; i++)
            origins[node->arg[i]] |= TO_PIN;
    }
    zs_machine_stop(machine, ZS_CANCELLED);
}

// Runs one turn, and returns the state of the points that start another, or NULL.
static zs_state *turn(const loop *l, zs_state *state)
{
    zs_machine *machine = l->machine;
    machine->state = state;
    zs_machine_run(machine, l->header, l->merge);
    return zs_state_merge(machine, &machine->waiting[l->header]);
}

static void roll_back_paths(const loop *l)
{
    l->machine->paths.count = l->path_count;
    l->machine->paths.items[l->entry->path] = l->path;
}

static void roll_back(const loop *l)
{
    zs_machine *machine = l->machine;
    zs_state_release(machine, machine->waiting[l->merge]);
    zs_state_release(machine, machine->returned);
    machine->waiting[l->merge] = machine->returned = NULL;
    roll_back_paths(l);
    zs_graph_truncate(machine->graph, l->node_count);
    machine->origins.count = ZS_MIN(machine->origins.count, l->node_count);
}

// False where the budget ran out, and everything is as it was.
static bool unroll(const loop *l)
{
    zs_machine *machine = l->machine;
    uint64_t first_step = machine->steps;
    bool crowded = l->node_count - machine->first_node > CROWDED_GRAPH;
    zs_state *state = zs_state_copy(machine, l->entry);
    for (uint32_t turns = 0; state && machine->status == ZS_OK; turns++) {
        const budget *limit =
            crowded || machine->waiting[l->merge] || machine->returned ? &sparing : &generous;
        if (turns > limit->turns || (turns > 1 && (machine->graph->count - l->node_count > limit->nodes ||
                                                   machine->steps - first_step > limit->steps))) {
            zs_state_release(machine, state);
            roll_back(l);
            return false;
        }
        uint32_t depth = machine->paths.items[state->path].depth;
        state = turn(l, state);
        if (state)
            pin_uniforms(machine, state->path, depth);
    }
    return true;
}

// A cell that turns change is carried. One that is needed after the loop is kept apart as well, from the turn
// in which its point leaves, so that a counter stays the same for all points.
enum { CARRIED = 1, KEPT = 2 };

typedef struct rolled_loop {
    uint8_t *roles;             // for each cell
    zs_ref *variables, *values; // whether the point is still inside, then one for each role of each cell
    size_t count;
    zs_ref begin;
    zs_state *start, *back, *exit;
} rolled_loop;

// The points that leave in this turn. The frame's first cell says which of them return.
static zs_state *merge_exits(const loop *l)
{
    zs_machine *machine = l->machine;
    zs_graph *graph = machine->graph;
    zs_state *broken = zs_state_merge(machine, &machine->waiting[l->merge]);
    zs_state *returned = zs_state_merge(machine, &machine->returned), *exits = NULL;
    if (broken)
        broken->cells.items[machine->frame] = NEVER;
    if (returned)
        returned->cells.items[machine->frame] = ALWAYS;
    zs_state_wait(machine, &exits, broken);
    zs_state_wait(machine, &exits, returned);
    return zs_state_merge(machine, &exits);
}

// Runs the body once, on variables for the roles known so far.
static void run_body(const loop *l, rolled_loop *r)
{
    zs_machine *machine = l->machine;
    zs_graph *graph = machine->graph;
    r->back = r->exit = NULL;
    r->start = zs_state_copy(machine, l->entry);
    if (!r->start)
        return;
    zs_ref *cells = r->start->cells.items;
    zs_ref inside = zs_graph_loop_variable(graph, zs_path_condition(machine, l->entry->path, 0));
    r->variables[0] = inside;
    r->count = 1;
    for (size_t i = 0; i < r->start->cells.count; i++) {
        if (r->roles[i] & KEPT)
            r->variables[r->count++] = zs_graph_loop_variable(graph, cells[i]);
        if (r->roles[i] & CARRIED)
            cells[i] = r->variables[r->count++] = zs_graph_loop_variable(graph, cells[i]);
    }
    r->begin = zs_graph_loop_begin(graph);
    uint32_t body = r->start->path = zs_path_add(machine, l->entry->path, inside);
    machine->paths.items[body].absolute = true;

    zs_state *state = zs_state_copy(machine, r->start);
    machine->open_loops++;
    r->back = state ? turn(l, state) : NULL;
    machine->open_loops--;
    if (r->back)
        r->values[0] = AND(inside, zs_path_condition(machine, r->back->path, body));
    r->exit = merge_exits(l);
}

static bool add_roles(const zs_graph *graph, const zs_state *entry, rolled_loop *r)
{
    bool added = false;
    for (size_t i = 0; i < entry->cells.count; i++) {
        uint8_t roles = r->roles[i];
        if (r->back->cells.items[i] != r->start->cells.items[i])
            roles |= CARRIED;
        if (r->exit && r->exit->cells.items[i] != entry->cells.items[i] &&
            !zs_graph_is_constant(graph, r->exit->cells.items[i]))
            roles |= KEPT;
        added |= roles != r->roles[i];
        r->roles[i] = roles;
    }
    return added;
}

static void close_loop(const loop *l, rolled_loop *r)
{
    zs_machine *machine = l->machine;
    zs_graph *graph = machine->graph;
    zs_state *after = r->exit;
    size_t count = 1;
    for (size_t i = 0; i < after->cells.count; i++) {
        if (r->roles[i] & KEPT) {
            r->values[count] = SELECT(r->variables[0], after->cells.items[i], r->variables[count]);
            count++;
        }
        if (r->roles[i] & CARRIED)
            r->values[count++] = r->back->cells.items[i];
    }
    zs_graph_loop_end(graph, r->begin, r->values[0], r->variables, r->values, count);
    count = 1;
    for (size_t i = 0; i < after->cells.count; i++) {
        if (r->roles[i] & KEPT)
            after->cells.items[i] = r->values[count++];
        count += r->roles[i] & CARRIED;
    }
    roll_back_paths(l);
    after->path = l->entry->path;
    zs_state *returned = zs_state_split(machine, &after, after->cells.items[machine->frame]);
    zs_state_wait(machine, &machine->returned, returned);
    zs_state_wait(machine, &machine->waiting[l->merge], after);
}

// Finds the roles by fixpoint.
static void find_and_close(const loop *l, rolled_loop *r)
{
    zs_machine *machine = l->machine;
    uint32_t line = machine->graph->line;
    for (;;) {
        run_body(l, r);
        machine->graph->line = line;
        if (machine->status != ZS_OK)
            return;
        if (r->back && !add_roles(machine->graph, l->entry, r))
            break;
        zs_state_release(machine, r->start);
        zs_state_release(machine, r->back);
        zs_state_release(machine, r->exit);
        roll_back(l);
        if (!r->back) { // here it never turns twice
            unroll(l);
            return;
        }
    }
    if (r->exit)
        close_loop(l, r);
    else
        zs_machine_refuse(machine, "this loop never ends");
    zs_state_release(machine, r->start);
    zs_state_release(machine, r->back);
}

// An inner loop starts from the roles that it had in the last round of the outer one's fixpoint. Otherwise
// the rounds would multiply with each level.
static void roll(const loop *l)
{
    size_t count = l->entry->cells.count;
    zs_loop_memory *memory = &l->machine->loops[l->header];
    l->machine->nest += l->machine->open_loops == 0;
    if (memory->nest != l->machine->nest || memory->cell_count != count) {
        free(memory->roles);
        memory->roles = calloc(count, 1);
    }
    *memory = (zs_loop_memory){true, memory->roles, count, l->machine->nest};
    rolled_loop r = {
        .roles = memory->roles,
        .variables = calloc(2 * count + 1, sizeof(zs_ref)),
        .values = calloc(2 * count + 1, sizeof(zs_ref)),
    };
    if (r.roles && r.variables && r.values)
        find_and_close(l, &r);
    else
        zs_machine_stop(l->machine, ZS_NO_MEMORY);
    free(r.variables);
    free(r.values);
}

void zs_machine_loop(zs_machine *machine, uint32_t header)
{
    const zs_spirv_block *block = &machine->module->blocks.items[header];
    zs_state *entry = machine->state, *outer_returned = machine->returned;
    loop l = {machine,
              header,
              block->merge,
              entry,
              machine->graph->count,
              (uint32_t)machine->paths.count,
              machine->paths.items[entry->path]};
    uint32_t line = machine->host.lines && block->loop_line ? block->loop_line : machine->graph->line;
    machine->returned = NULL;
    machine->depth++;
    if (block->dont_unroll || machine->loops[header].rolled || !unroll(&l)) {
        machine->graph->line = line;
        roll(&l);
    }
    machine->depth--;

    zs_state *returned = machine->returned;
    machine->returned = outer_returned;
    for (zs_state *next; returned && machine->status == ZS_OK; returned = next) {
        next = returned->next;
        zs_state_wait(machine, &machine->returned, returned);
    }
    zs_state_release(machine, entry);
}
