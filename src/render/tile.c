#include "render/tile.h"

#include "base/error.h"
#include "base/memory.h"
#include "render/cells.h"

enum {
    SAMPLES = ZS_COLUMN + 1, // along a ray in a cell, with both ends
    PACKETS = 16,            // in one run of the program
    NO_HIT = 7,
    HIT_BITS = 3,
};

zs_tile *zs_tile_create(int samples)
{
    // The odd length keeps the arrays out of one another's cache sets.
    const size_t capacity = (size_t)ZS_TILE * ZS_TILE * (size_t)samples + (size_t)5 * ZS_PACKET;
    const size_t header = (sizeof(zs_tile) + 63) / 64 * 64;
    enum { ARRAYS = 13 };
    zs_tile *tile = zs_allocate_aligned(header + ARRAYS * capacity * sizeof(float), 1);
    if (!tile)
        return NULL;
    *tile = (zs_tile){0};
    float **floats[] = {&tile->u,           &tile->v,           &tile->depth,       &tile->gradient[0],
                        &tile->gradient[1], &tile->gradient[2], &tile->outer_depth, &tile->inner_depth,
                        &tile->outer_value, &tile->inner_value};
    float *next = (float *)tile + header / sizeof(float);
    for (size_t i = 0; i < ZS_COUNT(floats); i++, next += capacity)
        *floats[i] = next;
    tile->cliffs = (uint32_t *)next;
    tile->pending = tile->cliffs + capacity;
    tile->going = (uint16_t *)(tile->pending + capacity);
    return tile;
}

typedef struct tracer {
    zs_tile *tile;
    zs_worker *worker;
    // For each block of 16 pixels a side, a bit for each of its columns in which a ray is still going.
    uint16_t busy_columns[16];
} tracer;

// The samples of some packets over one cell's depth.
typedef struct batch {
    _Alignas(64) float points[3][PACKETS * SAMPLES * ZS_PACKET], values[PACKETS * SAMPLES * ZS_PACKET];
    _Alignas(64) int32_t findings[PACKETS][ZS_PACKET];
    uint32_t packets[PACKETS], notable[PACKETS];
    size_t count;
} batch;

static inline __attribute__((always_inline)) void place(const zs_tile *tile, const float *restrict depths,
                                                        int samples, batch *restrict out)
{
    const zs_rays rays = *tile->rays;
    for (size_t n = 0; n < out->count; n++) {
        const size_t first = (size_t)out->packets[n] * ZS_PACKET;
        const float *restrict u = tile->u + first, *restrict v = tile->v + first;
        for (int axis = 0; axis < 3; axis++) {
            float *restrict points = out->points[axis] + n * (size_t)samples * ZS_PACKET;
#pragma GCC unroll 1
            for (int i = 0; i < ZS_PACKET; i++) {
                zs_ray_axis ray = zs_rays_axis(&rays, axis, u[i], v[i]);
                for (int k = 0; k < samples; k++)
                    points[k * ZS_PACKET + i] = ray.origin + depths[k] * ray.direction;
            }
        }
    }
}

ZS_VECTORIZED static void place_samples(const zs_tile *tile, const float *depths, int samples, batch *out)
{
    if (samples == SAMPLES)
        place(tile, depths, SAMPLES, out);
    else
        place(tile, depths, 1, out);
}

// Takes one sample on each ray, or all of a cell's.
static zs_status take_samples(const tracer *t, zs_program *program, const float *depths, int samples,
                              batch *out, zs_error *error)
{
    place_samples(t->tile, depths, samples, out);
    return zs_program_run(program, t->worker,
                          (const float *[]){out->points[0], out->points[1], out->points[2]},
                          (float *[]){out->values}, out->count * (size_t)samples * ZS_PACKET, error);
}

// A ray that is in the solid just behind the front of the box has its hit and its normal from that one
// sample. Leaves the packets that have other rays.
static zs_status meet_cap(const tracer *t, zs_program *program, batch *samples, zs_error *error)
{
    zs_tile *tile = t->tile;
    const float front = tile->rays->step / 2, behind = front + tile->rays->step / 64;
    ZS_TRY(take_samples(t, program, &behind, 1, samples, error));
    size_t kept = 0;
    for (size_t n = 0; n < samples->count; n++) {
        const uint32_t packet = samples->packets[n];
        for (uint32_t lane = 0, ray = packet * ZS_PACKET; lane < ZS_PACKET; lane++, ray++) {
            if (!(samples->values[n * ZS_PACKET + lane] < 0))
                continue;
            tile->going[packet] &= (uint16_t) ~(1u << lane);
            tile->depth[ray] = front;
            for (int axis = 0; axis < 3; axis++)
                tile->gradient[axis][ray] = -tile->rays->direction[axis];
        }
        samples->packets[kept] = packet;
        kept += tile->going[packet] != 0;
    }
    samples->count = kept;
    return ZS_OK;
}

