#include "field/memo.h"

#include <pthread.h>
#include <stdlib.h>

enum { ENTRIES = 4 }; // a live window goes between about three sizes

struct zs_memo {
    pthread_mutex_t lock;
    uint64_t keys[ENTRIES];
    zs_table *tables[ENTRIES];
    size_t oldest;
};

zs_memo *zs_memo_create(void)
{
    zs_memo *memo = malloc(sizeof *memo);
    if (memo)
        *memo = (zs_memo){.lock = PTHREAD_MUTEX_INITIALIZER};
    return memo;
}

void zs_memo_destroy(zs_memo *memo)
{
    if (memo)
        zs_memo_clear(memo);
    free(memo);
}

void zs_memo_clear(zs_memo *memo)
{
    for (size_t i = 0; i < ENTRIES; i++) {
        zs_table_release(memo->tables[i]);
        memo->tables[i] = NULL;
    }
}

zs_table *zs_memo_find(zs_memo *memo, uint64_t key)
{
    zs_table *found = NULL;
    pthread_mutex_lock(&memo->lock);
    for (size_t i = 0; i < ENTRIES && !found; i++)
        if (memo->keys[i] == key)
            found = zs_table_retain(memo->tables[i]);
    pthread_mutex_unlock(&memo->lock);
    return found;
}

void zs_memo_keep(zs_memo *memo, uint64_t key, zs_table *table)
{
    pthread_mutex_lock(&memo->lock);
    zs_table_release(memo->tables[memo->oldest]);
    memo->keys[memo->oldest] = key;
    memo->tables[memo->oldest] = zs_table_retain(table);
    memo->oldest = (memo->oldest + 1) % ENTRIES;
    pthread_mutex_unlock(&memo->lock);
}
