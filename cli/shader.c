// From the shared options to a whole shader.
#include "cli.h"

zs_status cli_read_source(cli_state *cli)
{
    return cli->file && !cli->text ? zs_file_read(cli->file, &cli->text, &cli->text_size, &cli->error)
                                   : ZS_OK;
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

static zs_status set_uniform(void *shader, const char *name, const double *values, size_t count,
                             zs_error *error)
{
    return zs_shader_set_uniform(shader, name, values, count, error);
}

zs_status cli_compile_shader(cli_state *cli, zs_shader **shader)
{
    if (!cli->file)
        return cli_fail(cli, "a shader needs a FILE with a mainImage");
    CLI_TRY(cli_create_context(cli));
    CLI_TRY(cli->text ? zs_shader_compile(cli->context, cli->file, cli->text, cli->text_size,
                                          &cli->field_options, shader, &cli->error)
                      : zs_shader_load(cli->context, cli->file, &cli->field_options, shader, &cli->error));
    zs_status status = zs_shader_set_uniform(*shader, "iTime", &cli->time, 1, &cli->error);
    if (status == ZS_OK)
        status = cli_apply_settings(cli, set_uniform, *shader);
    if (status != ZS_OK) {
        zs_shader_destroy(*shader);
        *shader = NULL;
    }
    return status;
}
