// Chooses what to show, and runs the steps of figure.h in turn.
#include "base/error.h"
#include "draw/axes.h"
#include "plot/figure.h"
#include "surface/surface.h"

#include <float.h>

enum {
    TEXT_ACROSS = 66, // the picture's sides, in sizes of its text
    TEXT_DOWN = 52,
    SKETCH_SHRINK = 6,
    MAX_DRAFT = 64,
    MAX_FINE_PIXELS = 1 << 22,
    MAX_FINE_OPERATIONS = 1000,
};

static const double space_around = 0.4; // of the solid's longer side

zs_plot_options zs_plot_defaults(void)
{
    return (zs_plot_options){.width = 1120, .height = 880, .plane = {{0, 0, 1}, NAN}};
}

static bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static bool has_window(const zs_plot_options *options)
{
    const float *window = options->window;
    return window[0] != 0 || window[1] != 0 || window[2] != 0 || window[3] != 0;
}

zs_status zs_plot_validate(const zs_plot_options *options, zs_error *error)
{
    if (!options)
        return ZS_OK;
    const float *window = options->window;
    int least = options->bare ? 1 : ZS_PLOT_MIN_SIDE;
    if (ZS_MIN(options->width, options->height) < least ||
        ZS_MAX(options->width, options->height) > ZS_PLOT_MAX_SIDE)
        return zs_fail(error, ZS_BAD_INPUT, "a plot cannot be %dx%d: each side takes %d to %d pixels",
                       options->width, options->height, least, ZS_PLOT_MAX_SIDE);
    if ((unsigned)options->mode > ZS_PLOT_ERROR || (options->against && options->mode != ZS_PLOT_ERROR))
        return zs_fail(error, ZS_BAD_INPUT,
                       "a plot shows values, regions or errors, and only errors have a second field");
    double normal = zs_vec3_length(zs_vec3_load(options->plane.normal));
    if (!(normal > 0 && isfinite(normal)) || fabsf(options->plane.offset) / normal > FLT_MAX)
        return zs_fail(error, ZS_BAD_INPUT,
                       "the plane needs a normal that is not zero, and a place that floats can hold");
    if (has_window(options) && !(all_finite(window, 4) && window[0] < window[2] && window[1] < window[3]))
        return zs_fail(error, ZS_BAD_INPUT, "the window takes its lower corner and then its upper one");
    if (options->spacing != 0 &&
        !(options->spacing >= ZS_LEAST_SPACING && options->spacing <= ZS_MOST_SPACING))
        return zs_fail(error, ZS_BAD_INPUT, "the spacing of contours must be above zero: from %g to %g",
                       ZS_LEAST_SPACING, ZS_MOST_SPACING);
    if (options->draft < 0 || options->draft > MAX_DRAFT)
        return zs_fail(error, ZS_BAD_INPUT, "a draft takes a sample in every 1 to %d pixels", MAX_DRAFT);
    if (options->probe_count > ZS_PLOT_MAX_PROBES)
        return zs_fail(error, ZS_BAD_INPUT, "a plot takes up to %d probes", ZS_PLOT_MAX_PROBES);
    bool finite = true;
    for (size_t i = 0; i < options->probe_count; i++)
        finite &= all_finite(options->probes[i], 2);
    for (size_t i = 0; i < options->mark_count; i++)
        finite &= all_finite(options->marks[i].point, 3);
    return finite ? ZS_OK : zs_fail(error, ZS_BAD_INPUT, "probes and marks take finite points");
}

// A plot is how an author finds out why a field has no surface, so only its errors need one.
static zs_status find_extent(zs_figure *figure, zs_error *error)
{
    const zs_field *field = figure->field;
    const zs_plot_options *options = figure->options;
    bool needs_surface = options->mode == ZS_PLOT_ERROR && !options->against;
    if (options->extent) {
        figure->extent = *options->extent;
        return ZS_OK;
    }
    bool placed = field->has_bounds ||
                  (has_window(options) && (!isnan(options->plane.offset) || zs_field_is_2d(field)));
    if (!placed || options->mode == ZS_PLOT_ERROR || options->probe_count) {
        zs_status status = zs_field_extent(field, &figure->extent, error);
        if (status != ZS_BAD_INPUT || needs_surface)
            return status;
    }
    figure->extent = zs_extent_of_nothing(field);
    return ZS_OK;
}

