#include "graph/function.h"

#include "base/memory.h"
#include "base/vector.h"

#include <stdatomic.h>

zs_table *zs_table_allocate(uint32_t count)
{
    zs_table *table = malloc(sizeof *table + count * sizeof *table->words);
    if (table) {
        atomic_init(&table->references, 1);
        table->count = count;
    }
    return table;
}

zs_table *zs_table_retain(zs_table *table)
{
    if (table)
        atomic_fetch_add(&table->references, 1);
    return table;
}

void zs_table_release(zs_table *table)
{
    if (table && atomic_fetch_sub(&table->references, 1) == 1)
        free(table);
}

zs_function *zs_function_allocate(uint32_t count, uint32_t output_count, zs_table *table)
{
    zs_function *function = malloc(sizeof *function + count * (sizeof(zs_node) + sizeof(uint32_t)) +
                                   output_count * sizeof(zs_ref));
    if (!function)
        return NULL;
    *function = (zs_function){.count = count, .output_count = output_count, .table = zs_table_retain(table)};
    function->nodes = (zs_node *)(function + 1);
    function->lines = (uint32_t *)(function->nodes + count);
    function->outputs = function->lines + count;
    return function;
}

void zs_function_summarize(zs_function *function)
{
    uint32_t constants = 0, inputs = 0, uniforms = 0, finite = ZS_NODE_FINITE;
    bool loops = false;
    for (uint32_t i = 0; i < function->count; i++) {
        const zs_node *node = &function->nodes[i];
        constants += node->op == ZS_OP_CONST;
        inputs = ZS_MAX(inputs, (node->op == ZS_OP_INPUT) * (node->arg[0] + 1));
        uniforms = ZS_MAX(uniforms, (node->op == ZS_OP_UNIFORM) * (node->arg[0] + 1));
        loops |= node->op == ZS_OP_LOOP;
        finite &= node->flags;
    }
    function->constant_count = constants;
    function->input_count = inputs;
    function->uniform_count = uniforms;
    function->has_loops = loops;
    function->finite = finite;
}

zs_function *zs_function_copy(const zs_function *function)
{
    zs_function *copy = zs_function_allocate(function->count, function->output_count, function->table);
    if (!copy)
        return NULL;
    memcpy(copy->nodes, function->nodes, function->count * sizeof *copy->nodes);
    memcpy(copy->lines, function->lines, function->count * sizeof *copy->lines);
    memcpy(copy->outputs, function->outputs, function->output_count * sizeof *copy->outputs);
    zs_function_summarize(copy);
    return copy;
}

void zs_function_destroy(zs_function *function)
{
    if (function)
        zs_table_release(function->table);
    free(function);
}

bool zs_function_reads_input(const zs_function *function, uint32_t input)
{
    for (uint32_t i = 0; i < function->count; i++)
        if (function->nodes[i].op == ZS_OP_INPUT && function->nodes[i].arg[0] == input)
            return true;
    return false;
}

uint64_t zs_function_hash(const zs_function *function)
{
    return zs_hash(function->nodes, function->count * sizeof(zs_node),
                   zs_hash(function->outputs, function->output_count * sizeof(zs_ref), 0));
}

uint64_t zs_function_fingerprint(const zs_function *function, uint64_t seed)
{
    if (function && function->table)
        seed = zs_hash(function->table->words, function->table->count * sizeof(uint32_t), seed);
    return zs_hash(&(uint64_t){function ? zs_function_hash(function) : 0}, sizeof(uint64_t), seed);
}

static bool tables_equal(const zs_table *a, const zs_table *b)
{
    return a == b ||
           (a && b && a->count == b->count && !memcmp(a->words, b->words, a->count * sizeof *a->words));
}

bool zs_function_equal(const zs_function *a, const zs_function *b)
{
    return a->count == b->count && a->output_count == b->output_count &&
           !memcmp(a->nodes, b->nodes, a->count * sizeof(zs_node)) &&
           !memcmp(a->outputs, b->outputs, a->output_count * sizeof(zs_ref)) &&
           tables_equal(a->table, b->table);
}

void zs_function_print(const zs_function *function, FILE *stream)
{
    for (uint32_t i = 0; i < function->count; i++) {
        const zs_node *node = &function->nodes[i];
        (void)fprintf(stream, "%%%u = %s", i, zs_ops[node->op].name);
        if (node->op == ZS_OP_CONST && node->type == ZS_FLOAT)
            (void)fprintf(stream, " %.9g", (double)zs_bits_float(node->arg[0]));
        else if (node->op == ZS_OP_CONST || node->op == ZS_OP_INPUT || node->op == ZS_OP_UNIFORM)
            (void)fprintf(stream, " %d", (int32_t)node->arg[0]);
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            (void)fprintf(stream, " %%%u", node->arg[k]);
        (void)fputc('\n', stream);
    }
    (void)fputs("return", stream);
    for (uint32_t i = 0; i < function->output_count; i++)
        (void)fprintf(stream, " %%%u", function->outputs[i]);
    (void)fputc('\n', stream);
}
