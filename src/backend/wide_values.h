// The interpreter on points.
#ifndef ZS_BACKEND_WIDE_VALUES_H
#define ZS_BACKEND_WIDE_VALUES_H

#include "backend/interpreter.h"
#include "base/memory.h"
#include "graph/kernels.h"

enum { VECTORS = ZS_BATCH / ZS_LANES, UNROLL = 4, CACHE_BYTES = 32 * 1024 };

typedef struct machine {
    const uint32_t *slots;
    value *constants, *variables;
    uint32_t constant_count;
    size_t width; // vectors in a variable
} machine;

// A constant is one vector, which a step of zero repeats.
typedef struct operand {
    value *at;
    size_t step;
} operand;

INLINE operand fetch(const machine *m, zs_ref ref)
{
    size_t varies = ref >= m->constant_count;
    size_t offset = m->constant_count + m->slots[ref] * m->width;
    return (operand){m->constants + (varies * (offset - ref) + ref), varies};
}

static bool is_tame(const float *values, size_t count)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = ZS_MAX(largest, zs_float_bits(values[i]) & 0x7fffffffu);
    return largest <= zs_float_bits(ZS_TAME_INPUT);
}

INLINE value gather(const zs_table *table, value index)
{
    words gathered;
    for (int i = 0; i < ZS_LANES; i++)
        gathered[i] = table->words[((words)index)[i]];
    return (value)gathered;
}

INLINE void copy_vectors(value *to, operand from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from.at[i * from.step];
}

// Lanes past the last point repeat it, so that they keep no loop turning.
INLINE void load_input(value *to, const float *from, size_t count, size_t vectors)
{
    size_t whole = count / ZS_LANES;
    for (size_t i = 0; i < whole; i++)
        memcpy(&to[i], from + i * ZS_LANES, sizeof *to);
    for (size_t i = whole; i < vectors; i++)
        to[i] = BITS(ZS_FLOAT, zs_float_bits(from[count - 1]));
    if (count % ZS_LANES)
        memcpy(&to[whole], from + whole * ZS_LANES, count % ZS_LANES * sizeof *from);
}

INLINE void store_output(float *to, operand from, size_t count)
{
    size_t whole = count / ZS_LANES;
    for (size_t i = 0; i < whole; i++)
        memcpy(to + i * ZS_LANES, &from.at[i * from.step], sizeof *from.at);
    if (count % ZS_LANES)
        memcpy(to + whole * ZS_LANES, &from.at[whole * from.step], count % ZS_LANES * sizeof *to);
}

INLINE bool any_lane(operand mask, size_t vectors)
{
    words any = {0};
    for (size_t i = 0; i < vectors; i++)
        any |= (words)mask.at[i * mask.step];
    return lane_bits((value)any) != 0;
}

#define FETCH(which, arity) fetch(&m, node->arg[(which) < (arity) ? (which) : 0])

// Goes over the batches of `boxes`, each `vectors` long.
#define EACH_BATCH(boxes) for (uint64_t left = (boxes); left; left &= left - 1)
#define START ((size_t)__builtin_ctzll(left) * VECTORS)

INLINE operand skip(operand from, size_t vectors)
{
    return (operand){from.at + vectors * from.step, from.step};
}

#define EXECUTE(name, arity, type)                                                                           \
    case ZS_OP_##name: {                                                                                     \
        const operand operands[] = {FETCH(0, arity), FETCH(1, arity), FETCH(2, arity)};                      \
        EACH_BATCH(boxes)                                                                                    \
        {                                                                                                    \
            operand a = skip(operands[0], START), b = skip(operands[1], START),                              \
                    c = skip(operands[2], START);                                                            \
            for (value *to = out + START, *end = to + vectors; to < end;) {                                  \
                _Pragma("GCC unroll 4") for (int i = 0; i < UNROLL;                                          \
                                             i++, a.at += a.step, b.at += b.step, c.at += c.step) *to++ =    \
                    kernel_##name(NULL, *a.at, *b.at, *c.at);                                                \
            }                                                                                                \
        }                                                                                                    \
        break;                                                                                               \
    }

// Copies a node's chosen operands, and returns the boxes in which it is still to be computed.
INLINE uint64_t follow_choices(machine m, const zs_node *node, zs_decision choice, uint64_t boxes, value *out)
{
    const int first = node->op == ZS_OP_SELECT;
    const operand choices[] = {fetch(&m, node->arg[first]), fetch(&m, node->arg[first + 1])};
    EACH_BATCH(boxes & choice.first) copy_vectors(out + START, skip(choices[0], START), VECTORS);
    EACH_BATCH(boxes & choice.second & ~choice.first)
    copy_vectors(out + START, skip(choices[1], START), VECTORS);
    return boxes & ~choice.first & ~choice.second;
}

