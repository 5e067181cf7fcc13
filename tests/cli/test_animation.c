#include "support/support.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

static const char wanderer[] = "#include \"size.glsl\"\n"
                               "float map(vec3 p) { return length(p - vec3(sin(iTime), 0, 0)) - size; }\n";

// Buffer A counts the frames, and the picture shows that count, iFrame and iTime.
static const char counter[] =
    "{\"renderpass\": ["
    "{\"type\": \"buffer\", \"name\": \"Buffer A\", \"outputs\": [{\"id\": \"4dXGR8\"}],"
    " \"inputs\": [{\"id\": \"4dXGR8\", \"type\": \"buffer\", \"channel\": 0}], \"code\":"
    " \"void mainImage(out vec4 c, vec2 at) { c = texelFetch(iChannel0, ivec2(at), 0) + 1.; }\"},"
    "{\"type\": \"image\", \"name\": \"Image\","
    " \"inputs\": [{\"id\": \"4dXGR8\", \"type\": \"buffer\", \"channel\": 0}], \"code\":"
    " \"void mainImage(out vec4 c, vec2 at) { c = vec4(texelFetch(iChannel0, ivec2(at), 0).x, iFrame, iTime, "
    "1); }\"}]}";

static int enter(void **state)
{
    int failed = scratch_enter(state);
    write_text("scene.glsl", wanderer);
    write_text("size.glsl", "const float size = .5;\n");
    return failed;
}

#define kept_by(...)                                                                                         \
    json_integer_value(json_object_get(expect_zeroset(0, "render", "--json", __VA_ARGS__)->json, "kept"))

static void frames_follow_the_clock(void **state)
{
    (void)state;
    expect_zeroset(0, "render", "-e",
                   "p.z - iTime / 8. - float(iFrame) / 16. - iTimeDelta / 4. + iResolution.x / 3.",
                   "--bounds", "-1,-1,-1,1,1,1", "--view", "front", "--mode", "depth", "--size", "3x1",
                   "--frames", "9:10", "--fps", "4", "--time", "1", "-o", "50%-%d.npy");
    float *depth = read_npy("50%-10.npy", "(1, 3)");
    assert_near(depth[1], 3.5 / 8 + 10. / 16 + 1. / 16 - 1, 0.005);
    free(depth);
    assert_int_equal(count_files("."), 4);
}

static void a_turntable_goes_round(void **state)
{
    (void)state;
    expect_zeroset(0, "render", "-e", "length(p) - 1.", "--mode", "normals", "--size", "1", "--turntable",
                   "--frames", "4", "--yaw", "0", "--pitch", "0", "-o", "orbit.npy");
    expect_zeroset(0, "render", "-e", "length(p) - 1.", "--mode", "normals", "--size", "1", "--turntable",
                   "--turn", "4", "--eye", "0,0,5", "-o", "free.npy");
    for (int i = 0; i < 8; i++) {
        char path[32];
        snprintf(path, sizeof path, "%s-%04d.npy", i < 4 ? "orbit" : "free", i % 4);
        float *normal = read_npy(path, "(1, 1, 3)");
        assert_near(normal[0], sin(i * M_PI / 2), 0.01);
        assert_near(normal[2], cos(i * M_PI / 2), 0.01);
        free(normal);
    }
}

static void a_solid_that_leaves_the_framing_is_not_cut(void **state)
{
    (void)state;
    const char *views[] = {"--view=front", "--pitch=0"};
    for (int i = 0; i < 2; i++) {
        expect_zeroset(0, "render", "-e", "length(p + vec3(0, 0, max(iTime - 10., 0.))) - 1.", "--mode",
                       "normals", "--size", "1", "--fps", "1", "--frames", "15:15", "-o", "far.npy", views[i],
                       i ? "--yaw=0" : NULL);
        float *normal = read_npy("far-0015.npy", "(1, 1, 3)");
        assert_near(normal[2], 1, 0.01);
        free(normal);
    }
}

static void parallel_ranges_make_the_same_files(void **state)
{
    (void)state;
    expect_zeroset(0, "render", "scene.glsl", "--size", "48x27", "--fps", "2", "--turntable", "--frames",
                   "0:3", "-o", "whole.png");
    const run_result *farm =
        run_program(NULL, WORDS("parallel", "--quote", zeroset_command, "render", "scene.glsl", "--size",
                                "48x27", "--fps", "2", "--turntable", "--threads", "1", "--frames", "{}",
                                "-o", "split.png", ":::", "0:0", "1:2", "2:3"));
    assert_int_equal(farm->status, 0);
    assert_true(same_file("whole-0000.png", "split-0000.png") &&
                same_file("whole-0003.png", "split-0003.png"));
    assert_true(same_file("whole-0002.png", "split-0002.png") &&
                !same_file("whole-0002.png", "whole-0001.png"));
}

