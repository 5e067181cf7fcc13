// One pass as tokens, on its way from the user's text to the text that glslang gets.
//
// glslang has a preprocessor, but it cannot bound what macros grow to, reads any file that it is told to, and
// forgets which file a line came from. No call here fails by itself: the unit's `status` is set.
#ifndef ZS_SOURCE_UNIT_H
#define ZS_SOURCE_UNIT_H

#include "source/files.h"

#include <string.h>

typedef enum zs_token_kind {
    ZS_TOKEN_END,
    ZS_TOKEN_NAME,
    ZS_TOKEN_NUMBER,
    ZS_TOKEN_SYMBOL,
    ZS_TOKEN_QUOTED, // what #include names
    ZS_TOKEN_STRAY,  // a character that GLSL does not have
} zs_token_kind;

enum {
    ZS_WORD_QUALIFIER = 1,
    ZS_WORD_PRECISION = 2,
    ZS_WORD_STATEMENT = 4,       // `return` and the like, which a name can follow with nothing declared
    ZS_WORD_LATER_KEYWORD = 8,   // a name on Shadertoy, but not in desktop or Vulkan GLSL
    ZS_WORD_LATER_FUNCTION = 16, // built into those alone
    ZS_WORD_SHADERTOY = 32,      // one of the site's uniforms or channels
    ZS_WORD_DECLARED = 64,       // by the user, outside all functions
    ZS_WORD_RENAMED = 128,
    ZS_WORD_LIBRARY = 256, // declared in the shape library
    ZS_WORD_REACHED = 512,
    ZS_WORD_UNFOLDED = 1024, // constant on Shadertoy, but glslang cannot fold it
    ZS_WORD_HIDDEN = 2048,   // a literal with a hidden token
};

// A spelling. Each stands once in a unit.
typedef struct zs_word {
    struct zs_word *next;
    struct zs_macro *macro; // or NULL
    uint32_t flags;
    uint32_t number;      // in the order of first use
    uint32_t parts;       // not 0 for a struct's name; see limits.c
    int32_t constant;     // the least positive value of the integer constants of this name, or 0
    uint32_t last_caller; // of a function, from 1
    char text[];
} zs_word;

typedef struct zs_token {
    zs_word *word;
    uint32_t line;
    uint8_t kind;
    bool starts_line : 1, spaced : 1; // what stands before it
    bool inert : 1;                   // a macro's name that is not to be expanded
    bool hidden : 1;                  // see numbers.h
} zs_token;

// Finished lists have a ZS_TOKEN_END after their `count` tokens.
typedef ZS_ARRAY(zs_token) zs_tokens;

// A declaration outside all functions.
typedef struct zs_item {
    const zs_token *first, *end;
    const zs_token *name; // of a function or its prototype; otherwise NULL
    const zs_token *body; // a function's brace; otherwise NULL
    bool uniform;         // a member of a uniform block is an item of its own
    bool unfolded;        // a constant that has to be a variable
    bool reached;
} zs_item;

typedef ZS_ARRAY(zs_item) zs_items;

typedef struct zs_unit {
    zs_files *files;
    zs_status status;
    zs_error *error;
    zs_word **buckets;
    size_t word_count, bucket_count;
    ZS_ARRAY(const zs_file *) once; // the files not to include again
    size_t work;                    // tokens read and made
    bool includes_library, from_site;

    zs_tokens tokens, expression, library;
    zs_items items, library_items;
} zs_unit;

static inline bool zs_is(const zs_token *token, const char *text)
{
    return token->word->text[0] == text[0] && !strcmp(token->word->text, text);
}

// Whether it is a symbol of one character, and one of these.
static inline bool zs_is_any(const zs_token *token, const char *symbols)
{
    return token->kind == ZS_TOKEN_SYMBOL && !token->word->text[1] && strchr(symbols, token->word->text[0]);
}

static inline bool zs_is_plain_name(const zs_token *token)
{
    return token->kind == ZS_TOKEN_NAME && !(token->word->flags & ZS_WORD_STATEMENT);
}

static inline bool zs_is_sampler_type(const zs_token *token)
{
    return !(token->word->flags & ZS_WORD_DECLARED) && strstr(token->word->text, "sampler");
}

// For a token of the user's that can see the shape library.
static inline bool zs_calls_library(const zs_token *token)
{
    return (token->word->flags & (ZS_WORD_LIBRARY | ZS_WORD_DECLARED)) == ZS_WORD_LIBRARY &&
           zs_is(token + 1, "(");
}

#define zs_unit_refuse(unit, line, ...)                                                                      \
    ((unit)->status != ZS_OK                                                                                 \
         ? (void)0                                                                                           \
         : (void)((unit)->status = zs_fail_at((unit)->files, line, (unit)->error, __VA_ARGS__)))

// tokens.c

void zs_unit_free(zs_unit *unit);
void zs_unit_out_of_memory(zs_unit *unit);

// NULL when memory runs out.
zs_word *zs_unit_word(zs_unit *unit, const char *text, size_t length);

void zs_tokens_push(zs_unit *unit, zs_tokens *tokens, zs_token token);
void zs_tokens_finish(zs_unit *unit, zs_tokens *tokens);

// Appends to a list, and finishes it. With `line` 0, the tokens have no line.
void zs_unit_scan(zs_unit *unit, const char *text, uint32_t line, zs_tokens *tokens);

// macros.c

// `first` is the macro's name.
void zs_macro_define(zs_unit *unit, const zs_token *first, const zs_token *end);
void zs_macro_remove(zs_word *name);

// Appends the tokens with their macros expanded, but for a name that follows `defined`.
void zs_macros_expand(zs_unit *unit, const zs_token *first, const zs_token *end, zs_tokens *output);

// condition.c

// The condition of the #if or #elif on `line`.
bool zs_condition_holds(zs_unit *unit, uint32_t line, const zs_token *first, const zs_token *end);

// The value of a plain integer expression, whose names stand for their `constant`. 0 for any other.
int32_t zs_integer_value(const zs_token *first, const zs_token *end);

// preprocess.c

// Appends a file's active tokens to the unit's own. The first call defines the site's macros.
void zs_unit_preprocess(zs_unit *unit, const zs_file *file);

// Where mainImage is a macro and no function, appends the function that expands it.
void zs_unit_complete(zs_unit *unit, const zs_file *file);

// limits.c

// Refuses stray characters, and what would take glslang too much time, stack or memory.
void zs_unit_check(zs_unit *unit);

// outline.c

// Finishes the tokens, drops their precisions and layouts, splits them into items, and sets the flags of
// their words. Where the source includes the shape library or there is an expression, it also finds which of
// the library's items are reached.
void zs_unit_outline(zs_unit *unit, const zs_file *expression);

// Sets `reached` on the items that the words with ZS_WORD_REACHED lead to, and that flag on their words.
void zs_items_reach(zs_items *items);

// Past the token, or past the whole of the brackets that it opens.
const zs_token *zs_skip(const zs_token *token);

const zs_token *zs_skip_qualifiers(const zs_token *token);

// Where a declaration of variables starts at `token`, the first of their names; otherwise NULL.
const zs_token *zs_first_declarator(const zs_token *token);

// The comma or semicolon after this variable and its initialiser.
const zs_token *zs_declarator_end(const zs_token *name);

// The declaration's next name, or NULL.
const zs_token *zs_next_declarator(const zs_token *name);

// Past the token and any array sizes that follow it.
const zs_token *zs_skip_sizes(const zs_token *token);

// Whether the qualifier is among those that start at `token`.
bool zs_has_qualifier(const zs_token *token, const char *qualifier);

#endif
