// Loading a field, and its settings.
#include "field/field.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "formats/file.h"
#include "graph/transform.h"

zs_field_options zs_field_defaults(void)
{
    return (zs_field_options){0};
}

zs_status zs_subtract_level(zs_function **function, float level, zs_error *error)
{
    if (level == 0)
        return ZS_OK;
    zs_graph *graph = zs_graph_create();
    zs_ref value = 0;
    if (graph) {
        zs_graph_call(graph, *function, NULL, &value);
        value = ZS_OP2(graph, SUB, value, zs_graph_float(graph, level));
    }
    zs_function_destroy(*function);
    *function = NULL;
    return zs_graph_close(graph, &value, 1, function, error);
}

zs_status zs_field_bind(const zs_field *field, zs_field_part *part, float level, zs_error *error)
{
    zs_function *bound;
    ZS_TRY(zs_function_bind(part->general, field->uniforms, &bound, error));
    ZS_TRY(zs_subtract_level(&bound, level, error));
    return zs_program_create(bound, field->source, &part->program, error);
}

static void release_part(zs_field_part part, bool with_general)
{
    zs_program_release(part.program);
    if (with_general)
        zs_function_destroy(part.general);
}

// Makes the programs for the present uniforms and level. On failure the field keeps those that it had.
static zs_status rebuild(zs_field *field, bool from_source, zs_error *error)
{
    zs_field_part *kept[] = {[ZS_SOURCE_FIELD] = &field->value, [ZS_SOURCE_COLOR] = &field->color};
    zs_field_part made[ZS_COUNT(kept)] = {0};
    size_t count = zs_source_has_color(field->source) ? 2 : 1;
    zs_status status = ZS_OK;
    for (size_t i = 0; i < count && status == ZS_OK; i++) {
        if (from_source)
            status = zs_source_function(field->source, (zs_source_part)i, field->uniforms, field->pinned,
                                        &made[i].general, error);
        else
            made[i].general = kept[i]->general;
        if (status == ZS_OK)
            status = zs_field_bind(field, &made[i], i == ZS_SOURCE_FIELD ? field->level : 0, error);
    }
    for (size_t i = 0; i < count; i++) {
        release_part(status == ZS_OK ? *kept[i] : made[i], from_source);
        if (status == ZS_OK)
            *kept[i] = made[i];
    }
    zs_memo_clear(field->memo);
    return status;
}

static zs_status start(zs_field *field, zs_error *error)
{
    zs_uniforms uniforms = zs_source_uniforms(field->source);
    field->uniforms = calloc(uniforms.word_count + 1, sizeof *field->uniforms);
    field->pinned = calloc(uniforms.word_count + 1, sizeof *field->pinned);
    field->memo = zs_memo_create();
    if (!field->uniforms || !field->pinned || !field->memo)
        return zs_fail_memory(error);
    for (uint32_t i = 0; i < uniforms.word_count; i++)
        field->uniforms[i] = uniforms.defaults[i];
    return rebuild(field, true, error);
}

