#include "backend/text.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "graph/transform.h"

#include <ctype.h>
#include <locale.h>

// An expression in each dialect. %a, %b and %c are the operands, and %h is the operation's own helper. Where
// one is NULL, the helper is made from the primitive operations that the composite stands for.
typedef struct spelling {
    const char *c, *glsl;
} spelling;

// Integers are unsigned in both dialects, since signed overflow is undefined in C.
static spelling spell(zs_op op)
{
    // clang-format off
#define BOTH(text) (spelling){text, text}
    switch (op) {
    case ZS_OP_NEG: return BOTH("-%a");
    case ZS_OP_ABS: return (spelling){"fabsf(%a)", "abs(%a)"};
    case ZS_OP_SQUARE: return BOTH("%a * %a");
    case ZS_OP_SQRT: return (spelling){"sqrtf(%a)", "sqrt(%a)"};
    case ZS_OP_FLOOR: return (spelling){"floorf(%a)", "floor(%a)"};
    case ZS_OP_ROUND: return (spelling){"nearbyintf(%a)", "roundEven(%a)"};
    case ZS_OP_TRUNC: return (spelling){"truncf(%a)", "trunc(%a)"};
    case ZS_OP_ADD:
    case ZS_OP_IADD: return BOTH("%a + %b");
    case ZS_OP_SUB:
    case ZS_OP_ISUB: return BOTH("%a - %b");
    case ZS_OP_MUL:
    case ZS_OP_IMUL: return BOTH("%a * %b");
    case ZS_OP_DIV: return BOTH("%a / %b");
    case ZS_OP_FMA: return (spelling){"fmaf(%a, %b, %c)", "%a * %b + %c"};
    case ZS_OP_SQUARE_ADD: return (spelling){"fmaf(%a, %a, %b)", "%a * %a + %b"};
    case ZS_OP_LESSER: return BOTH("%a < %b ? %a : %b");
    case ZS_OP_GREATER: return BOTH("%a > %b ? %a : %b");
    case ZS_OP_LT: return BOTH("%a < %b");
    case ZS_OP_LE: return BOTH("%a <= %b");
    case ZS_OP_EQ:
    case ZS_OP_IEQ: return BOTH("%a == %b");
    case ZS_OP_NOT: return BOTH("!%a");
    case ZS_OP_AND: return (spelling){"%a & %b", "%a && %b"};
    case ZS_OP_OR: return (spelling){"%a | %b", "%a || %b"};
    case ZS_OP_SELECT: return BOTH("%a ? %b : %c");
    case ZS_OP_IMIN: return (spelling){"(int32_t)%a < (int32_t)%b ? %a : %b", "uint(min(int(%a), int(%b)))"};
    case ZS_OP_IMAX: return (spelling){"(int32_t)%a < (int32_t)%b ? %b : %a", "uint(max(int(%a), int(%b)))"};
    case ZS_OP_ILT: return (spelling){"(int32_t)%a < (int32_t)%b", "int(%a) < int(%b)"};
    case ZS_OP_BIT_AND: return BOTH("%a & %b");
    case ZS_OP_BIT_OR: return BOTH("%a | %b");
    case ZS_OP_BIT_XOR: return BOTH("%a ^ %b");
    case ZS_OP_SHL: return BOTH("%a << (%b & 31u)");
    case ZS_OP_SHR: return BOTH("%a >> (%b & 31u)");
    case ZS_OP_SAR: return (spelling){"(uint32_t)((int32_t)%a >> (%b & 31u))", "uint(int(%a) >> (%b & 31u))"};
    case ZS_OP_TO_INT: return (spelling){"fabsf(%a) < 2147483648.0f ? (uint32_t)(int32_t)%a : 0x80000000u",
                                         "abs(%a) < 2147483648.0 ? uint(int(%a)) : 0x80000000u"};
    case ZS_OP_TO_FLOAT: return (spelling){"(float)(int32_t)%a", "float(int(%a))"};
    case ZS_OP_AS_INT: return (spelling){"%h(%a)", "floatBitsToUint(%a)"};
    case ZS_OP_AS_FLOAT: return (spelling){"%h(%a)", "uintBitsToFloat(%a)"};
    case ZS_OP_MIN: return (spelling){NULL, "min(%a, %b)"};
    case ZS_OP_MAX: return (spelling){NULL, "max(%a, %b)"};
    case ZS_OP_FRACT: return (spelling){"%a - floorf(%a)", "fract(%a)"};
    case ZS_OP_MOD: return (spelling){NULL, "mod(%a, %b)"};
    case ZS_OP_MIX: return (spelling){"%a * (1.0f - %c) + %b * %c", "%a * (1.0 - %c) + %b * %c"};
    case ZS_OP_CONFINE: return BOTH("%c < (%b > %a ? %b : %a) ? %c : %b > %a ? %b : %a");
    case ZS_OP_SIN: return (spelling){NULL, "sin(%a)"};
    case ZS_OP_COS: return (spelling){NULL, "cos(%a)"};
    case ZS_OP_EXP2: return (spelling){NULL, "exp2(%a)"};
    case ZS_OP_LOG2: return (spelling){NULL, "log2(%a)"};
    case ZS_OP_ATAN2: return (spelling){NULL, "%a == 0.0 && %b == 0.0 ? 0.0 : atan(%a, %b)"};
    case ZS_OP_TO_UINT: return (spelling){NULL, NULL};
    case ZS_OP_UINT_TO_FLOAT: return (spelling){"(float)%a", "float(%a)"};
    case ZS_OP_UDIV: return BOTH("%b == 0u ? 0xffffffffu : %a / %b");
    case ZS_OP_COPY:
    case ZS_OP_PHI:
    case ZS_OP_EXIT: return BOTH("%a");
    case ZS_OP_LOAD: return BOTH("%h[%a]");
    case ZS_OP_CONST:
    case ZS_OP_INPUT:
    case ZS_OP_UNIFORM:
    case ZS_OP_LOOP:
    case ZS_OP_CARRY:
    case ZS_OP_REPEAT: break;
    }
    // clang-format on
    return BOTH("");
}

