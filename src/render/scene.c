#include "render/scene.h"

#include "base/error.h"
#include "base/memory.h"
#include "render/cells.h"

#include <string.h>

enum {
    REGION = 4 * ZS_TILE,
    MAX_MARCHED_OPERATIONS = 300, // past this, reading the grid is quicker than the field
};

static size_t squares_along(int pixels, int side)
{
    return (size_t)((pixels + side - 1) / side);
}

zs_status zs_scene_init(zs_scene *scene, const zs_field *field, const zs_render_options *options,
                        zs_error *error)
{
    *scene = (zs_scene){.field = field,
                        .options = options,
                        .tile_count =
                            squares_along(options->width, ZS_TILE) * squares_along(options->height, ZS_TILE)};
    ZS_TRY(zs_stage_set(field, options, &scene->stage, error));
    zs_extent cut = {.level = scene->stage.level};
    memcpy(cut.bounds.min, scene->stage.studio.low, sizeof cut.bounds.min);
    memcpy(cut.bounds.max, scene->stage.studio.high, sizeof cut.bounds.max);
    // A flat mask that does not zoom out lies within the box.
    const bool within = zs_scene_is_flat_mask(scene) && options->camera.zoom >= 1;
    return zs_field_solid(field, &cut, !within, &scene->solid, error);
}

bool zs_scene_is_flat_mask(const zs_scene *scene)
{
    return scene->options->mode == ZS_RENDER_MASK && scene->options->camera.view == ZS_VIEW_FRONT &&
           zs_field_is_2d(scene->field);
}

static zs_status prune_region(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const zs_scene *scene = user;
    const zs_rays *rays = &scene->stage.rays;
    size_t across = squares_along(scene->options->width, REGION);
    zs_cells cells = {(int)(index % across) * REGION,
                      (int)(index / across) * REGION,
                      0,
                      REGION,
                      (int)rays->steps / ZS_BATCH + 1,
                      true,
                      0};
    zs_verdict verdict;
    uint64_t open;
    ZS_TRY(zs_cells_bound(&cells, rays, scene->depths, scene->solid, worker, ZS_KEEP_SIGN, &verdict, &open,
                          error));
    // The cleared cells count too, since the program must stay positive in them.
    zs_status status =
        open ? zs_verdict_prune(&verdict, worker, UINT64_MAX, &scene->regions[index], error) : ZS_OK;
    zs_verdict_release(&verdict, worker);
    return status;
}

// Marching the field gives the crispest shadows, but only if it is a distance, and a cheap one.
static zs_status prepare_light(zs_scene *scene, zs_error *error)
{
    const zs_render_options *options = scene->options;
    const zs_function *function = zs_program_function(scene->solid);
    if (options->mode != ZS_RENDER_LIT ||
        (scene->stage.like_distance && function->count <= MAX_MARCHED_OPERATIONS && !function->has_loops))
        return ZS_OK;
    ZS_TRY(zs_clearance_bake(scene->field->context, scene->solid, &scene->stage.report.extent.bounds,
                             ZS_MIN(options->width, options->height), &scene->clearance, error));
    scene->stage.studio.grain = scene->clearance.grid.spacing;
    scene->stage.studio.distance_scale = 1;
    return ZS_OK;
}

zs_status zs_scene_prepare_rays(zs_scene *scene, zs_error *error)
{
    size_t depth_count = (size_t)scene->stage.rays.steps + 5;
    size_t region_count =
        squares_along(scene->options->width, REGION) * squares_along(scene->options->height, REGION);
    scene->depths = calloc(depth_count, sizeof *scene->depths);
    scene->regions = calloc(region_count, sizeof(zs_program *));
    if (!scene->depths || !scene->regions)
        return zs_fail_memory(error);
    scene->region_count = region_count;
    for (size_t step = 0; step < depth_count; step++)
        scene->depths[step] = zs_rays_depth(&scene->stage.rays, (double)step);
    ZS_TRY(zs_context_run(scene->field->context, NULL, region_count, prune_region, scene, error));
    return prepare_light(scene, error);
}

void zs_scene_free(zs_scene *scene)
{
    for (size_t i = 0; i < scene->region_count; i++)
        zs_program_release(scene->regions[i]);
    zs_program_release(scene->solid);
    free(scene->regions);
    free(scene->depths);
    free(scene->clearance.words);
}

zs_patch zs_scene_patch(const zs_scene *scene, size_t tile)
{
    const int width = scene->options->width, height = scene->options->height;
    const size_t across = squares_along(width, ZS_TILE);
    const int x = (int)(tile % across) * ZS_TILE, y = (int)(tile / across) * ZS_TILE;
    return (zs_patch){
        x, y, ZS_MIN(ZS_TILE, width - x), ZS_MIN(ZS_TILE, height - y),
        scene->regions[(size_t)(y / REGION) * squares_along(width, REGION) + (size_t)(x / REGION)]};
}

zs_settings zs_scene_settings(const zs_scene *scene)
{
    return (zs_settings){scene->stage.rays,
                         scene->stage.studio,
                         {(float)scene->options->width, (float)scene->options->height},
                         scene->clearance.grid,
                         scene->field->level + scene->stage.level};
}
