#include "draw/text.h"

#include "base/memory.h"
#include "embedded/code_font.h"
#include "embedded/plain_font.h"

#include <errno.h>
#include <freetype/freetype.h>
#include <math.h>

enum { MAX_GLYPHS = 400, ELLIPSIS = 0x2026, ONE = 1 << 16, SUBPIXELS = 64 };

static const double digit_height = 0.73;

typedef struct zs_fonts {
    FT_Library library;
    FT_Face faces[2];
} zs_fonts;

typedef struct glyph_run {
    FT_Face face;
    int count;
    FT_UInt glyphs[MAX_GLYPHS];
    double starts[MAX_GLYPHS + 1]; // the last is the width
} glyph_run;

void zs_fonts_destroy(zs_fonts *fonts)
{
    if (fonts)
        FT_Done_FreeType(fonts->library);
    free(fonts);
}

static FT_Face open_face(zs_sheet *sheet, const zs_text_style *style)
{
    if (!sheet->fonts)
        sheet->fonts = calloc(1, sizeof *sheet->fonts);
    zs_fonts *fonts = sheet->fonts;
    errno = 0; // short of memory, FreeType starts without some of its modules
    if (!fonts || (!fonts->library && FT_Init_FreeType(&fonts->library) != 0) || errno == ENOMEM)
        return NULL;
    FT_Face *face = &fonts->faces[style->font];
    bool code = style->font == ZS_FONT_CODE;
    const char *bytes = code ? zs_embedded_code_font : zs_embedded_plain_font;
    size_t size = code ? zs_embedded_code_font_size : zs_embedded_plain_font_size;
    if (!*face && FT_New_Memory_Face(fonts->library, (const FT_Byte *)bytes, (FT_Long)size, 0, face) != 0)
        return NULL;
    return FT_Set_Char_Size(*face, 0, lround(style->size * SUBPIXELS), 0, 0) == 0 ? *face : NULL;
}

// 0 for a sequence that is not UTF-8.
static FT_ULong take_character(const char **text)
{
    unsigned first = (uint8_t) * (*text)++;
    if (first < 0x80)
        return first == '\t' ? ' ' : first;
    int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0;
    FT_ULong character = first & 0x3fu >> more;
    int taken = 0;
    for (; taken < more && (**text & 0xc0) == 0x80; taken++)
        character = character << 6 | (*(*text)++ & 0x3f);
    return more && taken == more ? character : 0;
}

// Light hinting moves outlines only up and down, so glyphs keep their true widths.
static bool load_glyph(zs_sheet *sheet, FT_Face face, FT_UInt glyph, FT_Int32 flags)
{
    errno = 0; // short of memory, FreeType goes on without hints
    sheet->failed |= FT_Load_Glyph(face, glyph, FT_LOAD_NO_BITMAP | flags) != 0 || errno == ENOMEM;
    return !sheet->failed;
}

static void append_glyph(zs_sheet *sheet, glyph_run *run, FT_ULong character)
{
    FT_UInt glyph = FT_Get_Char_Index(run->face, character);
    if (character < ' ' || !load_glyph(sheet, run->face, glyph, FT_LOAD_NO_HINTING))
        return;
    run->glyphs[run->count] = glyph;
    run->starts[run->count + 1] = run->starts[run->count] + (double)run->face->glyph->linearHoriAdvance / ONE;
    run->count++;
}

static void lay_out(zs_sheet *sheet, const zs_text_style *style, const char *text, glyph_run *run)
{
    *run = (glyph_run){.face = open_face(sheet, style)};
    sheet->failed |= !run->face;
    if (!run->face)
        return;
    while (*text && *text != '\n' && run->count < MAX_GLYPHS - 1)
        append_glyph(sheet, run, take_character(&text));
    if (style->room == 0 || run->starts[run->count] <= style->room)
        return;
    while (run->count > 0 && run->starts[run->count] > style->room - style->size)
        run->count--;
    append_glyph(sheet, run, ELLIPSIS);
}

// `origin` is the start of the baseline.
static void paint_glyph(zs_sheet *sheet, FT_Face face, FT_UInt glyph, zs_sheet_spot origin, bool upward,
                        zs_color color, int spread)
{
    zs_sheet_spot whole = {floor(origin.x), floor(origin.y)};
    FT_Vector shift = {lround((origin.x - whole.x) * SUBPIXELS), -lround((origin.y - whole.y) * SUBPIXELS)};
    FT_Set_Transform(face, upward ? &(FT_Matrix){0, -ONE, ONE, 0} : NULL, &shift);
    if (!load_glyph(sheet, face, glyph, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT))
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
            paint_glyph(sheet, run.face, run.glyphs[i], origin, style->upward,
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
