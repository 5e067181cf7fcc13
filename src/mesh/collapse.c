#include "mesh/collapse.h"

#include "mesh/spots.h"

// Samples must lie this share of the tolerance from the surface. The rest is for what lies between them.
#define SAMPLE_LIMIT 0.85

// Cosines between two faces.
#define CREASE 0.94
#define FOLD (-0.5)

#define CLOSE_SPACING 2 // tolerances between samples beside one
enum { MAX_SPOKE_SPOTS = 64, FEW_FACES = 24 };

// The faces around the merged vertex, anticlockwise. Face i runs from the centre to rim i and rim i + 1.
typedef struct star {
    uint32_t gone, kept, dying[2]; // two vertices; the corners of the edge between them
    zs_ivec3 center;
    int count, changed; // the first `changed` faces get a new shape
    int from_gone;      // and the first `from_gone` belonged to that vertex
    uint32_t corners[ZS_MAX_VALENCE], rim[ZS_MAX_VALENCE + 1];
    zs_vec3 spokes[ZS_MAX_VALENCE + 1], normals[ZS_MAX_VALENCE];
    zs_witness witnesses[ZS_MAX_VALENCE];
    zs_ivec3 anchor;
    bool trims; // the vertex that goes is torn
    bool turns; // some face turns over
} star;

bool zs_find_fan(const zs_editor *editor, uint32_t corner, zs_fan *fan)
{
    uint32_t first = corner;
    fan->count = 0;
    do {
        if (fan->count == ZS_MAX_VALENCE)
            return false;
        fan->corners[fan->count] = corner;
        fan->ends[fan->count++] = zs_corner_vertex(editor->piece->faces.items, zs_next_corner(corner));
        corner = editor->twins[zs_previous_corner(corner)];
    } while (corner != first);
    return true;
}

// False if the collapse would change the topology: the two fans may share only the two vertices beside the
// edge (Dey et al., 1999).
static bool gather_star(zs_editor *editor, const zs_fan *fan, int edge, star *made)
{
    const zs_face *faces = editor->piece->faces.items;
    made->dying[0] = fan->corners[edge];
    made->dying[1] = editor->twins[made->dying[0]];
    made->gone = zs_corner_vertex(faces, made->dying[0]);
    made->kept = fan->ends[edge];
    uint32_t mark = ++editor->mark;
    int count = 0;
    for (int i = edge + 1; i < edge + fan->count - 1; i++) {
        int at = i < fan->count ? i : i - fan->count;
        made->corners[count] = fan->corners[at];
        made->rim[count++] = fan->ends[at];
        editor->marks[fan->ends[at]] = mark;
    }
    made->from_gone = count;
    uint32_t last = editor->twins[zs_previous_corner(made->dying[1])];
    for (uint32_t corner = last; corner != zs_next_corner(made->dying[0]);
         corner = editor->twins[zs_previous_corner(corner)]) {
        uint32_t end = zs_corner_vertex(faces, zs_next_corner(corner));
        if (count >= editor->max_valence || editor->marks[end] == mark)
            return false;
        made->corners[count] = corner;
        made->rim[count++] = end;
    }
    if (count < 3)
        return false;
    made->rim[count] = made->rim[0];
    made->count = count;
    return true;
}

static zs_vec3 position(const zs_editor *editor, uint32_t vertex)
{
    return zs_ivec3_real(editor->piece->points.items[vertex]);
}

static double square(zs_vec3 v)
{
    return zs_vec3_dot(v, v);
}

// The squared height of a face over its longest side, from two of its edges.
static double squared_height(zs_vec3 a, zs_vec3 b, zs_vec3 normal)
{
    return square(normal) / ZS_MAX(ZS_MAX(square(a), square(b)), square(zs_vec3_sub(a, b)));
}