// `count` points from `first` on, which fit a variable. With `marks` there is a batch of them for each box,
// and no loop.
INLINE uint32_t run_block(const zs_function *function, machine m, const zs_marks *marks,
                          const float *const *inputs, size_t first, size_t count)
{
    const size_t vectors = (count + (size_t)UNROLL * ZS_LANES - 1) / ((size_t)UNROLL * ZS_LANES) * UNROLL;
    const zs_node *nodes = function->nodes;
    for (zs_ref ref = m.constant_count, last = function->count; ref < last; ref++) {
        const zs_node *node = &nodes[ref];
        value *out = m.variables + m.slots[ref] * m.width;
        uint64_t boxes = marks ? marks->needed[ref] & marks->boxes : 1;
        if (!boxes)
            continue;
        if (marks && node->flags & ZS_NODE_CHOOSES)
            boxes = follow_choices(m, node, marks->choices[ref], boxes, out);
        switch ((zs_op)node->op) {
            ZS_ARITHMETIC_OPS(EXECUTE)
        case ZS_OP_CONST:
        case ZS_OP_UNIFORM: break;
        case ZS_OP_INPUT:
            EACH_BATCH(boxes)
            load_input(out + START, inputs[node->arg[0]] + first + START * ZS_LANES, count, vectors);
            break;
        case ZS_OP_LOAD: {
            operand index = FETCH(0, 1);
            EACH_BATCH(boxes)
            for (size_t i = START; i < START + vectors; i++)
                out[i] = gather(function->table, index.at[i * index.step]);
            break;
        }
        case ZS_OP_COPY:
        case ZS_OP_PHI:
        case ZS_OP_EXIT: copy_vectors(out, FETCH(0, 1), vectors); break;
        case ZS_OP_CARRY: copy_vectors(FETCH(0, 2).at, FETCH(1, 2), vectors); break;
        case ZS_OP_LOOP: (*out)[0] = 0; break;
        case ZS_OP_REPEAT:
            if (!any_lane(FETCH(0, 2), vectors))
                break;
            if (++(*FETCH(1, 2).at)[0] == ZS_MAX_TURNS)
                return function->lines[ref];
            ref = node->arg[1];
            break;
        }
    }
    return ZS_NO_FAULT;
}

static machine start_machine(const zs_tape *tape, value *scratch, size_t batches)
{
    const zs_function *function = tape->function;
    for (uint32_t i = 0; i < function->constant_count; i++)
        scratch[i] = BITS(ZS_FLOAT, function->nodes[i].arg[0]);
    return (machine){tape->slots, scratch, scratch + function->constant_count, function->constant_count,
                     batches * VECTORS};
}

static void run_marked(const zs_tape *tape, void *scratch, const zs_marks *marks, const float *const *inputs,
                       float *output)
{
    machine m = start_machine(tape, scratch, ZS_MARKED_BATCHES);
    (void)run_block(tape->function, m, marks, inputs, 0, ZS_BATCH);
    EACH_BATCH(marks->boxes)
    store_output(output + START * ZS_LANES, skip(fetch(&m, tape->function->outputs[0]), START), ZS_BATCH);
}

static uint32_t run(const zs_tape *tape, void *scratch, const float *const *inputs, float *const *outputs,
                    size_t count)
{
    const zs_function *function = tape->function;
    size_t batches = CACHE_BYTES / ((tape->slot_count + 1) * sizeof(float) * ZS_BATCH);
    batches = ZS_MIN(ZS_MAX(batches, 2), ZS_MAX_BATCHES);
    batches = ZS_MIN(batches, (count + ZS_BATCH - 1) / ZS_BATCH);
    machine m = start_machine(tape, scratch, batches);
    for (size_t first = 0; first < count; first += batches * ZS_BATCH) {
        size_t points = ZS_MIN(batches * ZS_BATCH, count - first);
        uint32_t fault = run_block(function, m, NULL, inputs, first, points);
        if (fault != ZS_NO_FAULT)
            return fault;
        for (uint32_t i = 0; i < function->output_count; i++)
            store_output(outputs[i] + first, fetch(&m, function->outputs[i]), points);
    }
    return ZS_NO_FAULT;
}

#endif
