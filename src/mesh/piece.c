#include "mesh/piece.h"

#include "mesh/topology.h"

void zs_piece_free(zs_piece *piece)
{
    free(piece->points.items);
    free(piece->vertices.items);
    free(piece->faces.items);
    free(piece->witnesses.items);
    *piece = (zs_piece){0};
}

zs_span zs_piece_extent(const zs_piece *piece)
{
    zs_span span = zs_span_empty();
    for (size_t i = 0; i < piece->points.count; i++)
        zs_span_add(&span, piece->points.items[i]);
    return span;
}

bool zs_piece_reserve(zs_piece *piece, size_t vertices, size_t faces)
{
    return faces < ZS_NONE / 3 && ZS_RESERVE(piece->points, vertices + 1) &&
           ZS_RESERVE(piece->vertices, vertices + 1) && ZS_RESERVE(piece->faces, faces + 1) &&
           ZS_RESERVE(piece->witnesses, faces + 1);
}

static void add_vertex(zs_piece *to, const zs_piece *from, size_t vertex)
{
    to->points.items[to->points.count++] = from->points.items[vertex];
    to->vertices.items[to->vertices.count++] = from->vertices.items[vertex];
}

static void add_faces(zs_piece *to, const zs_piece *from, const uint32_t *numbers)
{
    for (size_t i = 0; i < from->faces.count; i++) {
        zs_face face = from->faces.items[i];
        if (face.at[0] == ZS_NONE)
            continue;
        for (int k = 0; numbers && k < 3; k++)
            face.at[k] = numbers[face.at[k]];
        to->faces.items[to->faces.count++] = face;
        to->witnesses.items[to->witnesses.count++] = from->witnesses.items[i];
    }
}

bool zs_piece_copy(const zs_piece *from, zs_piece *to)
{
    to->points.count = to->vertices.count = to->faces.count = to->witnesses.count = 0;
    to->span = from->span;
    if (!zs_piece_reserve(to, from->points.count, from->faces.count))
        return false;
    for (size_t vertex = 0; vertex < from->points.count; vertex++)
        add_vertex(to, from, vertex);
    add_faces(to, from, NULL);
    return true;
}

bool zs_piece_compact(zs_piece *piece)
{
    uint32_t *numbers = calloc(piece->points.count + 1, sizeof *numbers);
    if (!numbers)
        return false;
    size_t vertices = 0, faces = 0;
    for (size_t i = 0; i < piece->faces.count; i++) {
        const uint32_t *at = piece->faces.items[i].at;
        for (int k = 0; k < 3 && at[0] != ZS_NONE; k++)
            vertices += numbers[at[k]]++ == 0;
        faces += at[0] != ZS_NONE;
    }
    zs_piece compact = {.span = piece->span};
    bool done = zs_piece_reserve(&compact, vertices, faces);
    for (size_t vertex = 0; done && vertex < piece->points.count; vertex++)
        if (numbers[vertex]) {
            numbers[vertex] = (uint32_t)compact.points.count;
            add_vertex(&compact, piece, vertex);
        }
    if (done)
        add_faces(&compact, piece, numbers);
    zs_piece_free(piece);
    *piece = compact;
    free(numbers);
    return done;
}

static bool weld(const zs_mesher *mesher, zs_piece *whole, const zs_piece *part, zs_index *seam)
{
    uint32_t *numbers = calloc(part->points.count + 1, sizeof *numbers);
    bool done = numbers;
    for (size_t vertex = 0; done && vertex < part->points.count; vertex++) {
        zs_ivec3 point = part->points.items[vertex];
        uint32_t fresh = (uint32_t)whole->points.count;
        numbers[vertex] = zs_span_surrounds(&part->span, point)
                              ? fresh
                              : zs_index_add(seam, zs_point_key(mesher, point), fresh);
        if (numbers[vertex] == fresh)
            add_vertex(whole, part, vertex);
        done = numbers[vertex] != ZS_NONE;
        if (done)
            whole->vertices.items[numbers[vertex]].torn |= part->vertices.items[vertex].torn;
    }
    if (done)
        add_faces(whole, part, numbers);
    free(numbers);
    return done;
}

