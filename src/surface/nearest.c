// Three guesses at the nearest surface point, each of which lies on the surface: where the gradient leads,
// the nearest sample, and a slide along the surface from the better of those.
#include "base/error.h"
#include "surface/samples.h"
#include "surface/settle.h"

// Each round of steps lasts as long as its slowest walker, so a large chunk wastes the fewest lanes.
enum { LEAST_CHUNK = 16, MOST_CHUNK = 1024 };
enum { TRIALS = 3, SLIDES = 40, TANGENTS = 3, NEAR_CELLS = 8 };

typedef struct job {
    const zs_surface *surface;
    const float *points;
    size_t count, chunk_size;
    zs_nearest_effort effort;
    zs_nearest *nearest;
} job;

typedef struct guess {
    zs_vec3 from, point;
    double distance;
    float value;
    double stride; // of the next slide; 0 when done
    uint64_t random;
    zs_vec3 normal; // at `point`, while it follows tangents
    double share;   // of the way along the tangent plane that it tries next
} guess;

typedef struct chunk {
    const zs_surface *surface;
    zs_worker *worker;
    size_t count;
    guess *guesses;
    zs_walker *walkers; // room for each guess's trials
} chunk;

static zs_status settle(const chunk *part, size_t count, zs_error *error)
{
    return zs_settle(part->surface->gradient, part->worker, part->surface->options.precision, part->walkers,
                     count, error);
}

static bool consider(guess *best, zs_vec3 point)
{
    double distance = zs_vec3_distance(best->from, point);
    if (!(distance < best->distance))
        return false;
    best->point = point;
    best->distance = distance;
    return true;
}

static zs_status guess_roughly(const chunk *part, bool trusting, zs_error *error)
{
    const zs_surface *surface = part->surface;
    zs_walker *walkers = part->walkers;
    double precision = surface->options.precision, span = zs_box_diagonal(&surface->options.box);
    zs_vec3 center = zs_box_center(&surface->options.box);
    for (size_t i = 0; i < part->count; i++) {
        zs_vec3 from = part->guesses[i].from;
        walkers[i] = (zs_walker){.at = from, .reach = span + zs_vec3_distance(from, center)};
    }
    ZS_TRY(settle(part, part->count, error));

    for (size_t i = 0; i < part->count; i++) {
        guess *best = &part->guesses[i];
        best->value = walkers[i].start_value;
        if (walkers[i].landed)
            consider(best, walkers[i].at);
        float from[3];
        zs_vec3_store(best->from, from);
        float limit = (float)fmax(0, best->distance - 2 * precision);
        bool settled = trusting && limit <= fabsf(best->value);
        const zs_point *sample = settled ? NULL : zs_point_tree_nearest(&surface->tree, from, limit);
        if (sample)
            consider(best, zs_vec3_load(sample->at));
        best->stride = isfinite(best->distance) && best->distance > precision
                           ? fmin(2 * surface->cell, best->distance)
                           : 0;
    }
    return ZS_OK;
}

// One trial backs off towards the query, from where the gradient leads into corners. Two more swing about
// the query, and are sure to do better if they end up across the surface.
static void aim_trials(guess *best, bool flat, zs_walker trials[TRIALS])
{
    zs_vec3 outward = zs_vec3_normalize(zs_vec3_sub(best->point, best->from));
    zs_vec3 pivot = flat ? zs_vec3_make(0, 0, 1) : zs_random_direction(&best->random, false);
    zs_vec3 sideways = zs_vec3_normalize(zs_vec3_cross(outward, pivot));
    for (int trial = 0; trial < TRIALS; trial++) {
        zs_vec3 swung = zs_vec3_move(outward, sideways, (trial - 1) * best->stride / best->distance);
        double radius = best->distance - (trial == 1 ? fmin(best->stride, best->distance / 2) : 0);
        trials[trial] = (zs_walker){
            .at = zs_vec3_move(best->from, zs_vec3_normalize(swung), radius),
            .anchor = best->from,
            .anchor_side = zs_side(best->value),
            .reach = 2 * best->stride,
        };
    }
}

static zs_status slide(const chunk *part, zs_error *error)
{
    const zs_surface_options *options = &part->surface->options;
    guess *sliding[MOST_CHUNK];
    for (size_t i = 0; i < part->count; i++)
        sliding[i] = &part->guesses[i];
    for (size_t round = 0, count = part->count; round < SLIDES && count > 0; round++) {
        size_t active = 0;
        for (size_t i = 0; i < count; i++)
            if (sliding[i]->stride > 2 * options->precision) {
                aim_trials(sliding[i], options->flat, &part->walkers[active * TRIALS]);
                sliding[active++] = sliding[i];
            }
        count = active;
        ZS_TRY(settle(part, count * TRIALS, error));

        for (size_t i = 0; i < count; i++) {
            guess *best = sliding[i];
            double before = best->distance;
            for (size_t trial = i * TRIALS; trial < (i + 1) * TRIALS; trial++)
                if (part->walkers[trial].landed)
                    consider(best, part->walkers[trial].at);
            bool gained = before - best->distance > options->precision / 2;
            best->stride = fmin(best->stride * (gained ? 1.25 : 0.4), best->distance);
        }
    }
    return ZS_OK;
}

