// What glslang is never given. It recurses over expressions, expands structs and arrays member by member,
// takes quadratic time over calls and names, and overflows SPIR-V's instructions, all with no limit of its
// own.
#include "source/unit.h"

#define MAX_DEPTH 2500
#define MAX_BRANCHES 10000
#define MAX_LIST 65000
#define MAX_CALLS 5000
#define MAX_NAMES 20000
#define MAX_PARTS 1000000

// How deep glslang's tree gets: each operator adds a level until its statement or argument ends.
typedef struct nesting {
    struct bracket {
        uint32_t depth, commas;
        bool separates; // a comma here starts an argument
    } open[MAX_DEPTH + 2];
    uint32_t count, depth, branches;
} nesting;

// One dot of a chain is free, so that a sum of members counts as any sum does.
static bool deepens(const zs_token *token, size_t index)
{
    if (zs_is(token, "."))
        return index >= 2 && (zs_is(token - 1, "]") || zs_is(token - 2, "."));
    return (token->kind == ZS_TOKEN_SYMBOL && !zs_is(token, ";")) || zs_is(token, "if");
}

static void nest(nesting *n, const zs_token *token, const zs_token *before, size_t index)
{
    struct bracket *top = &n->open[n->count];
    if (zs_is_any(token, "([{")) {
        bool separates =
            zs_is(token, "{") ? zs_is_any(before, "=,{") : zs_is_plain_name(before) || zs_is(before, "]");
        n->open[++n->count] = (struct bracket){++n->depth, 0, separates};
    } else if (zs_is_any(token, ")]}") && n->count > 0) {
        n->count--;
        n->depth = zs_is(token, "}") && !zs_is(token + 1, "else") ? top[-1].depth : top->depth - 1;
    } else if (zs_is(token, ";") ? !zs_is(token + 1, "else") : zs_is(token, ",") && top->separates) {
        n->depth = top->depth;
        top->commas = zs_is(token, ",") ? top->commas + 1 : 0;
    } else {
        n->depth += deepens(token, index);
    }
    n->branches += zs_is(token, "if") || zs_is(token, "?") || zs_is(token, "for") || zs_is(token, "while") ||
                   zs_is(token, "case") || zs_is(token, "&&") || zs_is(token, "||");
    if (n->count == 0)
        n->branches = 0;
}

static void refuse_stray(zs_unit *unit, const zs_token *token)
{
    const char *text = token->word->text;
    uint8_t byte = (uint8_t)*text;
    // Only a whole character of UTF-8 is shown as it is.
    size_t length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
    if (byte > 0xc2 && byte < 0xf5 && strlen(text) == length)
        zs_unit_refuse(unit, token->line, "%s is not plain ASCII, and stands outside a comment", text);
    else if (byte < ' ' || byte > '~')
        zs_unit_refuse(unit, token->line, "the byte %#x is not plain text, and stands outside a comment",
                       byte);
    else
        zs_unit_refuse(unit, token->line, "stray %s%s", text,
                       byte == '"' ? "; GLSL has no strings, and JSON no comments" : "");
}

static void check_tokens(zs_unit *unit, const zs_tokens *tokens)
{
    nesting n = {.open[0].separates = true};
    size_t size = 0;
    for (size_t i = 0; i < tokens->count && unit->status == ZS_OK; i++) {
        const zs_token *token = &tokens->items[i];
        nest(&n, token, i ? token - 1 : token + tokens->count, i);
        size += strlen(token->word->text);
        if (token->kind >= ZS_TOKEN_QUOTED || token->word->text[0] == '#')
            refuse_stray(unit, token);
        else if (size > ZS_MAX_SOURCE_SIZE)
            zs_unit_refuse(unit, token->line, "with its macros and includes, the source grows past %u MB",
                           ZS_MAX_SOURCE_SIZE >> 20);
        else if (n.depth > MAX_DEPTH)
            zs_unit_refuse(unit, token->line, "this statement nests more than %d deep; split it", MAX_DEPTH);
        else if (n.branches > MAX_BRANCHES)
            zs_unit_refuse(unit, token->line, "this function has more than %d branches; split it",
                           MAX_BRANCHES);
        else if (n.open[n.count].commas >= MAX_LIST)
            zs_unit_refuse(unit, token->line, "this list has more than %d items; split it", MAX_LIST);
    }
}

static void check_names(zs_unit *unit)
{
    size_t count = 0;
    for (size_t i = 0; i < unit->bucket_count; i++)
        for (const zs_word *word = unit->buckets[i]; word; word = word->next)
            count += (word->flags & ZS_WORD_DECLARED) != 0;
    if (count > MAX_NAMES)
        zs_unit_refuse(unit, 0, "more than %d names are declared outside functions", MAX_NAMES);
}

static void check_calls(zs_unit *unit)
{
    size_t calls = 0;
    for (uint32_t i = 0; i < unit->items.count; i++) {
        const zs_item *item = &unit->items.items[i];
        for (const zs_token *token = item->body; token && token < item->end; token++) {
            zs_word *word = token->word;
            if (!(word->flags & ZS_WORD_DECLARED) || !zs_is(token + 1, "(") || word->last_caller == i + 1)
                continue;
            word->last_caller = i + 1;
            if (++calls > MAX_CALLS)
                zs_unit_refuse(unit, token->line, "more than %d pairs of functions call one another",
                               MAX_CALLS);
        }
    }
}

// Multiplies by the sizes at `token`, as far as literals give them.
static double with_sizes(double parts, const zs_token *token)
{
    for (; zs_is(token, "["); token = zs_skip(token))
        if (token[1].kind == ZS_TOKEN_NUMBER && zs_is(token + 2, "]"))
            parts *= (double)strtoull(token[1].word->text, NULL, 0);
    return parts;
}

// The scalars, vectors and matrices that a declaration of variables or members holds.
static double count_parts(const zs_token *first)
{
    const zs_token *type = zs_skip_qualifiers(first);
    double each = with_sizes(ZS_MAX(type->word->parts, 1), zs_skip(type)), sum = 0;
    for (const zs_token *name = zs_first_declarator(first); name && name->kind == ZS_TOKEN_NAME;) {
        sum += with_sizes(each, name + 1);
        name = zs_declarator_end(name);
        name += zs_is(name, ",");
    }
    return sum;
}

static void check_sizes(zs_unit *unit)
{
    const zs_token *token = unit->tokens.items;
    for (size_t i = 0; i < unit->tokens.count && unit->status == ZS_OK; i++, token++) {
        double parts = i == 0 || zs_is_any(token - 1, "{};") ? count_parts(token) : 0;
        if (zs_is(token, "struct") && token[1].kind == ZS_TOKEN_NAME && zs_is(token + 2, "{")) {
            parts = 0;
            for (const zs_token *member = token + 2, *end = zs_skip(member); member + 1 < end; member++)
                parts += zs_is_any(member, "{;") ? count_parts(member + 1) : 0;
            token[1].word->parts = parts <= MAX_PARTS ? (uint32_t)parts : 0;
        }
        if (!(parts <= MAX_PARTS))
            zs_unit_refuse(unit, token->line,
                           "these structs or arrays are too large: the limit is %d members and elements",
                           MAX_PARTS);
    }
}

void zs_unit_check(zs_unit *unit)
{
    check_tokens(unit, &unit->tokens);
    check_tokens(unit, &unit->expression);
    check_names(unit);
    check_calls(unit);
    check_sizes(unit);
}
