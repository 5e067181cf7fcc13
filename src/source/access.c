// Instructions that only make, move or pick scalars: constants, variables and composites.
#include "graph/symbols.h"
#include "source/machine.h"

// From this length on, a constant array that the point indexes becomes a table.
#define TABLE_LENGTH 12

void zs_fill_zeros(zs_machine *machine, uint32_t type, zs_ref *scalars)
{
    zs_graph *graph = machine->graph;
    uint32_t count = zs_size(machine, type);
    for (uint32_t i = 0; i < count; i++) {
        zs_scalar scalar = zs_type_scalar(machine->module, type, i);
        bool repeats = i > 0 && scalar == zs_type_scalar(machine->module, type, i - 1);
        scalars[i] = repeats ? scalars[i - 1] : BITS(zs_scalar_type(scalar), 0);
    }
    machine->steps += count / 8;
}

zs_pointer zs_pointer_get(const zs_machine *machine, uint32_t id)
{
    zs_pointer pointer;
    memcpy(&pointer, zs_value(machine, id), sizeof pointer);
    return pointer;
}

void zs_pointer_set(zs_machine *machine, uint32_t id, const zs_pointer *pointer)
{
    memcpy(zs_value(machine, id), pointer, sizeof *pointer);
}

static void copy(zs_machine *machine, zs_ref *to, const zs_ref *from, uint32_t count)
{
    memcpy(to, from, count * sizeof *to);
    machine->steps += count / 32;
}

// Equal arrays share their words.
static bool find_table(zs_machine *machine, zs_type type, const uint32_t *words, uint32_t count,
                       zs_lookup *lookup)
{
    zs_graph *graph = machine->graph;
    uint64_t hash = zs_hash(words, count * sizeof *words, type);
    for (size_t i = 0; i < machine->tables.count; i++) {
        *lookup = machine->tables.items[i].lookup;
        if (machine->tables.items[i].hash == hash && lookup->type == type && lookup->count == count &&
            !memcmp(graph->table->words + lookup->first, words, count * sizeof *words))
            return true;
    }
    *lookup = zs_graph_add_words(graph, type, words, count);
    return graph->status == ZS_OK && ZS_PUSH(machine->tables, (zs_constant_table){hash, *lookup});
}

// False where the elements are not all constants.
static bool make_table(zs_machine *machine, const zs_ref *cells, const struct zs_index *index,
                       zs_lookup *lookup)
{
    const zs_node *nodes = machine->graph->nodes;
    uint32_t *words = malloc(index->count * sizeof *words), count = 0;
    for (; words && count < index->count; count++) {
        const zs_node *node = &nodes[cells[count * index->stride]];
        if (node->op != ZS_OP_CONST || (node->type == ZS_FLOAT && isnan(zs_bits_float(node->arg[0]))))
            break;
        words[count] = node->arg[0];
    }
    bool made = count == index->count && find_table(machine, nodes[cells[0]].type, words, count, lookup);
    free(words);
    machine->steps += count / 8;
    return made;
}

static zs_ref pick(zs_machine *machine, const zs_ref *cells, const struct zs_index *indices, uint32_t count);

// A balanced tree of selects, which also clamps the index.
static zs_ref pick_between(zs_machine *machine, const zs_ref *cells, const struct zs_index *indices,
                           uint32_t count, uint32_t first, uint32_t end)
{
    zs_graph *graph = machine->graph;
    if (end - first == 1)
        return pick(machine, cells + first * indices->stride, indices + 1, count - 1);
    machine->steps++;
    uint32_t middle = (first + end) / 2;
    zs_ref low = pick_between(machine, cells, indices, count, first, middle);
    zs_ref high = pick_between(machine, cells, indices, count, middle, end);
    return low == high ? low : SELECT(ILT(indices->index, INTEGER(middle)), low, high);
}

