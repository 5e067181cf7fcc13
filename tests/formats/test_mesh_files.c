// The bytes of each format. Outside readers judge them in .ci/checks/printing_formats.py.
#include "support/support.h"

#include <math.h>
#include <zeroset/mesh.h>
#include <zip.h>

static float vertices[] = {0, 0, 0, 2, 0, 0, 0, 0.1f, 0, 0, 0, -1e-7f};
static uint32_t triangles[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
static uint8_t colors[] = {255, 0, 0, 0, 255, 0, 0, 0, 255, 188, 188, 188};
static const zs_mesh tetrahedron = {vertices, colors, triangles, 4, 4, true};

// The caller frees the bytes.
static char *written(const zs_mesh *mesh, const zs_outline *outline, unsigned format, size_t *size)
{
    zs_error error;
    zs_output *output;
    assert_ok(zs_output_open("out", &output, &error));
    assert_ok(mesh ? zs_mesh_write(output, mesh, format, &error)
                   : zs_outline_write(output, outline, format, &error));
    assert_ok(zs_output_commit(output, &error));
    return read_bytes("out", size);
}

static void stl_obj_and_ply_hold_the_same_floats(void **state)
{
    (void)state;
    size_t size;
    char *bytes = written(&tetrahedron, NULL, ZS_MESH_STL, &size);
    assert_int_equal(size, 84 + 4 * 50);
    assert_true(strncmp(bytes, "solid", 5) != 0); // or readers would take it for text
    assert_memory_equal(bytes + 84, ((float[]){0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0.1f, 0}), 48);
    free(bytes);
    bytes = written(&tetrahedron, NULL, ZS_MESH_OBJ, NULL);
    assert_contains(bytes, "\nv 0 0.1 0 0 0 1\n");
    assert_contains(bytes, "\nf 1 2 3\nf 1 4 2\n");
    free(bytes);
    bytes = written(&tetrahedron, NULL, ZS_MESH_PLY, &size);
    const char *body = strstr(bytes, "end_header\n") + 11;
    assert_int_equal(bytes + size - body, 4 * 15 + 4 * 13);
    assert_memory_equal(body + 45, vertices + 9, 12);
    assert_memory_equal(body + 57, "\xbc\xbc\xbc\x03\0\0\0\0\x01", 9);
    free(bytes);
}

static void a_3mf_has_units_and_colours(void **state)
{
    (void)state;
    char model[4000] = {0};
    free(written(&tetrahedron, NULL, ZS_MESH_3MF, NULL));
    zip_t *archive = zip_open("out", ZIP_RDONLY | ZIP_CHECKCONS, NULL);
    assert_non_null(archive);
    zip_file_t *part = zip_fopen(archive, "3D/3dmodel.model", 0);
    assert_true(part && zip_fread(part, model, sizeof model - 1) > 0);
    assert_contains(model, "unit=\"millimeter\"");
    assert_contains(model, "<m:color color=\"#BCBCBC\"/>");
    assert_contains(model, "<triangle v1=\"1\" v2=\"3\" v3=\"2\" pid=\"2\" p1=\"1\" p2=\"3\" p3=\"2\"/>");
    zip_fclose(part);
    zip_discard(archive);
}

static void a_glb_counts_in_metres_and_linear_light(void **state)
{
    (void)state;
    size_t size;
    char *bytes = written(&tetrahedron, NULL, ZS_MESH_GLB, &size);
    uint32_t header[5];
    float grey;
    double scale = 0;
    memcpy(header, bytes, sizeof header);
    memcpy(&grey, bytes + size - sizeof grey, sizeof grey);
    assert_int_equal(header[2], size);
    assert_near(grey, 0.503, 1e-3);
    json_t *root = json_loadb(bytes + sizeof header, header[3], 0, NULL);
    assert_int_equal(json_unpack(root, "{s[{s[F]}]}", "nodes", "scale", &scale), 0);
    assert_near(scale, 0.001, 0);
    json_decref(root);
    free(bytes);
}

static void outlines_are_closed_and_upright(void **state)
{
    (void)state;
    const zs_outline triangle = {(float[]){0, 0, 4, 0, 0, 3}, (size_t[]){3}, 1, true};
    char *text = written(NULL, &triangle, ZS_OUTLINE_SVG, NULL);
    assert_contains(text, "viewBox=\"0 -3 4 3\" width=\"4mm\" height=\"3mm\"");
    assert_contains(text, "M0 0 L4 0 L0 -3 Z");
    free(text);
    text = written(NULL, &triangle, ZS_OUTLINE_DXF, NULL);
    assert_contains(text, "70\n1\n0\nVERTEX");
    assert_contains(text, "10\n0\n20\n3\n0\nSEQEND");
    free(text);
}

static void a_callers_broken_mesh_is_refused(void **state)
{
    (void)state;
    zs_error error;
    zs_output *output;
    assert_ok(zs_output_open("out", &output, &error));
    zs_mesh broken = tetrahedron;
    broken.vertex_count = 3;
    assert_int_equal(zs_mesh_write(output, &broken, ZS_MESH_STL, &error), ZS_BAD_INPUT);
    broken = tetrahedron;
    broken.vertices = (float[12]){NAN};
    assert_int_equal(zs_mesh_write(output, &broken, ZS_MESH_OBJ, &error), ZS_BAD_INPUT);
    zs_output_discard(output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stl_obj_and_ply_hold_the_same_floats),
        cmocka_unit_test(a_3mf_has_units_and_colours),
        cmocka_unit_test(a_glb_counts_in_metres_and_linear_light),
        cmocka_unit_test(outlines_are_closed_and_upright),
        cmocka_unit_test(a_callers_broken_mesh_is_refused),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
