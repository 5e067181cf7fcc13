#include "draw/fonts.h"

#include "embedded/code_font.h"
#include "embedded/plain_font.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdlib.h>

typedef struct zs_fonts {
    FT_Library library;
    FT_Face built_in[2];
    FcFontSet *installed; // best first; NULL until a character is missing
    FT_Face *opened;      // one for each of those, or NULL
} zs_fonts;

void zs_fonts_destroy(zs_fonts *fonts)
{
    if (!fonts)
        return;
    FT_Done_FreeType(fonts->library);
    if (fonts->installed)
        FcFontSetDestroy(fonts->installed);
    free(fonts->opened);
    free(fonts);
}

static FT_Face open_built_in(zs_fonts *fonts, zs_font font)
{
    FT_Face *face = &fonts->built_in[font];
    bool code = font == ZS_FONT_CODE;
    const char *bytes = code ? zs_embedded_code_font : zs_embedded_plain_font;
    size_t size = code ? zs_embedded_code_font_size : zs_embedded_plain_font_size;
    if (!*face && FT_New_Memory_Face(fonts->library, (const FT_Byte *)bytes, (FT_Long)size, 0, face) != 0)
        return NULL;
    return *face;
}

// The configuration is one of our own, since Fontconfig's default one is global.
static FcFontSet *list_installed(void)
{
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"sans-serif");
    FcFontSet *found = NULL;
    if (config && wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        found = FcFontSort(config, wanted, FcFalse, NULL, &(FcResult){FcResultMatch});
    }
    if (wanted)
        FcPatternDestroy(wanted);
    if (config)
        FcConfigDestroy(config);
    return found;
}

// Pictures of glyphs, as emoji often are, cannot be drawn in one ink at any size.
static bool can_draw(const FcPattern *font, uint32_t character)
{
    FcCharSet *characters;
    FcBool outline = FcFalse, color = FcFalse;
    FcPatternGetBool(font, FC_OUTLINE, 0, &outline);
    FcPatternGetBool(font, FC_COLOR, 0, &color);
    return outline && !color && FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character);
}

// NULL where no font has the character.
static FT_Face open_installed(zs_fonts *fonts, uint32_t character)
{
    if (!fonts->installed && (fonts->installed = list_installed()))
        fonts->opened = calloc((size_t)fonts->installed->nfont + 1, sizeof(FT_Face));
    for (int i = 0; fonts->installed && fonts->opened && i < fonts->installed->nfont; i++) {
        const FcPattern *font = fonts->installed->fonts[i];
        FcChar8 *path;
        int index = 0;
        if (!can_draw(font, character) || FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch)
            continue;
        FcPatternGetInteger(font, FC_INDEX, 0, &index);
        if (fonts->opened[i] ||
            FT_New_Face(fonts->library, (const char *)path, index, &fonts->opened[i]) == 0)
            return fonts->opened[i];
    }
    return NULL;
}

bool zs_fonts_find(zs_sheet *sheet, const zs_text_style *style, uint32_t character, zs_glyph *glyph)
{
    errno =
        0; // short of memory, FreeType starts without some of its modules, and Fontconfig leaves out fonts
    if (!sheet->fonts)
        sheet->fonts = calloc(1, sizeof *sheet->fonts);
    zs_fonts *fonts = sheet->fonts;
    if (!fonts || (!fonts->library && FT_Init_FreeType(&fonts->library) != 0) || errno == ENOMEM)
        return false;
    FT_Face face = open_built_in(fonts, style->font);
    if (face && FT_Get_Char_Index(face, character) == 0) {
        FT_Face other = open_installed(fonts, character);
        face = other ? other : face;
    }
    if (!face || errno == ENOMEM)
        return false;
    *glyph = (zs_glyph){face, FT_Get_Char_Index(face, character)};
    return FT_Set_Char_Size(face, 0, lround(style->size * 64), 0, 0) == 0;
}
