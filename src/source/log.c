// glslang's log, turned into a message for the user.
#include "embedded/shapes.h"
#include "source/rewrite.h"

#include <stdio.h>

static void remove_all(char *text, const char *part)
{
    size_t length = strlen(part);
    for (char *at = strstr(text, part); at; at = strstr(at, part))
        memmove(at, at + length, strlen(at + length) + 1);
}

static bool is_in_library(const char *name)
{
    char definition[80];
    snprintf(definition, sizeof definition, " %s(", name);
    return (!strncmp(name, "sd", 2) || !strncmp(name, "op", 2)) && strstr(zs_embedded_shapes, definition);
}

uint32_t zs_log_line(char **log)
{
    char *start = strstr(*log, "ERROR: ");
    *log = start ? start + strlen("ERROR: ") : *log;
    if (strncmp(*log, "0:", 2) != 0)
        return 0;
    uint32_t line = (uint32_t)strtoul(*log + 2, log, 10);
    *log += strspn(*log, ": ");
    return line;
}

zs_status zs_log_report(const zs_unit *unit, char *what, uint32_t line, zs_error *error)
{
    char *end = strchrnul(what, '\n');
    if (strstr(what, "Recursion detected") && *end) {
        char *caller = end + strspn(end, "\n ");
        remove_all(caller, ZS_RENAMED_PREFIX);
        return zs_fail_at(unit->files, 0, error, "%.*s is recursive, which GLSL does not allow",
                          (int)strcspn(caller, "(\n"), caller);
    }
    while (end > what && end[-1] == ' ')
        end--;
    *end = 0;
    static const char *const noise[] = {
        ZS_RENAMED_PREFIX, ZS_LIBRARY_PREFIX, "'' :  ", "'' : ", " temp", " global", " highp"};
    for (size_t i = 0; i < ZS_COUNT(noise); i++)
        remove_all(what, noise[i]);
    char name[64] = "";
    if (!unit->library.count && strstr(what, "no matching overloaded") &&
        sscanf(what, "'%60[^']", name) == 1 && is_in_library(name))
        return zs_fail_at(unit->files, line, error,
                          "%s; the shape library has one, after #include <" ZS_LIBRARY_NAME ">", what);
    const zs_tokens *expression = &unit->expression;
    if (expression->count && line >= expression->items[0].line && strstr(what, "'return'"))
        return zs_fail_at(unit->files, line, error,
                          "the expression is not a float; pick a part, as in map(p).x");
    return zs_fail_at(unit->files, line, error, "%s", what);
}
