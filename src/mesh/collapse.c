#include "mesh/star.h"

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
static bool gather_star(zs_editor *editor, const zs_fan *fan, int edge, zs_star *star)
{
    const zs_face *faces = editor->piece->faces.items;
    star->dying[0] = fan->corners[edge];
    star->dying[1] = editor->twins[star->dying[0]];
    star->gone = zs_corner_vertex(faces, star->dying[0]);
    star->kept = fan->ends[edge];
    uint32_t mark = ++editor->mark;
    int count = 0;
    for (int i = edge + 1; i < edge + fan->count - 1; i++) {
        int at = i < fan->count ? i : i - fan->count;
        star->corners[count] = fan->corners[at];
        star->rim[count++] = fan->ends[at];
        editor->marks[fan->ends[at]] = mark;
    }
    star->from_gone = count;
    uint32_t last = editor->twins[zs_previous_corner(star->dying[1])];
    for (uint32_t corner = last; corner != zs_next_corner(star->dying[0]);
         corner = editor->twins[zs_previous_corner(corner)]) {
        uint32_t end = zs_corner_vertex(faces, zs_next_corner(corner));
        if (count >= editor->max_valence || editor->marks[end] == mark)
            return false;
        star->corners[count] = corner;
        star->rim[count++] = end;
    }
    if (count < 3)
        return false;
    star->rim[count] = star->rim[0];
    star->count = count;
    return true;
}

static zs_vec3 position(const zs_editor *editor, uint32_t vertex)
{
    return zs_ivec3_real(editor->piece->points.items[vertex]);
}

// The squared height of a face over its longest side, from two of its edges.
static double squared_height(zs_vec3 a, zs_vec3 b, zs_vec3 normal)
{
    return zs_vec3_square(normal) /
           ZS_MAX(ZS_MAX(zs_vec3_square(a), zs_vec3_square(b)), zs_vec3_square(zs_vec3_sub(a, b)));
}

bool zs_star_is_rim(const zs_editor *editor, const zs_star *star, int i)
{
    const zs_vertex *vertices = editor->piece->vertices.items;
    const zs_vertex *corners[] = {&vertices[i < star->from_gone ? star->gone : star->kept],
                                  &vertices[star->rim[i]], &vertices[star->rim[i + 1]]};
    bool rim = false;
    for (int k = 0, before = 2; k < 3; before = k++) {
        zs_vec3 a = zs_vec3_load(corners[k]->facing), b = zs_vec3_load(corners[before]->facing);
        double product = zs_vec3_dot(a, b);
        rim |= corners[k]->torn ||
               (product < 0 && product * product > 0.4 * zs_vec3_square(a) * zs_vec3_square(b));
    }
    return rim;
}

// Where two faces fold back on each other, their planes do not keep the fold in its place.
static bool moves_fold(const zs_editor *editor, zs_vec3 first, zs_vec3 second, zs_vec3 edge, zs_vec3 shift)
{
    return zs_vec3_dot(first, second) < 0 &&
           zs_vec3_square(zs_vec3_cross(edge, shift)) > editor->exact * editor->exact * zs_vec3_square(edge);
}

// False if a face would turn over or become a needle. `flat` says whether each stays in its plane.
static bool shape_star(const zs_editor *editor, zs_star *star, bool *flat)
{
    zs_vec3 center = zs_ivec3_real(star->center);
    double needle = star->trims ? 1 : 4 * editor->exact;

    star->turns = false;
    *flat = star->changed == star->from_gone;
    star->spokes[0] = zs_vec3_sub(position(editor, star->rim[0]), center);
    zs_vec3 step = zs_vec3_sub(center, position(editor, star->gone)),
            before = zs_vec3_cross(step, star->spokes[0]);
    for (int i = 0; i < star->changed; i++) {
        zs_vec3 a = star->spokes[i];
        zs_vec3 b = star->spokes[i + 1] = zs_vec3_sub(position(editor, star->rim[i + 1]), center);
        zs_vec3 shift = i < star->from_gone ? step : zs_vec3_sub(center, position(editor, star->kept));
        zs_vec3 old_a = zs_vec3_add(a, shift), old_b = zs_vec3_add(b, shift);
        zs_vec3 normal = star->normals[i] = zs_vec3_cross(a, b), old = zs_vec3_cross(old_a, old_b);
        bool turns = !(zs_vec3_dot(normal, old) > 0);
        double height = squared_height(a, b, normal);
        if (zs_vec3_square(normal) == 0 || (turns && !zs_star_is_rim(editor, star, i)))
            return false;
        star->turns |= turns;
        if (height < needle * needle && height < squared_height(old_a, old_b, old))
            return false;
        double lift = zs_vec3_dot(normal, shift);
        *flat = *flat && !turns && lift * lift <= editor->exact * editor->exact * zs_vec3_square(normal) &&
                !moves_fold(editor, before, old, old_a, shift);
        before = old;
    }
    zs_vec3 last = zs_vec3_add(star->spokes[star->changed], step);
    *flat = *flat && !moves_fold(editor, before, zs_vec3_cross(last, step), last, step);
    return true;
}

