// A field that ignores z is meshed as a thin slab. That is cut through, and a band of upright faces goes
// between the halves.
#include "mesh/piece.h"
#include "mesh/topology.h"

typedef struct stretch {
    zs_piece *piece;
    int32_t height; // of the cut, on which no vertex lies
    zs_index cuts;
} stretch;

static bool is_above(const stretch *work, uint32_t vertex)
{
    return work->piece->points.items[vertex].at[2] > work->height;
}

// The vertex at which an edge is cut, on the side of its start. Its twin on the other side is `other`.
static bool cut_edge(stretch *work, uint32_t start, uint32_t end, uint32_t *own, uint32_t *other)
{
    zs_piece *piece = work->piece;
    uint32_t fresh = (uint32_t)piece->points.count;
    uint32_t lower =
        zs_index_add(&work->cuts, (uint64_t)ZS_MIN(start, end) << 32 | ZS_MAX(start, end), fresh);
    *own = lower + is_above(work, start);
    *other = lower + !is_above(work, start);
    if (lower != fresh)
        return lower != ZS_NONE;
    zs_vec3 from = zs_ivec3_real(piece->points.items[start]);
    zs_vec3 along = zs_vec3_sub(zs_ivec3_real(piece->points.items[end]), from);
    zs_ivec3 point = zs_ivec3_round(zs_vec3_move(from, along, (work->height - from.z) / along.z));
    for (int side = 0; side < 2; side++) {
        point.at[2] = work->height + side; // so that the upper one rises with its half
        piece->points.items[piece->points.count++] = point;
        piece->vertices.items[piece->vertices.count++] =
            (zs_vertex){.anchor = point, .least_volume = piece->vertices.items[start].least_volume};
    }
    return true;
}

static bool cut_face(stretch *work, size_t face)
{
    zs_piece *piece = work->piece;
    const uint32_t *at = piece->faces.items[face].at;
    bool above[3] = {is_above(work, at[0]), is_above(work, at[1]), is_above(work, at[2])};
    if (above[0] == above[1] && above[1] == above[2])
        return true;
    int k = above[1] == above[2] ? 0 : above[0] == above[2] ? 1 : 2;
    uint32_t lone = at[k], next = at[(k + 1) % 3], last = at[(k + 2) % 3], near[2], far[2];
    if (!zs_piece_reserve(piece, piece->points.count + 4, piece->faces.count + 4) ||
        !cut_edge(work, lone, next, &near[0], &far[0]) || !cut_edge(work, lone, last, &near[1], &far[1]))
        return false;
    const zs_face added[] = {{{far[0], next, last}},
                             {{far[0], last, far[1]}},
                             {{near[0], far[0], far[1]}},
                             {{near[0], far[1], near[1]}}};
    piece->faces.items[face] = (zs_face){{lone, near[0], near[1]}};
    piece->witnesses.items[face].present = false;
    for (size_t i = 0; i < ZS_COUNT(added); i++) {
        piece->faces.items[piece->faces.count++] = added[i];
        piece->witnesses.items[piece->witnesses.count++] = (zs_witness){0};
    }
    return true;
}

static void lift(zs_piece *piece, int32_t height, int32_t below, int32_t above)
{
    zs_span span = zs_piece_extent(piece);
    float taller = (float)(1 + (above - below) / zs_span_size(&span).z);
    for (size_t i = 0; i < piece->faces.count; i++)
        piece->witnesses.items[i].at.at[2] +=
            piece->points.items[piece->faces.items[i].at[0]].at[2] > height ? above : below;
    for (size_t i = 0; i < piece->points.count; i++) {
        zs_vertex *vertex = &piece->vertices.items[i];
        int32_t rise = piece->points.items[i].at[2] > height ? above : below;
        piece->points.items[i].at[2] += rise;
        vertex->anchor.at[2] += rise;
        zs_quadric_move(&vertex->planes, zs_vec3_make(0, 0, rise));
        vertex->least_volume *= taller;
        zs_vertex_reopen(vertex);
    }
}

static int compare_heights(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

// In the widest gap between vertices near the middle, so that no cut edge is short. False when memory runs
// out.
static bool choose_height(const zs_piece *piece, double share, int32_t *height)
{
    zs_span span = zs_piece_extent(piece);
    int32_t quarter = (span.max.at[2] - span.min.at[2]) / 4, low = span.min.at[2] + quarter,
            high = span.max.at[2] - quarter;
    int32_t *heights = malloc(piece->points.count * sizeof *heights), widest = -1;
    if (!heights)
        return false;
    for (size_t i = 0; i < piece->points.count; i++)
        heights[i] = ZS_MIN(ZS_MAX(piece->points.items[i].at[2], low), high);
    qsort(heights, piece->points.count, sizeof *heights, compare_heights);
    for (size_t i = 1; i < piece->points.count; i++)
        if (heights[i] - heights[i - 1] > widest) {
            widest = heights[i] - heights[i - 1];
            *height = heights[i - 1] + (int32_t)(share * widest);
        }
    free(heights);
    return true;
}

bool zs_piece_stretch(zs_piece *piece, double share, int32_t below, int32_t above)
{
    stretch work = {.piece = piece};
    bool done = choose_height(piece, share, &work.height);
    for (size_t face = 0, count = piece->faces.count; done && face < count; face++)
        done = cut_face(&work, face);
    free(work.cuts.slots);
    if (done)
        lift(piece, work.height, below, above);
    piece->span = zs_span_widen((zs_span){0}, ZS_GRID_LIMIT);
    return done;
}
