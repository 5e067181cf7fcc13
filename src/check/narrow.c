// The gradients at a segment's ends predict the change along it. What they miss shrinks with the segment
// where the function is continuous, but not across a jump: so halving follows the larger miss.
#include "check/narrow.h"

#include <float.h>

enum { CHUNK = 256 };

// Witnesses of a jump are under 0.001 apart.
static const double widest_clearance = 2e-4;

typedef struct job {
    const zs_search *search;
    const zs_segment *probes;
    const zs_reading *readings;
    size_t count;
    zs_narrow_crossing *crossings;
} job;

typedef struct piece {
    size_t index;
    zs_vec3 ends[2];
    zs_reading readings[2];
} piece;

// NaN or infinite where a value is.
static double miss(zs_vec3 from, const zs_reading *start, zs_vec3 to, const zs_reading *end)
{
    zs_vec3 slopes = zs_vec3_add(zs_vec3_load(start->gradient), zs_vec3_load(end->gradient));
    double predicted = zs_vec3_dot(slopes, zs_vec3_sub(to, from)) / 2;
    return fabs((double)end->value - start->value - (isfinite(predicted) ? predicted : 0));
}

static bool is_suspect(const piece *part, double tolerance)
{
    double missed = miss(part->ends[0], &part->readings[0], part->ends[1], &part->readings[1]);
    return missed > tolerance / 2 && isfinite(missed);
}

static zs_vec3 middle_of(const piece *part)
{
    return zs_vec3_to_floats(zs_vec3_scale(zs_vec3_add(part->ends[0], part->ends[1]), 0.5));
}

static void halve(piece *part, const zs_reading *reading)
{
    zs_vec3 middle = middle_of(part);
    int dropped = miss(part->ends[0], &part->readings[0], middle, reading) >
                  miss(middle, reading, part->ends[1], &part->readings[1]);
    part->ends[dropped] = middle;
    part->readings[dropped] = *reading;
}

// A true jump is about as high between points a little further apart. A square root's cusp grows, and a
// value that is wrong on the boundary alone, as sign(0) makes it, goes away.
static zs_status confirm(const job *work, zs_worker *worker, const piece *parts, size_t count,
                         zs_error *error)
{
    const zs_search *search = work->search;
    zs_segment clear[CHUNK];
    float values[CHUNK][2];
    for (size_t i = 0; i < count; i++) {
        const zs_segment *probe = &work->probes[parts[i].index];
        double clearance =
            fmax(fmin(search->precision, widest_clearance), FLT_EPSILON * zs_vec3_length(parts[i].ends[0]));
        zs_vec3 along = zs_vec3_normalize(zs_vec3_sub(zs_vec3_load(probe->to), zs_vec3_load(probe->from)));
        zs_vec3_store(zs_vec3_move(parts[i].ends[0], along, -clearance), clear[i].from);
        zs_vec3_store(zs_vec3_move(parts[i].ends[1], along, clearance), clear[i].to);
    }
    ZS_TRY(zs_program_run_rows(search->program, worker, (const float *)clear, (float *)values, 2 * count,
                               error));
    for (size_t i = 0; i < count; i++) {
        float close = fabsf(parts[i].readings[1].value - parts[i].readings[0].value);
        float size = fabsf(values[i][1] - values[i][0]);
        if (!(fminf(close, size) > search->scope.tolerance && close > size / 2 && isfinite(size)))
            continue;
        zs_narrow_crossing *crossing = &work->crossings[parts[i].index];
        *crossing = (zs_narrow_crossing){.size = size, .clear = clear[i]};
        zs_vec3_store(parts[i].ends[0], crossing->close.from);
        zs_vec3_store(parts[i].ends[1], crossing->close.to);
    }
    return ZS_OK;
}

static zs_status narrow_chunk(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const job *work = user;
    const zs_search *search = work->search;
    size_t first = index * CHUNK, active = ZS_MIN(work->count - first, (size_t)CHUNK), done = 0;
    zs_reading readings[2 * CHUNK];
    if (work->readings)
        memcpy(readings, work->readings + 2 * first, 2 * active * sizeof *readings);
    else
        ZS_TRY(zs_program_run_rows(search->gradient, worker, (const float *)(work->probes + first),
                                   (float *)readings, 2 * active, error));
    piece parts[CHUNK], narrowed[CHUNK];
    for (size_t i = 0; i < active; i++) {
        const zs_segment *probe = &work->probes[first + i];
        parts[i] = (piece){first + i,
                           {zs_vec3_load(probe->from), zs_vec3_load(probe->to)},
                           {readings[2 * i], readings[2 * i + 1]}};
        work->crossings[first + i].size = 0;
    }

    double shortest = fmin(zs_box_resolution(&search->scope.region), widest_clearance) / 16;
    while (active > 0) {
        float middles[CHUNK][3];
        size_t kept = 0;
        for (size_t i = 0; i < active; i++) {
            if (!is_suspect(&parts[i], search->scope.tolerance))
                continue;
            zs_vec3 middle = middle_of(&parts[i]);
            if (fmin(zs_vec3_distance(middle, parts[i].ends[0]), zs_vec3_distance(middle, parts[i].ends[1])) <
                shortest) {
                narrowed[done++] = parts[i];
            } else {
                zs_vec3_store(middle, middles[kept]);
                parts[kept++] = parts[i];
            }
        }
        active = kept;
        ZS_TRY(zs_program_run_rows(search->gradient, worker, (const float *)middles, (float *)readings,
                                   active, error));
        for (size_t i = 0; i < active; i++)
            halve(&parts[i], &readings[i]);
    }
    return confirm(work, worker, narrowed, done, error);
}

zs_status zs_narrow(zs_search *search, const zs_segment *probes, const zs_reading *readings, size_t count,
                    zs_narrow_crossing *crossings, zs_error *error)
{
    job work = {search, probes, readings, count, crossings};
    return zs_context_run(search->context, readings ? "looking for jumps" : NULL, (count + CHUNK - 1) / CHUNK,
                          narrow_chunk, &work, error);
}
