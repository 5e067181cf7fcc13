// PNG around ISA-L, whose deflate is several times as fast as any other, and takes a row at a time.
#include "base/error.h"
#include "base/memory.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zeroset/files.h>

enum { FILTER_NONE = 0, FILTER_UP = 2, COLOR_RGB = 2, COLOR_RGBA = 6, HEAD_SIZE = 33 };
enum { CHUNK_SIZE = 1 << 16, TRIAL_BANDS = 8, TRIAL_ROWS = 4 };

typedef struct encoder {
    const uint8_t *rgba;
    size_t width, height, channels;
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT], chunk[CHUNK_SIZE], row[];
} encoder;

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
    put_word(checksum, crc32_gzip_refl(crc32_gzip_refl(0, (const uint8_t *)lead, lead_size), data, size));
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

ZS_VECTORIZED static bool is_opaque(const uint8_t *rgba, size_t pixels)
{
    uint32_t common = UINT32_MAX, pixel;
    for (size_t i = 0; i < pixels; i++) {
        memcpy(&pixel, rgba + 4 * i, 4);
        common &= pixel;
    }
    return le32toh(common) >> 24 == 0xff;
}

// Returns the row's size.
ZS_VECTORIZED static uint32_t filter_row(encoder *e, size_t y, uint8_t filter)
{
    const size_t width = e->width;
    const uint8_t *restrict row = e->rgba + 4 * width * y, *restrict above = y ? row - 4 * width : row;
    uint8_t *restrict to = e->row + 1, mask = y && filter == FILTER_UP ? 0xff : 0;
    e->row[0] = filter;
    for (size_t i = 0; e->channels == 4 && i < 4 * width; i++)
        to[i] = (uint8_t)(row[i] - (above[i] & mask));
    for (size_t x = 0, count = e->channels == 3 ? width : 0; x < count; x++)
        for (size_t k = 0; k < 3; k++)
            to[3 * x + k] = (uint8_t)(row[4 * x + k] - (above[4 * x + k] & mask));
    return (uint32_t)(1 + width * e->channels);
}

static void start_stream(encoder *e)
{
    isal_deflate_init(&e->stream);
    e->stream.level = 2;
    e->stream.level_buf = e->tables;
    e->stream.level_buf_size = sizeof e->tables;
    e->stream.gzip_flag = IGZIP_ZLIB;
    e->stream.next_out = e->chunk;
    e->stream.avail_out = CHUNK_SIZE;
}

// With no output, the stream just counts its bytes.
static zs_status add_row(encoder *e, size_t y, uint8_t filter, bool last, zs_output *output, zs_error *error)
{
    struct isal_zstream *stream = &e->stream;
    stream->avail_in = filter_row(e, y, filter);
    stream->next_in = e->row;
    stream->end_of_stream = last;
    for (bool ended = false; last ? !ended : stream->avail_in > 0;) {
        isal_deflate(stream); // it fails on bad settings alone
        ended = stream->internal_state.state == ZSTATE_END;
        if (stream->avail_out && !ended)
            continue;
        if (output)
            ZS_TRY(write_chunk(output, "IDAT", 4, e->chunk, CHUNK_SIZE - stream->avail_out, error));
        stream->next_out = e->chunk;
        stream->avail_out = CHUNK_SIZE;
    }
    return ZS_OK;
}

// Differences suit smooth pictures, but double the noise of a dithered one.
static size_t trial_size(encoder *e, uint8_t filter)
{
    start_stream(e);
    for (size_t band = 0; band < TRIAL_BANDS; band++)
        for (size_t i = 0; i < TRIAL_ROWS; i++)
            add_row(e, (e->height * (2 * band + 1) / 2 / TRIAL_BANDS + i) % e->height, filter,
                    band == TRIAL_BANDS - 1 && i == TRIAL_ROWS - 1, NULL, NULL);
    return e->stream.total_out;
}

static zs_status encode(encoder *e, const char *comment, zs_output *output, zs_error *error)
{
    uint8_t filter = trial_size(e, FILTER_NONE) < trial_size(e, FILTER_UP) ? FILTER_NONE : FILTER_UP;
    ZS_TRY(write_head(output, e->width, e->height, e->channels, comment, error));
    start_stream(e);
    for (size_t y = 0; y < e->height; y++)
        ZS_TRY(add_row(e, y, filter, y == e->height - 1, output, error));
    return zs_output_write(output, ending, sizeof ending, error);
}

zs_status zs_png_write(zs_output *output, const uint8_t *rgba, int width, int height, zs_error *error)
{
    return zs_png_write_commented(output, rgba, width, height, NULL, error);
}

zs_status zs_png_write_commented(zs_output *output, const uint8_t *rgba, int width, int height,
                                 const char *comment, zs_error *error)
{
    if (width < 1 || height < 1 || width > INT32_MAX / 4)
        return zs_fail(error, ZS_BAD_INPUT, "a picture cannot be %dx%d", width, height);
    encoder *e = calloc(1, sizeof *e + 1 + 4 * (size_t)width);
    if (!e)
        return zs_fail_memory(error);
    e->rgba = rgba;
    e->width = (size_t)width;
    e->height = (size_t)height;
    e->channels = is_opaque(rgba, e->width * e->height) ? 3 : 4;
    zs_status status = encode(e, comment, output, error);
    free(e);
    return status;
}
