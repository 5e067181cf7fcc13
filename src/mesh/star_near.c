// Whether a star and the surface are within the tolerance of each other.
#include "mesh/spots.h"
#include "mesh/star.h"

#define WITNESS_LIMIT 0.95f

#define CREASE 0.94 // the cosine between two faces
enum { MAX_SPOKE_SPOTS = 64, LANES = 16 };

typedef struct vector {
    float x, y, z;
} vector;

static inline float dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector moved(vector from, vector along, float distance)
{
    return (vector){from.x + along.x * distance, from.y + along.y * distance, from.z + along.z * distance};
}

// Whether a point is to the left of an edge, seen from above.
static inline int32_t is_left(vector point, vector edge, vector up)
{
    return dot(up, (vector){edge.y * point.z - edge.z * point.y, edge.z * point.x - edge.x * point.z,
                            edge.x * point.y - edge.y * point.x}) >= 0;
}

// Squared distances order as their bits do, and integers vectorise.
static inline int32_t gap_to_edge(vector point, vector edge)
{
    int32_t share = (int32_t)zs_float_bits(dot(point, edge) / dot(edge, edge)),
            one = (int32_t)zs_float_bits(1);
    vector gap = moved(point, edge, -zs_bits_float((uint32_t)ZS_MIN(ZS_MAX(share, 0), one)));
    return (int32_t)zs_float_bits(dot(gap, gap));
}

// A star in columns, from its centre. Zeros fill the last vector.
typedef struct columns {
    _Alignas(64) float spokes[3][ZS_MAX_VALENCE + LANES], normals[3][ZS_MAX_VALENCE];
    int count;
} columns;

// The squared distance from a point to the star, with the nearest face in its lowest bits.
enum { FACE_BITS = 63 };
ZS_VECTORIZED static int32_t find_nearest(const columns *star, vector point)
{
    int32_t least = INT32_MAX;
    for (int i = 0; i < (star->count + LANES - 1) / LANES * LANES; i++) {
        vector from = {star->spokes[0][i], star->spokes[1][i], star->spokes[2][i]};
        vector to = {star->spokes[0][i + 1], star->spokes[1][i + 1], star->spokes[2][i + 1]};
        vector up = {star->normals[0][i], star->normals[1][i], star->normals[2][i]};
        vector rim = moved(to, from, -1), offset = moved(point, from, -1);
        int32_t over = is_left(point, from, up) & is_left(offset, rim, up) & (is_left(point, to, up) ^ 1);
        int32_t height = (int32_t)zs_float_bits(dot(point, up) * dot(point, up)) | ((over - 1) & INT32_MAX);
        int32_t spoke = gap_to_edge(point, from), outer = gap_to_edge(offset, rim),
                edge = ZS_MIN(spoke, outer);
        int32_t gap = ((ZS_MIN(edge, height) & ~FACE_BITS) | i | -(i >= star->count)) & INT32_MAX;
        least = ZS_MIN(least, gap);
    }
    return least;
}

static void fill_columns(const zs_star *star, columns *made)
{
    made->count = star->count;
    for (int axis = 0; axis < 3; axis++) {
        int last = (star->count - 1) / LANES * LANES;
        memset(made->spokes[axis] + last + 1, 0, LANES * sizeof(float));
        memset(made->normals[axis] + last, 0, LANES * sizeof(float));
        made->spokes[axis][star->count] = (float)star->spokes[0].at[axis];
    }
    for (int i = 0; i < star->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            made->spokes[axis][i] = (float)star->spokes[i].at[axis];
            made->normals[axis][i] = (float)star->normals[i].at[axis];
        }
}

bool zs_star_keeps_witnesses(const zs_editor *editor, zs_star *star)
{
    const zs_piece *piece = editor->piece;
    columns faces;
    fill_columns(star, &faces);
    float tolerance = (float)editor->sensor->mesher->tolerance, squared = tolerance * tolerance;
    float furthest[FACE_BITS + 1] = {0};
    zs_ivec3 points[ZS_MAX_VALENCE + 5];
    int count = 0;
    if (!star->trims)
        points[count++] = piece->vertices.items[star->gone].anchor;
    if (star->changed == star->count)
        points[count++] = piece->vertices.items[star->kept].anchor;
    for (int i = -2; i < star->count; i++) {
        zs_witness witness = piece->witnesses.items[(i < 0 ? star->dying[i + 2] : star->corners[i]) / 3];
        points[count] = witness.at;
        count += (i < star->changed) & witness.present;
        if (i >= 0) {
            witness.present &= i >= star->changed;
            star->witnesses[i] = witness;
            furthest[i] = squared * (witness.present ? 0.5f * 0.5f : 0.2f * 0.2f);
        }
    }
    for (int i = 0; i < count; i++) {
        const int32_t *at = points[i].at, *center = star->center.at;
        int32_t nearest =
            find_nearest(&faces, (vector){(float)(at[0] - center[0]), (float)(at[1] - center[1]),
                                          (float)(at[2] - center[2])});
        float gap = zs_bits_float((uint32_t)nearest);
        if (!(gap <= WITNESS_LIMIT * WITNESS_LIMIT * squared))
            return false;
        if (gap > furthest[nearest & FACE_BITS]) {
            furthest[nearest & FACE_BITS] = gap;
            star->witnesses[nearest & FACE_BITS] = (zs_witness){points[i], true};
        }
    }
    return true;
}

