#include "source/rewrite.h"

#include "base/error.h"
#include "base/stream.h"
#include "source/numbers.h"
#include "source/source.h"
#include "source/spirv.h"

#include <inttypes.h>
#include <stdio.h>

#define TWIN "zs_zero%" PRIu32

typedef struct writer {
    const zs_unit *unit;
    const zs_glsl_dialect *dialect;
    FILE *stream;
    ZS_ARRAY(uint32_t) lines; // the origin of each line written, from 0
    zs_status status;
    zs_error *error;
    bool sees_library, in_library;
    uint32_t zero_count, sampler_count;
} writer;

zs_status zs_unit_read(zs_unit *unit, zs_project *project, size_t pass, const zs_file *expression,
                       zs_error *error)
{
    *unit = (zs_unit){.files = &project->files, .error = error, .from_site = project->from_site};
    if (project->common)
        zs_unit_preprocess(unit, project->common);
    zs_unit_preprocess(unit, project->passes[pass].file);
    zs_unit_complete(unit, project->passes[pass].file);
    zs_unit_outline(unit, expression);
    return unit->status;
}

static void start_line(writer *w, uint32_t origin)
{
    if (w->lines.count)
        fputc('\n', w->stream);
    if (!ZS_PUSH(w->lines, origin))
        w->status = zs_fail_memory(w->error);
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
    if (hidden && token->kind != ZS_TOKEN_NUMBER)
        return;
    if (!w->lines.count || w->lines.items[w->lines.count - 1] != token->line || flags & ZS_WORD_SHADERTOY)
        start_line(w, token->line);
    if (hidden) {
        zs_number_write(token->word, w->stream);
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

// After a comma, glslang takes a variable that shares a struct's name for the type.
static void write_comma(writer *w, const zs_token *first, const zs_token *first_name, const zs_token *next)
{
    bool apart = next->word->parts && !zs_is(first - 1, "(");
    fputs(apart ? "; " : ", ", w->stream);
    write_tokens(w, first, apart ? first_name : first);
}

// A new name with the array sizes of `name`.
static void write_twin(writer *w, const zs_token *name)
{
    fprintf(w->stream, TWIN " ", ++w->zero_count);
    write_tokens(w, name + 1, zs_skip_sizes(name));
}

// SPIR-V makes its variables once for each call, so one that a loop declares would keep its value from the
// turn before. It starts instead from a twin that nothing writes, which works for any type.
static const zs_token *write_declaration(writer *w, const zs_token *first, const zs_token *first_name,
                                         bool repeats)
{
    write_tokens(w, first, first_name);
    for (const zs_token *name = first_name;;) {
        const zs_token *end = zs_declarator_end(name);
        bool needs_twin = repeats && zs_skip_sizes(name) == end;
        if (needs_twin) {
            write_twin(w, name);
            write_comma(w, first, first_name, name);
        }
        write_tokens(w, name, end);
        if (needs_twin)
            fprintf(w->stream, "= " TWIN " ", w->zero_count);
        name = zs_next_declarator(name);
        if (!name)
            return end;
        write_comma(w, first, first_name, name);
    }
}

static bool starts_statement(const zs_token *token)
{
    return zs_is_any(token - 1, "{};:") || (zs_is(token - 1, "(") && zs_is(token - 2, "for"));
}

// Where the next parameter starts, with its qualifiers; or the closing bracket.
static const zs_token *next_parameter(const zs_token *token)
{
    token = zs_declarator_end(token);
    return token + zs_is(token, ",");
}

// The name of the `out` parameter that starts at `token`; otherwise NULL.
static const zs_token *output_name(const zs_token *token)
{
    const zs_token *name = zs_skip_sizes(zs_skip_qualifiers(token));
    return zs_has_qualifier(token, "out") && name->kind == ZS_TOKEN_NAME ? name : NULL;
}

// An `out` parameter is a variable of its caller, so it needs a twin too. These stand before the function,
// where no parameter hides the name of a type.
static void write_function_head(writer *w, const zs_item *item)
{
    const zs_token *first = item->name + 2, *name;
    uint32_t twin = w->zero_count;
    for (const zs_token *token = first; token->kind == ZS_TOKEN_NAME; token = next_parameter(token))
        if ((name = output_name(token))) {
            write_tokens(w, zs_skip_qualifiers(token), name);
            write_twin(w, name);
            fputs("; ", w->stream);
        }
    write_tokens(w, item->first, item->body + 1);
    for (const zs_token *token = first; token->kind == ZS_TOKEN_NAME; token = next_parameter(token))
        if ((name = output_name(token))) {
            write_token(w, name);
            fprintf(w->stream, "= " TWIN "; ", ++twin);
        }
}

static void write_function(writer *w, const zs_item *item)
{
    write_function_head(w, item);
    bool after_loop = false;
    for (const zs_token *token = item->body + 1; token < item->end;) {
        const zs_token *name = starts_statement(token) ? zs_first_declarator(token) : NULL;
        after_loop |= zs_is(token, "for") || zs_is(token, "while") || zs_is(token, "do");
        if (name) {
            token = write_declaration(w, token, name, after_loop);
            continue;
        }
        const zs_token *end = zs_is(token, "struct") ? zs_skip(zs_skip(token + 1)) : token + 1;
        write_tokens(w, token, end);
        token = end;
    }
}

static const zs_token *next_type(const zs_token *parameter)
{
    return zs_skip_qualifiers(next_parameter(parameter));
}

static bool has_same_parameters(const zs_item *a, const zs_item *b)
{
    const zs_token *x = zs_skip_qualifiers(a->name + 2), *y = zs_skip_qualifiers(b->name + 2);
    x += zs_is(x, "void");
    y += zs_is(y, "void");
    for (; x->word == y->word && x->kind == ZS_TOKEN_NAME; x = next_type(x), y = next_type(y))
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

// What a setting has to fit. `each` takes the scalars of the type, without its array size.
static zs_uniform describe_uniform(const zs_token *type, const zs_token *name, const zs_token *bracket,
                                   size_t given, uint32_t *each)
{
    const char *text = type->word->text, *digits = text + strcspn(text, "234");
    *each = *digits ? (uint32_t)(*digits - '0') : 1;
    if (*digits && strstr(text, "mat"))
        *each *= digits[1] == 'x' && digits[2] >= '2' ? (uint32_t)(digits[2] - '0') : *each;
    int32_t length = bracket ? zs_integer_value(bracket + 1, zs_skip(bracket) - 1) : 1;
    return (zs_uniform){.name = name->word->text,
                        .scalar = *text == 'i'   ? ZS_SCALAR_INT
                                  : *text == 'u' ? ZS_SCALAR_UINT
                                  : *text == 'b' ? ZS_SCALAR_BOOL
                                                 : ZS_SCALAR_FLOAT,
                        .word_count =
                            *each * (length > 0 ? (uint32_t)length : (uint32_t)ZS_MAX(given / *each, 1))};
}

static void write_setting(writer *w, const zs_token *type, const zs_token *name, const zs_setting *setting)
{
    const zs_token *bracket = zs_is(type + 1, "[") ? type + 1 : zs_is(name + 1, "[") ? name + 1 : NULL;
    uint32_t each, *words = calloc(setting->count + 1, sizeof *words);
    zs_uniform uniform = describe_uniform(type, name, bracket, setting->count, &each);
    if (w->status == ZS_OK)
        w->status = words ? zs_uniform_encode(&uniform, setting->values, setting->count, words, w->error)
                          : zs_fail_memory(w->error);
    fprintf(w->stream, bracket ? "= %s[](" : "= (", type->word->text);
    for (size_t i = 0; i < setting->count && w->status == ZS_OK; i++) {
        if (i % each == 0)
            fprintf(w->stream, "%s%s(", i ? "), " : "", type->word->text);
        fprintf(w->stream, "%s%s(%" PRIu32 "u)", i % each ? ", " : "",
                uniform.scalar == ZS_SCALAR_FLOAT ? "uintBitsToFloat" : "", words[i]);
    }
    fputs("))", w->stream);
    free(words);
}

// Notes that it is used.
static const zs_setting *find_setting(const zs_compute_frame *frame, const zs_token *name)
{
    for (size_t i = 0; i < frame->setting_count; i++)
        if (zs_is(name, frame->settings[i].name)) {
            if (frame->settings_used)
                frame->settings_used[i] = true;
            return &frame->settings[i];
        }
    return NULL;
}

// Samplers of the user's own take the channels in turn; on the site, they all read the first.
static void write_sampler(writer *w, const zs_token *name)
{
    start_line(w, name->line);
    fprintf(w->stream, "#define " ZS_RENAMED_PREFIX "%s ", name->word->text);
    if (name->word->flags & ZS_WORD_SHADERTOY)
        fputs(name->word->text, w->stream);
    else
        fprintf(w->stream, "iChannel%" PRIu32, w->unit->from_site ? 0 : w->sampler_count++);
    if (w->sampler_count > ZS_CHANNELS && w->status == ZS_OK)
        w->status = zs_fail_at(w->unit->files, name->line, w->error,
                               "there are more samplers than the %d channels", ZS_CHANNELS);
    start_line(w, name->line);
}

// Vulkan has no loose uniforms, so there they are plain globals.
static void write_uniform_keyword(writer *w)
{
    fputs(w->dialect->stage == ZS_STAGE_SYMBOLIC ? "uniform " : "", w->stream);
}

// A uniform of the site's that the user declares again, perhaps as a vec2 where it is a vec3, becomes a copy.
static void write_uniform(writer *w, const zs_token *type, const zs_token *name)
{
    const char *built_in = name->word->flags & ZS_WORD_SHADERTOY ? name->word->text
                           : zs_is(name, "iGlobalTime")          ? "iTime"
                                                                 : NULL;
    const zs_setting *setting = built_in || type->word->parts ? NULL : find_setting(&w->dialect->frame, name);
    start_line(w, type->line);
    if (!built_in)
        write_uniform_keyword(w);
    write_tokens(w, type, zs_skip_sizes(type));
    write_tokens(w, name, zs_skip_sizes(name));
    if (built_in)
        fprintf(w->stream, "= %s(%s)", zs_is(name + 1, "[") ? "" : type->word->text, built_in);
    else if (setting)
        write_setting(w, type, name, setting);
    else
        write_tokens(w, zs_skip_sizes(name), zs_declarator_end(name));
    fputs("; ", w->stream);
}

// A block that has a name of its own is a struct.
static void write_uniforms(writer *w, const zs_item *item)
{
    const zs_token *type = zs_skip_qualifiers(item->first), *name = zs_first_declarator(type);
    if (!name || zs_is(type, "struct") || !zs_is(item->end - 1, ";")) {
        start_line(w, type->line);
        write_uniform_keyword(w);
        fputs(zs_is_plain_name(type) && zs_is(type + 1, "{") ? "struct " : "", w->stream);
        write_tokens(w, type, item->end);
        return;
    }
    for (; name; name = zs_next_declarator(name))
        if (zs_is_sampler_type(type))
            write_sampler(w, name);
        else
            write_uniform(w, type, name);
}

static bool is_prototype(const zs_item *item)
{
    return item->name && zs_is(item->end - 1, ";") && zs_skip(item->name + 1) == item->end - 1;
}

static void write_item(writer *w, const zs_item *item)
{
    const zs_token *type = zs_skip_qualifiers(item->first);
    // The inputs and outputs of a whole fragment shader are plain globals.
    bool plain = zs_first_declarator(type) && (item->unfolded || !zs_has_qualifier(item->first, "const"));
    if (item->body)
        write_function(w, item);
    else if (item->uniform)
        write_uniforms(w, item);
    else if (!is_prototype(item) || has_body(w->unit, item))
        write_tokens(w, plain ? type : item->first, item->end);
}

// A function of the point alone around one that takes more. The run fills in the rest as mainImage does.
static void write_short_form(writer *w, const zs_item *item)
{
    write_tokens(w, item->first, item->name);
    fprintf(w->stream, ZS_SHORT_PREFIX "%s(vec3 zs_point) { ", item->name->word->text);
    const zs_token *first = zs_skip_qualifiers(item->name + 2), *point = NULL;
    for (const zs_token *type = first; type->kind == ZS_TOKEN_NAME; type = next_type(type)) {
        write_tokens(w, type, zs_declarator_end(type));
        point = !point && zs_is(type, "vec3") ? type : point;
        fputs(type == point ? "= zs_point; " : "; ", w->stream);
    }
    fputs("return ", w->stream);
    write_tokens(w, item->name, item->name + 2);
    for (const zs_token *type = first; type->kind == ZS_TOKEN_NAME; type = next_type(type)) {
        fputs(type == first ? "" : ", ", w->stream);
        write_token(w, zs_skip_sizes(type));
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
        zs_numbers_declare(unit, w->stream);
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

static zs_status compile_text(const writer *w, const char *text, zs_spirv *spirv, uint32_t *progress)
{
    zs_error log;
    zs_status status = zs_glsl_compile(text, w->dialect->stage, spirv, &log);
    if (status == ZS_OK) {
        translate_lines(w, spirv);
        return ZS_OK;
    }
    if (status != ZS_BAD_INPUT)
        return zs_fail_memory(w->error);
    char *what = log.message;
    *progress = zs_log_line(&what);
    return zs_log_report(w->unit, what, origin(w, *progress, true), w->error);
}

zs_status zs_unit_compile(const zs_unit *unit, const zs_glsl_dialect *dialect, zs_spirv *spirv,
                          uint32_t *progress, zs_error *error)
{
    *progress = 0;
    char *text = NULL;
    size_t size;
    writer w = {.unit = unit, .dialect = dialect, .stream = zs_memory_stream(&text, &size), .error = error};
    if (!w.stream)
        return zs_fail_memory(error);
    write_unit(&w);
    zs_status status = fclose(w.stream) == 0 ? w.status : zs_fail_memory(error);
    if (status == ZS_OK)
        status = compile_text(&w, text, spirv, progress);
    free(text);
    free(w.lines.items);
    return status;
}
