#include "render/canvas.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

#include <endian.h>

enum { EDGE_CONTRAST = 9, EDGE_ROWS = 32 };

// One ray in each row and column of the pixel, on a lattice whose stride is near the golden section.
void zs_canvas_begin_pass(zs_canvas *canvas, int samples, const uint8_t *edges)
{
    static const int strides[ZS_RENDER_MAX_SAMPLES + 1] = {0, 1, 1, 1, 0, 2, 5, 3, 3, 4, 3, 4, 5, 5, 3, 4, 7};
    static const int four[] = {1, 3, 0, 2}; // no lattice of four avoids the diagonal
    canvas->samples = samples;
    canvas->edges = edges;
    for (int i = 0; i < samples; i++) {
        canvas->offsets[0][i] = ((float)i + 0.5f) / (float)samples;
        canvas->offsets[1][i] =
            ((float)(samples == 4 ? four[i] : (i * strides[samples] + 1) % samples) + 0.5f) / (float)samples;
    }
}

static inline uint32_t to_byte(float value)
{
    value = value > 0 ? value : 0;
    return (uint32_t)(int32_t)((value < 1 ? value : 1) * 255 + 0.5f);
}

static inline void put(uint8_t *pixel, float red, float green, float blue, float alpha)
{
    uint32_t word = htole32(to_byte(red) | to_byte(green) << 8 | to_byte(blue) << 16 | to_byte(alpha) << 24);
    memcpy(pixel, &word, sizeof word);
}

// Colours are averaged as light, for which their squares stand in.
static void store_average(uint8_t *pixel, const float *const in[4], size_t stride, int samples)
{
    float light[3] = {0}, coverage = 0;
    for (size_t at = 0; at < (size_t)samples * stride; at += stride) {
        float alpha = in[3][at];
        for (int k = 0; k < 3 && alpha > 0; k++)
            light[k] += in[k][at] * in[k][at] / alpha;
        coverage += alpha;
    }
    put(pixel, sqrtf(light[0] / coverage), sqrtf(light[1] / coverage), sqrtf(light[2] / coverage),
        coverage / (float)samples);
}

static inline __attribute__((always_inline)) void
store_run(const zs_canvas *canvas, size_t pixel, size_t count, const float *const in[4], size_t stride)
{
    const float *restrict depths = in[0], *restrict xs = in[1], *restrict ys = in[2], *restrict zs = in[3];
    const zs_scene *scene = canvas->scene;
    const zs_rays *rays = &scene->stage.rays;
    const zs_render_mode mode = scene->options->mode;
    const float missed_alpha = scene->options->transparent ? 0 : 1;
    uint8_t *restrict rgba = canvas->rgba ? canvas->rgba + 4 * pixel : NULL;
    float *restrict floats =
        canvas->floats ? canvas->floats + pixel * (mode == ZS_RENDER_NORMALS ? 3 : 1) : NULL;

#define EACH_RAY for (size_t i = 0, at = 0; i < count; i++, at += stride)
    if (mode == ZS_RENDER_LIT && rgba) {
        const float *red = depths, *green = xs, *blue = ys, *alpha = zs;
        EACH_RAY put(rgba + 4 * i, red[at] / alpha[at], green[at] / alpha[at], blue[at] / alpha[at],
                     alpha[at]);
    } else if (mode == ZS_RENDER_NORMALS && floats) {
        EACH_RAY
        {
            float scale =
                depths[at] < 0 ? NAN : 1 / sqrtf(xs[at] * xs[at] + ys[at] * ys[at] + zs[at] * zs[at]);
            floats[3 * i] = xs[at] * scale;
            floats[3 * i + 1] = ys[at] * scale;
            floats[3 * i + 2] = zs[at] * scale;
        }
    } else if (mode == ZS_RENDER_NORMALS && rgba) {
        EACH_RAY
        {
            float scale =
                depths[at] < 0 ? NAN : 0.5f / sqrtf(xs[at] * xs[at] + ys[at] * ys[at] + zs[at] * zs[at]);
            put(rgba + 4 * i, 0.5f + xs[at] * scale, 0.5f + ys[at] * scale, 0.5f + zs[at] * scale,
                depths[at] < 0 ? missed_alpha : 1);
        }
    } else if (floats && mode == ZS_RENDER_MASK) {
        EACH_RAY floats[i] = depths[at] < 0 ? 0 : 1;
    } else if (rgba) {
        // The far end stays brighter than a miss.
        const float near = rays->near,
                    fall = mode == ZS_RENDER_MASK ? 0 : 0.9f / (zs_rays_depth(rays, rays->steps) - near);
        EACH_RAY
        {
            float grey = depths[at] < 0 ? 0 : 1 - fall * (depths[at] - near);
            put(rgba + 4 * i, grey, grey, grey, depths[at] < 0 ? missed_alpha : 1);
        }
    }
    if (canvas->depth) {
        float *restrict heights = canvas->depth + pixel;
        const float start =
            (float)zs_vec3_dot(zs_vec3_load(rays->origin), zs_vec3_load(scene->stage.studio.back));
        EACH_RAY heights[i] = depths[at] < 0 ? NAN : start - depths[at];
    }
}

