// Blocks, branches and calls.
#include "source/machine.h"

#include "base/error.h"
#include "graph/symbols.h"

#define MAX_DEPTH 256
#define MAX_STEPS 60000000
#define MAX_OPERATIONS 4000000

void zs_machine_stop(zs_machine *machine, zs_status status)
{
    if (machine->status == ZS_OK)
        machine->status = status;
}

void zs_machine_refuse(zs_machine *machine, const char *problem)
{
    if (machine->status != ZS_OK)
        return;
    machine->status = ZS_BAD_INPUT;
    machine->problem = problem;
    machine->problem_line = machine->graph->line;
}

static bool is_running(zs_machine *machine)
{
    if (machine->graph->status == ZS_NO_MEMORY)
        zs_machine_stop(machine, ZS_NO_MEMORY);
    else if (machine->graph->status != ZS_OK || machine->graph->count - machine->first_node > MAX_OPERATIONS)
        zs_machine_refuse(machine, "the field is too large: it expands to more than 4 million operations");
    else if (machine->steps > machine->host.step_limit)
        zs_machine_refuse(machine, "the field is too large: its calls and loops take too long to expand");
    else if (machine->depth > MAX_DEPTH)
        zs_machine_refuse(machine, "calls and loops nest more than 256 deep");
    return machine->status == ZS_OK;
}

static void set_line(zs_machine *machine, uint32_t line)
{
    if (machine->host.lines && line)
        machine->graph->line = line;
}

static void copy_scalars(zs_ref *to, const zs_ref *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

// The OpPhi of && and || takes the branch's own condition, which is known on each side.
static void set_phi(zs_machine *machine, zs_state *state, uint32_t phi, uint32_t source)
{
    zs_graph *graph = machine->graph;
    zs_ref *cells = state->cells.items + machine->frame + machine->module->ids[phi].cell;
    copy_scalars(cells, zs_value(machine, source), zs_size(machine, phi));
    zs_ref known = machine->paths.items[state->path].condition;
    if (state->path && graph->nodes[*cells].type == ZS_BOOL && (*cells == known || NOT(*cells) == known))
        *cells = zs_graph_bool(graph, *cells == known);
}

// Sends a state from one block to another, through the OpPhi instructions there. Returns that block.
static uint32_t jump(zs_machine *machine, zs_state *state, uint32_t from, uint32_t label)
{
    if (!state)
        return UINT32_MAX;
    const zs_module *module = machine->module;
    const uint32_t *words = module->ids[label].words;
    for (words += zs_word_count(words); zs_opcode(words) == SpvOpPhi || zs_opcode(words) == SpvOpLine;
         words += zs_word_count(words))
        for (uint32_t i = 3; zs_opcode(words) == SpvOpPhi && i < zs_word_count(words); i += 2)
            if (module->ids[words[i + 1]].slot == from)
                set_phi(machine, state, words[2], words[i]);
    uint32_t block = module->ids[label].slot;
    zs_state_wait(machine, &machine->waiting[block], state);
    return block;
}

// Returns the first block at which the current state, or a part of it, now waits.
static uint32_t end_block(zs_machine *machine, uint32_t block, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    zs_state *state = machine->state;
    machine->state = NULL;
    uint32_t first = UINT32_MAX, otherwise = 0;
    switch (zs_opcode(words)) {
    case SpvOpBranch: otherwise = words[1]; break;
    case SpvOpBranchConditional:
        first = jump(machine, zs_state_split(machine, &state, *zs_value(machine, words[1])), block, words[2]);
        otherwise = words[3];
        break;
    case SpvOpSwitch:
        for (uint32_t i = 3; i < zs_word_count(words); i += 2) {
            zs_ref matches = IEQ(*zs_value(machine, words[1]), INTEGER(words[i]));
            uint32_t target = jump(machine, zs_state_split(machine, &state, matches), block, words[i + 1]);
            first = ZS_MIN(first, target);
        }
        otherwise = words[2];
        break;
    case SpvOpReturnValue:
        copy_scalars(state->cells.items + machine->frame + 1, zs_value(machine, words[1]),
                     zs_size(machine, words[1]));
        break;
    case SpvOpKill:
        if (!machine->host.may_discard)
            zs_machine_refuse(machine, "`discard` has no meaning in a distance function");
        break;
    default: break;
    }
    if (!otherwise) {
        zs_state_wait(machine, &machine->returned, state);
        return first;
    }
    uint32_t target = jump(machine, state, block, otherwise);
    return ZS_MIN(first, target);
}

// The parameters have their values already.
static void run_routine(zs_machine *machine, const zs_routine *routine, zs_ref *results)
{
    zs_graph *graph = machine->graph;
    zs_state *state = machine->state, *outer_returned = machine->returned;
    uint32_t frame = (uint32_t)state->cells.count, outer_frame = machine->frame, line = graph->line;
    if (!zs_state_resize(machine, state, frame + routine->frame_size))
        return;
    zs_ref unset = NEVER;
    for (uint32_t i = 0; i < routine->frame_size; i++)
        state->cells.items[frame + i] = unset;
    zs_fill_zeros(machine, routine->result_type, state->cells.items + frame + 1);

    uint64_t outer_activation = machine->activation;
    machine->activation = machine->steps;
    machine->frame = frame;
    machine->returned = NULL;
    machine->depth++;
    zs_machine_run(machine, routine->first_block, routine->end_block);
    machine->depth--;
    for (state = machine->returned; state; state = state->next)
        state->cells.count = frame + 1 + routine->result_size;
    state = machine->state = zs_state_merge(machine, &machine->returned);
    if (state) {
        copy_scalars(results, state->cells.items + frame + 1, routine->result_size);
        state->cells.count = frame;
    }
    machine->activation = outer_activation;
    machine->frame = outer_frame;
    machine->returned = outer_returned;
    graph->line = line;
}

// Where an argument's scalars lie. glslang passes whole variables only.
static zs_ref *argument_scalars(const zs_machine *machine, const zs_spirv_parameter *parameter)
{
    if (!parameter->by_pointer)
        return zs_value(machine, parameter->id);
    return machine->state->cells.items + zs_pointer_get(machine, parameter->id).cell;
}

static void gather_arguments(const zs_machine *machine, const zs_routine *routine, zs_ref *flat)
{
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(machine->module, routine) + i;
        copy_scalars(flat, argument_scalars(machine, parameter), parameter->size);
        flat += parameter->size;
    }
}

