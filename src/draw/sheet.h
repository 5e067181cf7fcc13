// Anti-aliased shapes over a picture. Coordinates are in pixels from the top left corner, so the first
// pixel's centre is (0.5, 0.5).
#ifndef ZS_DRAW_SHEET_H
#define ZS_DRAW_SHEET_H

#include <zeroset/core.h>

// sRGB from 0 to 255, and opacity from 0 to 1.
typedef float zs_color __attribute__((vector_size(16)));

#define ZS_RGB(hex)                                                                                          \
    {                                                                                                        \
        (hex) >> 16, (hex) >> 8 & 255, (hex)&255, 1                                                          \
    }
#define ZS_COLOR(hex) ((zs_color)ZS_RGB(hex))

#define ZS_PAPER ZS_COLOR(0xffffff)
#define ZS_INK ZS_COLOR(0x1c2128)
#define ZS_FAINT_INK ZS_COLOR(0x59636e)

typedef struct zs_rect {
    int left, top, width, height;
} zs_rect;

typedef struct zs_sheet_spot {
    double x, y;
} zs_sheet_spot;

typedef struct zs_sheet {
    uint8_t *rgba;
    int width, height;
    zs_rect clip; // within the picture
    struct zs_fonts *fonts;
    bool failed; // memory ran out for some text
} zs_sheet;

static inline zs_color zs_color_mix(zs_color from, zs_color to, float share)
{
    return from + (to - from) * share;
}

static inline zs_color zs_color_fade(zs_color color, float opacity)
{
    color[3] *= opacity;
    return color;
}

static inline uint8_t *zs_sheet_pixel(const zs_sheet *sheet, int x, int y)
{
    return sheet->rgba + 4 * ((size_t)y * (size_t)sheet->width + (size_t)x);
}

// Replaces a pixel with an opaque one.
static inline void zs_sheet_store(const zs_sheet *sheet, int x, int y, zs_color color)
{
    uint8_t *pixel = zs_sheet_pixel(sheet, x, y);
    color += 0.5f;
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)color[i];
    pixel[3] = 255;
}

// The caller ends with zs_sheet_finish().
zs_sheet zs_sheet_begin(uint8_t *rgba, int width, int height);
zs_status zs_sheet_finish(zs_sheet *sheet, zs_error *error);

void zs_sheet_unclip(zs_sheet *sheet);

// Lays a colour over one pixel, if it is within the clip.
void zs_sheet_blend(zs_sheet *sheet, int x, int y, zs_color color, float coverage);

void zs_sheet_fill(zs_sheet *sheet, zs_rect rect, zs_color color);

// Just outside the rectangle.
void zs_sheet_outline(zs_sheet *sheet, zs_rect rect, int thickness, zs_color color);

// With `dash` above zero, dashes and gaps of about that length alternate.
void zs_sheet_line(zs_sheet *sheet, zs_sheet_spot from, zs_sheet_spot to, double thickness, double dash,
                   zs_color color);

void zs_sheet_ring(zs_sheet *sheet, zs_sheet_spot center, double radius, double thickness, zs_color color);
void zs_sheet_disc(zs_sheet *sheet, zs_sheet_spot center, double radius, zs_color color);

#endif
