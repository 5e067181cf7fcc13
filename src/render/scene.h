// What every pass of a picture starts from.
#ifndef ZS_RENDER_SCENE_H
#define ZS_RENDER_SCENE_H

#include "field/stage.h"
#include "render/clearance.h"

enum { ZS_TILE = 64 }; // pixels along a side

// A square of 4 by 4 tiles.
typedef struct zs_district {
    zs_program *solid; // pruned to it; NULL where no ray is needed to find it
    uint16_t capped;   // the tiles, x fastest, that see nothing but the cut at the box's front
} zs_district;

typedef struct zs_scene {
    const zs_field *field;
    const zs_render_options *options;
    zs_stage stage;
    zs_program *solid; // cut by the stage's box
    size_t tile_count;

    // After zs_scene_prepare_rays():
    float *depths; // at each step, and at four more
    zs_district *districts;
    size_t district_count;
    zs_clearance clearance; // with no table where the light marches the field itself
} zs_scene;

// On failure there is nothing to free.
zs_status zs_scene_init(zs_scene *scene, const zs_field *field, const zs_render_options *options,
                        zs_error *error);
zs_status zs_scene_prepare_rays(zs_scene *scene, zs_error *error);
void zs_scene_free(zs_scene *scene);

bool zs_scene_is_flat_mask(const zs_scene *scene);

// Whether all rays meet the front of the box head on, half a step deep, and the picture needs no light.
bool zs_scene_faces_cap(const zs_scene *scene);

// A tile, cut short at the picture's edge, with what its district knows.
typedef struct zs_tile_patch {
    int x, y, width, height;
    zs_program *solid;
    bool capped;
} zs_tile_patch;

zs_tile_patch zs_scene_patch(const zs_scene *scene, size_t tile);

// All floats, in the order in which the kernels of shaders/ read them.
typedef struct zs_settings {
    zs_rays rays;
    zs_studio studio;
    float size[2];
    zs_clearance_grid grid;
    float level;
} zs_settings;

#define ZS_SETTING(member) ((uint32_t)(offsetof(zs_settings, member) / sizeof(float)))

zs_settings zs_scene_settings(const zs_scene *scene);

#endif
