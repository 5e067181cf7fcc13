#include "source/rewrite.h"

#include "base/error.h"
#include "base/stream.h"
#include "embedded/shapes.h"
#include "source/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct writer {
    const zs_unit *unit;
    const zs_glsl_dialect *dialect;
    FILE *stream;
    ZS_ARRAY(uint32_t) lines; // the origin of each line written, from 0
    bool out_of_memory;
    bool sees_library, in_library;
    uint32_t zero_count, sampler_count;
    const zs_setting *misfit; // a setting of the wrong size
} writer;

void zs_unit_read(zs_unit *unit, zs_project *project, size_t pass, const zs_file *expression, zs_error *error)
{
    *unit = (zs_unit){.files = &project->files,
                      .error = error,
                      .from_site = project->passes[pass].file != project->files.all.items[0]};
    if (project->common)
        zs_unit_preprocess(unit, project->common);
    zs_unit_preprocess(unit, project->passes[pass].file);
    zs_unit_complete(unit, project->passes[pass].file);
    zs_unit_outline(unit, expression);
}

static void start_line(writer *w, uint32_t origin)
{
    if (w->lines.count)
        fputc('\n', w->stream);
    w->out_of_memory |= !ZS_PUSH(w->lines, origin);
}

static void write_lines(writer *w, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        start_line(w, 0);
        fwrite(text, 1, length, w->stream);
    }
}

// The names that the site has given up, in shaders that were pasted before it did.
static const char *present_name(const zs_token *token)
{
    if (token->word->flags & (ZS_WORD_DECLARED | ZS_WORD_RENAMED))
        return token->word->text;
    if (zs_is(token, "texture2D") || zs_is(token, "textureCube"))
        return "texture";
    return zs_is(token, "iGlobalTime") ? "iTime" : token->word->text;
}

// glslang takes a member of this name for an array's method.
static bool is_length_variable(const zs_token *token)
{
    return zs_is(token, "length") && !zs_is(token + 1, "(");
}

static void write_token(writer *w, const zs_token *token)
{
    uint32_t flags = token->word->flags;
    bool hidden = token->hidden && w->dialect->hides_numbers;
    if (flags & ZS_WORD_PRECISION || (hidden && token->kind != ZS_TOKEN_NUMBER))
        return;
    if (!w->lines.count || w->lines.items[w->lines.count - 1] != token->line || flags & ZS_WORD_SHADERTOY)
        start_line(w, token->line);
    if (hidden) {
        zs_number_write(token, w->stream);
        return;
    }
    if (w->in_library ? flags & ZS_WORD_LIBRARY : w->sees_library && zs_calls_library(token))
        fputs_unlocked(ZS_LIBRARY_PREFIX, w->stream);
    else if (flags & ZS_WORD_RENAMED || is_length_variable(token))
        fputs_unlocked(ZS_RENAMED_PREFIX, w->stream);
    fputs_unlocked(present_name(token), w->stream);
    fputc_unlocked(' ', w->stream);
}

static void write_tokens(writer *w, const zs_token *first, const zs_token *end)
{
    for (; first < end; first++)
        write_token(w, first);
}

static const zs_token *skip_sizes(const zs_token *name)
{
    for (name++; zs_is(name, "[");)
        name = zs_skip(name);
    return name;
}

// After a comma, glslang takes a variable that shares a struct's name for the type.
static void write_comma(writer *w, const zs_token *first, const zs_token *first_name, const zs_token *next)
{
    bool apart = next->word->parts && !zs_is(first - 1, "(");
    fputs(apart ? "; " : ", ", w->stream);
    write_tokens(w, first, apart ? first_name : first);
}

// SPIR-V makes its variables once for each call, so one that a loop declares would keep its value from the
// turn before. It starts instead from a twin that nothing writes, which works for any type.
static const zs_token *write_declaration(writer *w, const zs_token *first, const zs_token *first_name,
                                         bool repeats)
{
    write_tokens(w, first, first_name);
    for (const zs_token *name = first_name;;) {
        const zs_token *sized = skip_sizes(name), *end = zs_declarator_end(name);
        bool needs_twin = repeats && sized == end;
        if (needs_twin) {
            fprintf(w->stream, "zs_zero%" PRIu32 " ", ++w->zero_count);
            write_tokens(w, name + 1, sized);
            write_comma(w, first, first_name, name);
        }
        write_tokens(w, name, end);
        if (needs_twin)
            fprintf(w->stream, "= zs_zero%" PRIu32 " ", w->zero_count);
        if (!zs_is(end, ",") || end[1].kind != ZS_TOKEN_NAME)
            return end;
        write_comma(w, first, first_name, name = end + 1);
    }
}

