// NumPy's array file (NEP 1): a magic, a version, a length, a Python dictionary, and the values.
#include "base/error.h"
#include "base/memory.h"
#include "formats/file.h"
#include "formats/points.h"

#include <endian.h>
#include <string.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "values are copied as they lie in memory");

enum { PREAMBLE_SIZE = 10, HEADER_SIZE = 192, MAX_DIMENSIONS = 4 };

zs_status zs_npy_write(zs_output *output, const float *values, const size_t *shape, int dimensions,
                       zs_error *error)
{
    if (dimensions < 1 || dimensions > MAX_DIMENSIONS)
        return zs_fail(error, ZS_BAD_INPUT, "an array cannot have %d dimensions", dimensions);
    char header[HEADER_SIZE] = ZS_NPY_MAGIC "\1";
    header[PREAMBLE_SIZE - 2] = (char)(HEADER_SIZE - PREAMBLE_SIZE);
    char *end = stpcpy(header + PREAMBLE_SIZE, "{'descr': '<f4', 'fortran_order': False, 'shape': (");
    size_t count = 1;
    for (int i = 0; i < dimensions; i++) {
        end += sprintf(end, i ? ", %zu" : "%zu", shape[i]);
        count *= shape[i];
    }
    end = stpcpy(end, dimensions == 1 ? ",), }" : "), }");
    memset(end, ' ', (size_t)(header + HEADER_SIZE - end));
    header[HEADER_SIZE - 1] = '\n';
    ZS_TRY(zs_output_write(output, header, HEADER_SIZE, error));
    return values ? zs_output_write(output, values, count * sizeof *values, error) : ZS_OK;
}

static zs_status read_exactly(zs_points *points, void *to, size_t size, zs_error *error)
{
    if (fread(to, 1, size, points->stream) == size)
        return ZS_OK;
    if (ferror(points->stream))
        return zs_fail_file(error, points->name, "read");
    return zs_fail(error, ZS_BAD_INPUT, "%s: the .npy file is cut short", points->name);
}

// What follows the key in the dictionary, or "".
static const char *find_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static zs_status read_type(zs_points *points, const char *type, zs_error *error)
{
    int length = (int)strcspn(type, "'\"");
    if (length != 3 || !strchr("<>", type[0]) || !strchr("fi", type[1]) || !strchr("48", type[2]))
        return zs_fail(error, ZS_BAD_INPUT, "%s: the array's type is '%.*s'; save it as float32 or float64",
                       points->name, ZS_MIN(length, 20), type);
    points->npy.swapped = type[0] == '>';
    points->npy.integer = type[1] == 'i';
    points->npy.item_size = (size_t)(type[2] - '0');
    return ZS_OK;
}

static zs_status read_shape(zs_points *points, const char *shape, zs_error *error)
{
    unsigned long long sizes[2] = {0, 0};
    const char *at = shape + (*shape == '(');
    for (int i = 0; i < 2 && *at >= '0' && *at <= '9'; i++) {
        char *end;
        sizes[i] = strtoull(at, &end, 10);
        at = end + strspn(end, "L, ");
    }
    if (*at != ')' || sizes[0] > SIZE_MAX / 64 || !(sizes[1] == 3 || (sizes[1] == 2 && points->flat)))
        return zs_fail(error, ZS_BAD_INPUT, "%s: the array's shape is %.*s); points need (N, 3)",
                       points->name, (int)ZS_MIN(strcspn(shape, ")"), 80), shape);
    points->count = (size_t)sizes[0];
    points->npy.columns = (size_t)sizes[1];
    return ZS_OK;
}

zs_status zs_npy_begin(zs_points *points, zs_error *error)
{
    uint8_t version[2];
    uint32_t length = 0;
    ZS_TRY(read_exactly(points, version, sizeof version, error));
    ZS_TRY(read_exactly(points, &length, version[0] == 1 ? 2 : 4, error));
    if (version[0] < 1 || version[0] > 3 || length >= sizeof points->buffer)
        return zs_fail(error, ZS_BAD_INPUT, "%s: the .npy header is damaged, or newer than version 3",
                       points->name);
    char *header = points->buffer;
    ZS_TRY(read_exactly(points, header, length, error));
    header[length] = 0;
    ZS_TRY(read_type(points, find_value(header, "descr"), error));
    ZS_TRY(read_shape(points, find_value(header, "shape"), error));
    points->npy.by_column = *find_value(header, "fortran_order") == 'T';
    points->npy.start = ftello(points->stream);
    return ZS_OK;
}

static float convert(const zs_npy_layout *layout, const char *bytes)
{
    if (layout->item_size == 4) {
        union {
            uint32_t bits;
            int32_t whole;
            float real;
        } item;
        memcpy(&item, bytes, sizeof item);
        item.bits = layout->swapped ? be32toh(item.bits) : item.bits;
        return layout->integer ? (float)item.whole : item.real;
    }
    union {
        uint64_t bits;
        int64_t whole;
        double real;
    } item;
    memcpy(&item, bytes, sizeof item);
    item.bits = layout->swapped ? be64toh(item.bits) : item.bits;
    return layout->integer ? (float)item.whole : (float)item.real;
}

// Reads `columns` items for each of `count` points.
static zs_status read_items(zs_points *points, float *xyz, size_t count, size_t columns, zs_error *error)
{
    const zs_npy_layout layout = points->npy;
    if (columns == 3 && layout.item_size == sizeof *xyz && !layout.swapped && !layout.integer)
        return read_exactly(points, xyz, count * 3 * sizeof *xyz, error);
    size_t row_size = columns * layout.item_size, step = sizeof points->buffer / row_size;
    for (size_t first = 0; first < count; first += step) {
        size_t rows = ZS_MIN(step, count - first);
        ZS_TRY(read_exactly(points, points->buffer, rows * row_size, error));
        for (size_t column = 0; column < columns; column++)
            for (size_t row = 0; row < rows; row++)
                xyz[3 * (first + row) + column] =
                    convert(&layout, points->buffer + row * row_size + column * layout.item_size);
    }
    return ZS_OK;
}

static zs_status read_columns(zs_points *points, float *xyz, size_t count, zs_error *error)
{
    const zs_npy_layout *layout = &points->npy;
    for (size_t column = 0; column < layout->columns; column++) {
        off_t offset = layout->start + (off_t)((column * points->count + layout->done) * layout->item_size);
        if (count < points->count && fseeko(points->stream, offset, SEEK_SET) != 0)
            return zs_fail(error, ZS_BAD_INPUT,
                           "%s: an array this large in Fortran order must be a regular file", points->name);
        ZS_TRY(read_items(points, xyz + column, count, 1, error));
    }
    return ZS_OK;
}

zs_status zs_npy_read(zs_points *points, float *xyz, size_t capacity, size_t *count, zs_error *error)
{
    zs_npy_layout *layout = &points->npy;
    size_t wanted = ZS_MIN(capacity, points->count - layout->done);
    if (wanted == 0)
        return ZS_OK;
    if (layout->columns < 3)
        memset(xyz, 0, wanted * 3 * sizeof *xyz);
    ZS_TRY(layout->by_column ? read_columns(points, xyz, wanted, error)
                             : read_items(points, xyz, wanted, layout->columns, error));
    layout->done += wanted;
    *count = wanted;
    return ZS_OK;
}
