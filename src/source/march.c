// Finding the function that mainImage marches rays through, and the camera that they start from.
//
// A probe runs mainImage with one function's results replaced by new inputs. It is marched where the results
// of one call move the point of the next at the same place in the text. How that point moves with each result
// and with the pixel then tells the distance from the material, and gives the rays.
#include "base/error.h"
#include "base/vector.h"
#include "graph/transform.h"
#include "source/run.h"

#define MAX_CALLS 48
#define MAX_OUTPUTS 16
#define MAX_PROBES 16
#define PROBE_STEPS 2000000
#define INPUT_COUNT (ZS_INPUT_COUNT + MAX_CALLS * MAX_OUTPUTS)

// The distance that each call gives while the rays are measured.
#define STEP 0.125f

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
    zs_ref point[3];

    // What the rays say.
    int rank; // 0 where it is not marched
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
    const zs_module *module = p->entry.shader->module;
    const zs_routine *routine = &module->routines.items[p->entry.routine];
    p->output_count = 0;
    add_outputs(p, 0, routine->result_size);
    for (uint32_t i = 0, at = 0; i < routine->parameter_count; i++) {
        const zs_parameter *parameter = &module->parameters.items[routine->first_parameter + i];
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
        const zs_parameter *parameter = &module->parameters.items[routine->first_parameter + i];
        if (zs_is_float_vector(module, parameter->type, 3) &&
            depends_on(machine, call->arguments + at, first_input)) {
            p->entry.point = at;
            p->first_input = first_input;
            memcpy(p->point, call->arguments + at, sizeof p->point);
            return true;
        }
        at += parameter->size;
    }
    return false;
}