static zs_ref pick(zs_machine *machine, const zs_ref *cells, const struct zs_index *indices, uint32_t count)
{
    zs_lookup lookup;
    if (count == 0)
        return *cells;
    if (count == 1 && indices->count >= TABLE_LENGTH && make_table(machine, cells, indices, &lookup))
        return zs_graph_load(machine->graph, &lookup, indices->index);
    return pick_between(machine, cells, indices, count, 0, indices->count);
}

static zs_ref clamp_index(zs_graph *graph, zs_ref index, uint32_t count)
{
    return IMIN(IMAX(index, INTEGER(0)), INTEGER(count - 1));
}

static void place(zs_machine *machine, zs_ref *cells, const struct zs_index *indices, uint32_t count,
                  zs_ref condition, zs_ref scalar)
{
    zs_graph *graph = machine->graph;
    if (count == 0) {
        *cells = SELECT(condition, scalar, *cells);
        machine->steps++;
        return;
    }
    zs_ref index = clamp_index(graph, indices->index, indices->count);
    for (uint32_t i = 0; i < indices->count; i++)
        place(machine, cells + i * indices->stride, indices + 1, count - 1,
              AND(condition, IEQ(index, INTEGER(i))), scalar);
}

void zs_pointer_store(zs_machine *machine, const zs_pointer *pointer, const zs_ref *scalars, uint32_t count)
{
    zs_graph *graph = machine->graph;
    zs_ref *cells = machine->state->cells.items + pointer->cell;
    if (pointer->index_count == 0)
        copy(machine, cells, scalars, count);
    else
        for (uint32_t i = 0; i < count; i++)
            place(machine, cells + i, pointer->indices, pointer->index_count, ALWAYS, scalars[i]);
}

static void load(zs_machine *machine, const zs_pointer *pointer, zs_ref *scalars, uint32_t count)
{
    const zs_ref *cells = machine->state->cells.items + pointer->cell;
    if (pointer->index_count == 0)
        copy(machine, scalars, cells, count);
    else
        for (uint32_t i = 0; i < count; i++)
            scalars[i] = pick(machine, cells + i, pointer->indices, pointer->index_count);
}

static void run_access_chain(zs_machine *machine, const uint32_t *words)
{
    const zs_module *module = machine->module;
    zs_pointer pointer = zs_pointer_get(machine, words[3]);
    uint32_t type = zs_pointee(module, words[3]);
    for (uint32_t i = 4; i < zs_word_count(words); i++) {
        zs_ref index = *zs_value(machine, words[i]);
        uint32_t count = zs_type_length(module, type);
        if (zs_graph_is_constant(machine->graph, index)) {
            int32_t number = (int32_t)machine->graph->nodes[index].arg[0];
            pointer.cell +=
                zs_type_descend(module, &type, number < 0 ? 0 : ZS_MIN((uint32_t)number, count - 1));
        } else if (pointer.index_count < ZS_COUNT(pointer.indices)) {
            uint32_t stride = zs_type_descend(module, &type, 1);
            pointer.indices[pointer.index_count++] = (struct zs_index){index, stride, count};
        } else {
            zs_machine_refuse(machine, "more than four indices of one expression vary");
            return;
        }
    }
    zs_pointer_set(machine, words[2], &pointer);
}

static void run_variable(zs_machine *machine, const uint32_t *words)
{
    uint32_t cell = machine->frame + machine->module->ids[words[2]].cell;
    uint32_t type = zs_pointee(machine->module, words[2]);
    zs_pointer_set(machine, words[2], &(zs_pointer){.cell = cell});
    if (zs_word_count(words) > 4)
        copy(machine, machine->state->cells.items + cell, zs_value(machine, words[4]),
             zs_size(machine, type));
    else
        zs_fill_zeros(machine, type, machine->state->cells.items + cell);
}

static zs_ref constant(zs_machine *machine, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    zs_type type = zs_scalar_type(zs_type_scalar(machine->module, words[1], 0));
    if (type != ZS_FLOAT || zs_word_count(words) == 4)
        return BITS(type, words[3]);
    double number;
    memcpy(&number, &words[3], sizeof number);
    return NUMBER((float)number);
}

