// What a command says of its work, to people and as JSON.
#include "cli.h"
#include "terminal.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void cli_note(const cli_state *cli, const char *format, ...)
{
    cli_clear_progress();
    if (cli->json)
        return;
    char line[PATH_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    cli_print_inert(stderr, line, strlen(line));
    fputc('\n', stderr);
}

void cli_report(cli_state *cli, const char *key, json_t *value)
{
    if (json_object_set_new(cli->report, key, value) != 0)
        cli->report_incomplete = true;
}

bool cli_print_report(const cli_state *cli, FILE *stream)
{
    return json_dumpf(cli->report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 &&
           fputc('\n', stream) != EOF;
}

void cli_report_extent(cli_state *cli, const zs_extent *extent)
{
    static const char *const kinds[] = {"given", "proved", "sampled", "chosen"};
    const float *low = extent->bounds.min, *high = extent->bounds.max;
    cli_report(cli, "bounds", json_pack("[oo]", cli_json_floats(low, 3), cli_json_floats(high, 3)));
    cli_report(cli, "bounds_kind", json_string(kinds[extent->kind]));
    cli_report(cli, "level", cli_json_float(cli->level + extent->level));
    // A small box far from the origin needs more digits.
    int digits = 5;
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(low[axis]) > 10 * (high[axis] - low[axis]))
            digits = 9;
    if (extent->kind != ZS_BOUNDS_GIVEN)
        cli_note(cli, "Bounds: %.*g,%.*g,%.*g,%.*g,%.*g,%.*g (%s%s)", digits, low[0], digits, low[1], digits,
                 low[2], digits, high[0], digits, high[1], digits, high[2], kinds[extent->kind],
                 extent->kind == ZS_BOUNDS_CHOSEN ? ", since the solid has no end" : "");
    if (extent->level != 0)
        cli_note(cli, "Level: %.3g, since the surface only touches %g", cli->level + extent->level,
                 cli->level);
}

json_t *cli_json_double(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *cli_json_float(float value)
{
    char text[ZS_FLOAT_TEXT_SIZE];
    zs_float_text(value, text);
    return cli_json_double(strtod(text, NULL));
}

json_t *cli_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *cli_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = cli_json_append(array, cli_json_float(values[i]));
    return array;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}
