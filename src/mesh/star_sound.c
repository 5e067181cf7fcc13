// Whether a star leaves the mesh sound.
#include "mesh/star.h"

#define FOLD (-0.5) // the cosine between two faces

static zs_triangle face_at(const zs_editor *editor, uint32_t corner)
{
    return zs_triangle_of(editor->piece->points.items, editor->piece->faces.items[corner / 3]);
}

// Nearly all collapses that cause an intersection make two faces fold sharply back on each other.
static bool makes_fold(const zs_editor *editor, const zs_star *star)
{
    bool folds = false;
    for (int i = 0, before = star->count - 1; i < star->count; before = i++)
        folds |= zs_vec3_dot(star->normals[before], star->normals[i]) < FOLD;
    for (int i = 0; i < star->changed && !folds; i++) {
        uint32_t beyond = editor->twins[zs_next_corner(star->corners[i])];
        if (beyond == ZS_NONE)
            continue;
        zs_triangle other = face_at(editor, beyond);
        zs_vec3 normal = zs_triangle_normal(&other);
        double product = zs_vec3_dot(star->normals[i], normal);
        folds = product < 0 && product * product > FOLD * FOLD * zs_vec3_square(normal);
    }
    return folds;
}

static void add_if_staying(const zs_editor *editor, const zs_star *star, uint32_t face, zs_crowd *crowd)
{
    const zs_face *at = &editor->piece->faces.items[face];
    uint32_t moved = star->changed == star->count ? star->kept : star->gone;
    bool changes = false;
    for (int k = 0; k < 3; k++)
        changes |= (at->at[k] == star->gone) | (at->at[k] == moved);
    if (changes)
        return;
    zs_triangle other = zs_triangle_of(editor->piece->points.items, *at);
    zs_crowd_add(crowd, &other);
}

// Adds the faces that share a vertex with the changed ones, as far as no boundary is in the way.
static void add_neighbors(const zs_editor *editor, const zs_star *star, zs_crowd *crowd)
{
    for (int i = star->changed; i < star->count; i++)
        add_if_staying(editor, star, star->corners[i] / 3, crowd);
    for (int i = 0; i < ZS_MIN(star->changed + 1, star->count); i++) {
        // From the face beyond this one's rim, around the vertex where that rim starts.
        uint32_t corner = editor->twins[zs_next_corner(star->corners[i])];
        for (int turns = 0; corner != ZS_NONE && turns < ZS_MAX_VALENCE; turns++) {
            corner = zs_next_corner(corner);
            uint32_t end = zs_corner_vertex(editor->piece->faces.items, zs_next_corner(corner));
            if (end == star->gone || end == star->kept)
                break;
            add_if_staying(editor, star, corner / 3, crowd);
            corner = editor->twins[corner];
        }
    }
}

static bool would_clash(const zs_editor *editor, const zs_star *star)
{
    zs_triangle fresh[ZS_MAX_VALENCE];
    for (int i = 0; i < star->changed; i++)
        fresh[i] = zs_star_triangle(editor, star, i);
    zs_crowd crowd;
    zs_crowd_begin(&crowd, fresh, (size_t)star->changed);
    if (!editor->careful) {
        add_neighbors(editor, star, &crowd);
        return zs_crowd_clashes(&crowd);
    }
    // A face that turns mostly meets another of the star, which spares the search.
    if (star->turns && zs_crowd_clashes(&crowd))
        return true;
    zs_bvh_search search;
    zs_bvh_begin(&editor->bvh, zs_triangles_span(fresh, (size_t)star->changed), &search);
    for (uint32_t face; !crowd.clashes && (face = zs_bvh_next(&search)) != ZS_NONE;)
        add_if_staying(editor, star, face, &crowd);
    return zs_crowd_clashes(&crowd);
}

static bool starves_shell(const zs_editor *editor, zs_star *star, double least)
{
    // Seen from the centre, the new faces add no volume. A move has no dying faces.
    double before = star->volume = editor->volumes[editor->shells[star->kept]];
    for (int i = star->gone == star->kept ? 0 : -2; i < star->changed; i++) {
        zs_triangle old = face_at(editor, i < 0 ? star->dying[i + 2] : star->corners[i]);
        star->volume -= zs_cone_volume(star->center, &old);
    }
    // What is torn may go, and a shell may have been cut since it was weighed.
    bool protects = !star->trims && fabs(before) > 0.99 * fabs(least);
    return star->volume * before <= 0 || (protects && fabs(star->volume) < fmin(fabs(least), fabs(before)));
}

// Whether the new faces cover just what the old ones did, as they do within a cap or the side of a box.
static bool stays_in_place(const zs_editor *editor, const zs_star *star)
{
    const zs_ivec3 *points = editor->piece->points.items;
    bool level = false;
    for (int axis = 0; axis < 3 && !level; axis++) {
        level = points[star->gone].at[axis] == star->center.at[axis];
        for (int i = 0; i <= star->changed && level; i++)
            level = points[star->rim[i]].at[axis] == star->center.at[axis];
    }
    return level;
}

bool zs_star_is_unsound(const zs_editor *editor, zs_star *star, bool flat)
{
    float least = editor->piece->vertices.items[star->kept].least_volume;
    if (least != 0 && starves_shell(editor, star, least))
        return true;
    bool may_clash =
        flat ? editor->careful && !stays_in_place(editor, star) : editor->careful || makes_fold(editor, star);
    return may_clash && would_clash(editor, star);
}
