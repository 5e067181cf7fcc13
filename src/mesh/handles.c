// Where a knife edge or a crack grows thinner than the lattice, samples leave a lace of tiny handles.
// Collapses shrink each to a ring of three edges, and here the mesh is cut along that ring and both sides are
// capped.
#include "mesh/collapse.h"
#include "mesh/girth.h"
#include "mesh/spots.h"

enum {
    MAX_DETOUR = 256, // faces on the way round a handle
    MAX_CUTS = 128,   // in one pass
};

typedef struct cutter {
    zs_editor editor; // for its fans
    uint32_t *visits, visit;
    size_t old_faces;
    bool put_off; // some ring may be cut later
} cutter;

// Three corners whose edges close a ring that is no face.
typedef struct ring {
    uint32_t corners[3], vertices[3];
} ring;

static bool is_thin(const zs_editor *editor, const ring *of)
{
    const zs_piece *piece = editor->piece;
    zs_quadric planes = {0};
    zs_vec3 center = {0};
    for (int k = 0; k < 3; k++) {
        planes = zs_quadric_add(&planes, &piece->vertices.items[of->vertices[k]].planes);
        center = zs_vec3_move(center, zs_ivec3_real(piece->points.items[of->vertices[k]]), 1 / 3.0);
    }
    const zs_vertex *vertices = piece->vertices.items;
    if (vertices[of->vertices[0]].torn + vertices[of->vertices[1]].torn + vertices[of->vertices[2]].torn > 0)
        return true;
    double radius = 0.42 * editor->sensor->mesher->tolerance;
    // The planes may all be from one side, so the field has the last word.
    return zs_quadric_error(&planes, center) <= radius * radius * zs_quadric_planes(&planes) &&
           !zs_sensor_holds_rod(editor->sensor, center);
}

// The faces on the left of a ring, as far as a short search reaches.
typedef struct side {
    uint32_t faces[MAX_DETOUR + 3];
    size_t count;
    enum { SIDE_OPEN, SIDE_CLOSED, SIDE_HANDLE } kind; // a handle leads round to the ring's right
} side;

static void explore(cutter *work, const ring *of, side *found)
{
    const uint32_t *twins = work->editor.twins;
    found->faces[0] = of->corners[0] / 3;
    found->count = 1;
    found->kind = SIDE_CLOSED;
    work->visits[found->faces[0]] = ++work->visit;
    for (size_t next = 0; next < 3 * found->count && found->count <= MAX_DETOUR; next++) {
        uint32_t corner = 3 * found->faces[next / 3] + (uint32_t)(next % 3), twin = twins[corner];
        bool on_ring = false;
        for (int k = 0; k < 3; k++) {
            on_ring |= corner == of->corners[k];
            if (twin == of->corners[k]) {
                found->kind = SIDE_HANDLE;
                return;
            }
        }
        if (twin == ZS_NONE)
            found->kind = SIDE_OPEN;
        else if (!on_ring && work->visits[twin / 3] != work->visit) {
            work->visits[twin / 3] = work->visit;
            found->faces[found->count++] = twin / 3;
        }
    }
    if (found->count > MAX_DETOUR)
        found->kind = SIDE_OPEN;
}

// Gives the faces from `first` up to the edge `last` to a vertex, which steps back towards them.
static void draw_back(zs_editor *editor, uint32_t first, uint32_t last, zs_ivec3 from, uint32_t vertex)
{
    zs_piece *piece = editor->piece;
    zs_vec3 start = zs_ivec3_real(from), pull = {0};
    double shortest = editor->sensor->mesher->tolerance;
    for (uint32_t corner = first; corner != last; corner = editor->twins[zs_previous_corner(corner)]) {
        zs_triangle triangle = zs_triangle_of(piece->points.items, piece->faces.items[corner / 3]);
        zs_vec3 inward = zs_vec3_sub(zs_triangle_point(&triangle, 1 / 3.0, 1 / 3.0), start);
        shortest = fmin(shortest, zs_vec3_length(inward));
        pull = zs_vec3_add(pull, zs_vec3_normalize(inward));
        piece->faces.items[corner / 3].at[corner % 3] = vertex;
    }
    zs_ivec3 to = zs_ivec3_round(zs_vec3_move(start, zs_vec3_normalize(pull), shortest / 8));
    piece->points.items[vertex] = zs_span_surrounds(&piece->span, to) ? to : from;
}

