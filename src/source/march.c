// Finding the function that mainImage marches rays through, and the camera that they start from.
//
// A probe runs mainImage with one function's results replaced by new inputs. It is marched where the results
// of one call move the point of the next at the same place in the text. How that point moves with each result
// and with the pixel then tells the distance from the material, and gives the rays.
#include "base/error.h"
#include "base/vector.h"
#include "graph/transform.h"
#include "source/run.h"

#include <spirv/unified1/GLSL.std.450.h>

#define MAX_CALLS 48
#define MAX_OUTPUTS 16
#define MAX_PROBES 16
#define PROBE_STEPS 2000000
#define INPUT_COUNT (ZS_INPUT_COUNT + MAX_CALLS * MAX_OUTPUTS)

// The distance that each call gives while the rays are measured.
#define STEP 0.125f
#define OFF_MIDDLE 1e-5

typedef struct probe {
    zs_entry entry;
    bool direct; // only a call that stands in the loop itself counts

    struct call {
        const uint32_t *site;
        uint64_t activation;
    } calls[MAX_CALLS];
    uint32_t call_count;
    uint32_t outputs[MAX_OUTPUTS], output_count; // the floats that the function gives
    uint32_t first_input;                        // of the call that moves the point; 0 until one is found
    zs_ref vectors[6];                           // the moved point, then another vec3 of that call

    // What the rays say.
    int rank; // 0 where it is not marched
    bool takes_direction;
    zs_camera_pose camera;
} probe;

enum { RANK_MOVES = 1, RANK_PARALLEL, RANK_PERSPECTIVE };

static bool depends_on(zs_machine *machine, const zs_ref point[3], uint32_t first_input)
{
    const zs_graph *graph = machine->graph;
    bool *depends = malloc(graph->count);
    if (!depends) {
        zs_machine_stop(machine, ZS_NO_MEMORY);
        return false;
    }
    // A loop variable's next value stands after it, and is left out; its first value is enough here.
    for (zs_ref ref = 0; ref < graph->count; ref++) {
        const zs_node *node = &graph->nodes[ref];
        depends[ref] = node->op == ZS_OP_INPUT && node->arg[0] - first_input < MAX_OUTPUTS;
        for (int i = 0; i < zs_ops[node->op].arity; i++)
            depends[ref] |= depends[node->arg[i]];
    }
    bool found = depends[point[0]] || depends[point[1]] || depends[point[2]];
    free(depends);
    return found;
}

static void add_outputs(probe *p, uint32_t first, uint32_t count)
{
    for (uint32_t output = first; output < first + count && p->output_count < MAX_OUTPUTS; output++)
        if (zs_entry_scalar(&p->entry, output) == ZS_SCALAR_FLOAT)
            p->outputs[p->output_count++] = output;
}

// SPIR-V does not say which parameters are `out`, but only those are read back after the call.
static void find_outputs(probe *p, const uint32_t *site)
{
    const zs_module *module = p->entry.script->module;
    const zs_routine *routine = &module->routines.items[p->entry.routine];
    p->output_count = 0;
    add_outputs(p, 0, routine->result_size);
    for (uint32_t i = 0, at = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(module, routine) + i;
        if (parameter->by_pointer && module->ids[site[4 + i]].is_loaded && at != p->entry.point)
            add_outputs(p, routine->result_size + at, parameter->size);
        at += parameter->size;
    }
}

static bool is_moved(zs_machine *machine, probe *p, const zs_call *call)
{
    uint32_t before = p->call_count;
    while (before > 0 && p->calls[before - 1].site != call->site)
        before--;
    if (before == 0 || (p->direct && p->calls[before - 1].activation != machine->activation))
        return false;
    const zs_module *module = machine->module;
    const zs_routine *routine = &module->routines.items[call->routine];
    uint32_t first_input = ZS_INPUT_COUNT + (before - 1) * MAX_OUTPUTS;
    for (uint32_t i = 0, at = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(module, routine) + i;
        const zs_ref *argument = call->arguments + at;
        if (zs_is_float_vector(module, parameter->type, 3) && p->first_input) {
            memcpy(p->vectors + 3, argument, 3 * sizeof *argument);
        } else if (zs_is_float_vector(module, parameter->type, 3) &&
                   depends_on(machine, argument, first_input)) {
            p->entry.point = at;
            p->first_input = first_input;
            memcpy(p->vectors, argument, 3 * sizeof *argument);
        }
        at += parameter->size;
    }
    return p->first_input != 0;
}

