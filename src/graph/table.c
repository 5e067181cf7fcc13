// The graph's table of words, copied on write.
#include "base/memory.h"
#include "base/vector.h"
#include "graph/graph.h"

#define MAX_WORDS (1u << 29)

static uint32_t append(zs_graph *graph, const uint32_t *words, uint32_t count)
{
    zs_table *table = graph->table;
    uint32_t first = table ? table->count : 0;
    if (count > MAX_WORDS - first) {
        graph->status = ZS_BAD_INPUT;
        return 0;
    }
    if (!table || table->references > 1 || first + count > graph->table_capacity) {
        uint32_t capacity = 2 * first + count;
        zs_table *grown = zs_table_allocate(capacity);
        if (!grown) {
            graph->status = ZS_NO_MEMORY;
            return 0;
        }
        if (table)
            memcpy(grown->words, table->words, first * sizeof *words);
        zs_table_release(table);
        graph->table = table = grown;
        graph->table_capacity = capacity;
    }
    memcpy(table->words + first, words, count * sizeof *words);
    table->count = first + count;
    return first;
}

uint32_t zs_graph_adopt_table(zs_graph *graph, zs_table *table)
{
    if (!graph->table)
        graph->table = zs_table_retain(table);
    if (!table || table == graph->table)
        return 0;
    // A function that is called again finds its words at one end.
    if (table->count <= graph->table->count) {
        const uint32_t ends[] = {0, graph->table->count - table->count};
        for (size_t i = 0; i < ZS_COUNT(ends); i++)
            if (!memcmp(graph->table->words + ends[i], table->words, table->count * sizeof *table->words))
                return ends[i];
    }
    return append(graph, table->words, table->count);
}

static bool is_less(zs_type type, uint32_t a, uint32_t b)
{
    return type == ZS_FLOAT ? zs_bits_float(a) < zs_bits_float(b) : (int32_t)a < (int32_t)b;
}

zs_lookup zs_graph_add_words(zs_graph *graph, zs_type type, const uint32_t *words, uint32_t count)
{
    zs_lookup lookup = {type, append(graph, words, count), count, words[0], words[0]};
    for (uint32_t i = 1; i < count; i++) {
        if (is_less(type, words[i], lookup.least))
            lookup.least = words[i];
        if (is_less(type, lookup.greatest, words[i]))
            lookup.greatest = words[i];
    }
    return lookup;
}

zs_ref zs_graph_load(zs_graph *graph, const zs_lookup *lookup, zs_ref index)
{
    index = ZS_OP2(graph, IMAX, index, zs_graph_int(graph, 0));
    index = ZS_OP2(graph, IMIN, index, zs_graph_constant(graph, ZS_INT, lookup->count - 1));
    index = ZS_OP2(graph, IADD, index, zs_graph_constant(graph, ZS_INT, lookup->first));
    zs_ref least = zs_graph_constant(graph, lookup->type, lookup->least);
    zs_ref greatest = zs_graph_constant(graph, lookup->type, lookup->greatest);
    return zs_graph_copy(graph, &(zs_node){.op = ZS_OP_LOAD, .type = (uint8_t)lookup->type}, index, least,
                         greatest);
}
