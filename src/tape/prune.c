#include "tape/prune.h"

#include "base/memory.h"

#include <string.h>

static bool is_decided(uint64_t taken, uint64_t boxes)
{
    return !(boxes & ~taken);
}

// A loop stays or goes as a whole.
static void mark_loop(const zs_function *function, zs_ref repeat, zs_decision *choices, uint64_t *needed)
{
    for (zs_ref ref = function->nodes[repeat].arg[1]; ref < repeat; ref++) {
        needed[ref] |= needed[repeat];
        choices[ref] = (zs_decision){0};
    }
}

// Counts the words that have each bit set. Byte k of lane j counts bit 8k + j.
typedef struct tally {
    uint64_t __attribute__((vector_size(64))) bytes;
    uint32_t pending;
} tally;

static inline void empty_tally(tally *t, uint32_t sums[64])
{
    for (int bit = 0; bit < 64; bit++)
        sums[bit] += (uint8_t)(t->bytes[bit % 8] >> bit / 8 * 8);
    *t = (tally){0};
}

static inline void add_to_tally(tally *t, uint64_t word, uint32_t sums[64])
{
    t->bytes += word >> (__typeof__(t->bytes)){0, 1, 2, 3, 4, 5, 6, 7} & 0x0101010101010101u;
    if (++t->pending == UINT8_MAX)
        empty_tally(t, sums);
}

ZS_VECTORIZED static void mark(const zs_function *function, zs_decision *choices, uint64_t together,
                               uint64_t *needed, uint32_t *sizes)
{
    tally kept = {0};
    for (zs_ref ref = function->count; ref-- > function->constant_count;) {
        const zs_node *node = &function->nodes[ref];
        uint64_t boxes = needed[ref];
        if (node->flags & ZS_NODE_CHOOSES) {
            zs_decision choice = choices[ref];
            if (together)
                choice = (zs_decision){is_decided(choice.first, boxes & together) ? UINT64_MAX : 0,
                                       is_decided(choice.second, boxes & together) ? UINT64_MAX : 0};
            choice.second &= ~choice.first;
            int first = node->op == ZS_OP_SELECT;
            needed[node->arg[first]] |= boxes & ~choice.second;
            needed[node->arg[first + 1]] |= boxes & ~choice.first;
            boxes &= ~choice.first & ~choice.second;
        } else if (node->op == ZS_OP_REPEAT) {
            mark_loop(function, ref, choices, needed);
        }
        for (int k = 0; k < 3; k++)
            needed[zs_node_operand(node, k, ref)] |= boxes;
        add_to_tally(&kept, boxes, sizes);
    }
    empty_tally(&kept, sizes);
}

void zs_prune_mark(const zs_function *function, zs_decision *choices, uint64_t boxes_together,
                   uint64_t *needed, uint32_t sizes[64])
{
    memset(needed, 0, function->count * sizeof *needed);
    memset(sizes, 0, 64 * sizeof *sizes);
    for (uint32_t i = 0; i < function->output_count; i++)
        needed[function->outputs[i]] = UINT64_MAX;
    mark(function, choices, boxes_together, needed, sizes);
}

// No branch here depends on a node: each tape is new to the processor, which would guess half of them wrong.
void zs_prune_extract(const zs_function *function, const zs_decision *choices, const uint64_t *needed,
                      uint64_t boxes, uint32_t *scratch, zs_function *pruned)
{
    const zs_function from = *function;
    zs_node *restrict nodes = pruned->nodes;
    uint32_t *restrict lines = pruned->lines;
    uint32_t *restrict kept = scratch, *restrict renamed = scratch + from.count, kept_count = 0, count = 0;
    for (zs_ref ref = 0; ref < from.count; ref++) {
        kept[kept_count] = ref;
        kept_count += (needed[ref] & boxes) != 0;
    }
    renamed[0] = 0; // which the operands past a node's arity are
    for (uint32_t i = 0; i < kept_count; i++) {
        const zs_ref ref = kept[i];
        const zs_node *node = &from.nodes[ref];
        const uint32_t refers = -(uint32_t)(zs_ops[node->op].arity > 0),
                       chooses = (node->flags & ZS_NODE_CHOOSES) != 0;
        const uint64_t users = needed[ref] & boxes;
        const uint32_t first = is_decided(choices[ref].first, users);
        const uint32_t decided = chooses & (first | is_decided(choices[ref].second, users));
        const zs_ref chosen = renamed[node->arg[(node->op == ZS_OP_SELECT) + !first] & -decided];
        nodes[count] = *node;
        nodes[count].arg[0] = renamed[node->arg[0] & refers] | (node->arg[0] & ~refers);
        nodes[count].arg[1] = renamed[node->arg[1]];
        nodes[count].arg[2] = renamed[node->arg[2]];
        lines[count] = from.lines[ref];
        renamed[ref] = chosen | (count & (decided - 1));
        count += !decided;
    }
    pruned->count = count;
    pruned->output_count = from.output_count;
    for (uint32_t i = 0; i < from.output_count; i++)
        pruned->outputs[i] = renamed[from.outputs[i]];
}
