#ifndef ZS_BASE_SORT_H
#define ZS_BASE_SORT_H

#include <stdlib.h>

static inline int zs_compare_floats(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

// Into rising order. None of them is NaN.
static inline void zs_sort_floats(float *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, zs_compare_floats);
}

#endif
