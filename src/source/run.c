// From a shader's entry to a function of the point alone.
#include "source/run.h"

#include "base/error.h"
#include "graph/symbols.h"
#include "graph/transform.h"
#include "source/formulas.h"

zs_ref zs_run_float_uniform(const zs_run *run, uint32_t word)
{
    const zs_build *build = run->build;
    return build->pinned && build->pinned[word] ? zs_graph_constant(run->graph, ZS_FLOAT, build->words[word])
                                                : zs_graph_uniform(run->graph, ZS_FLOAT, word);
}

bool zs_fold_function(const zs_function *function, const float *inputs, float *outputs)
{
    zs_graph *graph = zs_graph_create();
    zs_ref *refs = graph ? calloc(function->input_count + function->output_count, sizeof *refs) : NULL;
    for (uint32_t i = 0; refs && i < function->input_count; i++)
        refs[i] = NUMBER(inputs[i]);
    if (refs)
        zs_graph_call(graph, function, refs, refs + function->input_count);
    bool folded = refs && graph->status == ZS_OK;
    for (uint32_t i = 0; i < function->output_count; i++)
        outputs[i] = folded ? zs_number_of(graph, refs[function->input_count + i]) : NAN;
    free(refs);
    zs_graph_destroy(graph);
    return folded;
}

// The global of this name, if the shader has it.
static zs_ref *find_global(const zs_run *run, const char *name)
{
    const zs_module *module = run->script->module;
    uint32_t id = zs_module_global(module, name);
    return id ? run->machine.state->cells.items + module->ids[id].cell : NULL;
}

static void initialize_globals(zs_run *run)
{
    zs_graph *graph = run->graph;
    zs_machine *machine = &run->machine;
    zs_uniforms_bind(&run->build->source->uniforms, machine, run->build->words);
    zs_ref *pixel = find_global(run, "gl_FragCoord"), *resolutions = find_global(run, "iChannelResolution");
    for (uint32_t i = 0; pixel && i < 4; i++)
        pixel[i] = i < 2 ? zs_graph_input(graph, ZS_INPUT_PIXEL + i) : NUMBER(i == 2 ? 0.5f : 1.0f);
    for (uint32_t channel = 0; resolutions && channel < ZS_CHANNELS; channel++) {
        zs_ref size[4];
        zs_texture_read_at(
            machine, &(zs_texture_read){.kind = ZS_READ_SIZE, .channel = channel, .level = INTEGER(0)}, size);
        for (uint32_t i = 0; i < 3; i++)
            resolutions[3 * channel + i] = TO_FLOAT(size[i]);
    }
    // glslang puts the initialisers of globals at the start of main().
    zs_machine_call(machine, zs_module_routine(run->script->module, "main"), NULL, NULL);
}

void zs_run_main_image(zs_run *run, zs_ref color[4])
{
    zs_graph *graph = run->graph;
    zs_ref zero = NUMBER(0), results[16];
    zs_ref arguments[] = {zero,
                          zero,
                          zero,
                          zero,
                          zs_graph_input(graph, ZS_INPUT_PIXEL),
                          zs_graph_input(graph, ZS_INPUT_PIXEL + 1)};
    run->machine.host.may_discard = true;
    if (run->script->module->routines.items[run->script->main_image].result_size <= ZS_COUNT(results))
        zs_machine_call(&run->machine, run->script->main_image, arguments, results);
    run->machine.host.may_discard = false;
    memcpy(color, arguments, 4 * sizeof *color);
}

zs_status zs_run_finish(zs_run *run, const zs_ref *outputs, size_t count, zs_function **function)
{
    const zs_machine *machine = &run->machine;
    zs_error *error = run->build->error;
    if (machine->status == ZS_BAD_INPUT)
        return zs_fail_at(&run->build->source->project->files, machine->problem_line, error, "%s",
                          machine->problem);
    if (machine->status != ZS_OK)
        return machine->status == ZS_CANCELLED ? ZS_CANCELLED : zs_fail_memory(error);
    return zs_graph_finish(run->graph, outputs, count, function, error);
}