zs_status zs_field_compile(zs_context *context, const char *name, const char *text, size_t size,
                           const zs_field_options *options, zs_field **field, zs_error *error)
{
    *field = NULL;
    zs_field_options defaults = zs_field_defaults();
    zs_field *made = calloc(1, sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    made->context = context;
    zs_status status =
        zs_source_compile(name, text, size, options ? options : &defaults, &made->source, error);
    if (status == ZS_OK)
        status = start(made, error);
    if (status == ZS_OK)
        *field = made;
    else
        zs_field_destroy(made);
    return status;
}

zs_status zs_field_load(zs_context *context, const char *path, const zs_field_options *options,
                        zs_field **field, zs_error *error)
{
    *field = NULL;
    if (!path && (!options || !options->expression))
        return zs_fail(error, ZS_BAD_INPUT, "there is no field: give a file or an expression");
    if (!path)
        return zs_field_compile(context, "expression", "", 0, options, field, error);
    char *text;
    size_t size;
    ZS_TRY(zs_file_read(path, &text, &size, error));
    zs_status status = zs_field_compile(context, path, text, size, options, field, error);
    free(text);
    return status;
}

void zs_field_destroy(zs_field *field)
{
    if (!field)
        return;
    release_part(field->value, true);
    release_part(field->color, true);
    zs_source_destroy(field->source);
    free(field->uniforms);
    free(field->pinned);
    zs_memo_destroy(field->memo);
    free(field);
}

const char *zs_field_entry(const zs_field *field)
{
    return zs_source_entry(field->source);
}

size_t zs_field_operation_count(const zs_field *field)
{
    const zs_function *function = zs_program_function(field->value.program);
    size_t count = 0;
    for (uint32_t i = 0; i < function->count; i++)
        count += zs_ops[function->nodes[i].op].arity > 0;
    return count;
}

bool zs_field_is_2d(const zs_field *field)
{
    return !zs_function_reads_input(zs_program_function(field->value.program), 2);
}

static zs_status find_uniform(const zs_field *field, const char *name, const zs_uniform **found,
                              zs_error *error)
{
    zs_uniforms uniforms = zs_source_uniforms(field->source);
    char names[512] = "";
    for (size_t i = 0; i < uniforms.count; i++) {
        *found = &uniforms.items[i];
        if (!strcmp((*found)->name, name))
            return ZS_OK;
        size_t used = strlen(names);
        if (!(*found)->built_in)
            (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", (*found)->name);
    }
    return zs_fail(error, ZS_BAD_INPUT, "%s: there is no uniform '%s'; it declares %s",
                   zs_source_name(field->source), name, *names ? names : "none of its own");
}

static bool reads_word(const zs_function *function, uint32_t word)
{
    for (uint32_t i = 0; function && i < function->count; i++)
        if (function->nodes[i].op == ZS_OP_UNIFORM && function->nodes[i].arg[0] == word)
            return true;
    return false;
}

bool zs_field_reads_uniform(const zs_field *field, const char *name)
{
    const zs_uniform *uniform = NULL;
    if (find_uniform(field, name, &uniform, NULL) != ZS_OK)
        return false;
    for (uint32_t word = uniform->first_word; word < uniform->first_word + uniform->word_count; word++)
        if (field->pinned[word] || reads_word(field->value.general, word) ||
            reads_word(field->color.general, word))
            return true;
    return false;
}

uint64_t zs_field_fingerprint(const zs_field *field)
{
    uint64_t hash = zs_hash(field->uniforms, zs_source_uniforms(field->source).word_count * sizeof(uint32_t),
                            zs_float_bits(field->level));
    if (field->has_bounds)
        hash = zs_hash(&field->bounds, sizeof field->bounds, hash);
    return zs_function_fingerprint(field->color.general, zs_function_fingerprint(field->value.general, hash));
}

zs_status zs_field_set_uniform(zs_field *field, const char *name, const double *values, size_t count,
                               zs_error *error)
{
    const zs_uniform *uniform = NULL;
    ZS_TRY(find_uniform(field, name, &uniform, error));
    size_t size = uniform->word_count * sizeof(uint32_t);
    uint32_t *words = field->uniforms + uniform->first_word, *before = malloc(size);
    if (!before)
        return zs_fail_memory(error);
    memcpy(before, words, size);

    zs_status status = zs_uniform_encode(uniform, values, count, words, error);
    bool changed = false, pinned = false;
    for (size_t i = 0; i < count && status == ZS_OK; i++) {
        changed |= words[i] != before[i];
        pinned |= words[i] != before[i] && field->pinned[uniform->first_word + i];
    }
    if (status == ZS_OK && changed)
        status = rebuild(field, pinned, error);
    if (status != ZS_OK)
        memcpy(words, before, size);
    free(before);
    return status;
}

zs_status zs_field_set_time(zs_field *field, double seconds, zs_error *error)
{
    return zs_field_set_uniform(field, "iTime", &seconds, 1, error);
}

zs_status zs_field_set_level(zs_field *field, float level, zs_error *error)
{
    if (!isfinite(level))
        return zs_fail(error, ZS_BAD_INPUT, "the level must be a finite number");
    float before = field->level;
    field->level = level;
    zs_status status = level == before ? ZS_OK : rebuild(field, false, error);
    if (status != ZS_OK)
        field->level = before;
    return status;
}

zs_status zs_bounds_validate(const zs_box *bounds, zs_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        const float low = bounds->min[axis], high = bounds->max[axis];
        if (!(low < high) || !isfinite(high - low))
            return zs_fail(error, ZS_BAD_INPUT,
                           "the bounds must be finite and rise in %c, but go from %g to %g", "xyz"[axis],
                           (double)low, (double)high);
    }
    return ZS_OK;
}

zs_status zs_field_set_bounds(zs_field *field, const zs_box *bounds, zs_error *error)
{
    if (bounds) {
        ZS_TRY(zs_bounds_validate(bounds, error));
        field->bounds = *bounds;
    }
    field->has_bounds = bounds != NULL;
    return ZS_OK;
}