typedef struct writer {
    const zs_function *function;
    const zs_text_frame *frame;
    FILE *stream;
    bool c;
    int depth;
} writer;

#define PRINT(w, ...) (void)fprintf((w)->stream, __VA_ARGS__)

static const char *expression_of(const writer *w, zs_op op)
{
    if (w->frame->exact && (op == ZS_OP_FMA || op == ZS_OP_SQUARE_ADD))
        return op == ZS_OP_FMA ? "zsFma(%a, %b, %c)" : "zsFma(%a, %a, %b)";
    if (w->frame->exact && (op == ZS_OP_SIN || op == ZS_OP_COS || op == ZS_OP_MOD))
        return NULL;
    return w->c ? spell(op).c : spell(op).glsl;
}

static const char *type_name(const writer *w, zs_type type)
{
    if (type == ZS_FLOAT)
        return "float";
    if (type == ZS_INT)
        return w->c ? "uint32_t" : "uint";
    return w->c ? "int" : "bool";
}

static void start_line(const writer *w)
{
    PRINT(w, "%*s", 4 * w->depth, "");
}

static void write_helper_name(const writer *w, zs_op op)
{
    if (op == ZS_OP_LOAD && w->frame->hosted) {
        PRINT(w, "zsTable");
        return;
    }
    PRINT(w, "%s%s", w->frame->prefix, w->frame->prefix[strlen(w->frame->prefix) - 1] == '_' ? "" : "_");
    for (const char *letter = op == ZS_OP_LOAD ? "table" : zs_ops[op].name; *letter; letter++)
        PRINT(w, "%c", tolower((unsigned char)*letter));
}

static void write_float(const writer *w, uint32_t bits)
{
    float number = zs_bits_float(bits);
    if (!isfinite(number)) {
        if (w->c)
            PRINT(w, "%s", isnan(number) ? "NAN" : number > 0 ? "INFINITY" : "(-INFINITY)");
        else
            PRINT(w, "uintBitsToFloat(0x%08xu)", bits);
        return;
    }
    char digits[32];
    for (int precision = 6; precision <= 9; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, (double)number);
        // GLSL compilers may round to a double first.
        if (strtof(digits, NULL) == number && (float)strtod(digits, NULL) == number)
            break;
    }
    PRINT(w, signbit(number) ? "(%s%s%s)" : "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
          w->c ? "f" : "");
}

static void write_operand(const writer *w, zs_ref ref)
{
    const zs_node *node = &w->function->nodes[ref];
    if (node->op != ZS_OP_CONST)
        PRINT(w, "t%u", ref);
    else if (node->type == ZS_FLOAT)
        write_float(w, node->arg[0]);
    else if (node->type == ZS_INT)
        PRINT(w, node->arg[0] < 65536 ? "%uu" : "0x%08xu", node->arg[0]);
    else
        PRINT(w, "%s", node->arg[0] ? (w->c ? "1" : "true") : (w->c ? "0" : "false"));
}

