#include "source/numbers.h"

#include "base/error.h"
#include "base/vector.h"
#include "formats/number.h"
#include "source/spirv.h"

#define MANY_NUMBERS 12000
#define PREFIX "zs_x" // then the bits in hexadecimal

// The literal's type; NULL where it is faulty or a double.
static const char *read_literal(const zs_word *literal, uint32_t *bits)
{
    const char *text = literal->text, *last = text + strlen(text) - 1;
    char *end;
    unsigned long long whole = strtoull(text, &end, 0);
    bool is_unsigned = (*last | 0x20) == 'u';
    *bits = (uint32_t)whole;
    if (end + is_unsigned == last + 1)
        return whole > UINT32_MAX ? NULL : is_unsigned ? "uint" : "int";
    float value;
    if (!strpbrk(text, ".eE") || !zs_float_parse(text, last + ((*last | 0x20) != 'f'), '.', &value))
        return NULL;
    *bits = zs_float_bits(value);
    return "float";
}

// Whether a statement starts here that may have to stay constant. Sizes and cases are made of integers.
static bool stays_constant(const zs_token *token)
{
    if (!zs_is(token, "const"))
        return zs_is(token, "uniform") || zs_is(token, "case");
    const zs_token *type = zs_skip_qualifiers(token);
    return (zs_is(type, "int") || zs_is(type, "uint")) && !zs_is(type + 1, "[") &&
           !zs_is(zs_skip(type + 1), "[");
}

// Whether the bracket picks an element, as in `a[1] =` or `+ a[1];`. Any other may hold a size.
static bool is_index(const zs_token *bracket, const zs_token *first)
{
    if (bracket - first < 2 || bracket[-2].kind != ZS_TOKEN_SYMBOL || zs_is_any(bracket - 2, ",]}"))
        return false;
    const zs_token *name = bracket - 1;
    const zs_token *after = zs_skip_sizes(name);
    return name->kind == ZS_TOKEN_NAME && after->kind == ZS_TOKEN_SYMBOL && !zs_is(after, "(");
}

bool zs_numbers_hide(zs_unit *unit)
{
    size_t count = 0;
    for (size_t i = 0; i < unit->tokens.count; i++)
        count += unit->tokens.items[i].kind == ZS_TOKEN_NUMBER;
    if (count < MANY_NUMBERS)
        return false;
    const zs_token *kept_until = unit->tokens.items;
    for (zs_token *token = unit->tokens.items; token->kind != ZS_TOKEN_END; token++) {
        if (token < kept_until)
            continue;
        if (zs_is(token, "[") && !is_index(token, unit->tokens.items))
            kept_until = zs_skip(token);
        else if (strstr(token->word->text, "Offset") && zs_is(token + 1, "(")) // a texture's is constant
            kept_until = zs_skip(token + 1);
        else if (stays_constant(token))
            for (kept_until = token + 1; kept_until->kind != ZS_TOKEN_END && !zs_is_any(kept_until, ";:)");)
                kept_until = zs_skip(kept_until);
        else
            token->hidden = token->kind == ZS_TOKEN_NUMBER ? read_literal(token->word, &(uint32_t){0}) != NULL
                                                           : zs_is(token, "const");
        if (token->hidden && token->kind == ZS_TOKEN_NUMBER)
            token->word->flags |= ZS_WORD_HIDDEN;
    }
    return true;
}

void zs_number_write(const zs_word *literal, FILE *stream)
{
    uint32_t bits;
    read_literal(literal, &bits);
    fprintf(stream, PREFIX "%x_%u ", bits, literal->number);
}

void zs_numbers_declare(const zs_unit *unit, FILE *stream)
{
    for (size_t i = 0; i < unit->bucket_count; i++)
        for (const zs_word *word = unit->buckets[i]; word; word = word->next)
            if (word->flags & ZS_WORD_HIDDEN) {
                fprintf(stream, "uniform %s ", read_literal(word, &(uint32_t){0}));
                zs_number_write(word, stream);
                fputc(';', stream);
            }
}

zs_status zs_numbers_restore(zs_spirv *spirv, zs_error *error)
{
    const char **digits = calloc(spirv->words[ZS_SPIRV_BOUND_WORD], sizeof *digits);
    if (!digits)
        return zs_fail_memory(error);
    for (size_t at = ZS_SPIRV_HEADER_WORDS; at < spirv->count; at += zs_word_count(spirv->words + at)) {
        uint32_t *words = spirv->words + at;
        SpvOp opcode = zs_opcode(words);
        if (opcode == SpvOpName && !strncmp((const char *)&words[2], PREFIX, strlen(PREFIX))) {
            digits[words[1]] = (const char *)&words[2] + strlen(PREFIX);
        } else if (opcode == SpvOpVariable && digits[words[2]]) {
            zs_set_opcode(words, SpvOpNop);
        } else if (opcode == SpvOpLoad && digits[words[3]]) {
            zs_set_opcode(words, SpvOpConstant);
            words[3] = (uint32_t)strtoul(digits[words[3]], NULL, 16);
        }
    }
    free(digits);
    return ZS_OK;
}
