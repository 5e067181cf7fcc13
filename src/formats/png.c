// PNG around libdeflate, which is three times as fast as libpng or libspng on a dithered render, and gives
// smaller files.
#include "base/error.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zeroset/files.h>

enum { LEVEL = 2, FILTER_UP = 2, COLOR_RGB = 2, COLOR_RGBA = 6, MAX_CHUNK = 1 << 30 };

static void put_word(uint8_t *to, size_t value)
{
    uint32_t big = htobe32((uint32_t)value);
    memcpy(to, &big, sizeof big);
}

static zs_status write_chunk(zs_output *output, const char *type, const void *data, size_t size,
                             zs_error *error)
{
    uint8_t length[4], checksum[4];
    put_word(length, size);
    put_word(checksum, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    ZS_TRY(zs_output_write(output, length, 4, error));
    ZS_TRY(zs_output_write(output, type, 4, error));
    ZS_TRY(zs_output_write(output, data, size, error));
    return zs_output_write(output, checksum, 4, error);
}

static zs_status write_chunks(zs_output *output, size_t width, size_t height, size_t channels,
                              const uint8_t *packed, size_t size, zs_error *error)
{
    uint8_t header[13] = {[8] = 8, [9] = channels == 3 ? COLOR_RGB : COLOR_RGBA};
    put_word(header, width);
    put_word(header + 4, height);
    ZS_TRY(zs_output_write(output, "\x89PNG\r\n\x1a\n", 8, error));
    ZS_TRY(write_chunk(output, "IHDR", header, sizeof header, error));
    for (size_t at = 0; at < size; at += MAX_CHUNK)
        ZS_TRY(
            write_chunk(output, "IDAT", packed + at, size - at < MAX_CHUNK ? size - at : MAX_CHUNK, error));
    return write_chunk(output, "IEND", "", 0, error);
}

static bool is_opaque(const uint8_t *rgba, size_t pixels)
{
    uint32_t common = UINT32_MAX, pixel;
    for (size_t i = 0; i < pixels; i++) {
        memcpy(&pixel, rgba + 4 * i, 4);
        common &= pixel;
    }
    return le32toh(common) >> 24 == 0xff;
}

// Stores a whole pixel each time, so with 3 channels it spills one byte past the row.
static void filter_row(const uint8_t *row, const uint8_t *above, size_t width, size_t channels, uint8_t *to)
{
    typedef uint8_t pixel __attribute__((vector_size(4), aligned(1), may_alias));
    *to++ = FILTER_UP;
    for (size_t x = 0; x < width; x++, to += channels)
        *(pixel *)to = ((const pixel *)row)[x] - (above ? ((const pixel *)above)[x] : (pixel){0});
}

zs_status zs_png_write(zs_output *output, const uint8_t *rgba, int width, int height, zs_error *error)
{
    if (width < 1 || height < 1)
        return zs_fail(error, ZS_BAD_INPUT, "a picture cannot be %dx%d", width, height);
    size_t columns = (size_t)width, rows = (size_t)height;
    size_t channels = is_opaque(rgba, columns * rows) ? 3 : 4, stride = 1 + columns * channels;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, stride * rows) : 1;
    uint8_t *filtered = malloc(stride * rows + 1), *packed = malloc(room);
    zs_status status;
    if (compressor && filtered && packed) {
        for (size_t y = 0; y < rows; y++) {
            const uint8_t *row = rgba + 4 * columns * y;
            filter_row(row, y ? row - 4 * columns : NULL, columns, channels, filtered + stride * y);
        }
        size_t size = libdeflate_zlib_compress(compressor, filtered, stride * rows, packed, room);
        status = write_chunks(output, columns, rows, channels, packed, size, error);
    } else {
        status = zs_fail_memory(error);
    }
    libdeflate_free_compressor(compressor);
    free(filtered);
    free(packed);
    return status;
}
