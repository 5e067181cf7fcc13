#include "source/guard.h"

#include <new>

__attribute__((visibility("hidden"))) zs_status zs_guard(zs_status (*work)(void *user), void *user)
{
    try {
        return work(user);
    } catch (const std::bad_alloc &) {
        return ZS_NO_MEMORY;
    }
}
