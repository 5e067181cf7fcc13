// Plain arrays to and from files. The path "-" is standard input or output.
// Thread safety: an object belongs to one thread at a time.
#ifndef ZEROSET_FILES_H
#define ZEROSET_FILES_H

#include <stdio.h>
#include <zeroset/core.h>

// An endless file such as /dev/zero is refused at this size.
#define ZS_FILE_MAX_SIZE ((size_t)256 << 20)

// The whole file, then a zero that `size` leaves out. The caller frees it.
ZS_API zs_status zs_file_read(const char *path, char **bytes, size_t *size, zs_error *error);

// A file that appears whole or not at all. A symbolic link is followed, and a file that is replaced keeps its
// permissions. A pipe, a device or an open descriptor (/dev/stdout) is written in place.
typedef struct zs_output zs_output;

// Fails if the path cannot be written, so open it before long work.
ZS_API zs_status zs_output_open(const char *path, zs_output **output, zs_error *error);

ZS_API zs_status zs_output_write(zs_output *output, const void *bytes, size_t size, zs_error *error);

// For fprintf() and the like. A failure on it shows at the next zs_output_write() or at the commit.
ZS_API FILE *zs_output_stream(zs_output *output);

// Returns to the start, to correct a header. Fails for what is written in place.
ZS_API zs_status zs_output_rewind(zs_output *output, zs_error *error);

// Puts the file in its place. Frees `output`, also on failure.
ZS_API zs_status zs_output_commit(zs_output *output, zs_error *error);

// Frees `output`, which may be NULL, and leaves the path as it was.
ZS_API void zs_output_discard(zs_output *output);

// `rgba` has 4 bytes a pixel (sRGB, then straight alpha), top row first.
ZS_API zs_status zs_png_write(zs_output *output, const uint8_t *rgba, int width, int height, zs_error *error);

// The same with a line of ASCII text in the file, or none if `comment` is NULL.
ZS_API zs_status zs_png_write_commented(zs_output *output, const uint8_t *rgba, int width, int height,
                                        const char *comment, zs_error *error);

// Whether the path is a whole PNG that was written with this comment.
ZS_API bool zs_png_has_comment(const char *path, const char *comment);

// A float32 array in C order, of 1 to 4 dimensions. With `values` NULL it writes just the header, whose
// length never varies, and zs_output_write() adds the values.
ZS_API zs_status zs_npy_write(zs_output *output, const float *values, const size_t *shape, int dimensions,
                              zs_error *error);

// Appends rows of comma-separated numbers.
ZS_API zs_status zs_csv_write(zs_output *output, const float *values, size_t rows, size_t columns,
                              zs_error *error);

#define ZS_FLOAT_TEXT_SIZE 24

// Writes a short decimal that reads back as the same float, in any locale, and a zero. Returns its length.
ZS_API size_t zs_float_text(float value, char text[ZS_FLOAT_TEXT_SIZE]);

// Reads points a batch at a time, from .npy or text, told apart by content.
typedef struct zs_points zs_points;

#define ZS_POINTS_UNCOUNTED SIZE_MAX

// With `flat`, points may lack z, which is then 0.
ZS_API zs_status zs_points_open(const char *path, bool flat, zs_points **points, zs_error *error);

// How many the file holds; ZS_POINTS_UNCOUNTED for text.
ZS_API size_t zs_points_count(const zs_points *points);

// Stores x, y, z for `*count` points, which is less than `capacity` only at the end.
ZS_API zs_status zs_points_read(zs_points *points, float *xyz, size_t capacity, size_t *count,
                                zs_error *error);

ZS_API void zs_points_close(zs_points *points);

#endif
