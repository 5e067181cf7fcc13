// A pass on the GPU: one invocation for each ray, which skips space by intervals of its own.
#include "base/error.h"
#include "base/memory.h"
#include "render/passes.h"

enum { BAND_RAYS = 1 << 20, TASK_PIXELS = 1 << 14 };

// Rays that go to the GPU together.
typedef struct band {
    const zs_canvas *canvas;
    uint32_t *pixels;
    float *rays, *results;
    size_t count; // of pixels
} band;

// Returns the pixel at which the next band begins.
static size_t fill_band(band *b, size_t pixel, size_t end)
{
    const zs_canvas *canvas = b->canvas;
    const size_t width = (size_t)canvas->scene->options->width, room = BAND_RAYS / (size_t)canvas->samples;
    float *ray = b->rays;
    b->count = 0;
    for (size_t x = pixel % width, y = pixel / width; pixel < end && b->count < room; pixel++) {
        if (!canvas->edges || canvas->edges[pixel]) {
            b->pixels[b->count++] = (uint32_t)pixel;
            for (int k = 0; k < canvas->samples; k++) {
                *ray++ = (float)x + canvas->offsets[0][k];
                *ray++ = (float)y + canvas->offsets[1][k];
            }
        }
        y += ++x == width;
        x = x == width ? 0 : x;
    }
    return pixel;
}

static zs_status store_share(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const band *b = user;
    const zs_ray_results results = {{b->results, b->results + 1, b->results + 2, b->results + 3}, 4};
    const size_t first = index * TASK_PIXELS, end = ZS_MIN(b->count, first + TASK_PIXELS),
                 run = b->canvas->edges ? 1 : end - first;
    for (size_t i = first; i < end; i += run)
        zs_canvas_store(b->canvas, b->pixels[i], run, &results, i * (size_t)b->canvas->samples);
    return ZS_OK;
}

static zs_status run_bands(zs_gpu *gpu, zs_gpu_job job, band *b, const char *stage, zs_error *error)
{
    const zs_render_options *options = b->canvas->scene->options;
    const size_t end = (size_t)options->width * (size_t)options->height;
    for (size_t pixel = 0; pixel < end;) {
        pixel = fill_band(b, pixel, end);
        job.count = b->count * (size_t)b->canvas->samples;
        ZS_TRY(zs_gpu_run(gpu, &job, error));
        ZS_TRY(
            zs_pool_run(job.pool, NULL, (b->count + TASK_PIXELS - 1) / TASK_PIXELS, store_share, b, error));
        ZS_TRY(zs_pool_poll(job.pool, stage, (double)pixel / (double)end, error));
    }
    return ZS_OK;
}

zs_status zs_pass_on_gpu(zs_gpu *gpu, const zs_canvas *canvas, const char *stage, zs_error *error)
{
    const zs_scene *scene = canvas->scene;
    zs_function *function;
    uint32_t *uniforms;
    ZS_TRY(zs_kernel_function(scene, scene->options->mode == ZS_RENDER_LIT ? ZS_KERNEL_LIT : ZS_KERNEL_TRACE,
                              &function, &uniforms, error));
    band b = {canvas, malloc(BAND_RAYS * sizeof(uint32_t)), malloc(sizeof(float[BAND_RAYS][2])),
              malloc(sizeof(float[BAND_RAYS][4])), 0};
    zs_gpu_job job = {.function = function,
                      .uniforms = uniforms,
                      .inputs = b.rays,
                      .input_stride = 2,
                      .outputs = b.results,
                      .source = scene->field->source,
                      .pool = zs_context_pool(scene->field->context)};
    zs_status status =
        b.pixels && b.rays && b.results ? run_bands(gpu, job, &b, stage, error) : zs_fail_memory(error);
    free(b.pixels);
    free(b.rays);
    free(b.results);
    free(uniforms);
    zs_function_destroy(function);
    return status;
}
