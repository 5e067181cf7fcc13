#include "mesh/evidence.h"

#include "mesh/affine.h"
#include "mesh/cavity.h"

#include <float.h>

#define FOR_EACH_BIT(name, mask)                                                                             \
    for (uint64_t name##_left = (mask); name##_left; name##_left &= name##_left - 1)                         \
        for (int(name) = __builtin_ctzll(name##_left), name##_once = 1; name##_once; name##_once = 0)

enum {
    SMALLEST_SMOOTH = ZS_BRICK / 2, // a sheet that needs smaller cells is cheaper to sample
    CROWDED = 44, // one sheet meets fewer of 64 parts, so tighter bounds should repay their cost
};

static int place(int index, int axis)
{
    return index >> 2 * axis & 3;
}

static zs_cell part_of(zs_cell cell, int index)
{
    cell.size /= 4;
    for (int axis = 0; axis < 3; axis++)
        cell.origin[axis] += place(index, axis) * cell.size;
    return cell;
}

// How far the gradient can stray within the boxes, as a share of its length.
static double spread_of(const zs_slopes *slopes, uint64_t boxes)
{
    zs_vec3 middle, radius;
    for (int axis = 0; axis < 3; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        FOR_EACH_BIT (box, boxes) {
            low = ZS_MIN(low, slopes->low[axis][box]);
            high = ZS_MAX(high, slopes->high[axis][box]);
        }
        middle.at[axis] = ((double)high + low) / 2;
        radius.at[axis] = ((double)high - low) / 2;
    }
    return zs_vec3_length(radius) / zs_vec3_length(middle);
}

// No point of the sheet is further than 0.35 of the cell from a sample, so no hill between samples is higher
// than the tolerance.
static bool is_gentle(double spread, int32_t size)
{
    return spread * 0.35 * size <= ZS_SAMPLE_PITCH;
}

// The parts of a cell, and which of them are still in doubt.
typedef struct division {
    zs_cell cell;
    uint64_t open, inside;
    uint64_t flat;   // open, but known to hold no more than one gentle sheet
    uint64_t carved; // the wall of the cavity may pass
} division;

// Bounds for a long program take long to make, so the chunks of a region share them.
static zs_program *program_to_bound(const zs_sensor *sensor, const zs_evidence *evidence)
{
    return zs_program_function(sensor->program)->count < ZS_SHORT_PROGRAM ? sensor->program
                                                                          : evidence->region;
}

// Returns half the side of a part.
static float find_middles(const zs_mesher *mesher, zs_cell cell, float middles[3][ZS_BATCH])
{
    zs_ivec3 origin = zs_mesher_point(mesher, cell.origin);
    int32_t half = cell.size / 8 * mesher->step;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < ZS_BATCH; i++)
            middles[axis][i] = (float)(origin.at[axis] + (2 * place(i, axis) + 1) * half);
    return (float)half;
}

static void decide_affinely(zs_sensor *sensor, zs_evidence *evidence, division *parts)
{
    zs_program *bounds = NULL;
    if (sensor->status == ZS_OK && __builtin_popcountll(parts->open) >= CROWDED)
        sensor->status = zs_derive(&evidence->affine_programs, zs_function_affine,
                                   program_to_bound(sensor, evidence), &bounds, sensor->error);
    if (!bounds)
        return;
    float in[ZS_AFFINE_INPUTS][ZS_BATCH], out[ZS_AFFINE_OUTPUTS][ZS_BATCH];
    float half = find_middles(sensor->mesher, parts->cell, in),
          rounding = (float)sensor->mesher->step / 16 + 4;
    for (int i = 0; i < ZS_BATCH; i++) {
        in[3][i] = half;
        in[4][i] = rounding;
    }
    sensor->status =
        zs_program_run(bounds, sensor->worker, (const float *[]){in[0], in[1], in[2], in[3], in[4]},
                       (float *[]){out[0], out[1], out[2]}, ZS_BATCH, sensor->error);
    FOR_EACH_BIT (i, sensor->status == ZS_OK ? parts->open : 0) {
        uint64_t bit = 1ull << i;
        parts->inside |= out[ZS_AFFINE_HIGH][i] < 0 ? bit : 0;
        if (out[ZS_AFFINE_HIGH][i] < 0 || out[ZS_AFFINE_LOW][i] > 0)
            parts->open &= ~bit;
        else if (2 * half * out[ZS_AFFINE_THICKNESS][i] <= sensor->mesher->tolerance)
            parts->flat |= bit;
    }
}

uint64_t zs_evidence_narrow(zs_sensor *sensor, zs_evidence *evidence, zs_cell region, uint64_t undecided)
{
    division chunks = {.cell = region, .open = undecided};
    decide_affinely(sensor, evidence, &chunks);
    return chunks.open;
}

void zs_evidence_free(zs_evidence *evidence)
{
    zs_derived_cache_free(&evidence->slope_programs);
    zs_derived_cache_free(&evidence->affine_programs);
}

// Decides more parts by the mean value theorem, which is tight where plain intervals are not.
static void decide_by_slopes(zs_sensor *sensor, zs_evidence *evidence, division *parts)
{
    const zs_mesher *mesher = sensor->mesher;
    zs_program *program = program_to_bound(sensor, evidence);
    zs_slopes *slopes = &evidence->slopes;
    zs_boxes boxes;
    float middles[3][ZS_BATCH], values[ZS_BATCH], half = find_middles(mesher, parts->cell, middles);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < ZS_BATCH; i++) {
            boxes.min[axis][i] = middles[axis][i] - half;
            boxes.max[axis][i] = middles[axis][i] + half;
        }
    sensor->status =
        zs_slopes_bound(&evidence->slope_programs, program, sensor->worker, &boxes, slopes, sensor->error);
    if (sensor->status == ZS_OK && slopes->steady & parts->open)
        sensor->status =
            zs_program_run(program, sensor->worker, (const float *[]){middles[0], middles[1], middles[2]},
                           (float *[]){values}, ZS_BATCH, sensor->error);
    if (sensor->status != ZS_OK)
        return;
    // Half a step more covers the rounding of the values.
    float reach = half + (float)mesher->step / 2;
    FOR_EACH_BIT (i, slopes->steady & parts->open) {
        float steepest = 0;
        for (int axis = 0; axis < 3; axis++)
            steepest += ZS_MAX(-slopes->low[axis][i], slopes->high[axis][i]);
        if (fabsf(values[i]) > steepest * reach) {
            parts->open &= ~(1ull << i);
            parts->inside |= (uint64_t)(values[i] < 0) << i;
        }
    }
}

static void carve(const zs_mesher *mesher, division *parts)
{
    if (!mesher->cavity)
        return;
    FOR_EACH_BIT (i, parts->open | parts->inside) {
        uint64_t bit = 1ull << i;
        zs_cavity_part part =
            zs_cavity_within(mesher->cavity, zs_mesher_span(mesher, part_of(parts->cell, i)));
        if (part == ZS_CAVITY_NONE)
            continue;
        parts->carved |= bit;
        parts->flat =
            part == ZS_CAVITY_LINING && !(parts->open & bit) ? parts->flat | bit : parts->flat & ~bit;
        parts->open = part == ZS_CAVITY_ALL ? parts->open & ~bit : parts->open | bit;
        parts->inside &= ~bit;
    }
}

ZS_VECTORIZED static void sample_blocks(zs_sensor *sensor, const division *blocks, uint64_t signs[ZS_BATCH],
                                        zs_seeker *seeker)
{
    float offsets[3][ZS_BATCH];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < ZS_BATCH; i++)
            offsets[axis][i] = (float)(place(i, axis) * ZS_SAMPLE_PITCH * sensor->mesher->step);
    for (int i = 0; i < ZS_BATCH; i++)
        signs[i] = -(blocks->inside >> i & 1);
    zs_samples samples;
    for (uint64_t left = blocks->open; left;) {
        int batch[ZS_SENSOR_SIZE / ZS_BATCH];
        size_t count = 0;
        for (; left && count < ZS_COUNT(batch); left &= left - 1, count++) {
            batch[count] = __builtin_ctzll(left);
            zs_ivec3 origin = zs_mesher_point(sensor->mesher, part_of(blocks->cell, batch[count]).origin);
            for (int axis = 0; axis < 3; axis++)
                for (size_t i = 0; i < ZS_BATCH; i++)
                    samples.at[axis][count * ZS_BATCH + i] = (float)origin.at[axis] + offsets[axis][i];
        }
        samples.count = count * ZS_BATCH;
        zs_sensor_values(sensor, &samples);
        for (size_t k = 0; k < count; k++) {
            signs[batch[k]] = zs_below_zero(samples.value + k * ZS_BATCH);
            zs_seek_in_block(seeker, sensor, &samples, k * ZS_BATCH, signs[batch[k]]);
        }
    }
}

