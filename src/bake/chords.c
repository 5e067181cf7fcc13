// Lines of every place and direction alike meet a surface evenly by area (the Cauchy-Crofton formula).
// That takes the value's sign alone, so it holds for a field that is no distance.
#include "bake/chords.h"

#include "base/error.h"
#include "surface/settle.h"

enum {
    CHORDS = 256,
    ROOM = 2 * CHORDS,
    SPLITS = 6,
    BARREN_ROUNDS = 1 << 14, // in a row, after which there is no surface to speak of
};

typedef struct stop {
    float at[3], value, gradient[3];
} stop;

typedef struct piece {
    stop ends[2];
} piece;

typedef struct round_of_chords {
    piece pieces[ROOM];
    size_t piece_count;
    zs_walker walkers[ROOM];
    size_t walker_count;
    float points[ROOM][3], readings[ROOM][4];
} round_of_chords;

static double fraction(uint64_t bits, int shift)
{
    return ((double)(bits >> shift & 0xffff) + 0.5) * 0x1p-16;
}

// Such lines enter a cube anywhere on its faces, as light leaves a matt wall.
static void draw_chord(const zs_cover *cover, uint64_t *random, float ends[2][3])
{
    uint64_t bits = zs_random_bits(random), more;
    const zs_cover_cell *cell = &cover->cells.items[(bits >> 32) * cover->cells.count >> 32];
    double u, v;
    do {
        more = zs_random_bits(random);
        u = 2 * fraction(more, 0) - 1;
        v = 2 * fraction(more, 16) - 1;
    } while (u * u + v * v >= 1);
    double start[] = {0, fraction(more, 32), fraction(more, 48)}, way[] = {sqrt(1 - u * u - v * v), u, v};
    double length = 1 / way[0];
    for (int k = 1; k < 3; k++) {
        double to_wall = ((way[k] > 0) - start[k]) / way[k];
        length = ZS_MIN(length, to_wall);
    }
    int face = (int)((bits & UINT32_MAX) * 6 >> 32);
    start[0] = face & 1;
    way[0] *= 1 - 2 * start[0];
    for (int k = 0; k < 3; k++) {
        int axis = (face / 2 + k) % 3;
        double from = cover->lattice.origin[axis] + cover->lattice.step[axis] * (cell->at[axis] + start[k]);
        ends[0][axis] = (float)from;
        ends[1][axis] = (float)(from + cover->lattice.step[axis] * way[k] * length);
    }
}

static stop stop_at(const round_of_chords *round, size_t index)
{
    stop made;
    memcpy(made.at, round->points[index], sizeof made.at);
    made.value = round->readings[index][0];
    memcpy(made.gradient, round->readings[index] + 1, sizeof made.gradient);
    return made;
}

// A wall thinner than the piece may lie where the tangents at its ends meet, if they meet beyond zero.
static bool find_dip(const piece *part, zs_vec3 *dip)
{
    zs_vec3 from = zs_vec3_load(part->ends[0].at), way = zs_vec3_sub(zs_vec3_load(part->ends[1].at), from);
    double side = zs_side(part->ends[0].value), first = fabsf(part->ends[0].value);
    double fall = -side * zs_vec3_dot(zs_vec3_load(part->ends[0].gradient), way),
           rise = side * zs_vec3_dot(zs_vec3_load(part->ends[1].gradient), way);
    if (!(fall > first && rise > fabsf(part->ends[1].value)))
        return false;
    double share = (first + rise - fabsf(part->ends[1].value)) / (fall + rise);
    *dip = zs_vec3_move(from, way, share);
    return first < fall * share;
}

// Keeps a piece with a dip, and sets a walker on one that crosses the surface.
static void sort_piece(round_of_chords *round, const piece *part, float dips[][3])
{
    const stop *ends = part->ends;
    zs_vec3 dip;
    if (zs_side(ends[0].value) != zs_side(ends[1].value)) {
        if (round->walker_count < ROOM)
            round->walkers[round->walker_count++] = (zs_walker){.at = zs_vec3_load(ends[0].at),
                                                                .anchor = zs_vec3_load(ends[1].at),
                                                                .anchor_side = zs_side(ends[1].value)};
    } else if (round->piece_count < CHORDS && find_dip(part, &dip)) {
        zs_vec3_store(dip, dips[round->piece_count]);
        round->pieces[round->piece_count++] = *part;
    }
}

