// The thread that draws. It answers each request with a draft that is ready within a frame's time, and then,
// until the next request, with better pictures.
#ifndef ZS_CLI_VIEW_PAINTER_H
#define ZS_CLI_VIEW_PAINTER_H

#include "view.h"

typedef struct view_painter view_painter;

// The painter has `cli`, whose context exists, until it stops.
zs_status view_painter_start(cli_state *cli, view_painter **painter);
void view_painter_stop(view_painter *painter);

// Replaces any request that is still waiting.
void view_painter_ask(view_painter *painter, const view_request *request);

// Copies the latest status. If there is a new picture, swaps it for `picture` and returns true.
bool view_painter_take(view_painter *painter, view_picture *picture, view_status *status);

#endif
