// The live window. The main thread turns events into a request and shows pictures; the painter's thread owns
// the field and the shader, and draws the latest request, roughly at first.
#ifndef ZS_CLI_VIEW_VIEW_H
#define ZS_CLI_VIEW_VIEW_H

#include "cli.h"

typedef enum view_mode {
    VIEW_SHADER,
    VIEW_LIT,
    VIEW_SLICE,
    VIEW_REGIONS,
    VIEW_ERROR,
    VIEW_DEFAULT
} view_mode;

#define VIEW_MODES "shader|lit|slice|regions|error"

enum { VIEW_KEYS = 256, VIEW_FRAME_RATE = 60 };

// All that decides the picture. Events are counts, so that none is lost where a request is never drawn.
typedef struct view_request {
    view_mode mode;
    int width, height;
    double time;
    zs_camera camera;
    zs_plane plane;
    float window[4], probe[2];
    bool has_probe;

    float mouse[2], click[2]; // from the bottom left, as shares of the width and the height
    bool button_down;
    uint8_t keys[VIEW_KEYS]; // presses and releases by JavaScript's keyCode: odd while the key is down
    unsigned clicks, rewinds, reloads, framings;
} view_request;

typedef struct view_picture {
    uint8_t *rgba;
    size_t capacity;
    int width, height; // 0 where there is no picture
    view_mode mode;
    bool finished; // no better one is to come
    double time;
    unsigned framings; // as in its request

    zs_camera camera; // these two of a lit picture
    bool enclosed;
    zs_plane plane; // these three of a plot, as in zs_plot_report
    float window[4];
    int frame[4];
} view_picture;

typedef struct view_status {
    view_mode mode;
    bool moves; // with time
    bool busy;  // more is to come without another request
    char entry[64];
    zs_error fault; // empty where all is well
} view_status;

static inline bool view_is_plot(view_mode mode)
{
    return mode == VIEW_SLICE || mode == VIEW_REGIONS || mode == VIEW_ERROR;
}

// Shows the window until the user closes it, and reports what was seen last.
zs_status view_run(cli_state *cli, const view_request *request, bool playing);

#endif
