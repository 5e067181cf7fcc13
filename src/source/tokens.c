// Text to tokens.
#include "base/error.h"
#include "source/unit.h"

#define MAX_TOKEN_LENGTH 1000
#define MAX_TOKENS 1000000
#define MAX_WORK 10000000

void zs_unit_free(zs_unit *unit)
{
    for (size_t i = 0; i < unit->bucket_count; i++)
        for (zs_word *word = unit->buckets[i], *next; word; word = next) {
            next = word->next;
            zs_macro_remove(word);
            free(word);
        }
    free(unit->buckets);
    free(unit->once.items);
    free(unit->tokens.items);
    free(unit->expression.items);
    free(unit->library.items);
    free(unit->items.items);
    free(unit->library_items.items);
}

void zs_unit_out_of_memory(zs_unit *unit)
{
    if (unit->status == ZS_OK)
        unit->status = zs_fail_memory(unit->error);
}

static bool grow_buckets(zs_unit *unit)
{
    size_t count = unit->bucket_count ? 4 * unit->bucket_count : 1024;
    zs_word **buckets = calloc(count, sizeof(zs_word *));
    if (!buckets)
        return false;
    for (size_t i = 0; i < unit->bucket_count; i++)
        for (zs_word *word = unit->buckets[i], *next; word; word = next) {
            zs_word **bucket = &buckets[zs_hash(word->text, strlen(word->text), 0) & (count - 1)];
            next = word->next;
            word->next = *bucket;
            *bucket = word;
        }
    free(unit->buckets);
    unit->buckets = buckets;
    unit->bucket_count = count;
    return true;
}

zs_word *zs_unit_word(zs_unit *unit, const char *text, size_t length)
{
    if (unit->word_count >= unit->bucket_count && !grow_buckets(unit)) {
        zs_unit_out_of_memory(unit);
        return NULL;
    }
    zs_word **bucket = &unit->buckets[zs_hash(text, length, 0) & (unit->bucket_count - 1)];
    for (zs_word *word = *bucket; word; word = word->next)
        if (!strncmp(word->text, text, length) && word->text[length] == 0)
            return word;
    zs_word *word = calloc(1, sizeof *word + length + 1);
    if (!word) {
        zs_unit_out_of_memory(unit);
        return NULL;
    }
    memcpy(word->text, text, length);
    word->next = *bucket;
    word->number = (uint32_t)unit->word_count++;
    return *bucket = word;
}

void zs_tokens_push(zs_unit *unit, zs_tokens *tokens, zs_token token)
{
    if (tokens->count >= MAX_TOKENS || ++unit->work > MAX_WORK)
        zs_unit_refuse(unit, token.line, "with its macros and includes, the source grows past %d tokens",
                       MAX_TOKENS);
    else if (unit->status == ZS_OK && !ZS_PUSH(*tokens, token))
        zs_unit_out_of_memory(unit);
}

void zs_tokens_finish(zs_unit *unit, zs_tokens *tokens)
{
    uint32_t line = tokens->count ? tokens->items[tokens->count - 1].line : 0;
    zs_tokens_push(unit, tokens,
                   (zs_token){.word = zs_unit_word(unit, "", 0), .line = line, .starts_line = true});
    if (unit->status == ZS_OK)
        tokens->count--;
}

typedef struct scanner {
    const char *at;
    uint32_t line, line_step;
    char spelling[MAX_TOKEN_LENGTH + 1];
    size_t length;
} scanner;

// The next character, past any backslash that joins lines.
static char peek(scanner *s)
{
    for (; s->at[0] == '\\' && s->at[1] == '\n'; s->at += 2)
        s->line += s->line_step;
    return *s->at;
}

static void take(scanner *s)
{
    if (s->length < sizeof s->spelling)
        s->spelling[s->length++] = *s->at;
    s->at++;
}

