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