zs_status zs_build_run(zs_build *build, const zs_script *script, zs_recipe_fn *recipe, const void *user,
                       zs_function **function)
{
    zs_status status;
    do {
        zs_run run = {.build = build, .script = script, .graph = zs_graph_create()};
        if (!run.graph)
            return zs_fail_memory(build->error);
        run.graph->simplify = true;
        zs_machine_start(
            &run.machine, script->module, run.graph,
            (zs_machine_host){
                .user = &run, .lines = true, .read_texture = zs_texture_read_at, .pinned = build->pinned});
        status = zs_textures_open(&run);
        if (status == ZS_OK && run.machine.status == ZS_OK)
            initialize_globals(&run);
        if (status == ZS_OK)
            status = run.machine.status == ZS_OK ? recipe(&run, user, function)
                                                 : zs_run_finish(&run, NULL, 0, NULL);
        zs_textures_close(&run);
        zs_machine_free(&run.machine);
        zs_graph_destroy(run.graph);
    } while (status == ZS_CANCELLED);
    return status;
}

// Which of the inputs past the pixel the function depends on. Where uniforms can be pinned, a mark does not
// count that their present values rule out, such as one behind a test of the mouse.
static zs_status find_marks(zs_build *build, const zs_function *function, bool marked[ZS_INPUT_COUNT])
{
    zs_function *bound = NULL;
    if (build->pinned && function->input_count > ZS_INPUT_FEEDBACK)
        ZS_TRY(zs_function_bind(function, build->words, &bound, build->error));
    bool relies_on_uniforms = false;
    for (uint32_t input = ZS_INPUT_FEEDBACK; input < ZS_MIN(function->input_count, ZS_INPUT_COUNT); input++) {
        bool read = zs_function_reads_input(function, input);
        marked[input] = read && (!bound || zs_function_reads_input(bound, input));
        relies_on_uniforms |= read && !marked[input];
    }
    for (uint32_t i = 0; relies_on_uniforms && i < function->count; i++)
        if (function->nodes[i].op == ZS_OP_UNIFORM)
            build->pinned[function->nodes[i].arg[0]] = true;
    zs_function_destroy(bound);
    return ZS_OK;
}

zs_status zs_build_function(zs_build *build, const zs_script *script, zs_recipe_fn *recipe, const void *user,
                            zs_function **function)
{
    for (;;) {
        ZS_TRY(zs_build_run(build, script, recipe, user, function));
        bool marked[ZS_INPUT_COUNT] = {0}, complete = true;
        zs_status status = find_marks(build, *function, marked);
        for (size_t i = 0; i < ZS_INPUT_COUNT - ZS_INPUT_CHANNELS; i++) {
            build->wanted[i / ZS_CHANNELS][i % ZS_CHANNELS] |= marked[ZS_INPUT_CHANNELS + i];
            complete &= !marked[ZS_INPUT_CHANNELS + i];
        }
        if (complete && marked[ZS_INPUT_FEEDBACK] && build->pinned)
            build->pinned[ZS_FRAME_WORD] = true;
        if (complete && marked[ZS_INPUT_FEEDBACK] && build->words && build->words[ZS_FRAME_WORD] != 0)
            status =
                zs_fail_at(&build->source->project->files, 0, build->error,
                           "the field reads what a Buffer held in the frame before, so it has frame 0 only; "
                           "--time moves it");
        if (status == ZS_OK && complete)
            return ZS_OK;
        zs_function_destroy(*function);
        *function = NULL;
        ZS_TRY(status);
    }
}

// The globals, and a function's arguments, as they are when mainImage first calls it.
typedef struct setup {
    const zs_entry *entry;
    zs_ref *globals, *arguments;
    bool reached;
} setup;

static bool stop_at_first_call(zs_machine *machine, const zs_call *call)
{
    setup *s = ((zs_run *)machine->host.user)->user;
    if (call->routine != s->entry->setup || machine->open_loops > 0)
        return false;
    memcpy(s->globals, machine->state->cells.items, machine->module->global_count * sizeof(zs_ref));
    memcpy(s->arguments, call->arguments,
           machine->module->routines.items[call->routine].argument_size * sizeof(zs_ref));
    s->reached = true;
    zs_machine_stop(machine, ZS_CANCELLED);
    return true;
}

