// zeroset's side of the benchmark, through the C API.
//
//     bench_engine JOB MODEL SIZE THREADS SECONDS OUT [POINTS]
//
// runs a job in the cube from -1 to 1 as often as fits in SECONDS, prints the best time, and writes the
// result to OUT as raw floats. JOB is values, gradients (both at the raw POINTS), mask or geometry, with
// -avx2, -interpreted or -gpu after it for another back end. On the CPU, each picture starts with nothing
// cached.
#include "base/clock.h"
#include "base/memory.h"
#include "formats/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zeroset/render.h>

static zs_error error;

static void need(bool holds)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(2);
}

typedef struct job {
    const char *name, *model;
    int size;
    zs_context_options options;
    zs_context *context;
    zs_field *field;
    float *points, *results;
    size_t point_count, result_count;
} job;

static bool is(const job *j, const char *part)
{
    return strstr(j->name, part) != NULL;
}

static void unload(job *j)
{
    zs_field_destroy(j->field);
    zs_context_destroy(j->context);
}

static void load(job *j)
{
    need(zs_context_create(&j->options, &j->context, &error) == ZS_OK);
    need(zs_field_load(j->context, j->model, NULL, &j->field, &error) == ZS_OK);
}

static zs_status draw(job *j)
{
    const zs_extent extent = {.bounds = {{-1, -1, -1}, {1, 1, 1}}, .kind = ZS_BOUNDS_GIVEN};
    const size_t pixels = (size_t)j->size * (size_t)j->size;
    zs_render_options options = zs_render_defaults();
    options.width = options.height = j->size;
    options.camera.view = ZS_VIEW_FRONT;
    options.extent = &extent;
    options.mode = is(j, "mask") ? ZS_RENDER_MASK : ZS_RENDER_NORMALS;
    // The peer allocates its picture on the clock, so we do too.
    j->result_count = is(j, "mask") ? pixels : 4 * pixels;
    j->results = malloc(j->result_count * sizeof(float));
    need(j->results);
    options.depth = is(j, "mask") ? NULL : j->results;
    return zs_render_floats(j->field, &options, j->results + (options.depth ? pixels : 0), NULL, &error);
}

static double time_once(job *j)
{
    if (!j->points) {
        free(j->results);
        if (j->options.device == ZS_DEVICE_CPU) {
            unload(j);
            load(j);
        }
    }
    double start = zs_seconds();
    zs_status status = !j->points ? draw(j)
                                  : (is(j, "values") ? zs_field_values : zs_field_gradients)(
                                        j->field, j->points, j->point_count, j->results, &error);
    double seconds = zs_seconds() - start;
    need(status == ZS_OK);
    return seconds;
}

int main(int count, char **words)
{
    if (count < 7)
        return 2;
    job j = {.name = words[1],
             .model = words[2],
             .size = (int)strtol(words[3], NULL, 10),
             .options = zs_context_defaults()};
    j.options.threads = (int)strtol(words[4], NULL, 10);
    j.options.device = is(&j, "-gpu") ? ZS_DEVICE_GPU : ZS_DEVICE_CPU;
    j.options.simd = is(&j, "-avx2") ? ZS_SIMD_AVX2 : j.options.simd;
    j.options.native = is(&j, "-interpreted") ? ZS_NATIVE_NEVER : j.options.native;
    if (count > 7) {
        char *bytes;
        need(zs_file_read(words[7], &bytes, &j.point_count, &error) == ZS_OK);
        j.points = (float *)bytes;
        j.point_count /= 3 * sizeof(float);
        j.result_count = j.point_count * (is(&j, "values") ? 1 : 4);
        j.results = calloc(j.result_count, sizeof(float));
        need(j.results);
    }
    load(&j);
    // The GPU's first run compiles its shader, which the peer too does off the clock.
    double first = time_once(&j), best = first,
           end = zs_seconds() + strtod(words[5], NULL) - (is(&j, "-gpu") ? 0 : first);
    while (zs_seconds() < end)
        best = fmin(best, time_once(&j));
    printf("%g %g\n", best, first);

    FILE *out = fopen(words[6], "wb");
    need(out && fwrite(j.results, sizeof(float), j.result_count, out) == j.result_count && fclose(out) == 0);
    unload(&j);
    free(j.points);
    free(j.results);
    return 0;
}
