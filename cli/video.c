#include "video.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 48, FASTEST_GIF = 50 };

// Players expect even sides and BT.709.
#define PLAYABLE                                                                                             \
    "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 "   \
    "-color_trc iec61966-2-1"

static const char *const encodings[CLI_VIDEO_FORMATS] = {
    [CLI_VIDEO_MP4] = PLAYABLE " -crf 18 -movflags +faststart -f mp4",
    [CLI_VIDEO_WEBM] = PLAYABLE " -crf 24 -b:v 0 -row-mt 1 -cpu-used 4 -f webm",
    [CLI_VIDEO_GIF] = "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4 -f gif",
};

// No text of the user's is among the words, and ffmpeg knows the file only as its standard output.
static int spawn_encoder(cli_video *video, int input, int output)
{
    const char *pixels = video->format == CLI_VIDEO_GIF ? "pal8"
                         : video->transparent           ? "yuva420p"
                                                        : "yuv420p";
    char line[512], *words[MAX_WORDS] = {0}, *rest = line;
    snprintf(
        line, sizeof line,
        "ffmpeg -nostdin -loglevel error -f rawvideo -pix_fmt rgba -s %dx%d -framerate %.9g -i pipe:0 %s "
        "-pix_fmt %s -fflags +bitexact -y /dev/stdout",
        video->width, video->height, video->fps, encodings[video->format], pixels);
    for (int i = 0; i < MAX_WORDS - 1; i++)
        words[i] = strsep(&rest, " ");
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawnp(&video->encoder, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

zs_status cli_video_start(cli_state *cli, cli_video *video)
{
    if (video->transparent && video->format == CLI_VIDEO_MP4)
        return cli_fail(cli, "MP4 has no transparency; write WebM, GIF or numbered PNGs");
    // A GIF counts hundredths of a second, and browsers take a delay of 1 as 10.
    if (video->format == CLI_VIDEO_GIF && video->fps > FASTEST_GIF)
        return cli_fail(cli, "a GIF plays at most %d frames a second; lower --fps, or write WebM",
                        FASTEST_GIF);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cli_fail(cli, "cannot run ffmpeg: %s", strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    FILE *stream = fdopen(ends[1], "wb");
    int failure = stream ? spawn_encoder(video, ends[0], fileno(zs_output_stream(cli->output))) : ENOMEM;
    close(ends[0]);
    if (!failure) {
        video->pipe = stream;
        return ZS_OK;
    }
    (void)(stream ? fclose(stream) : close(ends[1]));
    return cli_fail(cli, "cannot run ffmpeg: %s; install it, or write numbered PNGs with -o frame-%%04d.png",
                    strerror(failure));
}

static zs_status fail_encoder(cli_state *cli)
{
    return cli_fail(cli, "%s: ffmpeg could not write the video", cli->output_path);
}

zs_status cli_video_add(cli_state *cli, cli_video *video, const uint8_t *rgba)
{
    return fwrite(rgba, 4 * (size_t)video->width * (size_t)video->height, 1, video->pipe) == 1
               ? ZS_OK
               : fail_encoder(cli);
}

zs_status cli_video_finish(cli_state *cli, cli_video *video, zs_status status)
{
    if (!video->pipe)
        return status;
    if (status != ZS_OK)
        kill(video->encoder, SIGKILL);
    bool written = fclose(video->pipe) == 0;
    int outcome = -1;
    while (waitpid(video->encoder, &outcome, 0) < 0 && errno == EINTR)
        kill(video->encoder, SIGKILL);
    return status != ZS_OK || (written && outcome == 0) ? status : fail_encoder(cli);
}
