// What each shape's example should be, in doubles and by other means than the library's: a search over the
// boundary of a figure, or a closed form.
#ifndef ZS_TESTS_SHAPES_REFERENCE_H
#define ZS_TESTS_SHAPES_REFERENCE_H

#include "base/vector.h"

#define FIGURE_MAX_POINTS 4096

typedef enum figure_kind {
    FIGURE_OUTLINE,    // a closed path in x and y, endless in z
    FIGURE_EXTRUDED,   // the same from z = -depth to depth
    FIGURE_REVOLVED,   // a closed path that is symmetric in x, turned about the y axis
    FIGURE_REVOLVED_X, // one that is symmetric in y, turned about the x axis
    FIGURE_STROKE,     // an open path in x and y, endless in z
    FIGURE_SHELL,      // an open path that is symmetric in x, turned about the y axis
    FIGURE_WIRE,       // an open path in space
    FIGURE_HULL,       // the convex hull of a few points in space
} figure_kind;

typedef struct figure {
    figure_kind kind;
    zs_vec3 points[FIGURE_MAX_POINTS];
    size_t count;
    double depth;
    double growth; // the figure is thickened by this
} figure;

double figure_distance(const figure *f, zs_vec3 p);

void figure_point(figure *f, double x, double y, double z);

// Angles run anticlockwise from +x.
void figure_arc(figure *f, double x, double y, double radius, double from, double to);

// Both take a shape's unique name and its parameters' scalars in order, and are false if they do not know it.
bool reference_figure(const char *name, const double *a, figure *f);
bool reference_formula(const char *name, const double *a, zs_vec3 p, double *value);

#endif
