#include "source/numbers.h"

#include "base/vector.h"
#include "formats/number.h"

#define MANY_NUMBERS 6000
#define PREFIX "zs_literal_"
#define BYTES "(const int a, const int b, const int c, const int d)"

const char zs_number_functions[] = "float " PREFIX "f" BYTES "{ return 0.; }"
                                   "int " PREFIX "i" BYTES "{ return 0; }"
                                   "uint " PREFIX "u" BYTES "{ return 0u; }";

// The first letter of a literal's type; 0 where it is faulty, a double or a single byte.
static char read_literal(const zs_token *token, uint32_t *bits)
{
    const char *text = token->word->text, *last = text + strlen(text) - 1;
    char *end;
    unsigned long long whole = strtoull(text, &end, 0);
    bool is_unsigned = (*last | 0x20) == 'u';
    *bits = (uint32_t)whole;
    if (end + is_unsigned == last + 1)
        return whole <= UINT8_MAX || whole > UINT32_MAX ? 0 : is_unsigned ? 'u' : 'i';
    float value;
    if (!strpbrk(text, ".eE") || !zs_float_parse(text, last + ((*last | 0x20) != 'f'), '.', &value))
        return 0;
    *bits = zs_float_bits(value);
    return 'f';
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

bool zs_numbers_hide(zs_unit *unit)
{
    size_t count = 0;
    for (size_t i = 0; i < unit->tokens.count; i++) {
        zs_token *token = &unit->tokens.items[i];
        count += token->kind == ZS_TOKEN_NUMBER && !(token->word->flags & ZS_WORD_COUNTED);
        token->word->flags |= ZS_WORD_COUNTED;
    }
    if (count < MANY_NUMBERS)
        return false;
    const zs_token *kept_until = unit->tokens.items;
    for (zs_token *token = unit->tokens.items; token->kind != ZS_TOKEN_END; token++) {
        if (token < kept_until)
            continue;
        if (zs_is(token, "["))
            kept_until = zs_skip(token);
        else if (stays_constant(token))
            for (kept_until = token + 1; kept_until->kind != ZS_TOKEN_END && !zs_is_any(kept_until, ";:)");)
                kept_until = zs_skip(kept_until);
        else
            token->hidden = token->kind == ZS_TOKEN_NUMBER ? read_literal(token, &(uint32_t){0}) != 0
                                                           : zs_is(token, "const");
    }
    return true;
}

void zs_number_write(const zs_token *token, FILE *stream)
{
    uint32_t bits;
    char type = read_literal(token, &bits);
    fprintf(stream, PREFIX "%c(%u,%u,%u,%u) ", type, bits & 255, bits >> 8 & 255, bits >> 16 & 255,
            bits >> 24);
}

void zs_numbers_restore(zs_module *module)
{
    for (uint32_t *words = (uint32_t *)module->functions; words < module->end;
         words += zs_word_count(words)) {
        const char *name = zs_opcode(words) == SpvOpFunctionCall ? module->ids[words[3]].name : NULL;
        if (!name || strncmp(name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        uint32_t bits = 0;
        for (uint32_t i = 0; i < 4; i++)
            bits |= module->ids[words[4 + i]].words[3] << 8 * i;
        words[0] = 4 << SpvWordCountShift | SpvOpConstant;
        words[3] = bits;
        words[4] = 4 << SpvWordCountShift | SpvOpNoLine;
    }
}
