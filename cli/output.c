// From -o to a format, and to a file that appears whole and replaces no input.
#include "cli.h"

#include <string.h>

enum { MAX_STEM = 200 };

const char *cli_extension(const char *path)
{
    const char *dot = path ? strrchr(basename(path), '.') : NULL;
    return dot ? dot + 1 : NULL;
}

// The command's name is part of it, so that wood.glsl never replaces the texture wood.png.
static void name_output(cli_state *cli, const char *extensions)
{
    const char *stem = cli->file && strcmp(cli->file, "-") != 0 ? basename(cli->file) : "zeroset";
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
    const char *extension = cli_extension(cli->output_path);
    int index = extension ? cli_find_choice(extensions, extension) : 0;
    if (index < 0)
        return cli_fail(cli, "%s: the extension must be one of %s", cli->output_path, extensions);
    if (cli->json && cli_writes_standard_output(cli))
        return cli_fail(cli, "--json takes standard output, so give -o a file");
    if (format)
        *format = index;
    return ZS_OK;
}

bool cli_writes_standard_output(const cli_state *cli)
{
    return cli->output_path && cli_find_choice("-|/dev/stdout|/dev/fd/1", cli->output_path) >= 0;
}

zs_status cli_begin_file(cli_state *cli, const char *path, zs_output **output, zs_error *error)
{
    *output = NULL;
    CLI_TRY(cli_inputs_protect(&cli->inputs, path, error));
    return zs_output_open(path, output, error);
}

zs_status cli_end_file(cli_state *cli, const char *path, zs_output *output, zs_status status, zs_error *error)
{
    if (status == ZS_OK) // more may have been read since it began
        status = cli_inputs_protect(&cli->inputs, path, error);
    if (status == ZS_OK)
        return zs_output_commit(output, error);
    zs_output_discard(output);
    return status;
}

zs_status cli_open_output(cli_state *cli, const char *extensions, int *format)
{
    CLI_TRY(cli_choose_format(cli, extensions, format));
    return cli_begin_file(cli, cli->output_path, &cli->output, &cli->error);
}

zs_status cli_commit_output(cli_state *cli)
{
    CLI_TRY(cli_progress(cli, NULL, 1));
    if (cli->output)
        cli_report(cli, "output", cli_json_text(cli->output_path));
    if (cli->report_incomplete)
        return cli_fail_memory(cli);
    zs_output *output = cli->output;
    if (!output)
        return ZS_OK;
    cli->output = NULL;
    CLI_TRY(cli_end_file(cli, cli->output_path, output, ZS_OK, &cli->error));
    if (!cli_writes_standard_output(cli))
        cli_note(cli, "Wrote %s", cli->output_path);
    return ZS_OK;
}