// How much a ray's values change over the step next to that from sample k.
static inline float fall_beside(const float *values, int k)
{
    return k ? values[(k - 1) * ZS_PACKET] - values[k * ZS_PACKET]
             : values[2 * ZS_PACKET] - values[ZS_PACKET];
}

// A ray's finding is its first sample inside, and above that its deepest dip. In a dip, two neighbouring
// values add up to less than the field falls over one step, so a wall thinner than a step may stand between
// them.
ZS_VECTORIZED static void scan_samples(batch *restrict in)
{
    for (size_t n = 0; n < in->count; n++) {
        const float *values = in->values + n * SAMPLES * ZS_PACKET;
        uint32_t notable = 0;
#pragma GCC unroll 1
        for (int i = 0; i < ZS_PACKET; i++) {
            int32_t hit = values[(SAMPLES - 1) * ZS_PACKET + i] < 0 ? SAMPLES - 1 : NO_HIT, dip = NO_HIT;
            float deepest = INFINITY;
            for (int k = SAMPLES - 2; k >= 0; k--) {
                float here = values[k * ZS_PACKET + i], next = values[(k + 1) * ZS_PACKET + i];
                bool deeper = (here + next < 1.05f * fall_beside(values + i, k)) & (here + next < deepest) &
                              (next >= 0);
                dip = deeper ? k : dip;
                deepest = deeper ? here + next : deepest;
                hit = here < 0 ? k : hit;
            }
            int32_t finding = hit | (dip + 1 < hit ? dip : NO_HIT) << HIT_BITS;
            in->findings[n][i] = finding;
            notable |= (uint32_t)(finding != (NO_HIT | NO_HIT << HIT_BITS)) << i;
        }
        in->notable[n] = notable;
    }
}

static inline void note_hit(zs_tile *tile, uint32_t ray, float outer_depth, float inner_depth,
                            float outer_value, float inner_value)
{
    uint16_t *going = &tile->going[ray / ZS_PACKET], bit = (uint16_t)(1u << ray % ZS_PACKET);
    tile->pending[tile->pending_count] = ray;
    tile->pending_count += (*going & bit) != 0;
    *going &= (uint16_t)~bit;
    tile->outer_depth[ray] = outer_depth;
    tile->inner_depth[ray] = inner_depth;
    tile->outer_value[ray] = outer_value;
    tile->inner_value[ray] = inner_value;
}

typedef struct dips {
    float points[3][PACKETS * ZS_PACKET], values[PACKETS * ZS_PACKET];
    struct dip {
        uint32_t ray;
        float outer_depth, depth, outer_value;
    } items[PACKETS * ZS_PACKET];
    size_t count;
} dips;

static zs_status probe_dips(const tracer *t, zs_program *program, dips *found, zs_error *error)
{
    zs_tile *tile = t->tile;
    for (size_t i = 0; i < found->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const struct dip *dip = &found->items[i];
            zs_ray_axis ray = zs_rays_axis(tile->rays, axis, tile->u[dip->ray], tile->v[dip->ray]);
            found->points[axis][i] = ray.origin + dip->depth * ray.direction;
        }
    ZS_TRY(zs_program_run(program, t->worker,
                          (const float *[]){found->points[0], found->points[1], found->points[2]},
                          (float *[]){found->values}, found->count, error));
    for (size_t i = 0; i < found->count; i++)
        if (found->values[i] < 0)
            note_hit(tile, found->items[i].ray, found->items[i].outer_depth, found->items[i].depth,
                     found->items[i].outer_value, found->values[i]);
    return ZS_OK;
}

static zs_status sample_batch(const tracer *t, zs_program *program, int step, batch *samples, zs_error *error)
{
    zs_tile *tile = t->tile;
    const float *depths = tile->depths + step;
    if (step == 0 && tile->faces_cap)
        ZS_TRY(meet_cap(t, program, samples, error));
    ZS_TRY(take_samples(t, program, depths, SAMPLES, samples, error));
    scan_samples(samples);
    dips found;
    found.count = 0;
    for (size_t n = 0; n < samples->count; n++)
        for (uint32_t lanes = samples->notable[n] & tile->going[samples->packets[n]]; lanes;
             lanes &= lanes - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(lanes), ray = samples->packets[n] * ZS_PACKET + lane;
            const float *values = samples->values + n * SAMPLES * ZS_PACKET + lane;
            int hit = samples->findings[n][lane] & NO_HIT, dip = samples->findings[n][lane] >> HIT_BITS;
            // Only a ray that starts in the solid hits at its first sample.
            int before = ZS_MAX(hit - 1, 0);
            if (hit != NO_HIT)
                note_hit(tile, ray, depths[before], depths[hit], values[before * ZS_PACKET],
                         values[hit * ZS_PACKET]);
            if (dip == NO_HIT)
                continue;
            float outer = values[dip * ZS_PACKET],
                  share = 0.5f + 0.5f * (outer - values[(dip + 1) * ZS_PACKET]) / fall_beside(values, dip);
            share = share > 0 ? ZS_MIN(share, 1) : 0;
            found.items[found.count++] =
                (struct dip){ray, depths[dip], depths[dip] + (depths[dip + 1] - depths[dip]) * share, outer};
        }
    samples->count = 0;
    return found.count ? probe_dips(t, program, &found, error) : ZS_OK;
}

