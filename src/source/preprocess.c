// Directives.
#include "source/unit.h"

#include <stdio.h>

#define MAX_INCLUDE_DEPTH 64
#define INCLUDE_WORK 1000 // in tokens, so that empty files cannot multiply for ever

static const char predefined[] = "#define GL_ES 1\n"
                                 "#define GL_FRAGMENT_PRECISION_HIGH 1\n"
                                 "#define HW_PERFORMANCE 1\n"
                                 "#define __FILE__ 0\n"
                                 "#define __VERSION__ 300\n";

typedef struct conditional {
    uint32_t line;
    bool active, taken, had_else;
} conditional;

typedef struct reader {
    zs_unit *unit;
    const zs_file *file; // or NULL
    int depth;
    ZS_ARRAY(conditional) open;
    zs_tokens pending; // read since the macros last changed
} reader;

static void read_text(zs_unit *unit, const zs_file *file, const char *text, int depth);

static bool is_active(const reader *r)
{
    return r->open.count == 0 || r->open.items[r->open.count - 1].active;
}

static void flush(reader *r)
{
    if (r->pending.count)
        zs_macros_expand(r->unit, r->pending.items, r->pending.items + r->pending.count, &r->unit->tokens);
    r->pending.count = 0;
}

static bool has_name(zs_unit *unit, const zs_token *directive, const zs_token *end)
{
    bool named = directive + 1 < end && directive[1].kind == ZS_TOKEN_NAME;
    if (!named)
        zs_unit_refuse(unit, directive->line, "#%s needs a name", directive->word->text);
    return named;
}

static bool test(zs_unit *unit, const zs_token *directive, const zs_token *end)
{
    if (zs_is(directive, "ifdef") || zs_is(directive, "ifndef"))
        return has_name(unit, directive, end) && !directive[1].word->macro == zs_is(directive, "ifndef");
    return zs_is(directive, "else") || zs_condition_holds(unit, directive->line, directive + 1, end);
}

static bool read_conditional(reader *r, const zs_token *directive, const zs_token *end)
{
    if (zs_is(directive, "if") || zs_is(directive, "ifdef") || zs_is(directive, "ifndef")) {
        bool outer = is_active(r), holds = outer && test(r->unit, directive, end);
        if (!ZS_PUSH(r->open, (conditional){directive->line, holds, holds || !outer, false}))
            zs_unit_out_of_memory(r->unit);
        return true;
    }
    if (!zs_is(directive, "elif") && !zs_is(directive, "else") && !zs_is(directive, "endif"))
        return false;
    conditional *top = r->open.count ? &r->open.items[r->open.count - 1] : NULL;
    if (top && zs_is(directive, "endif")) {
        r->open.count--;
    } else if (top && !top->had_else) {
        top->active = !top->taken && test(r->unit, directive, end);
        top->taken |= top->active;
        top->had_else = zs_is(directive, "else");
    } else {
        zs_unit_refuse(r->unit, directive->line, "#%s has no #if", directive->word->text);
    }
    return true;
}

static void include(reader *r, const zs_token *directive)
{
    zs_unit *unit = r->unit;
    const char *name = directive[1].word->text;
    if (directive[1].kind != ZS_TOKEN_QUOTED)
        zs_unit_refuse(unit, directive->line, "#include needs \"FILE\" or <FILE>");
    else if (r->depth >= MAX_INCLUDE_DEPTH)
        zs_unit_refuse(unit, directive->line, "includes nest more than %d deep; does a file include itself?",
                       MAX_INCLUDE_DEPTH);
    if (unit->status != ZS_OK)
        return;
    if (!strcmp(name, ZS_LIBRARY_NAME)) {
        unit->includes_library = true;
        return;
    }
    const zs_file *file;
    unit->work += INCLUDE_WORK;
    unit->status = zs_files_include(unit->files, directive->line, name, &file, unit->error);
    if (unit->status != ZS_OK)
        return;
    for (size_t i = 0; i < unit->once.count; i++)
        if (unit->once.items[i] == file)
            return;
    unit->work += strlen(file->text) / 16;
    read_text(unit, file, file->text, r->depth + 1);
}