static bool starts_statement(const zs_token *token)
{
    return zs_is_any(token - 1, "{};:") || (zs_is(token - 1, "(") && zs_is(token - 2, "for"));
}

static void write_function(writer *w, const zs_item *item)
{
    write_tokens(w, item->first, item->body + 1);
    bool after_loop = false;
    for (const zs_token *token = item->body + 1; token < item->end;) {
        const zs_token *name = starts_statement(token) ? zs_first_declarator(token) : NULL;
        after_loop |= zs_is(token, "for") || zs_is(token, "while") || zs_is(token, "do");
        if (zs_is(token, "precision")) {
            token = zs_declarator_end(token);
            continue;
        }
        if (name) {
            token = write_declaration(w, token, name, after_loop);
            continue;
        }
        const zs_token *end = zs_is(token, "struct") ? zs_skip(zs_skip(token + 1)) : token + 1;
        write_tokens(w, token, end);
        token = end;
    }
}

static const zs_token *next_parameter(const zs_token *token)
{
    token = zs_declarator_end(token);
    return zs_skip_qualifiers(token + zs_is(token, ","));
}

static bool has_same_parameters(const zs_item *a, const zs_item *b)
{
    const zs_token *x = zs_skip_qualifiers(a->name + 2), *y = zs_skip_qualifiers(b->name + 2);
    x += zs_is(x, "void");
    y += zs_is(y, "void");
    for (; x->word == y->word && x->kind == ZS_TOKEN_NAME; x = next_parameter(x), y = next_parameter(y))
        if (zs_is(zs_declarator_end(x) - 1, "]") != zs_is(zs_declarator_end(y) - 1, "]") &&
            !zs_is(x + 1, "[") && !zs_is(y + 1, "["))
            return false;
    return x->word == y->word;
}

// glslang looks for missing bodies only from main() on, and a call with no body would crash its back end.
static bool has_body(const zs_unit *unit, const zs_item *prototype)
{
    for (size_t i = 0; i < unit->items.count; i++) {
        const zs_item *item = &unit->items.items[i];
        if (item->body && item->name->word == prototype->name->word && has_same_parameters(item, prototype))
            return true;
    }
    return false;
}

static void write_number(writer *w, double number, const char *type)
{
    float rounded = (float)number;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    if (type[0] == 'i' || type[0] == 'u')
        fprintf(w->stream, "%#" PRIx32 "u", (uint32_t)llrint(number));
    else
        fprintf(w->stream, "uintBitsToFloat(%#" PRIx32 "u)", bits);
}

// The scalars of a scalar, vector or matrix type.
static size_t type_size(const char *type)
{
    const char *digits = type + strcspn(type, "234");
    size_t size = *digits ? (size_t)(*digits - '0') : 1;
    return type[0] != 'm' || !*digits ? size : size * (digits[1] ? (size_t)(digits[2] - '0') : size);
}

static bool write_setting(writer *w, const zs_token *type, const zs_token *name)
{
    const zs_compute_frame *frame = &w->dialect->frame;
    size_t index = frame->setting_count;
    while (index > 0 && !zs_is(name, frame->settings[index - 1].name))
        index--;
    if (index == 0)
        return false;
    const zs_setting *setting = &frame->settings[index - 1];
    for (size_t i = 0; frame->settings_used && i < index; i++)
        frame->settings_used[i] |= zs_is(name, frame->settings[i].name);
    const char *text = type->word->text;
    bool is_array = zs_is(type + 1, "[") || zs_is(name + 1, "[");
    size_t size = type_size(text);
    if (!setting->count || (is_array ? setting->count % size != 0 : setting->count != size))
        w->misfit = setting;
    fprintf(w->stream, "= %s%s", is_array ? text : "", is_array ? "[](" : "");
    for (size_t i = 0; i < setting->count; i++) {
        fprintf(w->stream, "%s%s%s", i ? ", " : "", i % size ? "" : text, i % size ? "" : "(");
        write_number(w, setting->values[i], text);
        fputs((i + 1) % size ? "" : ")", w->stream);
    }
    fputs(is_array ? ")" : "", w->stream);
    return true;
}

