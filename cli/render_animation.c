// Frames in turn, to a video or to numbered files.
#include "render.h"
#include "video.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_PNG = CLI_VIDEO_FORMATS,
    FORMAT_NPY,
    MAX_FRAME = 10000000,
    TURN_SECONDS = 4,
    MAX_DIGITS = 20,
    RECIPE_SIZE = 1024
};

typedef struct film {
    cli_state *cli;
    cli_animation animation;
    cli_picture *picture;
    zs_extent framing;
    cli_video video;
    const char *pattern;
    // All that decides the frames. Each PNG holds it, so one from another scene is never taken as done.
    char recipe[RECIPE_SIZE];
    int next_fed; // a shader with feedback has run the frames before this one
    int kept;
} film;

const char *cli_parse_frames(const cli_option *option, const char *text)
{
    cli_animation *animation = option->target;
    int first = 0, last;
    const char *end = cli_read_int(text, &last);
    animation->from_count = !end || *end != ':';
    if (!animation->from_count) {
        first = last;
        end = cli_read_int(end + 1, &last);
    } else if (last > 0) {
        last--;
    } else {
        end = NULL;
    }
    if (!end || *end || first < 0 || last < first || last > MAX_FRAME)
        return "a number of frames, or a first and a last one such as 0:119, up to 10000000";
    animation->first = first;
    animation->last = last;
    return NULL;
}

// The number takes the place of %d or %04d. With neither, it comes before the extension.
static zs_status name_frame(const film *job, int frame, char path[PATH_MAX])
{
    const char *pattern = job->pattern, *start = strrchr(pattern, '.'), *rest = start, *joint = "-";
    int digits = 4;
    for (const char *at = strchr(pattern, '%'); at; at = strchr(at + 1, '%')) {
        size_t length = strspn(at + 1, "0123456789");
        if (at[1 + length] == 'd' && length <= 2) {
            start = at;
            rest = at + length + 2;
            digits = (int)strtol(at + 1, NULL, 10);
            joint = "";
        }
    }
    if (digits > MAX_DIGITS || snprintf(path, PATH_MAX, "%.*s%s%0*d%s", (int)(start - pattern), pattern,
                                        joint, digits, frame, rest) >= PATH_MAX)
        return cli_fail(job->cli, "%s: the name is too long", pattern);
    return ZS_OK;
}

static zs_status set_uniform(cli_state *cli, const char *name, double value)
{
    return cli->shader ? zs_shader_set_uniform(cli->shader, name, &value, 1, &cli->error)
                       : zs_field_set_uniform(cli->field, name, &value, 1, &cli->error);
}

static zs_status go_to_frame(const film *job, int frame)
{
    CLI_TRY(set_uniform(job->cli, "iFrame", frame));
    return set_uniform(job->cli, "iTime", job->cli->time + frame / job->animation.fps);
}

static zs_status draw_frame(film *job, int frame)
{
    cli_state *cli = job->cli;
    const cli_animation *animation = &job->animation;
    const zs_render_options *options = &job->picture->options;
    for (; cli->shader && zs_shader_has_feedback(cli->shader) && job->next_fed < frame; job->next_fed++) {
        CLI_TRY(cli_progress(cli, "replaying earlier frames", (double)job->next_fed / frame));
        CLI_TRY(go_to_frame(job, job->next_fed));
        CLI_TRY(zs_shader_render(cli->shader, options->width, options->height, NULL, &cli->error));
    }
    job->next_fed = frame + 1;
    CLI_TRY(go_to_frame(job, frame));
    double turns = animation->turntable ? (double)(frame % animation->turn) / animation->turn : 0;
    return cli->shader ? cli_picture_draw(cli, job->picture)
                       : cli_framing_draw(cli, &job->framing, turns, job->picture);
}

static zs_status write_numbered(film *job, int frame)
{
    cli_state *cli = job->cli;
    char path[PATH_MAX], comment[RECIPE_SIZE + 32];
    CLI_TRY(name_frame(job, frame, path));
    snprintf(comment, sizeof comment, "Frame %d of %s", frame, job->recipe);
    if (zs_png_has_comment(path, comment)) {
        job->kept++;
        return ZS_OK;
    }
    zs_output *output;
    CLI_TRY(cli_begin_file(cli, path, &output, &cli->error));
    zs_status status = draw_frame(job, frame);
    if (status == ZS_OK)
        status = cli_picture_write(cli, job->picture, comment, output);
    return cli_end_file(cli, path, output, status, &cli->error);
}