static void sample_brick(zs_sensor *sensor, zs_evidence *evidence, int brick, zs_program *pruned,
                         zs_seeker *seeker)
{
    zs_sensor inner = *sensor;
    inner.program = pruned;
    zs_block block;
    zs_cell cell = part_of(evidence->chunk, brick);
    sensor->status = zs_block_split(pruned, sensor->worker, &sensor->mesher->lattice, cell, ZS_KEEP_NOTHING,
                                    &block, sensor->error);
    if (sensor->status != ZS_OK)
        return;
    division blocks = {cell, block.undecided, block.verdict.inside & block.present, 0, 0};
    decide_affinely(sensor, evidence, &blocks);
    carve(sensor->mesher, &blocks);
    evidence->open[brick] = blocks.open;
    sample_blocks(&inner, &blocks, evidence->signs[brick], seeker);
    if (sensor->status == ZS_OK)
        sensor->status = inner.status;
}

void zs_evidence_gather(zs_sensor *sensor, zs_cell chunk, zs_evidence *evidence, zs_seeds *seeds)
{
    evidence->chunk = chunk;
    evidence->smooth = evidence->sampled = evidence->slopes.steady = 0;
    bool prune = zs_program_function(sensor->program)->count >= ZS_SHORT_PROGRAM;
    zs_block block;
    sensor->status = zs_block_split(sensor->program, sensor->worker, &sensor->mesher->lattice, chunk,
                                    prune ? ZS_KEEP_SIGN : ZS_KEEP_NOTHING, &block, sensor->error);
    if (sensor->status != ZS_OK)
        return;
    block.verdict.least_gain = 2;
    division bricks = {chunk, block.undecided, block.verdict.inside & block.present, 0, 0};
    decide_affinely(sensor, evidence, &bricks);
    // Bounds on slopes rest on intervals, and are of no use where those decide nothing.
    if (bricks.open && block.undecided != UINT64_MAX && sensor->status == ZS_OK)
        decide_by_slopes(sensor, evidence, &bricks);
    carve(sensor->mesher, &bricks);
    evidence->inside = bricks.inside;

    FOR_EACH_BIT (brick, bricks.open & evidence->slopes.steady & ~bricks.carved) {
        evidence->spreads[brick] = (float)spread_of(&evidence->slopes, 1ull << brick);
        if (is_gentle(evidence->spreads[brick], (int)SMALLEST_SMOOTH))
            evidence->smooth |= 1ull << brick;
    }
    evidence->unsloped = bricks.flat & bricks.open & ~evidence->smooth;
    evidence->smooth |= evidence->unsloped;
    evidence->sampled = bricks.open & ~evidence->smooth;

    zs_seeker seeker;
    seeker.seeds = seeds;
    seeker.close.count = 0;
    FOR_EACH_BIT (brick, evidence->sampled) {
        zs_program *pruned = sensor->program;
        if (prune && sensor->status == ZS_OK)
            sensor->status =
                zs_verdict_prune(&block.verdict, sensor->worker, 1ull << brick, &pruned, sensor->error);
        if (sensor->status != ZS_OK)
            continue;
        sample_brick(sensor, evidence, brick, pruned, &seeker);
        if (prune)
            zs_program_release(pruned);
        if (seeker.close.count + ZS_BATCH > ZS_MAX_CLOSE)
            zs_seek_from_close(&seeker, sensor);
    }
    zs_seek_from_close(&seeker, sensor);
    if (prune)
        zs_verdict_release(&block.verdict, sensor->worker);
}

