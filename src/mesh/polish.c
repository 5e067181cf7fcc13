// The last edits, which make a solid of flat faces exact and free its last few collapses.
#include "mesh/collapse.h"
#include "mesh/spots.h"

static bool are_joined(const zs_editor *editor, uint32_t first, uint32_t vertex)
{
    uint32_t corner = first;
    while (zs_corner_vertex(editor->piece->faces.items, zs_next_corner(corner)) != vertex)
        if ((corner = editor->twins[zs_previous_corner(corner)]) == first)
            return false;
    return true;
}

// For two faces in one plane: whether one is folded over the other, or they fail Delaunay's test.
static bool is_better(const zs_editor *editor, const zs_triangle old[2], const zs_triangle made[2])
{
    zs_vec3 normals[2], arms[2][2];
    double areas[2], cosines[2];
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < 2; k++)
            arms[i][k] = zs_vec3_sub(zs_ivec3_real(old[i].corner[k]), zs_ivec3_real(old[i].corner[2]));
        normals[i] = zs_triangle_normal(&old[i]);
        areas[i] = zs_vec3_length(normals[i]);
        cosines[i] = zs_vec3_dot(arms[i][0], arms[i][1]);
    }
    int larger = areas[1] > areas[0];
    bool folded = zs_vec3_dot(normals[0], normals[1]) < 0;
    return (folded || cosines[0] * areas[1] + cosines[1] * areas[0] < -1e-3 * areas[0] * areas[1]) &&
           fabs(zs_vec3_dot(normals[larger], arms[!larger][0])) <= editor->exact * areas[larger] &&

           zs_vec3_dot(normals[larger], zs_triangle_normal(&made[0])) > 0 &&
           zs_vec3_dot(normals[larger], zs_triangle_normal(&made[1])) > 0;
}

bool zs_flip(zs_editor *editor, uint32_t corner)
{
    zs_piece *piece = editor->piece;
    uint32_t *twins = editor->twins, sides[2] = {corner, twins[corner]},
             faces[2] = {corner / 3, sides[1] / 3};
    zs_triangle old[2], made[2];
    for (int i = 0; i < 2; i++) {
        const uint32_t *at = piece->faces.items[faces[i]].at, k = sides[i] % 3;
        old[i] = zs_triangle_of(piece->points.items, (zs_face){{at[k], at[(k + 1) % 3], at[(k + 2) % 3]}});
    }
    for (int i = 0; i < 2; i++)
        made[i] = zs_triangle_of(piece->points.items,
                                 (zs_face){{old[i].face.at[0], old[!i].face.at[2], old[i].face.at[2]}});
    if (!is_better(editor, old, made) || are_joined(editor, zs_previous_corner(corner), old[1].face.at[2]))
        return false;
    if (editor->careful &&
        zs_replacement_clashes(&editor->bvh, piece->points.items, piece->faces.items, made, 2, faces))
        return false;

    // Each face keeps the edge before the one that turns, and takes over the edge after its twin.
    uint32_t outer[2] = {twins[zs_next_corner(sides[1])], twins[zs_next_corner(sides[0])]};
    for (int i = 0; i < 2; i++) {
        uint32_t next = zs_next_corner(sides[i]);
        piece->faces.items[faces[i]].at[next % 3] = old[!i].face.at[2];
        twins[sides[i]] = outer[i];
        twins[outer[i]] = sides[i];
        twins[next] = zs_next_corner(sides[!i]);
        editor->corners[old[i].face.at[0]] = sides[i];
        editor->corners[old[i].face.at[2]] = zs_previous_corner(sides[i]);
        zs_vertex_reopen(&piece->vertices.items[old[i].face.at[0]]);
        zs_vertex_reopen(&piece->vertices.items[old[i].face.at[2]]);
        editor->edited = editor->changed[faces[i]] = true;
        zs_span span = zs_triangle_span(&made[i]);
        if (editor->careful)
            zs_bvh_move(&editor->bvh, faces[i], &span);
    }
    return true;
}

bool zs_sharpen(zs_editor *editor, uint32_t vertex)
{
    zs_piece *piece = editor->piece;
    zs_fan fan;
    if (piece->vertices.items[vertex].settled || !zs_find_fan(editor, editor->corners[vertex], &fan))
        return false;
    piece->vertices.items[vertex].settled = true;
    zs_samples samples;
    samples.count = 0;
    zs_quadric faces = {0}, planes = {0};
    zs_vec3 from = zs_ivec3_real(piece->points.items[vertex]);
    double area = 0, tolerance = editor->sensor->mesher->tolerance;
    for (int i = 0; i < fan.count; i++) {
        zs_triangle triangle = zs_triangle_of(piece->points.items, piece->faces.items[fan.corners[i] / 3]);
        zs_quadric face = zs_quadric_of_plane(zs_vec3_normalize(zs_triangle_normal(&triangle)), from);
        faces = zs_quadric_add(&faces, &face);
        area += zs_vec3_length(zs_triangle_normal(&triangle)) / 2;
        zs_samples_add(&samples, zs_triangle_point(&triangle, 1 / 3.0, 1 / 3.0));
    }
    if (area < 100 * tolerance * tolerance || !zs_quadric_bends(&faces, 0.2))
        return false;
    // The vertex's own planes may lack one side: they go wherever that side's vertices went.
    zs_sensor_gradients(editor->sensor, &samples);
    for (size_t i = 0; i < samples.count; i++) {
        zs_vec3 slope = zs_samples_slope(&samples, i), normal = zs_vec3_normalize(slope);
        zs_quadric plane =
            zs_quadric_of_plane(normal, zs_vec3_move(zs_samples_point(&samples, i), normal,
                                                     -samples.value[i] / zs_vec3_length(slope)));
        planes = zs_quadric_add(&planes, &plane);
    }
    zs_vec3 best = zs_quadric_best(&planes, from);
    double distance = zs_vec3_length(zs_vec3_sub(best, from)), exact = editor->exact;
    if (!(distance > 2 * exact && distance < 16 * tolerance &&
          zs_quadric_error(&planes, best) < fan.count * exact * exact))
        return false;
    // Where the faces are curved, their planes meet off the surface.
    zs_spot spot;
    zs_spot_set(&spot, best, zs_vec3_normalize(zs_vec3_load(piece->vertices.items[vertex].facing)));
    if (!zs_sensor_all_near(editor->sensor, &spot, 1, 4 * exact) ||
        !zs_move_vertex(editor, &fan, zs_ivec3_round(best)))
        return false;
    piece->vertices.items[vertex].planes = zs_quadric_add(&piece->vertices.items[vertex].planes, &planes);
    return true;
}
