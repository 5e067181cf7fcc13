#include "render.h"

#include "camera.h"

#include <stdlib.h>

enum { FORMAT_PNG, FORMAT_NPY };
enum { MODE_SHADER = ZS_RENDER_MASK + 1 };

static zs_status choose_view(cli_state *cli, int named_view, zs_camera *camera)
{
    static const zs_view views[] = {ZS_VIEW_ORBIT, ZS_VIEW_FRONT, ZS_VIEW_TOP, ZS_VIEW_SIDE, ZS_VIEW_ISO};
    bool placed = cli_given(cli, "eye");
    camera->view = placed ? ZS_VIEW_CAMERA : views[named_view];
    if (placed)
        return cli_refuse(cli, "view|yaw|pitch", "does not go with --eye, which places the camera");
    CLI_TRY(cli_refuse(cli, "target|up", "needs --eye"));
    return camera->view == ZS_VIEW_ORBIT ? ZS_OK
                                         : cli_refuse(cli, "yaw|pitch|fov", "needs a perspective view");
}

static zs_status load_shader(cli_state *cli)
{
    CLI_TRY(cli_refuse(
        cli, "expr|view|yaw|pitch|zoom|eye|fov|mirror|color|transparent|samples|level|bounds|turntable",
        "does not apply to a shader's own picture; --mode lit draws its field"));
    CLI_TRY(cli_compile_shader(cli, &cli->shader));
    cli_report(cli, "vulkan_device", cli_json_text(zs_shader_device(cli->shader)));
    return ZS_OK;
}

zs_status cli_picture_prepare(cli_state *cli, cli_picture *picture)
{
    const zs_render_options *options = &picture->options;
    if (!cli_given(cli, "mode") && !cli_given(cli, "turntable"))
        CLI_TRY(cli_detect_shader(cli, &picture->is_shader));
    cli->resolution[0] = options->width;
    cli->resolution[1] = options->height;
    CLI_TRY(picture->is_shader ? load_shader(cli) : cli_load_field(cli));
    cli_report(cli, "size", json_pack("[ii]", options->width, options->height));
    size_t pixel_size = picture->floats ? (size_t)zs_render_channels(options->mode) * sizeof(float) : 4;
    picture->pixels = malloc((size_t)options->width * (size_t)options->height * pixel_size);
    return picture->pixels ? ZS_OK : cli_fail_memory(cli);
}

zs_status cli_picture_draw(cli_state *cli, cli_picture *picture)
{
    const zs_render_options *options = &picture->options;
    if (picture->is_shader && picture->floats)
        return zs_shader_render_floats(cli->shader, options->width, options->height, picture->pixels,
                                       &cli->error);
    if (picture->is_shader)
        return zs_shader_render(cli->shader, options->width, options->height, picture->pixels, &cli->error);
    if (picture->floats)
        return zs_render_floats(cli->field, options, picture->pixels, &picture->report, &cli->error);
    return zs_render(cli->field, options, picture->pixels, &picture->report, &cli->error);
}

zs_status cli_picture_write(cli_state *cli, const cli_picture *picture, const char *comment,
                            zs_output *output)
{
    const zs_render_options *options = &picture->options;
    if (!picture->floats)
        return zs_png_write_commented(output, picture->pixels, options->width, options->height, comment,
                                      &cli->error);
    size_t shape[] = {(size_t)options->height, (size_t)options->width,
                      (size_t)zs_render_channels(options->mode)};
    return zs_npy_write(output, picture->pixels, shape, shape[2] > 1 ? 3 : 2, &cli->error);
}

static void report_picture(cli_state *cli, const zs_render_report *report)
{
    const zs_camera *camera = &report->camera;
    cli_report_extent(cli, &report->extent);
    cli_report(cli, "device", json_string(report->device == ZS_DEVICE_GPU ? "gpu" : "cpu"));
    if (camera->view == ZS_VIEW_CAMERA)
        cli_report_camera(cli, camera);
}