// Later turns of a loop, such as one that takes a normal, show nothing new.
static bool is_new(const zs_machine *machine, const probe *p, const zs_call *call)
{
    uint32_t turns = 0;
    for (uint32_t i = 0; i < p->call_count; i++)
        turns += p->calls[i].site == call->site && p->calls[i].activation == machine->activation;
    return machine->open_loops == 0 && turns < 3;
}

static bool stand_in(zs_machine *machine, const zs_call *call)
{
    probe *p = ((zs_run *)machine->host.user)->user;
    if (call->routine != p->entry.routine)
        return false;
    const zs_routine *routine = &machine->module->routines.items[call->routine];
    bool counts = is_new(machine, p, call);
    if (p->call_count == MAX_CALLS || (counts && is_moved(machine, p, call))) {
        zs_machine_stop(machine, ZS_CANCELLED);
        return true;
    }
    zs_fill_zeros(machine, routine->result_type, call->results);
    for (uint32_t i = 0; i < p->output_count; i++) {
        uint32_t output = p->outputs[i];
        *(output < routine->result_size ? &call->results[output]
                                        : &call->arguments[output - routine->result_size]) =
            zs_graph_input(machine->graph, ZS_INPUT_COUNT + p->call_count * MAX_OUTPUTS + i);
    }
    if (counts)
        p->calls[p->call_count++] = (struct call){call->site, machine->activation};
    return true;
}

// The function that it makes gives the probe's vectors.
static zs_status trace(zs_run *run, const void *user, zs_function **function)
{
    probe *p = *(probe *const *)user;
    zs_machine *machine = &run->machine;
    p->call_count = p->first_input = 0;
    memset(p->vectors, 0, sizeof p->vectors);
    run->user = p;
    machine->host.intercept = stand_in;
    machine->host.step_limit = PROBE_STEPS;
    zs_ref color[4];
    zs_run_main_image(run, color);
    if (machine->status != ZS_NO_MEMORY)
        machine->status = ZS_OK;
    return zs_run_finish(run, p->vectors, ZS_COUNT(p->vectors), function);
}

typedef struct gauge {
    const probe *p;
    const zs_function *moved; // with no uniforms
    double width, height;
    bool out_of_memory;
} gauge;

typedef struct ray {
    zs_vec3 point, along;
} ray;

// The probe's vectors at a place in the picture, counted in half heights from its middle, where one output is
// changed.
static ray vectors_at(gauge *g, double across, double up, uint32_t output, float change)
{
    float inputs[INPUT_COUNT] = {0}, outputs[6];
    // At the very middle, which is mostly no pixel's centre, normalize(uv) has no value.
    inputs[ZS_INPUT_PIXEL] = (float)((g->width + (across + OFF_MIDDLE) * g->height) / 2);
    inputs[ZS_INPUT_PIXEL + 1] = (float)((1 + up) * g->height / 2);
    for (size_t i = ZS_INPUT_COUNT; i < INPUT_COUNT; i++)
        inputs[i] = STEP;
    inputs[g->p->first_input + output] += change;
    g->out_of_memory |= !zs_fold_function(g->moved, inputs, outputs);
    return (ray){zs_vec3_load(outputs), zs_vec3_load(outputs + 3)};
}

static ray ray_at(gauge *g, double across, double up, uint32_t output)
{
    zs_vec3 near = vectors_at(g, across, up, output, -STEP / 2).point,
            far = vectors_at(g, across, up, output, 3 * STEP).point;
    return (ray){near, zs_vec3_sub(far, near)};
}

// The output that moves the point the most.
static uint32_t find_distance(gauge *g, uint32_t *mover_count)
{
    uint32_t best = MAX_OUTPUTS;
    double longest = 0;
    for (uint32_t i = 0; i < g->p->output_count; i++) {
        if (!zs_function_reads_input(g->moved, g->p->first_input + i))
            continue;
        ++*mover_count;
        double length = zs_vec3_length(ray_at(g, 0.1, 0.05, i).along);
        if (best == MAX_OUTPUTS || length > 1.01 * longest) {
            best = i;
            longest = length;
        }
    }
    return best == MAX_OUTPUTS ? 0 : best;
}

