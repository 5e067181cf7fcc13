#include "source/media.h"

#include "base/error.h"
#include "formats/file.h"
#include "formats/picture.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define CUBE_FACES 6
#define MAX_VOLUME_SIDE 512

// The site's path under the media folder, else its last part there. It never leads out of the folder.
static char *find_in_folder(const char *folder, const char *name)
{
    char *root = realpath(folder, NULL), *path = NULL;
    const char *slash = strrchr(name, '/'), *const names[] = {name, slash ? slash + 1 : name};
    for (size_t i = 0; root && !path && errno != ENOMEM && i < ZS_COUNT(names); i++) {
        path = zs_path_resolve(root, (int)strlen(root), names[i]);
        if (path && !zs_path_is_within(path, root)) {
            free(path);
            path = NULL;
        }
    }
    free(root);
    return path;
}

// A cube map's further faces are NAME_1.EXT to NAME_5.EXT. The caller frees the path.
static zs_status find_file(const zs_project *project, size_t pass, size_t number, int face, char **path,
                           zs_error *error)
{
    const zs_channel *channel = &project->passes[pass].channels[number];
    const char *where = project->passes[pass].file->name,
               *given = channel->path ? channel->path : channel->name;
    if (channel->kind != ZS_CHANNEL_MEDIA)
        return zs_fail(
            error, ZS_BAD_INPUT,
            "%s: iChannel%zu (%s) cannot be read; give a picture in its place with --channel%zu FILE", where,
            number, channel->what, number);
    if (!given)
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s: it reads iChannel%zu; give its picture with --channel%zu FILE", where, number,
                       number);
    const char *dot = strrchr(given, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - given) : strlen(given));
    char *name;
    if ((face ? asprintf(&name, "%.*s_%d%s", stem, given, face, given + stem)
              : asprintf(&name, "%s", given)) < 0)
        return zs_fail_memory(error);
    errno = 0;
    *path = channel->path ? name : project->media ? find_in_folder(project->media, name) : NULL;
    zs_status status = ZS_OK;
    if (!*path && errno == ENOMEM)
        status = zs_fail_memory(error);
    else if (!*path)
        status = zs_fail(
            error, ZS_BAD_INPUT,
            "%s: iChannel%zu needs the %s %s; give it with --channel%zu FILE, or put it in the folder "
            "that --media names",
            where, number, channel->what, name, number);
    if (*path != name)
        free(name);
    return status;
}

// The site's volumes: "BIN\n", the three sizes as little-endian words, then bytes for the number of channels,
// their layout and, in two, their format, which is 0 for bytes.
static zs_status decode_volume(const char *path, const uint8_t *bytes, size_t size, zs_media *media,
                               zs_error *error)
{
    uint32_t header[5] = {0};
    memcpy(header, bytes, ZS_MIN(size, sizeof header));
    uint32_t channels = header[4];
    bool valid = !memcmp(header, "BIN", 3) && channels >= 1 && channels <= 4;
    size_t count = 1;
    for (int axis = 1; axis <= 3; axis++) {
        valid &= header[axis] >= 1 && header[axis] <= MAX_VOLUME_SIDE;
        count *= header[axis];
    }
    if (!valid || size < sizeof header + count * channels)
        return zs_fail(error, ZS_BAD_INPUT, "%s: not a Shadertoy volume of bytes, at most %d a side", path,
                       MAX_VOLUME_SIDE);
    *media = (zs_media){calloc(count, 4), header[1], header[2], header[3]};
    for (size_t i = 0; media->texels && i < count; i++) {
        media->texels[4 * i + 3] = 255;
        memcpy(media->texels + 4 * i, bytes + sizeof header + i * channels, channels);
    }
    return media->texels ? ZS_OK : zs_fail_memory(error);
}

