// Three guesses at the nearest surface point, each of which lies on the surface: where the gradient leads,
// the nearest sample, and a slide along the surface from the better of those.
#include "base/error.h"
#include "surface/samples.h"
#include "surface/settle.h"

enum { CHUNK = 64, TRIALS = 3, SLIDES = 40, TANGENTS = 3, NEAR_CELLS = 8 };

typedef struct job {
    const zs_surface *surface;
    const float *points;
    size_t count;
    zs_nearest_effort effort;
    zs_nearest *nearest;
} job;

typedef struct guess {
    zs_vec3 from, point;
    double distance;
    float value;
    double stride; // of the next slide; 0 when done
    uint64_t random;
} guess;

static bool consider(guess *best, zs_vec3 point)
{
    double distance = zs_vec3_distance(best->from, point);
    if (!(distance < best->distance))
        return false;
    best->point = point;
    best->distance = distance;
    return true;
}

static zs_status guess_roughly(const zs_surface *surface, zs_worker *worker, bool trusting, guess *guesses,
                               size_t count, zs_error *error)
{
    zs_walker walkers[CHUNK];
    double precision = surface->options.precision, span = zs_box_diagonal(&surface->options.box);
    zs_vec3 center = zs_box_center(&surface->options.box);
    for (size_t i = 0; i < count; i++)
        walkers[i] =
            (zs_walker){.at = guesses[i].from, .reach = span + zs_vec3_distance(guesses[i].from, center)};
    ZS_TRY(zs_settle(surface->gradient, worker, precision, walkers, count, error));

    for (size_t i = 0; i < count; i++) {
        guess *best = &guesses[i];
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

static zs_status slide(const zs_surface *surface, zs_worker *worker, guess *guesses, size_t count,
                       zs_error *error)
{
    double precision = surface->options.precision;
    for (int round = 0; round < SLIDES; round++) {
        zs_walker trials[CHUNK * TRIALS];
        guess *sliding[CHUNK];
        size_t active = 0;
        for (size_t i = 0; i < count; i++)
            if (guesses[i].stride > 2 * precision) {
                aim_trials(&guesses[i], surface->options.flat, &trials[active * TRIALS]);
                sliding[active++] = &guesses[i];
            }
        ZS_TRY(zs_settle(surface->gradient, worker, precision, trials, active * TRIALS, error));

        for (size_t i = 0; i < active; i++) {
            double before = sliding[i]->distance;
            for (size_t trial = i * TRIALS; trial < (i + 1) * TRIALS; trial++)
                if (trials[trial].landed)
                    consider(sliding[i], trials[trial].at);
            bool gained = before - sliding[i]->distance > precision / 2;
            sliding[i]->stride = fmin(sliding[i]->stride * (gained ? 1.25 : 0.4), sliding[i]->distance);
        }
    }
    return ZS_OK;
}

// The nearest point of the tangent plane is a better start than the last one, unless the surface bends away
// from the query; then a part of that step is. This leaves a stride only where it fails: at edges and jumps.
static zs_status follow_tangents(const zs_surface *surface, zs_worker *worker, guess *guesses, size_t count,
                                 zs_error *error)
{
    zs_walker walkers[CHUNK];
    zs_vec3 normals[CHUNK];
    double shares[CHUNK];
    for (int round = 0; round <= TANGENTS; round++) {
        for (size_t i = 0; i < count; i++) {
            const guess *best = &guesses[i];
            walkers[i] = (zs_walker){.at = best->point, .reach = 2 * surface->cell};
            if (round == 0)
                continue;
            zs_vec3 way = zs_vec3_sub(best->from, best->point);
            zs_vec3 along = zs_vec3_move(way, normals[i], -zs_vec3_dot(way, normals[i]));
            shares[i] = fmin(shares[i], surface->cell / zs_vec3_length(along));
            walkers[i].at = zs_vec3_move(best->point, along, shares[i]);
        }
        ZS_TRY(zs_settle(surface->gradient, worker, surface->options.precision, walkers, count, error));
        for (size_t i = 0; i < count; i++) {
            bool gained = round == 0 || (walkers[i].landed && consider(&guesses[i], walkers[i].at));
            if (gained)
                normals[i] = isfinite(zs_vec3_length(walkers[i].gradient))
                                 ? zs_vec3_normalize(walkers[i].gradient)
                                 : (zs_vec3){0};
            shares[i] = round == 0 ? 1 : gained ? shares[i] : shares[i] / 3;
        }
    }
    // Further off, a point beside the nearest is hardly more distant.
    for (size_t i = 0; i < count; i++) {
        double height = fabs(zs_vec3_dot(zs_vec3_sub(guesses[i].from, guesses[i].point), normals[i]));
        if (height > 0.999 * guesses[i].distance || guesses[i].distance > NEAR_CELLS * surface->cell)
            guesses[i].stride = 0;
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

static zs_status find_chunk(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const job *work = user;
    const zs_surface_options *options = &work->surface->options;
    size_t first = index * CHUNK, count = ZS_MIN(work->count - first, (size_t)CHUNK);
    guess guesses[CHUNK];
    for (size_t i = 0; i < count; i++) {
        const float *point = work->points + 3 * (first + i);
        zs_vec3 from = zs_vec3_make(point[0], point[1], options->flat ? 0 : point[2]);
        guesses[i] = (guess){from, from, INFINITY, .random = zs_hash(point, 3 * sizeof *point, 0)};
    }
    ZS_TRY(guess_roughly(work->surface, worker, work->effort == ZS_NEAREST_TRUSTING, guesses, count, error));
    if (work->effort == ZS_NEAREST_CLOSE)
        ZS_TRY(follow_tangents(work->surface, worker, guesses, count, error));
    if (work->effort >= ZS_NEAREST_CLOSE)
        ZS_TRY(slide(work->surface, worker, guesses, count, error));

    for (size_t i = 0; i < count; i++) {
        zs_nearest *nearest = &work->nearest[first + i];
        zs_vec3_store(guesses[i].point, nearest->point);
        if (options->flat)
            nearest->point[2] = work->points[3 * (first + i) + 2];
        nearest->distance = (float)guesses[i].distance;
        nearest->at_least = (float)fmin(guesses[i].distance, distance_to_unknown(options, guesses[i].from));
        nearest->value = guesses[i].value;
    }
    return ZS_OK;
}

zs_status zs_surface_nearest(const zs_surface *surface, const float *points, size_t count,
                             zs_nearest_effort effort, zs_nearest *nearest, zs_error *error)
{
    job work = {surface, points, count, effort, nearest};
    return zs_context_run(surface->context, NULL, (count + CHUNK - 1) / CHUNK, find_chunk, &work, error);
}