// Whether a face joins opposite sides of a thin part, or is torn. Such a face has no right way to lie.
static bool is_rim(const zs_editor *editor, const star *of, int i)
{
    const zs_vertex *vertices = editor->piece->vertices.items;
    const zs_vertex *corners[] = {&vertices[i < of->from_gone ? of->gone : of->kept], &vertices[of->rim[i]],
                                  &vertices[of->rim[i + 1]]};
    bool rim = false;
    for (int k = 0, before = 2; k < 3; before = k++) {
        zs_vec3 a = zs_vec3_load(corners[k]->facing), b = zs_vec3_load(corners[before]->facing);
        double product = zs_vec3_dot(a, b);
        rim |= corners[k]->torn || (product < 0 && product * product > 0.4 * square(a) * square(b));
    }
    return rim;
}

// Where two faces fold back on each other, their planes do not keep the fold in its place.
static bool moves_fold(const zs_editor *editor, zs_vec3 first, zs_vec3 second, zs_vec3 edge, zs_vec3 shift)
{
    return zs_vec3_dot(first, second) < 0 &&
           square(zs_vec3_cross(edge, shift)) > editor->exact * editor->exact * square(edge);
}

// False if a face would turn over or become a needle. `flat` says whether each stays in its plane.
static bool shape_star(const zs_editor *editor, star *made, bool *flat)
{
    zs_vec3 center = zs_ivec3_real(made->center);
    double needle = made->trims ? 1 : 4 * editor->exact;

    made->turns = false;
    *flat = made->changed == made->from_gone;
    made->spokes[0] = zs_vec3_sub(position(editor, made->rim[0]), center);
    zs_vec3 step = zs_vec3_sub(center, position(editor, made->gone)),
            before = zs_vec3_cross(step, made->spokes[0]);
    for (int i = 0; i < made->changed; i++) {
        zs_vec3 a = made->spokes[i];
        zs_vec3 b = made->spokes[i + 1] = zs_vec3_sub(position(editor, made->rim[i + 1]), center);
        zs_vec3 shift = i < made->from_gone ? step : zs_vec3_sub(center, position(editor, made->kept));
        zs_vec3 old_a = zs_vec3_add(a, shift), old_b = zs_vec3_add(b, shift);
        zs_vec3 normal = made->normals[i] = zs_vec3_cross(a, b), old = zs_vec3_cross(old_a, old_b);
        bool turns = !(zs_vec3_dot(normal, old) > 0);
        double height = squared_height(a, b, normal);
        if (square(normal) == 0 || (turns && !is_rim(editor, made, i)))
            return false;
        made->turns |= turns;
        if (height < needle * needle && height < squared_height(old_a, old_b, old))
            return false;
        double lift = zs_vec3_dot(normal, shift);
        *flat = *flat && !turns && lift * lift <= editor->exact * editor->exact * square(normal) &&
                !moves_fold(editor, before, old, old_a, shift);
        before = old;
    }
    zs_vec3 last = zs_vec3_add(made->spokes[made->changed], step);
    *flat = *flat && !moves_fold(editor, before, zs_vec3_cross(last, step), last, step);
    return true;
}

static void finish_star(const zs_editor *editor, star *made)
{
    for (int i = made->changed; i < made->count; i++) {
        made->spokes[i + 1] = zs_vec3_sub(position(editor, made->rim[i + 1]), zs_ivec3_real(made->center));
        made->normals[i] = zs_vec3_cross(made->spokes[i], made->spokes[i + 1]);
    }
    for (int i = 0; i < made->count; i++)
        made->normals[i] = zs_vec3_normalize(made->normals[i]);
}

static zs_triangle star_triangle(const zs_editor *editor, const star *of, int i)
{
    const zs_ivec3 *points = editor->piece->points.items;
    return (zs_triangle){{{of->kept, of->rim[i], of->rim[i + 1]}},
                         {of->center, points[of->rim[i]], points[of->rim[i + 1]]}};
}

