// SDL2 is opened only for a window, since it and its fifty libraries would slow every other command's start.
#ifndef ZS_CLI_VIEW_SDL_H
#define ZS_CLI_VIEW_SDL_H

#include "cli.h"

#include <SDL.h>

#define VIEW_SDL_FUNCTIONS(X)                                                                                \
    X(CreateRenderer)                                                                                        \
    X(CreateTexture)                                                                                         \
    X(CreateWindow)                                                                                          \
    X(DestroyRenderer)                                                                                       \
    X(DestroyTexture)                                                                                        \
    X(DestroyWindow)                                                                                         \
    X(GetCurrentVideoDriver)                                                                                 \
    X(GetError)                                                                                              \
    X(GetWindowSize)                                                                                         \
    X(Init)                                                                                                  \
    X(PollEvent)                                                                                             \
    X(QueryTexture)                                                                                          \
    X(Quit)                                                                                                  \
    X(RenderClear)                                                                                           \
    X(RenderCopy)                                                                                            \
    X(RenderPresent)                                                                                         \
    X(SetHint)                                                                                               \
    X(SetRenderDrawColor)                                                                                    \
    X(SetTextureAlphaMod)                                                                                    \
    X(SetTextureBlendMode)                                                                                   \
    X(SetWindowMaximumSize)                                                                                  \
    X(SetWindowMinimumSize)                                                                                  \
    X(SetWindowTitle)                                                                                        \
    X(UpdateTexture)

// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name takes none
#define VIEW_SDL_MEMBER(name) __typeof__(SDL_##name) *name;

typedef struct view_sdl {
    VIEW_SDL_FUNCTIONS(VIEW_SDL_MEMBER)
} view_sdl;

// Connects to the display. After success, the caller ends with Quit().
zs_status view_sdl_open(cli_state *cli, view_sdl *sdl);

#endif
