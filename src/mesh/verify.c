// Soundness, and the figures that follow from the faces alone.
#include "base/error.h"
#include "mesh/inspect.h"

typedef struct clash_search {
    const zs_inspection *mesh;
    uint32_t *found; // for each task
} clash_search;

zs_status zs_inspect(zs_inspection *mesh, const zs_piece *piece, zs_error *error)
{
    zs_inspection_free(mesh);
    size_t corners = 3 * piece->faces.count;
    *mesh = (zs_inspection){piece->points.items, piece->faces.items, piece->points.count, piece->faces.count,
                            .twins = calloc(corners + piece->points.count + 1, sizeof(uint32_t))};
    uint32_t *scratch = calloc(corners + 1, sizeof *scratch);
    bool done = scratch && mesh->twins;
    if (done) {
        mesh->corners = mesh->twins + corners;
        zs_find_twins(mesh->faces, mesh->face_count, mesh->point_count, mesh->twins, mesh->corners, scratch);
    }
    free(scratch);
    return done && zs_bvh_build(&mesh->bvh, mesh->points, mesh->faces, mesh->face_count)
               ? ZS_OK
               : zs_fail_memory(error);
}

void zs_inspection_free(zs_inspection *mesh)
{
    free(mesh->twins);
    zs_bvh_free(&mesh->bvh);
    *mesh = (zs_inspection){0};
}

static zs_flaw flaw_at(const zs_inspection *mesh, const char *what, uint32_t corner)
{
    return (zs_flaw){what, mesh->points[zs_corner_vertex(mesh->faces, corner)]};
}

static zs_flaw check_faces(const zs_inspection *mesh)
{
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        uint32_t twin = mesh->twins[corner];
        if (corner % 3 == 0) {
            zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[corner / 3]);
            zs_vec3 normal = zs_triangle_normal(&triangle);
            if (zs_vec3_dot(normal, normal) == 0)
                return flaw_at(mesh, "has a face with no area", corner);
        }
        if (twin == ZS_NONE)
            return flaw_at(mesh, "has a hole or a reversed face", corner);
        if (mesh->twins[twin] != corner)
            return flaw_at(mesh, "has an edge with more than two faces", corner);
    }
    return (zs_flaw){0};
}

// Going once around each vertex must pass every corner, and no neighbour twice.
static zs_flaw check_fans(const zs_inspection *mesh, uint32_t *seen)
{
    uint32_t *visitors = seen + 3 * mesh->face_count;
    for (uint32_t vertex = 0; vertex < mesh->point_count; vertex++)
        for (uint32_t corner = mesh->corners[vertex]; corner != ZS_NONE && !seen[corner];
             corner = mesh->twins[zs_previous_corner(corner)]) {
            uint32_t *visitor = &visitors[zs_corner_vertex(mesh->faces, zs_next_corner(corner))];
            if (*visitor == vertex + 1)
                return flaw_at(mesh, "has an edge with more than two faces", corner);
            *visitor = vertex + 1;
            seen[corner] = 1;
        }
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++)
        if (!seen[corner])
            return flaw_at(mesh, "is pinched", corner);
    return (zs_flaw){0};
}

static zs_status find_clash(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const clash_search *search = user;
    const zs_inspection *mesh = search->mesh;
    size_t count;
    const uint32_t *faces = zs_inspection_task(mesh, index, &count);
    search->found[index] = ZS_NONE;
    for (size_t i = 0; i < count && search->found[index] == ZS_NONE; i++)
        if (zs_face_clashes(&mesh->bvh, mesh->points, mesh->faces, faces[i], NULL))
            search->found[index] = faces[i];
    return ZS_OK;
}

zs_status zs_find_flaw(zs_pool *pool, const zs_inspection *mesh, zs_flaw *flaw, zs_error *error)
{
    uint32_t *scratch = calloc(3 * mesh->face_count + mesh->point_count + 1, sizeof *scratch);
    if (!scratch)
        return zs_fail_memory(error);
    *flaw = check_faces(mesh);
    if (!flaw->what)
        *flaw = check_fans(mesh, scratch);
    zs_status status = ZS_OK;
    size_t tasks = zs_inspection_tasks(mesh);
    if (!flaw->what)
        status = zs_pool_run(pool, "verifying", tasks, find_clash, &(clash_search){mesh, scratch}, error);
    for (size_t task = 0; status == ZS_OK && !flaw->what && task < tasks; task++)
        if (scratch[task] != ZS_NONE)
            *flaw = flaw_at(mesh, "intersects itself", 3 * scratch[task]);
    free(scratch);
    return status;
}

zs_status zs_measure_solid(const zs_inspection *mesh, double scale, zs_mesh_report *report, zs_error *error)
{
    uint32_t *numbers = calloc(mesh->point_count + 1, sizeof *numbers);
    size_t count = numbers ? zs_find_shells(mesh->faces, mesh->face_count, mesh->point_count, numbers) : 0;
    double *volumes =
        numbers ? zs_shell_volumes(mesh->points, mesh->faces, mesh->face_count, numbers, count) : NULL;
    free(numbers);
    if (!volumes)
        return zs_fail_memory(error);
    report->volume = report->area = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[face]);
        report->area += zs_vec3_length(zs_triangle_normal(&triangle)) / 2 * scale * scale;
    }
    report->shells = count;
    report->voids = 0;
    report->genus = (4 * count + mesh->face_count - 2 * mesh->point_count) / 4;
    for (size_t shell = 0; shell < count; shell++) {
        report->volume += volumes[shell] * scale * scale * scale;
        report->voids += volumes[shell] < 0;
    }
    free(volumes);
    return ZS_OK;
}
