// Programs on boxes: bounds, and the cache of pruned programs.
#include "backend/worker.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { MAX_CACHED_NODES = 1 << 19 };

static zs_trace *take_trace(zs_worker *worker, size_t nodes)
{
    if (!worker->spare_traces)
        worker->spare_traces = calloc(1, sizeof(zs_trace));
    zs_trace *trace = worker->spare_traces;
    if (!trace || !zs_scratch_reserve(&trace->buffer, nodes * (sizeof(zs_choice) + sizeof(uint64_t))))
        return NULL;
    worker->spare_traces = trace->next;
    trace->choices = trace->buffer.bytes;
    trace->needed = (uint64_t *)(trace->choices + nodes);
    trace->marked = false;
    return trace;
}

zs_status zs_program_bound(zs_program *program, zs_worker *worker, const zs_boxes *boxes, zs_keep keep,
                           zs_verdict *verdict, zs_error *error)
{
    void *scratch = zs_scratch_reserve(&worker->slots, zs_interpreter_scratch(&program->tape));
    verdict->program = program;
    verdict->trace = scratch && keep != ZS_KEEP_NOTHING ? take_trace(worker, program->function->count) : NULL;
    if (!scratch || (keep != ZS_KEEP_NOTHING && !verdict->trace))
        return zs_fail_memory(error);
    worker->interpreter->bound(&program->tape, scratch, boxes, keep,
                               verdict->trace ? verdict->trace->choices : NULL, verdict);
    return ZS_OK;
}

void zs_verdict_release(zs_verdict *verdict, zs_worker *worker)
{
    if (!verdict->trace)
        return;
    verdict->trace->next = worker->spare_traces;
    worker->spare_traces = verdict->trace;
    verdict->trace = NULL;
}

static bool is_same(const zs_program *cached, const zs_function *pruned, const zs_program *parent)
{
    return cached && cached->source == parent->source && cached->function->table == pruned->table &&
           zs_function_equal(cached->function, pruned) &&
           !memcmp(cached->function->lines, pruned->lines, pruned->count * sizeof *pruned->lines);
}

static zs_status cache_copy(zs_worker *worker, zs_program **entry, const zs_function *pruned,
                            const zs_program *parent, zs_error *error)
{
    zs_function *copy = zs_function_copy(pruned);
    if (!copy)
        return zs_fail_memory(error);
    zs_program *made;
    ZS_TRY(zs_program_create(copy, parent->source, &made, error));

    if (worker->cached_nodes > MAX_CACHED_NODES)
        zs_worker_clear_cache(worker);
    worker->cached_nodes += pruned->count - (*entry ? (size_t)(*entry)->function->count : 0);
    zs_program_release(*entry);
    *entry = made;
    return ZS_OK;
}

static zs_status find_pruned(const zs_verdict *verdict, zs_worker *worker, uint64_t boxes, zs_program **found,
                             zs_error *error)
{
    const zs_function *function = verdict->program->function;
    size_t count = function->count;
    zs_function pruned = {.table = function->table};
    pruned.nodes = zs_scratch_reserve(
        &worker->pruned, count * sizeof(zs_node) + (3 * count + function->output_count) * sizeof(uint32_t));
    if (!pruned.nodes)
        return zs_fail_memory(error);
    pruned.lines = (uint32_t *)(pruned.nodes + count);
    pruned.outputs = pruned.lines + count;
    zs_prune_extract(function, verdict->trace->choices, verdict->trace->needed, boxes,
                     pruned.outputs + function->output_count, &pruned);

    zs_program **entry = &worker->cache[zs_function_hash(&pruned) % ZS_CACHED_PROGRAMS];
    if (!is_same(*entry, &pruned, verdict->program))
        ZS_TRY(cache_copy(worker, entry, &pruned, verdict->program, error));
    *found = *entry;
    return ZS_OK;
}

zs_status zs_verdict_prune(zs_verdict *verdict, zs_worker *worker, uint64_t boxes, zs_program **pruned,
                           zs_error *error)
{
    zs_trace *trace = verdict->trace;
    uint64_t together = boxes & (boxes - 1) ? boxes : 0;
    if (trace && (!trace->marked || trace->marked_together != together)) {
        trace->decided = zs_prune_mark(verdict->program->function, trace->choices, together, trace->needed);
        trace->marked = true;
        trace->marked_together = together;
    }
    zs_program *found = verdict->program;
    if (trace && trace->decided & boxes)
        ZS_TRY(find_pruned(verdict, worker, boxes, &found, error));
    atomic_fetch_add_explicit(&found->references, 1, memory_order_relaxed);
    *pruned = found;
    return ZS_OK;
}
