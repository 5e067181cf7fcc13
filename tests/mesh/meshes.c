#include "mesh/meshes.h"

static meshed last;

zs_field *field_of(const char *expression)
{
    return compile_field("#include <zeroset/shapes.glsl>", expression);
}

zs_vec3 corner_of(const zs_mesh *mesh, size_t triangle, size_t corner)
{
    return zs_vec3_load(mesh->vertices + 3 * (size_t)mesh->triangles[3 * triangle + corner % 3]);
}

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(uint32_t));
}

static int compare_vertices(const void *a, const void *b)
{
    return memcmp(a, b, 3 * sizeof(float));
}

static void assert_closed(const zs_mesh *mesh)
{
    size_t count = 3 * mesh->triangle_count;
    uint32_t(*edges)[2] = calloc(count, sizeof *edges);
    float(*vertices)[3] = calloc(mesh->vertex_count, sizeof *vertices);
    assert_true(edges && vertices);
    for (size_t i = 0; i < count; i++) {
        edges[i][0] = mesh->triangles[i];
        edges[i][1] = mesh->triangles[i - i % 3 + (i + 1) % 3];
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || compare_edges(edges[i - 1], edges[i]) != 0);
        assert_non_null(
            bsearch((uint32_t[]){edges[i][1], edges[i][0]}, edges, count, sizeof *edges, compare_edges));
    }
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    qsort(vertices, mesh->vertex_count, sizeof *vertices, compare_vertices);
    for (size_t i = 1; i < mesh->vertex_count; i++)
        assert_true(compare_vertices(vertices[i - 1], vertices[i]) != 0);
    free(edges);
    free(vertices);
}

static zs_vec3 normal_of(const zs_mesh *mesh, size_t triangle)
{
    zs_vec3 first = corner_of(mesh, triangle, 0);
    return zs_vec3_cross(zs_vec3_sub(corner_of(mesh, triangle, 1), first),
                         zs_vec3_sub(corner_of(mesh, triangle, 2), first));
}

const meshed *mesh_field(const zs_field *field, zs_mesh_options options)
{
    zs_error error;
    zs_mesh_free(&last.mesh);
    assert_ok(zs_mesh_create(field, &options, &last.mesh, &last.report, &error));
    assert_closed(&last.mesh);
    double volume = 0;
    for (size_t i = 0; i < last.mesh.triangle_count; i++) {
        assert_true(zs_vec3_length(normal_of(&last.mesh, i)) > 0);
        volume += zs_vec3_dot(normal_of(&last.mesh, i), corner_of(&last.mesh, i, 0)) / 6;
    }
    assert_near(last.report.volume, volume, 1e-6 * volume);
    assert_true(last.report.deviation <= 1.0001 * last.report.tolerance);
    return &last;
}

const meshed *mesh_of(const char *expression, zs_mesh_options options)
{
    zs_field *field = field_of(expression);
    mesh_field(field, options);
    zs_field_destroy(field);
    return &last;
}

const char *refusal_of(const char *expression, zs_mesh_options options)
{
    static zs_error error;
    zs_field *field = field_of(expression);
    zs_mesh mesh;
    assert_int_equal(zs_mesh_create(field, &options, &mesh, NULL, &error), ZS_BAD_INPUT);
    assert_null(mesh.vertices);
    zs_mesh_free(NULL);
    zs_outline_free(NULL);
    zs_field_destroy(field);
    return error.message;
}

double distance_to_vertices(const zs_mesh *mesh, zs_vec3 point)
{
    double least = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        least = fmin(least, zs_vec3_length(zs_vec3_sub(point, zs_vec3_load(mesh->vertices + 3 * i))));
    return least;
}

double distance_to_faces(const zs_mesh *mesh, zs_vec3 point)
{
    double least = INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        zs_vec3 normal = zs_vec3_normalize(normal_of(mesh, i));
        double height = fabs(zs_vec3_dot(normal, zs_vec3_sub(point, corner_of(mesh, i, 0))));
        bool above = true;
        for (size_t k = 0; k < 3 && height < least; k++) {
            zs_vec3 from = corner_of(mesh, i, k), edge = zs_vec3_sub(corner_of(mesh, i, k + 1), from);
            zs_vec3 offset = zs_vec3_sub(point, from);
            double along = fmin(fmax(zs_vec3_dot(offset, edge) / zs_vec3_dot(edge, edge), 0), 1);
            least = fmin(least, zs_vec3_length(zs_vec3_move(offset, edge, -along)));
            above &= zs_vec3_dot(zs_vec3_cross(edge, offset), normal) > 0;
        }
        least = above ? fmin(least, height) : least;
    }
    return least;
}
