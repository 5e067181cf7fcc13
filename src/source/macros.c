// Defining and expanding macros.
#include "source/unit.h"

#include <stdio.h>

#define MAX_NESTING 1000
#define MAX_PARAMETERS 256

typedef struct zs_macro {
    bool takes_arguments;
    bool expanding;
    size_t parameter_count, count;
    zs_token tokens[]; // the parameters, then the body
} zs_macro;

void zs_macro_remove(zs_word *name)
{
    free(name->macro);
    name->macro = NULL;
}

void zs_macro_define(zs_unit *unit, const zs_token *first, const zs_token *end)
{
    zs_macro *macro = calloc(1, sizeof *macro + (size_t)(end - first) * sizeof(zs_token));
    if (!macro) {
        zs_unit_out_of_memory(unit);
        return;
    }
    zs_macro_remove(first->word);
    first->word->macro = macro;
    const zs_token *token = first + 1;
    macro->takes_arguments = token < end && zs_is(token, "(") && !token->spaced;
    if (macro->takes_arguments) {
        for (token++; token < end && token->kind == ZS_TOKEN_NAME; token += 1 + zs_is(token + 1, ","))
            macro->tokens[macro->count++] = *token;
        macro->parameter_count = macro->count;
        if (token >= end || !zs_is(token++, ")"))
            zs_unit_refuse(unit, first->line, "the parameters of macro %s are not a list of names",
                           first->word->text);
        else if (macro->count > MAX_PARAMETERS)
            zs_unit_refuse(unit, first->line, "macro %s has more than %d parameters", first->word->text,
                           MAX_PARAMETERS);
    }
    for (; token < end; token++)
        macro->tokens[macro->count++] = *token;
}

// The tokens still to be read, the next one last. A ZS_TOKEN_END among them ends its word's expansion.
static const zs_token *peek(zs_tokens *stack)
{
    for (; stack->count && stack->items[stack->count - 1].kind == ZS_TOKEN_END; stack->count--)
        stack->items[stack->count - 1].word->macro->expanding = false;
    return stack->count ? &stack->items[stack->count - 1] : NULL;
}

static void push_reversed(zs_unit *unit, zs_tokens *stack, const zs_token *first, size_t count)
{
    while (count > 0 && unit->status == ZS_OK)
        zs_tokens_push(unit, stack, first[--count]);
}

typedef struct arguments {
    zs_tokens tokens;
    ZS_ARRAY(size_t) ends;
} arguments;

static void read_arguments(zs_unit *unit, zs_tokens *stack, const zs_token *name, arguments *read)
{
    stack->count--;
    for (int depth = 1; depth > 0 && unit->status == ZS_OK; stack->count--) {
        const zs_token *token = peek(stack);
        if (!token) {
            zs_unit_refuse(unit, name->line, "the arguments of macro %s have no end", name->word->text);
            return;
        }
        depth += zs_is(token, "(") - zs_is(token, ")");
        if (depth > 1 || (depth == 1 && !zs_is(token, ",")))
            zs_tokens_push(unit, &read->tokens, *token);
        else if (!ZS_PUSH(read->ends, read->tokens.count))
            zs_unit_out_of_memory(unit);
    }
    size_t wanted = name->word->macro->parameter_count;
    if (read->ends.count != wanted && (wanted > 0 || read->ends.count > 1 || read->tokens.count > 0))
        zs_unit_refuse(unit, name->line, "macro %s takes %zu arguments, not %zu", name->word->text, wanted,
                       read->ends.count);
}

// Joins the token at `second` to the one before it.
static void paste(zs_unit *unit, zs_tokens *tokens, size_t second)
{
    zs_token *left = &tokens->items[second - 1];
    char *text;
    zs_tokens joined = {0};
    if (asprintf(&text, "%s%s", left[0].word->text, left[1].word->text) < 0) {
        zs_unit_out_of_memory(unit);
        return;
    }
    zs_unit_scan(unit, text, left->line, &joined);
    if (joined.count == 1) {
        *left = joined.items[0];
        memmove(left + 1, left + 2, (--tokens->count - second) * sizeof *left);
    } else {
        zs_unit_refuse(unit, left->line, "## makes %s, which is not one token", text);
    }
    free(joined.items);
    free(text);
}

