// Tables of options. Each row points at the variable that it sets, so a command lists them in its own
// function:
//
//     const cli_option table[] = {CLI_FLOAT("tolerance", "T", &options.tolerance, "the largest error"), {0}};
#ifndef ZS_CLI_OPTIONS_H
#define ZS_CLI_OPTIONS_H

#include <zeroset/core.h>

typedef struct cli_state cli_state;
typedef struct cli_option cli_option;

// Returns NULL, or what the option takes instead ("a number").
typedef const char *cli_parse_fn(const cli_option *option, const char *text);

struct cli_option {
    const char *name;
    const char *argument; // as --help shows it; NULL for a flag
    cli_parse_fn *parse;
    void *target;
    const char *help;
    int count;   // for `parse`
    char letter; // of the short form, or 0
};

// The arguments of an option that may be repeated. Whoever owns it frees `items`.
typedef struct cli_list {
    const char **items;
    size_t count;
} cli_list;

cli_parse_fn cli_parse_flag, cli_parse_text, cli_parse_list, cli_parse_int, cli_parse_seed, cli_parse_double,
    cli_parse_floats, cli_parse_choice, cli_parse_size;

#define CLI_OPTION(name, argument, parse, target, help)                                                      \
    {                                                                                                        \
        name, argument, parse, target, help, 1, 0                                                            \
    }
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type takes none
#define CLI_TYPED(type, target) _Generic(target, type : (target))

#define CLI_FLAG(name, target, help) CLI_OPTION(name, NULL, cli_parse_flag, CLI_TYPED(bool *, target), help)
#define CLI_TEXT(name, argument, target, help)                                                               \
    CLI_OPTION(name, argument, cli_parse_text, CLI_TYPED(const char **, target), help)
#define CLI_LIST(name, argument, target, help)                                                               \
    CLI_OPTION(name, argument, cli_parse_list, CLI_TYPED(cli_list *, target), help)
#define CLI_INT(name, argument, target, help)                                                                \
    CLI_OPTION(name, argument, cli_parse_int, CLI_TYPED(int *, target), help)

#define CLI_SEED(target, help) CLI_OPTION("seed", "N", cli_parse_seed, CLI_TYPED(uint64_t *, target), help)

// Numbers are finite.
#define CLI_DOUBLE(name, argument, target, help)                                                             \
    CLI_OPTION(name, argument, cli_parse_double, CLI_TYPED(double *, target), help)
#define CLI_FLOAT(name, argument, target, help) CLI_FLOATS(name, argument, target, 1, help)
#define CLI_FLOATS(name, argument, target, count, help)                                                      \
    {                                                                                                        \
        name, argument, cli_parse_floats, CLI_TYPED(float *, target), help, count, 0                         \
    }

// `choices` is such as "auto|cpu|gpu". The target, an int or an enum, takes the index.
#define CLI_CHOICE(name, choices, target, help) CLI_OPTION(name, choices, cli_parse_choice, target, help)

// WxH, or one number for a square, into an int[2].
#define CLI_SIZE(name, target, help) CLI_OPTION(name, "WxH", cli_parse_size, CLI_TYPED(int *, target), help)

// Returns where a whole number ends, or NULL if the text starts with none that fits.
const char *cli_read_int(const char *text, int *value);

// Reads finite numbers between commas. Returns how many, or 0 if the text is anything else or has too many.
size_t cli_read_numbers(const char *text, double *numbers, size_t capacity);

// Reads whole numbers above zero, as in 640x360. Returns how many, or 0 likewise.
size_t cli_read_sides(const char *text, int *sides, size_t capacity);

// The index of `word` among "a|b|c", in any case, or -1.
int cli_find_choice(const char *choices, const char *word);

// Tracks the known word that is nearest to a mistyped one. Start it as {.word = ...}.
typedef struct cli_suggestion {
    const char *word, *best; // `best` stays NULL if nothing is near
    size_t distance;
} cli_suggestion;

void cli_consider(cli_suggestion *suggestion, const char *known);

#endif
