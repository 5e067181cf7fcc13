// The last few tables that were derived from a field, such as grids for its light. Threads may share a memo.
#ifndef ZS_FIELD_MEMO_H
#define ZS_FIELD_MEMO_H

#include "graph/function.h"

typedef struct zs_memo zs_memo;

// NULL when memory runs out.
zs_memo *zs_memo_create(void);
void zs_memo_destroy(zs_memo *memo);

// Needs the memo to itself.
void zs_memo_clear(zs_memo *memo);

// `key` is a hash of all that decides the table but the field. NULL, or a table that the caller releases.
zs_table *zs_memo_find(zs_memo *memo, uint64_t key);

// Retains the table, which no longer changes.
void zs_memo_keep(zs_memo *memo, uint64_t key, zs_table *table);

#endif