// The parts of size `part` that a cell overlaps, within the cell of 4 by 4 by 4 such parts that holds it.
static uint64_t parts_under(zs_cell cell, int32_t part)
{
    if (cell.size >= 4 * part)
        return UINT64_MAX;
    int first = 0;
    for (int axis = 0; axis < 3; axis++)
        first |= (cell.origin[axis] / part & 3) << 2 * axis;
    return (cell.size > part ? 0x330033ull : 1) << first;
}

zs_need zs_evidence_need(const zs_evidence *evidence, zs_cell cell)
{
    uint64_t bricks = parts_under(cell, ZS_BRICK), smooth = bricks & evidence->smooth;
    if (bricks & evidence->unsloped)
        return cell.size > ZS_BRICK ? ZS_NEED_SPLIT : ZS_NEED_TEST;
    if (smooth) {
        if (bricks & evidence->sampled)
            return ZS_NEED_SPLIT;
        double spread = cell.size > ZS_BRICK ? spread_of(&evidence->slopes, smooth)
                                             : evidence->spreads[__builtin_ctzll(smooth)];
        return is_gentle(spread, cell.size)       ? ZS_NEED_TEST
               : is_gentle(spread, cell.size / 2) ? ZS_NEED_SAMPLES
                                                  : ZS_NEED_SPLIT;
    }
    FOR_EACH_BIT (brick, bricks & evidence->sampled)
        if (evidence->open[brick] & parts_under(cell, ZS_BLOCK))
            return ZS_NEED_TEST;
    return ZS_NEED_NOTHING;
}