static void scatter_arguments(zs_machine *machine, const zs_routine *routine, const zs_ref *flat)
{
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(machine->module, routine) + i;
        copy_scalars(argument_scalars(machine, parameter), flat, parameter->size);
        flat += parameter->size;
    }
}

static bool intercept(zs_machine *machine, uint32_t index, const uint32_t *words)
{
    const zs_routine *routine = &machine->module->routines.items[index];
    zs_ref *flat = calloc(routine->argument_size + 1, sizeof *flat);
    if (!flat) {
        zs_machine_stop(machine, ZS_NO_MEMORY);
        return true;
    }
    gather_arguments(machine, routine, flat);
    bool done = machine->host.intercept(machine, &(zs_call){index, words, flat, zs_value(machine, words[2])});
    scatter_arguments(machine, routine, flat);
    free(flat);
    return done;
}

static void run_call(zs_machine *machine, const uint32_t *words)
{
    const zs_module *module = machine->module;
    uint32_t index = module->ids[words[3]].slot;
    const zs_routine *routine = &module->routines.items[index];
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        uint32_t id = zs_parameters(module, routine)[i].id;
        copy_scalars(zs_value(machine, id), zs_value(machine, words[4 + i]), zs_size(machine, id));
    }
    if (!machine->host.intercept || !intercept(machine, index, words))
        run_routine(machine, routine, zs_value(machine, words[2]));
}

static void run_instruction(zs_machine *machine, const uint32_t *words)
{
    switch (zs_opcode(words)) {
    case SpvOpLine: set_line(machine, words[2]); break;
    case SpvOpNoLine:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: break;
    case SpvOpFunctionCall: run_call(machine, words); break;
    default:
        if (!zs_run_access(machine, words) && !zs_run_arithmetic(machine, words) &&
            !zs_run_built_in(machine, words) && !zs_run_image(machine, words))
            zs_machine_refuse(machine, "a distance function can use only what GLSL ES 3.00 has built in");
    }
}

static uint32_t run_block(zs_machine *machine, uint32_t index)
{
    const zs_spirv_block *block = &machine->module->blocks.items[index];
    set_line(machine, block->line);
    for (const uint32_t *words = block->label + 2; is_running(machine); words += zs_word_count(words)) {
        machine->steps++;
        if (zs_opcode(words) >= SpvOpBranch && zs_opcode(words) <= SpvOpUnreachable)
            return end_block(machine, index, words);
        run_instruction(machine, words);
    }
    return UINT32_MAX;
}

void zs_machine_run(zs_machine *machine, uint32_t block, uint32_t end)
{
    uint32_t first = block;
    run_block(machine, first);
    for (block++; block < end && machine->status == ZS_OK; block++, machine->steps++) {
        if (!machine->waiting[block])
            continue;
        machine->state = zs_state_merge(machine, &machine->waiting[block]);
        if (!machine->state)
            return;
        if (machine->module->blocks.items[block].merge) {
            zs_machine_loop(machine, block);
            continue;
        }
        // A case can fall through to one that stands earlier.
        uint32_t target = run_block(machine, block);
        if (target > first && target < block)
            block = target - 1;
    }
}