static void write_pattern(const writer *w, const char *pattern, zs_op op, const zs_ref *args)
{
    for (; *pattern; pattern++) {
        if (*pattern != '%')
            PRINT(w, "%c", *pattern);
        else if (*++pattern == 'h')
            write_helper_name(w, op);
        else
            write_operand(w, args[*pattern - 'a']);
    }
}

static void write_expression(const writer *w, const zs_node *node)
{
    const char *pattern = expression_of(w, node->op);
    if (node->op == ZS_OP_INPUT || (node->op == ZS_OP_UNIFORM && node->type == ZS_FLOAT)) {
        PRINT(w, "%s", (node->op == ZS_OP_INPUT ? w->frame->inputs : w->frame->uniforms)[node->arg[0]]);
    } else if (node->op == ZS_OP_UNIFORM) {
        const char *cast = !w->c ? type_name(w, node->type) : node->type == ZS_INT ? "(uint32_t)" : "!!";
        PRINT(w, "%s(%s)", cast, w->frame->uniforms[node->arg[0]]);
    } else if (node->op == ZS_OP_LOAD && node->type == ZS_FLOAT) {
        write_pattern(w, w->c ? "%h(" : "uintBitsToFloat(", ZS_OP_AS_FLOAT, NULL);
        write_pattern(w, "%h[%a])", node->op, node->arg);
    } else if (node->op == ZS_OP_LOAD && node->type == ZS_BOOL) {
        write_pattern(w, "%h[%a] != 0u", node->op, node->arg);
    } else if (node->op == ZS_OP_EQ && node->arg[0] == node->arg[1] && !w->c) {
        write_pattern(w, "!isnan(%a)", node->op, node->arg);
    } else {
        write_pattern(w,
                      pattern                       ? pattern
                      : zs_ops[node->op].arity == 1 ? "%h(%a)"
                                                    : "%h(%a, %b)",
                      node->op, node->arg);
    }
}

static void declare(const writer *w, zs_type type, zs_ref ref)
{
    start_line(w);
    PRINT(w, "%s%s t%u = ", w->frame->exact && type == ZS_FLOAT ? "precise " : "", type_name(w, type), ref);
}

// The variables change all at once, and after the test has been read.
static void end_loop(writer *w, zs_ref repeat)
{
    const zs_node *nodes = w->function->nodes;
    declare(w, ZS_BOOL, repeat);
    write_pattern(w, "%a;\n", ZS_OP_REPEAT, nodes[repeat].arg);
    for (zs_ref carry = repeat - 1; nodes[carry].op == ZS_OP_CARRY; carry--) {
        start_line(w);
        PRINT(w, "t%u = t%u;\n", nodes[carry].arg[0], carry);
    }
    start_line(w);
    if (w->frame->hosted) {
        zs_ref loop = nodes[repeat].arg[1];
        PRINT(w, "if (!t%u) { turns%u = -1; break; }\n}\n", repeat, loop);
        PRINT(w, "if (turns%u >= 0) zsLoopFault(%uu, turns%u);\n", loop, w->function->lines[repeat], loop);
        w->depth--;
        return;
    }
    PRINT(w, "if (!t%u)\n", repeat);
    start_line(w);
    PRINT(w, "    break;\n");
    w->depth--;
    start_line(w);
    PRINT(w, "}\n");
}

static void write_node(writer *w, zs_ref ref)
{
    const zs_node *nodes = w->function->nodes, *node = &nodes[ref];
    if (node->op == ZS_OP_LOOP && w->frame->hosted) {
        PRINT(w, "int turns%u = 0;\nZS_ROLLED for (; turns%u < ZS_MAX_TURNS && !zsStopped; turns%u++) {\n",
              ref, ref, ref);
        w->depth++;
    } else if (node->op == ZS_OP_LOOP) {
        start_line(w);
        PRINT(w, "for (%s turns%u = 0; turns%u < %d; turns%u++) {\n", w->c ? "long" : "int", ref, ref,
              ZS_MAX_TURNS, ref);
        w->depth++;
    } else if (node->op == ZS_OP_REPEAT) {
        end_loop(w, ref);
    } else if (node->op == ZS_OP_CARRY) {
        declare(w, nodes[node->arg[0]].type, ref);
        write_pattern(w, "%b;\n", node->op, node->arg);
    } else if (node->op != ZS_OP_CONST) {
        declare(w, node->type, ref);
        write_expression(w, node);
        PRINT(w, ";\n");
    }
}

