#include "tape/tape.h"

#include "base/error.h"
#include "base/vector.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

// Slots are given out walking backwards: at a value's last use, and taken back where it is made.
typedef struct allocator {
    uint32_t *slots, *spare;
    uint32_t spare_count, slot_count;
} allocator;

static inline void claim(allocator *slots, zs_ref ref)
{
    if (slots->slots[ref] == NO_SLOT)
        slots->slots[ref] = slots->spare_count ? slots->spare[--slots->spare_count] : slots->slot_count++;
}

// What a loop reads from before its start is needed again on each turn.
static void claim_through_loop(allocator *slots, const zs_function *function, zs_ref repeat)
{
    zs_ref loop = function->nodes[repeat].arg[1];
    for (zs_ref ref = loop; ref <= repeat; ref++) {
        const zs_node *node = &function->nodes[ref];
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            if (node->arg[k] <= loop)
                claim(slots, node->arg[k]);
    }
}

// The freedoms that an operand inherits from its node.
static unsigned inherited(const zs_function *function, const zs_node *node, int operand)
{
    const unsigned all = ZS_FREE_SIZE | ZS_FREE_ZERO_SIGN;
    if (node->op == ZS_OP_MIN || node->op == ZS_OP_MAX || node->op == ZS_OP_NEG)
        return all;
    if (node->op == ZS_OP_SELECT)
        return node->type == ZS_FLOAT && operand > 0 ? all : ZS_FREE_ZERO_SIGN;
    // Distances are often scaled last. A small factor could round a negative value to zero.
    if (node->op == ZS_OP_MUL && node->arg[1] < function->constant_count) {
        float factor = zs_bits_float(function->nodes[node->arg[1]].arg[0]);
        return factor > 1e-3f && factor < INFINITY ? all : ZS_FREE_ZERO_SIGN;
    }
    bool may_divide_by_zero = node->op == ZS_OP_DIV && operand == 1 && !(node->flags & ZS_NODE_FINITE);
    return may_divide_by_zero || node->op == ZS_OP_AS_INT || node->op == ZS_OP_PHI || node->op == ZS_OP_CARRY
               ? 0
               : ZS_FREE_ZERO_SIGN;
}

zs_status zs_tape_init(zs_tape *tape, const zs_function *function, zs_error *error)
{
    size_t count = function->count;
    uint32_t *block = malloc(count * (2 * sizeof(uint32_t) + sizeof(uint8_t)) + 1);
    if (!block)
        return zs_fail_memory(error);
    allocator slots = {block, block + count, 0, 0};
    uint8_t *freedoms = (uint8_t *)(block + 2 * count);
    memset(block, 0, function->constant_count * sizeof *block);
    memset(block + function->constant_count, 0xff, (count - function->constant_count) * sizeof *block);
    memset(freedoms, ZS_FREE_ZERO_SIGN | (function->output_count == 1 ? ZS_FREE_SIZE : 0), count);

    for (uint32_t i = 0; i < function->output_count; i++)
        claim(&slots, function->outputs[i]);
    for (zs_ref ref = function->count; ref-- > function->constant_count;) {
        const zs_node *node = &function->nodes[ref];
        claim(&slots, ref);
        if (node->op == ZS_OP_REPEAT)
            claim_through_loop(&slots, function, ref);
        for (int k = 0; k < zs_ops[node->op].arity; k++) {
            claim(&slots, node->arg[k]);
            freedoms[node->arg[k]] &= (uint8_t)(freedoms[ref] & inherited(function, node, k));
        }
        slots.spare[slots.spare_count++] = slots.slots[ref];
    }
    *tape = (zs_tape){function, block, freedoms, slots.slot_count};
    return ZS_OK;
}

void zs_tape_free(zs_tape *tape)
{
    free(tape->slots);
    tape->slots = NULL;
}
