// Reading JPEG. PNG is read by the tests of textures.
#include "formats/picture.h"
#include "support/support.h"

#include <stdio.h>

#include <jpeglib.h> // after <stdio.h>, which it needs

enum { WIDTH = 8, HEIGHT = 32 };

static zs_error error;
static uint8_t file[4096];

// Orange above and black below. Returns the file's size.
static size_t write_jpeg(bool progressive)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *start = file;
    unsigned long size = sizeof file;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &start, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < HEIGHT; y++) {
        uint8_t row[3 * WIDTH] = {0};
        for (size_t x = 0; x < WIDTH && y < HEIGHT / 2; x++)
            memcpy(row + 3 * x, (uint8_t[]){204, 102, 51}, 3);
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return size;
}

static void expect_picture(size_t size)
{
    zs_picture picture;
    assert_ok(zs_picture_decode("a.jpg", file, size, &picture, &error));
    assert_true(picture.width == WIDTH && picture.height == HEIGHT);
    for (int i = 0; i < 4; i++) {
        assert_near(picture.rgba[i], ((double[]){204, 102, 51, 255})[i], 2);
        assert_near(picture.rgba[4 * (WIDTH * HEIGHT - 1) + i], i == 3 ? 255 : 0, 2);
    }
    free(picture.rgba);
}

static void both_kinds_of_jpeg_are_read(void **state)
{
    (void)state;
    expect_picture(write_jpeg(false));
    expect_picture(write_jpeg(true));
}

static void padding_is_passed_over_and_damage_is_not(void **state)
{
    (void)state;
    size_t size = write_jpeg(false);
    zs_picture picture;
    assert_int_equal(zs_picture_decode("a.jpg", file, size - 8, &picture, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "a.jpg: cannot read the picture");
    memmove(file + 4, file + 2, size - 2);
    file[2] = file[3] = 0;
    expect_picture(size + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_of_jpeg_are_read),
        cmocka_unit_test(padding_is_passed_over_and_damage_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
