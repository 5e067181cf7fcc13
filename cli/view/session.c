// The main thread's loop: events, the clock and saved files make requests, and pictures come back.
#include "camera.h"
#include "controls.h"
#include "painter.h"
#include "plot.h"
#include "screen.h"
#include "terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double poll_seconds = 0.1, busy_glance_seconds = 0.003, idle_glance_seconds = 0.015,
                    title_seconds = 0.25;

// Pictures that follow one another while the user drags or the time runs.
typedef struct frame_meter {
    double last_ask, last_picture, run_start;
    double seconds;
    long frames;
} frame_meter;

typedef struct session {
    cli_state *cli;
    view_screen screen;
    view_controls controls;
    view_painter *painter;
    view_picture shown;
    view_status status;
    double clock, next_poll, next_title;
    double shown_time;
    frame_meter meter;
    char title[512];
} session;

// The time stands still for a picture that is to be saved, so that it is refined.
static bool is_running(const session *s)
{
    return s->controls.playing && s->status.moves && !s->controls.saving && !s->controls.quitting;
}

static bool is_refined(const session *s)
{
    return !s->status.busy && !s->controls.changed;
}

// A run of frames ends with a pause in the requests, however long each picture takes.
static void ask(session *s)
{
    frame_meter *meter = &s->meter;
    if (s->clock - meter->last_ask > poll_seconds)
        meter->run_start = s->clock;
    meter->last_ask = s->clock;
    s->controls.changed = false;
    view_painter_ask(s->painter, &s->controls.request);
}

static void take_picture(session *s)
{
    zs_error before = s->status.fault;
    if (view_painter_take(s->painter, &s->shown, &s->status)) {
        view_screen_set_picture(&s->screen, &s->shown);
        frame_meter *meter = &s->meter;
        if (meter->last_picture > meter->run_start && meter->last_ask > meter->last_picture) {
            meter->seconds += s->clock - meter->last_picture;
            meter->frames++;
        }
        meter->last_picture = s->clock;
    }
    if (s->status.fault.message[0] && strcmp(before.message, s->status.fault.message) != 0)
        cli_note(s->cli, "%s", s->status.fault.message);
}

static const char *mode_name(view_mode mode)
{
    static const char *const names[] = {"shader", "lit", "slice", "regions", "error", "loading"};
    return names[mode];
}

static void write_title(session *s)
{
    const view_controls *controls = &s->controls;
    if (!is_running(s) || s->clock >= s->next_title) {
        s->shown_time = s->shown.time;
        s->next_title = s->clock + title_seconds;
    }
    char time[64] = "";
    if (s->status.moves)
        snprintf(time, sizeof time, controls->playing ? ", %.1f s" : ", paused at %.2f s", s->shown_time);
    bool rough = s->status.busy && !is_running(s);
    snprintf(s->title, sizeof s->title, "%.200s%s%s - %s%s%s - zeroset (%s)",
             s->cli->file ? basename(s->cli->file) : "", s->cli->file && s->status.entry[0] ? ": " : "",
             s->status.entry, mode_name(s->status.mode), time, rough ? ", refining" : "",
             controls->keys_lent ? "Tab takes the keys back" : "H for help");
}

static void save_picture(const session *s)
{
    zs_error error;
    zs_output *output;
    zs_status status = cli_begin_file(s->cli, s->cli->output_path, &output, &error);
    if (status == ZS_OK)
        status = zs_png_write(output, s->shown.rgba, s->shown.width, s->shown.height, &error);
    status = cli_end_file(s->cli, s->cli->output_path, output, status, &error);
    cli_note(s->cli, status == ZS_OK ? "Wrote %s" : "%s",
             status == ZS_OK ? s->cli->output_path : error.message);
}

// SDL's own wait wakes itself over a second connection to X, which can arrive after the window has closed and
// so ends the process.
static void rest(const session *s)
{
    double due = s->clock + (s->status.busy ? busy_glance_seconds : idle_glance_seconds);
    if (s->controls.changed || is_running(s))
        due = fmin(due, s->meter.last_ask + 1. / VIEW_FRAME_RATE);
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmax(due - cli_seconds(), 0))}, NULL);
}

