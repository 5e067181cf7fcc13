// The source as it was last compiled without fault, and its pictures.
#ifndef ZS_CLI_VIEW_SCENE_H
#define ZS_CLI_VIEW_SCENE_H

#include "render.h"
#include "view.h"

// How rough a picture is: 0 is the best, 1 has a sample for each pixel, and each 2 more halve their number.
enum { VIEW_ROUGHEST = 15 };

// The field or the shader. Each is compiled when a mode first needs it.
typedef struct view_part {
    bool current;
    zs_error fault;
} view_part;

// Starts zeroed but for `cli`, whose field, shader, text and error it uses.
typedef struct view_scene {
    cli_state *cli;
    view_request request;
    view_status status;
    view_mode default_mode;
    bool has_default;
    view_part field, shader, framing_found;
    zs_extent framing;
    bool shader_moves;

    int frame;
    double frame_time, frame_duration;
    unsigned clicks;
    uint8_t keys[VIEW_KEYS];
} view_scene;

// Compiles what the request needs. False if there is nothing to draw; the status says why.
bool view_scene_prepare(view_scene *scene, const view_request *request);

// A failure other than ZS_CANCELLED is also in the status.
zs_status view_scene_draw(view_scene *scene, int roughness, view_picture *picture);

#endif