static uint32_t busy_among(const zs_tile *tile, int block, uint32_t columns)
{
    uint32_t busy = 0;
    for (; columns; columns &= columns - 1) {
        const uint16_t *first = &tile->first_packet[block * 16 + __builtin_ctz(columns)];
        for (uint32_t packet = first[0]; packet < first[1]; packet++)
            busy |= tile->going[packet] ? columns & -columns : 0;
    }
    return busy;
}

static zs_status sample_layer(tracer *t, zs_program *program, int block, uint32_t columns, int step,
                              zs_error *error)
{
    const zs_tile *tile = t->tile;
    batch samples;
    samples.count = 0;
    for (uint32_t left = columns; left; left &= left - 1) {
        const uint16_t *first = &tile->first_packet[block * 16 + __builtin_ctz(left)];
        for (uint32_t packet = first[0]; packet < first[1]; packet++) {
            samples.packets[samples.count] = packet;
            samples.count += tile->going[packet] != 0;
            if (samples.count == PACKETS)
                ZS_TRY(sample_batch(t, program, step, &samples, error));
        }
    }
    if (samples.count)
        ZS_TRY(sample_batch(t, program, step, &samples, error));
    t->busy_columns[block] &= (uint16_t)(~columns | busy_among(tile, block, columns));
    return ZS_OK;
}

static zs_status trace_block(tracer *t, zs_program *program, int block, int step, zs_error *error)
{
    const zs_tile *tile = t->tile;
    zs_cells cells = {
        tile->x + block % 4 * 16, tile->y + block / 4 * 16, step, ZS_COLUMN, ZS_COLUMN, false, tile->inset};
    zs_verdict verdict;
    uint64_t open;
    ZS_TRY(zs_cells_bound(&cells, tile->rays, tile->depths, program, t->worker, ZS_KEEP_NOTHING, &verdict,
                          &open, error));
    for (; open; open >>= 16, step += ZS_COLUMN)
        if (open & t->busy_columns[block])
            ZS_TRY(sample_layer(t, program, block, (uint32_t)open & t->busy_columns[block], step, error));
    return ZS_OK;
}

static bool is_busy(const tracer *t)
{
    uint32_t busy = 0;
    for (size_t block = 0; block < ZS_COUNT(t->busy_columns); block++)
        busy |= t->busy_columns[block];
    return busy;
}

static zs_status trace_cube(void *user, zs_program *program, int step, bool *go_on, zs_error *error)
{
    tracer *t = user;
    zs_tile *tile = t->tile;
    zs_cells cells = {tile->x, tile->y, step, 16, 16, false, tile->inset};
    zs_verdict verdict;
    uint64_t open;
    ZS_TRY(zs_cells_bound(&cells, tile->rays, tile->depths, program, t->worker, ZS_KEEP_SIGN, &verdict, &open,
                          error));
    zs_status status = ZS_OK;
    for (; open && status == ZS_OK; open &= open - 1) {
        int cell = __builtin_ctzll(open);
        if (!t->busy_columns[cell % 16])
            continue;
        size_t earlier_hits = tile->pending_count;
        zs_program *pruned = NULL;
        status = zs_verdict_prune(&verdict, t->worker, open & -open, &pruned, error);
        if (status == ZS_OK)
            status = trace_block(t, pruned, cell % 16, step + cell / 16 * 16, error);
        // A much shorter program is worth a run of its own; otherwise hits wait and go in bulk.
        if (status == ZS_OK &&
            zs_program_function(pruned)->count * 2 + 16 < zs_program_function(program)->count)
            status = zs_tile_settle(tile, earlier_hits, pruned, t->worker, error);
        zs_program_release(pruned);
    }
    zs_verdict_release(&verdict, t->worker);
    *go_on = is_busy(t);
    return status == ZS_OK ? zs_tile_settle(tile, 0, program, t->worker, error) : status;
}

zs_status zs_tile_trace(zs_tile *tile, zs_program *solid, zs_worker *worker, zs_error *error)
{
    tracer t = {.tile = tile, .worker = worker};
    for (int block = 0; block < 16; block++)
        t.busy_columns[block] = (uint16_t)busy_among(tile, block, UINT16_MAX);
    tile->pending_count = tile->cliff_count = 0;
    zs_cells cubes = {tile->x, tile->y, 0, ZS_TILE, ZS_TILE, true, tile->inset};
    return zs_cells_visit(cubes, tile->rays, tile->depths, solid, worker, ZS_KEEP_SIGN, trace_cube, &t,
                          error);
}
