// From samples to pixels. A contour's distance from a sample is the difference in value over the slope, so
// lines keep their width, and a jump draws none.
#include "base/error.h"
#include "base/sort.h"
#include "draw/axes.h"
#include "plot/figure.h"

enum { SPREAD_SAMPLES = 4096, RAMP_STOPS = 4, WIDEST_BAND = 1 << 14 };

// From zero outwards, below it and above it.
static const zs_color value_ramps[2][RAMP_STOPS] = {
    {ZS_RGB(0xb9dcf4), ZS_RGB(0x7fb8e6), ZS_RGB(0x4a8fd0), ZS_RGB(0x2c64ac)},
    {ZS_RGB(0xfff7e8), ZS_RGB(0xfde2b4), ZS_RGB(0xf9c585), ZS_RGB(0xf0a25e)},
};
static const zs_color error_ramps[2][RAMP_STOPS] = {
    {ZS_RGB(0xf8f8f6), ZS_RGB(0xa9cfe8), ZS_RGB(0x569ccd), ZS_RGB(0x23609f)},
    {ZS_RGB(0xf8f8f6), ZS_RGB(0xf8b79b), ZS_RGB(0xe16a55), ZS_RGB(0xac1c2e)},
};

static zs_color ramp_color(const zs_color ramp[RAMP_STOPS], float share)
{
    float along = (share < 1 ? share : 1) * (RAMP_STOPS - 1.001f);
    int stop = (int)along;
    return zs_color_mix(ramp[stop], ramp[stop + 1], along - (float)stop);
}

// The whole number of contours between zero and a value.
static float band_of(float size, float spacing)
{
    float bands = size / spacing;
    return bands < 0x1p23f ? (float)(int)bands : bands;
}

zs_color zs_figure_scale_color(const void *user, float value)
{
    const zs_figure *figure = user;
    bool above = !(value < 0);
    float longer = ZS_MAX(figure->reach[0], figure->reach[1]), spacing = figure->report->spacing;
    if (figure->options->mode == ZS_PLOT_ERROR)
        return ramp_color(error_ramps[above], fabsf(value) / longer);
    return ramp_color(value_ramps[above],
                      band_of(fabsf(value), spacing) * spacing / ZS_MAX(figure->reach[above], longer / 2));
}

// Of the finite numbers, and with `nonzero` not zero, among some picked at random. 0 if there are none.
static float quantile(const float *numbers, size_t count, bool nonzero, double share)
{
    float picked[SPREAD_SAMPLES];
    size_t kept = 0;
    uint64_t seed = 0;
    for (int i = 0; i < SPREAD_SAMPLES; i++) {
        picked[kept] = numbers[zs_random_bits(&seed) % count];
        kept += isfinite(picked[kept]) && !(nonzero && picked[kept] == 0);
    }
    zs_sort_floats(picked, kept);
    return kept ? picked[(size_t)(share * (double)(kept - 1))] : 0;
}

static void find_range(zs_figure *figure, const float *numbers, size_t count)
{
    float low = INFINITY, high = -INFINITY;
    bool has_nan = false;
    for (size_t i = 0; i < count; i++) {
        float number = numbers[i];
        has_nan |= isnan(number);
        if ((number < low || number > high) && isfinite(number)) {
            low = ZS_MIN(low, number);
            high = ZS_MAX(high, number);
        }
    }
    figure->report->low = low <= high ? low : NAN;
    figure->report->high = low <= high ? high : NAN;
    figure->has_nan = has_nan;
}

