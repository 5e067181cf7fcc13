// The inside of a surface.
#ifndef ZS_SURFACE_SAMPLES_H
#define ZS_SURFACE_SAMPLES_H

#include "surface/surface.h"
#include "surface/tree.h"

struct zs_surface {
    zs_context *context;
    zs_surface_options options;
    zs_program *gradient;
    double cell; // about the space between samples
    zs_point_tree tree;
};

#endif
