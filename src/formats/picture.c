// Both libraries report a failure by a long jump and in no other way.
#include "formats/picture.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h> // after <stdio.h>, which it needs

#include <jerror.h>

typedef struct decoder {
    const uint8_t *bytes;
    size_t size;
    zs_picture picture;
    jmp_buf failed;
    zs_status status;
    char problem[JMSG_LENGTH_MAX];
} decoder;

static _Noreturn void give_up(decoder *d, const char *problem)
{
    d->status = errno == ENOMEM ? ZS_NO_MEMORY : ZS_BAD_INPUT;
    snprintf(d->problem, sizeof d->problem, "%s", problem);
    longjmp(d->failed, 1);
}

static void allocate(decoder *d, uint32_t width, uint32_t height)
{
    if (width > 8192 || height > 8192)
        give_up(d, "a side is longer than 8192 pixels");
    d->picture = (zs_picture){malloc((size_t)width * height * 4), width, height};
    if (!d->picture.rgba)
        give_up(d, "out of memory");
}

static uint8_t *row(const decoder *d, size_t y)
{
    return d->picture.rgba + y * d->picture.width * 4;
}

static void fail_png(png_structp png, const char *problem)
{
    give_up(png_get_error_ptr(png), problem);
}

static void ignore_png_warning(png_structp png, const char *problem)
{
    (void)png;
    (void)problem;
}

static void feed_png(png_structp png, png_bytep to, size_t size)
{
    decoder *d = png_get_io_ptr(png);
    if (size > d->size)
        give_up(d, "it is cut short");
    memcpy(to, d->bytes, size);
    d->bytes += size;
    d->size -= size;
}

static void read_png(decoder *d, png_structp png, png_infop info)
{
    if (setjmp(d->failed))
        return;
    if (!info)
        give_up(d, "out of memory");
    png_set_error_fn(png, d, fail_png, ignore_png_warning);
    png_set_read_fn(png, d, feed_png);
    png_read_info(png, info);
    allocate(d, png_get_image_width(png, info), png_get_image_height(png, info));
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (size_t i = 0; i < (size_t)passes * d->picture.height; i++)
        png_read_row(png, row(d, i % d->picture.height), NULL);
}

static void fail_jpeg(j_common_ptr jpeg)
{
    char problem[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, problem);
    give_up(jpeg->client_data, problem);
}

// A warning means damaged data, for which libjpeg would make up grey pixels. Stray bytes among the headers,
// which some cameras write, touch no pixel.
static void hear_jpeg(j_common_ptr jpeg, int level)
{
    bool in_headers = ((j_decompress_ptr)jpeg)->input_scan_number == 0;
    if (level < 0 && !(in_headers && jpeg->err->msg_code == JWRN_EXTRANEOUS_DATA))
        fail_jpeg(jpeg);
}

static void read_jpeg(decoder *d, j_decompress_ptr jpeg)
{
    if (setjmp(d->failed))
        return;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, d->bytes, d->size);
    jpeg_read_header(jpeg, TRUE);
    allocate(d, jpeg->image_width, jpeg->image_height);
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){row(d, jpeg->output_scanline)}, 1);
}

zs_status zs_picture_decode(const char *name, const uint8_t *bytes, size_t size, zs_picture *picture,
                            zs_error *error)
{
    decoder d = {.bytes = bytes, .size = size};
    errno = 0;
    if (size >= 8 && png_sig_cmp(bytes, 0, 8) == 0) {
        png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore_png_warning);
        png_infop info = png_create_info_struct(png);
        read_png(&d, png, info);
        png_destroy_read_struct(&png, &info, NULL);
    } else if (size >= 2 && bytes[0] == 0xff && bytes[1] == 0xd8) {
        struct jpeg_error_mgr errors;
        struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &d};
        errors.error_exit = fail_jpeg;
        errors.emit_message = hear_jpeg;
        read_jpeg(&d, &jpeg);
        jpeg_destroy_decompress(&jpeg);
    } else {
        return zs_fail(error, ZS_BAD_INPUT, "%s: not a PNG or JPEG picture", name);
    }
    if (d.status == ZS_OK) {
        *picture = d.picture;
        return ZS_OK;
    }
    free(d.picture.rgba);
    return zs_fail(error, d.status, "%s: cannot read the picture: %s", name, d.problem);
}

float zs_srgb_to_linear(uint8_t byte)
{
    float level = (float)byte / 255;
    return level <= 0.04045f ? level / 12.92f : powf((level + 0.055f) / 1.055f, 2.4f);
}

float zs_linear_to_srgb(float level)
{
    return level <= 0.0031308f ? level * 12.92f : 1.055f * powf(level, 1 / 2.4f) - 0.055f;
}
