// The GPU through the C API, with start-up apart. Times include the copies to and from the host's memory.
//
//     bench_gpu field FILE [POINTS]    values at random points, and the lit 1920x1080 picture
//     bench_gpu shader MEDIA FILE...   frames of 3840x2160, with the pictures in the folder MEDIA
#include "backend/context.h"
#include "base/clock.h"
#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>
#include <zeroset/zeroset.h>

enum { WIDTH = 3840, HEIGHT = 2160 };

static zs_error error;

static void need(zs_status status)
{
    if (status == ZS_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(2);
}

static void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return memset(block, 1, size);
}

// Milliseconds since the last call.
static double lap(void)
{
    static double last;
    double before = last;
    last = zs_seconds();
    return 1e3 * (last - before);
}

static void time_field(zs_context *context, const char *path, size_t count)
{
    zs_field *field;
    need(zs_field_load(context, path, NULL, &field, &error));
    float *points = allocate(3 * count * sizeof *points), *values = allocate(count * sizeof *values);
    uint64_t seed = 1;
    for (size_t i = 0; i < 3 * count; i++)
        points[i] = (float)zs_random_between(&seed, -1, 1);
    lap();
    need(zs_field_values(field, points, 1, values, &error));
    printf("%s: compiling %.0f ms", path, lap());
    for (int run = 0; run < 2; run++) {
        need(zs_field_values(field, points, count, values, &error));
        printf(run ? ", then %.0f ms\n" : "; values %.0f ms", lap());
    }

    zs_render_options options = zs_render_defaults();
    options.width = 1920;
    options.height = 1080;
    uint8_t *rgba = allocate((size_t)4 * WIDTH * HEIGHT);
    lap();
    for (int run = 0; run < 2; run++) {
        need(zs_render(field, &options, rgba, NULL, &error));
        printf(run ? ", then %.0f ms\n" : "    lit picture %.0f ms with compiling", lap());
    }
    free(rgba);
    free(values);
    free(points);
    zs_field_destroy(field);
}

static void time_shader(zs_context *context, const char *media, const char *path)
{
    zs_field_options options = zs_field_defaults();
    options.media = media;
    uint8_t *rgba = allocate((size_t)4 * WIDTH * HEIGHT);
    zs_shader *shader;
    lap();
    need(zs_shader_load(context, path, &options, &shader, &error));
    need(zs_shader_render(shader, WIDTH, HEIGHT, rgba, &error));
    printf("%s: first frame %.0f ms with compiling", path, lap());
    double milliseconds = 0;
    int frames = 0;
    while (milliseconds < 1000) {
        frames++;
        need(zs_shader_set_uniform(shader, "iFrame", &(double){frames}, 1, &error));
        need(zs_shader_set_uniform(shader, "iTime", &(double){frames / 60.0}, 1, &error));
        need(zs_shader_render(shader, WIDTH, HEIGHT, rgba, &error));
        milliseconds += lap();
    }
    printf(", then %.1f frames a second\n", 1e3 * frames / milliseconds);
    zs_shader_destroy(shader);
    free(rgba);
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    zs_context_options options = zs_context_defaults();
    options.device = ZS_DEVICE_GPU;
    zs_context *context;
    zs_gpu *gpu;
    lap();
    need(zs_context_create(&options, &context, &error));
    need(zs_context_gpu(context, &gpu, &error));
    printf("%s: opening %.0f ms\n", zs_gpu_name(gpu), lap());
    if (strcmp(words[1], "field") == 0)
        time_field(context, words[2], count > 3 ? (size_t)strtod(words[3], NULL) : 100000000);
    else
        for (int i = 3; i < count; i++)
            time_shader(context, words[2], words[i]);
    lap();
    zs_context_destroy(context);
    printf("closing %.0f ms\n", lap());
    return 0;
}
