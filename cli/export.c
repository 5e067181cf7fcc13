#include "cli.h"

#include <string.h>

static zs_status run(cli_state *cli)
{
    static const zs_export_format formats[] = {ZS_EXPORT_C, ZS_EXPORT_HEADER, ZS_EXPORT_SHADERTOY,
                                               ZS_EXPORT_SHADERTOY};
    zs_export_options options = zs_export_defaults();
    const cli_option table[] = {
        CLI_CHOICE("format", "c|header|shadertoy", &options.format, "default: by -o, as .c, .h or .glsl"),
        CLI_TEXT("name", "NAME", &options.name, "starts every name in C (default: the output's name)"),
        CLI_TEXT("color", "EXPR", &cli->field_options.color,
                 "the solid's sRGB colour, as a GLSL vec3 expression in p"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));

    char stem[64];
    if (cli->output_path && strcmp(cli->output_path, "-") != 0 && !cli_given(cli, "name")) {
        const char *base = basename(cli->output_path);
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(base, "."), base);
        options.name = stem;
    }
    static const char *const extensions[] = {
        [ZS_EXPORT_C] = "c|cpp", [ZS_EXPORT_HEADER] = "h|hpp", [ZS_EXPORT_SHADERTOY] = "glsl|frag|txt"};
    int chosen;
    CLI_TRY(cli_open_output(cli, cli_given(cli, "format") ? extensions[options.format] : "c|h|glsl|frag",
                            &chosen));
    if (!cli_given(cli, "format"))
        options.format = formats[chosen];
    CLI_TRY(cli_load_field(cli));
    return zs_export(cli->field, &options, zs_output_stream(cli->output), &cli->error);
}

const cli_command cli_export_command = {
    .name = "export",
    .summary = "The field as standalone C, or as a shader for Shadertoy",
    .examples = "zeroset export prism.glsl -o prism.h\n"
                "zeroset export prism.glsl --set h=1.5 -o toy.glsl\n"
                "zeroset export -e 'sdTorus(p, vec2(1, .3))' --format shadertoy -o -\n",
    .run = run,
};
