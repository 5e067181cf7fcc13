// A plot in the making, and the steps that make it.
#ifndef ZS_PLOT_FIGURE_H
#define ZS_PLOT_FIGURE_H

#include "base/memory.h"
#include "base/vector.h"
#include "draw/sheet.h"
#include "field/field.h"

#include <zeroset/plot.h>

// Between contours.
#define ZS_LEAST_SPACING 1e-30f
#define ZS_MOST_SPACING 1e30f

// The point (u, v) of a plane is origin + u * right + v * up.
typedef struct zs_basis {
    zs_vec3 normal, origin, right, up;
} zs_basis;

// Samples at the centres of a window's cells, top row first.
typedef struct zs_slice {
    zs_vec3 first, across, down; // the first sample, and the steps to the next
    int width, height;
    int fineness, shrink; // samples along a pixel, and pixels along a sample: one of them is 1
    float *values;
    float *slopes; // within the plane, for a step of one sample
    float *extras; // a region's number, or an error; NULL for a plot of values
} zs_slice;

typedef struct zs_patch {
    uint32_t number;
    size_t size, inside;
    double rows; // the sum of its samples' rows
    int x, y;    // the sample that lies deepest within it
    float depth; // in samples
    zs_color color;
} zs_patch;

typedef struct zs_figure {
    const zs_field *field;
    const zs_plot_options *options;
    zs_plot_report *report;
    zs_extent extent;
    zs_basis basis;
    zs_sheet sheet;
    double unit; // the size of text, in pixels
    zs_rect frame;
    zs_slice slice;

    float reach[2]; // of the colour scale, below and above zero
    bool has_nan;
    zs_patch patches[ZS_PLOT_MAX_REGIONS]; // as in the report
} zs_figure;

// plane.c: `normal` is not zero.
zs_basis zs_plane_basis(const zs_plane *plane);
zs_vec3 zs_basis_point(const zs_basis *basis, double u, double v);

// Such as "x", or "0.6x + 0.8y".
void zs_direction_name(zs_vec3 direction, char *text, size_t size);

// slice.c: samples the report's window, in place of any earlier samples.
zs_status zs_figure_sample(zs_figure *figure, int fineness, int shrink, zs_error *error);
void zs_slice_free(zs_slice *slice);

static inline zs_vec3 zs_slice_point(const zs_slice *slice, double x, double y)
{
    return zs_vec3_move(zs_vec3_move(slice->first, slice->across, x), slice->down, y);
}

// Samples along a pixel.
static inline double zs_slice_density(const zs_slice *slice)
{
    return (double)slice->fineness / slice->shrink;
}

static inline size_t zs_slice_index(const zs_slice *slice, int x, int y)
{
    return (size_t)y * (size_t)slice->width + (size_t)x;
}

// The four samples that lie `reach` away, or the sample itself in place of any beyond the slice.
static inline void zs_slice_around(const zs_slice *slice, int x, int y, int reach, size_t around[4])
{
    around[0] = zs_slice_index(slice, x >= reach ? x - reach : x, y);
    around[1] = zs_slice_index(slice, x + reach < slice->width ? x + reach : x, y);
    around[2] = zs_slice_index(slice, x, y >= reach ? y - reach : y);
    around[3] = zs_slice_index(slice, x, y + reach < slice->height ? y + reach : y);
}

// Any zero is within half a step of some sample.
#define ZS_NEAR_ZERO 0.51f

static inline bool zs_slice_nears_zero(const zs_slice *slice, size_t at)
{
    return fabsf(slice->values[at]) <= ZS_NEAR_ZERO * slice->slopes[at];
}

// zeros.c: levels the slope of each sample that only seems to near zero.
zs_status zs_figure_confirm_zeros(zs_figure *figure, zs_error *error);

// distance.c: the true distance, for the slice's extras and for the probes.
zs_status zs_figure_measure_errors(zs_figure *figure, zs_error *error);
zs_status zs_figure_measure_probes(zs_figure *figure, zs_error *error);

// Errors up to this size count as none.
float zs_figure_tolerance(const zs_figure *figure);

// regions.c and choices.c fill in their parts of the report.
zs_status zs_figure_find_regions(zs_figure *figure, zs_error *error);
zs_status zs_figure_explain_regions(zs_figure *figure, size_t most_choices, zs_error *error);
zs_color zs_figure_region_color(const zs_figure *figure, uint32_t number);

// names.c: the variable that a line assigns, or the function that it returns from; empty if that is not
// plain.
void zs_name_result(zs_location at, char name[ZS_PLOT_NAME_SIZE]);

// shade.c: picks the contours and the colour scale, and fills the frame.
zs_status zs_figure_shade(zs_figure *figure, zs_error *error);
zs_color zs_figure_scale_color(const void *user, float value); // `user` is the figure

#define ZS_NAN_COLOR ZS_COLOR(0xd633c4)

// annotate.c: where the frame may lie, with room around it for all that is drawn there.
zs_rect zs_figure_room(const zs_figure *figure);
void zs_figure_annotate(zs_figure *figure);

#endif
