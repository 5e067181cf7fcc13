// Arrays that only ever hold one constant, moved from a pass's code to a buffer.
#include "passes/edit.h"

#include "base/error.h"
#include "passes/shader.h"

#define LEAST_WORDS 32

// What is known of an id.
typedef struct fact {
    uint32_t constant;     // of a variable that is lifted: what it holds
    bool refused;          // it is used in some other way
    bool everywhere;       // its store comes before all that can read it
    const uint32_t *block; // of the store
    uint32_t place;        // of a constant: one more than its first word in the table
    uint32_t offset;       // of an access chain: the id of its first word's index
} fact;

typedef struct lifter {
    zs_edit edit;
    fact *facts;
    zs_words *table;
    uint32_t buffer, word_pointer;
} lifter;

static const uint32_t *definition(const lifter *l, uint32_t id)
{
    return zs_code_definition(l->edit.code, id);
}

static void refuse(lifter *l, uint32_t pointer)
{
    while (zs_opcode(definition(l, pointer)) == SpvOpAccessChain)
        pointer = definition(l, pointer)[3];
    l->facts[pointer].refused = true;
}

static void note_store(lifter *l, const uint32_t *store, const uint32_t *block, bool in_entry, bool in_main)
{
    const uint32_t *variable = definition(l, store[1]), *value = definition(l, store[2]);
    fact *f = &l->facts[store[1]];
    if (f->constant || zs_opcode(variable) != SpvOpVariable || zs_opcode(value) != SpvOpConstantComposite ||
        l->edit.code->ids[store[2]].size < LEAST_WORDS ||
        (variable[3] == SpvStorageClassPrivate && !in_main)) {
        refuse(l, store[1]);
        return;
    }
    f->constant = store[2];
    f->block = block;
    f->everywhere = in_entry || in_main;
}

// main() comes first, and all that it stores is the globals' initial values.
static void find_tables(lifter *l)
{
    const uint32_t *block = NULL;
    size_t functions = 0, blocks = 0;
    ZS_EACH_INSTRUCTION (at, l->edit.code->functions, l->edit.code->end) {
        SpvOp op = zs_opcode(at);
        if (op == SpvOpFunction) {
            functions++;
            blocks = 0;
        } else if (op == SpvOpLabel) {
            block = at;
            blocks++;
        } else if (op == SpvOpStore) {
            note_store(l, at, block, blocks == 1, functions == 1);
        } else if (op == SpvOpAccessChain) {
            if (!l->facts[at[3]].everywhere && l->facts[at[3]].block != block)
                refuse(l, at[3]);
        } else if (op == SpvOpLoad) {
            l->facts[at[3]].refused = true; // which matters for a whole variable alone
        } else if (op == SpvOpFunctionCall || op == SpvOpExtInst) {
            for (uint32_t i = op == SpvOpExtInst ? 5 : 4; i < zs_word_count(at); i++)
                refuse(l, at[i]);
        }
    }
}

static bool is_lifted(const lifter *l, uint32_t variable)
{
    return l->facts[variable].constant && !l->facts[variable].refused;
}

static void flatten(lifter *l, const uint32_t *constant)
{
    SpvOp op = zs_opcode(constant);
    if (op != SpvOpConstantComposite) {
        zs_words_append(l->table, &(uint32_t){op == SpvOpConstant ? constant[3] : op == SpvOpConstantTrue},
                        1);
        return;
    }
    for (uint32_t i = 3; i < zs_word_count(constant); i++)
        flatten(l, definition(l, constant[i]));
}

static uint32_t advance(lifter *l, uint32_t offset, uint32_t words)
{
    return zs_edit_binary(&l->edit, SpvOpIAdd, l->edit.int_type, offset, zs_edit_int(&l->edit, words));
}

