#include "source/source.h"

#include "base/error.h"
#include "graph/transform.h"
#include "source/run.h"
#include "source/vm.h"

static zs_status compile_passes(zs_source *source, zs_error *error)
{
    for (size_t pass = 0; pass < source->project->pass_count; pass++)
        if (source->project->passes[pass].kind != ZS_PASS_CUBE)
            ZS_TRY(zs_script_compile(source->project, pass, NULL, false, &source->passes[pass], error));
    return ZS_OK;
}

// mainImage sets the scene up for the heaviest of the functions that both it and the expression call.
static zs_status start_expression(const zs_script *script, zs_source_part part, zs_entry *entry,
                                  zs_error *error)
{
    uint32_t routine = zs_module_routine(script->module, ZS_EXPRESSION_NAME);
    *entry = (zs_entry){script, routine, ZS_NO_ROUTINE, NULL, 0, 3, 0, part == ZS_SOURCE_COLOR ? 3 : 1};
    uint8_t *reached = zs_script_reach(script, script->main_image), *used = zs_script_reach(script, routine);
    size_t heaviest = 0;
    bool weighed = reached && used;
    for (uint32_t i = 0; weighed && i < script->module->routines.count; i++) {
        size_t weight = 0;
        if (reached[i] && used[i] && i != script->main_image)
            weighed = zs_script_weigh(script, i, &weight);
        if (weight > heaviest) {
            heaviest = weight;
            entry->setup = i;
        }
    }
    for (size_t i = 0; i < script->sites.count; i++) {
        const zs_site *site = &script->sites.items[i];
        if (!strncmp(script->module->routines.items[site->caller].name, ZS_SHORT_PREFIX,
                     strlen(ZS_SHORT_PREFIX))) {
            entry->setup = site->callee;
            entry->short_site = site->words;
        }
    }
    free(reached);
    free(used);
    return weighed ? ZS_OK : zs_fail_memory(error);
}

// An expression belongs to the first pass that can compile it and calls what it calls; failing that, to the
// first that can compile it. Image comes first, and then the Buffers from A on.
static zs_status compile_expression(zs_source *source, zs_source_part part, const char *text, zs_error *error)
{
    zs_project *project = source->project;
    const zs_file *file;
    const char *name = part == ZS_SOURCE_COLOR ? "--color" : "--expr";
    if (!text[strspn(text, " \t\r\n")])
        return zs_fail(error, ZS_BAD_INPUT, "%s: the expression is empty", name);
    ZS_TRY(zs_files_add(&project->files, name, text, strlen(text), &file, error));
    zs_script *kept = &source->expressions[part];
    zs_entry *entry = &source->entries[part];
    size_t last = project->pass_count - 1;
    for (size_t i = 0; i <= last && (!kept->module || entry->setup == ZS_NO_ROUTINE); i++) {
        size_t pass = i ? i - 1 : last;
        if (project->passes[pass].kind == ZS_PASS_CUBE)
            continue;
        zs_script script;
        zs_entry found;
        zs_status status =
            zs_script_compile(project, pass, file, part == ZS_SOURCE_COLOR, &script, i ? NULL : error);
        if (status == ZS_BAD_INPUT)
            continue;
        if (status == ZS_OK)
            status = start_expression(&script, part, &found, error);
        if (status != ZS_OK || (kept->module && found.setup == ZS_NO_ROUTINE)) {
            zs_script_free(&script);
            ZS_TRY(status == ZS_OK ? ZS_OK : zs_fail_memory(error));
            continue;
        }
        zs_script_free(kept);
        *kept = script;
        *entry = found;
        entry->script = kept;
    }
    return kept->module ? ZS_OK : ZS_BAD_INPUT;
}

static zs_status find_entry(zs_source *source, zs_error *error)
{
    zs_entry *entry = &source->entries[ZS_SOURCE_FIELD];
    ZS_TRY(zs_entry_find(source, entry, error));
    const char *name = zs_own_name(entry->script->module->routines.items[entry->routine].name);
    source->entry_name = zs_files_format(&source->project->files, "%.*s", (int)strcspn(name, "("), name);
    return ZS_OK;
}

