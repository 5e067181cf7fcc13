#include "graphs.h"

#include <float.h>

const float special_floats[] = {0,         -0.0f,  1,       -1,       0.5f,      -0.5f,   1.5f,
                                2.5f,      -3,     7,       0.1f,     1e-20f,    1e-40f,  -1e-40f,
                                FLT_MIN,   127.9f, 128,     -130,     1e6f,      0x1p31f, -0x1p31f,
                                0x1.8p31f, 1e30f,  FLT_MAX, INFINITY, -INFINITY, NAN};
const size_t special_float_count = ZS_COUNT(special_floats);

bool same_float(float a, float b)
{
    return zs_float_bits(a) == zs_float_bits(b) || (isnan(a) && isnan(b));
}

zs_function *finish_graph(zs_graph *graph, zs_ref output)
{
    zs_error error;
    zs_function *function = NULL;
    assert_ok(zs_graph_finish(graph, &output, 1, &function, &error));
    zs_graph_destroy(graph);
    return function;
}

zs_program *program_of(zs_function *function)
{
    zs_error error;
    zs_program *program = NULL;
    assert_ok(zs_program_create(function, NULL, &program, &error));
    return program;
}

float folded_value(const zs_function *function, const float point[3])
{
    zs_graph *graph = zs_graph_create();
    zs_ref inputs[3], output;
    for (int axis = 0; axis < 3; axis++)
        inputs[axis] = zs_graph_float(graph, point[axis]);
    zs_graph_call(graph, function, inputs, &output);
    assert_true(zs_graph_is_constant(graph, output));
    float value = zs_bits_float(graph->nodes[output].arg[0]);
    zs_graph_destroy(graph);
    return value;
}

static zs_type operand_type(zs_op op, int which)
{
    if (op == ZS_OP_NOT || op == ZS_OP_AND || op == ZS_OP_OR || (op == ZS_OP_SELECT && which == 0))
        return ZS_BOOL;
    if (op == ZS_OP_TO_INT || op == ZS_OP_TO_UINT || op == ZS_OP_AS_INT)
        return ZS_FLOAT;
    bool reads_integers = op == ZS_OP_ILT || op == ZS_OP_IEQ || op == ZS_OP_TO_FLOAT ||
                          op == ZS_OP_AS_FLOAT || op == ZS_OP_UINT_TO_FLOAT || zs_ops[op].type == ZS_INT;
    return reads_integers ? ZS_INT : ZS_FLOAT;
}

zs_function *single_operation(zs_op op)
{
    zs_graph *graph = zs_graph_create();
    zs_ref args[3];
    for (int k = 0; k < 3; k++) {
        args[k] = zs_graph_input(graph, (uint32_t)k);
        if (operand_type(op, k) == ZS_INT)
            args[k] = ZS_OP1(graph, AS_INT, args[k]);
        else if (operand_type(op, k) == ZS_BOOL)
            args[k] = ZS_OP2(graph, LT, 0, args[k]);
    }
    zs_ref result = zs_graph_op(graph, op, args[0], args[1], args[2]);
    if (zs_ops[op].type == ZS_INT)
        result = ZS_OP1(graph, AS_FLOAT, result);
    else if (zs_ops[op].type == ZS_BOOL)
        result = ZS_OP3(graph, SELECT, result, zs_graph_float(graph, 1), 0);
    return finish_graph(graph, result);
}

enum { POOL = 48 };

typedef struct generator {
    zs_graph *graph;
    uint64_t state;
    graph_kind kind;
    zs_ref pool[3][POOL]; // recent nodes of each type
    zs_ref total;         // gathers the floats that leave the pool, so that few nodes are dead
} generator;

static size_t below(generator *g, size_t limit)
{
    return zs_random_bits(&g->state) % limit;
}

