// Files to reload on a save. Looking at them in turn also works over a network, and for editors that save by
// renaming. Any thread may call these.
#ifndef ZS_CLI_VIEW_WATCH_H
#define ZS_CLI_VIEW_WATCH_H

#include <pthread.h>
#include <stdbool.h>

typedef struct view_watch {
    pthread_mutex_t lock;
    struct watched_file *first;
} view_watch;

// `user` is the watch. Call it before the file is read. It passes over NULL, and all but plain files.
void view_watch_add(void *user, const char *path);

// Whether any file has changed since the last call.
bool view_watch_poll(view_watch *watch);

void view_watch_free(view_watch *watch);

#endif