void zs_machine_call(zs_machine *machine, uint32_t index, zs_ref *arguments, zs_ref *results)
{
    if (machine->status != ZS_OK)
        return;
    const zs_routine *routine = &machine->module->routines.items[index];
    uint32_t first = (uint32_t)machine->state->cells.count, end = first;
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(machine->module, routine) + i;
        if (parameter->by_pointer) {
            zs_pointer_set(machine, parameter->id, &(zs_pointer){.cell = end});
            end += parameter->size;
        }
    }
    if (!zs_state_resize(machine, machine->state, end))
        return;
    scatter_arguments(machine, routine, arguments);
    run_routine(machine, routine, results);
    if (machine->status != ZS_OK)
        return;
    gather_arguments(machine, routine, arguments);
    machine->state->cells.count = first;
}

void zs_machine_resume(zs_machine *machine, const zs_ref *globals)
{
    const zs_module *module = machine->module;
    machine->status = ZS_OK;
    machine->returned = machine->spare = NULL;
    machine->frame = machine->depth = machine->open_loops = 0;
    machine->steps = 0;
    machine->first_node = machine->graph->count;
    for (size_t i = 0; i < module->blocks.count; i++) {
        machine->waiting[i] = NULL;
        machine->loops[i].rolled = false;
    }
    for (zs_state *state = machine->owned; state; state = state->next_owned) {
        state->next = NULL;
        zs_state_release(machine, state);
    }
    machine->paths.count = 1;
    machine->paths.items[0] = (zs_path){0};
    machine->state = zs_state_create(machine, module->global_count);
    if (machine->state && globals)
        copy_scalars(machine->state->cells.items, globals, module->global_count);
}

void zs_machine_start(zs_machine *machine, const zs_module *module, zs_graph *graph, zs_machine_host host)
{
    if (!host.step_limit)
        host.step_limit = MAX_STEPS;
    *machine = (zs_machine){
        .module = module,
        .graph = graph,
        .host = host,
        .waiting = calloc(module->blocks.count + 1, sizeof(zs_state *)),
        .loops = calloc(module->blocks.count + 1, sizeof(zs_loop_memory)),
        .values = calloc(module->value_count + 1, sizeof(zs_ref)),
    };
    if (!machine->waiting || !machine->loops || !machine->values || !ZS_RESERVE(machine->paths, 1)) {
        machine->status = ZS_NO_MEMORY;
        return;
    }
    zs_machine_resume(machine, NULL);
    for (const uint32_t *words = module->first; words < module->functions && machine->status == ZS_OK;
         words += zs_word_count(words))
        zs_run_access(machine, words);
}

void zs_machine_free(zs_machine *machine)
{
    while (machine->owned) {
        zs_state *state = machine->owned;
        machine->owned = state->next_owned;
        free(state->cells.items);
        free(state);
    }
    free(machine->waiting);
    for (size_t i = 0; machine->loops && i < machine->module->blocks.count; i++)
        free(machine->loops[i].roles);
    free(machine->loops);
    free(machine->values);
    free(machine->paths.items);
    free(machine->origins.items);
    free(machine->tables.items);
}

static bool call_hook(zs_machine *machine, const zs_call *call)
{
    const zs_invocation *invocation = machine->host.user;
    for (size_t i = 0; i < invocation->hook_count; i++) {
        const zs_hook *hook = &invocation->hooks[i];
        if (zs_is_named(&machine->module->routines.items[call->routine], hook->name)) {
            hook->call(hook->user, machine->graph, call->arguments, call->results);
            return true;
        }
    }
    return false;
}

zs_status zs_module_call(const zs_module *module, zs_graph *graph, const zs_invocation *invocation,
                         zs_error *error)
{
    uint32_t routine = zs_module_routine(module, invocation->name);
    if (routine == ZS_NO_ROUTINE)
        return zs_fail(error, ZS_BAD_INPUT, "the module has no function %s", invocation->name);
    uint32_t size = module->routines.items[routine].argument_size, line = graph->line;
    zs_ref *arguments = calloc(size + 1, sizeof *arguments);
    if (!arguments)
        return zs_fail_memory(error);
    copy_scalars(arguments, invocation->arguments, size);

    zs_invocation user = *invocation;
    zs_machine machine;
    graph->line = 0;
    zs_machine_start(&machine, module, graph, (zs_machine_host){.user = &user, .intercept = call_hook});
    zs_machine_call(&machine, routine, arguments, invocation->results);
    zs_machine_free(&machine);
    graph->line = line;
    free(arguments);
    if (machine.status == ZS_BAD_INPUT)
        return zs_fail(error, ZS_BAD_INPUT, "%s", machine.problem);
    return machine.status == ZS_OK ? ZS_OK : zs_fail_memory(error);
}
