// What every command shares: its words, its messages, and an output that survives bad input.
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char ball[] =
    "uniform float r = 1.;\nuniform vec3 at;\nuniform bool hollow;\n"
    "float map(vec3 p) { float d = length(p - at) - r - iTime; return hollow ? abs(d) : d; }\n";

static int enter(void **state)
{
    int failed = scratch_enter(state);
    write_text("ball.glsl", ball);
    write_text("kept.png", "earlier work");
    return failed;
}

static void expect_kept(size_t files)
{
    assert_file_holds("kept.png", "earlier work");
    assert_int_equal(count_files("."), files);
}

#define expect_refusal(part, ...) assert_contains(expect_zeroset(2, __VA_ARGS__)->err, part)

static void helps(void **state)
{
    (void)state;
    assert_contains(expect_zeroset(0, "--help")->out, "zeroset render prism.glsl");
    assert_contains(expect_zeroset(0, "help", "eval")->out, "--points FILE");
    assert_contains(expect_zeroset(0, "render", "-h")->out, "-e, --expr EXPR");
    assert_contains(expect_zeroset(0, "--version")->out, zs_version());
    assert_contains(expect_zeroset(2, NULL)->err, "Usage");
}

static void suggests_what_was_meant(void **state)
{
    (void)state;
    expect_refusal("did you mean render?", "rendre");
    expect_refusal("see zeroset --help", "frobnicate");
    expect_refusal("a command comes before 'ball.glsl'", "ball.glsl");
    expect_refusal("no option --colour; did you mean --color?", "render", "ball.glsl", "--colour=red");
    expect_refusal("did you mean --size?", "render", "--szie", "8x8");
    expect_refusal("no option -size; did you mean --size?", "render", "-size", "8x8");
    expect_refusal("no option -error; did you mean --error?", "plot", "ball.glsl", "-error");
    expect_refusal("no option -hollow; did you mean --hollow?", "mesh", "ball.glsl", "-hollow", "2mm");
    expect_refusal("see zeroset render --help", "render", "--frobnicate");
    expect_refusal("shapes has no option --level", "shapes", "--level", "1");
}

