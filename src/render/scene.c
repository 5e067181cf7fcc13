#include "render/scene.h"

#include "base/error.h"
#include "base/memory.h"
#include "render/cells.h"

enum {
    DISTRICT = 4 * ZS_TILE,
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
    const zs_extent cut = {.bounds = zs_stage_cut(&scene->stage), .level = scene->stage.level};
    // A flat mask that does not zoom out lies within the box.
    const bool within = zs_scene_is_flat_mask(scene) && options->camera.zoom >= 1;
    return zs_field_solid(field, &cut, !within, &scene->solid, error);
}

bool zs_scene_is_flat_mask(const zs_scene *scene)
{
    return scene->options->mode == ZS_RENDER_MASK && scene->options->camera.view == ZS_VIEW_FRONT &&
           zs_field_is_2d(scene->field);
}

bool zs_scene_faces_cap(const zs_scene *scene)
{
    const zs_render_options *options = scene->options;
    const zs_view view = options->camera.view;
    return options->mode != ZS_RENDER_LIT && options->camera.zoom >= 1 &&
           (view == ZS_VIEW_FRONT || view == ZS_VIEW_TOP || view == ZS_VIEW_SIDE);
}

static zs_status find_caps(const zs_scene *scene, int x, int y, zs_worker *worker, uint16_t *capped,
                           zs_error *error)
{
    zs_verdict verdict;
    uint64_t open;
    ZS_TRY(zs_cells_bound(&(zs_cells){x, y, 0, ZS_TILE, 1, false, 0}, &scene->stage.rays, scene->depths,
                          scene->field->value.program, worker, ZS_KEEP_NOTHING, &verdict, &open, error));
    *capped = (uint16_t)verdict.inside;
    return ZS_OK;
}

static zs_status survey_district(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const zs_scene *scene = user;
    const zs_rays *rays = &scene->stage.rays;
    size_t across = squares_along(scene->options->width, DISTRICT);
    zs_cells cells = {(int)(index % across) * DISTRICT,
                      (int)(index / across) * DISTRICT,
                      0,
                      DISTRICT,
                      (int)rays->steps / ZS_BATCH + 1,
                      true,
                      0};
    zs_district *district = &scene->districts[index];
    if (zs_scene_faces_cap(scene) && scene->stage.level >= 0)
        ZS_TRY(find_caps(scene, cells.x, cells.y, worker, &district->capped, error));
    if (district->capped == UINT16_MAX)
        return ZS_OK;
    zs_verdict verdict;
    uint64_t open;
    ZS_TRY(zs_cells_bound(&cells, rays, scene->depths, scene->solid, worker, ZS_KEEP_SIGN, &verdict, &open,
                          error));
    // The cleared cells count too, since the program must stay positive in them.
    zs_status status = open ? zs_verdict_prune(&verdict, worker, UINT64_MAX, &district->solid, error) : ZS_OK;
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
    ZS_TRY(zs_clearance_find(scene->field, &scene->stage, scene->solid,
                             ZS_MIN(options->width, options->height), &scene->clearance, error));
    scene->stage.studio.grain = scene->clearance.grid.spacing;
    scene->stage.studio.distance_scale = 1;
    return ZS_OK;
}

zs_status zs_scene_prepare_rays(zs_scene *scene, zs_error *error)
{
    size_t depth_count = (size_t)scene->stage.rays.steps + 5;
    size_t district_count =
        squares_along(scene->options->width, DISTRICT) * squares_along(scene->options->height, DISTRICT);
    scene->depths = calloc(depth_count, sizeof *scene->depths);
    scene->districts = calloc(district_count, sizeof(zs_district));
    if (!scene->depths || !scene->districts)
        return zs_fail_memory(error);
    scene->district_count = district_count;
    for (size_t step = 0; step < depth_count; step++)
        scene->depths[step] = zs_rays_depth(&scene->stage.rays, (double)step);
    ZS_TRY(zs_context_run(scene->field->context, NULL, district_count, survey_district, scene, error));
    return prepare_light(scene, error);
}

void zs_scene_free(zs_scene *scene)
{
    for (size_t i = 0; i < scene->district_count; i++)
        zs_program_release(scene->districts[i].solid);
    zs_program_release(scene->solid);
    free(scene->districts);
    free(scene->depths);
    zs_table_release(scene->clearance.table);
}

zs_tile_patch zs_scene_patch(const zs_scene *scene, size_t tile)
{
    const int width = scene->options->width, height = scene->options->height;
    const size_t across = squares_along(width, ZS_TILE);
    const int x = (int)(tile % across) * ZS_TILE, y = (int)(tile / across) * ZS_TILE;
    const zs_district *district =
        &scene->districts[(size_t)(y / DISTRICT) * squares_along(width, DISTRICT) + (size_t)(x / DISTRICT)];
    return (zs_tile_patch){x,
                           y,
                           ZS_MIN(ZS_TILE, width - x),
                           ZS_MIN(ZS_TILE, height - y),
                           district->solid,
                           district->capped >> (x / ZS_TILE % 4 + y / ZS_TILE % 4 * 4) & 1};
}

zs_settings zs_scene_settings(const zs_scene *scene)
{
    return (zs_settings){scene->stage.rays,
                         scene->stage.studio,
                         {(float)scene->options->width, (float)scene->options->height},
                         scene->clearance.grid,
                         scene->field->level + scene->stage.level};
}
