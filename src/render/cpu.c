// A pass on the CPU: each tile's rays are laid out, traced, shaded and stored.
#include "base/error.h"
#include "base/memory.h"
#include "render/kernel.h"
#include "render/passes.h"
#include "render/tile.h"

#include <pthread.h>
#include <string.h>

enum { CLIFF_BATCH = 256 };

typedef struct tile_scratch {
    zs_tile *tile;
    float *rows; // a tile's results in the picture's order
} tile_scratch;

struct zs_cpu_renderer {
    const zs_scene *scene;
    zs_program *shade;
    pthread_mutex_t cliff_lock;
    zs_program *cliff; // few fields need it
    tile_scratch *scratch;
    int thread_count;

    const zs_canvas *canvas;
    zs_tiles which;
};

zs_status zs_cpu_renderer_create(const zs_scene *scene, zs_cpu_renderer **renderer, zs_error *error)
{
    zs_cpu_renderer *r = *renderer = malloc(sizeof *r);
    if (!r)
        return zs_fail_memory(error);
    *r = (zs_cpu_renderer){.scene = scene,
                           .cliff_lock = PTHREAD_MUTEX_INITIALIZER,
                           .thread_count = zs_pool_size(zs_context_pool(scene->field->context))};
    r->scratch = calloc((size_t)r->thread_count, sizeof *r->scratch);
    if (!r->scratch)
        return zs_fail_memory(error);
    return scene->options->mode == ZS_RENDER_LIT ? zs_kernel_program(scene, ZS_KERNEL_SHADE, &r->shade, error)
                                                 : ZS_OK;
}

void zs_cpu_renderer_destroy(zs_cpu_renderer *r)
{
    if (!r)
        return;
    for (int i = 0; r->scratch && i < r->thread_count; i++) {
        free(r->scratch[i].tile);
        free(r->scratch[i].rows);
    }
    zs_program_release(r->shade);
    zs_program_release(r->cliff);
    free(r->scratch);
    free(r);
}

static int column_x(int column)
{
    return column / 16 % 4 * 16 + column % 4 * ZS_COLUMN;
}

static int column_y(int column)
{
    return column / 64 * 16 + column / 4 % 4 * ZS_COLUMN;
}

// One packet a column, through the pixels' centres.
ZS_VECTORIZED static void lay_out_centres(zs_tile *tile, int width, int height)
{
    float *restrict u = tile->u, *restrict v = tile->v;
    for (int column = 0; column < ZS_COLUMNS * ZS_COLUMNS; column++) {
        int x = column_x(column), y = column_y(column);
        uint32_t going = 0;
#pragma GCC unroll 1
        for (int i = 0; i < ZS_PACKET; i++) {
            u[column * ZS_PACKET + i] = (float)(tile->x + x + (i & 3)) + 0.5f;
            v[column * ZS_PACKET + i] = (float)(tile->y + y + (i >> 2)) + 0.5f;
            going |= (uint32_t)((x + (i & 3) < width) & (y + (i >> 2) < height)) << i;
        }
        tile->going[column] = (uint16_t)going;
        tile->first_packet[column + 1] = (uint16_t)(column + 1);
    }
}

// Lays out the rays of the edge pixels or, given their results, stores them: both go in the same order.
static void visit_edges(const zs_canvas *canvas, zs_tile *tile, int width, int height,
                        const zs_ray_results *results)
{
    size_t ray = 0;
    for (int column = 0; column < ZS_COLUMNS * ZS_COLUMNS; column++) {
        for (int i = 0; i < ZS_COLUMN * ZS_COLUMN; i++) {
            int x = column_x(column) + i % ZS_COLUMN, y = column_y(column) + i / ZS_COLUMN;
            size_t pixel =
                (size_t)(tile->y + y) * (size_t)canvas->scene->options->width + (size_t)(tile->x + x);
            if (x >= width || y >= height || !canvas->edges[pixel])
                continue;
            if (results)
                zs_canvas_store(canvas, pixel, 1, results, ray);
            for (int k = 0; k < canvas->samples; k++, ray++) {
                tile->u[ray] = (float)(tile->x + x) + canvas->offsets[0][k];
                tile->v[ray] = (float)(tile->y + y) + canvas->offsets[1][k];
                tile->going[ray / ZS_PACKET] = (uint16_t)((2u << ray % ZS_PACKET) - 1);
            }
        }
        for (; ray % ZS_PACKET; ray++) {
            tile->u[ray] = tile->u[ray - 1];
            tile->v[ray] = tile->v[ray - 1];
        }
        tile->first_packet[column + 1] = (uint16_t)(ray / ZS_PACKET);
    }
}

static zs_status mend_cliffs(zs_cpu_renderer *r, zs_tile *tile, zs_worker *worker, zs_error *error)
{
    pthread_mutex_lock(&r->cliff_lock);
    zs_status status = r->cliff ? ZS_OK : zs_kernel_program(r->scene, ZS_KERNEL_CLIFF, &r->cliff, error);
    pthread_mutex_unlock(&r->cliff_lock);
    for (size_t first = 0; first < tile->cliff_count && status == ZS_OK; first += CLIFF_BATCH) {
        const uint32_t *rays = tile->cliffs + first;
        size_t count = ZS_MIN(CLIFF_BATCH, tile->cliff_count - first);
        float hits[CLIFF_BATCH][3], normals[CLIFF_BATCH][3];
        for (size_t i = 0; i < count; i++)
            memcpy(hits[i], (float[]){tile->u[rays[i]], tile->v[rays[i]], tile->depth[rays[i]]},
                   sizeof hits[i]);
        status = zs_program_run_rows(r->cliff, worker, hits[0], normals[0], count, error);
        for (size_t i = 0; i < 3 * count && status == ZS_OK; i++)
            tile->gradient[i % 3][rays[i / 3]] = normals[i / 3][i % 3];
    }
    return status;
}

