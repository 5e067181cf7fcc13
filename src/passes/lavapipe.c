// Ways around two faults of lavapipe. It takes a quotient by a constant zero as undefined, and then writes
// whatever its memory held. And it compiles an array's initial zeros in quadratic time: seconds for a
// thousand.
#include "passes/edit.h"

#include "base/error.h"

#define LARGE_ARRAY 256
#define STORES_IN_A_TURN 32
#define MAX_ARRAY_WORDS 65536 // they lie on a thread's stack, once for each lane

typedef struct mender {
    zs_edit edit;
    uint32_t opaque_zero; // a variable of head.glsl
    uint32_t void_type;
    struct note {
        bool indexed, assigned, cleared; // of a variable
        uint32_t clearer;                // of a pointer type: the function that clears what it points to
    } * notes;
    uint32_t note_count;
} mender;

static uint32_t component(zs_edit *edit, uint32_t type, uint32_t value, uint32_t index)
{
    return type == edit->float_type
               ? value
               : zs_edit_binary(edit, SpvOpCompositeExtract, edit->float_type, value, index);
}

// The same value, but no constant where it has the bits of `other`; with no `other`, those of zero.
static uint32_t disguise(mender *m, uint32_t type, uint32_t value, uint32_t other)
{
    zs_edit *edit = &m->edit;
    uint32_t count = edit->code->ids[type].size;
    uint32_t whole[7] = {SpvOpCompositeConstruct, type, edit->bound++};
    uint32_t zero = zs_edit_unary(edit, SpvOpLoad, edit->float_type, m->opaque_zero);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = component(edit, type, value, i),
                 bits = zs_edit_unary(edit, SpvOpBitcast, edit->int_type, part);
        uint32_t match =
            other ? zs_edit_unary(edit, SpvOpBitcast, edit->int_type, component(edit, type, other, i))
                  : zs_edit_int(edit, 0);
        uint32_t same = zs_edit_binary(edit, SpvOpIEqual, edit->bool_type, bits, match);
        uint32_t hidden = other ? zs_edit_binary(edit, SpvOpFAdd, edit->float_type, part, zero) : zero;
        whole[3 + i] = edit->bound++;
        ZS_EMIT(&edit->functions, SpvOpSelect, edit->float_type, whole[3 + i], same, hidden, part);
    }
    if (count == 1)
        return whole[3];
    zs_words_instruction(&edit->functions, whole, 3 + count);
    return whole[2];
}

static bool mend_quotient(mender *m, const uint32_t *at)
{
    zs_edit *edit = &m->edit;
    SpvOp op = zs_opcode(at);
    bool smooths = op == SpvOpExtInst && at[3] == edit->library && at[4] == GLSLstd450SmoothStep;
    if (!smooths && op != SpvOpFDiv)
        return false;
    const uint32_t *type = zs_code_definition(edit->code, at[1]);
    if ((zs_opcode(type) == SpvOpTypeVector ? type[2] : at[1]) != edit->float_type)
        return false;
    uint32_t divisor = smooths ? disguise(m, at[1], at[6], at[5]) : disguise(m, at[1], at[4], 0);
    if (smooths)
        ZS_EMIT(&edit->functions, op, at[1], at[2], at[3], at[4], at[5], divisor, at[7]);
    else
        ZS_EMIT(&edit->functions, op, at[1], at[2], at[3], divisor);
    return true;
}

// Takes the initial zeros from large arrays that are filled piece by piece, and returns their words.
static double uninitialize(mender *m, const zs_module *code, zs_spirv *spirv)
{
    ZS_EACH_INSTRUCTION (at, code->first, code->end) {
        SpvOp op = zs_opcode(at);
        if (op == SpvOpAccessChain)
            m->notes[at[3]].indexed = true;
        if (op == SpvOpStore)
            m->notes[at[1]].assigned = true;
    }
    double sum = 0;
    ZS_EACH_INSTRUCTION (at, code->first, code->end) {
        if (zs_opcode(at) != SpvOpVariable || zs_word_count(at) != 5 || !m->notes[at[2]].indexed)
            continue;
        uint32_t type = zs_pointee(code, at[2]), words = code->ids[type].size;
        sum += words;
        m->notes[at[2]].cleared =
            zs_code_kind(code, type) == SpvOpTypeArray && words >= LARGE_ARRAY && !m->notes[at[2]].assigned;
    }
    uint32_t *to = spirv->words + ZS_SPIRV_HEADER_WORDS;
    for (uint32_t *at = to, length; at < code->end; at += length) {
        length = zs_word_count(at);
        if (zs_opcode(at) == SpvOpVariable && m->notes[at[2]].cleared)
            at[0] -= 1u << SpvWordCountShift;
        memmove(to, at, zs_word_count(at) * sizeof *at);
        to += zs_word_count(to);
    }
    spirv->count = (size_t)(to - spirv->words);
    return sum;
}

// Clears the variables that are declared from `first` up to `end`.
static void call_clearers(mender *m, const uint32_t *first, const uint32_t *end)
{
    ZS_EACH_INSTRUCTION (at, first, end) {
        if (zs_opcode(at) != SpvOpVariable || !m->notes[at[2]].cleared)
            continue;
        if (!m->notes[at[1]].clearer)
            m->notes[at[1]].clearer = m->edit.bound++;
        zs_edit_binary(&m->edit, SpvOpFunctionCall, m->void_type, m->notes[at[1]].clearer, at[2]);
    }
}

static uint32_t clearer_type(mender *m, uint32_t pointer)
{
    ZS_EACH_INSTRUCTION (at, m->edit.code->first, m->edit.code->functions)
        if (zs_opcode(at) == SpvOpTypeFunction && zs_word_count(at) == 4 && at[2] == m->void_type &&
            at[3] == pointer)
            return at[1];
    ZS_EMIT(&m->edit.declarations, SpvOpTypeFunction, m->edit.bound, m->void_type, pointer);
    return m->edit.bound++;
}

