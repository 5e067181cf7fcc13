#include "scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

// A pipe can be read only once, so its text stays.
static void forget_source(view_scene *scene)
{
    cli_state *cli = scene->cli;
    struct stat file;
    if (cli->file && strcmp(cli->file, "-") != 0 && stat(cli->file, &file) == 0 && S_ISREG(file.st_mode)) {
        free(cli->text);
        cli->text = NULL;
    }
    scene->field.current = scene->shader.current = false;
}

static bool settle(const view_scene *scene, view_part *part, zs_status status)
{
    part->current = true;
    part->fault = status == ZS_OK ? (zs_error){0} : scene->cli->error;
    return status == ZS_OK;
}

static void rewind_shader(view_scene *scene)
{
    if (scene->cli->shader)
        zs_shader_rewind(scene->cli->shader);
    scene->frame = -1;
}

static void load_shader(view_scene *scene)
{
    cli_state *cli = scene->cli;
    zs_shader *shader;
    if (scene->shader.current || !settle(scene, &scene->shader, cli_compile_shader(cli, &shader)))
        return;
    zs_shader_destroy(cli->shader);
    cli->shader = shader;
    scene->shader_moves = zs_shader_is_animated(shader);
    rewind_shader(scene);
}

static void load_field(view_scene *scene)
{
    cli_state *cli = scene->cli;
    zs_field *field;
    cli->resolution[0] = scene->request.width;
    cli->resolution[1] = scene->request.height;
    if (scene->field.current ||
        !settle(scene, &scene->field, cli_compile_field(cli, cli->field_options.expression, &field)))
        return;
    zs_field_destroy(cli->field);
    cli->field = field;
    settle(scene, &scene->framing_found,
           zs_field_extent_in_motion(cli->field, cli->time, &scene->framing, &cli->error));
}

// It is settled by the first source that compiles.
static view_mode default_mode(view_scene *scene)
{
    cli_state *cli = scene->cli;
    if (scene->has_default)
        return scene->default_mode;
    bool is_shader = false;
    if (cli_detect_shader(cli, &is_shader) == ZS_OK && is_shader)
        load_shader(scene);
    else
        load_field(scene);
    scene->has_default = is_shader ? cli->shader != NULL : cli->field != NULL;
    scene->default_mode = is_shader                                  ? VIEW_SHADER
                          : cli->field && zs_field_is_2d(cli->field) ? VIEW_SLICE
                                                                     : VIEW_LIT;
    return scene->default_mode;
}

bool view_scene_prepare(view_scene *scene, const view_request *request)
{
    cli_state *cli = scene->cli;
    view_status *status = &scene->status;
    const view_request before = scene->request;
    scene->request = *request;
    if (request->reloads != before.reloads)
        forget_source(scene);
    if (request->rewinds != before.rewinds || request->width != before.width ||
        request->height != before.height)
        rewind_shader(scene);

    *status = (view_status){.mode = request->mode == VIEW_DEFAULT ? default_mode(scene) : request->mode};
    bool is_shader = status->mode == VIEW_SHADER;
    (is_shader ? load_shader : load_field)(scene);
    status->fault = is_shader ? scene->shader.fault : scene->field.fault;
    if (is_shader ? !cli->shader : !cli->field)
        return false;
    status->moves = is_shader ? scene->shader_moves : cli_field_moves(cli->field);
    snprintf(status->entry, sizeof status->entry, "%s", is_shader ? "mainImage" : zs_field_entry(cli->field));

    if (scene->frame < 0 || request->time != scene->frame_time ||
        (is_shader && zs_shader_has_feedback(cli->shader))) {
        scene->frame_duration =
            scene->frame < 0 ? 1. / VIEW_FRAME_RATE : fmax(request->time - scene->frame_time, 0);
        scene->frame_time = request->time;
        scene->frame++;
    }
    if (status->mode != VIEW_LIT || !scene->framing_found.fault.message[0])
        return true;
    if (!status->fault.message[0])
        status->fault = scene->framing_found.fault;
    return false;
}

// A field is bound again for each uniform that changes, so it gets only those that it reads.
static zs_status set_uniform(const view_scene *scene, const char *name, const double *values, size_t count)
{
    cli_state *cli = scene->cli;
    if (scene->status.mode == VIEW_SHADER)
        return zs_shader_set_uniform(cli->shader, name, values, count, &cli->error);
    return zs_field_reads_uniform(cli->field, name)
               ? zs_field_set_uniform(cli->field, name, values, count, &cli->error)
               : ZS_OK;
}

// As on Shadertoy: z is above zero while the button is down, and w in the frame of the click.
static zs_status set_mouse(view_scene *scene, int width, int height)
{
    const view_request *request = &scene->request;
    double mouse[] = {request->mouse[0] * (double)width, request->mouse[1] * (double)height,
                      request->click[0] * (double)(request->button_down ? width : -width),
                      request->click[1] * (double)(request->clicks != scene->clicks ? height : -height)};
    scene->clicks = request->clicks;
    return request->clicks ? set_uniform(scene, "iMouse", mouse, 4) : ZS_OK;
}