// The offset of the part of `composite` that the instruction's words from `first` on name.
static uint32_t part_offset(const zs_machine *machine, uint32_t composite, const uint32_t *words,
                            uint32_t first)
{
    uint32_t type = machine->module->ids[composite].type, offset = 0;
    for (uint32_t i = first; i < zs_word_count(words); i++)
        offset += zs_type_descend(machine->module, &type, words[i]);
    return offset;
}

static void run_shuffle(zs_machine *machine, const uint32_t *words)
{
    zs_ref *result = zs_value(machine, words[2]);
    uint32_t first_size = zs_size(machine, words[3]);
    for (uint32_t i = 5; i < zs_word_count(words); i++)
        *result++ = words[i] < first_size ? zs_value(machine, words[3])[words[i]]
                                          : zs_value(machine, words[4])[words[i] - first_size];
}

static void run_construct(zs_machine *machine, const uint32_t *words)
{
    zs_ref *result = zs_value(machine, words[2]);
    for (uint32_t i = 3; i < zs_word_count(words); i++) {
        copy(machine, result, zs_value(machine, words[i]), zs_size(machine, words[i]));
        result += zs_size(machine, words[i]);
    }
}

static void copy_result(zs_machine *machine, const uint32_t *words, const zs_ref *from)
{
    copy(machine, zs_value(machine, words[2]), from, zs_size(machine, words[2]));
}

bool zs_run_access(zs_machine *machine, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    zs_pointer pointer;
    switch (zs_opcode(words)) {
    case SpvOpConstant: *zs_value(machine, words[2]) = constant(machine, words); break;
    case SpvOpConstantTrue: *zs_value(machine, words[2]) = ALWAYS; break;
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpUndef: zs_fill_zeros(machine, words[1], zs_value(machine, words[2])); break;
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct: run_construct(machine, words); break;
    case SpvOpVariable: run_variable(machine, words); break;
    case SpvOpAccessChain: run_access_chain(machine, words); break;
    case SpvOpLoad:
        pointer = zs_pointer_get(machine, words[3]);
        load(machine, &pointer, zs_value(machine, words[2]), zs_size(machine, words[2]));
        break;
    case SpvOpStore:
        pointer = zs_pointer_get(machine, words[1]);
        zs_pointer_store(machine, &pointer, zs_value(machine, words[2]), zs_size(machine, words[2]));
        break;
    case SpvOpPhi:
        copy_result(machine, words,
                    machine->state->cells.items + machine->frame + machine->module->ids[words[2]].cell);
        break;
    case SpvOpCopyObject:
    case SpvOpFConvert:
    case SpvOpImage: copy_result(machine, words, zs_value(machine, words[3])); break;
    case SpvOpCompositeExtract:
        copy_result(machine, words, zs_value(machine, words[3]) + part_offset(machine, words[3], words, 4));
        break;
    case SpvOpCompositeInsert:
        copy_result(machine, words, zs_value(machine, words[4]));
        copy(machine, zs_value(machine, words[2]) + part_offset(machine, words[4], words, 5),
             zs_value(machine, words[3]), zs_size(machine, words[3]));
        break;
    case SpvOpVectorShuffle: run_shuffle(machine, words); break;
    case SpvOpVectorExtractDynamic: {
        struct zs_index index = {*zs_value(machine, words[4]), 1, zs_size(machine, words[3])};
        *zs_value(machine, words[2]) = pick(machine, zs_value(machine, words[3]), &index, 1);
        break;
    }
    case SpvOpVectorInsertDynamic: {
        struct zs_index index = {*zs_value(machine, words[5]), 1, zs_size(machine, words[3])};
        copy_result(machine, words, zs_value(machine, words[3]));
        place(machine, zs_value(machine, words[2]), &index, 1, ALWAYS, *zs_value(machine, words[4]));
        break;
    }
    default: return false;
    }
    return true;
}
