// The integer expressions of #if and of array sizes.
#include "source/unit.h"

#define MAX_NESTING 200

typedef struct parser {
    const zs_token *at;
    bool failed;
    int depth;
    int skipping; // within the side of && or || that does not count
} parser;

static bool accept(parser *p, const char *text)
{
    bool found = zs_is(p->at, text);
    p->at += found;
    return found;
}

// From 1 for the loosest; 0 where it is no binary operator.
static int precedence(const zs_token *token)
{
    static const char *const levels[][4] = {
        {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    for (size_t level = 0; level < ZS_COUNT(levels); level++)
        for (size_t i = 0; i < 4 && levels[level][i]; i++)
            if (zs_is(token, levels[level][i]))
                return (int)level + 1;
    return 0;
}

// In 64 bits, where nothing that two 32-bit operands give can overflow.
static int64_t apply(parser *p, const char *symbol, int64_t a, int64_t b)
{
    bool doubled = symbol[1] == symbol[0], or_equal = symbol[1] == '=';
    switch (symbol[0]) {
    case '|': return doubled ? a || b : a | b;
    case '&': return doubled ? a && b : a & b;
    case '^': return a ^ b;
    case '=': return a == b;
    case '!': return a != b;
    case '<': return doubled ? (uint32_t)a << (b & 31) : a < b + or_equal;
    case '>': return doubled ? a >> (b & 31) : a > b - or_equal;
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default: p->failed |= b == 0 && !p->skipping; return b == 0 ? 0 : symbol[0] == '/' ? a / b : a % b;
    }
}

static int32_t binary(parser *p, int level);

static int32_t name_value(parser *p)
{
    if (!accept(p, "defined"))
        return p->at++->word->constant;
    bool bracketed = accept(p, "(");
    p->failed |= p->at->kind != ZS_TOKEN_NAME;
    if (p->failed)
        return 0;
    bool defined = p->at++->word->macro != NULL;
    p->failed |= bracketed && !accept(p, ")");
    return defined;
}

static int32_t unary(parser *p)
{
    int64_t number = 0;
    p->failed |= ++p->depth > MAX_NESTING;
    if (p->failed)
        return 0;
    if (zs_is_any(p->at, "+-~!")) {
        char symbol = p->at++->word->text[0];
        number = unary(p);
        number = symbol == '-' ? -number : symbol == '~' ? ~number : symbol == '!' ? !number : number;
    } else if (accept(p, "(")) {
        number = binary(p, 1);
        p->failed |= !accept(p, ")");
    } else if (p->at->kind == ZS_TOKEN_NAME) {
        number = name_value(p);
    } else if (p->at->kind == ZS_TOKEN_NUMBER) {
        char *end;
        number = strtoll(p->at++->word->text, &end, 0);
        p->failed |= end[(*end | 0x20) == 'u'] != 0;
    } else {
        p->failed = true;
    }
    p->depth--;
    return (int32_t)number;
}

static int32_t binary(parser *p, int level)
{
    int32_t left = unary(p);
    while (!p->failed && precedence(p->at) >= level) {
        const zs_token *symbol = p->at++;
        bool decided = zs_is(symbol, left ? "||" : "&&");
        p->skipping += decided;
        int32_t right = binary(p, precedence(symbol) + 1);
        p->skipping -= decided;
        left = (int32_t)apply(p, symbol->word->text, left, right);
    }
    return left;
}

int32_t zs_integer_value(const zs_token *first, const zs_token *end)
{
    parser p = {.at = first};
    int32_t value = binary(&p, 1);
    return !p.failed && p.at == end ? value : 0;
}

bool zs_condition_holds(zs_unit *unit, uint32_t line, const zs_token *first, const zs_token *end)
{
    zs_tokens tokens = {0};
    zs_macros_expand(unit, first, end, &tokens);
    zs_tokens_finish(unit, &tokens);
    bool holds = false;
    if (unit->status == ZS_OK) {
        parser p = {.at = tokens.items};
        holds = binary(&p, 1);
        if (p.failed || p.at->kind != ZS_TOKEN_END)
            zs_unit_refuse(unit, line, "this condition is not an integer expression");
    }
    free(tokens.items);
    return holds;
}
