#include "screen.h"

#include <stdlib.h>
#include <string.h>

enum { BACKDROP = 40, BAND_OPACITY = 225 };

zs_status view_screen_open(cli_state *cli, view_screen *screen, int width, int height)
{
    const view_sdl *sdl = &screen->sdl;
    CLI_TRY(view_sdl_open(cli, &screen->sdl));
    screen->window = sdl->CreateWindow("zeroset", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width,
                                       height, SDL_WINDOW_RESIZABLE);
    screen->renderer = screen->window ? sdl->CreateRenderer(screen->window, -1, 0) : NULL;
    if (!screen->renderer) {
        zs_status status = cli_fail(cli, "cannot open a window: %s", sdl->GetError());
        view_screen_close(screen);
        return status;
    }
    sdl->SetWindowMinimumSize(screen->window, ZS_PLOT_MIN_SIDE, ZS_PLOT_MIN_SIDE);
    sdl->SetWindowMaximumSize(screen->window, ZS_PLOT_MAX_SIDE, ZS_PLOT_MAX_SIDE);
    sdl->SetRenderDrawColor(screen->renderer, BACKDROP, BACKDROP, BACKDROP, 255);
    sdl->GetWindowSize(screen->window, &screen->width, &screen->height);
    screen->stale = true;
    return ZS_OK;
}

void view_screen_close(view_screen *screen)
{
    if (screen->renderer)
        screen->sdl.DestroyRenderer(screen->renderer); // and its textures
    if (screen->window)
        screen->sdl.DestroyWindow(screen->window);
    screen->sdl.Quit();
}

static void drop(const view_screen *screen, SDL_Texture **texture)
{
    if (*texture)
        screen->sdl.DestroyTexture(*texture);
    *texture = NULL;
}

void view_screen_handle(view_screen *screen, const SDL_Event *event)
{
    if (event->type != SDL_WINDOWEVENT)
        return;
    screen->stale = true;
    if (event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED) {
        screen->sdl.GetWindowSize(screen->window, &screen->width, &screen->height);
        screen->message.message[0] = 0; // to be wrapped anew
        drop(screen, &screen->band);
    }
}

static void upload(view_screen *screen, SDL_Texture **texture, const uint8_t *rgba, int width, int height)
{
    int size[2] = {0};
    if (*texture)
        screen->sdl.QueryTexture(*texture, NULL, NULL, &size[0], &size[1]);
    if (size[0] != width || size[1] != height) {
        drop(screen, texture);
        *texture = screen->sdl.CreateTexture(screen->renderer, SDL_PIXELFORMAT_RGBA32,
                                             SDL_TEXTUREACCESS_STREAMING, width, height);
    }
    if (*texture)
        screen->sdl.UpdateTexture(*texture, NULL, rgba, 4 * width);
    screen->stale = true;
}

void view_screen_set_picture(view_screen *screen, const view_picture *picture)
{
    upload(screen, &screen->picture, picture->rgba, picture->width, picture->height);
}

static void set_message(view_screen *screen, const char *message)
{
    snprintf(screen->message.message, sizeof screen->message.message, "%s", message);
    drop(screen, &screen->band);
    screen->stale = true;
    size_t pitch = 4 * (size_t)screen->width;
    uint8_t *rgba = *message ? calloc((size_t)screen->height, pitch) : NULL;
    if (rgba && zs_plot_message(message, rgba, screen->width, screen->height, NULL) == ZS_OK) {
        int rows = 1;
        while (rows < screen->height && rgba[(size_t)rows * pitch + 3])
            rows++;
        upload(screen, &screen->band, rgba, screen->width, rows);
        screen->sdl.SetTextureBlendMode(screen->band, SDL_BLENDMODE_BLEND);
        screen->sdl.SetTextureAlphaMod(screen->band, BAND_OPACITY);
    }
    free(rgba);
}

void view_screen_show(view_screen *screen, const char *title, const char *message)
{
    const view_sdl *sdl = &screen->sdl;
    if (strcmp(message, screen->message.message) != 0)
        set_message(screen, message);
    if (screen->stale) {
        SDL_Rect band = {0};
        if (screen->picture)
            sdl->RenderCopy(screen->renderer, screen->picture, NULL, NULL);
        else
            sdl->RenderClear(screen->renderer);
        if (screen->band && sdl->QueryTexture(screen->band, NULL, NULL, &band.w, &band.h) == 0)
            sdl->RenderCopy(screen->renderer, screen->band, NULL, &band);
        sdl->RenderPresent(screen->renderer);
        screen->stale = false;
    }
    if (strcmp(title, screen->title) != 0) {
        snprintf(screen->title, sizeof screen->title, "%s", title);
        sdl->SetWindowTitle(screen->window, title);
    }
}
