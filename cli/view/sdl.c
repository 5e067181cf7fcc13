#include "sdl.h"

#include <dlfcn.h>
#include <string.h>

zs_status view_sdl_open(cli_state *cli, view_sdl *sdl)
{
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return cli_fail(cli, "view needs SDL2; install libsdl2-2.0-0 (%s)", dlerror());
#define FIND(name) sdl->name = (__typeof__(sdl->name))dlsym(library, "SDL_" #name);
    VIEW_SDL_FUNCTIONS(FIND)

    // The defaults suit a game, whereas this window stands beside an editor all day.
    sdl->SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    sdl->SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl->SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    sdl->SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    sdl->SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    const char *driver = sdl->Init(SDL_INIT_VIDEO) == 0 ? sdl->GetCurrentVideoDriver() : NULL;
    // X takes plain pixels, whereas OpenGL without a GPU would cost a third of the frame rate.
    if (driver && strcmp(driver, "x11") == 0) {
        sdl->SetHint(SDL_HINT_RENDER_DRIVER, "software");
        sdl->SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    // With no display, SDL draws where nobody can see.
    if (driver && cli_find_choice("offscreen|dummy", driver) < 0)
        return ZS_OK;
    sdl->Quit();
    return cli_fail(cli, "view needs a display; without one, zeroset render and zeroset plot write pictures");
}