static void store_centres(const zs_canvas *canvas, const tile_scratch *scratch, int width, int height,
                          const zs_ray_results *results)
{
    const zs_tile *tile = scratch->tile;
    const size_t area = (size_t)ZS_TILE * ZS_TILE;
    zs_ray_results rows = {.stride = 1};
    for (size_t k = 0; k < 4; k++) {
        float *to = scratch->rows + k * area;
        rows.channels[k] = to;
        for (int column = 0; column < ZS_COLUMNS * ZS_COLUMNS && (k == 0 || tile->wants_gradient); column++)
            for (int y = 0; y < ZS_COLUMN; y++)
                memcpy(to + (column_y(column) + y) * ZS_TILE + column_x(column),
                       results->channels[k] + column * ZS_PACKET + y * ZS_COLUMN, ZS_COLUMN * sizeof *to);
    }
    for (int y = 0; y < height; y++)
        zs_canvas_store(canvas,
                        (size_t)(tile->y + y) * (size_t)canvas->scene->options->width + (size_t)tile->x,
                        (size_t)width, &rows, (size_t)y * ZS_TILE);
}

static zs_status prepare_scratch(const zs_cpu_renderer *r, tile_scratch *scratch, zs_error *error)
{
    const zs_render_options *options = r->scene->options;
    scratch->rows = zs_allocate_aligned((size_t)4 * ZS_TILE * ZS_TILE, sizeof(float));
    zs_tile *tile = scratch->tile = scratch->rows ? zs_tile_create(r->shade ? options->samples : 1) : NULL;
    if (!tile)
        return zs_fail_memory(error);
    tile->rays = &r->scene->stage.rays;
    tile->depths = r->scene->depths;
    tile->faces_cap = zs_scene_faces_cap(r->scene);
    tile->wants_depth = options->mode != ZS_RENDER_MASK;
    tile->wants_gradient = options->mode == ZS_RENDER_LIT || options->mode == ZS_RENDER_NORMALS;
    return ZS_OK;
}

static zs_status render_tile(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    zs_cpu_renderer *r = user;
    const zs_canvas *canvas = r->canvas;
    if (r->which != ZS_TILES_ALL &&
        (index % ZS_TILES_PER_TRIAL == ZS_TILES_PER_TRIAL / 2) != (r->which == ZS_TILES_TRIAL))
        return ZS_OK;
    const zs_tile_patch patch = zs_scene_patch(r->scene, index);
    const int width = patch.width, height = patch.height;
    zs_program *solid = patch.solid;
    if (!zs_canvas_needs_rays(canvas, &patch, solid != NULL))
        return ZS_OK;

    tile_scratch *scratch = &r->scratch[thread];
    if (!scratch->tile)
        ZS_TRY(prepare_scratch(r, scratch, error));
    zs_tile *tile = scratch->tile;
    tile->x = patch.x;
    tile->y = patch.y;
    tile->inset = canvas->edges ? 0 : 0.5f;
    if (canvas->edges)
        visit_edges(canvas, tile, width, height, NULL);
    else
        lay_out_centres(tile, width, height);
    size_t count = (size_t)tile->first_packet[ZS_COLUMNS * ZS_COLUMNS] * ZS_PACKET;
    for (size_t i = 0; i < count; i++)
        tile->depth[i] = -1;
    for (int axis = 0; axis < 3 && tile->wants_gradient; axis++)
        memset(tile->gradient[axis], 0, count * sizeof(float));
    if (solid)
        ZS_TRY(zs_tile_trace(tile, solid, worker, error));
    if (solid && tile->cliff_count)
        ZS_TRY(mend_cliffs(r, tile, worker, error));

    zs_ray_results results = {{tile->depth, tile->gradient[0], tile->gradient[1], tile->gradient[2]}, 1};
    if (r->shade) {
        const float *hits[] = {tile->u,           tile->v,           tile->depth,
                               tile->gradient[0], tile->gradient[1], tile->gradient[2]};
        float *colors[] = {tile->outer_depth, tile->inner_depth, tile->outer_value,
                           tile->inner_value}; // free by now
        ZS_TRY(zs_program_run(r->shade, worker, hits, colors, count, error));
        results = (zs_ray_results){{colors[0], colors[1], colors[2], colors[3]}, 1};
    }
    if (canvas->edges)
        visit_edges(canvas, tile, width, height, &results);
    else
        store_centres(canvas, scratch, width, height, &results);
    return ZS_OK;
}

zs_status zs_pass_on_cpu(zs_cpu_renderer *renderer, const zs_canvas *canvas, zs_tiles which,
                         const char *stage, zs_error *error)
{
    renderer->canvas = canvas;
    renderer->which = which;
    return zs_context_run(renderer->scene->field->context, stage, renderer->scene->tile_count, render_tile,
                          renderer, error);
}
