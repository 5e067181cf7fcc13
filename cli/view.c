#include "view/view.h"
#include "plot.h"

#ifdef ZS_NO_WINDOW
zs_status view_run(cli_state *cli, const view_request *request, bool playing)
{
    (void)request, (void)playing;
    return cli_fail(cli, "this zeroset was built without SDL2, so it has no window");
}
#endif

static zs_status run(cli_state *cli)
{
    view_request request = {.camera = zs_render_defaults().camera, .plane = zs_plot_defaults().plane};
    int size[2] = {1280, 720}, mode = VIEW_DEFAULT;
    bool paused = false;
    const cli_option table[] = {
        CLI_CHOICE("mode", VIEW_MODES, &mode,
                   "the one to start in; the keys 1 to 5 switch, and H lists the other keys"),
        CLI_SIZE("size", size, "in pixels (default: 1280x720)"),
        CLI_OPTION("slice", "PLANE", cli_parse_plane, &request.plane,
                   "the plane, such as y, y=0.5, or 1,1,0=0.5 for x + y = 0.5 (default: z)"),
        CLI_TEXT("color", "EXPR", &cli->field_options.color,
                 "the solid's sRGB colour, as a GLSL vec3 expression in p"),
        CLI_FLAG("paused", &paused, "start with the time stopped"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    request.mode = mode == VIEW_DEFAULT && cli_given(cli, "slice") ? VIEW_SLICE : (view_mode)mode;
    request.width = size[0];
    request.height = size[1];
    request.time = cli->time;
    for (int i = 0; i < 2; i++)
        if (size[i] < ZS_PLOT_MIN_SIDE || size[i] > ZS_PLOT_MAX_SIDE)
            return cli_fail(cli, "each side of the window takes %d to %d pixels", ZS_PLOT_MIN_SIDE,
                            ZS_PLOT_MAX_SIDE);
    CLI_TRY(cli_given(cli, "output") ? cli_open_output(cli, "png", NULL)
                                     : cli_choose_format(cli, "png", NULL));
    CLI_TRY(cli_create_context(cli));
    CLI_TRY(cli_progress(cli, NULL, 0));
    return view_run(cli, &request, !paused);
}

const cli_command cli_view_command = {
    .name = "view",
    .summary = "A live window, which reloads the file when it is saved",
    .examples = "zeroset view prism.glsl\n"
                "zeroset view prism.glsl --mode regions --slice y=0.2\n",
    .formats = "the .png that takes the picture, at the key S and on closing",
    .run = run,
};