// A loop that cannot be unrolled, and that spends few of the driver's turns.
static void write_clearer(mender *m, const uint32_t *pointer)
{
    zs_edit *edit = &m->edit;
    zs_words *out = &edit->functions;
    const uint32_t *array = zs_code_definition(edit->code, pointer[3]);
    uint32_t count = zs_type_length(edit->code, pointer[3]), type = clearer_type(m, pointer[1]);
    uint32_t stride = ZS_MAX(STORES_IN_A_TURN / edit->code->ids[array[2]].size, 1);
    uint32_t last = zs_edit_int(edit, count - 1), step = zs_edit_int(edit, stride), id = edit->bound;
    enum { ELEMENT_POINTER, ZERO, ARRAY, ENTRY, HEAD, BODY, END, INDEX, NEXT, IDS };
    edit->bound += IDS;
    ZS_EMIT(&edit->declarations, SpvOpTypePointer, id + ELEMENT_POINTER, pointer[2], array[2]);
    ZS_EMIT(&edit->declarations, SpvOpConstantNull, array[2], id + ZERO);

    ZS_EMIT(out, SpvOpFunction, m->void_type, m->notes[pointer[1]].clearer, SpvFunctionControlMaskNone, type);
    ZS_EMIT(out, SpvOpFunctionParameter, pointer[1], id + ARRAY);
    ZS_EMIT(out, SpvOpLabel, id + ENTRY);
    uint32_t start = zs_edit_unary(edit, SpvOpBitcast, edit->int_type,
                                   zs_edit_unary(edit, SpvOpLoad, edit->float_type, m->opaque_zero));
    ZS_EMIT(out, SpvOpBranch, id + HEAD);
    ZS_EMIT(out, SpvOpLabel, id + HEAD);
    ZS_EMIT(out, SpvOpPhi, edit->int_type, id + INDEX, start, id + ENTRY, id + NEXT, id + BODY);
    uint32_t more = zs_edit_binary(edit, SpvOpSLessThanEqual, edit->bool_type, id + INDEX, last);
    ZS_EMIT(out, SpvOpLoopMerge, id + END, id + BODY, SpvLoopControlMaskNone);
    ZS_EMIT(out, SpvOpBranchConditional, more, id + BODY, id + END);
    ZS_EMIT(out, SpvOpLabel, id + BODY);
    for (uint32_t i = 0; i < stride; i++) {
        uint32_t index = zs_edit_binary(edit, SpvOpIAdd, edit->int_type, id + INDEX, zs_edit_int(edit, i));
        uint32_t clamped = edit->bound++;
        ZS_EMIT(out, SpvOpExtInst, edit->int_type, clamped, edit->library, GLSLstd450SMin, index, last);
        uint32_t element = zs_edit_binary(edit, SpvOpAccessChain, id + ELEMENT_POINTER, id + ARRAY, clamped);
        ZS_EMIT(out, SpvOpStore, element, id + ZERO);
    }
    ZS_EMIT(out, SpvOpIAdd, edit->int_type, id + NEXT, id + INDEX, step);
    ZS_EMIT(out, SpvOpBranch, id + HEAD);
    ZS_EMIT(out, SpvOpLabel, id + END);
    ZS_EMIT(out, SpvOpReturn);
    ZS_EMIT(out, SpvOpFunctionEnd);
}

// main() sets the opaque zero before any other global.
static void mend_functions(mender *m)
{
    zs_edit *edit = &m->edit;
    const uint32_t *entry = NULL; // while the function's variables are being copied
    bool starts = false;
    ZS_EACH_INSTRUCTION (at, edit->code->functions, edit->code->end) {
        SpvOp op = zs_opcode(at);
        if (entry && op != SpvOpVariable) {
            call_clearers(m, entry, at);
            entry = NULL;
        }
        if (!mend_quotient(m, at))
            zs_edit_copy(edit, at);
        if (op == SpvOpStore && at[1] == m->opaque_zero)
            call_clearers(m, edit->code->first, edit->code->functions);
        if (op == SpvOpLabel && starts)
            entry = at;
        starts = op == SpvOpFunction || (starts && op != SpvOpLabel);
    }
    for (uint32_t id = 0; id < m->note_count; id++)
        if (m->notes[id].clearer)
            write_clearer(m, zs_code_definition(edit->code, id));
}

static zs_status mend(mender *m, const char *name, zs_spirv *spirv, zs_error *error)
{
    zs_module *code;
    ZS_TRY(zs_module_create(spirv->words, spirv->count, &code, error));
    double words = uninitialize(m, code, spirv);
    zs_module_destroy(code);
    if (words > MAX_ARRAY_WORDS)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "%s: its variables hold more than the %d numbers that lavapipe can take", name,
                       MAX_ARRAY_WORDS);
    ZS_TRY(zs_edit_begin(spirv, &m->edit, error));
    m->opaque_zero = zs_module_global(m->edit.code, "zs_opaque_zero");
    m->void_type = m->edit.code->functions[1];
    mend_functions(m);
    return zs_edit_finish(&m->edit, spirv, error);
}

zs_status zs_mend_for_lavapipe(const char *name, zs_spirv *spirv, zs_error *error)
{
    mender m = {.note_count = spirv->words[ZS_SPIRV_BOUND_WORD]};
    m.notes = calloc(m.note_count, sizeof *m.notes);
    zs_status status = m.notes ? mend(&m, name, spirv, error) : zs_fail_memory(error);
    free(m.notes);
    return status;
}