static void write_recipe(film *job)
{
    const cli_state *cli = job->cli;
    const zs_render_options *options = &job->picture->options;
    const zs_camera *camera = &options->camera;
    char *end = job->recipe;
    end += sprintf(end, "scene %016" PRIx64 " by zeroset %.20s, with",
                   cli->shader ? zs_shader_fingerprint(cli->shader) : zs_field_fingerprint(cli->field),
                   zs_version());
    const double settings[] = {
        options->width,       options->height,
        options->mode,        options->samples,
        options->transparent, cli->time,
        job->animation.fps,   job->animation.turntable ? job->animation.turn : 0,
        camera->view,         camera->yaw,
        camera->pitch,        camera->zoom,
        camera->fov,          camera->mirrored,
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        end += sprintf(end, " %.15g", settings[i]);
    for (int i = 0; i < 3 && camera->view == ZS_VIEW_CAMERA; i++)
        end += sprintf(end, " %.9g %.9g %.9g", camera->eye[i], camera->target[i], camera->up[i]);
}

static zs_status shoot(film *job)
{
    cli_state *cli = job->cli;
    const cli_animation *animation = &job->animation;
    CLI_TRY(cli_picture_prepare(cli, job->picture));
    CLI_TRY(set_uniform(cli, "iTimeDelta", 1 / animation->fps));
    CLI_TRY(set_uniform(cli, "iFrameRate", animation->fps));
    write_recipe(job);
    if (!cli->shader) {
        CLI_TRY(zs_field_extent_in_motion(cli->field, cli->time, &job->framing, &cli->error));
        cli_report_extent(cli, &job->framing);
    }
    int count = animation->last - animation->first + 1;
    for (int frame = animation->first; frame <= animation->last; frame++) {
        CLI_TRY(cli_progress(cli, "frames", (double)(frame - animation->first) / count));
        CLI_TRY(job->pattern ? write_numbered(job, frame) : draw_frame(job, frame));
        if (!job->pattern)
            CLI_TRY(cli_video_add(cli, &job->video, job->picture->pixels));
    }
    cli_report(cli, "frames", json_pack("[ii]", animation->first, animation->last));
    cli_report(cli, "kept", json_integer(job->kept));
    cli_note(cli, "Frames %d to %d: %d drawn, %d already there", animation->first, animation->last,
             count - job->kept, job->kept);
    return ZS_OK;
}

static zs_status settle(cli_state *cli, cli_animation *animation, zs_view view)
{
    if (!(animation->fps >= 0.01 && animation->fps <= 1000))
        return cli_fail(cli, "--fps takes a number from 0.01 to 1000");
    if (!cli_given(cli, "turn"))
        animation->turn =
            animation->from_count ? animation->last + 1 : (int)ceil(TURN_SECONDS * animation->fps);
    else if (!animation->turntable || animation->turn < 1 || animation->turn > MAX_FRAME)
        return cli_fail(cli, "--turn takes the number of frames in one turn of --turntable");
    if (!cli_given(cli, "frames"))
        animation->last = animation->turn - 1;
    if (animation->turntable && view != ZS_VIEW_ORBIT && view != ZS_VIEW_CAMERA)
        return cli_fail(cli, "--turntable needs a perspective view");
    return ZS_OK;
}

zs_status cli_animate(cli_state *cli, cli_animation animation, cli_picture *picture)
{
    const zs_render_options *options = &picture->options;
    CLI_TRY(settle(cli, &animation, options->camera.view));
    int format;
    CLI_TRY(cli_choose_format(cli, CLI_VIDEO_EXTENSIONS "|png|npy", &format));
    if (!cli_extension(cli->output_path))
        return cli_fail(cli, "%s: an animation needs an extension, such as .mp4 or .png", cli->output_path);
    film job = {.cli = cli, .animation = animation, .picture = picture};
    picture->floats = format == FORMAT_NPY;
    if (format >= FORMAT_PNG) {
        job.pattern = cli->output_path;
        cli_report(cli, "output", cli_json_text(job.pattern));
        return shoot(&job);
    }
    job.video = (cli_video){.format = (cli_video_format)format,
                            .width = options->width,
                            .height = options->height,
                            .fps = animation.fps,
                            .transparent = options->transparent};
    CLI_TRY(cli_begin_file(cli, cli->output_path, &cli->output, &cli->error));
    CLI_TRY(cli_video_start(cli, &job.video));
    return cli_video_finish(cli, &job.video, shoot(&job));
}
