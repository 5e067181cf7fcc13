// The interpreter's source. A file that includes it defines ZS_LANES and INTERPRETER, the name of the result.
#include "backend/wide_bounds.h"
#include "backend/wide_values.h"

static bool split_points(const float *restrict rows, float *restrict columns, size_t stride, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        columns[i] = rows[3 * i];
        columns[stride + i] = rows[3 * i + 1];
        columns[2 * stride + i] = rows[3 * i + 2];
    }
    return is_tame(rows, 3 * count);
}

INLINE void join_width(const float *restrict columns, size_t stride, size_t width, float *restrict rows,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++) {
            float number = columns[k * stride + i];
            rows[i * width + k] = isnan(number) ? NAN : number + 0.0f;
        }
}

static void join_rows(const float *columns, size_t stride, size_t width, float *rows, size_t count)
{
    // The compiler vectorises the widths that it can see.
    if (width == 1)
        join_width(columns, stride, 1, rows, count);
    else if (width == 4)
        join_width(columns, stride, 4, rows, count);
    else
        join_width(columns, stride, width, rows, count);
}

const zs_interpreter INTERPRETER = {run, run_marked, bound, is_tame, split_points, join_rows};
