// The interpreter on boxes: the interval rules run straight from the tape, since most pruned tapes are
// bounded only once or twice and would not repay a transformed copy.
#ifndef ZS_BACKEND_WIDE_BOUNDS_H
#define ZS_BACKEND_WIDE_BOUNDS_H

#include "backend/wide_values.h"
#include "graph/ranges.h"

// Past this, a value keeps its sign through the factors that tape.c lets signs pass.
#define CLEAR_SIGN 1e-18f

typedef struct bounder {
    const uint32_t *slots;
    range *ranges;
    uint32_t constant_count;
    bool nan_free; // in the whole tape, so that nobody reads or writes the NaN masks
} bounder;

typedef struct bounded {
    range *at;
    size_t step;
} bounded;

INLINE bounded fetch_range(const bounder *m, zs_ref ref)
{
    size_t varies = ref >= m->constant_count;
    size_t offset = m->constant_count + (size_t)m->slots[ref] * VECTORS;
    return (bounded){m->ranges + (varies * (offset - ref) + ref), varies};
}

INLINE range read_range(bounded from, size_t i, bool finite)
{
    const range *at = &from.at[i * from.step];
    return (range){at->low, at->high, finite ? NEVER : at->nan};
}

INLINE void write_range(range *to, range result, bool nan_free)
{
    to->low = result.low;
    to->high = result.high;
    if (!nan_free)
        to->nan = result.nan;
}

// Whether MIN(winner, loser) can become `winner`; with `sign_only`, also if `loser` is positive.
INLINE value wins_min(GRAPH, range winner, range loser, bool sign_only)
{
    value mark = sign_only ? LESSER(winner.high, NUMBER(CLEAR_SIGN)) : winner.high;
    return AND(LT(mark, loser.low), NOT(winner.nan));
}

INLINE value rests_at(GRAPH, range a, float number)
{
    return AND(AND(EQ(a.low, NUMBER(number)), EQ(a.high, NUMBER(number))), NOT(a.nan));
}

// Whether a node with these operands is the one called `own`. `second` says which of the two that is.
INLINE value is_chosen(GRAPH, zs_op op, bool finite, bool sign_only, range own, range other, range share,
                       bool second)
{
    const value absorbed = finite ? ALWAYS : NOT(OR(is_unbounded(graph, other), other.nan));
    if (op == ZS_OP_MIX)
        return AND(rests_at(graph, share, second), absorbed);
    if (op == ZS_OP_SELECT)
        return second ? NOT(other.low) : own.high;
    if (op == ZS_OP_MIN)
        return wins_min(graph, own, other, sign_only);
    if (op == ZS_OP_MAX)
        return wins_min(graph, range_NEG(graph, finite, ZS_FLOAT, own, own, own),
                        range_NEG(graph, finite, ZS_FLOAT, other, own, own), sign_only);
    if (op == ZS_OP_MUL)
        return OR(rests_at(graph, other, 1), AND(rests_at(graph, own, 0), absorbed));
    return op == (second ? ZS_OP_SUB : ZS_OP_SQUARE_ADD) ? NEVER : rests_at(graph, other, 0);
}

INLINE zs_decision choose(GRAPH, zs_op op, bool finite, unsigned freedoms, bounded first, bounded second,
                          bounded third)
{
    zs_decision choice = {0};
    for (size_t i = 0; i < VECTORS && (!zs_op_has_identity(op) || freedoms & ZS_FREE_ZERO_SIGN); i++) {
        range a = read_range(first, i, finite), b = read_range(second, i, finite),
              c = read_range(third, i, finite);
        choice.first |= lane_bits(is_chosen(graph, op, finite, freedoms & ZS_FREE_SIZE, a, b, c, false))
                        << i * ZS_LANES;
        choice.second |= lane_bits(is_chosen(graph, op, finite, freedoms & ZS_FREE_SIZE, b, a, c, true))
                         << i * ZS_LANES;
    }
    return choice;
}

INLINE bool chooses(zs_op op, const zs_node *node)
{
    return op == ZS_OP_MIN || op == ZS_OP_MAX || op == ZS_OP_SELECT ||
           (zs_op_has_identity(op) && node->flags & ZS_NODE_CHOOSES);
}

#define FETCH_RANGE(which, arity) fetch_range(&m, node->arg[(which) < (arity) ? (which) : 0])

