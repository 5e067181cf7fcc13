#include "faults/jobs.h"

#include <zeroset/files.h>

static const char scene[] =
    "#include \"part.glsl\"\n"
    "uniform float size = 1.;\n"
    "float lift;\n"
    "float map(vec3 p) {\n"
    "    float d = BALL(p, size) + lift + texture(iChannel0, p.xy).x, steps[3] = float[](.1, .2, iTime);\n"
    "    for (int i = 0; i < iFrame; i++) d = min(d, p.y + steps[i]);\n"
    "    while (d > 2.) { if (p.x > 1.) break; d *= .5; }\n"
    "    switch (int(p.z)) { case 1: return -d; }\n"
    "    return d;\n"
    "}\n"
    "void mainImage(out vec4 o, vec2 f) {\n"
    "    lift = .1 * iTime;\n"
    "    float t = 0.;\n"
    "    for (int i = 0; i < 99; i++) t += map(vec3(0, 0, 3) + t * normalize(vec3(f / iResolution.y, -1)));\n"
    "    o = vec4(t);\n"
    "}\n";

static const char project[] =
    "{\"renderpass\": ["
    "{\"type\": \"common\", \"code\": \"uniform float gain; float map(vec3 p) { return p.y + iTime; }\"},"
    "{\"type\": \"buffer\", \"outputs\": [{\"id\": 257}],"
    " \"inputs\": [{\"channel\": 0, \"ctype\": \"texture\", \"src\": \"/media.png\"}],"
    " \"code\": \"void mainImage(out vec4 o, vec2 f) { o = texture(iChannel0, f); while (o.x < f.x) o++; "
    "}\"},"
    "{\"type\": \"image\", \"inputs\": [{\"channel\": 0, \"ctype\": \"buffer\", \"id\": 257}],"
    " \"code\": \"void mainImage(out vec4 o, vec2 f) { o = gain * texture(iChannel0, f) + dFdx(f.x); }\"}]}";

static int write_files(void **state)
{
    int failure = scratch_enter(state);
    write_text("scene.glsl", scene);
    write_text("part.glsl", "#if 1 + 1\n#define BALL(p, r) (length(p) - r)\n#endif\n");
    write_text("scene.json", project);
    write_text("scene.vm", "x var-x\ny var-y\na sin x\nb min a y\n");
    write_text("points.csv", "x,y,z\n0,0,0\n1,0,0\n0,1,0\n0,0,1\n");
    zs_error error;
    zs_output *output = NULL;
    assert_ok(zs_output_open("media.png", &output, &error));
    assert_ok(zs_png_write(output, (uint8_t[]){10, 20, 30, 255, 90, 0, 0, 255}, 2, 1, &error));
    assert_ok(zs_output_commit(output, &error));
    return failure;
}

int run_on_jobs(CMUnitTestFunction test, bool with_vulkan)
{
    const char *only = getenv("ZEROSET_JOBS");
    int failures = 0, runs = 0;
    for (const job *work = jobs; work->name; work++) {
        const struct CMUnitTest tests[] = {{work->name, test, write_files, scratch_leave, (void *)work}};
        if ((with_vulkan || !work->on_vulkan) && (!only || strstr(only, work->name))) {
            failures += cmocka_run_group_tests(tests, NULL, NULL);
            runs++;
        }
    }
    return failures || !runs;
}

static zs_field *compile(zs_context *context, const char *text)
{
    zs_error error;
    zs_field *field = NULL;
    assert_ok(zs_field_compile(context, "trial.glsl", text, strlen(text), NULL, &field, &error));
    return field;
}

trial trial_begin(zs_context_options options)
{
    zs_error error;
    trial t = {0};
    assert_ok(zs_context_create(&options, &t.context, &error));
    t.solid = compile(t.context, "uniform float r = 1.;\n"
                                 "float map(vec3 p) { return max(length(p) - r, p.y - .4 - .1 * iTime); }");
    t.flat = compile(t.context, "float map(vec2 p) {\n"
                                "    return p.x > 1.2 ? p.x : 1.5 * max(length(p) - 1., p.y - .4);\n}");
    return t;
}

void trial_end(trial *t)
{
    zs_field_destroy(t->solid);
    zs_field_destroy(t->flat);
    zs_context_destroy(t->context);
}

uint64_t digest_of(const job *work, trial t)
{
    t.digest = 0;
    if (work->run(&t) != ZS_OK)
        fail_msg("%s: %s", work->name, t.error.message);
    return t.digest;
}
