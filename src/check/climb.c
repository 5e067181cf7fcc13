// Random steps that shrink as they fail. Scores have creases and cliffs, so derivatives would not help.
#include "check/climb.h"

enum { ROUNDS = 24, TRIALS = 16, CORNERS = 8, VIEWS = 3 };

void zs_leaders_offer(zs_leaders *leaders, const zs_search *search, zs_vec3 at, double score)
{
    bool full = leaders->count == ZS_LEADERS;
    if (!(score > (full ? leaders->spots[ZS_LEADERS - 1].score : -INFINITY)))
        return;
    size_t place = 0;
    while (place < leaders->count && zs_vec3_distance(leaders->spots[place].at, at) > search->span / 24)
        place++;
    if (place < leaders->count && leaders->spots[place].score >= score)
        return;
    if (place == leaders->count)
        place = full ? ZS_LEADERS - 1 : leaders->count++;
    for (; place > 0 && leaders->spots[place - 1].score < score; place--)
        leaders->spots[place] = leaders->spots[place - 1];
    leaders->spots[place] = (zs_climb_spot){at, score, 0};
}

zs_status zs_climb(zs_search *search, zs_goal goal, const zs_leaders *leaders, zs_climb_spot *summit,
                   zs_error *error)
{
    size_t count = ZS_MIN(leaders->count, zs_search_quota(search, ZS_LEADERS));
    zs_climb_spot climbers[ZS_LEADERS], trials[ZS_LEADERS * TRIALS];
    double radii[ZS_LEADERS];
    for (size_t i = 0; i < count; i++) {
        climbers[i] = (zs_climb_spot){.at = leaders->spots[i].at, .radius = search->scope.tolerance};
        radii[i] = search->span / 32;
    }
    ZS_TRY(goal.score(search, goal.user, climbers, count, error));

    size_t rounds = goal.polishes ? ZS_MIN(zs_search_quota(search, ZS_LEADERS * ROUNDS), ROUNDS) : ROUNDS;
    for (size_t round = 0; round < rounds && count > 0; round++) {
        for (size_t i = 0; i < count * TRIALS; i++) {
            zs_vec3 step = zs_search_offset(search, radii[i / TRIALS] / 8, radii[i / TRIALS] * 2);
            trials[i] =
                (zs_climb_spot){.at = zs_search_clamp(search, zs_vec3_add(climbers[i / TRIALS].at, step)),
                                .radius = zs_vec3_length(step)};
        }
        ZS_TRY(goal.score(search, goal.user, trials, count * TRIALS, error));
        for (size_t i = 0; i < count; i++) {
            double next = radii[i] / 3;
            for (size_t trial = i * TRIALS; trial < (i + 1) * TRIALS; trial++)
                if (trials[trial].score > climbers[i].score) {
                    climbers[i] = trials[trial];
                    next = fmax(trials[trial].radius * 1.5, radii[i] / 2);
                }
            radii[i] = fmin(fmax(next, search->precision), search->span / 4);
        }
    }
    *summit = (zs_climb_spot){.score = -INFINITY};
    for (size_t i = 0; i < count; i++)
        if (climbers[i].score > summit->score)
            *summit = climbers[i];
    return ZS_OK;
}

zs_status zs_round_summit(zs_search *search, zs_goal goal, double threshold, zs_climb_spot *summit,
                          zs_error *error)
{
    if (!(summit->score > -INFINITY))
        return ZS_OK;
    double enough = summit->score * (summit->score > 0 ? 0.99 : 1.01);
    zs_vec3 nudge = zs_search_nudge(search);
    for (int digits = (int)ceil(-log10(search->span / 2)); pow(10, -digits) > search->precision; digits++) {
        double scale = pow(10, digits);
        zs_climb_spot spots[CORNERS * VIEWS];
        for (int corner = 0; corner < CORNERS; corner++) {
            zs_vec3 at;
            for (int axis = 0; axis < 3; axis++) {
                double exact = summit->at.at[axis] * scale, nearer = round(exact);
                at.at[axis] =
                    (corner >> axis & 1 ? nearer + copysign(1, exact - nearer) : nearer) / scale + 0.0;
            }
            for (int view = 0; view < VIEWS; view++)
                spots[corner * VIEWS + view] =
                    (zs_climb_spot){.at = zs_search_clamp(search, zs_vec3_move(at, nudge, view - 1))};
        }
        ZS_TRY(goal.score(search, goal.user, spots, ZS_COUNT(spots), error));
        for (const zs_climb_spot *views = spots; views < spots + ZS_COUNT(spots); views += VIEWS) {
            double least = fmin(views[0].score, fmin(views[1].score, views[2].score));
            if (least >= enough && least > threshold) {
                *summit = views[1];
                return ZS_OK;
            }
        }
    }
    return ZS_OK;
}

void zs_spots_store(const zs_climb_spot *spots, size_t count, float points[][3])
{
    for (size_t i = 0; i < count; i++)
        zs_vec3_store(spots[i].at, points[i]);
}