static bool stand_in(zs_machine *machine, const zs_call *call)
{
    probe *p = ((zs_run *)machine->host.user)->user;
    if (call->routine != p->entry.routine)
        return false;
    const zs_routine *routine = &machine->module->routines.items[call->routine];
    bool counts = machine->open_loops == 0;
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

// The function that it makes gives the moved point, or zeros where there is none.
static zs_status trace(zs_run *run, const void *user, zs_function **function)
{
    probe *p = *(probe *const *)user;
    zs_machine *machine = &run->machine;
    p->call_count = p->first_input = 0;
    memset(p->point, 0, sizeof p->point);
    run->user = p;
    machine->host.intercept = stand_in;
    machine->host.step_limit = PROBE_STEPS;
    zs_ref color[4];
    zs_run_main_image(run, color);
    if (machine->status != ZS_NO_MEMORY)
        machine->status = ZS_OK;
    return zs_run_finish(run, p->point, 3, function);
}

typedef struct gauge {
    const probe *p;
    const zs_function *moved; // with no uniforms
    double width, height;
} gauge;

// The point for a place in the picture, from -1 to 1 up and across its height, where one output is changed.
// NaN where it does not fold to numbers.
static zs_vec3 point_at(const gauge *g, double across, double up, uint32_t output, float change)
{
    zs_vec3 point = zs_vec3_make(NAN, NAN, NAN);
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return point;
    zs_ref inputs[INPUT_COUNT] = {0}, outputs[3], step = zs_graph_float(graph, STEP);
    inputs[ZS_INPUT_PIXEL] = zs_graph_float(graph, (float)(floor((g->width + across * g->height) / 2) + 0.5));
    inputs[ZS_INPUT_PIXEL + 1] = zs_graph_float(graph, (float)(floor((1 + up) * g->height / 2) + 0.5));
    for (size_t i = ZS_INPUT_COUNT; i < INPUT_COUNT; i++)
        inputs[i] = step;
    inputs[g->p->first_input + output] = zs_graph_float(graph, STEP + change);
    zs_graph_call(graph, g->moved, inputs, outputs);
    for (int axis = 0; axis < 3 && graph->status == ZS_OK; axis++)
        if (zs_graph_is_constant(graph, outputs[axis]))
            point.at[axis] = zs_bits_float(graph->nodes[outputs[axis]].arg[0]);
    zs_graph_destroy(graph);
    return point;
}

typedef struct ray {
    zs_vec3 point, along;
} ray;

static ray ray_at(const gauge *g, double across, double up, uint32_t output)
{
    zs_vec3 near = point_at(g, across, up, output, -STEP / 2),
            far = point_at(g, across, up, output, 3 * STEP);
    return (ray){near, zs_vec3_sub(far, near)};
}

// The output that moves the point the most.
static uint32_t find_distance(const gauge *g, uint32_t *mover_count)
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

static void measure(const gauge *g, probe *p)
{
    uint32_t mover_count = 0, output = find_distance(g, &mover_count);
    p->entry.output = p->outputs[output];
    const double reach = 0.5;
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
    p->rank = mover_count >= 3 ? RANK_MOVES : finite && spreads ? RANK_PERSPECTIVE : RANK_PARALLEL;
    if (p->rank != RANK_PERSPECTIVE || cosine <= 0 || cosine >= cos(0.005))
        return;
    zs_vec3 up = zs_vec3_move(top.along, middle.along, -cosine);
    p->camera = (zs_camera_pose){
        .found = true,
        .position = zs_vec3_move(middle.point, middle.along, closest_approach(middle, top)),
        .forward = middle.along,
        .up = zs_vec3_normalize(up),
        .half_height = zs_vec3_length(up) / cosine / reach,
    };
}

static zs_status measure_function(probe *p, const zs_function *function, const uint32_t *words,
                                  zs_error *error)
{
    if (!p->first_input)
        return ZS_OK;
    zs_function *moved;
    ZS_TRY(zs_function_bind(function, words, &moved, error));
    measure(&(gauge){p, moved, zs_bits_float(words[ZS_RESOLUTION_WORD]),
                     zs_bits_float(words[ZS_RESOLUTION_WORD + 1])},
            p);
    zs_function_destroy(moved);
    return ZS_OK;
}

static bool start_probe(probe *p, const zs_script *shader, uint32_t routine, bool direct)
{
    *p = (probe){.direct = direct};
    if (!zs_entry_start(shader, routine, &p->entry) || p->entry.point_size != 3)
        return false;
    p->entry.setup = routine;
    for (size_t i = 0; i < shader->sites.count && p->output_count == 0; i++)
        if (shader->sites.items[i].callee == routine)
            find_outputs(p, shader->sites.items[i].words);
    return p->output_count > 0;
}

typedef struct search {
    const zs_source *source;
    const zs_script *shader;
    const uint32_t *words;
    bool direct;
    uint8_t *seen; // for each routine
    int probes_left;
    probe best;
    zs_status status;
    zs_error *error;
} search;

enum { VISITED = 1, VISITED_IN_LOOP = 2, PROBED = 4 };

// Whether the routine is now the best, and marched in perspective.
static bool try_routine(search *s, uint32_t routine)
{
    probe p, *user = &p;
    if (s->seen[routine] & PROBED || s->probes_left == 0 || !start_probe(&p, s->shader, routine, s->direct))
        return false;
    s->seen[routine] |= PROBED;
    s->probes_left--;
    zs_build build = {.source = s->source, .words = s->words, .error = s->error};
    zs_function *function;
    s->status = zs_build_run(&build, s->shader, trace, &user, &function);
    if (s->status != ZS_OK)
        return false;
    s->status = measure_function(&p, function, s->words, s->error);
    zs_function_destroy(function);
    if (p.rank > s->best.rank || p.rank == RANK_PERSPECTIVE)
        s->best = p;
    return p.rank == RANK_PERSPECTIVE;
}

// Goes through the calls in the order in which they run, up to the first that is marched in perspective. That
// may be a whole marcher, which a loop bounces, so a direct search goes on within it.
static bool visit(search *s, uint32_t routine, bool in_loop, int depth)
{
    uint8_t how = in_loop ? VISITED_IN_LOOP : VISITED;
    if (s->seen[routine] & how || depth > 64)
        return false;
    s->seen[routine] |= how;
    for (size_t i = 0; i < s->shader->sites.count && s->status == ZS_OK; i++) {
        const zs_site *site = &s->shader->sites.items[i];
        if (site->caller != routine)
            continue;
        bool looped = site->in_loop || (in_loop && !s->direct);
        bool found = looped && try_routine(s, site->callee);
        if ((found && !s->direct) || visit(s, site->callee, looped && !s->direct, depth + 1) || found)
            return true;
    }
    return false;
}

zs_status zs_march_find(const zs_source *source, const zs_script *shader, zs_entry *entry, int *rank,
                        zs_error *error)
{
    size_t routine_count = shader->module->routines.count, word_count = source->uniforms.defaults.count;
    uint32_t *words = malloc(word_count * sizeof *words);
    search s = {source, shader, words, .seen = malloc(routine_count), .error = error};
    if (words && s.seen) {
        memcpy(words, source->uniforms.defaults.items, word_count * sizeof *words);
        words[ZS_TIME_WORD] = zs_float_bits(1); // many a camera has no direction at time 0
    } else {
        s.status = zs_fail_memory(error);
    }
    for (int round = 0; round < 2 && s.status == ZS_OK && s.best.rank < RANK_PARALLEL; round++) {
        memset(s.seen, 0, routine_count);
        s.direct = round == 0;
        s.probes_left = MAX_PROBES;
        visit(&s, shader->main_image, false, 0);
    }
    *entry = s.best.entry;
    *rank = s.best.rank >= RANK_PARALLEL ? s.best.rank : 0;
    free(words);
    free(s.seen);
    return s.status;
}

zs_status zs_source_camera(const zs_source *source, const uint32_t *words, zs_camera_pose *camera,
                           zs_error *error)
{
    const zs_entry *entry = &source->entries[ZS_SOURCE_FIELD];
    *camera = (zs_camera_pose){0};
    probe p, *user = &p;
    if (!entry->shader || entry->setup == ZS_NO_ROUTINE ||
        !start_probe(&p, entry->shader, entry->setup, false))
        return ZS_OK;
    zs_build build = {.source = source, .words = words, .error = error};
    zs_function *function;
    // Missing media, which often only dither the rays, are taken as grey.
    if (zs_build_function(&build, entry->shader, trace, &user, &function) != ZS_OK) {
        memset(build.wanted, 0, sizeof build.wanted);
        ZS_TRY(zs_build_run(&build, entry->shader, trace, &user, &function));
    }
    zs_status status = measure_function(&p, function, words, error);
    zs_function_destroy(function);
    if (p.camera.found && isfinite(zs_vec3_length(p.camera.position)))
        *camera = p.camera;
    return status;
}
