// Signals, the progress line, and text that is safe to show.
#ifndef ZS_CLI_TERMINAL_H
#define ZS_CLI_TERMINAL_H

#include <stdio.h>
#include <zeroset/core.h>

// From now on Ctrl-C and its kin cancel the work, so that the command can tidy up.
// If that takes two seconds, or Ctrl-C comes again, the signal kills.
void cli_catch_signals(void);

// The context that a signal cancels, or NULL.
void cli_watch_context(zs_context *context);

// The signal that came, or 0.
int cli_caught_signal(void);

// Lets that signal kill the process: only then does a shell stop its loop.
void cli_end_by_signal(void);

// On a clock that never goes back.
double cli_seconds(void);

zs_progress_fn cli_show_library_progress;

void cli_clear_progress(void);

// Control characters but the newline become spaces, so that a stranger's text cannot drive the terminal.
void cli_print_inert(FILE *stream, const char *text, size_t size);

#endif