static void finish_star(const zs_editor *editor, zs_star *star)
{
    for (int i = star->changed; i < star->count; i++) {
        star->spokes[i + 1] = zs_vec3_sub(position(editor, star->rim[i + 1]), zs_ivec3_real(star->center));
        star->normals[i] = zs_vec3_cross(star->spokes[i], star->spokes[i + 1]);
    }
    for (int i = 0; i < star->count; i++)
        star->normals[i] = zs_vec3_normalize(star->normals[i]);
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

static void merge(zs_editor *editor, const zs_star *star, bool flat)
{
    zs_piece *piece = editor->piece;
    for (int k = 0; k < 2; k++) {
        zs_witness witness = piece->witnesses.items[star->dying[k] / 3];
        if (flat && witness.present)
            piece->witnesses.items[star->corners[k ? star->from_gone - 1 : 0] / 3] = witness;
        remove_face(editor, star->dying[k]);
    }
    if (!star->trims)
        zs_vertex_absorb(&piece->vertices.items[star->kept], &piece->vertices.items[star->gone]);
    editor->corners[star->gone] = ZS_NONE;
}

static void apply(zs_editor *editor, const zs_star *star, bool flat)
{
    zs_piece *piece = editor->piece;
    zs_vertex *vertices = piece->vertices.items, *kept = &vertices[star->kept];
    if (star->gone != star->kept)
        merge(editor, star, flat);
    editor->edited = true;
    if (kept->least_volume != 0)
        editor->volumes[editor->shells[star->kept]] = star->volume;
    piece->points.items[star->kept] = star->center;
    kept->anchor = flat ? kept->anchor : star->anchor;
    zs_vertex_reopen(kept);
    editor->corners[star->kept] = star->corners[0];
    for (int i = 0; i < star->count; i++) {
        uint32_t face = star->corners[i] / 3;
        piece->faces.items[face].at[star->corners[i] % 3] = star->kept;
        editor->changed[face] |= i < star->changed;
        if (!flat)
            piece->witnesses.items[face] = star->witnesses[i];
        if (i <= star->changed)
            (star->trims || editor->max_valence == ZS_MAX_VALENCE ? zs_vertex_reopen
                                                                  : zs_vertex_retry)(&vertices[star->rim[i]]);
        if (editor->careful && i < star->changed) {
            zs_triangle triangle = zs_star_triangle(editor, star, i);
            zs_span span = zs_triangle_span(&triangle);
            zs_bvh_move(&editor->bvh, face, &span);
        }
    }
}

static bool try_star(zs_editor *editor, zs_star *star, zs_collapse_kind kind)
{
    bool flat;
    if (!shape_star(editor, star, &flat) || (!flat && kind == ZS_COLLAPSE_FLAT))
        return false;
    star->anchor = editor->piece->vertices.items[star->kept].anchor;
    if (!flat) {
        finish_star(editor, star);
        if (!zs_star_keeps_witnesses(editor, star) || !zs_star_stays_near(editor, star))
            return false;
    }
    if (zs_star_is_unsound(editor, star, flat))
        return false;
    apply(editor, star, flat);
    return true;
}

bool zs_collapse(zs_editor *editor, const zs_fan *fan, int edge, zs_ivec3 target, zs_collapse_kind kind)
{
    zs_star star;
    if (!zs_span_surrounds(&editor->piece->span, target) || !gather_star(editor, fan, edge, &star))
        return false;
    star.center = target;
    star.trims = editor->piece->vertices.items[star.gone].torn;
    star.changed =
        zs_ivec3_equal(target, editor->piece->points.items[star.kept]) ? star.from_gone : star.count;
    return try_star(editor, &star, kind);
}

bool zs_move_vertex(zs_editor *editor, const zs_fan *fan, zs_ivec3 target)
{
    uint32_t corner = fan->corners[0], vertex = zs_corner_vertex(editor->piece->faces.items, corner);
    zs_star star = {.gone = vertex,
                    .kept = vertex,
                    .dying = {corner, corner},
                    .center = target,
                    .count = fan->count,
                    .changed = fan->count};
    memcpy(star.corners, fan->corners, (size_t)fan->count * sizeof *star.corners);
    memcpy(star.rim, fan->ends, (size_t)fan->count * sizeof *star.rim);
    star.rim[fan->count] = star.rim[0];
    return zs_span_surrounds(&editor->piece->span, target) && try_star(editor, &star, ZS_COLLAPSE_ANY);
}