// The distance from a point to the star, or any distance up to `enough`. `face` takes the nearest.
static double distance_to_star(const zs_editor *editor, const star *of, zs_ivec3 point, double enough,
                               int *face)
{
    zs_vec3 offset = zs_vec3_sub(zs_ivec3_real(point), zs_ivec3_real(of->center));
    double least = INFINITY;
    // The nearest face is nearly always one whose two spokes the point lies between.
    zs_vec3 before = zs_vec3_cross(of->spokes[0], offset);
    for (int pass = 0; pass < 2 && least > enough; pass++)
        for (int i = 0; i < of->count && least > enough; i++) {
            zs_vec3 after = zs_vec3_cross(of->spokes[i + 1], offset);
            bool between =
                zs_vec3_dot(before, of->normals[i]) >= 0 && zs_vec3_dot(after, of->normals[i]) <= 0;
            before = after;
            if (between == pass || fabs(zs_vec3_dot(offset, of->normals[i])) >= least)
                continue;
            zs_triangle triangle = star_triangle(editor, of, i);
            zs_vec3 at = zs_ivec3_real(point);
            double distance = zs_vec3_length(zs_vec3_sub(at, zs_triangle_nearest(&triangle, at)));
            if (distance < least) {
                least = distance;
                *face = i;
            }
        }
    return least;
}

// Whether the surface that the old faces stood for is still near. Gives each face its furthest witness.
static bool keeps_witnesses(const zs_editor *editor, star *made)
{
    const zs_piece *piece = editor->piece;
    double tolerance = editor->sensor->mesher->tolerance, furthest[ZS_MAX_VALENCE] = {0};
    zs_ivec3 points[ZS_MAX_VALENCE + 4];
    int count = 0;
    if (!made->trims)
        points[count++] = piece->vertices.items[made->gone].anchor;
    if (made->changed == made->count)
        points[count++] = piece->vertices.items[made->kept].anchor;
    for (int i = -2; i < made->count; i++) {
        zs_witness witness = piece->witnesses.items[(i < 0 ? made->dying[i + 2] : made->corners[i]) / 3];
        if (i < made->changed && witness.present)
            points[count++] = witness.at;
        if (i >= 0) {
            witness.present &= i >= made->changed;
            made->witnesses[i] = witness;
            furthest[i] = tolerance * (witness.present ? 0.5 : 0.2);
        }
    }
    for (int i = 0; i < count; i++) {
        int face = 0;
        double distance = distance_to_star(editor, made, points[i], 0.95 * tolerance, &face);
        if (distance > 0.95 * tolerance)
            return false;
        if (distance > furthest[face]) {
            furthest[face] = distance;
            made->witnesses[face] = (zs_witness){points[i], true};
        }
    }
    return true;
}

// Trimming joins points of the surface. No point of a small face is far from all three.
static bool is_tiny(const zs_editor *editor, const star *made)
{
    double longest = 1.6 * editor->sensor->mesher->tolerance;
    bool tiny = made->trims && made->changed == made->from_gone;
    for (int i = 0; i <= made->changed && tiny; i++)
        tiny = square(made->spokes[i]) < longest * longest;
    return tiny;
}

// Whether the new faces lie near the surface, as the field itself says.
static bool stays_near(const zs_editor *editor, star *made)
{
    double tolerance = editor->sensor->mesher->tolerance;
    zs_vec3 center = zs_ivec3_real(made->center), outward = {0};
    zs_spot spots[4 * ZS_MAX_VALENCE + 1];
    size_t count = 0;
    for (int i = 0, before = made->count - 1; i < made->count; before = i++) {
        zs_vec3 spoke = made->spokes[i], normal = zs_vec3_add(made->normals[before], made->normals[i]);
        outward = zs_vec3_add(outward, normal);
        if (i >= made->changed)
            continue;
        spots[count++] = zs_spot_make(zs_vec3_move(center, zs_vec3_add(spoke, made->spokes[i + 1]), 1 / 3.0),
                                      made->normals[i], !is_rim(editor, made, i));
        normal = zs_vec3_normalize(normal);
        int parts = square(spoke) > 12 * 12 * tolerance * tolerance ? 4 : 2;
        for (int k = 1; k < parts; k++)
            spots[count++] = zs_spot_make(zs_vec3_move(center, spoke, (double)k / parts), normal, false);
    }

    if (made->changed == made->count)
        spots[count++] = zs_spot_make(center, zs_vec3_normalize(outward), false);
    float height;
    if (!zs_sensor_plainly_near(editor->sensor, spots, count, SAMPLE_LIMIT * tolerance, &height))
        return false;
    if (made->changed == made->count)
        made->anchor = zs_ivec3_round(zs_vec3_move(center, zs_vec3_normalize(outward), -height));
    return true;
}

