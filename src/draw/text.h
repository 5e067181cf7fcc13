// One line of text on a sheet.
#ifndef ZS_DRAW_TEXT_H
#define ZS_DRAW_TEXT_H

#include "draw/sheet.h"

typedef enum zs_font { ZS_FONT_PLAIN, ZS_FONT_CODE } zs_font;

typedef enum zs_anchor { ZS_ANCHOR_START, ZS_ANCHOR_MIDDLE, ZS_ANCHOR_END } zs_anchor;

typedef struct zs_text_style {
    zs_color color;
    double size; // of the em, in pixels
    zs_font font;
    zs_anchor anchor;
    double room; // text any wider ends in an ellipsis; 0 for no limit
    bool upward; // turned a quarter to the left
    bool halo;   // with a pale edge, to read over anything
} zs_text_style;

// `at` is level with the middle of a digit. The text is UTF-8, and ends at a newline or a zero; what every
// font lacks shows as a box. Returns the width.
double zs_text_draw(zs_sheet *sheet, zs_sheet_spot at, const zs_text_style *style, const char *text);

double zs_text_width(zs_sheet *sheet, const zs_text_style *style, const char *text);

#endif
