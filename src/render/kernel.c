#include "render/kernel.h"

#include "base/error.h"
#include "base/memory.h"
#include "graph/transform.h"
#include "source/module.h"

#include <string.h>

#include "embedded/render_spirv.h"

enum {
    SETTING_WORDS = sizeof(zs_settings) / sizeof(float),
    GRID_WORDS = sizeof(zs_clearance_grid) / sizeof(float),
    MAX_INPUTS = 6,
    MAX_OUTPUTS = 4,
};

static const struct {
    const char *name;
    uint32_t inputs, outputs;
} kernels[] = {[ZS_KERNEL_SHADE] = {"shadeHit", 6, 4}, [ZS_KERNEL_CLIFF] = {"cliffKernel", 3, 3}};

typedef struct builder {
    const zs_scene *scene;
    zs_module *module;
    zs_ref settings[SETTING_WORDS];
    zs_lookup grid;
} builder;

void zs_graph_paint(zs_graph *graph, const zs_function *color, const zs_ref point[3], const zs_ref usual[3],
                    zs_ref paint[3])
{
    if (color)
        zs_graph_call(graph, color, point, paint);
    for (int i = 0; i < 3; i++) {
        zs_ref channel = ZS_OP2(graph, MAX, color ? paint[i] : usual[i], zs_graph_float(graph, 0));
        paint[i] = ZS_OP2(graph, MIN, channel, zs_graph_float(graph, 1));
    }
}

static void call_paint(void *user, zs_graph *graph, const zs_ref *arguments, zs_ref *results)
{
    const zs_program *color = ((const builder *)user)->scene->field->color.program;
    zs_graph_paint(graph, color ? zs_program_function(color) : NULL, arguments, arguments + 3, results);
}

static void call_solid(void *user, zs_graph *graph, const zs_ref *point, zs_ref *results)
{
    zs_graph_call(graph, zs_program_function(((const builder *)user)->scene->solid), point, results);
}

static void call_word(void *user, zs_graph *graph, const zs_ref *index, zs_ref *results)
{
    results[0] = zs_graph_load(graph, &((const builder *)user)->grid, index[0]);
}

static void call_grid(void *user, zs_graph *graph, const zs_ref *point, zs_ref *results)
{
    const builder *b = user;
    zs_ref arguments[GRID_WORDS + 3];
    memcpy(arguments, b->settings + ZS_SETTING(grid), GRID_WORDS * sizeof *arguments);
    memcpy(arguments + GRID_WORDS, point, 3 * sizeof *point);
    results[0] = 0;
    zs_invocation invocation = {"gridClearance", arguments, results,
                                &(zs_hook){"zsClearanceWord", call_word, user}, 1};
    if (zs_module_call(b->module, graph, &invocation, NULL) != ZS_OK)
        graph->status = ZS_NO_MEMORY;
}

static zs_status build(builder *b, zs_graph *graph, zs_kernel_kind kind, zs_ref *results, zs_error *error)
{
    zs_table *grid = b->scene->clearance.table;
    const zs_settings settings = zs_scene_settings(b->scene);
    float numbers[SETTING_WORDS];
    memcpy(numbers, &settings, sizeof numbers);
    graph->simplify = true;
    for (size_t word = 0; word < SETTING_WORDS; word++)
        b->settings[word] = zs_graph_float(graph, numbers[word]);
    if (grid && kind == ZS_KERNEL_SHADE)
        b->grid = (zs_lookup){ZS_INT, zs_graph_adopt_table(graph, grid), grid->count, (uint32_t)INT32_MIN,
                              INT32_MAX};

    // Each kernel takes the settings before the grid, and then its inputs.
    zs_ref arguments[SETTING_WORDS + MAX_INPUTS];
    memcpy(arguments, b->settings, sizeof b->settings);
    for (uint32_t i = 0; i < kernels[kind].inputs; i++)
        arguments[ZS_SETTING(grid) + i] = zs_graph_input(graph, i);
    const zs_hook hooks[] = {{"zsSolid", call_solid, b},
                             {"zsPaint", call_paint, b},
                             {"zsClearance", grid ? call_grid : call_solid, b}};
    ZS_TRY(zs_module_create(zs_render_spirv, ZS_COUNT(zs_render_spirv), &b->module, error));
    zs_invocation invocation = {kernels[kind].name, arguments, results, hooks, ZS_COUNT(hooks)};
    zs_status status = zs_module_call(b->module, graph, &invocation, error);
    zs_module_destroy(b->module);
    return status;
}

zs_status zs_kernel_program(const zs_scene *scene, zs_kernel_kind kind, zs_program **program, zs_error *error)
{
    zs_ref results[MAX_OUTPUTS];
    zs_graph *graph = zs_graph_create();
    zs_status status =
        graph ? build(&(builder){.scene = scene}, graph, kind, results, error) : zs_fail_memory(error);
    if (status == ZS_OK)
        return zs_program_from_graph(graph, results, kernels[kind].outputs, scene->field->source, program,
                                     error);
    zs_graph_destroy(graph);
    return status;
}