// A few samples serve on a smooth sheet. Beside a crease, a long edge can cut across a notch between them.
static bool stays_near_throughout(const zs_editor *editor, const star *made)
{
    double tolerance = editor->sensor->mesher->tolerance, spacing = CLOSE_SPACING * tolerance;
    bool creased = made->turns;
    for (int i = 0, before = made->count - 1; i < made->count; before = i++)
        creased |= zs_vec3_dot(made->normals[before], made->normals[i]) < CREASE;
    double enough = creased ? 4 * spacing : 20 * spacing;
    zs_spot spots[ZS_MAX_SPOTS];
    size_t count = 0;
    for (int i = 0, before = made->count - 1; i < made->changed; before = i++) {
        if (ZS_MAX(square(made->spokes[i]), square(made->spokes[i + 1])) < enough * enough)
            continue;
        if (count + ZS_FACE_SPOTS + MAX_SPOKE_SPOTS > ZS_MAX_SPOTS) {
            if (!zs_sensor_plainly_near(editor->sensor, spots, count, SAMPLE_LIMIT * tolerance, NULL))
                return false;
            count = 0;
        }
        zs_triangle triangle = star_triangle(editor, made, i);
        count += zs_spread_spots(&triangle, creased ? 2 * spacing : 6 * spacing, spots + count);
        zs_vec3 normal = zs_vec3_normalize(zs_vec3_add(made->normals[before], made->normals[i]));
        int parts = (int)ZS_MIN(4 * zs_vec3_length(made->spokes[i]) / enough + 1, MAX_SPOKE_SPOTS);
        for (int k = 0; k < parts; k++)
            spots[count++] = zs_spot_make(
                zs_vec3_move(zs_ivec3_real(made->center), made->spokes[i], (k + 0.5) / parts), normal, false);
    }
    return !count || zs_sensor_plainly_near(editor->sensor, spots, count, SAMPLE_LIMIT * tolerance, NULL);
}

static zs_triangle face_at(const zs_editor *editor, uint32_t corner)
{
    return zs_triangle_of(editor->piece->points.items, editor->piece->faces.items[corner / 3]);
}

// Nearly all collapses that cause an intersection make two faces fold sharply back on each other.
static bool makes_fold(const zs_editor *editor, const star *made)
{
    bool folds = false;
    for (int i = 0, before = made->count - 1; i < made->count; before = i++)
        folds |= zs_vec3_dot(made->normals[before], made->normals[i]) < FOLD;
    for (int i = 0; i < made->changed && !folds; i++) {
        uint32_t beyond = editor->twins[zs_next_corner(made->corners[i])];
        if (beyond == ZS_NONE)
            continue;
        zs_triangle other = face_at(editor, beyond);
        zs_vec3 normal = zs_triangle_normal(&other);
        double product = zs_vec3_dot(made->normals[i], normal);
        folds = product < 0 && product * product > FOLD * FOLD * square(normal);
    }
    return folds;
}

static void add_if_staying(const zs_editor *editor, const star *made, uint32_t face, zs_crowd *crowd)
{
    const zs_face *at = &editor->piece->faces.items[face];
    uint32_t moved = made->changed == made->count ? made->kept : made->gone;
    bool changes = false;
    for (int k = 0; k < 3; k++)
        changes |= (at->at[k] == made->gone) | (at->at[k] == moved);
    if (changes)
        return;
    zs_triangle other = zs_triangle_of(editor->piece->points.items, *at);
    zs_crowd_add(crowd, &other);
}