static void handle_events(session *s)
{
    view_request *request = &s->controls.request;
    for (SDL_Event event; s->screen.sdl.PollEvent(&event);) {
        view_screen_handle(&s->screen, &event);
        view_controls_handle(&s->controls, &event, &s->shown);
    }
    s->controls.changed |= request->width != s->screen.width || request->height != s->screen.height;
    request->width = s->screen.width;
    request->height = s->screen.height;
}

static void step(session *s)
{
    view_controls *controls = &s->controls;
    bool was_running = is_running(s);
    rest(s);
    handle_events(s);
    double now = cli_seconds();
    if (was_running && is_running(s)) {
        controls->request.time += now - s->clock;
        controls->changed = true;
    }
    s->clock = now;
    if (now >= s->next_poll) {
        s->next_poll = now + poll_seconds;
        bool saved = cli_inputs_changed(&s->cli->inputs);
        controls->request.reloads += saved;
        controls->changed |= saved;
    }
    if (controls->changed && now >= s->meter.last_ask + 1. / VIEW_FRAME_RATE)
        ask(s);
    take_picture(s);
    if (controls->saving && is_refined(s)) {
        controls->saving = false;
        if (s->shown.width)
            save_picture(s);
    }
    write_title(s);
    view_screen_show(&s->screen, s->title, controls->helping ? view_help : s->status.fault.message);
}

static bool is_over(const session *s)
{
    bool to_save = s->controls.saving || (s->cli->output && !is_refined(s));
    return cli_caught_signal() || (s->controls.quitting && !to_save);
}

static void report(const session *s)
{
    cli_state *cli = s->cli;
    const view_picture *shown = &s->shown;
    const float *eye = shown->camera.eye, *target = shown->camera.target, *up = shown->camera.up;
    cli_report(cli, "entry", cli_json_text(s->status.entry));
    cli_report(cli, "mode", json_string(mode_name(shown->mode)));
    cli_report(cli, "time", cli_json_double(shown->time));
    cli_report(cli, "frames_per_second", cli_json_double((double)s->meter.frames / s->meter.seconds));
    if (shown->mode == VIEW_LIT) {
        cli_report_camera(cli, &shown->camera);
        cli_note(cli,
                 "To render this view: --eye %g,%g,%g --target %g,%g,%g --up %g,%g,%g --fov %g%s --time %g",
                 eye[0], eye[1], eye[2], target[0], target[1], target[2], up[0], up[1], up[2],
                 shown->camera.fov, shown->camera.mirrored ? " --mirror" : "", shown->time);
    } else if (view_is_plot(shown->mode)) {
        cli_report_slice(cli, &shown->plane, shown->window);
    }
}

static zs_status conclude(const session *s)
{
    cli_state *cli = s->cli;
    if (!s->shown.width)
        return cli_fail(cli, "%s",
                        s->status.fault.message[0] ? s->status.fault.message
                                                   : "closed before the first picture");
    report(s);
    return cli->output
               ? zs_png_write(cli->output, s->shown.rgba, s->shown.width, s->shown.height, &cli->error)
               : ZS_OK;
}

zs_status view_run(cli_state *cli, const view_request *request, bool playing)
{
    session s = {
        .cli = cli,
        .controls = {.request = *request, .changed = true, .playing = playing, .start_time = request->time},
    };
    CLI_TRY(cli_read_source(cli));
    CLI_TRY(view_screen_open(cli, &s.screen, request->width, request->height));
    zs_status status = view_painter_start(cli, &s.painter);
    if (status == ZS_OK) {
        while (!is_over(&s))
            step(&s);
        view_painter_stop(s.painter);
        status = conclude(&s);
    }
    view_screen_close(&s.screen);
    free(s.shown.rgba);
    return status;
}