static zs_status add_layer(const char *path, const zs_picture *picture, bool flip, uint32_t layers,
                           zs_media *media, zs_error *error)
{
    size_t row = 4 * (size_t)picture->width;
    if (layers > 1 &&
        (picture->width != picture->height || (media->layers && picture->width != media->width)))
        return zs_fail(error, ZS_BAD_INPUT, "%s: the faces of a cube map must be squares of one size", path);
    if (media->layers == 0)
        *media = (zs_media){malloc(row * picture->height * layers), picture->width, picture->height, 0};
    if (!media->texels)
        return zs_fail_memory(error);
    for (size_t y = 0; y < picture->height; y++)
        memcpy(media->texels + ((size_t)media->layers * picture->height + y) * row,
               picture->rgba + (flip ? picture->height - 1 - y : y) * row, row);
    media->layers++;
    return ZS_OK;
}

static zs_status add_file(const zs_channel *channel, const char *path, zs_media *media, zs_error *error)
{
    char *bytes;
    size_t size;
    ZS_TRY(zs_file_read(path, &bytes, &size, error));
    zs_picture picture = {0};
    zs_status status = channel->type == ZS_SAMPLER_3D
                           ? decode_volume(path, (const uint8_t *)bytes, size, media, error)
                           : zs_picture_decode(path, (const uint8_t *)bytes, size, &picture, error);
    for (size_t i = 0; channel->red_only && i < (size_t)picture.width * picture.height; i++)
        memcpy(picture.rgba + 4 * i + 1, (uint8_t[]){0, 0, 255}, 3);
    if (status == ZS_OK && picture.rgba)
        status = add_layer(path, &picture, channel->flip, channel->type == ZS_SAMPLER_CUBE ? CUBE_FACES : 1,
                           media, error);
    free(picture.rgba);
    free(bytes);
    return status;
}

zs_status zs_media_load(const zs_project *project, size_t pass, size_t channel, zs_media *media,
                        zs_error *error)
{
    const zs_channel *input = &project->passes[pass].channels[channel];
    zs_media made = {0};
    zs_status status = ZS_OK;
    for (int face = 0; face < (input->type == ZS_SAMPLER_CUBE ? CUBE_FACES : 1) && status == ZS_OK; face++) {
        char *path = NULL;
        // Flipping a cube map also swaps its top and bottom.
        status =
            find_file(project, pass, channel, input->flip && face / 2 == 1 ? face ^ 1 : face, &path, error);
        if (status == ZS_OK && project->files.on_read)
            project->files.on_read(project->files.user, path);
        if (status == ZS_OK)
            status = add_file(input, path, &made, error);
        free(path);
    }
    if (status == ZS_OK)
        *media = made;
    else
        free(made.texels);
    return status;
}

// Each texel is written after all that share its place have been read, so it works in place.
bool zs_media_halve(zs_media *media, const zs_channel *channel)
{
    uint32_t deep = channel->type == ZS_SAMPLER_3D && media->layers > 1;
    uint32_t wide = media->width > 1, high = media->height > 1;
    if (!wide && !high && !deep)
        return false;
    zs_media half = {media->texels, media->width >> wide, media->height >> high, media->layers >> deep};
    float levels[2][256];
    for (size_t i = 0; i < 256; i++) {
        levels[0][i] = (float)i / 255;
        levels[1][i] = zs_srgb_to_linear((uint8_t)i);
    }
    size_t row = 4 * (size_t)media->width, layer = row * media->height;
    for (size_t i = 0; i < (size_t)half.width * half.height * half.layers; i++) {
        size_t x = i % half.width, y = i / half.width % half.height, z = i / half.width / half.height;
        const uint8_t *first = media->texels + (z << deep) * layer + (y << high) * row + (x << wide) * 4;
        for (size_t part = 0; part < 4; part++) {
            bool srgb = channel->srgb && part < 3;
            float sum = 0;
            for (size_t corner = 0; corner < 8; corner++)
                sum += levels[srgb][first[(corner >> 2 & deep) * layer + (corner >> 1 & high) * row +
                                          (corner & wide) * 4 + part]];
            half.texels[4 * i + part] = (uint8_t)lrintf(255 * (srgb ? zs_linear_to_srgb(sum / 8) : sum / 8));
        }
    }
    *media = half;
    return true;
}
