// Each shape's coverage of a pixel comes from its distance to the pixel's centre.
#include "draw/sheet.h"

#include "base/error.h"
#include "base/memory.h"
#include "draw/fonts.h"

#include <math.h>

zs_sheet zs_sheet_begin(uint8_t *rgba, int width, int height)
{
    return (zs_sheet){.rgba = rgba, .width = width, .height = height, .clip = {0, 0, width, height}};
}

zs_status zs_sheet_finish(zs_sheet *sheet, zs_error *error)
{
    zs_fonts_destroy(sheet->fonts);
    sheet->fonts = NULL;
    return sheet->failed ? zs_fail_memory(error) : ZS_OK;
}

void zs_sheet_unclip(zs_sheet *sheet)
{
    sheet->clip = (zs_rect){0, 0, sheet->width, sheet->height};
}

void zs_sheet_blend(zs_sheet *sheet, int x, int y, zs_color color, float coverage)
{
    const zs_rect *clip = &sheet->clip;
    if (!(coverage > 0) || x < clip->left || y < clip->top || x >= clip->left + clip->width ||
        y >= clip->top + clip->height)
        return;
    const uint8_t *pixel = zs_sheet_pixel(sheet, x, y);
    zs_color under = {pixel[0], pixel[1], pixel[2], 1};
    zs_sheet_store(sheet, x, y, zs_color_mix(under, color, ZS_MIN(coverage, 1) * color[3]));
}

// The pixels within the clip that come within `reach` of the box between two corners.
static zs_rect pixels_near(const zs_sheet *sheet, zs_sheet_spot a, zs_sheet_spot b, double reach)
{
    const zs_rect *clip = &sheet->clip;
    double left = fmax(floor(fmin(a.x, b.x) - reach), clip->left),
           top = fmax(floor(fmin(a.y, b.y) - reach), clip->top);
    double right = fmin(ceil(fmax(a.x, b.x) + reach), clip->left + clip->width);
    double bottom = fmin(ceil(fmax(a.y, b.y) + reach), clip->top + clip->height);
    if (!(left < right && top < bottom))
        return (zs_rect){0};
    return (zs_rect){(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
}

void zs_sheet_fill(zs_sheet *sheet, zs_rect rect, zs_color color)
{
    for (int y = rect.top; y < rect.top + rect.height; y++)
        for (int x = rect.left; x < rect.left + rect.width; x++)
            zs_sheet_blend(sheet, x, y, color, 1);
}

void zs_sheet_outline(zs_sheet *sheet, zs_rect rect, int thickness, zs_color color)
{
    int left = rect.left - thickness, width = rect.width + 2 * thickness;
    zs_sheet_fill(sheet, (zs_rect){left, rect.top - thickness, width, thickness}, color);
    zs_sheet_fill(sheet, (zs_rect){left, rect.top + rect.height, width, thickness}, color);
    zs_sheet_fill(sheet, (zs_rect){left, rect.top, thickness, rect.height}, color);
    zs_sheet_fill(sheet, (zs_rect){rect.left + rect.width, rect.top, thickness, rect.height}, color);
}

void zs_sheet_line(zs_sheet *sheet, zs_sheet_spot from, zs_sheet_spot to, double thickness, double dash,
                   zs_color color)
{
    double length = hypot(to.x - from.x, to.y - from.y), reach = thickness / 2 + 0.5;
    if (!(length > 0))
        return;
    zs_sheet_spot direction = {(to.x - from.x) / length, (to.y - from.y) / length};
    zs_rect area = pixels_near(sheet, from, to, reach);
    for (int y = area.top; y < area.top + area.height; y++) {
        for (int x = area.left; x < area.left + area.width; x++) {
            zs_sheet_spot offset = {x + 0.5 - from.x, y + 0.5 - from.y};
            double across = offset.x * direction.y - offset.y * direction.x;
            if (fabs(across) >= reach)
                continue;
            double along = offset.x * direction.x + offset.y * direction.y,
                   beyond = fmax(-along, along - length);
            if (dash > 0)
                beyond = fmax(beyond, fabs(remainder(along, 2 * dash)) - dash / 2);
            zs_sheet_blend(sheet, x, y, color, (float)(reach - hypot(across, fmax(beyond, 0))));
        }
    }
}

void zs_sheet_ring(zs_sheet *sheet, zs_sheet_spot center, double radius, double thickness, zs_color color)
{
    double reach = thickness / 2 + 0.5;
    zs_rect area = pixels_near(sheet, center, center, radius + reach);
    for (int y = area.top; y < area.top + area.height; y++) {
        for (int x = area.left; x < area.left + area.width; x++) {
            zs_sheet_spot offset = {x + 0.5 - center.x, y + 0.5 - center.y};
            double coverage = reach - fabs(sqrt(offset.x * offset.x + offset.y * offset.y) - radius);
            if (coverage > 0)
                zs_sheet_blend(sheet, x, y, color, (float)coverage);
        }
    }
}

void zs_sheet_disc(zs_sheet *sheet, zs_sheet_spot center, double radius, zs_color color)
{
    zs_sheet_ring(sheet, center, 0, 2 * radius, color);
}
