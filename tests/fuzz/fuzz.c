#include "fuzz.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zeroset/files.h>

enum { POINTS = 5, MAX_READ = 1 << 12 };

static const float points[POINTS][3] = {
    {0, 0, 0}, {.3f, -.7f, 1.1f}, {-2.5f, 1, 3}, {17, -.001f, -40}, {.5f, .5f, -.5f}};

bool accepted(zs_status status, const zs_error *error)
{
    require(status == ZS_OK || (status == ZS_BAD_INPUT && error->message[0]));
    return status == ZS_OK;
}

static zs_context *context_with(zs_native native)
{
    static zs_context *contexts[ZS_NATIVE_ALWAYS + 1];
    zs_context_options options = zs_context_defaults();
    options.threads = 1;
    options.device = ZS_DEVICE_CPU;
    options.native = native;
    require(contexts[native] || zs_context_create(&options, &contexts[native], NULL) == ZS_OK);
    return contexts[native];
}

static void check_ranges(const zs_field *field, const float *values)
{
    zs_box boxes[POINTS];
    zs_range ranges[POINTS];
    zs_error error = {""};
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = points[i][axis] - .01f * (float)(i * i * i);
            boxes[i].max[axis] = points[i][axis] + .2f * (float)i;
        }
    if (!accepted(zs_field_ranges(field, boxes, POINTS, ranges, &error), &error))
        return;
    for (int i = 0; i < POINTS; i++)
        require(isnan(values[i]) ? ranges[i].maybe_nan
                                 : ranges[i].min <= values[i] && values[i] <= ranges[i].max);
}

static bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

zs_status try_field(const char *text, size_t size, zs_error *error)
{
    zs_field *field, *native;
    float values[POINTS], others[POINTS], gradients[POINTS][4];
    *error = (zs_error){""};
    zs_status status =
        zs_field_compile(context_with(ZS_NATIVE_NEVER), "scene.glsl", text, size, NULL, &field, error);
    if (!accepted(status, error))
        return status;
    if (accepted(zs_field_values(field, *points, POINTS, values, error), error)) {
        check_ranges(field, values);
        require(zs_field_compile(context_with(ZS_NATIVE_ALWAYS), "scene.glsl", text, size, NULL, &native,
                                 error) == ZS_OK);
        require(zs_field_values(native, *points, POINTS, others, error) == ZS_OK);
        require(same_bits(values, others, sizeof values));
        accepted(zs_field_gradients(native, *points, POINTS, *gradients, error), error);
        zs_field_destroy(native);
    }
    zs_field_destroy(field);
    return ZS_OK;
}

// Returns the number of points, or SIZE_MAX for a refusal.
static size_t read_points(const char *path, bool flat, size_t batch, float *xyz)
{
    zs_points *reader;
    zs_error error = {""};
    size_t total = 0;
    bool read = accepted(zs_points_open(path, flat, &reader, &error), &error);
    for (size_t count = batch; read && count == batch && total < MAX_READ; total += count)
        read = accepted(zs_points_read(reader, xyz + 3 * total, batch, &count, &error), &error);
    zs_points_close(reader);
    return read ? total : SIZE_MAX;
}

uint64_t try_points(const char *lead, const uint8_t *bytes, size_t size)
{
    static float whole[3 * MAX_READ], pieces[3 * MAX_READ];
    char path[32];
    int file = memfd_create("points", 0);
    require(write(file, lead, strlen(lead)) >= 0 && write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    uint64_t digest = 0;
    for (int flat = 0; flat < 2; flat++) {
        size_t count = read_points(path, flat, MAX_READ, whole);
        require(count == read_points(path, flat, 2, pieces));
        require(count == SIZE_MAX || same_bits(whole, pieces, 3 * count * sizeof *whole));
        digest = zs_hash(whole, count == SIZE_MAX ? 0 : 3 * count * sizeof *whole, digest);
    }
    close(file);
    return digest;
}
