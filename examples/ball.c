// Compiles a field, changes a uniform, asks for values, gradients and bounds, and writes a picture.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zeroset/zeroset.h>

static const char source[] = "uniform float radius = 1.;\n"
                             "float map(vec3 p) { return length(p) - radius; }\n";

static zs_status save_picture(const zs_field *field, const char *path, zs_error *error)
{
    enum { WIDTH = 320, HEIGHT = 240 };
    static uint8_t rgba[4 * WIDTH * HEIGHT];
    zs_render_options options = zs_render_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;

    zs_output *output = NULL;
    zs_status status = zs_output_open(path, &output, error);
    if (status == ZS_OK)
        status = zs_render(field, &options, rgba, NULL, error);
    if (status == ZS_OK)
        status = zs_png_write(output, rgba, WIDTH, HEIGHT, error);
    if (status == ZS_OK)
        return zs_output_commit(output, error);
    zs_output_discard(output);
    return status;
}

int main(void)
{
    zs_error error;
    zs_context *context = NULL;
    zs_field *field = NULL;
    float at[4];
    zs_range range;

    zs_status status = zs_context_create(NULL, &context, &error);
    if (status == ZS_OK)
        status = zs_field_compile(context, "ball.glsl", source, strlen(source), NULL, &field, &error);
    if (status == ZS_OK)
        status = zs_field_set_uniform(field, "radius", (double[]){2}, 1, &error);
    if (status == ZS_OK)
        status = zs_field_gradients(field, (float[]){3, 4, 0}, 1, at, &error);
    if (status == ZS_OK)
        status = zs_field_ranges(field, &(zs_box){{3, 0, 0}, {4, 1, 1}}, 1, &range, &error);
    if (status == ZS_OK)
        status = save_picture(field, "ball.png", &error);
    zs_field_destroy(field);
    zs_context_destroy(context);

    if (status != ZS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    printf("At (3, 4, 0) the value is %g and the gradient is (%g, %g, %g).\n", at[0], at[1], at[2], at[3]);
    printf("In the box, values lie between %g and %g.\n", range.min, range.max);
    return fabsf(at[0] - 3) < 1e-6f && range.min > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
