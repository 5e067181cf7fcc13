#include "faults/jobs.h"

#include "base/error.h"
#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zeroset/zeroset.h>

enum { WIDTH = 40, HEIGHT = 24, POINTS = 300 };

// Runs the call unless an earlier one has failed.
#define THEN(call) (status = status == ZS_OK ? (call) : status)

static void absorb(trial *t, const void *bytes, size_t size)
{
    t->digest = zs_hash(bytes, size, t->digest);
}

// An output in memory.
typedef struct sink {
    int file;
    zs_output *output;
} sink;

static zs_status sink_open(trial *t, sink *to)
{
    char path[32];
    to->file = memfd_create("output", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/dev/fd/%d", to->file);
    return zs_output_open(path, &to->output, &t->error);
}

static zs_status sink_close(trial *t, sink *to, zs_status status)
{
    if (status == ZS_OK)
        status = zs_output_commit(to->output, &t->error);
    else
        zs_output_discard(to->output);
    char block[4096];
    ssize_t size;
    for (off_t at = 0; (size = pread(to->file, block, sizeof block, at)) > 0; at += size)
        absorb(t, block, (size_t)size);
    close(to->file);
    return status;
}

static zs_status query(trial *t, const zs_field *field)
{
    float points[3 * POINTS], results[5 * POINTS];
    for (size_t i = 0; i < ZS_COUNT(points); i++)
        points[i] = (float)(i * i % 61) / 20 - 1.5f;
    ZS_TRY(zs_field_values(field, points, POINTS, results, &t->error));
    ZS_TRY(zs_field_gradients(field, points, POINTS, results + POINTS, &t->error));
    absorb(t, results, sizeof results);
    return ZS_OK;
}

static zs_status load(trial *t, const char *path, const zs_field_options *options, zs_device device)
{
    zs_context *context = NULL;
    zs_field *field = NULL;
    zs_context_options settings = zs_context_defaults();
    settings.device = device;
    zs_status status = zs_context_create(&settings, &context, &t->error);
    THEN(zs_field_load(context, path, options, &field, &t->error));
    THEN(zs_field_set_time(field, 2, &t->error));
    THEN(zs_field_set_uniform(field, "iFrame", (double[]){3}, 1, &t->error));
    THEN(zs_field_set_level(field, .1f, &t->error));
    THEN(zs_field_set_bounds(field, &(zs_box){{-1, -1, -1}, {1, 1, 1}}, &t->error));
    THEN(query(t, field));
    zs_field_destroy(field);
    zs_context_destroy(context);
    return status;
}

static zs_status load_glsl(trial *t)
{
    zs_field_options options = zs_field_defaults();
    options.channels[0] = "media.png";
    return load(t, "scene.glsl", &options, ZS_DEVICE_CPU);
}

static zs_status load_json(trial *t)
{
    zs_field_options options = zs_field_defaults();
    options.expression = "map(p) + sdSphere(p, 1.)";
    options.color = "abs(p)";
    return load(t, "scene.json", &options, ZS_DEVICE_CPU);
}

static zs_status load_vm(trial *t)
{
    return load(t, "scene.vm", NULL, ZS_DEVICE_CPU);
}

static zs_status query_gpu(trial *t)
{
    return load(t, "scene.vm", NULL, ZS_DEVICE_GPU);
}

static zs_status query_cpu(trial *t)
{
    zs_range range;
    zs_extent extent;
    ZS_TRY(query(t, t->solid));
    ZS_TRY(zs_field_ranges(t->solid, &(zs_box){{0, 0, 0}, {1, 1, 1}}, 1, &range, &t->error));
    ZS_TRY(zs_field_extent(t->solid, &extent, &t->error));
    absorb(t, (float[]){range.min, range.max}, 2 * sizeof(float));
    absorb(t, &extent.bounds, sizeof extent.bounds);
    ZS_TRY(zs_field_extent_in_motion(t->solid, 0, &extent, &t->error));
    absorb(t, &extent.bounds, sizeof extent.bounds);
    return ZS_OK;
}

static zs_status render(trial *t)
{
    uint8_t rgba[4 * WIDTH * HEIGHT];
    float floats[WIDTH * HEIGHT];
    zs_render_report report;
    zs_render_options options = zs_render_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;
    ZS_TRY(zs_render(t->solid, &options, rgba, &report, &t->error));
    absorb(t, rgba, sizeof rgba);
    options.extent = &report.extent;
    options.camera.view = ZS_VIEW_FRONT;
    options.mode = ZS_RENDER_DEPTH;
    ZS_TRY(zs_render_floats(t->solid, &options, floats, NULL, &t->error));
    absorb(t, floats, sizeof floats);
    options.extent = NULL;
    options.mode = ZS_RENDER_MASK;
    ZS_TRY(zs_render_floats(t->flat, &options, floats, NULL, &t->error));
    absorb(t, floats, sizeof floats);
    return ZS_OK;
}

static zs_status render_gpu(trial *t)
{
    float depths[WIDTH * HEIGHT];
    zs_render_options options = zs_render_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.mode = ZS_RENDER_DEPTH;
    ZS_TRY(zs_render_floats(t->solid, &options, depths, NULL, &t->error));
    absorb(t, depths, sizeof depths);
    return ZS_OK;
}

static zs_status plot(trial *t)
{
    enum { SIDE = 160 };
    uint8_t rgba[4 * SIDE * SIDE];
    uint32_t regions[2];
    zs_plot_options options = zs_plot_defaults();
    options.width = options.height = SIDE;
    options.probe_count = 1;
    for (options.mode = ZS_PLOT_VALUE; options.mode <= ZS_PLOT_ERROR; options.mode++) {
        ZS_TRY(zs_plot(t->flat, &options, rgba, NULL, &t->error));
        absorb(t, rgba, sizeof rgba);
    }
    ZS_TRY(zs_plot_message("a message", rgba, SIDE, SIDE, &t->error));
    ZS_TRY(zs_plot_regions(t->flat, (float[]){0, 0, 0, 2, 1, 0}, 2, regions, &t->error));
    absorb(t, rgba, sizeof rgba);
    absorb(t, regions, sizeof regions);
    return ZS_OK;
}

static zs_status check(trial *t)
{
    zs_check_report report;
    zs_comparison comparison;
    zs_check_options options = zs_check_defaults();
    options.effort = .02f;
    ZS_TRY(zs_check(t->flat, &options, &report, &t->error));
    ZS_TRY(zs_compare(t->flat, t->solid, &options, &comparison, &t->error));
    float figures[] = {report.outside.error,
                       report.inside.error,
                       report.slope,
                       (float)report.jump_count,
                       (float)report.outside.cause.line,
                       comparison.difference};
    absorb(t, figures, sizeof figures);
    return ZS_OK;
}

static zs_status mesh(trial *t)
{
    zs_mesh made;
    zs_mesh_options options = zs_mesh_defaults();
    options.tolerance = .075;
    options.min_wall = options.hollow = options.drain = .35;
    ZS_TRY(zs_mesh_create(t->solid, &options, &made, NULL, &t->error));
    absorb(t, made.vertices, 3 * made.vertex_count * sizeof *made.vertices);
    absorb(t, made.triangles, 3 * made.triangle_count * sizeof *made.triangles);
    zs_mesh_free(&made);
    return ZS_OK;
}

static zs_status outline(trial *t)
{
    zs_outline made;
    zs_mesh_options options = zs_mesh_defaults();
    options.tolerance = .1;
    ZS_TRY(zs_outline_create(t->flat, &options, &made, NULL, &t->error));
    sink to;
    zs_status status = sink_open(t, &to);
    THEN(zs_outline_write(to.output, &made, ZS_OUTLINE_SVG, &t->error));
    THEN(zs_outline_write(to.output, &made, ZS_OUTLINE_DXF, &t->error));
    zs_outline_free(&made);
    return sink_close(t, &to, status);
}

static zs_status bake(trial *t)
{
    float values[4 * 4 * 4], rows[7 * 30];
    zs_grid grid = {.size = {4, 4, 4}, .origin = {-1, -1, -1}, .spacing = {.5, .5, .5}};
    zs_sample_options options = zs_sample_defaults();
    options.uniform = options.near = options.surface = 10;
    options.gradient = true;
    ZS_TRY(zs_bake_grid(t->solid, &grid, values, &t->error));
    ZS_TRY(zs_bake_samples(t->solid, &options, rows, &t->error));
    absorb(t, values, sizeof values);
    absorb(t, rows, sizeof rows);
    options.near = options.surface = 0;
    sink to;
    zs_status status = sink_open(t, &to);
    for (zs_grid_format format = ZS_GRID_NPY; format <= ZS_GRID_KTX2_HALF; format++)
        THEN(zs_bake_grid_write(to.output, t->solid, &grid, format, &t->error));
    THEN(zs_bake_samples_write(to.output, t->solid, &options, ZS_SAMPLES_PLY, &t->error));
    return sink_close(t, &to, status);
}

static zs_status true_distances(trial *t)
{
    float values[4 * 4], rows[7 * 10];
    zs_extent extent;
    zs_grid grid;
    zs_grid_options layer = {.size = {4, 4}, .true_distance = true};
    zs_sample_options options = {.uniform = 10, .gradient = true, .true_distance = true, .extent = &extent};
    ZS_TRY(zs_field_extent(t->flat, &extent, &t->error));
    ZS_TRY(zs_grid_fit(&extent, &layer, &grid, &t->error));
    ZS_TRY(zs_bake_grid(t->flat, &grid, values, &t->error));
    ZS_TRY(zs_bake_samples(t->flat, &options, rows, &t->error));
    absorb(t, values, sizeof values);
    absorb(t, rows, sizeof rows);
    return ZS_OK;
}

static zs_status export_field(trial *t)
{
    sink to;
    zs_export_options options = zs_export_defaults();
    zs_status status = sink_open(t, &to);
    for (options.format = ZS_EXPORT_C; options.format <= ZS_EXPORT_SHADERTOY; options.format++)
        THEN(zs_export(t->solid, &options, zs_output_stream(to.output), &t->error));
    return sink_close(t, &to, status);
}

static zs_status export_shapes(trial *t)
{
    zs_catalog *catalog;
    ZS_TRY(zs_catalog_create(&catalog, &t->error));
    for (size_t i = 0; i < catalog->count; i++)
        absorb(t, catalog->shapes[i].scene, strlen(catalog->shapes[i].scene));
    zs_catalog_destroy(catalog);
    sink to;
    zs_status status = sink_open(t, &to);
    THEN(zs_export_shapes(zs_output_stream(to.output), &t->error));
    return sink_close(t, &to, status);
}

static zs_status files(trial *t)
{
    float xyz[12];
    uint8_t rgba[16] = {1, 2, 3, 4, 5};
    size_t count;
    zs_points *points;
    ZS_TRY(zs_points_open("points.csv", false, &points, &t->error));
    zs_status status = zs_points_read(points, xyz, 4, &count, &t->error);
    zs_points_close(points);
    ZS_TRY(status);
    zs_mesh solid = {xyz, rgba, (uint32_t[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, 4, 4, true};
    sink to;
    status = sink_open(t, &to);
    THEN(zs_csv_write(to.output, xyz, 4, 3, &t->error));
    THEN(zs_npy_write(to.output, xyz, (size_t[]){4, 3}, 2, &t->error));
    THEN(zs_png_write(to.output, rgba, 2, 2, &t->error));
    THEN(zs_png_write_commented(to.output, rgba, 2, 2, "a comment", &t->error));
    for (zs_mesh_format format = ZS_MESH_STL; format <= ZS_MESH_GLB; format++)
        THEN(zs_mesh_write(to.output, &solid, format, &t->error));
    return sink_close(t, &to, status);
}

static zs_status shader(trial *t)
{
    uint8_t rgba[4 * 4 * 4];
    zs_shader *loaded = NULL;
    zs_field_options options = zs_field_defaults();
    options.media = ".";
    zs_status status = zs_shader_load(t->context, "scene.json", &options, &loaded, &t->error);
    THEN(zs_shader_set_uniform(loaded, "gain", (double[]){.5}, 1, &t->error));
    THEN(zs_shader_render(loaded, 4, 4, rgba, &t->error));
    THEN(zs_shader_render_floats(loaded, 2, 2, (float[4 * 2 * 2]){0}, &t->error));
    zs_shader_destroy(loaded);
    if (status == ZS_OK)
        absorb(t, rgba, sizeof rgba);
    return status;
}

const job jobs[] = {
    {"load_glsl", load_glsl, false},
    {"load_json", load_json, false},
    {"load_vm", load_vm, false},
    {"query_cpu", query_cpu, false},
    {"render", render, false},
    {"plot", plot, false},
    {"check", check, false},
    {"mesh", mesh, false},
    {"outline", outline, false},
    {"bake", bake, false},
    {"true_distances", true_distances, false},
    {"export_field", export_field, false},
    {"export_shapes", export_shapes, false},
    {"files", files, false},
    {"query_gpu", query_gpu, true},
    {"render_gpu", render_gpu, true},
    {"shader", shader, true},
    {0},
};
