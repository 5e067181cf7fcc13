// A pass on the CPU: each tile's rays are laid out, traced, shaded and stored.
#include "base/error.h"
#include "base/memory.h"
#include "render/passes.h"
#include "render/tile.h"

#include <pthread.h>
#include <string.h>

enum { REGION = 4 * ZS_TILE, CLIFF_BATCH = 256 };

typedef struct tile_scratch {
    zs_tile *tile;
    float *rows; // a tile's results in the picture's order
} tile_scratch;

struct zs_cpu_renderer {
    const zs_scene *scene;
    float *depths;
    zs_program *solid, *shade;
    zs_program **regions; // the solid pruned to each square of tiles; NULL where it is empty
    size_t regions_across, region_count, tiles_across, tile_count;
    pthread_mutex_t cliff_lock;
    zs_program *cliff; // few fields need it
    tile_scratch *scratch;
    int thread_count;

    const zs_canvas *canvas;
    zs_tiles which;
};

zs_status zs_scene_solid(const zs_scene *scene, zs_program **solid, zs_error *error)
{
    zs_extent cut = {.level = scene->stage.level};
    memcpy(cut.bounds.min, scene->stage.studio.low, sizeof cut.bounds.min);
    memcpy(cut.bounds.max, scene->stage.studio.high, sizeof cut.bounds.max);
    return zs_field_solid(scene->field, &cut, true, solid, error);
}

static zs_status prepare_part(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    zs_cpu_renderer *r = user;
    if (index-- == 0)
        return r->scene->options->mode == ZS_RENDER_LIT
                   ? zs_kernel_program(r->scene, ZS_KERNEL_SHADE, &r->shade, error)
                   : ZS_OK;
    return zs_frustum_prune(&r->scene->stage.rays, r->depths, (int)(index % r->regions_across) * REGION,
                            (int)(index / r->regions_across) * REGION, REGION, r->solid, worker,
                            &r->regions[index], error);
}

static size_t squares_along(int pixels, int side)
{
    return (size_t)((pixels + side - 1) / side);
}

zs_status zs_cpu_renderer_create(const zs_scene *scene, zs_cpu_renderer **renderer, zs_error *error)
{
    const zs_render_options *options = scene->options;
    zs_context *context = scene->field->context;
    zs_cpu_renderer *r = *renderer = malloc(sizeof *r);
    if (!r)
        return zs_fail_memory(error);
    *r = (zs_cpu_renderer){.scene = scene,
                           .cliff_lock = PTHREAD_MUTEX_INITIALIZER,
                           .thread_count = zs_pool_size(zs_context_pool(context)),
                           .regions_across = squares_along(options->width, REGION),
                           .tiles_across = squares_along(options->width, ZS_TILE)};
    r->region_count = r->regions_across * squares_along(options->height, REGION);
    r->tile_count = r->tiles_across * squares_along(options->height, ZS_TILE);
    size_t depth_count = (size_t)scene->stage.rays.steps + 1 + ZS_COLUMN;
    r->depths = calloc(depth_count, sizeof *r->depths);
    r->regions = calloc(r->region_count, sizeof(zs_program *));
    r->scratch = calloc((size_t)r->thread_count, sizeof *r->scratch);
    if (!r->depths || !r->regions || !r->scratch)
        return zs_fail_memory(error);
    for (size_t step = 0; step < depth_count; step++)
        r->depths[step] = zs_rays_depth(&scene->stage.rays, (double)step);
    ZS_TRY(zs_scene_solid(scene, &r->solid, error));
    return zs_context_run(context, NULL, 1 + r->region_count, prepare_part, r, error);
}

void zs_cpu_renderer_destroy(zs_cpu_renderer *r)
{
    if (!r)
        return;
    for (size_t i = 0; r->regions && i < r->region_count; i++)
        zs_program_release(r->regions[i]);
    for (int i = 0; r->scratch && i < r->thread_count; i++) {
        free(r->scratch[i].tile);
        free(r->scratch[i].rows);
    }
    zs_program_release(r->solid);
    zs_program_release(r->shade);
    zs_program_release(r->cliff);
    free(r->regions);
    free(r->scratch);
    free(r->depths);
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

static bool has_edges(const zs_canvas *canvas, int x, int y, int width, int height)
{
    for (int row = y; row < y + height; row++)
        if (memchr(canvas->edges + (size_t)row * (size_t)canvas->scene->options->width + x, 1, (size_t)width))
            return true;
    return false;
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
    tile->depths = r->depths;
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
    const int x = (int)(index % r->tiles_across) * ZS_TILE, y = (int)(index / r->tiles_across) * ZS_TILE;
    const int width = ZS_MIN(ZS_TILE, r->scene->options->width - x),
              height = ZS_MIN(ZS_TILE, r->scene->options->height - y);
    zs_program *solid = r->regions[(size_t)(y / REGION) * r->regions_across + (size_t)(x / REGION)];
    if (!solid && !r->shade)
        zs_canvas_fill(canvas, x, y, width, height, false);
    if ((!solid && !r->shade) || (canvas->edges && !has_edges(canvas, x, y, width, height)))
        return ZS_OK;

    tile_scratch *scratch = &r->scratch[thread];
    if (!scratch->tile)
        ZS_TRY(prepare_scratch(r, scratch, error));
    zs_tile *tile = scratch->tile;
    tile->x = x;
    tile->y = y;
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
    return zs_context_run(renderer->scene->field->context, stage, renderer->tile_count, render_tile, renderer,
                          error);
}
