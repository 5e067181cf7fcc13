// 3MF: the core specification, and a colour group from its materials extension.
#include "base/error.h"
#include "base/memory.h"
#include "base/stream.h"
#include "formats/mesh_files.h"

#include <string.h>
#include <zip.h>

enum {
    LEVEL = 1,               // higher ones take several times as long, for a tenth less
    FIXED_DATE = 1 << 5 | 1, // 1 January 1980, so that a mesh always gives the same bytes
};

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

static const char content_types[] = XML
    "<Types xmlns=\"http://schemas.openxmlformats.org/package/2006/content-types\">"
    "<Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
    "<Default Extension=\"model\" ContentType=\"application/vnd.ms-package.3dmanufacturing-3dmodel+xml\"/>"
    "</Types>\n";

static const char relationships[] =
    XML "<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\">"
        "<Relationship Id=\"rel0\" Target=\"/3D/3dmodel.model\" "
        "Type=\"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel\"/></Relationships>\n";

static void write_model(FILE *stream, const zs_mesh *mesh)
{
    fputs(XML
          "<model unit=\"millimeter\" xmlns=\"http://schemas.microsoft.com/3dmanufacturing/core/2015/02\" "
          "xmlns:m=\"http://schemas.microsoft.com/3dmanufacturing/material/2015/02\">\n"
          "<metadata name=\"Application\">zeroset</metadata>\n<resources>\n",
          stream);
    if (mesh->colors) {
        fputs("<m:colorgroup id=\"2\">\n", stream);
        for (const uint8_t *color = mesh->colors; color < mesh->colors + 3 * mesh->vertex_count; color += 3)
            fprintf(stream, "<m:color color=\"#%02X%02X%02X\"/>\n", color[0], color[1], color[2]);
        fputs("</m:colorgroup>\n", stream);
    }
    fprintf(stream, "<object id=\"1\" type=\"model\"%s>\n<mesh>\n<vertices>\n",
            mesh->colors ? " pid=\"2\" pindex=\"0\"" : "");
    static const char *const coordinates[] = {"<vertex x=\"", "\" y=\"", "\" z=\""},
                             *const corners[] = {"<triangle v1=\"", "\" v2=\"", "\" v3=\""},
                             *const properties[] = {"\" pid=\"2\" p1=\"", "\" p2=\"", "\" p3=\""};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (size_t k = 0; k < 3; k++)
            zs_put_float(stream, coordinates[k], mesh->vertices[3 * i + k]);
        fputs_unlocked("\"/>\n", stream);
    }
    fputs("</vertices>\n<triangles>\n", stream);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (size_t k = 0; k < (mesh->colors ? 6u : 3u); k++)
            zs_put_count(stream, (k < 3 ? corners : properties)[k % 3], mesh->triangles[3 * i + k % 3]);
        fputs_unlocked("\"/>\n", stream);
    }
    fputs("</triangles>\n</mesh>\n</object>\n</resources>\n<build><item objectid=\"1\"/></build>\n</model>\n",
          stream);
}

static bool add_part(zip_t *archive, const char *name, const char *bytes, size_t size)
{
    zip_source_t *source = zip_source_buffer(archive, bytes, size, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_DEFLATE, LEVEL) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIXED_DATE, 0) == 0;
}

// All of it is in memory, so nothing else can fail.
static bool pack(zip_source_t *package, const char *model, size_t size)
{
    zip_t *archive = zip_open_from_source(package, ZIP_TRUNCATE, NULL);
    if (!archive)
        return false;
    zip_source_keep(package);
    if (add_part(archive, "[Content_Types].xml", content_types, strlen(content_types)) &&
        add_part(archive, "_rels/.rels", relationships, strlen(relationships)) &&
        add_part(archive, "3D/3dmodel.model", model, size) && zip_close(archive) == 0)
        return zip_source_open(package) == 0;
    zip_discard(archive);
    return false;
}

zs_status zs_3mf_write(zs_output *output, const zs_mesh *mesh, zs_error *error)
{
    char *model = NULL, block[1 << 14];
    size_t size = 0;
    FILE *stream = zs_memory_stream(&model, &size);
    if (!stream)
        return zs_fail_memory(error);
    write_model(stream, mesh);
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0;
    zip_source_t *package = failed ? NULL : zip_source_buffer_create(NULL, 0, 0, NULL);
    zs_status status = package && pack(package, model, size) ? ZS_OK : zs_fail_memory(error);
    for (zip_int64_t count; status == ZS_OK && (count = zip_source_read(package, block, sizeof block)) != 0;)
        status = count < 0 ? zs_fail_memory(error) : zs_output_write(output, block, (size_t)count, error);
    zip_source_free(package);
    free(model);
    return status;
}