// Trimming joins points of the surface. No point of a small face is far from all three.
static bool is_tiny(const zs_editor *editor, const zs_star *star)
{
    double longest = 1.6 * editor->sensor->mesher->tolerance;
    bool tiny = star->trims && star->changed == star->from_gone;
    for (int i = 0; i <= star->changed && tiny; i++)
        tiny = zs_vec3_square(star->spokes[i]) < longest * longest;
    return tiny;
}

static bool passes_few_samples(const zs_editor *editor, zs_star *star)
{
    double tolerance = editor->sensor->mesher->tolerance;
    zs_vec3 center = zs_ivec3_real(star->center), outward = {0};
    zs_spot spots[4 * ZS_MAX_VALENCE + 1];
    size_t count = 0;
    for (int i = 0, before = star->count - 1; i < star->count; before = i++) {
        zs_vec3 spoke = star->spokes[i], normal = zs_vec3_add(star->normals[before], star->normals[i]);
        outward = zs_vec3_add(outward, normal);
        if (i >= star->changed)
            continue;
        zs_vec3 middle = zs_vec3_move(center, zs_vec3_add(spoke, star->spokes[i + 1]), 1 / 3.0);
        zs_spot_set(&spots[count++], middle, star->normals[i])->in_face = !zs_star_is_rim(editor, star, i);
        normal = zs_vec3_normalize(normal);
        int parts = zs_vec3_square(spoke) > 12 * 12 * tolerance * tolerance ? 4 : 2;
        for (int k = 1; k < parts; k++)
            zs_spot_set(&spots[count++], zs_vec3_move(center, spoke, (double)k / parts), normal);
    }

    if (star->changed == star->count)
        zs_spot_set(&spots[count++], center, zs_vec3_normalize(outward));
    float height;
    if (!zs_sensor_plainly_near(editor->sensor, spots, count, ZS_SPOT_LIMIT * tolerance, &height))
        return false;
    if (star->changed == star->count)
        star->anchor = zs_ivec3_round(zs_vec3_move(center, zs_vec3_normalize(outward), -height));
    return true;
}

// The first mesh was fine here, and so the surface has detail that the star no longer shows.
static bool is_rough(const zs_editor *editor, const zs_star *star)
{
    const zs_vertex *vertices = editor->piece->vertices.items;
    double planes = zs_quadric_planes(&vertices[star->kept].planes), reach = 0;
    planes += star->gone == star->kept ? 0 : zs_quadric_planes(&vertices[star->gone].planes);
    for (int i = 0; i < star->count; i++)
        reach += zs_vec3_square(star->spokes[i]) / star->count;
    double pitch = 8 * editor->sensor->mesher->tolerance;
    return planes > 16 && planes * pitch * pitch > reach;
}

// A few samples serve on a smooth sheet. Beside a crease, a face can cut across a notch between them.
static bool stays_near_throughout(const zs_editor *editor, const zs_star *star)
{
    double tolerance = editor->sensor->mesher->tolerance;
    bool creased = star->turns;
    for (int i = 0, before = star->count - 1; i < star->count; before = i++)
        creased |= zs_vec3_dot(star->normals[before], star->normals[i]) < CREASE;
    creased = creased || is_rough(editor, star);
    double widest = (creased ? 4 : 12) * tolerance, small = (creased ? 3 : 40) * tolerance;
    zs_spot spots[ZS_MAX_SPOTS];
    size_t count = 0;
    for (int i = 0, before = star->count - 1; i < star->changed; before = i++) {
        double squared = ZS_MAX(zs_vec3_square(star->spokes[i]), zs_vec3_square(star->spokes[i + 1]));
        if (squared < small * small)
            continue;
        if (count + ZS_FACE_SPOTS + MAX_SPOKE_SPOTS > ZS_MAX_SPOTS) {
            if (!zs_sensor_plainly_near(editor->sensor, spots, count, ZS_SPOT_LIMIT * tolerance, NULL))
                return false;
            count = 0;
        }
        double spacing = ZS_MIN(ZS_MAX(sqrt(squared) / 4, 1.3 * tolerance), widest);
        zs_triangle triangle = zs_star_triangle(editor, star, i);
        count += zs_spread_spots(&triangle, spacing, spots + count);
        zs_vec3 normal = zs_vec3_normalize(zs_vec3_add(star->normals[before], star->normals[i]));
        int parts =
            (int)ZS_MIN((creased ? 2 : 1) * zs_vec3_length(star->spokes[i]) / spacing + 1, MAX_SPOKE_SPOTS);
        for (int k = 0; k < parts; k++)
            zs_spot_set(&spots[count++],
                        zs_vec3_move(zs_ivec3_real(star->center), star->spokes[i], (k + 0.5) / parts),
                        normal);
    }
    return !count || zs_sensor_plainly_near(editor->sensor, spots, count, ZS_SPOT_LIMIT * tolerance, NULL);
}

bool zs_star_stays_near(const zs_editor *editor, zs_star *star)
{
    return (is_tiny(editor, star) || passes_few_samples(editor, star)) && stays_near_throughout(editor, star);
}