// How far along `a` it comes closest to `b`. Both have directions of length 1.
static double closest_approach(ray a, ray b)
{
    zs_vec3 apart = zs_vec3_sub(b.point, a.point), normal = zs_vec3_cross(a.along, b.along);
    return zs_vec3_dot(zs_vec3_cross(apart, b.along), normal) / zs_vec3_dot(normal, normal);
}

// From the middle ray, and two that are `reach` away from it.
static void measure(gauge *g, double reach, probe *p)
{
    uint32_t mover_count = 0, output = find_distance(g, &mover_count);
    p->entry.output = p->outputs[output];
    ray middle = ray_at(g, 0, 0, output), top = ray_at(g, 0, reach, output),
        side = ray_at(g, reach, 0, output);
    ray *const rays[] = {&middle, &top, &side};
    bool finite = true;
    for (size_t i = 0; i < ZS_COUNT(rays); i++) {
        finite &= zs_vec3_length(rays[i]->along) > 0 && isfinite(zs_vec3_length(rays[i]->along));
        rays[i]->along = zs_vec3_normalize(rays[i]->along);
    }
    double cosine = zs_vec3_dot(middle.along, top.along);
    bool spreads = cosine < cos(0.005) || zs_vec3_dot(middle.along, side.along) < cos(0.005);
    // A fold of space gives all three coordinates, where a distance is one number.
    bool folds =
        mover_count >= 3 && p->entry.script->module->routines.items[p->entry.routine].result_size >= 3;
    p->takes_direction = !(fabs(zs_vec3_length(vectors_at(g, 0.1, 0.05, output, 0).along) - 1) > 0.01);
    p->rank = folds ? RANK_MOVES : finite && spreads ? RANK_PERSPECTIVE : RANK_PARALLEL;
    if (p->rank != RANK_PERSPECTIVE || cosine <= 0 || cosine >= cos(0.005))
        return;
    zs_vec3 up = zs_vec3_move(top.along, middle.along, -cosine);
    p->camera = (zs_camera_pose){
        .found = true,
        .position = zs_vec3_move(middle.point, middle.along, closest_approach(middle, top)),
        .forward = middle.along,
        .up = zs_vec3_normalize(up),
        .half_height = zs_vec3_length(up) / cosine / reach,
        .mirrored = zs_vec3_dot(side.along, zs_vec3_cross(up, middle.along)) > 0,
    };
}

static zs_status measure_function(probe *p, const zs_function *function, const uint32_t *words,
                                  zs_error *error)
{
    if (!p->first_input)
        return ZS_OK;
    zs_function *moved;
    ZS_TRY(zs_function_bind(function, words, &moved, error));
    gauge g = {p, moved, zs_bits_float(words[ZS_RESOLUTION_WORD]),
               zs_bits_float(words[ZS_RESOLUTION_WORD + 1]), false};
    measure(&g, 0.5, p);
    // Outer rays may miss a bounding sphere, and start nowhere.
    if (p->rank == RANK_PARALLEL)
        measure(&g, 0.08, p);
    zs_function_destroy(moved);
    return g.out_of_memory ? zs_fail_memory(error) : ZS_OK;
}

static bool start_probe(probe *p, const zs_script *script, uint32_t routine, bool direct)
{
    *p = (probe){.direct = direct};
    if (!zs_entry_start(script, routine, &p->entry) || p->entry.point_size != 3 ||
        zs_gives_direction(script->module, &script->module->routines.items[routine]))
        return false;
    p->entry.setup = routine;
    for (size_t i = 0; i < script->sites.count && p->output_count == 0; i++)
        if (script->sites.items[i].callee == routine)
            find_outputs(p, script->sites.items[i].words);
    return p->output_count > 0;
}

typedef struct candidate {
    const zs_script *script;
    uint32_t routine;
    bool direct;
    bool beside_ray; // a loop calls it in a function that is no mere field itself
    bool trusted;    // by its name or its normal
    uint64_t score;
} candidate;