bool zs_piece_join(const zs_mesher *mesher, zs_piece *whole, zs_piece *const *parts, size_t count)
{
    size_t vertices = 0, faces = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += parts[i]->points.count;
        faces += parts[i]->faces.count;
    }
    zs_index seam = {0};
    bool done = zs_piece_reserve(whole, vertices, faces);
    for (size_t i = 0; done && i < count; i++) {
        done = weld(mesher, whole, parts[i], &seam);
        zs_piece_free(parts[i]);
    }
    free(seam.slots);
    return done;
}

typedef struct shell {
    zs_span span;
    zs_quadric planes;
    zs_vec3 sum;
    size_t count;
    double volume; // of a small one
    bool weighed, is_small, is_speck;
} shell;

// In tolerances.
static double size_of(const zs_mesher *mesher, const shell *of)
{
    return zs_vec3_length(zs_span_size(&of->span)) / mesher->tolerance;
}

// The tangent planes of a small shell tell how thick its solid really is. A ball's face every way; those at
// the tip of a knife edge do not.
static bool is_speck(const zs_mesher *mesher, const shell *of)
{
    // Rounding in a field can leave a hairline of crumbs whose planes mean little. A ball as wide as the
    // tolerance holds 25 times as much, until it is simplified.
    bool empty = !of->weighed && fabs(of->volume) < 0.02 * pow(mesher->tolerance, 3);
    double planes = zs_quadric_planes(&of->planes);
    if (planes < 1)
        return empty || (!of->weighed && size_of(mesher, of) < 1);
    zs_quadric unused;
    double roundness = 27 * zs_quadric_adjugate(&of->planes, 0, &unused) / (planes * planes * planes);
    double error = zs_quadric_error(&of->planes, zs_vec3_scale(of->sum, 1 / (double)of->count));
    double radius = (roundness < 0.1 ? 0.48 : 0.3) * mesher->tolerance;
    return (empty && roundness < 0.1) || error < planes * radius * radius;
}

bool zs_piece_remove_specks(const zs_mesher *mesher, zs_piece *piece, zs_ivec3s *lost)
{
    uint32_t *numbers = calloc(piece->points.count + 1, sizeof *numbers);
    uint32_t count =
        numbers ? zs_find_shells(piece->faces.items, piece->faces.count, piece->points.count, numbers) : 0;
    shell *shells = numbers ? calloc(count + 1, sizeof *shells) : NULL;
    bool done = shells, found = false;
    for (size_t vertex = 0; done && vertex < piece->points.count; vertex++) {
        shell *of = &shells[numbers[vertex]];
        if (of->count++ == 0)
            of->span = zs_span_empty();
        zs_span_add(&of->span, piece->points.items[vertex]);
        of->weighed |= piece->vertices.items[vertex].weighed;
        of->sum = zs_vec3_add(of->sum, zs_ivec3_real(piece->points.items[vertex]));
        of->planes = zs_quadric_add(&of->planes, &piece->vertices.items[vertex].planes);
    }
    zs_span inner = zs_span_widen(piece->span, -1);
    for (size_t i = 0; done && i < count; i++)
        shells[i].is_small = zs_span_holds(&inner, &shells[i].span) && size_of(mesher, &shells[i]) <= 16;
    for (size_t i = 0; done && i < piece->faces.count; i++) {
        shell *of = &shells[numbers[piece->faces.items[i].at[0]]];
        if (!of->is_small)
            continue;
        zs_triangle face = zs_triangle_of(piece->points.items, piece->faces.items[i]);
        zs_vec3 arm = zs_vec3_sub(zs_ivec3_real(face.corner[0]), zs_ivec3_real(of->span.min));
        of->volume += zs_vec3_dot(arm, zs_triangle_normal(&face)) / 6;
    }
    for (size_t i = 0; done && i < count; i++) {
        shells[i].is_speck = shells[i].is_small && is_speck(mesher, &shells[i]);
        found |= shells[i].is_speck;
        if (shells[i].is_speck)
            done = ZS_PUSH(*lost, zs_ivec3_round(zs_vec3_scale(shells[i].sum, 1 / (double)shells[i].count)));
    }
    for (size_t vertex = 0; done && vertex < piece->points.count; vertex++)
        piece->vertices.items[vertex].weighed = shells[numbers[vertex]].is_small;
    for (size_t i = 0; found && i < piece->faces.count; i++)
        if (shells[numbers[piece->faces.items[i].at[0]]].is_speck)
            piece->faces.items[i].at[0] = ZS_NONE;
    free(numbers);
    free(shells);
    return done && (!found || zs_piece_compact(piece));
}