static zs_ref constant(generator *g, zs_type type)
{
    if (type != ZS_FLOAT)
        return zs_graph_constant(g->graph, type,
                                 (uint32_t)(below(g, 4) ? below(g, 9) - 2 : zs_random_bits(&g->state)));
    if (g->kind == GRAPH_WILD && !below(g, 8))
        return zs_graph_float(g->graph, special_floats[below(g, special_float_count)]);
    return zs_graph_float(g->graph, (float)zs_random_between(&g->state, -1.5, 1.5));
}

static zs_ref pick(generator *g, zs_type type)
{
    return below(g, 6) ? g->pool[type][below(g, POOL)] : constant(g, type);
}

static void keep(generator *g, zs_ref ref)
{
    zs_type type = g->graph->nodes[ref].type;
    zs_ref *place = &g->pool[type][below(g, POOL)];
    if (type == ZS_FLOAT && !below(g, 3)) {
        zs_ref other = ZS_OP2(g->graph, ADD, *place, constant(g, ZS_FLOAT));
        g->total = zs_graph_op(g->graph, below(g, 2) ? ZS_OP_MIN : ZS_OP_MAX, g->total, other, 0);
    }
    *place = ref;
}

static zs_op choose_op(generator *g)
{
    // The first ones make a solid.
    static const zs_op tame[] = {ZS_OP_ADD,   ZS_OP_SUB,    ZS_OP_MIN,        ZS_OP_MAX,    ZS_OP_NEG,
                                 ZS_OP_ABS,   ZS_OP_LT,     ZS_OP_SELECT,     ZS_OP_MUL,    ZS_OP_SIN,
                                 ZS_OP_COS,   ZS_OP_SQRT,   ZS_OP_DIV,        ZS_OP_FMA,    ZS_OP_EXP2,
                                 ZS_OP_LOG2,  ZS_OP_SQUARE, ZS_OP_SQUARE_ADD, ZS_OP_ATAN2,  ZS_OP_MOD,
                                 ZS_OP_FRACT, ZS_OP_MIX,    ZS_OP_LESSER,     ZS_OP_GREATER};
    if (g->kind != GRAPH_WILD || below(g, 2))
        return tame[below(g, g->kind == GRAPH_SOLID ? 12 : ZS_COUNT(tame))];
    return (zs_op)below(g, ZS_OP_CONST);
}

static zs_ref random_operation(generator *g)
{
    zs_op op = choose_op(g);
    zs_type arms = g->kind == GRAPH_WILD ? (zs_type)below(g, 3) : ZS_FLOAT;
    zs_ref args[3];
    for (int k = 0; k < 3; k++)
        args[k] = pick(g, op == ZS_OP_SELECT && k > 0 ? arms : operand_type(op, k));
    // A NaN's bits are not part of any promise.
    if (op == ZS_OP_AS_INT)
        args[0] = ZS_OP2(g->graph, MIN, args[0], zs_graph_float(g->graph, 9));
    if (g->kind != GRAPH_WILD) {
        zs_ref *positive = op == ZS_OP_SQRT || op == ZS_OP_LOG2 ? &args[0]
                           : op == ZS_OP_DIV || op == ZS_OP_MOD ? &args[1]
                                                                : NULL;
        if (positive)
            *positive = ZS_OP2(g->graph, SQUARE_ADD, *positive, zs_graph_float(g->graph, 0.5f));
    }
    return zs_graph_op(g->graph, op, args[0], args[1], args[2]);
}

// Rests at 0 and at 1, as the weight of a smooth union does.
static zs_ref random_weight(generator *g)
{
    zs_ref positive = ZS_OP2(g->graph, MAX, pick(g, ZS_FLOAT), zs_graph_float(g->graph, 0));
    return ZS_OP2(g->graph, MIN, positive, zs_graph_float(g->graph, 1));
}