// Adds the faces that share a vertex with the changed ones, as far as no boundary is in the way.
static void add_neighbors(const zs_editor *editor, const star *made, zs_crowd *crowd)
{
    for (int i = made->changed; i < made->count; i++)
        add_if_staying(editor, made, made->corners[i] / 3, crowd);
    for (int i = 0; i < ZS_MIN(made->changed + 1, made->count); i++) {
        // From the face beyond this one's rim, around the vertex where that rim starts.
        uint32_t corner = editor->twins[zs_next_corner(made->corners[i])];
        for (int turns = 0; corner != ZS_NONE && turns < ZS_MAX_VALENCE; turns++) {
            corner = zs_next_corner(corner);
            uint32_t end = zs_corner_vertex(editor->piece->faces.items, zs_next_corner(corner));
            if (end == made->gone || end == made->kept)
                break;
            add_if_staying(editor, made, corner / 3, crowd);
            corner = editor->twins[corner];
        }
    }
}

static bool would_clash(const zs_editor *editor, const star *made)
{
    zs_triangle fresh[ZS_MAX_VALENCE];
    for (int i = 0; i < made->changed; i++)
        fresh[i] = star_triangle(editor, made, i);
    zs_crowd crowd;
    zs_crowd_begin(&crowd, fresh, (size_t)made->changed);
    if (!editor->careful) {
        add_neighbors(editor, made, &crowd);
        return zs_crowd_clashes(&crowd);
    }
    zs_bvh_search search;
    zs_bvh_begin(&editor->bvh, zs_triangles_span(fresh, (size_t)made->changed), &search);
    for (uint32_t face; (face = zs_bvh_next(&search)) != ZS_NONE;)
        add_if_staying(editor, made, face, &crowd);
    return zs_crowd_clashes(&crowd);
}

static void remove_face(zs_editor *editor, uint32_t corner)
{
    zs_piece *piece = editor->piece;
    uint32_t after = editor->twins[zs_next_corner(corner)],
             before = editor->twins[zs_previous_corner(corner)];
    editor->twins[after] = before;
    editor->twins[before] = after;
    uint32_t *opposite = &editor->corners[zs_corner_vertex(piece->faces.items, after)];
    *opposite = *opposite == ZS_NONE ? ZS_NONE : after;
    piece->faces.items[corner / 3].at[0] = ZS_NONE;
    editor->face_count--;
    if (editor->careful) {
        zs_span nowhere = zs_span_empty();
        zs_bvh_move(&editor->bvh, corner / 3, &nowhere);
    }
}

static void merge(zs_editor *editor, const star *made, bool flat)
{
    zs_piece *piece = editor->piece;
    for (int k = 0; k < 2; k++) {
        zs_witness witness = piece->witnesses.items[made->dying[k] / 3];
        if (flat && witness.present)
            piece->witnesses.items[made->corners[k ? made->from_gone - 1 : 0] / 3] = witness;
        remove_face(editor, made->dying[k]);
    }
    if (!made->trims)
        zs_vertex_absorb(&piece->vertices.items[made->kept], &piece->vertices.items[made->gone]);
    editor->corners[made->gone] = ZS_NONE;
}

static void apply(zs_editor *editor, const star *made, bool flat)
{
    zs_piece *piece = editor->piece;
    zs_vertex *vertices = piece->vertices.items, *kept = &vertices[made->kept];
    if (made->gone != made->kept)
        merge(editor, made, flat);
    editor->edited = true;
    piece->points.items[made->kept] = made->center;
    kept->anchor = flat ? kept->anchor : made->anchor;
    zs_vertex_reopen(kept);
    editor->corners[made->kept] = made->corners[0];
    for (int i = 0; i < made->count; i++) {
        uint32_t face = made->corners[i] / 3;
        piece->faces.items[face].at[made->corners[i] % 3] = made->kept;
        editor->changed[face] |= i < made->changed;
        if (!flat)
            piece->witnesses.items[face] = made->witnesses[i];
        if (i <= made->changed)
            (made->trims || editor->max_valence == ZS_MAX_VALENCE ? zs_vertex_reopen
                                                                  : zs_vertex_retry)(&vertices[made->rim[i]]);
        if (editor->careful && i < made->changed) {
            zs_triangle triangle = star_triangle(editor, made, i);
            zs_span span = zs_triangle_span(&triangle);
            zs_bvh_move(&editor->bvh, face, &span);
        }
    }
}

