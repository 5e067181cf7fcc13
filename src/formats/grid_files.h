// The heads of files that hold a grid or samples. The numbers follow as they lie in memory.
#ifndef ZS_FORMATS_GRID_FILES_H
#define ZS_FORMATS_GRID_FILES_H

#include <zeroset/bake.h>

// Both take the values x fastest.
zs_status zs_ktx2_begin(zs_output *output, const zs_grid *grid, const zs_box *bounds, bool half,
                        zs_error *error);
zs_status zs_vti_begin(zs_output *output, const zs_grid *grid, zs_error *error);
zs_status zs_vti_end(zs_output *output, zs_error *error);

// Rows of x, y, z and the value, then of the gradient.
zs_status zs_ply_begin_samples(zs_output *output, size_t count, bool gradient, zs_error *error);

// To the nearest 16-bit floats. A finite value beyond their range becomes the largest.
void zs_floats_to_halves(const float *values, size_t count, uint16_t *halves);

static inline size_t zs_grid_layers(const zs_grid *grid)
{
    return grid->size[2] ? (size_t)grid->size[2] : 1;
}

static inline size_t zs_grid_points(const zs_grid *grid)
{
    return (size_t)grid->size[0] * (size_t)grid->size[1] * zs_grid_layers(grid);
}

#endif
