// What the keys and the mouse do.
#ifndef ZS_CLI_VIEW_CONTROLS_H
#define ZS_CLI_VIEW_CONTROLS_H

#include "sdl.h"
#include "view.h"

typedef struct view_controls {
    view_request request;
    bool changed; // the request has; the caller clears it
    bool playing, helping, quitting;
    bool saving;    // the caller clears it
    bool keys_lent; // to the shader
    bool shifted;
    int pointer[2];
    double start_time;
    double pole[3]; // that the camera orbits
} view_controls;

extern const char view_help[];

// The first move starts from the camera or the window of the picture that is shown.
void view_controls_handle(view_controls *controls, const SDL_Event *event, const view_picture *shown);

#endif
