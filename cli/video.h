// Video, by piping frames to ffmpeg.
#ifndef ZS_CLI_VIDEO_H
#define ZS_CLI_VIDEO_H

#include "cli.h"

#include <sys/types.h>

#define CLI_VIDEO_EXTENSIONS "mp4|webm|gif"

typedef enum cli_video_format {
    CLI_VIDEO_MP4,
    CLI_VIDEO_WEBM,
    CLI_VIDEO_GIF,
    CLI_VIDEO_FORMATS
} cli_video_format;

typedef struct cli_video {
    cli_video_format format;
    int width, height;
    double fps;
    bool transparent;
    pid_t encoder;
    FILE *pipe; // NULL until it starts
} cli_video;

// ffmpeg writes into `cli->output`, so the video too appears whole or not at all.
zs_status cli_video_start(cli_state *cli, cli_video *video);

zs_status cli_video_add(cli_state *cli, cli_video *video, const uint8_t *rgba);

// Waits for the encoder, or stops it if `status` is a failure. Returns the first failure.
zs_status cli_video_finish(cli_state *cli, cli_video *video, zs_status status);

#endif
