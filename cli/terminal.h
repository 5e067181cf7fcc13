// Signals and the progress line.
#ifndef ZS_CLI_TERMINAL_H
#define ZS_CLI_TERMINAL_H

#include <zeroset/core.h>

// From now on Ctrl-C and its kin cancel the work, so that the command can tidy up. A second one kills.
void cli_catch_signals(void);

// The context that a signal cancels, or NULL.
void cli_watch_context(zs_context *context);

// The signal that came, or 0.
int cli_caught_signal(void);

zs_progress_fn cli_show_library_progress;

void cli_clear_progress(void);

#endif
