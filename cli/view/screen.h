// The window on the display: a picture stretched to fill it, and a message over that.
#ifndef ZS_CLI_VIEW_SCREEN_H
#define ZS_CLI_VIEW_SCREEN_H

#include "sdl.h"
#include "view.h"

typedef struct view_screen {
    view_sdl sdl;
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *picture, *band;
    int width, height;
    bool stale;
    char title[512];
    zs_error message;
} view_screen;

// `screen` starts zeroed. After success, the caller closes it.
zs_status view_screen_open(cli_state *cli, view_screen *screen, int width, int height);
void view_screen_close(view_screen *screen);

void view_screen_handle(view_screen *screen, const SDL_Event *event);

void view_screen_set_picture(view_screen *screen, const view_picture *picture);

// Shows whatever has changed. The message may be empty.
void view_screen_show(view_screen *screen, const char *title, const char *message);

#endif