typedef ZS_ARRAY(candidate) candidates;

static bool normalizes(const zs_routine *routine)
{
    ZS_EACH_INSTRUCTION (words, routine->words, routine->end)
        if (zs_opcode(words) == SpvOpExtInst && words[4] == GLSLstd450Normalize)
            return true;
    return false;
}

// Whether some function seems to take its differences: by three calls or more, or by one in a loop of its
// own.
static bool has_normal(const zs_script *script, uint32_t routine)
{
    const zs_site *sites = script->sites.items;
    for (size_t first = 0, end = 0; first < script->sites.count; first = end) {
        size_t count = 0;
        for (; end < script->sites.count && sites[end].caller == sites[first].caller; end++)
            count += sites[end].callee == routine;
        const zs_routine *caller = &script->module->routines.items[sites[first].caller];
        bool looped = count == 1 && end == first + 1 && sites[first].in_loop && caller->result_size == 3;
        if ((count >= 3 || looped) && normalizes(caller))
            return true;
    }
    return false;
}

// Whether a second vec3 goes in, and does not come out.
static bool takes_two_vectors(const zs_module *module, const zs_site *site)
{
    const zs_routine *routine = &module->routines.items[site->callee];
    uint32_t count = 0;
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        const zs_spirv_parameter *parameter = zs_parameters(module, routine) + i;
        count += zs_is_float_vector(module, parameter->type, 3) &&
                 (count == 0 || !module->ids[site->words[4 + i]].is_loaded);
    }
    return count > 1;
}

// From one vec3, and perhaps a few numbers, to one float.
static bool is_like_field(const zs_module *module, uint32_t index)
{
    const zs_routine *routine = &module->routines.items[index];
    return routine->result_size == 1 && routine->argument_size >= 3 && routine->argument_size < 6;
}

// The likeliest scores highest: one that a loop calls itself; that takes no second vec3; that has a normal;
// the heaviest.
static bool list_candidates(const zs_script *script, candidates *list)
{
    uint8_t *reached = zs_script_reach(script, script->main_image);
    bool listed = reached != NULL;
    for (uint32_t routine = 0; listed && routine < script->module->routines.count; routine++) {
        probe p;
        if (!(reached[routine] & ZS_REACHED_IN_LOOP) || !start_probe(&p, script, routine, false))
            continue;
        bool named = zs_has_distance_name(&script->module->routines.items[routine]);
        bool direct = false, beside_ray = false, two_vectors = false, normal = has_normal(script, routine);
        for (const zs_site *site = script->sites.items; site < script->sites.items + script->sites.count;
             site++)
            if (site->callee == routine && reached[site->caller]) {
                direct |= site->in_loop;
                beside_ray |= site->in_loop && !is_like_field(script->module, site->caller);
                two_vectors |= takes_two_vectors(script->module, site);
            }

        uint64_t score = (uint64_t)(direct * 4 + (!two_vectors || named) * 2 + normal) << 32;
        size_t weight;
        listed =
            zs_script_weigh(script, routine, &weight) &&
            ZS_PUSH(*list, (candidate){script, routine, direct, beside_ray, named || normal, score | weight});
    }
    free(reached);
    return listed;
}

// Among equals, the later pass and the later function come first.
static int by_score(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->script != b->script)
        return a->script->pass > b->script->pass ? -1 : 1;
    return a->routine > b->routine ? -1 : a->routine < b->routine;
}

// Whether it does no more than make one call and pick from the result.
static bool only_forwards(const zs_routine *routine)
{
    size_t calls = 0;
    ZS_EACH_INSTRUCTION (words, routine->words, routine->end) {
        SpvOp opcode = zs_opcode(words);
        calls += opcode == SpvOpFunctionCall;
        if (opcode == SpvOpExtInst || (opcode >= SpvOpConvertFToU && opcode <= SpvOpFwidthCoarse))
            return false;
    }
    return calls == 1;
}

