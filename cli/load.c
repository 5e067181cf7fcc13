// From the shared options to a context, and to a field or a whole shader.
#include "cli.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SETTING_NUMBERS = 1024 };

zs_status cli_create_context(cli_state *cli)
{
    if (cli->context)
        return ZS_OK;
    cli->context_options.progress = cli_show_library_progress;
    CLI_TRY(zs_context_create(&cli->context_options, &cli->context, &cli->error));
    cli_watch_context(cli->context);
    return ZS_OK;
}

zs_status cli_read_source(cli_state *cli)
{
    return cli->file && !cli->text ? zs_file_read(cli->file, &cli->text, &cli->text_size, &cli->error)
                                   : ZS_OK;
}

// Gives each --set to the field, or else to the shader.
static zs_status apply_settings(cli_state *cli, zs_field *field, zs_shader *shader)
{
    for (size_t i = 0; i < cli->settings.count; i++) {
        const char *setting = cli->settings.items[i];
        size_t length = strcspn(setting, "=");
        const char *value = setting + length + (setting[length] != 0);
        int truth = cli_find_choice("false|true", value);
        double numbers[MAX_SETTING_NUMBERS] = {truth};
        size_t count = truth >= 0 ? 1 : cli_read_numbers(value, numbers, MAX_SETTING_NUMBERS);
        if (!length || !count)
            return cli_fail(cli, "--set takes a name and numbers, such as r=0.5 or offset=0,1,0, not '%s'",
                            setting);
        char *name = strndup(setting, length);
        if (!name)
            return cli_fail_memory(cli);
        zs_status status = field ? zs_field_set_uniform(field, name, numbers, count, &cli->error)
                                 : zs_shader_set_uniform(shader, name, numbers, count, &cli->error);
        free(name);
        CLI_TRY(status);
    }
    return ZS_OK;
}

static zs_status adjust_field(cli_state *cli, zs_field *field)
{
    if (cli->resolution[0])
        CLI_TRY(zs_field_set_uniform(field, "iResolution",
                                     (double[]){cli->resolution[0], cli->resolution[1], 1}, 3, &cli->error));
    if (cli_given(cli, "time"))
        CLI_TRY(zs_field_set_time(field, cli->time, &cli->error));
    CLI_TRY(apply_settings(cli, field, NULL));
    if (cli_given(cli, "level"))
        CLI_TRY(zs_field_set_level(field, cli->level, &cli->error));
    return cli_given(cli, "bounds") ? zs_field_set_bounds(field, &cli->bounds, &cli->error) : ZS_OK;
}

zs_status cli_compile_field(cli_state *cli, const char *expression, zs_field **field)
{
    zs_field_options options = cli->field_options;
    options.expression = expression;
    CLI_TRY(cli_create_context(cli));
    CLI_TRY(cli_read_source(cli));
    CLI_TRY(cli->file ? zs_field_compile(cli->context, cli->file, cli->text, cli->text_size, &options, field,
                                         &cli->error)
                      : zs_field_load(cli->context, NULL, &options, field, &cli->error));
    zs_status status = adjust_field(cli, *field);
    if (status != ZS_OK) {
        zs_field_destroy(*field);
        *field = NULL;
    }
    return status;
}

zs_status cli_load_field(cli_state *cli)
{
    CLI_TRY(cli_compile_field(cli, cli->field_options.expression, &cli->field));
    const char *entry = zs_field_entry(cli->field);
    cli_report(cli, "entry", cli_json_text(entry));
    if (!cli->field_options.expression)
        cli_note(cli, "Field: %s", entry);
    return ZS_OK;
}

zs_status cli_detect_shader(cli_state *cli, bool *found)
{
    *found = false;
    if (cli->field_options.expression)
        return ZS_OK;
    CLI_TRY(cli_read_source(cli));
    *found = zs_shader_detect(cli->file, cli->text, cli->text_size, &cli->field_options);
    return ZS_OK;
}

zs_status cli_compile_shader(cli_state *cli, zs_shader **shader)
{
    if (!cli->file)
        return cli_fail(cli, "a shader needs a FILE with a mainImage");
    CLI_TRY(cli_create_context(cli));
    CLI_TRY(cli_read_source(cli));
    CLI_TRY(zs_shader_compile(cli->context, cli->file, cli->text, cli->text_size, &cli->field_options, shader,
                              &cli->error));
    zs_status status = zs_shader_set_uniform(*shader, "iTime", &cli->time, 1, &cli->error);
    if (status == ZS_OK)
        status = apply_settings(cli, NULL, *shader);
    if (status != ZS_OK) {
        zs_shader_destroy(*shader);
        *shader = NULL;
    }
    return status;
}
