// Axes and colour bars. `unit` is the size of ordinary text in pixels, and all else is in proportion to it.
#ifndef ZS_DRAW_AXES_H
#define ZS_DRAW_AXES_H

#include "draw/sheet.h"

typedef enum zs_edge { ZS_EDGE_LEFT, ZS_EDGE_BOTTOM, ZS_EDGE_RIGHT } zs_edge;

typedef struct zs_axis {
    zs_edge edge;
    double low, high; // at the bottom and top, or the left and right
    const char *label;
    double grain; // ticks are no closer than this, which is good to six digits; or 0
} zs_axis;

// The nearest of 1, 2 and 5 times a power of ten.
double zs_round_step(double step);

// With a true minus sign.
void zs_format_number(char *text, size_t size, double value, int digits);

// The frame's edge, with ticks, numbers and the label outside it.
void zs_axis_draw(zs_sheet *sheet, zs_rect frame, const zs_axis *axis, double unit);

void zs_frame_draw(zs_sheet *sheet, zs_rect frame, double unit);

typedef zs_color zs_color_map_fn(const void *user, float value);

void zs_color_bar_draw(zs_sheet *sheet, zs_rect bar, const zs_axis *axis, zs_color_map_fn *map,
                       const void *user, double unit);

#endif