static uint32_t locate(lifter *l, const uint32_t *chain)
{
    zs_edit *edit = &l->edit;
    const uint32_t *constant = definition(l, l->facts[chain[3]].constant);
    uint32_t *place = &l->facts[constant[2]].place;
    if (!*place) {
        *place = (uint32_t)l->table->count + 1;
        flatten(l, constant);
    }
    uint32_t offset = zs_edit_int(edit, *place - 1), type = constant[1];
    for (uint32_t i = 4; i < zs_word_count(chain); i++) {
        double fixed = 0;
        if (zs_code_number(edit->code, chain[i], &fixed)) {
            offset = advance(l, offset, zs_type_descend(edit->code, &type, (uint32_t)fixed));
        } else {
            uint32_t step = zs_edit_binary(edit, SpvOpIMul, edit->int_type, chain[i],
                                           zs_edit_int(edit, zs_type_descend(edit->code, &type, 1)));
            offset = zs_edit_binary(edit, SpvOpIAdd, edit->int_type, offset, step);
        }
    }
    return offset;
}

static void read_value(lifter *l, uint32_t type, uint32_t offset, uint32_t result)
{
    zs_edit *edit = &l->edit;
    uint32_t members = zs_type_length(edit->code, type);
    if (members == 0) {
        uint32_t zero = zs_edit_int(edit, 0), pointer = edit->bound++, word = edit->bound++;
        ZS_EMIT(&edit->functions, SpvOpAccessChain, l->word_pointer, pointer, l->buffer, zero, offset);
        ZS_EMIT(&edit->functions, SpvOpLoad, edit->int_type, word, pointer);
        if (type == edit->bool_type)
            ZS_EMIT(&edit->functions, SpvOpINotEqual, type, result, word, zero);
        else
            ZS_EMIT(&edit->functions, type == edit->int_type ? SpvOpCopyObject : SpvOpBitcast, type, result,
                    word);
        return;
    }
    zs_words construct = {0};
    zs_words_append(&construct,
                    (uint32_t[]){SpvOpCompositeConstruct | (3 + members) << SpvWordCountShift, type, result},
                    3);
    for (uint32_t i = 0; i < members; i++) {
        uint32_t member = edit->bound++, part = type, before = zs_type_descend(edit->code, &part, i);
        read_value(l, part, advance(l, offset, before), member);
        zs_words_append(&construct, &member, 1);
    }
    zs_words_take(&edit->functions, &construct);
}

zs_status zs_lift_tables(zs_spirv *spirv, zs_words *table, zs_error *error)
{
    lifter l = {.table = table, .facts = calloc(spirv->words[ZS_SPIRV_BOUND_WORD], sizeof *l.facts)};
    zs_edit *edit = &l.edit;
    zs_status status = l.facts ? zs_edit_begin(spirv, edit, error) : zs_fail_memory(error);
    if (status != ZS_OK) {
        free(l.facts);
        return status;
    }
    l.buffer = zs_code_binding(edit->code, ZS_PASS_TABLE);
    l.word_pointer = edit->bound++;
    ZS_EMIT(&edit->declarations, SpvOpTypePointer, l.word_pointer, SpvStorageClassStorageBuffer,
            edit->int_type);
    if (!edit->has_doubles) // the buffer has one word for a scalar
        find_tables(&l);
    ZS_EACH_INSTRUCTION (at, edit->code->functions, edit->code->end) {
        SpvOp op = zs_opcode(at);
        if (op == SpvOpAccessChain && is_lifted(&l, at[3]))
            l.facts[at[2]].offset = locate(&l, at);
        else if (op == SpvOpLoad && l.facts[at[3]].offset)
            read_value(&l, at[1], l.facts[at[3]].offset, at[2]);
        else if (op != SpvOpStore || !is_lifted(&l, at[1]))
            zs_edit_copy(edit, at);
    }
    free(l.facts);
    ZS_TRY(zs_edit_finish(edit, spirv, error));
    return table->failed ? zs_fail_memory(error) : ZS_OK;
}