static void refuses_bad_options(void **state)
{
    (void)state;
    const char *cases[][3] = {
        {"--size", "10x", "--size takes a width and a height"},
        {"--size", "99999999999x1", "--size takes"},
        {"--size", "30000x30000", "30000x30000"},
        {"--size", "1x2x3", "--size takes"},
        {"--frames", "-9223372036854775808", "--frames takes"},
        {"--size", NULL, "--size takes WxH"},
        {"--json=yes", NULL, "--json takes no value"},
        {"--mode", "fancy", "lit|depth"},
        {"--time", "nan", "--time takes a number"},
        {"--threads", "2.5", "a whole number"},
        {"--threads", "-1", "threads"},
        {"--bounds", "1,2,3", "X0,Y0,Z0,X1,Y1,Z1"},
        {"--bounds", "1,1,1,-1,-1,-1", "lower corner"},
        {"--set", "r", "--set takes a name and numbers"},
        {"--set", "radius=1", "radius"},
        {"--set", "at=1,2", "at"},
        {"--target", "1,2,3", "needs --eye"},
        {"--eye=1,2,3", "--yaw=3", "does not go with --eye"},
        {"--mode=depth", "--samples=4", "is for --mode lit"},
        {"--fps", "9", "needs --frames"},
        {"--view=top", "--yaw=3", "perspective"},
        {"other.glsl", NULL, "one FILE"},
        {"-o", "kept.jpg", "png|npy"},
        {"-o", "missing/a.png", "missing/a.png: cannot write: No such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(cases[i][2], "render", "ball.glsl", "-o", "kept.png", cases[i][0], cases[i][1]);
    expect_refusal("--name is for C", "export", "ball.glsl", "--name", "a", "-o", "toy.glsl");
    expect_refusal("at most 50", "render", "ball.glsl", "--frames", "2", "--fps", "60", "-o", "a.gif");
    expect_refusal("needs a FILE or -e", "render");
    const json_t *report = expect_zeroset(2, "render", "--frobnicate", "--json")->json;
    assert_contains(json_string_value(json_object_get(report, "error")), "--frobnicate");
    expect_refusal("zeroset: --frames takes", "render", "ball.glsl", "--frames", "5:2");
    expect_refusal("would replace the input", "render", "kept.png", "-o", "./kept.png");
    expect_kept(2);
}

static void replaces_no_input(void **state)
{
    (void)state;
    const char *refusal = "would replace the input";
    write_text("scene.glsl", "#include \"ball.glsl\"\n");
    write_text("frame0.png", "earlier work");
    expect_refusal(refusal, "export", "scene.glsl", "-o", "ball.glsl");
    expect_refusal(refusal, "render", "ball.glsl", "--channel2", "kept.png", "-o", "kept.png");
    expect_refusal(refusal, "render", "ball.glsl", "--channel0", "frame0.png", "--frames", "2", "--size", "8",
                   "-o", "frame%d.png");
    expect_zeroset(0, "render", "ball.glsl", "--size", "8", "-o", "tiles.png");
    expect_refusal(refusal, "render", TEST_SOURCE_DIR "/tests/passes/scenes/mipmaps.json", "--media", ".",
                   "--size", "8", "-o", "tiles.png");
    assert_int_equal(link("tiles.png", "tiles0.png"), 0);
    expect_refusal(refusal, "render", TEST_SOURCE_DIR "/tests/passes/scenes/mipmaps.json", "--media", ".",
                   "--size", "8", "--frames", "1", "-o", "tiles%d.png");
    assert_int_equal(symlink("ball.glsl", "grid.npy.json"), 0);
    expect_refusal(refusal, "bake", "scene.glsl", "--size", "2", "-o", "grid.npy");
    assert_file_holds("ball.glsl", ball);
    expect_kept(7);
}

static void a_strangers_text_cannot_drive_the_terminal(void **state)
{
    (void)state;
    write_text("scene.glsl", "#error a\033[2Jb\n");
    expect_refusal("scene.glsl:1: #error a [2Jb", "eval", "scene.glsl", "--at", "0,0,0");
    write_text("points.csv", "1,2,3\n4,\xc2\x9b"
                             "2J\u00b0,6\n");
    expect_refusal("' 2J\u00b0' is not a number", "eval", "ball.glsl", "--points", "points.csv");
    assert_contains(expect_zeroset(0, "export", "ball.glsl", "-o", "a\033.hpp")->err, "Wrote a .hpp");
}

static void a_users_text_stays_text(void **state)
{
    (void)state;
    static const char name[] = "\"}<a>&\\\n\xff.glsl", disc[] = "length(p.xy) - 1.",
                      odd_disc[] = "length(p.xy) - 1. /* \"</svg>]]>&\n#error \\\n */";
    const json_t *report = expect_zeroset(2, "eval", name, "--at", "1,2,3", "--json")->json;
    assert_contains(json_string_value(json_object_get(report, "error")), "\"}<a>&\\\n?.glsl");

    write_text(name, "");
    static const char *const paths[][2] = {{"a.svg", "b.svg"}, {"a.3mf", "b.3mf"}};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        expect_zeroset(0, "mesh", "-e", disc, "--tolerance", ".1", "-o", paths[i][0]);
        expect_zeroset(0, "mesh", name, "-e", odd_disc, "--tolerance", ".1", "-o", paths[i][1]);
        assert_true(same_file(paths[i][0], paths[i][1]));
    }
    expect_zeroset(0, "export", name, "-e", odd_disc, "-o", "toy.glsl");
    assert_string_equal(expect_zeroset(0, "eval", "toy.glsl", "-e", "p.x", "--at", "1,2,3")->out, "1\n");
}

static void tells_far_bounds_apart(void **state)
{
    (void)state;
    assert_contains(expect_zeroset(0, "render", "ball.glsl", "--set", "at=1e5,0,0", "--size", "8")->err,
                    ",100001.");
}

static void refuses_bad_sources(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"float map(vec3 p)\n{\n    return lenght(p);\n}", "scene.glsl:3: "},
        {"", "scene.glsl"},
        {"float ring(vec3 p, float r) { return length(p) - r; }", "-e 'ring("},
        {"float map(vec3 p) { return length(p) + 1.; }", "surface"},
        {"float map(vec3 p) {\nfor (;;) p.x += 1.;\nreturn p.x; }", "scene.glsl:2: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("scene.glsl", cases[i][0]);
        expect_refusal(cases[i][1], "render", "scene.glsl", "-o", "kept.png");
    }
    const run_result *result = expect_zeroset(2, "render", "missing.glsl", "--json");
    assert_contains(json_string_value(json_object_get(result->json, "error")), "missing.glsl: cannot read");
    expect_kept(3);
}

