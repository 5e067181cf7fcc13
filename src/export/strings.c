#include "export/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { COMMENT_WIDTH = 107, COMMENT_LINES = 8 };

const char *zs_strings_format(zs_strings *strings, const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    strings->failed = strings->failed || !ZS_RESERVE(strings->all, strings->all.count + 1) ||
                      vasprintf(&string, format, arguments) < 0;
    va_end(arguments);
    return strings->failed ? "" : (strings->all.items[strings->all.count++] = string);
}

const char *zs_strings_identifier(zs_strings *strings, const char *text, const char *fallback)
{
    const char *joined = zs_strings_format(strings, "%s_%s", strspn(text, LETTERS) ? "" : fallback, text);
    if (strings->failed)
        return joined;
    char *name = strings->all.items[strings->all.count - 1], *end = name;
    for (const char *letter = joined; *letter; letter++) {
        if (strchr(LETTERS "0123456789", *letter))
            *end++ = *letter;
        else if (end > name && end[-1] != '_')
            *end++ = '_';
    }
    end[end > name && end[-1] == '_' ? -1 : 0] = 0;
    return name;
}

// A backslash, also as the trigraph, would join the next line to the comment.
static bool is_plain(const char *letter)
{
    return *letter >= ' ' && *letter <= '~' && *letter != '\\' && strncmp(letter, "??", 2) != 0;
}

const char *zs_strings_comment(zs_strings *strings, const char *text)
{
    const char *comment = "";
    for (int lines = 0; *text && lines < COMMENT_LINES; lines++) {
        size_t length = strnlen(text, COMMENT_WIDTH + 1);
        const char *space = length > COMMENT_WIDTH ? memrchr(text, ' ', length) : NULL;
        length = space ? (size_t)(space - text) : length;
        char line[COMMENT_WIDTH + 2] = {0};
        for (size_t i = 0; i < length; i++)
            line[i] = is_plain(text + i) ? text[i] : '_';
        comment = zs_strings_format(strings, "%s// %s\n", comment, line);
        text += length + (space != NULL);
    }
    return comment;
}

void zs_strings_free(zs_strings *strings)
{
    for (size_t i = 0; i < strings->all.count; i++)
        free(strings->all.items[i]);
    free(strings->all.items);
}