static zs_ref random_load(generator *g)
{
    uint32_t words[7];
    for (size_t i = 0; i < ZS_COUNT(words); i++)
        words[i] = zs_float_bits((float)zs_random_between(&g->state, -2, 2));
    zs_lookup lookup = zs_graph_add_words(g->graph, ZS_FLOAT, words, ZS_COUNT(words));
    return zs_graph_load(g->graph, &lookup, pick(g, ZS_INT));
}

static void grow(generator *g, int size, int depth);

// Up to five turns, with an early exit, and two variables that swap.
static void random_loop(generator *g, int depth)
{
    zs_graph *graph = g->graph;
    zs_ref starts[] = {zs_graph_int(graph, 0), zs_graph_bool(graph, true), 0, pick(g, ZS_FLOAT),
                       pick(g, ZS_FLOAT)};
    zs_ref variables[ZS_COUNT(starts)];
    for (size_t i = 0; i < ZS_COUNT(starts); i++)
        variables[i] = zs_graph_loop_variable(graph, starts[i]);
    zs_ref loop = zs_graph_loop_begin(graph);

    generator body = *g;
    for (int i = 0; i < POOL; i += 2)
        body.pool[ZS_FLOAT][i] = variables[3 + i / 2 % 2];
    body.pool[ZS_INT][0] = variables[0];
    grow(&body, 16, depth + 1);
    zs_ref turns = ZS_OP2(graph, IADD, variables[0], zs_graph_int(graph, 1));
    zs_ref limit = ZS_OP2(graph, ILT, turns, zs_graph_int(graph, 5));
    zs_ref wish = ZS_OP2(graph, LT, variables[3], pick(&body, ZS_FLOAT));
    zs_ref again = ZS_OP2(graph, AND, variables[1], ZS_OP2(graph, AND, limit, wish));
    zs_ref next = pick(&body, ZS_FLOAT);
    zs_ref values[] = {
        turns, again,
        ZS_OP3(graph, SELECT, variables[1], ZS_OP2(graph, ADD, next, variables[4]), variables[2]), next,
        variables[3]};
    zs_graph_loop_end(graph, loop, again, variables, values, ZS_COUNT(values));
    g->state = body.state;
    g->total = ZS_OP2(graph, ADD, g->total, values[2]);
    keep(g, values[2]);
}

static void grow(generator *g, int size, int depth)
{
    for (int i = 0; i < size; i++) {
        if (g->kind != GRAPH_SOLID && depth < 2 && !below(g, 60))
            random_loop(g, depth);
        else if (!below(g, 8))
            keep(g, random_weight(g));
        else
            keep(g, g->kind == GRAPH_WILD && !below(g, 30) ? random_load(g) : random_operation(g));
    }
}

zs_function *random_function(uint64_t seed, graph_kind kind, int size)
{
    generator g = {.graph = zs_graph_create(), .state = seed, .kind = kind};
    for (uint32_t i = 0; i < POOL; i++) {
        zs_ref input = zs_graph_input(g.graph, i % 3), scale = constant(&g, ZS_FLOAT);
        zs_ref number = g.pool[ZS_FLOAT][i] = i < 6 ? input : ZS_OP2(g.graph, MUL, input, scale);
        g.pool[ZS_INT][i] = ZS_OP1(g.graph, TO_INT, ZS_OP2(g.graph, MUL, number, zs_graph_float(g.graph, 4)));
        g.pool[ZS_BOOL][i] = ZS_OP2(g.graph, LT, number, constant(&g, ZS_FLOAT));
    }
    g.total = zs_graph_input(g.graph, 0);
    grow(&g, size, 0);
    for (int i = 0; i < POOL; i += 4)
        g.total = zs_graph_op(g.graph,
                              i % 8                 ? ZS_OP_MIN
                              : kind == GRAPH_SOLID ? ZS_OP_MAX
                                                    : ZS_OP_ADD,
                              g.total, g.pool[ZS_FLOAT][i], 0);
    return finish_graph(g.graph, g.total);
}
