// Binary glTF 2.0. With no normals a viewer shades each face flat, which keeps edges sharp.
#include "base/error.h"
#include "base/vector.h"
#include "formats/mesh_files.h"
#include "formats/picture.h"

#include <errno.h>
#include <jansson.h>

enum {
    MAGIC = 0x46546c67,
    JSON_CHUNK = 0x4e4f534a,
    BINARY_CHUNK = 0x004e4942,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
};

static json_t *triple(const float *numbers)
{
    return json_pack("[fff]", (double)numbers[0], (double)numbers[1], (double)numbers[2]);
}

// The buffer holds triangles, positions and perhaps colours: three words for each.
static char *describe(const zs_mesh *mesh, size_t buffer_size)
{
    zs_box box = zs_box_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        zs_box_add(&box, mesh->vertices + 3 * i);
    json_t *views = json_array(), *accessors = json_array();
    json_int_t offset = 0;
    int failed = 0;
    for (int part = 0; part < (mesh->colors ? 3 : 2); part++) {
        json_int_t count = (json_int_t)(part ? mesh->vertex_count : mesh->triangle_count);
        failed |= json_array_append_new(views, json_pack("{sisIsIsi}", "buffer", 0, "byteOffset", offset,
                                                         "byteLength", 12 * count, "target",
                                                         part ? ARRAY_BUFFER : ELEMENT_ARRAY_BUFFER));
        failed |= json_array_append_new(accessors, json_pack("{sisisIss}", "bufferView", part,
                                                             "componentType", part ? FLOAT : UNSIGNED_INT,
                                                             "count", part ? count : 3 * count, "type",
                                                             part ? "VEC3" : "SCALAR"));
        offset += 12 * count;
    }
    failed |= json_object_set_new(json_array_get(accessors, 1), "min", triple(box.min));
    failed |= json_object_set_new(json_array_get(accessors, 1), "max", triple(box.max));
    json_t *attributes =
        mesh->colors ? json_pack("{sisi}", "POSITION", 1, "COLOR_0", 2) : json_pack("{si}", "POSITION", 1);
    double unit = mesh->millimeters ? 0.001 : 1; // glTF counts in metres
    json_t *root = json_pack(
        "{s{ssss} si s[{s[i]}] s[{sis[fff]}] s[{s[{sosisi}]}] s[{s{sfsf}}] s[{sI}] so so}", "asset",
        "version", "2.0", "generator", "zeroset", "scene", 0, "scenes", "nodes", 0, "nodes", "mesh", 0,
        "scale", unit, unit, unit, "meshes", "primitives", "attributes", attributes, "indices", 0, "material",
        0, "materials", "pbrMetallicRoughness", "metallicFactor", 0.0, "roughnessFactor", 0.5, "buffers",
        "byteLength", (json_int_t)buffer_size, "bufferViews", views, "accessors", accessors);
    char *text = root && !failed ? json_dumps(root, JSON_COMPACT) : NULL;
    json_decref(root);
    return text;
}

zs_status zs_glb_write(zs_output *output, const zs_mesh *mesh, zs_error *error)
{
    size_t buffer_size = 12 * (mesh->triangle_count + mesh->vertex_count * (mesh->colors ? 2 : 1));
    if (buffer_size > UINT32_MAX - (1 << 16))
        return zs_fail(error, ZS_BAD_INPUT, "a GLB file holds at most 4 GB");
    errno = 0; // short of memory, Jansson can leave out a key
    char *text = describe(mesh, buffer_size);
    if (!text || errno == ENOMEM) {
        free(text);
        return zs_fail_memory(error);
    }
    uint32_t text_size = ((uint32_t)strlen(text) + 3) / 4 * 4;
    FILE *stream = zs_output_stream(output);
    zs_put_words(stream,
                 (uint32_t[]){MAGIC, 2, 28 + text_size + (uint32_t)buffer_size, text_size, JSON_CHUNK}, 5);
    fprintf(stream, "%-*s", (int)text_size, text);
    free(text);
    zs_put_words(stream, (uint32_t[]){(uint32_t)buffer_size, BINARY_CHUNK}, 2);
    zs_put_words(stream, mesh->triangles, 3 * mesh->triangle_count);
    zs_put_words(stream, mesh->vertices, 3 * mesh->vertex_count);
    for (size_t i = 0; mesh->colors && i < 3 * mesh->vertex_count; i++)
        zs_put_words(stream, &(float){zs_srgb_to_linear(mesh->colors[i])}, 1);
    return zs_output_write(output, "", 0, error);
}
