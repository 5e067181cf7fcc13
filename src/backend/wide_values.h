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

#define EXECUTE(name, arity, type)                                                                           \
    case ZS_OP_##name: {                                                                                     \
        operand a = FETCH(0, arity), b = FETCH(1, arity), c = FETCH(2, arity);                               \
        for (const value *end = out + vectors; out < end;) {                                                 \
            _Pragma("GCC unroll 4") for (int i = 0; i < UNROLL;                                              \
                                         i++, a.at += a.step, b.at += b.step, c.at += c.step) *out++ =       \
                kernel_##name(NULL, *a.at, *b.at, *c.at);                                                    \
        }                                                                                                    \
        break;                                                                                               \
    }

// `count` points from `first` on, which fit a variable.
static uint32_t run_block(const zs_function *function, machine m, const float *const *inputs, size_t first,
                          size_t count)
{
    const size_t vectors = (count + (size_t)UNROLL * ZS_LANES - 1) / ((size_t)UNROLL * ZS_LANES) * UNROLL;
    const zs_node *nodes = function->nodes;
    for (zs_ref ref = m.constant_count, last = function->count; ref < last; ref++) {
        const zs_node *node = &nodes[ref];
        value *out = m.variables + m.slots[ref] * m.width;
        switch ((zs_op)node->op) {
            ZS_ARITHMETIC_OPS(EXECUTE)
        case ZS_OP_CONST:
        case ZS_OP_UNIFORM: break;
        case ZS_OP_INPUT: load_input(out, inputs[node->arg[0]] + first, count, vectors); break;
        case ZS_OP_LOAD: {
            operand index = FETCH(0, 1);
            for (size_t i = 0; i < vectors; i++)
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

static uint32_t run(const zs_tape *tape, void *scratch, const float *const *inputs, float *const *outputs,
                    size_t count)
{
    const zs_function *function = tape->function;
    size_t batches = CACHE_BYTES / ((tape->slot_count + 1) * sizeof(float) * ZS_BATCH);
    batches = ZS_MIN(ZS_MAX(batches, 2), ZS_MAX_BATCHES);
    batches = ZS_MIN(batches, (count + ZS_BATCH - 1) / ZS_BATCH);
    value *constants = scratch;
    machine m = {tape->slots, constants, constants + function->constant_count, function->constant_count,
                 batches * VECTORS};
    for (uint32_t i = 0; i < m.constant_count; i++)
        constants[i] = BITS(ZS_FLOAT, function->nodes[i].arg[0]);

    for (size_t first = 0; first < count; first += batches * ZS_BATCH) {
        size_t points = ZS_MIN(batches * ZS_BATCH, count - first);
        uint32_t fault = run_block(function, m, inputs, first, points);
        if (fault != ZS_NO_FAULT)
            return fault;
        for (uint32_t i = 0; i < function->output_count; i++)
            store_output(outputs[i] + first, fetch(&m, function->outputs[i]), points);
    }
    return ZS_NO_FAULT;
}

#endif