static void set_version(reader *r, const zs_token *directive, const zs_token *end)
{
    if (directive + 1 == end || directive[1].kind != ZS_TOKEN_NUMBER) {
        zs_unit_refuse(r->unit, directive->line, "#version needs a number");
        return;
    }
    bool embedded = zs_is(directive + 1, "100") || (directive + 2 < end && zs_is(directive + 2, "es"));
    char text[64];
    snprintf(text, sizeof text, "#define __VERSION__ %.8s\n%s", directive[1].word->text,
             embedded ? "" : "#undef GL_ES");
    read_text(r->unit, NULL, text, r->depth);
}

static void read_directive(reader *r, const zs_token *directive, const zs_token *end)
{
    zs_unit *unit = r->unit;
    if (directive == end || read_conditional(r, directive, end) || !is_active(r))
        return;
    // Messages name the lines that an editor shows, and nothing here needs an extension.
    if (zs_is(directive, "line") || zs_is(directive, "extension"))
        return;
    if (zs_is(directive, "pragma")) {
        if (directive + 1 < end && zs_is(directive + 1, "once") && !ZS_PUSH(unit->once, r->file))
            zs_unit_out_of_memory(unit);
        return;
    }
    flush(r);
    if (zs_is(directive, "define")) {
        if (has_name(unit, directive, end))
            zs_macro_define(unit, directive + 1, end);
    } else if (zs_is(directive, "undef")) {
        if (has_name(unit, directive, end))
            zs_macro_remove(directive[1].word);
    } else if (zs_is(directive, "include")) {
        include(r, directive);
    } else if (zs_is(directive, "version")) {
        set_version(r, directive, end);
    } else if (zs_is(directive, "error")) {
        zs_location location = zs_files_locate(unit->files, directive->line);
        zs_unit_refuse(unit, directive->line, "%.*s", location.text_length, location.text);
    } else {
        zs_unit_refuse(unit, directive->line, "#%s is not a directive", directive->word->text);
    }
}

static void read_text(zs_unit *unit, const zs_file *file, const char *text, int depth)
{
    reader r = {.unit = unit, .file = file, .depth = depth};
    zs_tokens tokens = {0};
    zs_unit_scan(unit, text, file ? file->first_line : 0, &tokens);
    for (const zs_token *token = tokens.items; unit->status == ZS_OK && token->kind != ZS_TOKEN_END;) {
        const zs_token *end = token + 1;
        if (token->starts_line && zs_is(token, "#")) {
            while (!end->starts_line)
                end++;
            read_directive(&r, token + 1, end);
        } else if (is_active(&r)) {
            zs_tokens_push(unit, &r.pending, *token);
        }
        token = end;
    }
    flush(&r);
    if (r.open.count)
        zs_unit_refuse(unit, r.open.items[r.open.count - 1].line, "this #if has no #endif");
    free(r.open.items);
    free(r.pending.items);
    free(tokens.items);
}

void zs_unit_preprocess(zs_unit *unit, const zs_file *file)
{
    if (unit->word_count == 0)
        read_text(unit, NULL, predefined, 0);
    read_text(unit, file, file->text, 0);
}

void zs_unit_complete(zs_unit *unit, const zs_file *file)
{
    size_t count = unit->tokens.count;
    for (size_t i = 0; i < count; i++)
        if (zs_is(&unit->tokens.items[i], "mainImage"))
            return;
    // The empty macro keeps the name from its bracket, so that it is not expanded.
    read_text(
        unit, NULL,
        "#ifdef mainImage\n"
        "#define ZS_APART\n"
        "void mainImage ZS_APART (out vec4 fragColor, vec2 fragCoord) { mainImage(fragColor, fragCoord); }\n"
        "#endif\n",
        0);
    for (size_t i = count; i < unit->tokens.count; i++)
        unit->tokens.items[i].line = file->first_line;
}
