#include "tape/tape.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

// Slots are given out walking backwards: at a value's last use, and taken back where it is made.
typedef struct allocator {
    uint32_t *slots;
    uint32_t *spare; // a stack that grows downwards, and begins with all slots in order
    uint32_t used, slot_count;
} allocator;

static inline void claim(allocator *slots, zs_ref ref)
{
    const uint32_t own = slots->slots[ref], fresh = own == NO_SLOT;
    slots->slots[ref] = own & (slots->spare[slots->used] | (fresh - 1));
    slots->used += fresh;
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

// The freedoms that a node's operands inherit from it: two bits each.
static unsigned inherited(const zs_function *function, const zs_node *node)
{
    enum { EACH = 0x15, SIZES = EACH * ZS_FREE_SIZE, ZERO_SIGNS = EACH * ZS_FREE_ZERO_SIGN };
    static const uint8_t changes[UINT8_MAX + 1] = {
        [ZS_OP_MIN] = SIZES,         [ZS_OP_MAX] = SIZES,      [ZS_OP_NEG] = SIZES,
        [ZS_OP_AS_INT] = ZERO_SIGNS, [ZS_OP_PHI] = ZERO_SIGNS, [ZS_OP_CARRY] = ZERO_SIGNS};
    // Distances are often scaled last. A small factor could round a negative value to zero.
    const zs_node *factor = &function->nodes[node->arg[1]];
    const bool scales = (int)(node->op == ZS_OP_MUL) & (factor->op == ZS_OP_CONST) &
                        (zs_bits_float(factor->arg[0]) > 1e-3f) & (zs_bits_float(factor->arg[0]) < INFINITY);
    const bool selects = (node->op == ZS_OP_SELECT) & (node->type == ZS_FLOAT);
    const bool may_divide_by_zero = (node->op == ZS_OP_DIV) & !(node->flags & ZS_NODE_FINITE);
    return ZERO_SIGNS ^ changes[node->op] ^ scales * SIZES ^ selects * (SIZES - ZS_FREE_SIZE) ^
           may_divide_by_zero * (ZS_FREE_ZERO_SIGN << 2);
}

zs_status zs_tape_init(zs_tape *tape, const zs_function *function, zs_error *error)
{
    const zs_function f = *function;
    const size_t count = f.count;
    uint32_t *block = malloc(count * (2 * sizeof(uint32_t) + sizeof(uint8_t)) + sizeof(uint32_t));
    if (!block)
        return zs_fail_memory(error);
    allocator slots = {block, block + count, 0, 0};
    uint8_t *restrict freedoms = (uint8_t *)(block + 2 * count + 1);
    for (uint32_t i = 0; i < count; i++)
        slots.slots[i] = i < f.constant_count ? 0 : NO_SLOT;
    for (uint32_t i = 0; i <= count; i++)
        slots.spare[i] = i;
    memset(freedoms, ZS_FREE_ZERO_SIGN | (f.output_count == 1 ? ZS_FREE_SIZE : 0), count);

    for (uint32_t i = 0; i < f.output_count; i++)
        claim(&slots, f.outputs[i]);
    for (zs_ref ref = f.count; ref-- > f.constant_count;) {
        const zs_node *node = &f.nodes[ref];
        claim(&slots, ref);
        if (node->op == ZS_OP_REPEAT)
            claim_through_loop(&slots, function, ref);
        const unsigned own = freedoms[ref], passed = inherited(&f, node);
        for (int k = 0; k < 3; k++) {
            zs_ref operand = zs_node_operand(node, k, ref);
            claim(&slots, operand);
            freedoms[operand] &= (uint8_t)(own & passed >> 2 * k);
        }
        freedoms[ref] = (uint8_t)own;
        slots.slot_count = ZS_MAX(slots.slot_count, slots.used);
        slots.spare[--slots.used] = slots.slots[ref];
    }
    *tape = (zs_tape){function, block, freedoms, slots.slot_count};
    return ZS_OK;
}

void zs_tape_free(zs_tape *tape)
{
    free(tape->slots);
    tape->slots = NULL;
}