static void refuses_a_gpu_that_is_not_there(void **state)
{
    (void)state;
    const run_result *result =
        run_program(NULL, WORDS("env", "VK_ICD_FILENAMES=none", "VK_DRIVER_FILES=none", zeroset_command,
                                "render", "ball.glsl", "--device", "gpu", "-o", "kept.png"));
    assert_int_equal(result->status, 2);
    assert_contains(result->err, "Vulkan");
    expect_kept(2);
}

static void applies_the_shared_options(void **state)
{
    (void)state;
    assert_string_equal(expect_zeroset(0, "eval", "ball.glsl", "--at", "0,0,0", "--set", "r=4", "--set",
                                       "at=0, 1,0", "--set", "hollow=true", "--time", "2", "--level", "-.5")
                            ->out,
                        "5.5\n");
    assert_int_equal(mkdir("parts", 0777), 0);
    write_text("parts/two.glsl", "const float two = 2.;\n");
    write_text("scene.glsl", "#include \"two.glsl\"\n");
    assert_string_equal(
        expect_zeroset(0, "eval", "-I", "parts", "-e", "two * p.x", "--at", "-3,0", "--", "scene.glsl")->out,
        "-6\n");
}

// Which thread takes which part is a matter of chance, so it tries several times.
static void threads_change_no_mesh(void **state)
{
    (void)state;
    const char *prism = TEST_SOURCE_DIR "/examples/prism.glsl";
    expect_zeroset(0, "mesh", prism, "--threads", "1", "-o", "one.stl");
    for (char threads[] = "2"; threads[0] <= '7'; threads[0]++) {
        expect_zeroset(0, "mesh", prism, "--threads", threads, "-o", "more.stl");
        assert_true(same_file("one.stl", "more.stl"));
    }
}

static void an_interrupt_leaves_nothing(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("points", 0600), 0);
    pid_t process = start_program(
        NULL, WORDS(zeroset_command, "eval", "ball.glsl", "--points", "points", "-o", "values.npy"));
    int points = open("points", O_WRONLY); // returns once the output is open too
    assert_int_equal(write(points, "1,2,3\n", 6), 6);
    kill(process, SIGINT);
    close(points);
    assert_int_equal(finish_program(process)->status, 128 + SIGINT);
    expect_kept(3);
}

#define test(name) cmocka_unit_test_setup_teardown(name, enter, scratch_leave)

int main(void)
{
    signal(SIGINT, SIG_DFL); // a background job inherits it ignored
    const struct CMUnitTest tests[] = {
        test(helps),
        test(suggests_what_was_meant),
        test(refuses_bad_options),
        test(replaces_no_input),
        test(a_strangers_text_cannot_drive_the_terminal),
        test(a_users_text_stays_text),
        test(tells_far_bounds_apart),
        test(refuses_bad_sources),
        test(refuses_a_gpu_that_is_not_there),
        test(applies_the_shared_options),
        test(threads_change_no_mesh),
        test(an_interrupt_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
