// Khronos's KTX 2.0, VTK's XML image data, and PLY points.
#include "formats/grid_files.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

enum { TEXT_SIZE = 160 };

typedef struct text {
    char bytes[TEXT_SIZE];
} text;

// Between spaces. Whatever the locale's decimal mark is, it becomes a point.
static text text_of(const double *numbers, int count, int digits)
{
    text written = {0};
    for (int i = 0; i < count; i++) {
        char number[40];
        snprintf(number, sizeof number, "%.*g", digits, numbers[i]);
        int whole = (int)strspn(number, "-0123456789e+");
        const char *rest = number + whole + strcspn(number + whole, "0123456789");
        size_t used = strlen(written.bytes);
        snprintf(written.bytes + used, TEXT_SIZE - used, "%s%.*s%s%s", i ? " " : "", whole, number,
                 *rest ? "." : "", rest);
    }
    return written;
}

typedef struct ktx2_head {
    char identifier[12];
    uint32_t format, type_size, width, height, depth, layers, faces, levels, supercompression;
    uint32_t descriptor_offset, descriptor_size, pairs_offset, pairs_size;
    uint64_t global_data_offset, global_data_size;
    uint64_t level_offset, level_size, level_uncompressed_size;
    uint32_t descriptor[11];
    char pairs[4 * (32 + TEXT_SIZE)];
} ktx2_head;

// Keys come in sorted order.
static void add_pair(ktx2_head *head, const char *key, const char *value)
{
    char *start = head->pairs + head->pairs_size + sizeof(uint32_t);
    uint32_t size = (uint32_t)(stpcpy(stpcpy(start, key) + 1, value) + 1 - start);
    memcpy(start - sizeof size, &size, sizeof size);
    head->pairs_size += (uint32_t)sizeof size + (size + 3) / 4 * 4;
}

// One signed, linear float channel, in the words of the Khronos Data Format Specification's basic block.
static void describe_texels(ktx2_head *head)
{
    enum { VERSION = 2, MODEL_RGBSDA = 1, TRANSFER_LINEAR = 1, SIGNED_FLOAT_RED = 0xc0 };
    uint32_t *words = head->descriptor;
    words[0] = sizeof head->descriptor;
    words[2] = VERSION | (words[0] - 4) << 16;
    words[3] = MODEL_RGBSDA | TRANSFER_LINEAR << 16;
    words[5] = head->type_size;
    words[7] = (8 * head->type_size - 1) << 16 | (uint32_t)SIGNED_FLOAT_RED << 24;
    words[9] = zs_float_bits(-1);
    words[10] = zs_float_bits(1);
}

zs_status zs_ktx2_begin(zs_output *output, const zs_grid *grid, const zs_box *bounds, bool half,
                        zs_error *error)
{
    enum { R16_SFLOAT = 76, R32_SFLOAT = 100 };
    ktx2_head head = {
        .format = half ? R16_SFLOAT : R32_SFLOAT,
        .type_size = half ? 2 : 4,
        .width = (uint32_t)grid->size[0],
        .height = (uint32_t)grid->size[1],
        .depth = (uint32_t)grid->size[2],
        .faces = 1,
        .levels = 1,
        .descriptor_offset = offsetof(ktx2_head, descriptor),
        .descriptor_size = sizeof head.descriptor,
        .pairs_offset = offsetof(ktx2_head, pairs),
    };
    memcpy(head.identifier, "\xabKTX 20\xbb\r\n\x1a\n", sizeof head.identifier);
    describe_texels(&head);
    const float *low = bounds->min, *high = bounds->max;
    text writer;
    snprintf(writer.bytes, sizeof writer.bytes, "zeroset %s", zs_version());
    add_pair(&head, "KTXwriter", writer.bytes);
    add_pair(&head, "zeroset.bounds",
             text_of((double[]){low[0], low[1], low[2], high[0], high[1], high[2]}, 6, 9).bytes);
    add_pair(&head, "zeroset.origin", text_of(grid->origin, 3, 17).bytes);
    add_pair(&head, "zeroset.spacing", text_of(grid->spacing, 3, 17).bytes);
    head.level_offset = head.pairs_offset + head.pairs_size;
    head.level_size = head.level_uncompressed_size = zs_grid_points(grid) * head.type_size;
    return zs_output_write(output, &head, head.level_offset, error);
}

zs_status zs_vti_begin(zs_output *output, const zs_grid *grid, zs_error *error)
{
    text extent;
    snprintf(extent.bytes, sizeof extent.bytes, "0 %d 0 %d 0 %zu", grid->size[0] - 1, grid->size[1] - 1,
             zs_grid_layers(grid) - 1);
    fprintf(
        zs_output_stream(output),
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
        "  <ImageData WholeExtent=\"%s\" Origin=\"%s\" Spacing=\"%s\">\n"
        "    <Piece Extent=\"%s\">\n"
        "      <PointData Scalars=\"value\">\n"
        "        <DataArray type=\"Float32\" Name=\"value\" format=\"appended\" offset=\"0\"/>\n"
        "      </PointData>\n"
        "    </Piece>\n"
        "  </ImageData>\n"
        "  <AppendedData encoding=\"raw\">\n_",
        extent.bytes, text_of(grid->origin, 3, 17).bytes, text_of(grid->spacing, 3, 17).bytes, extent.bytes);
    uint64_t size = zs_grid_points(grid) * sizeof(float);
    return zs_output_write(output, &size, sizeof size, error);
}

zs_status zs_vti_end(zs_output *output, zs_error *error)
{
    static const char tail[] = "\n  </AppendedData>\n</VTKFile>\n";
    return zs_output_write(output, tail, sizeof tail - 1, error);
}

zs_status zs_ply_begin_samples(zs_output *output, size_t count, bool gradient, zs_error *error)
{
    fprintf(zs_output_stream(output),
            "ply\nformat binary_little_endian 1.0\ncomment zeroset\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\nproperty float value\n%send_header\n",
            count, gradient ? "property float nx\nproperty float ny\nproperty float nz\n" : "");
    return zs_output_write(output, "", 0, error);
}

ZS_VECTORIZED static void convert_to_halves(const float *values, size_t count, uint16_t *halves)
{
    enum { DROPPED_BITS = 13, LARGEST = 0x7bff, INFINITE = 0x7c00, QUIET = 0x200 };
    const uint32_t least_normal = zs_float_bits(0x1p-14f), infinity = zs_float_bits(INFINITY);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = zs_float_bits(values[i]), size = bits & INT32_MAX;
        // Beside one half, floats lie as far apart as the smallest halves do, so the sum rounds to one.
        uint32_t tiny = zs_float_bits(zs_bits_float(size) + 0.5f) - zs_float_bits(0.5f);
        uint32_t to_even = (1 << (DROPPED_BITS - 1)) - 1 + (size >> DROPPED_BITS & 1);
        uint32_t normal = (size - zs_float_bits(0x1p-15f) + to_even) >> DROPPED_BITS;
        uint32_t is_tiny = -(uint32_t)(size < least_normal);
        uint32_t finite = (tiny & is_tiny) | (ZS_MIN(normal, LARGEST) & ~is_tiny);
        halves[i] = (uint16_t)((bits ^ size) >> 16 | (size < infinity   ? finite
                                                      : size > infinity ? INFINITE | QUIET
                                                                        : INFINITE));
    }
}

// GCC would export a vectorised function that is not static.
void zs_floats_to_halves(const float *values, size_t count, uint16_t *halves)
{
    convert_to_halves(values, count, halves);
}
