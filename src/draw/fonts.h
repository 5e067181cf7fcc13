// The built-in fonts, and the system's for characters that those lack.
#ifndef ZS_DRAW_FONTS_H
#define ZS_DRAW_FONTS_H

#include "draw/text.h"

#include <freetype/freetype.h>

typedef struct zs_glyph {
    FT_Face face; // belongs to the sheet
    FT_UInt index;
} zs_glyph;

// Its face has the style's size until the next call. It is a box where no font has the character.
// False when memory runs out.
bool zs_fonts_find(zs_sheet *sheet, const zs_text_style *style, uint32_t character, zs_glyph *glyph);

void zs_fonts_destroy(struct zs_fonts *fonts);

#endif
