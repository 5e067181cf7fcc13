// From the best probes to the worst point of a fault.
#ifndef ZS_CHECK_CLIMB_H
#define ZS_CHECK_CLIMB_H

#include "check/search.h"

#define ZS_LEADERS 8
#define ZS_MAX_SPOTS 128 // in one call of a score function

typedef struct zs_climb_spot {
    zs_vec3 at;
    double score;  // higher is worse; -INFINITY where it does not apply
    double radius; // of the step that led here
} zs_climb_spot;

// The highest spots that lie well apart. Starts empty when zeroed.
typedef struct zs_leaders {
    zs_climb_spot spots[ZS_LEADERS];
    size_t count;
} zs_leaders;

void zs_leaders_offer(zs_leaders *leaders, const zs_search *search, zs_vec3 at, double score);

typedef struct zs_goal {
    // Scores each spot, and may move it by about its radius.
    zs_status (*score)(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                       zs_error *error);
    const void *user;
    bool polishes; // the verdict is known, so a search of little effort may cut the climb short
} zs_goal;

// Scores the leaders anew and climbs from each. With none, the summit's score is -INFINITY.
zs_status zs_climb(zs_search *search, zs_goal goal, const zs_leaders *leaders, zs_climb_spot *summit,
                   zs_error *error);

// Moves a summit to a point with few decimals that scores as well, stays above `threshold`, and is not on a
// knife's edge, if there is one.
zs_status zs_round_summit(zs_search *search, zs_goal goal, double threshold, zs_climb_spot *summit,
                          zs_error *error);

// The spots as rows of x, y, z.
void zs_spots_store(const zs_climb_spot *spots, size_t count, float points[][3]);

#endif