static void expand(zs_unit *unit, const zs_token *first, size_t count, zs_tokens *output, int depth);

static void substitute(zs_unit *unit, const zs_token *name, const arguments *given, zs_tokens *body,
                       int depth)
{
    const zs_macro *macro = name->word->macro;
    size_t operand = 0; // where the left side of a ## starts
    bool pastes = false;
    unit->work += macro->count; // empty arguments make no tokens
    for (size_t i = macro->parameter_count; i < macro->count && unit->status == ZS_OK; i++) {
        zs_token token = macro->tokens[i];
        if (zs_is(&token, "##")) {
            pastes = true;
            continue;
        }
        size_t parameter = 0, start = body->count;
        while (parameter < macro->parameter_count && macro->tokens[parameter].word != token.word)
            parameter++;
        token.line = name->line;
        if (parameter >= ZS_MIN(macro->parameter_count, given->ends.count)) {
            zs_tokens_push(unit, body, token);
        } else {
            size_t from = parameter ? given->ends.items[parameter - 1] : 0, to = given->ends.items[parameter];
            if (pastes || (i + 1 < macro->count && zs_is(&macro->tokens[i + 1], "##")))
                for (; from < to; from++)
                    zs_tokens_push(unit, body, given->tokens.items[from]);
            else if (from < to)
                expand(unit, given->tokens.items + from, to - from, body, depth + 1);
        }
        if (!pastes)
            operand = start;
        else if (start > operand && body->count > start)
            paste(unit, body, start);
        pastes = false;
    }
}

static void invoke(zs_unit *unit, zs_tokens *stack, const zs_token *name, int depth)
{
    zs_macro *macro = name->word->macro;
    arguments given = {0};
    zs_tokens body = {0};
    if (macro->takes_arguments)
        read_arguments(unit, stack, name, &given);
    substitute(unit, name, &given, &body, depth);
    macro->expanding = true;
    zs_tokens_push(unit, stack, (zs_token){.word = name->word, .line = name->line});
    push_reversed(unit, stack, body.items, body.count);
    free(body.items);
    free(given.tokens.items);
    free(given.ends.items);
}

static bool follows_defined(const zs_tokens *output)
{
    size_t count = output->count;
    if (count > 0 && zs_is(&output->items[count - 1], "("))
        count--;
    return count > 0 && zs_is(&output->items[count - 1], "defined");
}

static zs_token line_number(zs_unit *unit, uint32_t line)
{
    const zs_file *file = zs_files_find(unit->files, line);
    char text[16];
    int length = snprintf(text, sizeof text, "%u", file ? line - file->first_line + 1 : 0);
    return (zs_token){
        .word = zs_unit_word(unit, text, (size_t)length), .line = line, .kind = ZS_TOKEN_NUMBER};
}

static void expand(zs_unit *unit, const zs_token *first, size_t count, zs_tokens *output, int depth)
{
    if (depth > MAX_NESTING)
        zs_unit_refuse(unit, first->line, "macro arguments nest more than %d deep", MAX_NESTING);
    zs_tokens stack = {0};
    push_reversed(unit, &stack, first, count);
    while (unit->status == ZS_OK && peek(&stack)) {
        zs_token token = stack.items[--stack.count];
        const zs_macro *macro = token.word->macro;
        token.inert |= macro && (macro->expanding || follows_defined(output));
        if (macro && !token.inert && (!macro->takes_arguments || (peek(&stack) && zs_is(peek(&stack), "("))))
            invoke(unit, &stack, &token, depth);
        else
            zs_tokens_push(unit, output, zs_is(&token, "__LINE__") ? line_number(unit, token.line) : token);
    }
    free(stack.items);
}

void zs_macros_expand(zs_unit *unit, const zs_token *first, const zs_token *end, zs_tokens *output)
{
    expand(unit, first, (size_t)(end - first), output, 0);
}