static void an_interrupted_sequence_resumes(void **state)
{
    (void)state;
    assert_int_equal(mkdir("frames", 0777), 0);
    int watch = inotify_init1(IN_CLOEXEC);
    assert_true(inotify_add_watch(watch, "frames", IN_MOVED_TO) >= 0);
    pid_t process = start_program(NULL, WORDS(zeroset_command, "render", "scene.glsl", "--size", "96",
                                              "--frames", "1000", "-o", "frames/%d.png"));
    char event[4096];
    assert_true(read(watch, event, sizeof event) > 0);
    kill(process, SIGTERM);
    assert_int_equal(finish_program(process)->status, 128 + SIGTERM);
    close(watch);

    size_t done = count_files("frames");
    char count[24];
    snprintf(count, sizeof count, "%zu", done + 1);
    assert_int_equal(kept_by("scene.glsl", "--size", "96", "--frames", count, "-o", "frames/%d.png"), done);
    assert_int_equal(count_files("frames"), done + 1);
}

static void stale_frames_are_drawn_again(void **state)
{
    (void)state;
    assert_int_equal(kept_by("scene.glsl", "--size", "8", "--frames", "3", "-o", "a.png"), 0);
    assert_int_equal(truncate("a-0001.png", 200) | rename("a-0000.png", "a-0002.png"), 0);
    assert_int_equal(kept_by("scene.glsl", "--size", "8", "--frames", "3", "-o", "a.png"), 0);
    assert_int_equal(kept_by("scene.glsl", "--size", "8", "--frames", "3", "-o", "a.png"), 3);
    write_text("size.glsl", "const float size = .6;\n");
    assert_int_equal(kept_by("scene.glsl", "--size", "8", "--frames", "3", "-o", "a.png"), 0);
    assert_int_equal(kept_by("scene.glsl", "--size", "8", "--frames", "3", "-o", "a.png", "--zoom", "2"), 0);

    write_text("textured.glsl", "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at); }");
    assert_int_equal(
        kept_by("textured.glsl", "--channel0", "a-0000.png", "--size", "8", "--frames", "1", "-o", "b.png"),
        0);
    assert_int_equal(
        kept_by("textured.glsl", "--channel0", "a-0000.png", "--size", "8", "--frames", "1", "-o", "b.png"),
        1);
    assert_int_equal(
        kept_by("textured.glsl", "--channel0", "a-0002.png", "--size", "8", "--frames", "1", "-o", "b.png"),
        0);
}

static void feedback_replays_from_the_start(void **state)
{
    (void)state;
    write_text("counter.json", counter);
    expect_zeroset(0, "render", "counter.json", "--size", "1", "--frames", "5:6", "--fps", "4", "-o",
                   "count.npy");
    float *pixel = read_npy("count-0006.npy", "(1, 1, 4)");
    assert_memory_equal(pixel, ((float[]){7, 6, 1.5f}), 3 * sizeof(float));
    free(pixel);
}

static void ffmpeg_makes_videos(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"a; b.mp4", "h264,34,20,3\n"}, {"-.webm", "vp9,34,20,3\n"}, {"pipe:0.GIF", "gif,33,20,3\n"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_zeroset(0, "render", "scene.glsl", "--size", "33x20", "--frames", "3", "-o", cases[i][0]);
        assert_int_equal(rename(cases[i][0], "video"), 0);
        const run_result *probe = run_program(NULL, WORDS("ffprobe", "-count_frames", "-show_entries",
                                                          "stream=codec_name,width,height,nb_read_frames",
                                                          "-of", "csv=p=0", "video"));
        assert_string_equal(probe->out, cases[i][1]);
    }
}

static void failures_keep_the_old_video(void **state)
{
    (void)state;
    write_text("kept.mp4", "earlier work");
    const char *cases[][2] = {
        {"--frames=5:2", "first and a last"},
        {"--frames=0", "number of frames"},
        {"--fps=0", "--fps"},
        {"--turn=9", "--turntable"},
        {"--transparent", "no transparency"},
        {"--expr=nothing", "nothing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(
            expect_zeroset(2, "render", "scene.glsl", "--frames", "2", "-o", "kept.mp4", cases[i][0])->err,
            cases[i][1]);
    const char *messages[] = {"cannot run ffmpeg", "could not write the video"};
    for (int i = 0; i < 2; i++) {
        const run_result *result =
            run_program(NULL, WORDS("env", "PATH=.", zeroset_command, "render", "scene.glsl", "--size", "256",
                                    "--frames", "2", "-o", "kept.mp4"));
        assert_int_equal(result->status, 2);
        assert_contains(result->err, messages[i]);
        write_text("ffmpeg", "#!/bin/sh\necho partial\nexit 1\n");
        assert_int_equal(chmod("ffmpeg", 0755), 0);
    }
    assert_file_holds("kept.mp4", "earlier work");
    assert_int_equal(count_files("."), 4);
}

#define test(name) cmocka_unit_test_setup_teardown(name, enter, scratch_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test(frames_follow_the_clock),
        test(a_turntable_goes_round),
        test(a_solid_that_leaves_the_framing_is_not_cut),
        test(parallel_ranges_make_the_same_files),
        test(an_interrupted_sequence_resumes),
        test(stale_frames_are_drawn_again),
        test(feedback_replays_from_the_start),
        test(ffmpeg_makes_videos),
        test(failures_keep_the_old_video),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
