#include "support/support.h"

#include <png.h>

uint8_t *read_png(const char *path, int *width, int *height)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        fail_msg("%s: %s", path, image.message);
    image.format = PNG_FORMAT_RGBA;
    uint8_t *pixels = malloc((size_t)4 * image.width * image.height);
    assert_non_null(pixels);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    assert_int_equal(image.warning_or_error, 0);
    *width = (int)image.width;
    *height = (int)image.height;
    return pixels;
}

float *read_npy(const char *path, const char *shape)
{
    size_t size, count = 1;
    char *bytes = read_bytes(path, &size);
    assert_memory_equal(bytes, "\x93NUMPY\1", 8);
    size_t start = 10 + (uint8_t)bytes[8] + 256u * (uint8_t)bytes[9];
    assert_int_equal(start % 64, 0);
    assert_int_equal(bytes[start - 1], '\n');
    bytes[start - 1] = 0;
    assert_contains(bytes + 10, "{'descr': '<f4', 'fortran_order': False, 'shape': (");
    assert_contains(bytes + 10, shape);
    for (char *at = (char *)shape; *at && at[1] != ')' && *at != ')';)
        count *= strtoul(at + 1, &at, 10);
    assert_int_equal(size, start + count * sizeof(float));
    return memmove(bytes, bytes + start, size - start);
}
