// The one table of operations. Every value is 32 bits; a bool is all ones or zero.
//
// X(NAME, operand count, result type). kernels.h gives the exact meaning of the primitive ones, and
// composites.h builds the composite ones from those.
#ifndef ZS_GRAPH_OPS_H
#define ZS_GRAPH_OPS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum zs_type {
    ZS_FLOAT,
    ZS_INT, // signed or not, as each operation reads it
    ZS_BOOL,
    ZS_LIKE, // in the table alone: the operands decide
} zs_type;

#define ZS_PRIMITIVE_OPS(X)                                                                                  \
    X(NEG, 1, ZS_FLOAT)                                                                                      \
    X(ABS, 1, ZS_FLOAT)                                                                                      \
    X(SQUARE, 1, ZS_FLOAT)                                                                                   \
    X(SQRT, 1, ZS_FLOAT)                                                                                     \
    X(FLOOR, 1, ZS_FLOAT)                                                                                    \
    X(ROUND, 1, ZS_FLOAT) /* halves go to the even neighbour */                                              \
    X(TRUNC, 1, ZS_FLOAT)                                                                                    \
    X(ADD, 2, ZS_FLOAT)                                                                                      \
    X(SUB, 2, ZS_FLOAT)                                                                                      \
    X(MUL, 2, ZS_FLOAT)                                                                                      \
    X(DIV, 2, ZS_FLOAT)                                                                                      \
    X(FMA, 3, ZS_FLOAT)        /* a * b + c, rounded once */                                                 \
    X(SQUARE_ADD, 2, ZS_FLOAT) /* a * a + b, rounded once */                                                 \
    X(LESSER, 2, ZS_FLOAT)     /* a < b ? a : b. Front ends use MIN */                                       \
    X(GREATER, 2, ZS_FLOAT)    /* a > b ? a : b. Front ends use MAX */                                       \
    X(LT, 2, ZS_BOOL)                                                                                        \
    X(LE, 2, ZS_BOOL)                                                                                        \
    X(EQ, 2, ZS_BOOL)                                                                                        \
    X(NOT, 1, ZS_BOOL)                                                                                       \
    X(AND, 2, ZS_BOOL)                                                                                       \
    X(OR, 2, ZS_BOOL)                                                                                        \
    X(SELECT, 3, ZS_LIKE) /* a ? b : c */                                                                    \
    X(IADD, 2, ZS_INT)                                                                                       \
    X(ISUB, 2, ZS_INT)                                                                                       \
    X(IMUL, 2, ZS_INT)                                                                                       \
    X(IMIN, 2, ZS_INT)                                                                                       \
    X(IMAX, 2, ZS_INT)                                                                                       \
    X(ILT, 2, ZS_BOOL)                                                                                       \
    X(IEQ, 2, ZS_BOOL)                                                                                       \
    X(BIT_AND, 2, ZS_INT)                                                                                    \
    X(BIT_OR, 2, ZS_INT)                                                                                     \
    X(BIT_XOR, 2, ZS_INT)                                                                                    \
    X(SHL, 2, ZS_INT) /* shifts use the low five bits of b */                                                \
    X(SHR, 2, ZS_INT)                                                                                        \
    X(SAR, 2, ZS_INT)                                                                                        \
    X(TO_INT, 1, ZS_INT)     /* towards zero; INT32_MIN for NaN and out of range */                          \
    X(TO_FLOAT, 1, ZS_FLOAT) /* from signed */                                                               \
    X(AS_INT, 1, ZS_INT)     /* the same bits */                                                             \
    X(AS_FLOAT, 1, ZS_FLOAT)

#define ZS_COMPOSITE_OPS(X)                                                                                  \
    X(MIN, 2, ZS_FLOAT) /* MIN and MAX ignore a NaN operand */                                               \
    X(MAX, 2, ZS_FLOAT)                                                                                      \
    X(FRACT, 1, ZS_FLOAT)                                                                                    \
    X(MOD, 2, ZS_FLOAT)     /* a - b * floor(a / b) */                                                       \
    X(MIX, 3, ZS_FLOAT)     /* a * (1 - c) + b * c, which is exact at both ends */                           \
    X(CONFINE, 3, ZS_FLOAT) /* a, with the constants b and c as bounds that it is known to keep */           \
    X(SIN, 1, ZS_FLOAT)                                                                                      \
    X(COS, 1, ZS_FLOAT)                                                                                      \
    X(EXP2, 1, ZS_FLOAT)                                                                                     \
    X(LOG2, 1, ZS_FLOAT)                                                                                     \
    X(ATAN2, 2, ZS_FLOAT) /* the angle of the point (b, a) */                                                \
    X(TO_UINT, 1, ZS_INT) /* negative values wrap */                                                         \
    X(UINT_TO_FLOAT, 1, ZS_FLOAT)                                                                            \
    X(UDIV, 2, ZS_INT) /* all ones where b is zero */

// A loop runs as: PHI..., LOOP, its body, CARRY..., REPEAT. Each PHI has a CARRY. The body runs at least
// once.
#define ZS_STRUCTURE_OPS(X)                                                                                  \
    X(CONST, 0, ZS_LIKE)   /* arg[0] holds the bits */                                                       \
    X(INPUT, 0, ZS_FLOAT)  /* arg[0] is the input's number */                                                \
    X(UNIFORM, 0, ZS_LIKE) /* arg[0] is the word's number */                                                 \
    X(LOAD, 3, ZS_LIKE)    /* word a of the table; the constants b and c bound what it can be */             \
    X(COPY, 1, ZS_LIKE)                                                                                      \
    X(PHI, 1, ZS_LIKE) /* a variable of the next LOOP, which starts as a */                                  \
    X(LOOP, 0, ZS_BOOL)                                                                                      \
    X(CARRY, 2, ZS_LIKE)  /* the PHI a becomes b */                                                          \
    X(REPEAT, 2, ZS_BOOL) /* back to the LOOP b while a holds for any point */                               \
    X(EXIT, 2, ZS_LIKE)   /* the PHI a, after the REPEAT b */

#define ZS_ARITHMETIC_OPS(X) ZS_PRIMITIVE_OPS(X) ZS_COMPOSITE_OPS(X)
#define ZS_OPS(X) ZS_ARITHMETIC_OPS(X) ZS_STRUCTURE_OPS(X)

#define ZS_OP_ENUMERATOR(name, arity, type) ZS_OP_##name,
typedef enum zs_op { ZS_OPS(ZS_OP_ENUMERATOR) } zs_op;

// Expands to one case label for each operation of a list: ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
#define ZS_OP_CASE(name, arity, type) case ZS_OP_##name:

typedef struct zs_op_info {
    const char *name;
    uint8_t arity, type;
} zs_op_info;

extern const zs_op_info zs_ops[];

static inline bool zs_op_has_identity(unsigned op)
{
    return op == ZS_OP_ADD || op == ZS_OP_SUB || op == ZS_OP_MUL || op == ZS_OP_SQUARE_ADD || op == ZS_OP_MIX;
}

// The result of an arithmetic operation, bit for bit as every CPU back end gives it.
uint32_t zs_op_fold(zs_op op, uint32_t a, uint32_t b, uint32_t c);

// What a value can be, as in ranges.h. The ends are bits of the value's type.
typedef struct zs_bits_range {
    uint32_t low, high;
    bool nan;
} zs_bits_range;

// The range of an arithmetic operation's result, which has the given type.
zs_bits_range zs_op_range(zs_op op, zs_type type, const zs_bits_range operands[3]);

#endif