ZS_VECTORIZED static void store_single(const zs_canvas *canvas, size_t pixel, size_t count,
                                       const float *const in[4], size_t stride)
{
    if (stride == 1)
        store_run(canvas, pixel, count, in, 1);
    else
        store_run(canvas, pixel, count, in, 4);
}

void zs_canvas_store(const zs_canvas *canvas, size_t pixel, size_t count, const zs_ray_results *results,
                     size_t first_ray)
{
    for (size_t i = 0; i < (canvas->samples == 1 ? 1 : count); i++) {
        const float *in[4];
        for (int k = 0; k < 4; k++)
            in[k] = results->channels[k] + (first_ray + i * (size_t)canvas->samples) * results->stride;
        if (canvas->samples == 1)
            store_single(canvas, pixel, count, in, results->stride);
        else
            store_average(canvas->rgba + 4 * (pixel + i), in, results->stride, canvas->samples);
    }
}

ZS_VECTORIZED static void fill_words(void *first, size_t row_words, size_t width, size_t height,
                                     uint32_t word)
{
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            memcpy((char *)first + (y * row_words + x) * sizeof word, &word, sizeof word);
}

static uint32_t plain_word(const zs_canvas *canvas, bool hit)
{
    const zs_render_options *options = canvas->scene->options;
    if (canvas->floats)
        return zs_float_bits(options->mode == ZS_RENDER_MASK ? (float)hit : NAN);
    return htole32(hit ? UINT32_MAX : options->transparent ? 0 : 0xff000000u);
}

static size_t words_of_a_pixel(const zs_canvas *canvas)
{
    return canvas->floats && canvas->scene->options->mode == ZS_RENDER_NORMALS ? 3 : 1;
}

static char *word_at(const zs_canvas *canvas, size_t x, int y, size_t row_words)
{
    return (canvas->rgba ? (char *)canvas->rgba : (char *)canvas->floats) +
           ((size_t)y * row_words + x) * sizeof(uint32_t);
}

void zs_canvas_fill(const zs_canvas *canvas, int x, int y, int width, int height, bool hit)
{
    const zs_render_options *options = canvas->scene->options;
    const size_t words = words_of_a_pixel(canvas), row_words = (size_t)options->width * words;
    fill_words(word_at(canvas, (size_t)x * words, y, row_words), row_words, (size_t)width * words,
               (size_t)height, plain_word(canvas, hit));
    if (canvas->depth && canvas->depth != canvas->floats)
        fill_words(canvas->depth + (size_t)y * (size_t)options->width + x, (size_t)options->width,
                   (size_t)width, (size_t)height, zs_float_bits(NAN));
}

static void repeat_row(char *first, size_t row_bytes, size_t bytes, int rows)
{
    for (int y = 1; y < rows; y++)
        memcpy(first + (size_t)y * row_bytes, first, bytes);
}

static void store_cap(const zs_canvas *canvas, const zs_tile_patch *patch)
{
    const zs_scene *scene = canvas->scene;
    const size_t width = (size_t)scene->options->width, pixel = (size_t)patch->y * width + (size_t)patch->x,
                 words = words_of_a_pixel(canvas);
    float hits[4][ZS_TILE];
    for (int k = 0; k < 4; k++)
        for (int x = 0; x < ZS_TILE; x++)
            hits[k][x] = k ? scene->stage.studio.back[k - 1] : scene->stage.rays.step / 2;
    zs_canvas_store(canvas, pixel, (size_t)patch->width,
                    &(zs_ray_results){{hits[0], hits[1], hits[2], hits[3]}, 1}, 0);
    repeat_row(word_at(canvas, pixel * words, 0, 0), width * words * sizeof(float),
               (size_t)patch->width * words * sizeof(float), patch->height);
    if (canvas->depth && canvas->depth != canvas->floats)
        repeat_row((char *)(canvas->depth + pixel), width * sizeof(float),
                   (size_t)patch->width * sizeof(float), patch->height);
}

