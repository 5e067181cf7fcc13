#include "terminal.h"

#include "cli.h"

#include <ctype.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, GRACE_SECONDS = 2 };
static const double first_delay = 0.4, redraw_delay = 0.1;

static _Atomic(zs_context *) watched;
static atomic_int caught;

static struct {
    double due;
    bool shown, by_command;
} progress;

void cli_end_by_signal(void)
{
    signal(caught, SIG_DFL);
    kill(getpid(), caught);
}

static void on_alarm(int number)
{
    (void)number;
    cli_end_by_signal();
}

static void on_signal(int number)
{
    // Some work cannot be cancelled, such as glslang's. An output has no name yet, so none is left behind.
    if (!atomic_exchange(&caught, number)) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
        alarm(GRACE_SECONDS);
    }
    zs_context *context = watched;
    if (context)
        zs_context_set_cancelled(context, true);
}

void cli_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        // With no SA_RESTART, a read that waits on a terminal or a pipe ends too.
        struct sigaction action = {.sa_handler = on_signal,
                                   .sa_flags = numbers[i] == SIGINT ? (int)SA_RESETHAND : 0},
                         old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

void cli_watch_context(zs_context *context)
{
    watched = context;
    if (caught)
        on_signal(caught);
}

int cli_caught_signal(void)
{
    return caught;
}

double cli_seconds(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + (double)clock.tv_nsec * 1e-9;
}

static void show_progress(const char *stage, double fraction)
{
    double now = cli_seconds();
    if (progress.due == 0)
        progress.due = now + first_delay;
    if (now < progress.due)
        return;
    progress.due = now + redraw_delay;
    if (!isatty(STDERR_FILENO))
        return;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < fraction * BAR_WIDTH ? '#' : '-';
    fprintf(stderr, "\r[%s] %3.0f%% %s\033[K", bar, 100 * fraction, stage);
    fflush(stderr);
    progress.shown = true;
}

bool cli_show_library_progress(void *user, const char *stage, float fraction)
{
    (void)user;
    if (!progress.by_command)
        show_progress(stage, fraction);
    return true;
}

zs_status cli_progress(cli_state *cli, const char *stage, double fraction)
{
    progress.by_command = true;
    if (stage)
        show_progress(stage, fraction);
    return caught ? cli_fail(cli, "interrupted") : ZS_OK;
}

void cli_clear_progress(void)
{
    if (!progress.shown)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    progress.shown = false;
}

void cli_print_inert(FILE *stream, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool wide_control = byte == 0xc2 && i + 1 < size && (text[i + 1] & 0xe0) == 0x80; // U+0080 to U+009F
        i += wide_control;
        fputc(wide_control || (iscntrl(byte) && byte != '\n') ? ' ' : byte, stream);
    }
}