bool zs_evidence_is_dense(const zs_evidence *evidence, zs_cell cell)
{
    return !(parts_under(cell, ZS_BRICK) & evidence->smooth);
}

// A slab, with the heights of the 64 places in a cell of size 4, which scale to any other.
typedef struct ruler {
    float heights[ZS_BATCH], least, most;
    float low, high; // above the chunk's origin
} ruler;

// Whether 64 samples, `pitch` apart from the start of a block of a brick, have signs that the sheet allows.
static inline bool allows(const zs_sheet *sheet, const ruler *rulers, int brick, int block, float pitch,
                          uint64_t inside)
{
    uint64_t solid = -(uint64_t)sheet->convex, empty = ~solid;
    for (const ruler *by = rulers; by < rulers + sheet->count; by++) {
        float first = by->heights[brick] * ZS_BRICK + by->heights[block] * ZS_BLOCK;
        float lowest = first + by->least * pitch, highest = first + by->most * pitch;
        uint64_t below = -(uint64_t)(highest < by->low), above = -(uint64_t)(lowest > by->high);
        if (!(below | above)) {
            float under[ZS_BATCH], over[ZS_BATCH];
            for (int i = 0; i < ZS_BATCH; i++) {
                under[i] = first + by->heights[i] * pitch - by->low;
                over[i] = by->high - first - by->heights[i] * pitch;
            }
            below = zs_below_zero(under);
            above = zs_below_zero(over);
        }
        solid = sheet->convex ? solid & below : solid | below;
        empty = sheet->convex ? empty | above : empty & above;
    }
    return !(solid & ~inside) && !(empty & inside);
}

ZS_VECTORIZED static bool agrees(const zs_evidence *evidence, zs_cell cell, const zs_sheet *sheet)
{
    ruler rulers[2];
    for (int k = 0; k < sheet->count; k++) {
        const zs_slab *slab = &sheet->slabs[k];
        ruler *by = &rulers[k];
        for (int i = 0; i < ZS_BATCH; i++)
            by->heights[i] = slab->normal[0] * (float)place(i, 0) + slab->normal[1] * (float)place(i, 1) +
                             slab->normal[2] * (float)place(i, 2);
        float base = by->least = by->most = 0;
        for (int axis = 0; axis < 3; axis++) {
            *(slab->normal[axis] < 0 ? &by->least : &by->most) += 3 * slab->normal[axis];
            base += slab->normal[axis] * (float)(cell.origin[axis] - evidence->chunk.origin[axis]);
        }
        by->low = base + slab->low;
        by->high = base + slab->high;
    }
    FOR_EACH_BIT (brick, parts_under(cell, ZS_BRICK) & ~evidence->smooth) {
        if (!(evidence->sampled >> brick & 1)) {
            if (!allows(sheet, rulers, brick, 0, ZS_BRICK / 3.0f, -(evidence->inside >> brick & 1)))
                return false;
            continue;
        }
        FOR_EACH_BIT (block, parts_under(cell, ZS_BLOCK))
            if (!allows(sheet, rulers, brick, block, ZS_SAMPLE_PITCH, evidence->signs[brick][block]))
                return false;
    }
    return true;
}

bool zs_evidence_agrees(const zs_evidence *evidence, zs_cell cell, const zs_sheet *sheet)
{
    // A smaller cell's own samples are as dense, and a smooth brick has none.
    return cell.size < ZS_BLOCK || !(parts_under(cell, ZS_BRICK) & ~evidence->smooth) ||
           agrees(evidence, cell, sheet);
}
