#include "source/vm.h"

#include "base/error.h"
#include "formats/number.h"
#include "graph/symbols.h"
#include "source/formulas.h"

typedef struct span {
    const char *text;
    int length;
} span;

typedef struct binding {
    span name;
    zs_ref ref;
} binding;

typedef struct reader {
    const zs_files *files;
    uint32_t line;
    zs_graph *graph;
    binding *bindings; // open addressing, at most half full
    size_t mask;
} reader;

// Halves go away from zero.
static zs_ref round_away(zs_graph *graph, zs_ref x)
{
    zs_ref size = FLOOR(ADD(ABS(x), NUMBER(0x1.fffffep-2f)));
    return SELECT(LT(x, NUMBER(0)), NEG(size), size);
}

static zs_ref logical_not(zs_graph *graph, zs_ref x)
{
    return SELECT(EQ(x, NUMBER(0)), NUMBER(1), NUMBER(0));
}

// The PCG hash (Jarzynski and Olano, 2020), which Fidget's `rand` and `mix` are defined by.
static zs_ref hash(zs_graph *graph, zs_ref bits)
{
    zs_ref state = IADD(IMUL(bits, INTEGER(747796405)), INTEGER(2891336453u));
    zs_ref word =
        IMUL(BIT_XOR(SHR(state, IADD(SHR(state, INTEGER(28)), INTEGER(4))), state), INTEGER(277803737));
    return BIT_XOR(SHR(word, INTEGER(22)), word);
}

static zs_ref random_fraction(zs_graph *graph, zs_ref seed)
{
    return MUL(TO_FLOAT(SHR(hash(graph, AS_INT(seed)), INTEGER(9))), NUMBER(0x1p-23f));
}

static zs_ref mix_seeds(zs_graph *graph, zs_ref a, zs_ref b)
{
    return AS_FLOAT(hash(graph, IADD(AS_INT(a), hash(graph, AS_INT(b)))));
}

static zs_ref compare(zs_graph *graph, zs_ref a, zs_ref b)
{
    return SELECT(LT(a, b), NUMBER(-1),
                  SELECT(LT(b, a), NUMBER(1), SELECT(EQ(a, b), NUMBER(0), NUMBER(NAN))));
}

static zs_ref euclidean_remainder(zs_graph *graph, zs_ref a, zs_ref b)
{
    return APPLY2(MOD, a, ABS(b));
}

static zs_ref logical_and(zs_graph *graph, zs_ref a, zs_ref b)
{
    return SELECT(EQ(a, NUMBER(0)), NUMBER(0), b);
}

static zs_ref logical_or(zs_graph *graph, zs_ref a, zs_ref b)
{
    // (c and x) or (not c and y) is how this format selects. Bounds on the two halves would take in their
    // zeros.
    const zs_node first = graph->nodes[a], second = graph->nodes[b];
    for (int k = 1;
         k < 3 && first.op == ZS_OP_SELECT && second.op == ZS_OP_SELECT && first.arg[0] == second.arg[0]; k++)
        if (first.arg[k] == NUMBER(0) && second.arg[3 - k] == NUMBER(0))
            return SELECT(first.arg[0], (k == 1 ? second : first).arg[1], (k == 1 ? first : second).arg[2]);
    return SELECT(EQ(a, NUMBER(0)), b, a);
}

static const struct opcode {
    const char *name;
    zs_op op; // where neither function is set
    zs_ref (*unary)(zs_graph *graph, zs_ref x);
    zs_ref (*binary)(zs_graph *graph, zs_ref a, zs_ref b);
} opcodes[] = {
    {"add", .op = ZS_OP_ADD},       {"sub", .op = ZS_OP_SUB},
    {"mul", .op = ZS_OP_MUL},       {"div", .op = ZS_OP_DIV},
    {"min", .op = ZS_OP_MIN},       {"max", .op = ZS_OP_MAX},
    {"neg", .op = ZS_OP_NEG},       {"abs", .op = ZS_OP_ABS},
    {"square", .op = ZS_OP_SQUARE}, {"sqrt", .op = ZS_OP_SQRT},
    {"floor", .op = ZS_OP_FLOOR},   {"sin", .op = ZS_OP_SIN},
    {"cos", .op = ZS_OP_COS},       {"atan2", .op = ZS_OP_ATAN2},
    {"ceil", .unary = zs_ceil},     {"round", .unary = round_away},
    {"tan", .unary = zs_tan},       {"asin", .unary = zs_asin},
    {"acos", .unary = zs_acos},     {"atan", .unary = zs_atan},
    {"exp", .unary = zs_exp},       {"ln", .unary = zs_log},
    {"not", .unary = logical_not},  {"rand", .unary = random_fraction},
    {"compare", .binary = compare}, {"mod", .binary = euclidean_remainder},
    {"and", .binary = logical_and}, {"or", .binary = logical_or},
    {"mix", .binary = mix_seeds},
};

