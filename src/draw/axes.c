#include "draw/axes.h"

#include "base/memory.h"
#include "draw/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TICKS = 100, NUMBER_SIZE = 32 };

double zs_round_step(double step)
{
    double power = pow(10, floor(log10(step))), leading = step / power;
    return power * (leading < sqrt(2) ? 1 : leading < sqrt(10) ? 2 : leading < sqrt(50) ? 5 : 10);
}

void zs_format_number(char *text, size_t size, double value, int digits)
{
    snprintf(text, size, "%s%.*g", value < 0 ? "\u2212" : "", digits, fabs(value));
    char *comma = strchr(text, ','); // from the caller's locale
    if (comma)
        *comma = '.';
}

static int line_thickness(double unit)
{
    return (int)fmax(1, round(unit / 16));
}

void zs_frame_draw(zs_sheet *sheet, zs_rect frame, double unit)
{
    zs_sheet_outline(sheet, frame, line_thickness(unit), ZS_FAINT_INK);
}

// Fewer digits keep a large number short, as long as they tell the ticks apart.
static void name_tick(const zs_axis *axis, double value, char number[NUMBER_SIZE])
{
    bool precise = axis->grain == 0 && (fabs(value) < 1e7 || fabs(value) > 1e3 * (axis->high - axis->low));
    zs_format_number(number, NUMBER_SIZE, value, precise ? 9 : 6);
}

static zs_text_style tick_style(double unit)
{
    return (zs_text_style){.color = ZS_FAINT_INK, .size = 0.9 * unit};
}

// Whether the numbers of a level axis would run into each other. Of two neighbours, one has every digit.
static bool is_crowded(zs_sheet *sheet, zs_rect frame, const zs_axis *axis, double step, double unit)
{
    zs_text_style style = tick_style(unit);
    double room = step / (axis->high - axis->low) * frame.width - unit / 2;
    bool crowded = false;
    for (int i = 0; i < 2; i++) {
        char number[NUMBER_SIZE];
        name_tick(axis, (ceil(axis->low / step) + i) * step, number);
        crowded |= zs_text_width(sheet, &style, number) > room;
    }
    return crowded;
}

// Returns the width of its number.
static double draw_tick(zs_sheet *sheet, zs_rect frame, const zs_axis *axis, double value, double unit)
{
    char number[NUMBER_SIZE];
    name_tick(axis, value, number);
    zs_text_style style = tick_style(unit);
    int thickness = line_thickness(unit), length = (int)round(0.4 * unit);
    double share = (value - axis->low) / (axis->high - axis->low);
    if (axis->edge == ZS_EDGE_BOTTOM) {
        zs_sheet_spot at = {frame.left + share * frame.width, frame.top + frame.height};
        zs_sheet_fill(sheet, (zs_rect){(int)round(at.x - thickness / 2.), (int)at.y, thickness, length},
                      ZS_FAINT_INK);
        style.anchor = ZS_ANCHOR_MIDDLE;
        return zs_text_draw(sheet, (zs_sheet_spot){at.x, at.y + 1.15 * unit}, &style, number);
    }
    bool left = axis->edge == ZS_EDGE_LEFT;
    zs_sheet_spot at = {left ? frame.left : frame.left + frame.width, frame.top + (1 - share) * frame.height};
    zs_sheet_fill(
        sheet,
        (zs_rect){(int)at.x - (left ? length : 0), (int)round(at.y - thickness / 2.), length, thickness},
        ZS_FAINT_INK);
    style.anchor = left ? ZS_ANCHOR_END : ZS_ANCHOR_START;
    return zs_text_draw(sheet, (zs_sheet_spot){at.x + (left ? -0.7 : 0.7) * unit, at.y}, &style, number);
}

void zs_axis_draw(zs_sheet *sheet, zs_rect frame, const zs_axis *axis, double unit)
{
    bool level = axis->edge == ZS_EDGE_BOTTOM;
    double span = axis->high - axis->low, widest = 0;
    double step =
        fmax(zs_round_step(span * fmin(6 * unit / (level ? frame.width : frame.height), 0.4)), axis->grain);
    while (level && step < span / 3 && is_crowded(sheet, frame, axis, step, unit))
        step = zs_round_step(2 * step);
    double first = ceil(axis->low / step - 1e-5), last = floor(axis->high / step + 1e-5);
    for (int i = 0; i < MAX_TICKS && first + i <= last; i++)
        widest = fmax(widest, draw_tick(sheet, frame, axis, (first + i) * step, unit));

    zs_text_style style = {.color = ZS_INK, .size = unit, .anchor = ZS_ANCHOR_MIDDLE};
    style.upward = !level && strlen(axis->label) > 1;
    double gap = widest + 1.8 * unit;
    zs_sheet_spot at = {axis->edge == ZS_EDGE_LEFT ? frame.left - gap : frame.left + frame.width + gap,
                        frame.top + frame.height / 2.};
    if (level)
        at = (zs_sheet_spot){frame.left + frame.width / 2., frame.top + frame.height + 2.5 * unit};
    zs_text_draw(sheet, at, &style, axis->label);
}

void zs_color_bar_draw(zs_sheet *sheet, zs_rect bar, const zs_axis *axis, zs_color_map_fn *map,
                       const void *user, double unit)
{
    for (int y = 0; y < bar.height; y++) {
        double value = axis->high - (axis->high - axis->low) * (y + 0.5) / bar.height;
        zs_sheet_fill(sheet, (zs_rect){bar.left, bar.top + y, bar.width, 1}, map(user, (float)value));
    }
    zs_frame_draw(sheet, bar, unit);
    zs_axis_draw(sheet, bar, axis, unit);
}
