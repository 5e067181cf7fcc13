// The inside of a reader of points, for its two formats.
#ifndef ZS_FORMATS_POINTS_H
#define ZS_FORMATS_POINTS_H

#include <sys/types.h>
#include <zeroset/files.h>

// Also the longest line of text.
#define ZS_POINTS_BUFFER_SIZE (1 << 18)

typedef struct zs_npy_layout {
    size_t item_size, columns, done;
    bool integer, swapped, by_column;
    off_t start;
} zs_npy_layout;

// Where x, y and z stand in a row of `count` cells; z is -1 where there is none.
typedef struct zs_csv_columns {
    int count, of[3];
    int margin; // the empty cells at its start, where no header names the columns
} zs_csv_columns;

typedef struct zs_csv_layout {
    size_t next, filled; // in the buffer
    size_t line;
    size_t doubtful_line; // the first with a number such as 1,234, until another shows what a comma means
    char separator;       // 0 before the first point
    char decimal_mark;    // 0 before the first fraction
    zs_csv_columns named, columns;
} zs_csv_layout;

struct zs_points {
    FILE *stream;
    bool flat;
    size_t count;
    zs_npy_layout npy;
    zs_csv_layout csv;
    char buffer[ZS_POINTS_BUFFER_SIZE];
    char name[];
};

#define ZS_NPY_MAGIC "\x93NUMPY"

// The stream stands just after the magic.
zs_status zs_npy_begin(zs_points *points, zs_error *error);

zs_status zs_npy_read(zs_points *points, float *xyz, size_t capacity, size_t *count, zs_error *error);
zs_status zs_csv_read(zs_points *points, float *xyz, size_t capacity, size_t *count, zs_error *error);

#endif