// Empty at the end of the line, or at a comment.
static span next_word(const char **at)
{
    while (**at == ' ' || **at == '\t')
        ++*at;
    span word = {*at, 0};
    while (*word.text != '#' && (uint8_t)word.text[word.length] > ' ')
        word.length++;
    *at += word.length;
    return word;
}

static bool is(span word, const char *text)
{
    return *word.text == *text && !strncmp(word.text, text, (size_t)word.length) && text[word.length] == 0;
}

static bool is_axis(span word)
{
    return is(word, "var-x") || is(word, "var-y") || is(word, "var-z");
}

static bool parse_number(span word, float *number)
{
    return zs_float_parse(word.text, word.text + word.length, '.', number);
}

// The first operation can read nothing.
bool zs_vm_recognize(const char *text)
{
    while (next_word(&text).length == 0) {
        text = strchr(text, '\n');
        if (!text)
            return false;
        text++;
    }
    span opcode = next_word(&text), operand = next_word(&text);
    float number;
    return is_axis(opcode) ||
           (is(opcode, "const") && parse_number(operand, &number) && !next_word(&text).length);
}

static binding *find(const reader *r, span name)
{
    for (size_t i = zs_hash(name.text, (size_t)name.length, 0);; i++) {
        binding *found = &r->bindings[i & r->mask];
        if (!found->name.text ||
            (found->name.length == name.length && !memcmp(found->name.text, name.text, (size_t)name.length)))
            return found;
    }
}

static zs_status read_operation(const reader *r, span name, const char **at, zs_ref *result, zs_error *error)
{
    zs_graph *graph = r->graph;
    const struct opcode *opcode = opcodes;
    while (opcode < opcodes + ZS_COUNT(opcodes) && !is(name, opcode->name))
        opcode++;
    if (opcode == opcodes + ZS_COUNT(opcodes))
        return zs_fail_at(r->files, r->line, error, "'%.*s' is not an opcode", name.length, name.text);
    zs_ref operands[2] = {0};
    int count = opcode->unary ? 1 : opcode->binary ? 2 : zs_ops[opcode->op].arity;
    for (int i = 0; i < count && i < 2; i++) {
        span word = next_word(at);
        if (word.length == 0)
            return zs_fail_at(r->files, r->line, error, "%s lacks an operand", opcode->name);
        const binding *operand = find(r, word);
        if (!operand->name.text)
            return zs_fail_at(r->files, r->line, error, "'%.*s' is not defined above", word.length,
                              word.text);
        operands[i] = operand->ref;
    }
    *result = opcode->unary    ? opcode->unary(graph, operands[0])
              : opcode->binary ? opcode->binary(graph, operands[0], operands[1])
                               : zs_graph_op(graph, opcode->op, operands[0], operands[1], 0);
    return ZS_OK;
}

static zs_status read_line(const reader *r, const char *at, zs_ref *result, zs_error *error)
{
    span name = next_word(&at), opcode = next_word(&at);
    if (name.length == 0)
        return ZS_OK;
    float number;
    if (is_axis(opcode))
        *result = zs_graph_input(r->graph, (uint32_t)(opcode.text[4] - 'x'));
    else if (!is(opcode, "const"))
        ZS_TRY(read_operation(r, opcode, &at, result, error));
    else if (parse_number(next_word(&at), &number))
        *result = zs_graph_float(r->graph, number);
    else
        return zs_fail_at(r->files, r->line, error, "const needs a number");
    if (next_word(&at).length)
        return zs_fail_at(r->files, r->line, error, "%.*s has too many operands", opcode.length, opcode.text);
    *find(r, name) = (binding){name, *result};
    return ZS_OK;
}

zs_status zs_vm_read(const zs_files *files, const zs_file *file, zs_function **function, zs_error *error)
{
    size_t size = 16;
    while (size < 2 * (size_t)file->line_count)
        size *= 2;
    reader r = {files, file->first_line, zs_graph_create(), calloc(size, sizeof(binding)), size - 1};
    zs_status status = r.graph && r.bindings ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK)
        r.graph->simplify = true;
    zs_ref result = 0;
    for (const char *at = file->text; status == ZS_OK && r.line - file->first_line < file->line_count;
         at = strchrnul(at, '\n') + 1, r.line++) {
        r.graph->line = r.line;
        status = read_line(&r, at, &result, error);
    }
    if (status == ZS_OK)
        status = zs_graph_finish(r.graph, &result, 1, function, error);
    zs_graph_destroy(r.graph);
    free(r.bindings);
    return status;
}
