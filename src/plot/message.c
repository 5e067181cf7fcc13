// Text over a picture, as a live view shows an error.
#include "base/error.h"
#include "base/memory.h"
#include "draw/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zeroset/plot.h>

enum { MAX_ROWS = 30, MAX_COLUMNS = 200 };

// The bytes of the first row: to the end of the line, else to the last space that fits, else all that fit.
static int measure_row(const char *text, int columns)
{
    int length = (int)strcspn(text, "\n");
    if (length <= columns)
        return length;
    const char *space = memrchr(text, ' ', (size_t)columns + 1);
    if (space && space > text)
        return (int)(space - text);
    while (columns > 1 && (text[columns] & 0xc0) == 0x80)
        columns--;
    return columns;
}

zs_status zs_plot_message(const char *text, uint8_t *rgba, int width, int height, zs_error *error)
{
    if (width < 1 || height < 1)
        return zs_fail(error, ZS_BAD_INPUT, "a picture cannot be %dx%d", width, height);
    zs_sheet sheet = zs_sheet_begin(rgba, width, height);
    zs_text_style style = {.color = ZS_PAPER, .size = fmax(13, width / 90.), .font = ZS_FONT_CODE};
    double fitting = (width - 2 * style.size) / fmax(zs_text_width(&sheet, &style, "0"), 1);
    int columns = (int)fmin(fmax(fitting, 1), MAX_COLUMNS), pitch = (int)(1.5 * style.size), top = pitch / 3;
    zs_sheet_fill(&sheet, (zs_rect){0, 0, width, top}, ZS_INK);
    for (int row = 0; row < MAX_ROWS && *text; row++, top += pitch) {
        char line[MAX_COLUMNS + 1];
        int length = measure_row(text, columns);
        snprintf(line, sizeof line, "%.*s", length, text);
        zs_sheet_fill(&sheet, (zs_rect){0, top, width, pitch}, ZS_INK);
        zs_text_draw(&sheet, (zs_sheet_spot){style.size, top + pitch / 2.}, &style, line);
        text += length + (text[length] == '\n' || text[length] == ' ');
    }
    zs_sheet_fill(&sheet, (zs_rect){0, top, width, pitch / 3}, ZS_INK);
    return zs_sheet_finish(&sheet, error);
}
