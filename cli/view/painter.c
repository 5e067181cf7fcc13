#include "painter.h"

#include "scene.h"
#include "terminal.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FIRST_ROUGHNESS = 7, REFINING_STEP = 7, MAX_ROUGHENING = 4, STILL_NANOSECONDS = 70000000 };

// For a draft. The rest of a thirtieth of a second is for showing it, and for a frame that runs late.
static const double draft_seconds = 0.022;

struct view_painter {
    pthread_t thread;
    view_scene scene;
    view_picture drawn;
    int roughness[VIEW_DEFAULT]; // of each mode's drafts

    pthread_mutex_t lock; // for the rest
    pthread_cond_t asked;
    view_request request;
    bool has_request, refining, resting, stopping;
    view_picture ready;
    bool has_picture;
    view_status status;
};

static void swap(view_picture *a, view_picture *b)
{
    view_picture held = *a;
    *a = *b;
    *b = held;
}

static void publish(view_painter *painter, bool drawn)
{
    pthread_mutex_lock(&painter->lock);
    if (drawn)
        swap(&painter->drawn, &painter->ready);
    painter->has_picture |= drawn;
    painter->status = painter->scene.status;
    pthread_mutex_unlock(&painter->lock);
}

// These two return the roughness of the picture that they made, or 0 if there is no more to do.
static int refine(view_painter *painter, int roughness)
{
    bool drawn = view_scene_draw(&painter->scene, roughness, &painter->drawn) == ZS_OK;
    bool finished = !drawn || painter->drawn.finished;
    publish(painter, drawn);
    return finished ? 0 : roughness;
}

static int draft(view_painter *painter, const view_request *request)
{
    if (!view_scene_prepare(&painter->scene, request)) {
        publish(painter, false);
        return 0;
    }
    int *roughness = &painter->roughness[painter->scene.status.mode];
    double start = cli_seconds();
    int made = refine(painter, *roughness);
    double steps_over = 2 * log2((cli_seconds() - start) / draft_seconds);
    // The best picture costs about three steps more than the next.
    int change = steps_over > 0 ? (int)fmin(ceil(steps_over), MAX_ROUGHENING)
                                : -(steps_over < (*roughness == 1 ? -3 : -1));
    *roughness = (int)fmin(fmax(*roughness + change, 0), VIEW_ROUGHEST);
    return made;
}

// With a rough picture, it waits only until the user seems to have stopped.
static void await_request(view_painter *painter, bool rough)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += STILL_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    while (!painter->has_request && !painter->stopping)
        if (rough ? pthread_cond_clockwait(&painter->asked, &painter->lock, CLOCK_MONOTONIC, &deadline)
                  : pthread_cond_wait(&painter->asked, &painter->lock))
            return;
}

static void *paint(void *user)
{
    view_painter *painter = user;
    for (int shown = 0;;) {
        pthread_mutex_lock(&painter->lock);
        painter->refining = false;
        painter->resting = shown == 0;
        await_request(painter, shown > 0);
        const view_request request = painter->request;
        bool stopping = painter->stopping, refining = painter->refining = !painter->has_request;
        painter->has_request = painter->resting = false;
        zs_context_set_cancelled(painter->scene.cli->context, stopping);
        pthread_mutex_unlock(&painter->lock);
        if (stopping)
            return NULL;
        shown = refining ? refine(painter, shown > REFINING_STEP ? shown - REFINING_STEP : 0)
                         : draft(painter, &request);
    }
}

zs_status view_painter_start(cli_state *cli, view_painter **painter)
{
    view_painter *made = malloc(sizeof *made);
    if (!made)
        return cli_fail_memory(cli);
    *made = (view_painter){.scene.cli = cli,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .asked = PTHREAD_COND_INITIALIZER,
                           .status.mode = VIEW_DEFAULT};
    for (int mode = 0; mode < VIEW_DEFAULT; mode++)
        made->roughness[mode] = FIRST_ROUGHNESS;
    int failure = pthread_create(&made->thread, NULL, paint, made);
    if (failure) {
        free(made);
        return cli_fail(cli, "cannot start a thread: %s", strerror(failure));
    }
    *painter = made;
    return ZS_OK;
}

void view_painter_stop(view_painter *painter)
{
    pthread_mutex_lock(&painter->lock);
    painter->stopping = true;
    zs_context_set_cancelled(painter->scene.cli->context, true);
    pthread_cond_signal(&painter->asked);
    pthread_mutex_unlock(&painter->lock);
    pthread_join(painter->thread, NULL);
    free(painter->drawn.rgba);
    free(painter->ready.rgba);
    free(painter);
}

// A draft always runs to its end, or a steady drag would show nothing.
void view_painter_ask(view_painter *painter, const view_request *request)
{
    pthread_mutex_lock(&painter->lock);
    painter->request = *request;
    painter->has_request = true;
    if (painter->refining)
        zs_context_set_cancelled(painter->scene.cli->context, true);
    pthread_cond_signal(&painter->asked);
    pthread_mutex_unlock(&painter->lock);
}

bool view_painter_take(view_painter *painter, view_picture *picture, view_status *status)
{
    pthread_mutex_lock(&painter->lock);
    bool fresh = painter->has_picture;
    if (fresh)
        swap(picture, &painter->ready);
    painter->has_picture = false;
    *status = painter->status;
    status->busy = painter->has_request || !painter->resting;
    pthread_mutex_unlock(&painter->lock);
    return fresh;
}
