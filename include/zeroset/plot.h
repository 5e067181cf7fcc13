// A flat field, or a slice of a solid one, as a picture with axes and a legend.
// Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_PLOT_H
#define ZEROSET_PLOT_H

#include <zeroset/field.h>

#define ZS_PLOT_MIN_SIDE 160 // unless it is bare
#define ZS_PLOT_MAX_SIDE 8192
#define ZS_PLOT_MAX_PROBES 8
#define ZS_PLOT_MAX_REGIONS 10
#define ZS_PLOT_MAX_CHOICES 8
#define ZS_PLOT_NAME_SIZE 24

typedef enum zs_plot_mode {
    ZS_PLOT_VALUE,   // inside and outside, with contours
    ZS_PLOT_REGIONS, // which branches decide the value
    ZS_PLOT_ERROR,   // the value's size less the true distance, or the value less that of `against`
} zs_plot_mode;

// The points p with dot(normal, p) = offset. The picture's axes are x and y for a normal along z, z and y for
// one along x, and x and z for one along y; for any other, they are those of the nearest of these, tilted.
typedef struct zs_plane {
    float normal[3];
    float offset; // NaN: through the middle of the solid
} zs_plane;

// Drawn where its point falls on the plane.
typedef struct zs_mark {
    float point[3];
    const char *label; // or NULL
    float radius;      // of a circle around the point; or 0
    bool joined;       // by a dashed line to the mark before it
} zs_mark;

typedef struct zs_plot_options {
    int width, height; // of the whole picture; text and lines scale with it
    zs_plot_mode mode;
    zs_plane plane;
    // Left, bottom, right and top along the picture's axes. All zero: the bounds if they were given, else
    // the solid, the marks and the probes, with space around them.
    float window[4];
    bool widen;    // a given window grows to fill the picture
    int draft;     // for speed, sample once in this many pixels each way, up to 64; 0 for the best picture
    float spacing; // between contours; 0 picks a round number
    bool bare;     // the plane alone, filling the picture: no axes, title or legend
    const char *title;   // NULL: the field's name
    const char *caption; // lines of text under the plot; or NULL
    const zs_field *against;
    const zs_extent *extent; // from zs_field_extent, to save finding it again; or NULL

    // Along the picture's axes. Each gets a circle of its value's size, and its nearest surface point.
    float probes[ZS_PLOT_MAX_PROBES][2];
    size_t probe_count;
    const zs_mark *marks;
    size_t mark_count;
} zs_plot_options;

typedef struct zs_probe {
    float point[3], value;
    float nearest[3], distance; // the distance is infinite where there is no surface
} zs_probe;

// A place in the source where the value goes one way or another.
typedef struct zs_choice {
    const char *kind; // "min", "max", "clamp", "step" or "if"
    zs_source_line source;
} zs_choice;

typedef struct zs_region {
    float share;    // of the window
    float point[3]; // well within it
    uint8_t color[3];
    // What each of the report's choices takes here: a constant, the operand's name or line, or a word
    // such as "between". Empty where the choice does not reach the result.
    char outcomes[ZS_PLOT_MAX_CHOICES][ZS_PLOT_NAME_SIZE];
} zs_region;

typedef struct zs_plot_report {
    zs_plane plane;  // with a unit normal
    float window[4]; // as drawn
    int frame[4];    // the window's left, top, width and height in the picture
    float spacing;
    float low, high; // the least and greatest finite value or error in the window; or NaN
    zs_probe probes[ZS_PLOT_MAX_PROBES];

    // The largest regions, outside before inside and from the top down, and the choices that tell them apart.
    zs_region regions[ZS_PLOT_MAX_REGIONS];
    zs_choice choices[ZS_PLOT_MAX_CHOICES];
    size_t region_count, choice_count;
    size_t region_total; // with those too small for the legend
} zs_plot_report;

ZS_API zs_plot_options zs_plot_defaults(void);

// Checks the options alone, so that a caller can refuse a size before it allocates the picture.
ZS_API zs_status zs_plot_validate(const zs_plot_options *options, zs_error *error);

// Writes 4 bytes a pixel (sRGB, then alpha), top row first. `report` may be NULL.
ZS_API zs_status zs_plot(const zs_field *field, const zs_plot_options *options, uint8_t *rgba,
                         zs_plot_report *report, zs_error *error);

// Of the planes through both points, the one most nearly along two axes; z is constant if it can be.
ZS_API zs_plane zs_plane_through(const float a[3], const float b[3]);

// A number for each point (x, y, z), which is the same where the same branches decide the value. Only choices
// that reach the result count, and a product of steps is one condition.
ZS_API zs_status zs_plot_regions(const zs_field *field, const float *points, size_t count, uint32_t *regions,
                                 zs_error *error);

// Writes lines of UTF-8 text, wrapped to fit, on an opaque dark band over the top of any picture.
ZS_API zs_status zs_plot_message(const char *text, uint8_t *rgba, int width, int height, zs_error *error);

#endif
