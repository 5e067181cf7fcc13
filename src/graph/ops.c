#include "graph/kernels.h"
#include "graph/ranges.h"

#define INFO(name, arity, type) {#name, arity, type},
const zs_op_info zs_ops[] = {ZS_OPS(INFO)};

static uint32_t bits_of(value x)
{
    return ((words)x)[0];
}

uint32_t zs_op_fold(zs_op op, uint32_t a, uint32_t b, uint32_t c)
{
    switch (op) {
#define FOLD(name, arity, type)                                                                              \
    case ZS_OP_##name: return bits_of(kernel_##name(NULL, BITS(type, a), BITS(type, b), BITS(type, c)));
        ZS_ARITHMETIC_OPS(FOLD)
        ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
    }
    return 0;
}

zs_bits_range zs_op_range(zs_op op, zs_type type, const zs_bits_range operands[3])
{
    range in[3], out = anything(NULL, type);
    for (int i = 0; i < 3; i++)
        in[i] = (range){BITS(type, operands[i].low), BITS(type, operands[i].high),
                        operands[i].nan ? ALWAYS : NEVER};
    switch (op) {
#define BOUND(name, arity, table_type)                                                                       \
    case ZS_OP_##name: out = range_##name(NULL, false, type, in[0], in[1], in[2]); break;
        ZS_ARITHMETIC_OPS(BOUND)
        ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
    }
    return (zs_bits_range){bits_of(out.low), bits_of(out.high), bits_of(out.nan) != 0};
}