static zs_vec3 normal_of(const zs_walker *walker)
{
    return isfinite(zs_vec3_length(walker->gradient)) ? zs_vec3_normalize(walker->gradient) : (zs_vec3){0};
}

static zs_status find_normals(const chunk *part, zs_error *error)
{
    for (size_t i = 0; i < part->count; i++)
        part->walkers[i] = (zs_walker){.at = part->guesses[i].point, .reach = 2 * part->surface->cell};
    ZS_TRY(settle(part, part->count, error));
    for (size_t i = 0; i < part->count; i++) {
        part->guesses[i].normal = normal_of(&part->walkers[i]);
        part->guesses[i].share = 1;
    }
    return ZS_OK;
}

// The nearest point of the tangent plane is a better start than the last one, unless the surface bends away
// from the query; then a part of that step is.
static zs_status follow_tangent(const chunk *part, zs_error *error)
{
    double cell = part->surface->cell;
    for (size_t i = 0; i < part->count; i++) {
        guess *best = &part->guesses[i];
        zs_vec3 way = zs_vec3_sub(best->from, best->point);
        zs_vec3 along = zs_vec3_move(way, best->normal, -zs_vec3_dot(way, best->normal));
        double most = cell / zs_vec3_length(along);
        best->share = ZS_MIN(most, best->share);
        part->walkers[i] =
            (zs_walker){.at = zs_vec3_move(best->point, along, best->share), .reach = 2 * cell};
    }
    ZS_TRY(settle(part, part->count, error));
    for (size_t i = 0; i < part->count; i++) {
        guess *best = &part->guesses[i];
        if (part->walkers[i].landed && consider(best, part->walkers[i].at))
            best->normal = normal_of(&part->walkers[i]);
        else
            best->share /= 3;
    }
    return ZS_OK;
}

// This leaves a stride only where it fails: at edges and jumps.
static zs_status follow_tangents(const chunk *part, zs_error *error)
{
    ZS_TRY(find_normals(part, error));
    for (int round = 0; round < TANGENTS; round++)
        ZS_TRY(follow_tangent(part, error));
    // Further off, a point beside the nearest is hardly more distant.
    for (guess *best = part->guesses; best < part->guesses + part->count; best++) {
        double height = fabs(zs_vec3_dot(zs_vec3_sub(best->from, best->point), best->normal));
        if (height > 0.999 * best->distance || best->distance > NEAR_CELLS * part->surface->cell)
            best->stride = 0;
    }
    return ZS_OK;
}

// Surface that was not sampled is at least this far away.
static double distance_to_unknown(const zs_surface_options *options, zs_vec3 from)
{
    double distance = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (options->open[axis])
            distance = fmin(distance, fmin(from.at[axis] - options->box.min[axis],
                                           options->box.max[axis] - from.at[axis]));
    return fmax(distance, 0);
}

static zs_status find_nearest(const chunk *part, const float *points, zs_nearest_effort effort,
                              zs_nearest *nearest, zs_error *error)
{
    const zs_surface_options *options = &part->surface->options;
    for (size_t i = 0; i < part->count; i++) {
        const float *point = points + 3 * i;
        zs_vec3 from = zs_vec3_make(point[0], point[1], options->flat ? 0 : point[2]);
        part->guesses[i] = (guess){from, from, INFINITY, .random = zs_hash(point, 3 * sizeof *point, 0)};
    }
    ZS_TRY(guess_roughly(part, effort == ZS_NEAREST_TRUSTING, error));
    if (effort == ZS_NEAREST_CLOSE)
        ZS_TRY(follow_tangents(part, error));
    if (effort >= ZS_NEAREST_CLOSE)
        ZS_TRY(slide(part, error));

    for (size_t i = 0; i < part->count; i++) {
        const guess *best = &part->guesses[i];
        zs_vec3_store(best->point, nearest[i].point);
        if (options->flat)
            nearest[i].point[2] = points[3 * i + 2];
        nearest[i].distance = (float)best->distance;
        nearest[i].at_least = (float)fmin(best->distance, distance_to_unknown(options, best->from));
        nearest[i].value = best->value;
    }
    return ZS_OK;
}

static zs_status run_chunk(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const job *work = user;
    size_t first = index * work->chunk_size, count = ZS_MIN(work->count - first, work->chunk_size);
    chunk part = {work->surface, worker, count, malloc(count * sizeof(guess)),
                  malloc(count * TRIALS * sizeof(zs_walker))};
    zs_status status = part.guesses && part.walkers ? find_nearest(&part, work->points + 3 * first,
                                                                   work->effort, work->nearest + first, error)
                                                    : zs_fail_memory(error);
    free(part.guesses);
    free(part.walkers);
    return status;
}

zs_status zs_surface_nearest(const zs_surface *surface, const float *points, size_t count,
                             zs_nearest_effort effort, zs_nearest *nearest, zs_error *error)
{
    size_t share = count / (size_t)zs_pool_size(zs_context_pool(surface->context)) + 1;
    job work = {surface, points, count, ZS_MIN(ZS_MAX(share, LEAST_CHUNK), MOST_CHUNK), effort, nearest};
    return zs_context_run(surface->context, NULL, (count + work.chunk_size - 1) / work.chunk_size, run_chunk,
                          &work, error);
}
