// From the shared options to an output, a context and a field.
#include "cli.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SETTING_NUMBERS = 1024, MAX_STEM = 200 };

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool would_replace(const char *output_path, const char *path)
{
    struct stat input, output;
    return path && output_path && strcmp(output_path, "-") != 0 && stat(output_path, &output) == 0 &&
           (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
           S_ISREG(input.st_mode) && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

static zs_status refuse_output(cli_state *cli, const char *output_path)
{
    return cli_fail(cli, "%s: the output would replace the input; give -o another name", output_path);
}

zs_status cli_protect_input(cli_state *cli, const char *path)
{
    return would_replace(cli->output_path, path) ? refuse_output(cli, cli->output_path) : ZS_OK;
}

zs_status cli_protect_sources(cli_state *cli, const char *output_path)
{
    bool replaces = would_replace(output_path, cli->file);
    for (int i = 0; i < 4; i++)
        replaces |= would_replace(output_path, cli->field_options.channels[i]);
    return replaces ? refuse_output(cli, output_path) : ZS_OK;
}

void cli_notice_input(void *user, const char *path)
{
    cli_state *cli = user;
    cli->read_its_output |= would_replace(cli->output_path, path);
}

// The command's name is part of it, so that wood.glsl never replaces the texture wood.png.
static void name_output(cli_state *cli, const char *extensions)
{
    const char *stem = cli->file && strcmp(cli->file, "-") != 0 ? base_name(cli->file) : "zeroset";
    const char *dot = strrchr(stem, '.');
    size_t length = dot && dot > stem ? (size_t)(dot - stem) : strlen(stem);
    snprintf(cli->default_output, sizeof cli->default_output, "%.*s-%s.%.*s",
             length < MAX_STEM ? (int)length : MAX_STEM, stem, cli->command->name,
             (int)strcspn(extensions, "|"), extensions);
    cli->output_path = cli->default_output;
}

zs_status cli_choose_format(cli_state *cli, const char *extensions, int *format)
{
    if (!cli->output_path)
        name_output(cli, extensions);
    const char *dot = strrchr(base_name(cli->output_path), '.');
    int index = dot ? cli_find_choice(extensions, dot + 1) : 0;
    if (index < 0)
        return cli_fail(cli, "%s: the extension must be one of %s", cli->output_path, extensions);
    if (cli->json && cli_find_choice("-|/dev/stdout|/dev/fd/1", cli->output_path) >= 0)
        return cli_fail(cli, "--json takes standard output, so give -o a file");
    if (format)
        *format = index;
    return cli_protect_sources(cli, cli->output_path);
}

zs_status cli_open_output(cli_state *cli, const char *extensions, int *format)
{
    CLI_TRY(cli_choose_format(cli, extensions, format));
    return zs_output_open(cli->output_path, &cli->output, &cli->error);
}

zs_status cli_commit_output(cli_state *cli)
{
    CLI_TRY(cli_progress(cli, NULL, 1));
    if (cli->read_its_output)
        return refuse_output(cli, cli->output_path);
    if (cli->output)
        cli_report(cli, "output", cli_json_text(cli->output_path));
    if (cli->report_incomplete)
        return cli_fail_memory(cli);
    zs_output *output = cli->output;
    cli->output = NULL;
    if (output)
        CLI_TRY(zs_output_commit(output, &cli->error));
    if (output && strcmp(cli->output_path, "-") != 0)
        cli_note(cli, "Wrote %s", cli->output_path);
    return ZS_OK;
}

zs_status cli_create_context(cli_state *cli)
{
    if (cli->context)
        return ZS_OK;
    cli->context_options.progress = cli_show_library_progress;
    CLI_TRY(zs_context_create(&cli->context_options, &cli->context, &cli->error));
    cli_watch_context(cli->context);
    return ZS_OK;
}

zs_status cli_apply_settings(cli_state *cli, cli_setting_fn *apply, void *target)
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
        zs_status status = name ? apply(target, name, numbers, count, &cli->error) : cli_fail_memory(cli);
        free(name);
        CLI_TRY(status);
    }
    return ZS_OK;
}

static zs_status set_uniform(void *field, const char *name, const double *values, size_t count,
                             zs_error *error)
{
    return zs_field_set_uniform(field, name, values, count, error);
}

static zs_status adjust_field(cli_state *cli, zs_field *field)
{
    if (cli->resolution[0])
        CLI_TRY(zs_field_set_uniform(field, "iResolution",
                                     (double[]){cli->resolution[0], cli->resolution[1], 1}, 3, &cli->error));
    if (cli_given(cli, "time"))
        CLI_TRY(zs_field_set_time(field, cli->time, &cli->error));
    CLI_TRY(cli_apply_settings(cli, set_uniform, field));
    if (cli_given(cli, "level"))
        CLI_TRY(zs_field_set_level(field, cli->level, &cli->error));
    return cli_given(cli, "bounds") ? zs_field_set_bounds(field, &cli->bounds, &cli->error) : ZS_OK;
}

zs_status cli_compile_field(cli_state *cli, const zs_field_options *options, zs_field **field)
{
    CLI_TRY(cli_create_context(cli));
    CLI_TRY(cli->text ? zs_field_compile(cli->context, cli->file, cli->text, cli->text_size, options, field,
                                         &cli->error)
                      : zs_field_load(cli->context, cli->file, options, field, &cli->error));
    zs_status status = adjust_field(cli, *field);
    if (status != ZS_OK) {
        zs_field_destroy(*field);
        *field = NULL;
    }
    return status;
}

zs_status cli_load_field(cli_state *cli)
{
    CLI_TRY(cli_compile_field(cli, &cli->field_options, &cli->field));
    const char *entry = zs_field_entry(cli->field);
    cli_report(cli, "entry", cli_json_text(entry));
    if (!cli->field_options.expression)
        cli_note(cli, "Field: %s", entry);
    return ZS_OK;
}
