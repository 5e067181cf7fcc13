#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct cli_input {
    struct cli_input *next;
    struct stat seen;
    char path[];
} cli_input;

static bool look_at(const char *path, struct stat *now)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, now) : stat(path, now)) == 0 &&
           S_ISREG(now->st_mode);
}

void cli_inputs_add(void *user, const char *path)
{
    cli_inputs *inputs = user;
    struct stat now;
    if (!path || !look_at(path, &now))
        return;
    pthread_mutex_lock(&inputs->lock);
    cli_input *file = inputs->first;
    while (file && strcmp(file->path, path) != 0)
        file = file->next;
    if (!file && (file = malloc(sizeof *file + strlen(path) + 1))) {
        *file = (cli_input){inputs->first, now};
        memcpy(file->path, path, strlen(path) + 1);
        inputs->first = file;
    }
    inputs->incomplete |= !file;
    pthread_mutex_unlock(&inputs->lock);
}

zs_status cli_inputs_protect(cli_inputs *inputs, const char *output_path, zs_error *error)
{
    struct stat output, now;
    if (strcmp(output_path, "-") == 0 || stat(output_path, &output) != 0)
        return ZS_OK;
    pthread_mutex_lock(&inputs->lock);
    const char *reason = inputs->incomplete ? "out of memory" : NULL;
    for (const cli_input *file = inputs->first; file; file = file->next)
        if (look_at(file->path, &now) && now.st_dev == output.st_dev && now.st_ino == output.st_ino)
            reason = "the output would replace the input; give -o another name";
    pthread_mutex_unlock(&inputs->lock);
    if (reason)
        snprintf(error->message, sizeof error->message, "%s: %s", output_path, reason);
    return reason ? ZS_BAD_INPUT : ZS_OK;
}

bool cli_inputs_changed(cli_inputs *inputs)
{
    bool changed = false;
    pthread_mutex_lock(&inputs->lock);
    for (cli_input *file = inputs->first; file; file = file->next) {
        struct stat now;
        // In the middle of a save, the file may be missing or empty.
        if (!look_at(file->path, &now) || now.st_size == 0)
            continue;
        changed |= now.st_ino != file->seen.st_ino || now.st_size != file->seen.st_size ||
                   now.st_ctim.tv_sec != file->seen.st_ctim.tv_sec ||
                   now.st_ctim.tv_nsec != file->seen.st_ctim.tv_nsec;
        file->seen = now;
    }
    pthread_mutex_unlock(&inputs->lock);
    return changed;
}

void cli_inputs_free(cli_inputs *inputs)
{
    for (cli_input *file = inputs->first, *next; file; file = next) {
        next = file->next;
        free(file);
    }
}