static void write_body(writer w)
{
    PRINT(&w, "\n{\n%s", w.frame->first_lines ? w.frame->first_lines : "");
    w.depth = 1;
    for (zs_ref ref = 0; ref < w.function->count; ref++)
        write_node(&w, ref);
    for (uint32_t i = 0; i < (w.frame->outputs ? w.function->output_count : 1); i++) {
        if (w.frame->outputs)
            PRINT(&w, "    %s = ", w.frame->outputs[i]);
        else
            PRINT(&w, "    return ");
        write_pattern(&w, "%a;\n", ZS_OP_COPY, &w.function->outputs[i]);
    }
    PRINT(&w, "%s}\n", w.frame->last_lines ? w.frame->last_lines : "");
}

// Every composite that needs a helper takes floats.
static zs_status lower_alone(zs_op op, zs_function **lowered, zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref a = zs_graph_input(graph, 0), b = zs_graph_input(graph, 1),
           result = zs_graph_op(graph, op, a, b, 0);
    zs_function *whole;
    ZS_TRY(zs_graph_close(graph, &result, 1, &whole, error));
    zs_status status = zs_function_lower(whole, lowered, error);
    zs_function_destroy(whole);
    return status;
}

static void write_cast_helper(const writer *w, zs_op op)
{
    const char *to = type_name(w, zs_ops[op].type), *from = op == ZS_OP_AS_INT ? "float" : "uint32_t";
    PRINT(w, "static inline %s ", to);
    write_helper_name(w, op);
    PRINT(w, "(%s from)\n{\n    %s to;\n    memcpy(&to, &from, sizeof to);\n    return to;\n}\n\n", from, to);
}

static void write_table(const writer *w)
{
    const zs_table *table = w->function->table;
    write_pattern(w, w->c ? "static const uint32_t %h" : "const uint %h", ZS_OP_LOAD, NULL);
    PRINT(w, "[%u] = %s", table->count, w->c ? "{" : "uint[](");
    for (uint32_t i = 0; i < table->count; i++)
        PRINT(w, "%s%s0x%08xu", i ? "," : "", i % 8 ? " " : "\n    ", table->words[i]);
    PRINT(w, "%s;\n\n", w->c ? "}" : ")");
}

// Writes, once, each helper that the function needs, after those that the helper needs.
static zs_status write_helpers(const writer *w, bool *written, zs_error *error)
{
    for (zs_ref ref = 0; ref < w->function->count; ref++) {
        const zs_node *node = &w->function->nodes[ref];
        zs_op op = node->op;
        if (op == ZS_OP_LOAD && !written[op] && !w->frame->hosted) {
            write_table(w);
            written[op] = true;
        }
        if (op == ZS_OP_LOAD && node->type == ZS_FLOAT)
            op = ZS_OP_AS_FLOAT;
        if (written[op])
            continue;
        written[op] = true;
        if (w->c && (op == ZS_OP_AS_INT || op == ZS_OP_AS_FLOAT))
            write_cast_helper(w, op);
        if (expression_of(w, op))
            continue;
        zs_function *lowered;
        ZS_TRY(lower_alone(op, &lowered, error));
        zs_text_frame frame = {
            .prefix = w->frame->prefix, .inputs = (const char *const[]){"a", "b"}, .exact = w->frame->exact};
        writer helper = {lowered, &frame, w->stream, w->c, 0};
        zs_status status = write_helpers(&helper, written, error);
        PRINT(w, "%s%s ", w->c ? "static inline " : "", type_name(w, zs_ops[op].type));
        write_pattern(w, zs_ops[op].arity == 1 ? "%h(float a)" : "%h(float a, float b)", op, NULL);
        write_body(helper);
        PRINT(w, "\n");
        zs_function_destroy(lowered);
        ZS_TRY(status);
    }
    return ZS_OK;
}

zs_status zs_function_write(const zs_function *function, const zs_text_frame *frame, FILE *stream,
                            zs_error *error)
{
    // The host program's locale may write numbers with commas.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return zs_fail_memory(error);
    locale_t host = uselocale(plain);
    writer w = {function, frame, stream, frame->dialect == ZS_DIALECT_C, 0};
    zs_text_helpers own = {0};
    zs_status status = write_helpers(&w, (frame->helpers ? frame->helpers : &own)->written, error);
    if (status == ZS_OK) {
        PRINT(&w, "%s", frame->signature);
        write_body(w);
    }
    uselocale(host);
    freelocale(plain);
    return status;
}