static zs_status add_uniforms(zs_source *source, const zs_script *scripts, size_t count, zs_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (scripts[i].module)
            ZS_TRY(
                zs_uniform_table_add(&source->uniforms, scripts[i].module, &source->project->files, error));
    return ZS_OK;
}

static zs_status read_model(zs_source *source, const zs_field_options *options, zs_error *error)
{
    zs_project *project = source->project;
    if (options->expression)
        return zs_fail_at(&project->files, 0, error, "a .vm file has no functions for an expression to call");
    zs_pass *pass = &project->passes[0];
    ZS_TRY(zs_vm_read(&project->files, pass->file, &source->model, error));
    source->entry_name = "model";
    // A colour sees the shape library alone.
    return zs_files_add(&project->files, project->name, "", 0, &pass->file, error);
}

static zs_status compile(zs_source *source, const zs_field_options *options, zs_error *error)
{
    zs_project *project = source->project;
    ZS_TRY(zs_uniform_table_start(&source->uniforms, error));
    if (zs_vm_recognize(project->files.all.items[0]->text)) {
        ZS_TRY(read_model(source, options, error));
    } else {
        if (!options->expression || project->pass_count > 1)
            ZS_TRY(compile_passes(source, error));
        ZS_TRY(add_uniforms(source, source->passes, project->pass_count, error));
        if (options->expression) {
            source->entry_name = zs_files_format(&project->files, "%s", options->expression);
            ZS_TRY(compile_expression(source, ZS_SOURCE_FIELD, options->expression, error));
        } else {
            ZS_TRY(find_entry(source, error));
        }
    }
    if (options->color)
        ZS_TRY(compile_expression(source, ZS_SOURCE_COLOR, options->color, error));
    ZS_TRY(add_uniforms(source, source->expressions, ZS_COUNT(source->expressions), error));
    return source->entry_name ? ZS_OK : zs_fail_memory(error);
}

zs_status zs_source_compile(const char *name, const char *text, size_t size, const zs_field_options *options,
                            zs_source **source, zs_error *error)
{
    zs_source *made = calloc(1, sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    zs_status status = zs_project_create(name, text, size, options, &made->project, error);
    if (status == ZS_OK)
        status = compile(made, options, error);
    if (status == ZS_OK)
        *source = made;
    else
        zs_source_destroy(made);
    return status;
}

void zs_source_destroy(zs_source *source)
{
    if (!source)
        return;
    for (size_t i = 0; i < ZS_COUNT(source->passes); i++)
        zs_script_free(&source->passes[i]);
    for (size_t i = 0; i < ZS_COUNT(source->expressions); i++)
        zs_script_free(&source->expressions[i]);
    zs_uniform_table_free(&source->uniforms);
    zs_function_destroy(source->model);
    zs_project_destroy(source->project);
    free(source);
}

const char *zs_source_name(const zs_source *source)
{
    return source->project->name;
}

const char *zs_source_entry(const zs_source *source)
{
    return source->entry_name;
}

bool zs_source_has_color(const zs_source *source)
{
    return source->entries[ZS_SOURCE_COLOR].script != NULL;
}

zs_uniforms zs_source_uniforms(const zs_source *source)
{
    const zs_uniform_table *table = &source->uniforms;
    return (zs_uniforms){table->uniforms.items, table->uniforms.count, table->defaults.items,
                         (uint32_t)table->defaults.count};
}

zs_status zs_source_function(const zs_source *source, zs_source_part part, const uint32_t *words,
                             bool *pinned, zs_function **function, zs_error *error)
{
    if (source->model && part == ZS_SOURCE_FIELD) // with no uniforms to bind, this is a copy
        return zs_function_bind(source->model, words, function, error);
    return zs_entry_function(source, &source->entries[part], words, pinned, function, error);
}

zs_location zs_source_locate(const zs_source *source, uint32_t line)
{
    zs_location location = zs_files_locate(&source->project->files, line);
    if (!location.file)
        location.file = source->project->name;
    return location;
}