static zs_status set_clocks(const view_scene *scene)
{
    struct timespec now;
    struct tm local;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    double date[] = {local.tm_year + 1900, local.tm_mon, local.tm_mday,
                     (local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec + (double)now.tv_nsec * 1e-9};
    CLI_TRY(set_uniform(scene, "iDate", date, 4));
    CLI_TRY(set_uniform(scene, "iTime", &scene->request.time, 1));
    CLI_TRY(set_uniform(scene, "iTimeDelta", &scene->frame_duration, 1));
    CLI_TRY(set_uniform(scene, "iFrameRate",
                        &(double){scene->frame_duration > 0 ? 1 / scene->frame_duration : VIEW_FRAME_RATE},
                        1));
    return set_uniform(scene, "iFrame", &(double){scene->frame}, 1);
}

static zs_status draw_shader(view_scene *scene, view_picture *picture)
{
    cli_state *cli = scene->cli;
    for (int code = 0; code < VIEW_KEYS; code++)
        while (scene->keys[code] != scene->request.keys[code])
            zs_shader_set_key(cli->shader, (uint8_t)code, ++scene->keys[code] % 2);
    CLI_TRY(set_mouse(scene, picture->width, picture->height));
    return zs_shader_render(cli->shader, picture->width, picture->height, picture->rgba, &cli->error);
}

static zs_status draw_lit(const view_scene *scene, view_picture *picture)
{
    cli_picture lit = {.options = zs_render_defaults(), .pixels = picture->rgba};
    lit.options.width = picture->width;
    lit.options.height = picture->height;
    lit.options.camera = scene->request.camera;
    if (!picture->finished)
        lit.options.samples = 1;
    CLI_TRY(cli_framing_draw(scene->cli, &scene->framing, 0, &lit));
    picture->camera = lit.report.camera;
    picture->enclosed = lit.report.extent.enclosed;
    return ZS_OK;
}

static zs_status draw_plot(const view_scene *scene, double shrink, view_picture *picture)
{
    zs_plot_options options = zs_plot_defaults();
    options.width = picture->width;
    options.height = picture->height;
    options.mode = picture->mode == VIEW_REGIONS ? ZS_PLOT_REGIONS
                   : picture->mode == VIEW_ERROR ? ZS_PLOT_ERROR
                                                 : ZS_PLOT_VALUE;
    memcpy(options.probes[0], scene->request.probe, sizeof options.probes[0]);
    options.probe_count = scene->request.has_probe;
    options.plane = scene->request.plane;
    memcpy(options.window, scene->request.window, sizeof options.window);
    options.widen = true;
    options.draft = picture->finished ? 0 : (int)ceil(shrink);
    options.extent = scene->framing_found.fault.message[0] ? NULL : &scene->framing;
    zs_plot_report report;
    CLI_TRY(zs_plot(scene->cli->field, &options, picture->rgba, &report, &scene->cli->error));
    picture->plane = report.plane;
    memcpy(picture->window, report.window, sizeof report.window);
    memcpy(picture->frame, report.frame, sizeof report.frame);
    return ZS_OK;
}

static zs_status draw(view_scene *scene, int roughness, view_picture *picture)
{
    const view_request *request = &scene->request;
    view_mode mode = scene->status.mode;
    // A new size would empty the Buffers.
    if (mode == VIEW_SHADER && (roughness == 1 || zs_shader_has_feedback(scene->cli->shader)))
        roughness = 0;
    double shrink = exp2(fmax(roughness - 1, 0) / 4);
    bool is_plot = view_is_plot(mode); // which keeps its text sharp
    picture->width = is_plot ? request->width : (int)ceil(request->width / shrink);
    picture->height = is_plot ? request->height : (int)ceil(request->height / shrink);
    picture->mode = mode;
    picture->finished = roughness == 0;
    picture->time = request->time;
    picture->framings = request->framings;
    size_t size = 4 * (size_t)request->width * (size_t)request->height;
    if (size > picture->capacity) {
        free(picture->rgba);
        picture->rgba = malloc(size);
        picture->capacity = picture->rgba ? size : 0;
        if (!picture->rgba)
            return cli_fail_memory(scene->cli);
    }
    CLI_TRY(set_clocks(scene));
    if (mode == VIEW_SHADER)
        return draw_shader(scene, picture);
    CLI_TRY(set_uniform(scene, "iResolution", (double[]){request->width, request->height, 1}, 3));
    CLI_TRY(set_mouse(scene, request->width, request->height));
    return is_plot ? draw_plot(scene, shrink, picture) : draw_lit(scene, picture);
}

zs_status view_scene_draw(view_scene *scene, int roughness, view_picture *picture)
{
    zs_status status = draw(scene, roughness, picture);
    if (status != ZS_OK && status != ZS_CANCELLED && !scene->status.fault.message[0])
        scene->status.fault = scene->cli->error;
    return status;
}
