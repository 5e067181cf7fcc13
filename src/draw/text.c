#include "draw/text.h"

#include "draw/fonts.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>

enum { MAX_GLYPHS = 400, ELLIPSIS = 0x2026, ONE = 1 << 16, SUBPIXELS = 64 };

static const double digit_height = 0.73;

typedef struct glyph_run {
    int count;
    zs_glyph glyphs[MAX_GLYPHS];
    double starts[MAX_GLYPHS + 1]; // the last is the width
} glyph_run;

// 0 for a byte that is not UTF-8.
static uint32_t take_character(const char **text)
{
    FcChar32 character;
    int length = FcUtf8ToUcs4((const FcChar8 *)*text, &character, (int)strnlen(*text, 4));
    *text += length > 0 ? length : 1;
    return length <= 0 ? 0 : character == '\t' ? ' ' : character;
}

// A damaged glyph in one of the system's fonts is left out.
static bool load_glyph(zs_sheet *sheet, zs_glyph glyph, FT_Int32 flags)
{
    errno = 0; // short of memory, FreeType may also go on without hints
    bool loaded = FT_Load_Glyph(glyph.face, glyph.index, FT_LOAD_NO_BITMAP | flags) == 0;
    sheet->failed |= errno == ENOMEM;
    return loaded && !sheet->failed;
}

static void append_glyph(zs_sheet *sheet, const zs_text_style *style, glyph_run *run, uint32_t character)
{
    zs_glyph *glyph = &run->glyphs[run->count];
    if (character < ' ' || sheet->failed)
        return;
    sheet->failed = !zs_fonts_find(sheet, style, character, glyph);
    if (sheet->failed || !load_glyph(sheet, *glyph, FT_LOAD_NO_HINTING))
        return;
    run->starts[run->count + 1] =
        run->starts[run->count] + (double)glyph->face->glyph->linearHoriAdvance / ONE;
    run->count++;
}

static void lay_out(zs_sheet *sheet, const zs_text_style *style, const char *text, glyph_run *run)
{
    *run = (glyph_run){0};
    while (*text && *text != '\n' && run->count < MAX_GLYPHS - 1)
        append_glyph(sheet, style, run, take_character(&text));
    if (style->room == 0 || run->starts[run->count] <= style->room)
        return;
    while (run->count > 0 && run->starts[run->count] > style->room - style->size)
        run->count--;
    append_glyph(sheet, style, run, ELLIPSIS);
}

// `origin` is the start of the baseline. Light hinting moves outlines only up and down, so glyphs keep their
// true widths.
static void paint_glyph(zs_sheet *sheet, zs_glyph glyph, zs_sheet_spot origin, bool upward, zs_color color,
                        int spread)
{
    FT_Face face = glyph.face;
    zs_sheet_spot whole = {floor(origin.x), floor(origin.y)};
    FT_Vector shift = {lround((origin.x - whole.x) * SUBPIXELS), -lround((origin.y - whole.y) * SUBPIXELS)};
    FT_Set_Transform(face, upward ? &(FT_Matrix){0, -ONE, ONE, 0} : NULL, &shift);
    if (!load_glyph(sheet, glyph, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT))
        return;
    const FT_Bitmap *bitmap = &face->glyph->bitmap;
    int left = (int)whole.x + face->glyph->bitmap_left, top = (int)whole.y - face->glyph->bitmap_top;
    for (int y = 0; y < (int)bitmap->rows; y++) {
        for (int x = 0; x < (int)bitmap->width; x++) {
            float coverage = (float)bitmap->buffer[y * bitmap->pitch + x] / 255;
            for (int down = -spread; down <= spread; down++)
                for (int right = -spread; right <= spread; right++)
                    if (down * down + right * right <= spread * spread + 1)
                        zs_sheet_blend(sheet, left + x + right, top + y + down, color, coverage);
        }
    }
}

double zs_text_draw(zs_sheet *sheet, zs_sheet_spot at, const zs_text_style *style, const char *text)
{
    glyph_run run;
    lay_out(sheet, style, text, &run);
    double width = run.starts[run.count], start = -width * (int)style->anchor / 2,
           drop = style->size * digit_height / 2;
    if (!(fabs(at.x) < sheet->width + 2 * width && fabs(at.y) < sheet->height + 2 * width))
        return width;
    for (int halo = style->halo; halo >= 0; halo--) {
        for (int i = 0; i < run.count; i++) {
            double along = start + run.starts[i];
            zs_sheet_spot origin = style->upward ? (zs_sheet_spot){round(at.x + drop), at.y - along}
                                                 : (zs_sheet_spot){at.x + along, round(at.y + drop)};
            paint_glyph(sheet, run.glyphs[i], origin, style->upward,
                        halo ? zs_color_fade(ZS_PAPER, 0.3f) : style->color,
                        halo ? (int)ceil(style->size / 12) : 0);
        }
    }
    return width;
}

double zs_text_width(zs_sheet *sheet, const zs_text_style *style, const char *text)
{
    glyph_run run;
    lay_out(sheet, style, text, &run);
    return run.starts[run.count];
}
