#include "watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct watched_file {
    struct watched_file *next;
    struct stat seen;
    char path[];
} watched_file;

void view_watch_add(void *user, const char *path)
{
    view_watch *watch = user;
    struct stat now;
    if (!path || stat(path, &now) != 0 || !S_ISREG(now.st_mode))
        return;
    pthread_mutex_lock(&watch->lock);
    watched_file *file = watch->first;
    while (file && strcmp(file->path, path) != 0)
        file = file->next;
    if (!file && (file = malloc(sizeof *file + strlen(path) + 1))) {
        *file = (watched_file){watch->first, now};
        memcpy(file->path, path, strlen(path) + 1);
        watch->first = file;
    }
    pthread_mutex_unlock(&watch->lock);
}

bool view_watch_poll(view_watch *watch)
{
    bool changed = false;
    pthread_mutex_lock(&watch->lock);
    for (watched_file *file = watch->first; file; file = file->next) {
        struct stat now;
        // In the middle of a save, the file may be missing or empty.
        if (stat(file->path, &now) != 0 || now.st_size == 0)
            continue;
        changed |= now.st_ino != file->seen.st_ino || now.st_size != file->seen.st_size ||
                   now.st_ctim.tv_sec != file->seen.st_ctim.tv_sec ||
                   now.st_ctim.tv_nsec != file->seen.st_ctim.tv_nsec;
        file->seen = now;
    }
    pthread_mutex_unlock(&watch->lock);
    return changed;
}

void view_watch_free(view_watch *watch)
{
    for (watched_file *file = watch->first, *next; file; file = next) {
        next = file->next;
        free(file);
    }
    watch->first = NULL;
}
