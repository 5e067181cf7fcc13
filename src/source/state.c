// States, and the tree of their path conditions. The tree lets a merge select on a branch's own condition,
// and lets the path fold back once both sides of the branch have met.
#include "graph/symbols.h"
#include "source/machine.h"

#define MAX_CELLS (1u << 27)

// Copying and comparing this many cells costs about as much as one instruction.
#define CELLS_PER_STEP 32

bool zs_state_resize(zs_machine *machine, zs_state *state, size_t cell_count)
{
    size_t before = state->cells.capacity;
    if (machine->cell_capacity > MAX_CELLS)
        zs_machine_refuse(machine, "the arrays are too large for so many branches");
    else if (!ZS_RESERVE(state->cells, cell_count + 1))
        zs_machine_stop(machine, ZS_NO_MEMORY);
    if (machine->status != ZS_OK)
        return false;
    machine->cell_capacity += state->cells.capacity - before;
    state->cells.count = cell_count;
    return true;
}

zs_state *zs_state_create(zs_machine *machine, size_t cell_count)
{
    zs_state *state = machine->spare;
    if (state) {
        machine->spare = state->next;
    } else {
        state = calloc(1, sizeof *state);
        if (!state) {
            zs_machine_stop(machine, ZS_NO_MEMORY);
            return NULL;
        }
        state->next_owned = machine->owned;
        machine->owned = state;
    }
    state->next = NULL;
    state->path = 0;
    return zs_state_resize(machine, state, cell_count) ? state : NULL;
}

zs_state *zs_state_copy(zs_machine *machine, const zs_state *state)
{
    zs_state *copy = zs_state_create(machine, state->cells.count);
    if (copy) {
        if (copy->cells.items && state->cells.items)
            memcpy(copy->cells.items, state->cells.items, state->cells.count * sizeof(zs_ref));
        copy->path = state->path;
        machine->steps += state->cells.count / CELLS_PER_STEP;
    }
    return copy;
}

void zs_state_release(zs_machine *machine, zs_state *list)
{
    while (list) {
        zs_state *next = list->next;
        list->next = machine->spare;
        machine->spare = list;
        list = next;
    }
}

// The deepest comes first, since its path is the first to fold back.
void zs_state_wait(const zs_machine *machine, zs_state **list, zs_state *state)
{
    if (!state)
        return;
    const zs_path *paths = machine->paths.items;
    while (*list && paths[(*list)->path].depth > paths[state->path].depth)
        list = &(*list)->next;
    state->next = *list;
    *list = state;
}

uint32_t zs_path_add(zs_machine *machine, uint32_t parent, zs_ref condition)
{
    zs_path path = {.parent = parent,
                    .depth = machine->paths.items[parent].depth + 1,
                    .condition = condition,
                    .line = machine->graph->line};
    if (!ZS_PUSH(machine->paths, path)) {
        zs_machine_stop(machine, ZS_NO_MEMORY);
        return parent;
    }
    machine->paths.items[parent].children++;
    return (uint32_t)machine->paths.count - 1;
}

zs_ref zs_path_condition(zs_machine *machine, uint32_t path, uint32_t ancestor)
{
    zs_graph *graph = machine->graph;
    zs_ref condition = ALWAYS;
    for (const zs_path *paths = machine->paths.items; path != ancestor; path = paths[path].parent) {
        condition = AND(paths[path].condition, condition);
        machine->steps++;
        if (paths[path].absolute)
            break;
    }
    return condition;
}

zs_state *zs_state_split(zs_machine *machine, zs_state **state, zs_ref condition)
{
    zs_graph *graph = machine->graph;
    zs_state *rest = *state;
    if (!rest || condition == NEVER)
        return NULL;
    if (condition == ALWAYS) {
        *state = NULL;
        return rest;
    }
    zs_state *taken = zs_state_copy(machine, rest);
    if (!taken)
        return NULL;
    taken->path = zs_path_add(machine, rest->path, condition);
    rest->path = zs_path_add(machine, rest->path, NOT(condition));
    machine->paths.items[taken->path].sibling = rest->path;
    machine->paths.items[rest->path].sibling = taken->path;
    return taken;
}

// Takes a state's points away from each path between its own and `ancestor`.
static void leave(zs_path *paths, uint32_t path, uint32_t ancestor)
{
    for (; path != ancestor; path = paths[path].parent) {
        if (paths[path].children == 0)
            paths[paths[path].parent].children--;
        else
            paths[path].leaked = true;
    }
}

// Merges `b` into `a`.
static void join(zs_machine *machine, zs_state *a, zs_state *b)
{
    zs_graph *graph = machine->graph;
    zs_path *paths = machine->paths.items;
    uint32_t common = a->path, other = b->path, top_a = common, top_b = other;
    for (; common != other; machine->steps++) {
        if (paths[common].depth >= paths[other].depth) {
            top_a = common;
            common = paths[common].parent;
        } else {
            top_b = other;
            other = paths[other].parent;
        }
    }

    // A path with no sibling is an earlier union, whose condition is the longer one.
    bool by_a = paths[top_a].sibling != 0, plain = paths[top_a].sibling == top_b;
    uint32_t line = graph->line, chosen = plain ? top_a : by_a ? a->path : b->path;
    graph->line = paths[chosen].line;
    zs_ref selector = zs_path_condition(machine, chosen, common);
    zs_ref *merged = a->cells.items;
    const zs_ref *yes = by_a ? merged : b->cells.items, *no = by_a ? b->cells.items : merged;
    for (size_t i = 0; i < a->cells.count; i++)
        if (yes[i] != no[i])
            merged[i] = SELECT(selector, yes[i], no[i]);

    leave(paths, a->path, common);
    leave(paths, b->path, common);
    if (paths[common].children == 0 && !paths[common].leaked) {
        a->path = common;
    } else {
        zs_ref on_a = zs_path_condition(machine, a->path, common);
        a->path = zs_path_add(machine, common, OR(on_a, zs_path_condition(machine, b->path, common)));
    }
    graph->line = line;
}

zs_state *zs_state_merge(zs_machine *machine, zs_state **list)
{
    while (machine->status == ZS_OK && *list && (*list)->next) {
        zs_state *a = *list, *b = a->next;
        *list = b->next;
        b->next = NULL;
        join(machine, a, b);
        zs_state_release(machine, b);
        zs_state_wait(machine, list, a);
    }
    zs_state *merged = machine->status == ZS_OK ? *list : NULL;
    *list = NULL;
    return merged;
}