// In a shell of a few faces, the star can pass through all the others with no face turning or clashing.
static bool turns_inside_out(const zs_editor *editor, const star *made)
{
    const zs_piece *piece = editor->piece;
    uint32_t shell[FEW_FACES] = {made->corners[0] / 3};
    double before = 0, after = 0;
    for (size_t i = 0, count = 1; i < count; i++) {
        zs_triangle face = zs_triangle_of(piece->points.items, piece->faces.items[shell[i]]);
        bool stays = true;
        for (uint32_t k = 0; k < 3; k++) {
            stays &= face.face.at[k] != made->gone && face.face.at[k] != made->kept;
            uint32_t neighbor = editor->twins[3 * shell[i] + k] / 3;
            size_t place = 0;
            while (place < count && shell[place] != neighbor)
                place++;
            if (place == FEW_FACES)
                return false;
            shell[place] = neighbor;
            count += place == count;
        }
        // Seen from the centre, the new faces add no volume.
        zs_vec3 arm = zs_vec3_sub(zs_ivec3_real(face.corner[0]), zs_ivec3_real(made->center));
        double volume = zs_vec3_dot(arm, zs_triangle_normal(&face));
        before += volume;
        after += stays ? volume : 0;
    }
    return before * after <= 0;
}

static bool try_star(zs_editor *editor, star *made, zs_collapse_kind kind)
{
    bool flat;
    if (!shape_star(editor, made, &flat) || (!flat && kind == ZS_COLLAPSE_FLAT))
        return false;
    if (editor->piece->vertices.items[made->kept].weighed && turns_inside_out(editor, made))
        return false;
    made->anchor = editor->piece->vertices.items[made->kept].anchor;
    if (!flat) {
        finish_star(editor, made);
        if (!keeps_witnesses(editor, made) || (!is_tiny(editor, made) && !stays_near(editor, made)) ||
            !stays_near_throughout(editor, made))
            return false;
    }
    if ((editor->careful || (!flat && makes_fold(editor, made))) && would_clash(editor, made))
        return false;
    apply(editor, made, flat);
    return true;
}

bool zs_collapse(zs_editor *editor, const zs_fan *fan, int edge, zs_ivec3 target, zs_collapse_kind kind)
{
    star made;
    if (!zs_span_surrounds(&editor->piece->span, target) || !gather_star(editor, fan, edge, &made))
        return false;
    made.center = target;
    made.trims = editor->piece->vertices.items[made.gone].torn;
    made.changed =
        zs_ivec3_equal(target, editor->piece->points.items[made.kept]) ? made.from_gone : made.count;
    return try_star(editor, &made, kind);
}

bool zs_move_vertex(zs_editor *editor, const zs_fan *fan, zs_ivec3 target)
{
    uint32_t corner = fan->corners[0], vertex = zs_corner_vertex(editor->piece->faces.items, corner);
    star made = {.gone = vertex,
                 .kept = vertex,
                 .dying = {corner, corner},
                 .center = target,
                 .count = fan->count,
                 .changed = fan->count};
    memcpy(made.corners, fan->corners, (size_t)fan->count * sizeof *made.corners);
    memcpy(made.rim, fan->ends, (size_t)fan->count * sizeof *made.rim);
    made.rim[fan->count] = made.rim[0];
    return zs_span_surrounds(&editor->piece->span, target) && try_star(editor, &made, ZS_COLLAPSE_ANY);
}
