// A field's values on a grid, or at seeded random points. Results do not depend on the number of threads.
//
// Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_BAKE_H
#define ZEROSET_BAKE_H

#include <zeroset/field.h>
#include <zeroset/files.h>

#define ZS_GRID_MAX_SIDE 16384
#define ZS_GRID_MAX_POINTS ((uint64_t)1 << 36)
#define ZS_SAMPLES_MAX_COUNT ((size_t)1 << 30) // of each kind

// Point (i, j, k) is origin + spacing * (i, j, k), rounded to floats.
typedef struct zs_grid {
    int size[3]; // with size[2] zero the grid is flat: one layer, which files hold in two dimensions
    double origin[3], spacing[3];
    bool true_distance; // it holds the signed distance to the field's surface, in place of the value
} zs_grid;

typedef struct zs_grid_options {
    int size[3];  // as in zs_grid; or all zero, to fit the bounds
    bool corners; // the outermost points lie on given bounds, and not half a step within them
    bool true_distance;
    double spacing; // in place of a size; with neither, the longest side has 128 points
} zs_grid_options;

ZS_API zs_grid_options zs_grid_defaults(void);

// Places a grid on an extent from zs_field_extent(). Given bounds are spanned exactly, or just covered if
// there is a spacing. Other bounds grow until the cells are cubes and the outermost points are off the solid.
ZS_API zs_status zs_grid_fit(const zs_extent *extent, const zs_grid_options *options, zs_grid *grid,
                             zs_error *error);

// The box that cells around the points fill. A texture of the grid spans it from 0 to 1.
ZS_API zs_box zs_grid_bounds(const zs_grid *grid);

// `values` takes a float for each point, x fastest and z slowest: the same as zs_field_values() gives.
ZS_API zs_status zs_bake_grid(const zs_field *field, const zs_grid *grid, float *values, zs_error *error);

typedef enum zs_grid_format {
    ZS_GRID_NPY, // indexed [i, j, k]. It has no room for the origin and the spacing
    ZS_GRID_KTX2,
    ZS_GRID_VTI,
    ZS_GRID_KTX2_HALF, // finite values stay finite
} zs_grid_format;

// Streams, in about 130 MB at any size.
ZS_API zs_status zs_bake_grid_write(zs_output *output, const zs_field *field, const zs_grid *grid,
                                    zs_grid_format format, zs_error *error);

// The kinds follow each other in this order. A sample does not depend on how many others are asked for.
typedef struct zs_sample_options {
    size_t uniform; // throughout the bounds
    size_t near;    // points of the surface, moved by Gaussian noise
    size_t surface; // on the surface, evenly by area. A cap at the bounds is no surface
    float spread;   // the noise's standard deviation along each axis; 0: 1/100 of the bounds' diagonal
    bool gradient;
    bool true_distance; // as in zs_grid
    uint64_t seed;
    const zs_extent *extent; // from zs_field_extent(), to save finding it again; or NULL
} zs_sample_options;

ZS_API zs_sample_options zs_sample_defaults(void);

// `rows` takes x, y, z and the value for each sample, then the three derivatives if they are asked for.
// Samples are always taken on the CPU.
ZS_API zs_status zs_bake_samples(const zs_field *field, const zs_sample_options *options, float *rows,
                                 zs_error *error);

typedef enum zs_sample_format { ZS_SAMPLES_NPY, ZS_SAMPLES_PLY } zs_sample_format;

// Streams the same rows.
ZS_API zs_status zs_bake_samples_write(zs_output *output, const zs_field *field,
                                       const zs_sample_options *options, zs_sample_format format,
                                       zs_error *error);

#endif
