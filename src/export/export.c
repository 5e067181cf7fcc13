#include "export/job.h"

#include "base/error.h"
#include "base/vector.h"

#include <errno.h>
#include <zeroset/files.h>

// What GLSL allows as a name and C, C++ or the headers of the exported file do not.
static const char taken_words[] =
    " alignas alignof and and_eq asm auto bitand bitor catch char char8_t char16_t char32_t class co_await"
    " co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast"
    " explicit export friend i386 int32_t linux math_errhandling mutable new noexcept not not_eq nullptr"
    " operator or or_eq private protected register reinterpret_cast requires restrict signed static_assert"
    " static_cast thread_local throw try typeid typename typeof typeof_unqual uint32_t unix virtual wchar_t"
    " xor xor_eq ";

// Headers define macros in capitals, and which ones depends on the system. One capital alone is no macro.
static bool is_taken(zs_strings *strings, const char *name)
{
    size_t capitals = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    return capitals >= 3 || strstr(taken_words, zs_strings_format(strings, " %s ", name));
}

static bool is_parameter(const zs_export_job *job, const char *name)
{
    for (size_t i = 0; i < job->parameters.count; i++) {
        if (!strcmp(job->parameters.items[i].name, name))
            return true;
    }
    return false;
}

static void mark_uniforms(const zs_function *function, const char **words)
{
    for (zs_ref ref = 0; function && ref < function->count; ref++) {
        if (function->nodes[ref].op == ZS_OP_UNIFORM)
            words[function->nodes[ref].arg[0]] = "";
    }
}

static zs_status list_parameters(zs_export_job *job, zs_error *error)
{
    zs_uniforms uniforms = zs_source_uniforms(job->field->source);
    job->words = calloc(uniforms.word_count + 1, sizeof *job->words);
    if (!job->words)
        return zs_fail_memory(error);
    mark_uniforms(job->value, job->words);
    mark_uniforms(job->color, job->words);

    for (const zs_uniform *uniform = uniforms.items; uniform < uniforms.items + uniforms.count; uniform++) {
        bool read = false;
        for (uint32_t i = 0; i < uniform->word_count; i++)
            read |= job->words[uniform->first_word + i] != NULL;
        if (!read)
            continue;
        const char *plain = zs_strings_identifier(&job->strings, uniform->name, "u");
        bool trimmed = uniform->name[strlen(uniform->name) - 1] == '_'; // as in "int_"
        const char *stem = trimmed || is_taken(&job->strings, plain)
                               ? zs_strings_format(&job->strings, "u_%s", plain)
                               : plain;
        const char *name = stem;
        for (int copy = 2; !job->strings.failed && is_parameter(job, name); copy++)
            name = zs_strings_format(&job->strings, "%s_%d", stem, copy);
        if (!ZS_PUSH(job->parameters, (zs_parameter){uniform, name}))
            return zs_fail_memory(error);
    }
    return ZS_OK;
}

// The field's own functions will not do: they are unrolled for the present values of the uniforms.
static zs_status run_job(zs_export_job *job, zs_error *error)
{
    const zs_field *field = job->field;
    ZS_TRY(zs_source_function(field->source, ZS_SOURCE_FIELD, field->uniforms, NULL, &job->value, error));
    ZS_TRY(zs_subtract_level(&job->value, field->level, error));
    if (zs_source_has_color(field->source))
        ZS_TRY(zs_source_function(field->source, ZS_SOURCE_COLOR, field->uniforms, NULL, &job->color, error));
    job->title = zs_strings_comment(
        &job->strings, zs_strings_format(&job->strings, "Exported by zeroset: %s", zs_field_entry(field)));
    ZS_TRY(list_parameters(job, error));
    ZS_TRY((job->options->format == ZS_EXPORT_SHADERTOY ? zs_export_shadertoy : zs_export_c)(job, error));
    return zs_export_finish(&job->strings, job->stream, error);
}

zs_export_options zs_export_defaults(void)
{
    return (zs_export_options){.format = ZS_EXPORT_C, .name = "field"};
}

zs_status zs_export(const zs_field *field, const zs_export_options *options, FILE *stream, zs_error *error)
{
    zs_export_options chosen = options ? *options : zs_export_defaults();
    if ((unsigned)chosen.format > ZS_EXPORT_SHADERTOY || !chosen.name)
        return zs_fail(error, ZS_BAD_INPUT, "an export needs a format and a name");
    zs_export_job job = {.field = field, .options = &chosen, .stream = stream};
    zs_status status = run_job(&job, error);
    zs_function_destroy(job.value);
    zs_function_destroy(job.color);
    zs_strings_free(&job.strings);
    free(job.parameters.items);
    free(job.words);
    return status;
}

const char *zs_export_float(zs_strings *strings, float value, zs_dialect dialect)
{
    bool c = dialect == ZS_DIALECT_C;
    if (!isfinite(value) && c)
        return isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
    if (!isfinite(value))
        return zs_strings_format(strings, "uintBitsToFloat(0x%08xu)", zs_float_bits(value));
    char digits[ZS_FLOAT_TEXT_SIZE];
    zs_float_text(value, digits);
    return zs_strings_format(strings, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", c ? "f" : "");
}

static const char *literal(zs_strings *strings, zs_scalar scalar, uint32_t word, zs_dialect dialect)
{
    switch (scalar) {
    case ZS_SCALAR_FLOAT: return zs_export_float(strings, zs_bits_float(word), dialect);
    case ZS_SCALAR_INT: return zs_strings_format(strings, "%d", (int32_t)word);
    case ZS_SCALAR_UINT: return zs_strings_format(strings, "%uu", word);
    case ZS_SCALAR_BOOL: break;
    }
    return dialect == ZS_DIALECT_C ? (word ? "1" : "0") : (word ? "true" : "false");
}

void zs_export_write_values(zs_export_job *job, const zs_uniform *uniform, zs_dialect dialect)
{
    const uint32_t *words = job->field->uniforms + uniform->first_word;
    for (uint32_t i = 0; i < uniform->word_count; i++)
        fprintf(job->stream, "%s%s", i ? ", " : "",
                literal(&job->strings, uniform->scalar, words[i], dialect));
}

zs_status zs_export_finish(const zs_strings *strings, FILE *stream, zs_error *error)
{
    if (strings->failed)
        return zs_fail_memory(error);
    if (fflush(stream) != 0 || ferror(stream))
        return zs_fail(error, ZS_IO_ERROR, "cannot write the exported code: %s", strerror(errno));
    return ZS_OK;
}