// Half the box's length along a direction.
static double half_span(const zs_box *box, zs_vec3 direction)
{
    return zs_vec3_dot(zs_box_size(box),
                       zs_vec3_make(fabs(direction.x), fabs(direction.y), fabs(direction.z))) /
           2;
}

static void place_plane(zs_figure *figure)
{
    const zs_box *bounds = &figure->extent.bounds;
    zs_plane *plane = &figure->report->plane;
    zs_vec3 given = zs_vec3_load(figure->options->plane.normal), normal = zs_vec3_normalize(given);
    double offset = figure->options->plane.offset / zs_vec3_length(given);
    if (isnan(offset)) {
        double grain = pow(10, floor(log10(fmax(half_span(bounds, normal), FLT_MIN) / 2)));
        offset = round(zs_vec3_dot(zs_box_center(bounds), normal) / grain) * grain + 0.;
    }
    zs_vec3_store(normal, plane->normal);
    plane->offset = (float)offset;
    figure->basis = zs_plane_basis(plane);
}

static void take_in(double window[4], const zs_basis *basis, zs_vec3 point, double across, double up)
{
    double u = zs_vec3_dot(point, basis->right), v = zs_vec3_dot(point, basis->up);
    window[0] = fmin(window[0], u - across);
    window[1] = fmin(window[1], v - up);
    window[2] = fmax(window[2], u + across);
    window[3] = fmax(window[3], v + up);
}

// What must be seen. True if the window may be wider.
static bool find_subject(const zs_figure *figure, double window[4])
{
    const zs_plot_options *options = figure->options;
    const zs_basis *basis = &figure->basis;
    for (int i = 0; i < 4; i++)
        window[i] = has_window(options) ? options->window[i] : i < 2 ? INFINITY : -INFINITY;
    if (has_window(options))
        return false;
    const zs_box *bounds = &figure->extent.bounds;
    zs_bounds_kind kind = figure->extent.kind;
    double across = half_span(bounds, basis->right), up = half_span(bounds, basis->up),
           longer = 2 * fmax(across, up);
    double space = kind == ZS_BOUNDS_GIVEN ? 0 : space_around * longer;
    take_in(window, basis, zs_box_center(bounds), across + space, up + space);
    if (kind == ZS_BOUNDS_GIVEN)
        return false;
    for (size_t i = 0; i < options->probe_count + options->mark_count; i++) {
        const zs_probe *probe = i < options->probe_count ? &figure->report->probes[i] : NULL;
        const zs_mark *mark = probe ? NULL : &options->marks[i - options->probe_count];
        double reach = fmin(fabsf(probe ? probe->value : mark->radius), longer) + longer / 12;
        take_in(window, basis, zs_vec3_load(probe ? probe->point : mark->point), reach, reach);
    }
    return true;
}

