// The files that a command reads: no output may replace one, and the window reloads when one is saved.
// Any thread may call these.
#ifndef ZS_CLI_INPUTS_H
#define ZS_CLI_INPUTS_H

#include <pthread.h>
#include <zeroset/core.h>

typedef struct cli_inputs {
    pthread_mutex_t lock;
    struct cli_input *first;
    bool incomplete; // memory ran out
} cli_inputs;

// `user` is the cli_inputs. Call it before the file is read. It passes over NULL, and all but plain files.
void cli_inputs_add(void *user, const char *path);

// Fails if an output of this name would replace one of them.
zs_status cli_inputs_protect(cli_inputs *inputs, const char *output_path, zs_error *error);

// Whether any has changed since the last call. Looking at them in turn also works over a network, and for
// editors that save by renaming.
bool cli_inputs_changed(cli_inputs *inputs);

void cli_inputs_free(cli_inputs *inputs);

#endif