static bool face_is_sound(zs_editor *editor, uint32_t face, size_t first_cap)
{
    const zs_piece *piece = editor->piece;
    zs_triangle triangle = zs_triangle_of(piece->points.items, piece->faces.items[face]);
    if (zs_vec3_length(zs_triangle_normal(&triangle)) == 0)
        return false;
    zs_span span = zs_triangle_span(&triangle);
    zs_crowd crowd;
    zs_crowd_begin(&crowd, &triangle, 1);
    zs_bvh_search search;
    // No vertex has moved by as much as a step since the hierarchy was built.
    zs_bvh_begin(&editor->bvh, zs_span_widen(span, editor->sensor->mesher->step), &search);
    for (uint32_t cap = (uint32_t)first_cap;;) {
        uint32_t near = zs_bvh_next(&search);
        if (near == ZS_NONE && cap == piece->faces.count)
            return !zs_crowd_clashes(&crowd);
        near = near == ZS_NONE ? cap++ : near;
        if (near == face || piece->faces.items[near].at[0] == ZS_NONE)
            continue;
        zs_triangle other = zs_triangle_of(piece->points.items, piece->faces.items[near]);
        zs_span other_span = zs_triangle_span(&other);
        if (zs_spans_meet(&span, &other_span))
            zs_crowd_add(&crowd, &other);
    }
}

// The ring's vertices stay with the faces on its left, and copies take those on its right.
static bool cut(cutter *work, const ring *of)
{
    zs_editor *editor = &work->editor;
    zs_piece *piece = editor->piece;
    zs_fan fans[3];
    zs_ivec3 points[3];
    for (int k = 0; k < 3; k++) {
        if (!zs_find_fan(editor, of->corners[k], &fans[k]))
            return false;
        points[k] = piece->points.items[of->vertices[k]];
    }
    uint32_t copy = (uint32_t)piece->points.count, cap = (uint32_t)piece->faces.count;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t back = editor->twins[of->corners[(k + 2) % 3]];
        draw_back(editor, back, of->corners[k], points[k], copy + k);
        draw_back(editor, of->corners[k], back, points[k], of->vertices[k]);
    }
    piece->faces.items[cap] = (zs_face){{of->vertices[2], of->vertices[1], of->vertices[0]}};
    piece->faces.items[cap + 1] = (zs_face){{copy, copy + 1, copy + 2}};
    piece->faces.count += 2;
    bool sound =
        face_is_sound(editor, cap, work->old_faces) && face_is_sound(editor, cap + 1, work->old_faces);
    for (int k = 0; k < 3; k++)
        for (int i = 0; sound && i < fans[k].count; i++)
            sound = face_is_sound(editor, fans[k].corners[i] / 3, work->old_faces);
    for (uint32_t k = 0; k < 3; k++) {
        for (int i = 0; i < fans[k].count; i++) {
            uint32_t corner = fans[k].corners[i];
            if (!sound) {
                piece->faces.items[corner / 3].at[corner % 3] = of->vertices[k];
                continue;
            }
            piece->witnesses.items[corner / 3].present = false;
            zs_vertex_reopen(&piece->vertices.items[fans[k].ends[i]]);
            editor->corners[fans[k].ends[i]] = ZS_NONE; // no other ring here in this pass
        }
        if (!sound)
            piece->points.items[of->vertices[k]] = points[k];
    }
    piece->faces.count -= sound ? 0 : 2;
    for (int k = 0; sound && k < 3; k++) {
        piece->vertices.items[piece->vertices.count++] = piece->vertices.items[of->vertices[k]];
        editor->twins[editor->twins[of->corners[k]]] = ZS_NONE;
        editor->twins[of->corners[k]] = ZS_NONE;
    }
    piece->points.count = piece->vertices.count;
    while (piece->witnesses.count < piece->faces.count)
        piece->witnesses.items[piece->witnesses.count++] = (zs_witness){0};
    return sound;
}

// Replaces a knot of torn faces, which collapses have failed to undo, with a cap on its ring.
static bool prune(cutter *work, const ring *of, const side *knot)
{
    zs_editor *editor = &work->editor;
    zs_piece *piece = editor->piece;
    zs_face *faces = piece->faces.items, before[ZS_COUNT(knot->faces)];
    for (size_t i = 0; i < 3 * knot->count; i++) {
        uint32_t vertex = faces[knot->faces[i / 3]].at[i % 3];
        if (editor->corners[vertex] == ZS_NONE ||
            (!piece->vertices.items[vertex].torn && vertex != of->vertices[0] && vertex != of->vertices[1] &&
             vertex != of->vertices[2]))
            return false;
    }
    for (size_t i = 0; i < knot->count; i++) {
        before[i] = faces[knot->faces[i]];
        faces[knot->faces[i]].at[0] = ZS_NONE;
    }
    uint32_t cap = (uint32_t)piece->faces.count++;
    faces[cap] = (zs_face){{of->vertices[0], of->vertices[1], of->vertices[2]}};
    if (!face_is_sound(editor, cap, work->old_faces)) {
        piece->faces.count--;
        for (size_t i = 0; i < knot->count; i++)
            faces[knot->faces[i]] = before[i];
        return false;
    }
    piece->witnesses.items[piece->witnesses.count++] = (zs_witness){0};
    for (size_t i = 0; i < 3 * knot->count; i++) {
        editor->corners[before[i / 3].at[i % 3]] = ZS_NONE;
        zs_vertex_reopen(&piece->vertices.items[before[i / 3].at[i % 3]]);
    }
    for (int k = 0; k < 3; k++)
        editor->twins[editor->twins[of->corners[k]]] = ZS_NONE;
    return true;
}

