// The render API: options, the choice of device, and the passes.
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "render/passes.h"

static const char first_stage[] = "rendering", second_stage[] = "smoothing edges";

zs_render_options zs_render_defaults(void)
{
    return (zs_render_options){
        .width = 1280, .height = 720, .mode = ZS_RENDER_LIT, .camera = zs_usual_camera, .samples = 8};
}

int zs_render_channels(zs_render_mode mode)
{
    return mode == ZS_RENDER_LIT ? 4 : mode == ZS_RENDER_NORMALS ? 3 : 1;
}

static zs_status validate_camera(const zs_camera *camera, zs_error *error)
{
    if ((unsigned)camera->view > ZS_VIEW_ISO)
        return zs_fail(error, ZS_BAD_INPUT, "there is no view number %d", (int)camera->view);
    if (!(camera->fov >= 0.01f && camera->fov <= 170))
        return zs_fail(error, ZS_BAD_INPUT, "a field of view of %g degrees: it must be from 0.01 to 170",
                       (double)camera->fov);
    if (!(camera->zoom >= 1e-3f && camera->zoom <= 1e5f))
        return zs_fail(error, ZS_BAD_INPUT, "a zoom of %g: it must be from 0.001 to 100000",
                       (double)camera->zoom);
    double distance = zs_vec3_length(zs_vec3_sub(zs_vec3_load(camera->eye), zs_vec3_load(camera->target)));
    if (!isfinite(distance + zs_vec3_length(zs_vec3_load(camera->up)) + camera->yaw + camera->pitch))
        return zs_fail(error, ZS_BAD_INPUT, "the camera's position and angles must be finite");
    if (camera->view == ZS_VIEW_CAMERA && distance == 0)
        return zs_fail(error, ZS_BAD_INPUT, "the camera's eye and target are the same point");
    return ZS_OK;
}

zs_status zs_render_validate(const zs_render_options *options, zs_error *error)
{
    if (!options)
        return ZS_OK;
    if (options->width < 1 || options->height < 1 || options->width > ZS_RENDER_MAX_SIDE ||
        options->height > ZS_RENDER_MAX_SIDE || options->width * options->height > ZS_RENDER_MAX_PIXELS)
        return zs_fail(
            error, ZS_BAD_INPUT,
            "a picture of size %dx%d: each side must be from 1 to %d, with at most %d pixels in all",
            options->width, options->height, ZS_RENDER_MAX_SIDE, ZS_RENDER_MAX_PIXELS);
    if ((unsigned)options->mode > ZS_RENDER_MASK)
        return zs_fail(error, ZS_BAD_INPUT, "there is no mode number %d", (int)options->mode);
    if (options->samples < 1 || options->samples > ZS_RENDER_MAX_SAMPLES)
        return zs_fail(error, ZS_BAD_INPUT, "%d samples: the number must be from 1 to %d", options->samples,
                       ZS_RENDER_MAX_SAMPLES);
    if (options->extent)
        ZS_TRY(zs_bounds_validate(&options->extent->bounds, error));
    return validate_camera(&options->camera, error);
}

// Ends with `*gpu` set if the GPU made the pass.
static zs_status first_pass(zs_scene *scene, const zs_canvas *canvas, zs_cpu_renderer **cpu, zs_gpu **gpu,
                            zs_error *error)
{
    zs_context *context = scene->field->context;
    size_t operations = zs_gpu_shader_operations(scene);
    ZS_TRY(zs_context_choose_gpu(context, 0, operations, gpu, error));
    if (!*gpu && zs_scene_is_flat_mask(scene))
        return zs_pass_flat_mask(canvas, first_stage, error);
    ZS_TRY(zs_scene_prepare_rays(scene, error));
    if (*gpu)
        return zs_pass_on_gpu(*gpu, canvas, first_stage, error);

    ZS_TRY(zs_cpu_renderer_create(scene, cpu, error));
    double start = zs_thread_seconds();
    ZS_TRY(zs_pass_on_cpu(*cpu, canvas, ZS_TILES_TRIAL, NULL, error));
    double rest =
        (zs_thread_seconds() - start) * zs_pool_size(zs_context_pool(context)) * (ZS_TILES_PER_TRIAL - 1);
    ZS_TRY(zs_context_choose_gpu(context, rest, operations, gpu, error));
    return *gpu ? zs_pass_on_gpu(*gpu, canvas, first_stage, error)
                : zs_pass_on_cpu(*cpu, canvas, ZS_TILES_REST, first_stage, error);
}

static zs_status render(const zs_field *field, const zs_render_options *options, zs_canvas canvas,
                        zs_render_report *report, zs_error *error)
{
    zs_scene scene;
    ZS_TRY(zs_render_validate(options, error));
    ZS_TRY(zs_scene_init(&scene, field, options, error));
    canvas.scene = &scene;
    canvas.depth = options->mode == ZS_RENDER_DEPTH     ? canvas.floats
                   : options->mode == ZS_RENDER_NORMALS ? options->depth
                                                        : NULL;
    const size_t pixels = (size_t)options->width * (size_t)options->height;
    if (canvas.rgba)
        zs_expect_writes(canvas.rgba, 4 * pixels);
    else
        zs_expect_writes(canvas.floats, pixels * (size_t)zs_render_channels(options->mode) * sizeof(float));
    if (canvas.depth)
        zs_expect_writes(canvas.depth, pixels * sizeof(float));
    zs_cpu_renderer *cpu = NULL;
    zs_gpu *gpu = NULL;
    uint8_t *edges = NULL;
    zs_canvas_begin_pass(&canvas, 1, NULL);
    zs_status status = first_pass(&scene, &canvas, &cpu, &gpu, error);
    if (status == ZS_OK && options->mode == ZS_RENDER_LIT && options->samples > 1)
        status = zs_canvas_find_edges(&canvas, &edges, error);
    if (status == ZS_OK && edges) {
        zs_canvas_begin_pass(&canvas, options->samples, edges);
        status = gpu ? zs_pass_on_gpu(gpu, &canvas, second_stage, error)
                     : zs_pass_on_cpu(cpu, &canvas, ZS_TILES_ALL, second_stage, error);
    }
    free(edges);
    zs_cpu_renderer_destroy(cpu);
    if (report) {
        *report = scene.stage.report;
        report->device = gpu ? ZS_DEVICE_GPU : ZS_DEVICE_CPU;
    }
    zs_scene_free(&scene);
    return status;
}

zs_status zs_render(const zs_field *field, const zs_render_options *options, uint8_t *rgba,
                    zs_render_report *report, zs_error *error)
{
    const zs_render_options defaults = zs_render_defaults();
    return render(field, options ? options : &defaults, (zs_canvas){.rgba = rgba}, report, error);
}

zs_status zs_render_floats(const zs_field *field, const zs_render_options *options, float *pixels,
                           zs_render_report *report, zs_error *error)
{
    const zs_render_options defaults = zs_render_defaults();
    options = options ? options : &defaults;
    if (options->mode != ZS_RENDER_LIT)
        return render(field, options, (zs_canvas){.floats = pixels}, report, error);
    // The bytes take the first quarter of the buffer, and spread out from the end.
    uint8_t *bytes = (uint8_t *)pixels;
    ZS_TRY(zs_render(field, options, bytes, report, error));
    for (size_t i = (size_t)4 * (size_t)options->width * (size_t)options->height; i-- > 0;)
        pixels[i] = (float)bytes[i] / 255;
    return ZS_OK;
}
