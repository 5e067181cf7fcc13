// STL, OBJ and PLY.
#include "formats/mesh_files.h"

#include "base/error.h"
#include "base/vector.h"

void zs_put_float(FILE *stream, const char *before, float number)
{
    char text[ZS_FLOAT_TEXT_SIZE];
    fputs_unlocked(before, stream);
    fwrite_unlocked(text, 1, zs_float_text(number, text), stream);
}

void zs_put_count(FILE *stream, const char *before, size_t number)
{
    char text[24], *end = text + sizeof text, *start = end;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    fputs_unlocked(before, stream);
    fwrite_unlocked(start, 1, (size_t)(end - start), stream);
}

void zs_put_words(FILE *stream, const void *words, size_t count)
{
    fwrite_unlocked(words, sizeof(uint32_t), count, stream);
}

static void write_stl(FILE *stream, const zs_mesh *mesh)
{
    static const char header[80] = "Binary STL from zeroset";
    fwrite(header, 1, sizeof header, stream);
    zs_put_words(stream, &(uint32_t){(uint32_t)mesh->triangle_count}, 1);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        float facet[4][3];
        zs_vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            corners[k] = zs_vec3_load(mesh->vertices + 3 * (size_t)mesh->triangles[3 * i + k]);
            zs_vec3_store(corners[k], facet[k + 1]);
        }
        zs_vec3 normal =
            zs_vec3_cross(zs_vec3_sub(corners[1], corners[0]), zs_vec3_sub(corners[2], corners[0]));
        zs_vec3_store(zs_vec3_normalize(normal), facet[0]);
        zs_put_words(stream, facet, 12);
        fwrite_unlocked(&(uint16_t){0}, 2, 1, stream);
    }
}

static void write_obj(FILE *stream, const zs_mesh *mesh)
{
    fputs("# zeroset", stream);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (size_t k = 0; k < 3; k++)
            zs_put_float(stream, k ? " " : "\nv ", mesh->vertices[3 * i + k]);
        for (size_t k = 0; mesh->colors && k < 3; k++)
            zs_put_float(stream, " ", roundf((float)mesh->colors[3 * i + k] / 0.0255f) / 10000);
    }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        zs_put_count(stream, i % 3 ? " " : "\nf ", (size_t)mesh->triangles[i] + 1);
    fputc('\n', stream);
}

static void write_ply(FILE *stream, const zs_mesh *mesh)
{
    fprintf(stream,
            "ply\nformat binary_little_endian 1.0\ncomment zeroset\n"
            "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n%s"
            "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
            mesh->vertex_count,
            mesh->colors ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
            mesh->triangle_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        zs_put_words(stream, mesh->vertices + 3 * i, 3);
        if (mesh->colors)
            fwrite_unlocked(mesh->colors + 3 * i, 1, 3, stream);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        fputc_unlocked(3, stream);
        zs_put_words(stream, mesh->triangles + 3 * i, 3);
    }
}

static zs_status check_mesh(const zs_mesh *mesh, zs_error *error)
{
    if (!mesh->triangle_count || mesh->triangle_count > INT32_MAX || mesh->vertex_count > INT32_MAX)
        return zs_fail(error, ZS_BAD_INPUT, "a mesh of %zu triangles cannot be written",
                       mesh->triangle_count);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->triangles[i] >= mesh->vertex_count)
            return zs_fail(error, ZS_BAD_INPUT, "triangle %zu names a vertex that the mesh lacks", i / 3);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        if (!isfinite(mesh->vertices[i]))
            return zs_fail(error, ZS_BAD_INPUT, "vertex %zu is not finite", i / 3);
    return ZS_OK;
}

zs_status zs_mesh_write(zs_output *output, const zs_mesh *mesh, zs_mesh_format format, zs_error *error)
{
    ZS_TRY(check_mesh(mesh, error));
    FILE *stream = zs_output_stream(output);
    switch (format) {
    case ZS_MESH_3MF: return zs_3mf_write(output, mesh, error);
    case ZS_MESH_GLB: return zs_glb_write(output, mesh, error);
    case ZS_MESH_STL: write_stl(stream, mesh); return zs_output_write(output, "", 0, error);
    case ZS_MESH_OBJ: write_obj(stream, mesh); return zs_output_write(output, "", 0, error);
    case ZS_MESH_PLY: write_ply(stream, mesh); return zs_output_write(output, "", 0, error);
    }
    return zs_fail(error, ZS_BAD_INPUT, "%d is no mesh format", (int)format);
}