static zs_status render_still(cli_state *cli, cli_picture *picture)
{
    CLI_TRY(cli_refuse(cli, "fps|turn", "needs --frames or --turntable"));
    int format;
    CLI_TRY(cli_open_output(cli, "png|npy", &format));
    picture->floats = format == FORMAT_NPY;
    CLI_TRY(cli_picture_prepare(cli, picture));
    CLI_TRY(cli_picture_draw(cli, picture));
    if (!picture->is_shader)
        report_picture(cli, &picture->report);
    return cli_picture_write(cli, picture, NULL, cli->output);
}

static zs_status run(cli_state *cli)
{
    zs_render_options options = zs_render_defaults();
    zs_camera *camera = &options.camera;
    int size[2] = {options.width, options.height}, view = 0, mode = ZS_RENDER_LIT;
    cli_animation animation = {.fps = 30};
    const cli_option table[] = {
        CLI_SIZE("size", size, "in pixels (default: 1280x720)"),
        CLI_CHOICE("mode", "lit|depth|normals|mask|shader", &mode,
                   "what to draw (default: shader for a file with a mainImage and no -e, else lit)"),
        CLI_CHOICE("view", "orbit|front|top|side|iso", &view,
                   "orbit, the default, is in perspective, and the others are orthographic"),
        CLI_FLOAT("yaw", "DEGREES", &camera->yaw, "the orbit's angle about +y, from +z"),
        CLI_FLOAT("pitch", "DEGREES", &camera->pitch, "the orbit's angle above the horizon"),
        CLI_FLOAT("zoom", "FACTOR", &camera->zoom, "a magnification; 1 frames the solid"),
        CLI_FLOATS("eye", "X,Y,Z", camera->eye, 3, "a free camera, at this point"),
        CLI_FLOATS("target", "X,Y,Z", camera->target, 3, "what the free camera looks at (default: 0,0,0)"),
        CLI_FLOATS("up", "X,Y,Z", camera->up, 3, "the free camera's upward direction (default: 0,1,0)"),
        CLI_FLOAT("fov", "DEGREES", &camera->fov, "the vertical field of view"),
        CLI_FLAG("mirror", &camera->mirrored, "swap left and right, as a left-handed camera does"),
        CLI_TEXT("color", "EXPR", &cli->field_options.color,
                 "the solid's sRGB colour, as a GLSL vec3 expression in p"),
        CLI_FLAG("transparent", &options.transparent, "keep the solid and its shadow, with no backdrop"),
        CLI_INT("samples", "N", &options.samples, "rays for a pixel on an edge, from 1 to 16 (default: 8)"),
        CLI_OPTION("frames", "A:B", cli_parse_frames, &animation,
                   "animate frames A to B, or with one number N, the first N"),
        CLI_DOUBLE("fps", "F", &animation.fps, "frames a second (default: 30)"),
        CLI_FLAG("turntable", &animation.turntable, "animate the camera around the solid"),
        CLI_INT("turn", "N", &animation.turn,
                "frames in one turn (default: N for --frames N, else 4 seconds' worth)"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    bool is_shader = mode == MODE_SHADER;
    options.mode = is_shader ? ZS_RENDER_LIT : (zs_render_mode)mode;
    options.width = size[0];
    options.height = size[1];
    if (options.mode != ZS_RENDER_LIT)
        CLI_TRY(cli_refuse(cli, "color|samples", "is for --mode lit"));
    CLI_TRY(choose_view(cli, view, camera));
    CLI_TRY(zs_render_validate(&options, &cli->error));
    cli_picture picture = {.options = options, .is_shader = is_shader};
    bool animated = animation.turntable || cli_given(cli, "frames");
    zs_status status = animated ? cli_animate(cli, animation, &picture) : render_still(cli, &picture);
    free(picture.pixels);
    return status;
}

const cli_command cli_render_command = {
    .name = "render",
    .summary = "A picture of the solid, or a shader's own",
    .examples = "zeroset render prism.glsl -o prism.png\n"
                "zeroset render -e 'length(p) - 1.' --color 'vec3(.9, .3, .2)' --transparent\n"
                "zeroset render prism.glsl --mode depth --view front --size 512x512 -o depth.npy\n"
                "zeroset render prism.glsl --turntable -o prism.mp4\n",
    .formats = ".png or .npy; an animation as .mp4, .webm, .gif or NAME-%04d.png",
    .run = run,
};
