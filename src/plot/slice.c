// One program gives everything that a sample needs, and is pruned to each tile.
#include "base/error.h"
#include "field/region.h"
#include "graph/path.h"
#include "graph/transform.h"
#include "plot/figure.h"

enum { TILE = 64, ROWS_AT_ONCE = 16, MAX_OUTPUTS = 3 };

zs_status zs_plot_compile(const zs_field *field, zs_graph *graph, const zs_ref *outputs, size_t count,
                          zs_program **program, zs_error *error)
{
    zs_function *function = NULL;
    zs_status status =
        graph ? zs_graph_finish(graph, outputs, count, &function, error) : zs_fail_memory(error);
    zs_graph_destroy(graph);
    return status == ZS_OK ? zs_program_create(function, field->source, program, error) : status;
}

// start + a * a_weight + b * b_weight
static zs_ref combine(zs_graph *graph, zs_ref start, zs_ref a, double a_weight, zs_ref b, double b_weight)
{
    if (a_weight != 0)
        start = ZS_OP3(graph, FMA, a, zs_graph_float(graph, (float)a_weight), start);
    return b_weight == 0 ? start : ZS_OP3(graph, FMA, b, zs_graph_float(graph, (float)b_weight), start);
}

static zs_ref slope_along(zs_graph *graph, const zs_ref gradient[3], zs_vec3 step)
{
    zs_ref slope = combine(graph, zs_graph_float(graph, 0), gradient[0], step.x, gradient[1], step.y);
    return combine(graph, slope, gradient[2], step.z, 0, 0);
}

// From a sample's column and row to its value, its slope and any extra. Returns how many those are.
static size_t build_sampler(const zs_figure *figure, zs_graph *graph, zs_ref outputs[MAX_OUTPUTS])
{
    const zs_slice *slice = &figure->slice;
    const zs_function *function = zs_program_function(figure->field->value.program);
    zs_ref column = zs_graph_input(graph, 0), row = zs_graph_input(graph, 1), point[3], results[4];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = combine(graph, zs_graph_float(graph, (float)slice->first.at[axis]), column,
                              slice->across.at[axis], row, slice->down.at[axis]);
    zs_graph_call_gradient(graph, function, point, results);
    zs_ref across = slope_along(graph, results + 1, slice->across),
           down = slope_along(graph, results + 1, slice->down);
    outputs[0] = results[0];
    outputs[1] = ZS_OP1(graph, SQRT, ZS_OP2(graph, SQUARE_ADD, across, ZS_OP1(graph, SQUARE, down)));
    if (figure->options->mode == ZS_PLOT_REGIONS) {
        outputs[2] = zs_graph_call_path(graph, function, point);
    } else if (figure->options->against) {
        zs_graph_call(graph, zs_program_function(figure->options->against->value.program), point,
                      &outputs[2]);
        outputs[2] = ZS_OP2(graph, SUB, outputs[0], outputs[2]);
    } else {
        return 2;
    }
    return 3;
}

static uint64_t enter_all(void *user, int thread, const zs_block *block)
{
    (void)user, (void)thread;
    return block->present;
}

static zs_status sample_tile(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    (void)thread;
    const zs_slice *slice = user;
    float *const targets[MAX_OUTPUTS] = {slice->values, slice->slopes, slice->extras};
    float columns[TILE * ROWS_AT_ONCE], rows[TILE * ROWS_AT_ONCE], results[MAX_OUTPUTS][TILE * ROWS_AT_ONCE];
    int left = cell.origin[0], width = ZS_MIN(TILE, slice->width - left),
        bottom = ZS_MIN(cell.origin[1] + TILE, slice->height);
    for (int top = cell.origin[1]; top < bottom; top += ROWS_AT_ONCE) {
        int height = ZS_MIN(ROWS_AT_ONCE, bottom - top);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                columns[y * width + x] = (float)(left + x);
                rows[y * width + x] = (float)(top + y);
            }
        }
        ZS_TRY(zs_program_run(program, worker, (const float *[]){columns, rows, rows},
                              (float *[]){results[0], results[1], results[2]}, (size_t)width * (size_t)height,
                              error));
        for (uint32_t output = 0; output < zs_program_function(program)->output_count; output++)
            for (int y = 0; y < height; y++)
                memcpy(targets[output] + zs_slice_index(slice, left, top + y), &results[output][y * width],
                       (size_t)width * sizeof(float));
    }
    return ZS_OK;
}

void zs_slice_free(zs_slice *slice)
{
    free(slice->values);
    *slice = (zs_slice){0};
}

zs_status zs_figure_sample(zs_figure *figure, int fineness, int shrink, zs_error *error)
{
    zs_slice *slice = &figure->slice;
    zs_slice_free(slice);
    const float *window = figure->report->window;
    const zs_rect *frame = &figure->frame;
    *slice = (zs_slice){.width = (frame->width * fineness + shrink - 1) / shrink,
                        .height = (frame->height * fineness + shrink - 1) / shrink,
                        .fineness = fineness,
                        .shrink = shrink};
    double across = ((double)window[2] - window[0]) / (frame->width * zs_slice_density(slice)),
           down = ((double)window[1] - window[3]) / (frame->height * zs_slice_density(slice));
    slice->first = zs_basis_point(&figure->basis, window[0] + across / 2, window[3] + down / 2);
    slice->across = zs_vec3_scale(figure->basis.right, across);
    slice->down = zs_vec3_scale(figure->basis.up, down);

    size_t count = zs_slice_index(slice, 0, slice->height);
    bool has_extras = figure->options->mode != ZS_PLOT_VALUE;
    slice->values = zs_allocate_aligned(count, (has_extras ? 3 : 2) * sizeof(float));
    if (!slice->values)
        return zs_fail_memory(error);
    slice->slopes = slice->values + count;
    slice->extras = has_extras ? slice->slopes + count : NULL;

    zs_walk walk = {
        .lattice = {.step = {1, 1, 1}, .size = {slice->width, slice->height, 0}},
        .keep = ZS_KEEP_VALUE,
        .leaf_size = TILE,
        .stage = "plotting",
        .user = slice,
        .choose = enter_all,
        .leaf = sample_tile,
    };
    zs_graph *graph = zs_graph_create();
    zs_ref outputs[MAX_OUTPUTS];
    ZS_TRY(zs_plot_compile(figure->field, graph, outputs, graph ? build_sampler(figure, graph, outputs) : 0,
                           &walk.program, error));
    zs_status status = zs_region_walk(figure->field->context, &walk, error);
    zs_program_release(walk.program);
    return status;
}