#define BOUND_CASE(name, arity, finite)                                                                      \
    case ZS_OP_##name * 2 + (finite): {                                                                      \
        bounded a = FETCH_RANGE(0, arity), b = FETCH_RANGE(1, arity), c = FETCH_RANGE(2, arity);             \
        if (keep != ZS_KEEP_NOTHING && chooses(ZS_OP_##name, node))                                          \
            choices[ref] = choose(NULL, ZS_OP_##name, finite, tape->freedoms[ref] & usable, a, b, c);        \
        for (size_t i = 0; i < VECTORS; i++)                                                                 \
            write_range(&out[i],                                                                             \
                        range_##name(NULL, finite, node->type, read_range(a, i, finite),                     \
                                     read_range(b, i, finite), read_range(c, i, finite)),                    \
                        (finite) && m.nan_free);                                                             \
        break;                                                                                               \
    }
#define BOUND_CASES(name, arity, type) BOUND_CASE(name, arity, 0) BOUND_CASE(name, arity, 1)

static void bound_input(range *out, const zs_boxes *boxes, uint32_t axis, bool tame)
{
    for (size_t i = 0; i < VECTORS; i++) {
        range input = {.nan = NEVER};
        memcpy(&input.low, boxes->min[axis] + i * ZS_LANES, sizeof input.low);
        memcpy(&input.high, boxes->max[axis] + i * ZS_LANES, sizeof input.high);
        out[i] = tame ? input
                      : either(NULL, kernel_LE(NULL, input.low, input.high, input.low), input,
                               anything(NULL, ZS_FLOAT));
    }
}

// Returns the node after which to go on. A REPEAT's `low` holds the boxes for which the loop was cut short.
static zs_ref bound_structure(const zs_function *function, bounder m, zs_ref ref, range *out)
{
    const zs_node *node = &function->nodes[ref];
    if (node->op == ZS_OP_LOOP) {
        out->low[0] = 0;
        return ref;
    }
    int arity = zs_ops[node->op].arity;
    bounded a = FETCH_RANGE(0, arity), b = FETCH_RANGE(1, arity), c = FETCH_RANGE(2, arity);
    uint64_t again = 0;
    for (size_t i = 0; i < VECTORS; i++) {
        range first = read_range(a, i, m.nan_free), second = read_range(b, i, m.nan_free);
        if (node->op == ZS_OP_LOAD)
            out[i] = load_range(NULL, first, gather(function->table, first.low), second.low, c.at->low);
        else if (node->op == ZS_OP_CARRY)
            a.at[i] = second;
        else if (node->op == ZS_OP_EXIT)
            out[i] = either(NULL, second.low, anything(NULL, node->type), first);
        else
            out[i] = first;
        again |= lane_bits(first.low);
    }
    return node->op == ZS_OP_REPEAT && again && ++b.at->low[0] < MAX_RANGE_TURNS ? node->arg[1] : ref;
}

static void give_verdict(GRAPH, bounded result, bool nan_free, zs_verdict *verdict)
{
    verdict->maybe_nan = verdict->inside = verdict->outside = 0;
    for (size_t i = 0; i < VECTORS; i++) {
        range final = read_range(result, i, nan_free);
        memcpy(verdict->low + i * ZS_LANES, &final.low, sizeof final.low);
        memcpy(verdict->high + i * ZS_LANES, &final.high, sizeof final.high);
        verdict->maybe_nan |= lane_bits(final.nan) << i * ZS_LANES;
        verdict->inside |= lane_bits(AND(LT(final.high, NUMBER(0)), NOT(final.nan))) << i * ZS_LANES;
        verdict->outside |= lane_bits(OR(LE(NUMBER(0), final.low), LT(final.high, final.low)))
                            << i * ZS_LANES;
    }
}

static void bound(const zs_tape *tape, void *scratch, const zs_boxes *boxes, zs_keep keep,
                  zs_decision *choices, zs_verdict *verdict)
{
    const zs_function *function = tape->function;
    const zs_node *nodes = function->nodes;
    bool tame = true;
    for (int axis = 0; axis < 3; axis++)
        tame = tame && is_tame(boxes->min[axis], ZS_BATCH) && is_tame(boxes->max[axis], ZS_BATCH);
    const unsigned usable = ZS_FREE_ZERO_SIGN | (keep == ZS_KEEP_SIGN ? ZS_FREE_SIZE : 0);
    const unsigned trusted = tame ? ZS_NODE_FINITE : 0;
    const bounder m = {tape->slots, scratch, function->constant_count,
                       tame && function->finite && !function->has_loops};
    for (uint32_t i = 0; i < m.constant_count; i++) {
        value bits = BITS(ZS_FLOAT, nodes[i].arg[0]);
        write_range(&m.ranges[i], m.nan_free ? BETWEEN(bits, bits) : exactly(NULL, nodes[i].type, bits),
                    m.nan_free);
    }

    for (zs_ref ref = m.constant_count, last = function->count; ref < last; ref++) {
        const zs_node *node = &nodes[ref];
        range *out = m.ranges + m.constant_count + (size_t)m.slots[ref] * VECTORS;
        switch (node->op * 2u + (node->flags & trusted)) {
            ZS_ARITHMETIC_OPS(BOUND_CASES)
        case ZS_OP_INPUT * 2:
        case ZS_OP_INPUT * 2 + 1: bound_input(out, boxes, node->arg[0], tame); break;
        default: ref = bound_structure(function, m, ref, out);
        }
    }
    give_verdict(NULL, fetch_range(&m, function->outputs[0]), m.nan_free, verdict);
}

#endif
