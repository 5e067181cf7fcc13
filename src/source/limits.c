// What glslang is never given. It recurses over expressions, expands structs and arrays member by member,
// takes quadratic time over calls, names and structs, and overflows SPIR-V's instructions, all with no limit
// of its own.
#include "source/unit.h"

#include <math.h>

#define MAX_DEPTH 2500
#define MAX_BRANCHES 10000
#define MAX_LIST 65000
#define MAX_CALLS 5000
#define MAX_NAMES 20000
#define MAX_STRUCTS 1000
#define MAX_MEMBERS 1000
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
    if (ZS_MAX(count, unit->items.count) > MAX_NAMES)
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

// Multiplies by the sizes that follow `token`, as far as plain integer expressions give them.
static double with_sizes(double parts, const zs_token *token)
{
    for (token = zs_skip(token); zs_is(token, "["); token = zs_skip(token))
        parts *= fmax(zs_integer_value(token + 1, zs_skip(token) - 1), 1);
    return parts;
}

static void note_constant(const zs_token *name)
{
    int32_t value = zs_integer_value(name + 2, zs_declarator_end(name));
    if (value > 0 && (!name->word->constant || value < name->word->constant))
        name->word->constant = value;
}

// The scalars, vectors and matrices that a declaration of variables or members holds.
static double count_parts(const zs_token *first)
{
    const zs_token *type = zs_skip_qualifiers(first), *name = zs_first_declarator(first);
    double each = name ? with_sizes(ZS_MAX(type->word->parts, 1), type) : 0, sum = 0;
    for (; name; name = zs_next_declarator(name)) {
        sum += with_sizes(each, name);
        if (zs_is(first, "const") && zs_is(name + 1, "="))
            note_constant(name);
    }
    return sum;
}

// For the brace of a struct or a block. Returns its parts.
static double check_members(zs_unit *unit, const zs_token *brace)
{
    double parts = 0;
    size_t count = 0;
    for (const zs_token *token = brace + 1, *end = zs_skip(brace); token < end; token = zs_skip(token)) {
        parts += zs_is_any(token - 1, "{;") ? count_parts(token) : 0;
        count += zs_is_any(token, ",;");
    }
    if (count > MAX_MEMBERS)
        zs_unit_refuse(unit, brace->line, "this struct has more than %d members", MAX_MEMBERS);
    if (zs_is_plain_name(brace - 1) && parts <= MAX_PARTS)
        brace[-1].word->parts = (uint32_t)parts;
    return parts;
}

static void check_sizes(zs_unit *unit)
{
    const zs_token *token = unit->tokens.items;
    for (size_t i = 0, structs = 0; i < unit->tokens.count && unit->status == ZS_OK; i++, token++) {
        double parts = 0;
        if (i == 0 || zs_is_any(token - 1, "{};")) {
            parts = count_parts(token);
        } else if (zs_is(token, "{") && (zs_is_plain_name(token - 1) || zs_is(token - 1, "struct"))) {
            parts = check_members(unit, token);
            if (++structs > MAX_STRUCTS)
                zs_unit_refuse(unit, token->line, "there are more than %d structs", MAX_STRUCTS);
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