// One declaration for each name. A uniform of the site's that the user declares again, perhaps as a vec2
// where it is a vec3, becomes a copy. Vulkan has no loose uniforms, so there the rest are plain globals.
// Samplers of the user's own take the channels in turn; on the site, they all read the first.
static void write_uniforms(writer *w, const zs_token *type, const zs_token *first_name)
{
    bool is_sampler = strstr(type->word->text, "sampler") != NULL;
    for (const zs_token *name = first_name, *end; name->kind == ZS_TOKEN_NAME; name = end + zs_is(end, ",")) {
        end = zs_declarator_end(name);
        bool built_in = name->word->flags & ZS_WORD_SHADERTOY;
        start_line(w, type->line);
        if (is_sampler) {
            name->word->flags &= ~(uint32_t)ZS_WORD_RENAMED;
            if (!built_in)
                fprintf(w->stream, "#define %s iChannel%u", name->word->text,
                        w->unit->from_site ? 0 : w->sampler_count++);
            start_line(w, type->line);
            continue;
        }
        if (!built_in && w->dialect->stage == ZS_STAGE_SYMBOLIC)
            fputs("uniform ", w->stream);
        write_tokens(w, type, first_name);
        write_tokens(w, name, skip_sizes(name));
        if (built_in)
            fprintf(w->stream, "= %s(%s)", zs_is(name + 1, "[") ? "" : type->word->text, name->word->text);
        else if (!write_setting(w, type, name))
            write_tokens(w, skip_sizes(name), end);
        fputs("; ", w->stream);
    }
}

static bool has_qualifier(const zs_item *item, const char *qualifier)
{
    for (const zs_token *token = item->first, *end = zs_skip_qualifiers(token); token < end; token++)
        if (zs_is(token, qualifier))
            return true;
    return false;
}

static bool is_prototype(const zs_item *item)
{
    return item->name && zs_is(item->end - 1, ";") && zs_skip(item->name + 1) == item->end - 1;
}

static void write_item(writer *w, const zs_item *item)
{
    const zs_token *type = zs_skip_qualifiers(item->first), *name = zs_first_declarator(item->first);
    if (zs_is(item->first, "precision") || zs_is(item->first, ";") ||
        (is_prototype(item) && !has_body(w->unit, item)))
        return;
    bool uniform = has_qualifier(item, "uniform");
    // The inputs and outputs of a whole fragment shader are plain globals too.
    bool plain = name && !uniform && (item->unfolded || !has_qualifier(item, "const"));
    if (item->body)
        write_function(w, item);
    else if (name && uniform && !zs_is(type, "struct") && zs_is(item->end - 1, ";"))
        write_uniforms(w, type, name);
    else
        write_tokens(w, plain ? type : item->first, item->end);
}

// A function of the point alone around one that takes more. The run fills in the rest as mainImage does.
static void write_short_form(writer *w, const zs_item *item)
{
    write_tokens(w, item->first, item->name);
    fprintf(w->stream, ZS_SHORT_PREFIX "%s(vec3 zs_point) { ", item->name->word->text);
    const zs_token *first = zs_skip_qualifiers(item->name + 2), *point = NULL;
    for (const zs_token *type = first; type->kind == ZS_TOKEN_NAME; type = next_parameter(type)) {
        write_tokens(w, type, zs_declarator_end(type));
        point = !point && zs_is(type, "vec3") ? type : point;
        fputs(type == point ? "= zs_point; " : "; ", w->stream);
    }
    fputs("return ", w->stream);
    write_tokens(w, item->name, item->name + 2);
    for (const zs_token *type = first; type->kind == ZS_TOKEN_NAME; type = next_parameter(type)) {
        fputs(type == first ? "" : ", ", w->stream);
        write_token(w, skip_sizes(type));
    }
    fputs("); } ", w->stream);
}

static bool has_one_argument(const zs_token *name)
{
    return zs_is(name + 1, "(") && !zs_is(name + 2, ")") && zs_is(zs_declarator_end(name + 2), ")");
}

// The function that a call with the point alone stands for, where the user has none that takes just that.
static const zs_item *find_long_form(const zs_unit *unit, const zs_token *name)
{
    const zs_item *found = NULL;
    bool has_main_image = false;
    for (const zs_item *item = unit->items.items; item < unit->items.items + unit->items.count; item++) {
        has_main_image |= item->body && zs_is(item->name, "mainImage");
        if (!item->body || item->name->word != name->word)
            continue;
        if (has_one_argument(item->name))
            return NULL;
        for (const zs_token *token = item->name; token < item->body; token++)
            found = zs_is(token, "vec3") ? item : found;
    }
    return has_main_image && has_one_argument(name) ? found : NULL;
}

static void write_expression(writer *w)
{
    const zs_token *first = w->unit->expression.items, *end = first + w->unit->expression.count;
    const zs_item *shortened = NULL;
    for (const zs_token *token = first; token < end && !shortened; token++)
        shortened = token->word->flags & ZS_WORD_DECLARED ? find_long_form(w->unit, token) : NULL;
    if (shortened)
        write_short_form(w, shortened);
    w->sees_library = true;
    start_line(w, first->line);
    fputs(w->dialect->is_color ? "vec3 " ZS_EXPRESSION_NAME "(vec3 p) { return vec3("
                               : "float " ZS_EXPRESSION_NAME "(vec3 p) { return (",
          w->stream);
    for (const zs_token *token = first; token < end; token++) {
        if (shortened && token->word == shortened->name->word && has_one_argument(token))
            fprintf(w->stream, ZS_SHORT_PREFIX "%s ", token->word->text);
        else
            write_token(w, token);
    }
    fputs("); }", w->stream);
}