static bool cap_is_near(const zs_editor *editor, const ring *of)
{
    double tolerance = editor->sensor->mesher->tolerance;
    zs_triangle cap = zs_triangle_of(editor->piece->points.items,
                                     (zs_face){{of->vertices[0], of->vertices[1], of->vertices[2]}});
    zs_spot spots[ZS_FACE_SPOTS];
    return zs_vec3_length(zs_triangle_normal(&cap)) < 2 * tolerance * tolerance ||
           zs_sensor_all_near(editor->sensor, spots, zs_spread_spots(&cap, tolerance, spots),
                              ZS_SPOT_LIMIT * tolerance);
}

// A cut could part the solid unless a way leads round it.
static bool mend(cutter *work, const ring *of)
{
    zs_editor *editor = &work->editor;
    const zs_piece *piece = editor->piece;
    const uint32_t *twins = editor->twins;
    ring reversed = {{twins[of->corners[2]], twins[of->corners[1]], twins[of->corners[0]]},
                     {of->vertices[0], of->vertices[2], of->vertices[1]}};
    for (const ring *way = of; way; way = way == of ? &reversed : NULL) {
        side left;
        explore(work, way, &left);
        if (left.kind == SIDE_OPEN)
            continue;
        if (!editor->bvh.levels &&
            !zs_sensor_check(editor->sensor, zs_bvh_build(&editor->bvh, piece->points.items,
                                                          piece->faces.items, work->old_faces)))
            return false;
        if (left.kind == SIDE_HANDLE)
            return cut(work, way);
        if (prune(work, way, &left))
            return true;
    }
    return false;
}

static bool is_near(const zs_editor *editor, uint32_t from, uint32_t to)
{
    const zs_ivec3 *points = editor->piece->points.items;
    zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(points[to]), zs_ivec3_real(points[from]));
    double limit = 24 * editor->sensor->mesher->tolerance;
    return zs_vec3_dot(edge, edge) < limit * limit;
}

// Tries each ring whose lowest vertex this is.
static bool cut_at(cutter *work, uint32_t vertex)
{
    zs_editor *editor = &work->editor;
    zs_fan fan, second;
    if (!zs_find_fan(editor, editor->corners[vertex], &fan))
        return false;
    for (int i = 0; i < fan.count; i++)
        editor->marks[fan.ends[i]] = (uint32_t)i;
    for (int i = 0; i < fan.count; i++) {
        uint32_t middle = fan.ends[i];
        work->put_off |= editor->corners[middle] == ZS_NONE;
        if (middle < vertex || editor->corners[middle] == ZS_NONE || !is_near(editor, vertex, middle) ||
            !zs_find_fan(editor, editor->twins[fan.corners[i]], &second))
            continue;
        for (int j = 2; j < second.count - 1; j++) {
            uint32_t last = second.ends[j], k = editor->marks[last];
            if (k >= (uint32_t)fan.count || fan.ends[k] != last || last < middle ||
                editor->corners[last] == ZS_NONE)
                continue;
            ring found = {{fan.corners[i], second.corners[j], editor->twins[fan.corners[k]]},
                          {vertex, middle, last}};
            if (!is_near(editor, vertex, last) || !is_thin(editor, &found))
                continue;
            if (cap_is_near(editor, &found) && mend(work, &found))
                return true;
            work->put_off = true;
        }
    }
    return false;
}

size_t zs_cut_handles(zs_sensor *sensor, zs_piece *piece)
{
    size_t vertices = piece->points.count, faces = piece->faces.count, cuts = 0;
    size_t most = MAX_CUTS + faces / 256;
    uint32_t *words = calloc(2 * vertices + 3 * most + 7 * faces + 1, sizeof *words);
    cutter work = {.editor = {.sensor = sensor, .piece = piece}, .old_faces = faces};
    if (zs_sensor_check(sensor, words && zs_piece_reserve(piece, vertices + 3 * most, faces + 2 * most))) {
        work.visits = words;
        work.editor.marks = words + vertices + 7 * faces; // places in the latest fan
        work.editor.twins = words + faces;
        work.editor.corners = words + 4 * faces;
        zs_find_twins(piece->faces.items, faces, vertices, work.editor.twins, work.editor.corners,
                      work.editor.corners + vertices);
        for (size_t vertex = 0; vertex < vertices; vertex++)
            if (!zs_piece_may_move(piece, vertex))
                work.editor.corners[vertex] = ZS_NONE;
        for (uint32_t vertex = 0; vertex < vertices && cuts < most && sensor->status == ZS_OK; vertex++) {
            zs_vertex *own = &piece->vertices.items[vertex];
            if (work.editor.corners[vertex] == ZS_NONE || own->ringless)
                continue;
            work.put_off = false;
            bool done = cut_at(&work, vertex);
            own->ringless = !done && !work.put_off;
            cuts += done;
        }
    }
    free(words);
    zs_bvh_free(&work.editor.bvh);
    return cuts && sensor->status == ZS_OK && zs_sensor_check(sensor, zs_piece_compact(piece)) ? cuts : 0;
}