// Both axes get the same scale: either the window grows to fill the room, or the frame shrinks to the window.
static zs_status place_frame(zs_figure *figure, zs_error *error)
{
    double window[4];
    bool may_grow = find_subject(figure, window) || figure->options->bare || figure->options->widen;
    zs_rect room = zs_figure_room(figure), *frame = &figure->frame;
    double size[2] = {window[2] - window[0], window[3] - window[1]},
           pixel = fmax(size[0] / room.width, size[1] / room.height);
    *frame = room;
    if (!may_grow) {
        frame->width = (int)fmax(round(size[0] / pixel), 1);
        frame->height = (int)fmax(round(size[1] / pixel), 1);
        frame->left += (room.width - frame->width) / 2;
        frame->top += (room.height - frame->height) / 2;
    }
    float *drawn = figure->report->window;
    for (int axis = 0; axis < 2; axis++) {
        double growth = may_grow ? ((axis ? room.height : room.width) * pixel - size[axis]) / 2 : 0;
        drawn[axis] = (float)(window[axis] - growth);
        drawn[axis + 2] = (float)(window[axis + 2] + growth);
    }
    memcpy(figure->report->frame, frame, sizeof figure->report->frame);
    if (!all_finite(drawn, 4) || drawn[0] >= drawn[2] || drawn[1] >= drawn[3])
        return zs_fail(error, ZS_BAD_INPUT, "the window is too large or too small to plot");
    return ZS_OK;
}

static zs_status sample_regions(zs_figure *figure, int fineness, int shrink, size_t most_choices,
                                zs_error *error)
{
    ZS_TRY(place_frame(figure, error));
    ZS_TRY(zs_figure_sample(figure, fineness, shrink, error));
    ZS_TRY(zs_figure_find_regions(figure, error));
    return zs_figure_explain_regions(figure, most_choices, error);
}

static zs_status sample(zs_figure *figure, zs_error *error)
{
    const zs_plot_options *options = figure->options;
    // Contours are smooth at any fineness; jumps and the edges of regions need a finer one.
    bool fine = !options->draft && options->width * options->height <= MAX_FINE_PIXELS &&
                zs_field_operation_count(figure->field) <= MAX_FINE_OPERATIONS;
    int fineness = fine ? 2 : 1, shrink = ZS_MAX(options->draft, 1);
    if (options->mode == ZS_PLOT_REGIONS) {
        // The legend's height decides the frame's, so a sketch comes first.
        if (!options->bare)
            ZS_TRY(sample_regions(figure, 1, ZS_MAX(shrink, SKETCH_SHRINK), ZS_PLOT_MAX_CHOICES, error));
        return sample_regions(figure, fineness, shrink,
                              options->bare ? ZS_PLOT_MAX_CHOICES : figure->report->choice_count, error);
    }
    ZS_TRY(place_frame(figure, error));
    ZS_TRY(zs_figure_sample(figure, fineness, shrink, error));
    return options->mode == ZS_PLOT_ERROR && !options->against ? zs_figure_measure_errors(figure, error)
                                                               : ZS_OK;
}

static zs_status draw(zs_figure *figure, zs_error *error)
{
    ZS_TRY(find_extent(figure, error));
    place_plane(figure);
    ZS_TRY(zs_figure_measure_probes(figure, error));
    ZS_TRY(sample(figure, error));
    memset(figure->sheet.rgba, 255, 4 * (size_t)figure->sheet.width * (size_t)figure->sheet.height);
    ZS_TRY(zs_figure_shade(figure, error));
    zs_figure_annotate(figure);
    return ZS_OK;
}

zs_status zs_plot(const zs_field *field, const zs_plot_options *options, uint8_t *rgba,
                  zs_plot_report *report, zs_error *error)
{
    const zs_plot_options defaults = zs_plot_defaults();
    options = options ? options : &defaults;
    ZS_TRY(zs_plot_validate(options, error));
    zs_plot_report made = {0};
    zs_figure figure = {
        .field = field,
        .options = options,
        .report = &made,
        .sheet = zs_sheet_begin(rgba, options->width, options->height),
        .unit = fmin((double)options->width / TEXT_ACROSS, (double)options->height / TEXT_DOWN),
    };
    // Small pictures keep their text legible for as long as it fits.
    figure.unit = fmax(figure.unit, fmin(11, 1.4 * figure.unit));
    zs_status status = draw(&figure, error);
    zs_status finished = zs_sheet_finish(&figure.sheet, status == ZS_OK ? error : NULL);
    zs_slice_free(&figure.slice);
    if (report)
        *report = made;
    return status != ZS_OK ? status : finished;
}