static void write_unit(writer *w)
{
    const zs_unit *unit = w->unit;
    write_lines(w, w->dialect->frame.head);
    if (w->dialect->hides_numbers)
        write_lines(w, zs_number_functions);
    w->in_library = true;
    for (size_t i = 0; i < unit->library_items.count; i++)
        if (unit->library_items.items[i].reached)
            write_tokens(w, unit->library_items.items[i].first, unit->library_items.items[i].end);
    w->in_library = false;
    w->sees_library = unit->includes_library;
    for (size_t i = 0; i < unit->items.count; i++)
        write_item(w, &unit->items.items[i]);
    if (unit->expression.items)
        write_expression(w);
    write_lines(w, w->dialect->frame.tail);
}

// What goes wrong in the tail is a fault of the last line before it, such as a missing brace.
static uint32_t origin(const writer *w, unsigned long line, bool nearest)
{
    line = ZS_MIN(line, w->lines.count);
    while (nearest && line > 0 && !w->lines.items[line - 1])
        line--;
    return line > 0 ? w->lines.items[line - 1] : 0;
}

static void translate_lines(const writer *w, const zs_spirv *spirv)
{
    for (size_t at = ZS_SPIRV_HEADER_WORDS; at < spirv->count; at += zs_word_count(spirv->words + at)) {
        uint32_t *words = spirv->words + at;
        if (zs_opcode(words) != SpvOpLine)
            continue;
        words[2] = origin(w, words[2], false);
        const zs_file *file = zs_files_find(w->unit->files, words[2]);
        if (file && file->library)
            words[2] = 0;
    }
}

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

// The first error of glslang's log, in the user's own names and lines.
static zs_status report(const writer *w, char *log, uint32_t *progress, zs_error *error)
{
    char *what = strstr(log, "ERROR: ");
    what = what ? what + strlen("ERROR: ") : log;
    if (!strncmp(what, "0:", 2)) {
        *progress = (uint32_t)strtoul(what + 2, &what, 10);
        what += strspn(what, ": ");
    }
    uint32_t line = origin(w, *progress, true);
    char *end = strchrnul(what, '\n');
    if (strstr(what, "Recursion detected") && *end) {
        char *caller = end + strspn(end, "\n ");
        remove_all(caller, ZS_RENAMED_PREFIX);
        return zs_fail_at(w->unit->files, 0, error, "%.*s is recursive, which GLSL does not allow",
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
    if (!w->unit->library.count && strstr(what, "no matching overloaded") &&
        sscanf(what, "'%60[^']", name) == 1 && is_in_library(name))
        return zs_fail_at(w->unit->files, line, error,
                          "%s; the shape library has one, after #include <" ZS_LIBRARY_NAME ">", what);
    const zs_tokens *expression = &w->unit->expression;
    if (expression->count && line >= expression->items[0].line && strstr(what, "'return'"))
        return zs_fail_at(w->unit->files, line, error,
                          "the expression is not a float; pick a part, as in map(p).x");
    return zs_fail_at(w->unit->files, line, error, "%s", what);
}

zs_status zs_unit_compile(const zs_unit *unit, const zs_glsl_dialect *dialect, zs_spirv *spirv,
                          uint32_t *progress, zs_error *error)
{
    *progress = 0;
    if (unit->status != ZS_OK)
        return unit->status;
    char *text = NULL;
    size_t size;
    writer w = {.unit = unit, .dialect = dialect, .stream = zs_memory_stream(&text, &size)};
    if (!w.stream)
        return zs_fail_memory(error);
    write_unit(&w);
    w.out_of_memory |= ferror(w.stream) != 0;
    w.out_of_memory |= fclose(w.stream) != 0;

    zs_error log;
    zs_status status;
    if (w.misfit) {
        status = zs_fail_at(unit->files, 0, error, "the uniform %s does not take %zu numbers", w.misfit->name,
                            w.misfit->count);
    } else {
        status = w.out_of_memory ? ZS_NO_MEMORY : zs_glsl_compile(text, dialect->stage, spirv, &log);
        if (status == ZS_OK)
            translate_lines(&w, spirv);
        else
            status =
                status == ZS_BAD_INPUT ? report(&w, log.message, progress, error) : zs_fail_memory(error);
    }
    free(text);
    free(w.lines.items);
    return status;
}