static void choose_scale(zs_figure *figure)
{
    const zs_slice *slice = &figure->slice;
    zs_plot_report *report = figure->report;
    size_t count = zs_slice_index(slice, 0, slice->height);
    double typical_slope = quantile(slice->slopes, count, true, 0.5);
    double wanted = (typical_slope > 0 ? typical_slope : zs_vec3_length(slice->across)) *
                    zs_slice_density(slice) * 1.7 * figure->unit;
    // Where a slice is all but level, contours would show only rounding.
    wanted = fmax(wanted, 1e-4 * fabsf(quantile(slice->values, count, false, 0.5)));
    report->spacing = figure->options->spacing > 0
                          ? figure->options->spacing
                          : (float)zs_round_step(fmin(fmax(wanted, ZS_LEAST_SPACING), ZS_MOST_SPACING));

    bool errors = figure->options->mode == ZS_PLOT_ERROR;
    find_range(figure, errors ? slice->extras : slice->values, count);
    for (int above = 0; above < 2; above++) {
        float sign = above ? 1 : -1, reach = fmaxf(sign * (above ? report->high : report->low), 0);
        if (errors) {
            // An exact field stays blank, rather than showing its rounding.
            figure->reach[above] = fmaxf(reach, 20 * zs_figure_tolerance(figure));
            continue;
        }
        // A pole would leave no colours for the rest.
        float usual = sign * quantile(slice->values, count, false, above ? 0.97 : 0.03);
        reach = fminf(reach, fmaxf(2 * usual, 20 * report->spacing));
        figure->reach[above] = fmaxf(ceilf(reach / report->spacing - 1e-3f), (float)above) * report->spacing;
    }
}

typedef struct pen {
    float contour_reach, zero_reach; // in samples, from the middle of the line to where it fades out
    float contour_opacity;
    float area; // the last region or band met, and its colour
    zs_color area_color;
} pen;

static float saturate(float x)
{
    return x > 0 ? (x < 1 ? x : 1) : 0;
}

// Whether the value slopes down to zero within `reach` samples of `low`, and there jumps to that of `high`.
static bool jumps_from_zero(const zs_slice *slice, size_t low, size_t high, int reach)
{
    float step = slice->slopes[low] * (float)reach;
    return fabsf(slice->values[low]) <= step && fabsf(slice->values[high]) > 2.5f * step;
}

// Where the value jumps to zero or across it, its slope does not tell how near that is.
static float distance_to_jump(const zs_slice *slice, int x, int y)
{
    size_t at = zs_slice_index(slice, x, y);
    float distance = INFINITY;
    for (int reach = slice->fineness; reach > 0; reach--) {
        size_t around[4];
        zs_slice_around(slice, x, y, reach, around);
        int others = 0;
        for (int i = 0; i < 4; i++)
            others += (slice->values[around[i]] < 0) != (slice->values[at] < 0) ||
                      jumps_from_zero(slice, around[i], at, reach) ||
                      jumps_from_zero(slice, at, around[i], reach);
        if (!others)
            break;
        distance = (float)reach - 0.5f;
    }
    return distance;
}

static bool reaches_zero(const zs_slice *slice, int x, int y, int reach)
{
    for (int row = ZS_MAX(y - reach, 0); row <= y + reach && row < slice->height; row++)
        for (int column = ZS_MAX(x - reach, 0); column <= x + reach && column < slice->width; column++)
            if (zs_slice_nears_zero(slice, zs_slice_index(slice, column, row)))
                return true;
    return false;
}

static zs_color region_color(const zs_figure *figure, pen *ink, int x, int y)
{
    const zs_slice *slice = &figure->slice;
    size_t at = zs_slice_index(slice, x, y), around[4];
    zs_slice_around(slice, x, y, 1, around);
    if (slice->extras[at] != ink->area) {
        ink->area = slice->extras[at];
        ink->area_color = zs_figure_region_color(figure, (uint32_t)ink->area);
    }
    int strangers = 0;
    for (int i = 0; i < 4; i++)
        strangers += slice->extras[around[i]] != slice->extras[at];
    zs_color color = slice->values[at] < 0 ? ink->area_color * 0.88f : ink->area_color;
    return strangers ? zs_color_mix(color, ZS_PAPER, 0.9f) : color;
}

