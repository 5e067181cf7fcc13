// The graph keeps lines but no names, so a legend reads them from the text.
#include "plot/figure.h"

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

static void copy_word_before(const char *line, const char *end, char name[ZS_PLOT_NAME_SIZE])
{
    while (end > line && strchr(" \t+-*/", end[-1]))
        end--;
    const char *start = end;
    while (start > line && (start[-1] == '.' || strchr(letters, start[-1])))
        start--;
    snprintf(name, ZS_PLOT_NAME_SIZE, "%.*s", (int)(end - start), start);
}

// A function's heading is the nearest line, from this one upwards, that starts with a word.
static void name_function(zs_location at, char name[ZS_PLOT_NAME_SIZE])
{
    const char *line = at.text;
    while (line > at.file_text && !strspn(line, letters))
        for (line--; line > at.file_text && line[-1] != '\n';)
            line--;
    const char *end = line + strcspn(line, "(=\n");
    if (*end == '(' && strspn(line, letters) && strncmp(line, "return", 6) != 0)
        copy_word_before(line, end, name);
}

void zs_name_result(zs_location at, char name[ZS_PLOT_NAME_SIZE])
{
    *name = 0;
    if (!at.line)
        return;
    const char *comment = memmem(at.text, (size_t)at.text_length, "//", 2), *assignment = NULL;
    size_t length = comment ? (size_t)(comment - at.text) : (size_t)at.text_length;
    int count = 0;
    for (size_t i = 1; i < length; i++) {
        if (at.text[i] == '=' && at.text[i + 1] != '=' && !strchr("=<>!", at.text[i - 1])) {
            assignment = at.text + i;
            count++;
        }
    }
    if (memmem(at.text, length, "return", 6))
        name_function(at, name);
    else if (count == 1)
        copy_word_before(at.text, assignment, name);
}
