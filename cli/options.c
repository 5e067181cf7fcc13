// The arguments of options, by type.
#include "options.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBERS = 16, MAX_WORD = 64 };

const char *cli_parse_flag(const cli_option *option, const char *text)
{
    (void)text;
    *(bool *)option->target = true;
    return NULL;
}

const char *cli_parse_text(const cli_option *option, const char *text)
{
    *(const char **)option->target = text;
    return *text ? NULL : option->argument;
}

const char *cli_parse_list(const cli_option *option, const char *text)
{
    cli_list *list = option->target;
    const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items)
        return "more memory than there is";
    items[list->count++] = text;
    list->items = items;
    return NULL;
}

const char *cli_read_int(const char *text, int *value)
{
    char *end;
    errno = 0;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    return end == text || errno || number < INT_MIN || number > INT_MAX ? NULL : end;
}

const char *cli_parse_int(const cli_option *option, const char *text)
{
    const char *end = cli_read_int(text, option->target);
    return end && !*end ? NULL : "a whole number";
}

const char *cli_parse_seed(const cli_option *option, const char *text)
{
    char *end;
    errno = 0;
    *(uint64_t *)option->target = strtoull(text, &end, 10);
    return end > text && !*end && !errno ? NULL : "a whole number of up to 64 bits";
}

size_t cli_read_sides(const char *text, int *sides, size_t capacity)
{
    for (size_t count = 0; count < capacity; text++) {
        text = cli_read_int(text, &sides[count]);
        if (!text || sides[count++] < 1 || !strchr("xX,", *text))
            return 0;
        if (!*text)
            return count;
    }
    return 0;
}

const char *cli_parse_size(const cli_option *option, const char *text)
{
    int *size = option->target;
    size_t count = cli_read_sides(text, size, 2);
    if (count == 1)
        size[1] = size[0];
    return count ? NULL : "a width and a height, such as 1920x1080";
}

size_t cli_read_numbers(const char *text, double *numbers, size_t capacity)
{
    for (size_t count = 0; count < capacity;) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !(fabs(numbers[count++]) <= FLT_MAX))
            return 0;
        text = end + strspn(end, " ");
        if (*text != ',')
            return *text ? 0 : count;
        text++;
    }
    return 0;
}

const char *cli_parse_double(const cli_option *option, const char *text)
{
    return cli_read_numbers(text, option->target, 1) ? NULL : "a number";
}

const char *cli_parse_floats(const cli_option *option, const char *text)
{
    double numbers[MAX_NUMBERS];
    size_t count = cli_read_numbers(text, numbers, MAX_NUMBERS);
    if (count != (size_t)option->count)
        return option->count == 1 ? "a number" : option->argument;
    for (size_t i = 0; i < count; i++)
        ((float *)option->target)[i] = (float)numbers[i];
    return NULL;
}

int cli_find_choice(const char *choices, const char *word)
{
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

const char *cli_parse_choice(const cli_option *option, const char *text)
{
    int index = cli_find_choice(option->argument, text);
    if (index < 0)
        return option->argument;
    *(int *)option->target = index;
    return NULL;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Insertions, deletions, replacements, and swaps of neighbours.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                                   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void cli_consider(cli_suggestion *suggestion, const char *known)
{
    size_t length = least(strcspn(suggestion->word, "="), MAX_WORD), known_length = strnlen(known, MAX_WORD);
    bool shares_start = length && strncmp(suggestion->word, known, least(length, known_length)) == 0;
    size_t distance = shares_start ? 1 : edit_distance(suggestion->word, length, known, known_length);
    if (distance <= (length + 2) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