static zs_status read_points(const zs_cover *cover, zs_worker *worker, round_of_chords *round, size_t count,
                             zs_error *error)
{
    return zs_program_run_rows(cover->solid_gradient, worker, (const float *)round->points,
                               (float *)round->readings, count, error);
}

static zs_status find_crossings(const zs_cover *cover, zs_worker *worker, uint64_t *random,
                                round_of_chords *round, zs_error *error)
{
    float dips[CHORDS][3];
    for (size_t i = 0; i < CHORDS; i++)
        draw_chord(cover, random, &round->points[2 * i]);
    ZS_TRY(read_points(cover, worker, round, ROOM, error));
    round->piece_count = round->walker_count = 0;
    for (size_t i = 0; i < CHORDS; i++)
        sort_piece(round, &(piece){{stop_at(round, 2 * i), stop_at(round, 2 * i + 1)}}, dips);

    for (int split = 0; split < SPLITS && round->piece_count > 0; split++) {
        size_t count = round->piece_count;
        piece *whole = memcpy(round->pieces + CHORDS, round->pieces, count * sizeof *whole);
        memcpy(round->points, dips, count * sizeof *dips);
        ZS_TRY(read_points(cover, worker, round, count, error));
        round->piece_count = 0;
        for (size_t i = 0; i < count; i++) {
            sort_piece(round, &(piece){{whole[i].ends[0], stop_at(round, i)}}, dips);
            sort_piece(round, &(piece){{stop_at(round, i), whole[i].ends[1]}}, dips);
        }
    }
    return ZS_OK;
}

static zs_status land(const zs_cover *cover, zs_worker *worker, round_of_chords *round, zs_error *error)
{
    ZS_TRY(zs_settle(cover->solid_gradient, worker, cover->precision, round->walkers, round->walker_count,
                     error));
    if (cover->extent.level == 0)
        return ZS_OK;
    // The chords met a skin around the zeros of a field that has no inside.
    for (size_t i = 0; i < round->walker_count; i++)
        round->walkers[i] =
            (zs_walker){.at = round->walkers[i].at, .reach = zs_box_diagonal(&cover->extent.bounds)};
    return zs_settle(cover->field_gradient, worker, cover->precision, round->walkers, round->walker_count,
                     error);
}

static zs_status sample(const zs_cover *cover, zs_worker *worker, uint64_t random, round_of_chords *round,
                        float points[][3], size_t count, zs_error *error)
{
    zs_pool *pool = zs_context_pool(cover->field->context);
    for (size_t found = 0, barren = 0; found < count; barren++) {
        if (barren == BARREN_ROUNDS || cover->cells.count == 0)
            return zs_fail(error, ZS_BAD_INPUT, "%s: %s has too little surface within the bounds to sample",
                           zs_source_name(cover->field->source), zs_field_entry(cover->field));
        ZS_TRY(zs_pool_poll(pool, NULL, 0, error));
        ZS_TRY(find_crossings(cover, worker, &random, round, error));
        ZS_TRY(land(cover, worker, round, error));
        for (size_t i = 0; i < round->walker_count && found < count; i++) {
            zs_vec3_store(round->walkers[i].at, points[found]);
            if (round->walkers[i].landed && zs_box_holds(&cover->extent.bounds, points[found])) {
                found++;
                barren = 0;
            }
        }
    }
    return ZS_OK;
}

zs_status zs_cover_sample(const zs_cover *cover, zs_worker *worker, uint64_t seed, float points[][3],
                          size_t count, zs_error *error)
{
    round_of_chords *round = malloc(sizeof *round);
    zs_status status =
        round ? sample(cover, worker, seed, round, points, count, error) : zs_fail_memory(error);
    free(round);
    return status;
}