static zs_color band_color(const zs_figure *figure, pen *ink, float value)
{
    float band = band_of(fabsf(value), figure->report->spacing) + 1, area = value < 0 ? -band : band;
    if (area != ink->area) {
        ink->area = area;
        ink->area_color = zs_figure_scale_color(figure, value);
    }
    return ink->area_color;
}

static zs_color shade_sample(const zs_figure *figure, pen *ink, int x, int y)
{
    const zs_slice *slice = &figure->slice;
    size_t at = zs_slice_index(slice, x, y);
    float value = slice->values[at], size = fabsf(value), spacing = figure->report->spacing;
    zs_plot_mode mode = figure->options->mode;
    float shown = mode == ZS_PLOT_ERROR ? slice->extras[at] : value;
    if (isnan(shown))
        return zs_color_mix(ZS_NAN_COLOR, ZS_PAPER, (x + y) / (4 * slice->fineness) % 2 ? 0.55f : 0.3f);
    zs_color color = mode == ZS_PLOT_REGIONS ? region_color(figure, ink, x, y)
                     : mode == ZS_PLOT_VALUE ? band_color(figure, ink, value)
                                             : zs_figure_scale_color(figure, shown);

    float per_value = 1 / slice->slopes[at];
    float to_contour = fabsf(size - band_of(size + spacing / 2, spacing) * spacing) * per_value,
          to_zero = size * per_value;
    if (!(to_zero < ink->zero_reach && reaches_zero(slice, x, y, (int)ink->zero_reach + 1)))
        to_zero = distance_to_jump(slice, x, y);
    if (to_contour < ink->contour_reach && spacing * per_value < WIDEST_BAND) {
        float apart = spacing * per_value / (float)slice->fineness; // crowded lines fade
        color = zs_color_mix(color, ZS_INK,
                             saturate(ink->contour_reach - to_contour) * saturate(apart / 4 - 0.5f) *
                                 ink->contour_opacity);
    }
    return to_zero < ink->zero_reach ? zs_color_mix(color, ZS_INK, saturate(ink->zero_reach - to_zero))
                                     : color;
}

static zs_status shade_row(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const zs_figure *figure = user;
    const zs_rect *frame = &figure->frame;
    int fineness = figure->slice.fineness, shrink = figure->slice.shrink, y = (int)index;
    float line = (float)(fmax(figure->unit / 17, 0.7) * zs_slice_density(&figure->slice));
    pen ink = {
        .contour_reach = 0.5f * line + 0.5f,
        .zero_reach = 1.1f * line + 0.5f,
        .contour_opacity = figure->options->mode == ZS_PLOT_VALUE ? 0.24f : 0.15f,
        .area = NAN,
    };
    for (int x = 0; x * shrink < frame->width; x++) {
        zs_color sum = {0};
        for (int down = 0; down < fineness; down++)
            for (int across = 0; across < fineness; across++)
                sum += shade_sample(figure, &ink, x * fineness + across, y * fineness + down);
        for (int column = x * shrink; column < ZS_MIN((x + 1) * shrink, frame->width); column++)
            zs_sheet_store(&figure->sheet, frame->left + column, frame->top + y * shrink,
                           sum / (float)(fineness * fineness));
    }
    for (int row = y * shrink + 1; row < ZS_MIN((y + 1) * shrink, frame->height); row++)
        memcpy(zs_sheet_pixel(&figure->sheet, frame->left, frame->top + row),
               zs_sheet_pixel(&figure->sheet, frame->left, frame->top + y * shrink),
               4 * (size_t)frame->width);
    return ZS_OK;
}

zs_status zs_figure_shade(zs_figure *figure, zs_error *error)
{
    choose_scale(figure);
    ZS_TRY(zs_figure_confirm_zeros(figure, error));
    return zs_pool_run(zs_context_pool(figure->field->context), NULL,
                       (size_t)(figure->slice.height / figure->slice.fineness), shade_row, figure, error);
}