bool zs_canvas_needs_rays(const zs_canvas *canvas, const zs_tile_patch *patch, bool may_hit)
{
    const zs_render_options *options = canvas->scene->options;
    if (patch->capped) {
        store_cap(canvas, patch);
        return false;
    }
    if (!may_hit && options->mode != ZS_RENDER_LIT) {
        zs_canvas_fill(canvas, patch->x, patch->y, patch->width, patch->height, false);
        return false;
    }
    for (int y = patch->y; canvas->edges && y < patch->y + patch->height; y++)
        if (memchr(canvas->edges + (size_t)y * (size_t)options->width + patch->x, 1, (size_t)patch->width))
            return true;
    return !canvas->edges;
}

ZS_VECTORIZED static void store_signs(char *restrict first, size_t row_words, int width, int height,
                                      const float *values, int pitch, uint32_t hit, uint32_t miss)
{
    for (int y = 0; y < height; y++, first += row_words * sizeof hit, values += pitch)
        for (int x = 0; x < width; x++)
            memcpy(first + (size_t)x * sizeof hit, &(uint32_t){values[x] < 0 ? hit : miss}, sizeof hit);
}

void zs_canvas_store_signs(const zs_canvas *canvas, int x, int y, int width, int height, const float *values,
                           int pitch)
{
    const size_t row_words = (size_t)canvas->scene->options->width;
    store_signs(word_at(canvas, (size_t)x, y, row_words), row_words, width, height, values, pitch,
                plain_word(canvas, true), plain_word(canvas, false));
}

typedef struct edge_search {
    const uint8_t *rgba;
    uint8_t *edges;
    size_t width, height;
} edge_search;

// Second differences, so that smooth shading is no edge.
ZS_VECTORIZED static void mark_row(const uint8_t *row, const uint8_t *above, const uint8_t *below,
                                   size_t width, uint8_t *restrict edges)
{
    enum { RUN = 256 };
    for (size_t first = 1; first + 1 < width; first += RUN) {
        const size_t count = ZS_MIN(RUN, width - 1 - first);
        uint8_t bent[4 * RUN];
        for (size_t i = 0, at = 4 * first; i < 4 * count; i++, at++) {
            int16_t across = (int16_t)(2 * row[at] - row[at - 4] - row[at + 4]),
                    down = (int16_t)(2 * row[at] - above[at] - below[at]);
            bent[i] = (ZS_MAX(across, down) > EDGE_CONTRAST) | (ZS_MIN(across, down) < -EDGE_CONTRAST);
        }
        for (size_t x = 0; x < count; x++) {
            uint32_t channels;
            memcpy(&channels, bent + 4 * x, sizeof channels);
            edges[first + x] = channels != 0;
        }
    }
    edges[0] = edges[width - 1] = 1;
}

static zs_status mark_rows(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const edge_search *search = user;
    const size_t pitch = 4 * search->width;
    for (size_t y = index * EDGE_ROWS; y < ZS_MIN((index + 1) * EDGE_ROWS, search->height); y++) {
        const uint8_t *row = search->rgba + y * pitch;
        mark_row(row, y ? row - pitch : row, y + 1 < search->height ? row + pitch : row, search->width,
                 search->edges + y * search->width);
    }
    return ZS_OK;
}

zs_status zs_canvas_find_edges(const zs_canvas *canvas, uint8_t **edges, zs_error *error)
{
    const zs_render_options *options = canvas->scene->options;
    edge_search search = {canvas->rgba, NULL, (size_t)options->width, (size_t)options->height};
    *edges = search.edges = malloc(search.width * search.height);
    if (!search.edges)
        return zs_fail_memory(error);
    return zs_pool_run(zs_context_pool(canvas->scene->field->context), NULL,
                       (search.height + EDGE_ROWS - 1) / EDGE_ROWS, mark_rows, &search, error);
}
