// PNG around libdeflate, which is three times as fast as libpng or libspng on a dithered render, and gives
// smaller files.
#include "base/error.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zeroset/files.h>

enum { LEVEL = 2, FILTER_UP = 2, COLOR_RGB = 2, COLOR_RGBA = 6, MAX_CHUNK = 1 << 30, HEAD_SIZE = 33 };

static const char comment_lead[] = "tEXtComment";
static const uint8_t ending[] = {0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xae, 0x42, 0x60, 0x82};

static void put_word(uint8_t *to, size_t value)
{
    uint32_t big = htobe32((uint32_t)value);
    memcpy(to, &big, sizeof big);
}

// `lead` is the chunk's type, and any bytes of it that come before `data`.
static zs_status write_chunk(zs_output *output, const char *lead, size_t lead_size, const void *data,
                             size_t size, zs_error *error)
{
    uint8_t length[4], checksum[4];
    put_word(length, lead_size - 4 + size);
    put_word(checksum, libdeflate_crc32(libdeflate_crc32(0, lead, lead_size), data, size));
    ZS_TRY(zs_output_write(output, length, 4, error));
    ZS_TRY(zs_output_write(output, lead, lead_size, error));
    ZS_TRY(zs_output_write(output, data, size, error));
    return zs_output_write(output, checksum, 4, error);
}

static zs_status write_head(zs_output *output, size_t width, size_t height, size_t channels,
                            const char *comment, zs_error *error)
{
    uint8_t header[13] = {[8] = 8, [9] = channels == 3 ? COLOR_RGB : COLOR_RGBA};
    put_word(header, width);
    put_word(header + 4, height);
    ZS_TRY(zs_output_write(output, "\x89PNG\r\n\x1a\n", 8, error));
    ZS_TRY(write_chunk(output, "IHDR", 4, header, sizeof header, error));
    return comment ? write_chunk(output, comment_lead, sizeof comment_lead, comment, strlen(comment), error)
                   : ZS_OK;
}

static zs_status write_body(zs_output *output, const uint8_t *packed, size_t size, zs_error *error)
{
    for (size_t at = 0; at < size; at += MAX_CHUNK)
        ZS_TRY(write_chunk(output, "IDAT", 4, packed + at, size - at < MAX_CHUNK ? size - at : MAX_CHUNK,
                           error));
    return zs_output_write(output, ending, sizeof ending, error);
}

static bool comes_next(FILE *file, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (getc(file) != ((const uint8_t *)bytes)[i])
            return false;
    return true;
}

bool zs_png_has_comment(const char *path, const char *comment)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    uint8_t length[4];
    put_word(length, sizeof comment_lead - 4 + strlen(comment));
    bool found = fseek(file, HEAD_SIZE, SEEK_SET) == 0 && comes_next(file, length, 4) &&
                 comes_next(file, comment_lead, sizeof comment_lead) &&
                 comes_next(file, comment, strlen(comment)) &&
                 fseek(file, -(long)sizeof ending, SEEK_END) == 0 && comes_next(file, ending, sizeof ending);
    fclose(file);
    return found;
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
    return zs_png_write_commented(output, rgba, width, height, NULL, error);
}

zs_status zs_png_write_commented(zs_output *output, const uint8_t *rgba, int width, int height,
                                 const char *comment, zs_error *error)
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
        status = write_head(output, columns, rows, channels, comment, error);
        if (status == ZS_OK)
            status = write_body(output, packed, size, error);
    } else {
        status = zs_fail_memory(error);
    }
    libdeflate_free_compressor(compressor);
    free(filtered);
    free(packed);
    return status;
}