// Spaces of no meaning to GLSL that come along when code is pasted from a page or a chat.
static size_t space_length(const char *at)
{
    static const char *const spaces[] = {"\xc2\xa0",     "\xe2\x80\xaf", "\xe2\x81\xa0", "\xe3\x80\x80",
                                         "\xef\xbb\xbf", "\xa1\xa1",     "\xa0",         "\x1a"};
    if (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f')
        return 1;
    if (*at >= ' ' && *at <= '~')
        return 0;
    if (at[0] == '\xe2' && at[1] == '\x80' && ((uint8_t)at[2] & 0xf0) == 0x80)
        return 3;
    for (size_t i = 0; i < ZS_COUNT(spaces); i++)
        if (!strncmp(at, spaces[i], strlen(spaces[i])))
            return strlen(spaces[i]);
    return 0;
}

// In GBK and Shift JIS, a character's second byte can be that of a backslash, and then it joins nothing.
static void skip_line_comment(scanner *s)
{
    for (s->at = strchrnul(s->at, '\n'); *s->at && s->at[-1] == '\\' && (uint8_t)s->at[-2] < 0x80;
         s->at = strchrnul(s->at + 1, '\n'))
        s->line += s->line_step;
}

static void skip_blanks(zs_unit *unit, scanner *s, zs_token *token)
{
    for (; peek(s); token->spaced = true) {
        if (*s->at == '\n') {
            token->starts_line = true;
            s->line += s->line_step;
            s->at++;
        } else if (s->at[0] == '/' && s->at[1] == '/') {
            skip_line_comment(s);
        } else if (s->at[0] == '/' && s->at[1] == '*') {
            const char *end = strstr(s->at + 2, "*/");
            if (!end) {
                zs_unit_refuse(unit, s->line, "this comment has no end");
                return;
            }
            for (; s->at < end + 2; s->at++)
                s->line += *s->at == '\n' ? s->line_step : 0;
        } else if (space_length(s->at)) {
            s->at += space_length(s->at);
        } else {
            return;
        }
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static void scan_number(scanner *s)
{
    bool hexadecimal = s->at[0] == '0' && (s->at[1] | 0x20) == 'x';
    for (char last = 0, c = peek(s);
         is_name_part(c) || c == '.' || ((c == '+' || c == '-') && (last | 0x20) == 'e' && !hexadecimal);
         last = c, c = peek(s))
        take(s);
}

static void scan_symbol(scanner *s)
{
    char first = *s->at;
    take(s);
    bool doubled = peek(s) == first && strchr("+-<>&|^#", first);
    if (doubled)
        take(s);
    if (peek(s) == '=' && strchr(doubled ? "<>" : "+-*/%<>&|^=!", first))
        take(s);
}

static zs_token_kind scan_token(scanner *s, bool after_include)
{
    char c = *s->at;
    if (after_include && (c == '"' || c == '<')) {
        size_t length = strcspn(s->at + 1, c == '"' ? "\"\n" : ">\n");
        if (s->at[length + 1] && s->at[length + 1] != '\n') {
            for (s->at++; length > 0; length--)
                take(s);
            s->at++;
            return ZS_TOKEN_QUOTED;
        }
    }
    if (is_digit(c) || (c == '.' && is_digit(s->at[1]))) {
        scan_number(s);
        return ZS_TOKEN_NUMBER;
    }
    if (is_name_part(c)) {
        while (is_name_part(peek(s)))
            take(s);
        return ZS_TOKEN_NAME;
    }
    if (strchr("+-*/%<>&|^=!~?:;,.()[]{}#", c)) {
        scan_symbol(s);
        return ZS_TOKEN_SYMBOL;
    }
    do
        take(s);
    while (((uint8_t)*s->at & 0xc0) == 0x80 && s->length < 4);
    return ZS_TOKEN_STRAY;
}

void zs_unit_scan(zs_unit *unit, const char *text, uint32_t line, zs_tokens *tokens)
{
    scanner s = {.at = text, .line = line, .line_step = line != 0};
    for (size_t count = 0; unit->status == ZS_OK; count++) {
        zs_token token = {.starts_line = count == 0};
        skip_blanks(unit, &s, &token);
        if (!*s.at)
            break;
        const zs_token *last = count >= 2 ? &tokens->items[tokens->count - 1] : NULL;
        s.length = 0;
        token.line = s.line;
        token.kind = (uint8_t)scan_token(&s, last && zs_is(last, "include") && zs_is(last - 1, "#"));
        if (s.length > MAX_TOKEN_LENGTH)
            zs_unit_refuse(unit, token.line, "a name or number is longer than %d characters",
                           MAX_TOKEN_LENGTH);
        token.word = zs_unit_word(unit, s.spelling, s.length);
        zs_tokens_push(unit, tokens, token);
    }
    zs_tokens_finish(unit, tokens);
}
