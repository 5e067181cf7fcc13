#include "formats/points.h"

#include "base/error.h"
#include "formats/file.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const zs_points *points, const char *bytes)
{
    return strncmp(points->buffer, bytes, strlen(bytes)) == 0;
}

static zs_status begin(zs_points *points, zs_error *error)
{
    points->csv.filled = fread(points->buffer, 1, strlen(ZS_NPY_MAGIC), points->stream);
    if (ferror(points->stream))
        return zs_fail_file(error, points->name, "read");
    if (starts_with(points, ZS_NPY_MAGIC))
        return zs_npy_begin(points, error);
    if (starts_with(points, "\xff\xfe") || starts_with(points, "\xfe\xff"))
        return zs_fail(error, ZS_BAD_INPUT, "%s:1: the text is UTF-16; save it as UTF-8", points->name);
    if (starts_with(points, "PK\3\4"))
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s: this is a zip archive, such as .npz or .xlsx; save the points as .npy or CSV",
                       points->name);
    if (starts_with(points, "\ufeff"))
        points->csv.next = strlen("\ufeff");
    points->count = ZS_POINTS_UNCOUNTED;
    return ZS_OK;
}

zs_status zs_points_open(const char *path, bool flat, zs_points **points, zs_error *error)
{
    *points = NULL;
    const char *name = zs_file_name(path);
    zs_points *opened = calloc(1, sizeof *opened + strlen(name) + 1);
    if (!opened)
        return zs_fail_memory(error);
    strcpy(opened->name, name);
    opened->flat = flat;
    zs_status status = zs_file_open(path, &opened->stream, error);
    if (status == ZS_OK)
        status = begin(opened, error);
    if (status == ZS_OK)
        *points = opened;
    else
        zs_points_close(opened);
    return status;
}

size_t zs_points_count(const zs_points *points)
{
    return points->count;
}

zs_status zs_points_read(zs_points *points, float *xyz, size_t capacity, size_t *count, zs_error *error)
{
    *count = 0;
    return (points->count == ZS_POINTS_UNCOUNTED ? zs_csv_read : zs_npy_read)(points, xyz, capacity, count,
                                                                              error);
}

void zs_points_close(zs_points *points)
{
    if (points && points->stream)
        fclose(points->stream);
    free(points);
}
