#include "cli.h"

#include <string.h>

static const char *const extensions[] = {
    [ZS_EXPORT_C] = "c|cpp", [ZS_EXPORT_HEADER] = "h|hpp", [ZS_EXPORT_SHADERTOY] = "glsl|frag|txt"};

// With no --format, the extension picks it.
static zs_status open_output(cli_state *cli, zs_export_format *format)
{
    if (cli_given(cli, "format"))
        return cli_open_output(cli, extensions[*format], NULL);
    int chosen;
    CLI_TRY(cli_open_output(cli, "c|cpp|h|hpp|glsl|frag", &chosen));
    *format = (zs_export_format)(chosen / 2);
    return ZS_OK;
}

static zs_status run(cli_state *cli)
{
    zs_export_options options = zs_export_defaults();
    const cli_option table[] = {
        CLI_CHOICE("format", "c|header|shadertoy", &options.format,
                   "what to write (default: by the extension of -o)"),
        CLI_TEXT("name", "NAME", &options.name, "starts every name in C (default: the stem of -o, or field)"),
        CLI_TEXT("color", "EXPR", &cli->field_options.color,
                 "the solid's sRGB colour, as a GLSL vec3 expression in p"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));

    char stem[64];
    if (cli->output_path && !cli_writes_standard_output(cli) && !cli_given(cli, "name")) {
        const char *base = basename(cli->output_path);
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(base, "."), base);
        options.name = stem;
    }
    CLI_TRY(open_output(cli, &options.format));
    if (options.format == ZS_EXPORT_SHADERTOY)
        CLI_TRY(cli_refuse(cli, "name", "is for C"));
    CLI_TRY(cli_load_field(cli));
    return zs_export(cli->field, &options, zs_output_stream(cli->output), &cli->error);
}

const cli_command cli_export_command = {
    .name = "export",
    .summary = "The field as standalone C, or as a shader for Shadertoy",
    .examples = "zeroset export prism.glsl -o prism.h\n"
                "zeroset export prism.glsl --set h=1.5 -o toy.glsl\n"
                "zeroset export -e 'sdTorus(p, vec2(1, .3))' --format shadertoy -o -\n",
    .formats = "C as .c or .cpp, a header as .h or .hpp, or a shader as .glsl or .frag",
    .run = run,
};
