#include "tape/prune.h"

#include <string.h>

static bool is_decided(uint64_t taken, uint64_t boxes)
{
    return !(boxes & ~taken);
}

// A loop stays or goes as a whole.
static void mark_loop(const zs_function *function, zs_ref repeat, zs_choice *choices, uint64_t *needed)
{
    for (zs_ref ref = function->nodes[repeat].arg[1]; ref < repeat; ref++) {
        needed[ref] |= needed[repeat];
        choices[ref] = (zs_choice){0};
    }
}

uint64_t zs_prune_mark(const zs_function *function, zs_choice *choices, uint64_t boxes_together,
                       uint64_t *needed)
{
    memset(needed, 0, function->count * sizeof *needed);
    for (uint32_t i = 0; i < function->output_count; i++)
        needed[function->outputs[i]] = UINT64_MAX;
    uint64_t decided = 0;
    for (zs_ref ref = function->count; ref-- > function->constant_count;) {
        const zs_node *node = &function->nodes[ref];
        uint64_t boxes = needed[ref];
        if (node->flags & ZS_NODE_CHOOSES) {
            zs_choice choice = choices[ref];
            if (boxes_together)
                choice = (zs_choice){is_decided(choice.first, boxes & boxes_together) ? UINT64_MAX : 0,
                                     is_decided(choice.second, boxes & boxes_together) ? UINT64_MAX : 0};
            choice.second &= ~choice.first;
            int first = node->op == ZS_OP_SELECT;
            needed[node->arg[0]] |= boxes & ~choice.first & ~choice.second;
            needed[node->arg[first]] |= boxes & ~choice.second;
            needed[node->arg[first + 1]] |= boxes & ~choice.first;
            decided |= boxes & (choice.first | choice.second);
            continue;
        }
        if (node->op == ZS_OP_REPEAT)
            mark_loop(function, ref, choices, needed);
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            needed[node->arg[k]] |= boxes;
    }
    return decided;
}

void zs_prune_extract(const zs_function *function, const zs_choice *choices, const uint64_t *needed,
                      uint64_t boxes, uint32_t *scratch, zs_function *pruned)
{
    uint32_t *kept = scratch, *renamed = scratch + function->count, kept_count = 0, count = 0;
    for (zs_ref ref = 0; ref < function->count; ref++) {
        kept[kept_count] = ref;
        kept_count += (needed[ref] & boxes) != 0;
    }
    for (uint32_t i = 0; i < kept_count; i++) {
        zs_ref ref = kept[i];
        zs_node node = function->nodes[ref];
        if (node.flags & ZS_NODE_CHOOSES) {
            uint64_t users = needed[ref] & boxes;
            bool first = is_decided(choices[ref].first, users),
                 second = is_decided(choices[ref].second, users);
            if (first || second) {
                renamed[ref] = renamed[node.arg[(node.op == ZS_OP_SELECT) + !first]];
                continue;
            }
        }
        for (int k = 0; k < zs_ops[node.op].arity; k++)
            node.arg[k] = renamed[node.arg[k]];
        pruned->nodes[count] = node;
        pruned->lines[count] = function->lines[ref];
        renamed[ref] = count++;
    }
    pruned->count = count;
    pruned->output_count = function->output_count;
    for (uint32_t i = 0; i < function->output_count; i++)
        pruned->outputs[i] = renamed[function->outputs[i]];
}