// A march may call the parts of a scene one by one, to know which it hit. The function that joins them has
// the normal.
static void widen(zs_entry *entry)
{
    const zs_script *script = entry->script;
    if (has_normal(script, entry->routine))
        return;
    for (const zs_site *site = script->sites.items; site < script->sites.items + script->sites.count;
         site++) {
        const zs_routine *caller = &script->module->routines.items[site->caller];
        zs_entry whole;
        if (site->callee == entry->routine && caller->argument_size == 3 && caller->result_size == 1 &&
            zs_entry_start(script, site->caller, &whole) && zs_entry_scalar(&whole, 0) == ZS_SCALAR_FLOAT &&
            has_normal(script, site->caller) && !only_forwards(caller)) {
            whole.setup = entry->setup;
            *entry = whole;
            return;
        }
    }
}

static zs_status run_probe(zs_build *build, probe *p, bool with_channels)
{
    zs_function *function;
    ZS_TRY((with_channels ? zs_build_function : zs_build_run)(build, p->entry.script, trace, &p, &function));
    zs_status status = measure_function(p, function, build->words, build->error);
    zs_function_destroy(function);
    return status;
}

zs_status zs_march_find(const zs_source *source, zs_entry *entry, zs_error *error)
{
    candidates list = {0};
    uint32_t *words = malloc(source->uniforms.defaults.count * sizeof *words);
    bool listed = words != NULL;
    for (size_t pass = 0; listed && pass < source->project->pass_count; pass++)
        listed = !source->passes[pass].module || list_candidates(&source->passes[pass], &list);
    zs_status status = listed ? ZS_OK : zs_fail_memory(error);
    if (listed && list.count > 0) {
        memcpy(words, source->uniforms.defaults.items, source->uniforms.defaults.count * sizeof *words);
        words[ZS_TIME_WORD] = zs_float_bits(1); // many a camera has no direction at time 0
        qsort(list.items, list.count, sizeof *list.items, by_score);
    }
    int rank = RANK_MOVES;
    for (size_t i = 0; status == ZS_OK && i < ZS_MIN(list.count, MAX_PROBES) && rank < RANK_PERSPECTIVE;
         i++) {
        const candidate *c = &list.items[i];
        // The parts of a field that is marched move the point as well.
        if (!c->direct && rank > RANK_MOVES)
            break;
        probe p;
        start_probe(&p, c->script, c->routine, c->direct);
        status = run_probe(&(zs_build){.source = source, .words = words, .error = error}, &p, false);
        // A function that takes a direction follows a whole ray, and a loop that bounces the ray only looks
        // like a march. So does noise that warps its own next octave, but it has no perspective.
        bool doubtful = p.takes_direction || (!c->beside_ray && p.rank < RANK_PERSPECTIVE);
        if (p.takes_direction)
            p.rank = ZS_MIN(p.rank, RANK_PARALLEL);
        if (p.rank > rank && (c->trusted || !doubtful)) {
            rank = p.rank;
            *entry = p.entry;
        }
    }
    if (rank > RANK_MOVES)
        widen(entry);
    free(list.items);
    free(words);
    return status;
}

zs_status zs_source_camera(const zs_source *source, const uint32_t *words, zs_camera_pose *camera,
                           zs_error *error)
{
    const zs_entry *entry = &source->entries[ZS_SOURCE_FIELD];
    *camera = (zs_camera_pose){0};
    probe p;
    if (!entry->script || entry->setup == ZS_NO_ROUTINE ||
        !start_probe(&p, entry->script, entry->setup, false))
        return ZS_OK;
    bool *pinned = malloc(source->uniforms.defaults.count);
    if (!pinned)
        return zs_fail_memory(error);
    memset(pinned, true, source->uniforms.defaults.count);
    zs_build build = {.source = source, .words = words, .pinned = pinned, .error = error};
    zs_status status = run_probe(&build, &p, true);
    // A camera that is kept in a Buffer is there from the second frame on.
    if (status == ZS_OK && !p.camera.found) {
        build.looks_ahead = true;
        status = run_probe(&build, &p, true);
    }
    // Missing media, which mostly just dither the rays, are then taken as grey.
    if (status == ZS_BAD_INPUT || status == ZS_IO_ERROR) {
        memset(build.wanted, 0, sizeof build.wanted);
        status = run_probe(&build, &p, false);
    }
    if (p.camera.found && isfinite(zs_vec3_length(p.camera.position)))
        *camera = p.camera;
    free(pinned);
    return status;
}