static bool fill_in_arguments(zs_machine *machine, const zs_call *call)
{
    const zs_run *run = machine->host.user;
    const setup *s = run->user;
    zs_entry form;
    if (call->site != s->entry->short_site || !zs_entry_start(run->script, call->routine, &form))
        return false;
    if (!s->reached)
        zs_machine_refuse(
            machine, "mainImage never calls this function, so the expression must give all its arguments");
    for (uint32_t i = 0; s->reached && i < machine->module->routines.items[call->routine].argument_size; i++)
        if (i - form.point >= form.point_size)
            call->arguments[i] = s->arguments[i];
    return false;
}

static void set_up(zs_run *run, setup *s)
{
    zs_machine *machine = &run->machine;
    memcpy(s->globals, machine->state->cells.items, machine->module->global_count * sizeof(zs_ref));
    zs_ref color[4];
    run->user = s;
    machine->host.intercept = stop_at_first_call;
    zs_run_main_image(run, color);
    machine->host.intercept = s->entry->short_site ? fill_in_arguments : NULL;
    if (s->reached || machine->status == ZS_OK)
        zs_machine_resume(machine, s->globals);
}

static zs_status call_entry(zs_run *run, const void *user, zs_function **function)
{
    const zs_entry *entry = user;
    const zs_module *module = run->script->module;
    const zs_routine *routine = &module->routines.items[entry->routine];
    size_t own = routine->result_size + routine->argument_size;
    size_t captured = entry->setup == ZS_NO_ROUTINE ? 0 : module->routines.items[entry->setup].argument_size;
    zs_ref *results = calloc(own + captured + module->global_count, sizeof *results);
    if (!results)
        return zs_fail_memory(run->build->error);
    zs_ref *arguments = results + routine->result_size;
    for (uint32_t i = 0, at = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(module, routine) + i;
        zs_fill_zeros(&run->machine, parameter->type, arguments + at);
        at += parameter->size;
    }
    setup s = {entry, results + own + captured, entry->setup == entry->routine ? arguments : results + own,
               false};
    if (entry->setup != ZS_NO_ROUTINE)
        set_up(run, &s);
    for (uint32_t i = 0; i < entry->point_size; i++)
        arguments[entry->point + i] = zs_graph_input(run->graph, i);
    zs_machine_call(&run->machine, entry->routine, arguments, results);
    zs_status status = zs_run_finish(run, results + entry->output, entry->output_size, function);
    run->user = NULL;
    free(results);
    return status;
}

// What mainImage sets up may depend on the pixel. The field takes one beside the very middle.
static zs_status remove_other_inputs(const zs_function *function, zs_function **plain, zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    graph->simplify = true;
    zs_ref inputs[ZS_INPUT_COUNT], outputs[3];
    for (uint32_t i = 0; i < ZS_INPUT_COUNT; i++)
        inputs[i] = i < ZS_INPUT_PIXEL ? zs_graph_input(graph, i) : NUMBER(0);
    for (uint32_t i = 0; i < 2; i++) {
        zs_ref size = zs_graph_uniform(graph, ZS_FLOAT, ZS_RESOLUTION_WORD + i);
        inputs[ZS_INPUT_PIXEL + i] = ADD(FLOOR(MUL(ADD(size, NUMBER(1)), NUMBER(0.5f))), NUMBER(0.5f));
    }
    zs_graph_call(graph, function, inputs, outputs);
    zs_status status = zs_graph_finish(graph, outputs, function->output_count, plain, error);
    zs_graph_destroy(graph);
    return status;
}

zs_status zs_entry_function(const zs_source *source, const zs_entry *entry, const uint32_t *words,
                            bool *pinned, zs_function **function, zs_error *error)
{
    zs_build build = {.source = source, .words = words, .pinned = pinned, .error = error};
    zs_function *made;
    ZS_TRY(zs_build_function(&build, entry->script, call_entry, entry, &made));
    if (made->input_count <= ZS_INPUT_PIXEL) {
        *function = made;
        return ZS_OK;
    }
    zs_status status = remove_other_inputs(made, function, error);
    zs_function_destroy(made);
    return status;
}
