// The field over a plane's samples. It is pruned to each tile before it is differentiated, since derivatives
// do not prune.
#include "base/error.h"
#include "field/region.h"
#include "graph/path.h"
#include "graph/transform.h"
#include "plot/figure.h"

enum { TILE = 32, ROWS_AT_ONCE = 32, MAX_OUTPUTS = 4 };

// start + a * a_weight + b * b_weight
static zs_ref combine(zs_graph *graph, zs_ref start, zs_ref a, double a_weight, zs_ref b, double b_weight)
{
    if (a_weight != 0)
        start = ZS_OP3(graph, FMA, a, zs_graph_float(graph, (float)a_weight), start);
    return b_weight == 0 ? start : ZS_OP3(graph, FMA, b, zs_graph_float(graph, (float)b_weight), start);
}

// From a sample's column and row to its value, or its extra.
static zs_ref build_sampler(const zs_figure *figure, zs_graph *graph, bool extra)
{
    const zs_slice *slice = &figure->slice;
    const zs_function *function = zs_program_function(figure->field->value.program);
    zs_ref column = zs_graph_input(graph, 0), row = zs_graph_input(graph, 1), point[3], value, other;
    for (int axis = 0; axis < 3; axis++)
        point[axis] = combine(graph, zs_graph_float(graph, (float)slice->first.at[axis]), column,
                              slice->across.at[axis], row, slice->down.at[axis]);
    if (extra && figure->options->mode == ZS_PLOT_REGIONS)
        return zs_graph_call_path(graph, function, point);
    zs_graph_call(graph, function, point, &value);
    if (!extra)
        return value;
    zs_graph_call(graph, zs_program_function(figure->options->against->value.program), point, &other);
    return ZS_OP2(graph, SUB, value, other);
}

typedef struct sampling {
    const zs_slice *slice;
    bool extra;
} sampling;

static uint64_t enter_all(void *user, int thread, const zs_block *block)
{
    (void)user, (void)thread;
    return block->present;
}

static zs_status sample_tile(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    (void)thread;
    const zs_slice *slice = ((const sampling *)user)->slice;
    const bool extra = ((const sampling *)user)->extra;
    float *const targets[] = {extra ? slice->extras : slice->values, slice->slopes};
    if (!extra)
        ZS_TRY(zs_program_gradient(program, &program, error));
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
                              (float *[]){results[0], results[1], results[2], results[3]},
                              (size_t)width * (size_t)height, error));
        for (int i = 0; i < width * height && !extra; i++)
            results[1][i] = sqrtf(results[1][i] * results[1][i] + results[2][i] * results[2][i]);
        for (int output = 0; output < (extra ? 1 : 2); output++)
            for (int y = 0; y < height; y++)
                memcpy(targets[output] + zs_slice_index(slice, left, top + y), &results[output][y * width],
                       (size_t)width * sizeof(float));
    }
    return ZS_OK;
}

static zs_status sample_all(const zs_figure *figure, bool extra, zs_error *error)
{
    zs_walk walk = {
        .lattice = {.step = {1, 1, 1}, .size = {figure->slice.width, figure->slice.height, 0}},
        .keep = ZS_KEEP_VALUE,
        .leaf_size = TILE,
        .stage = "plotting",
        .user = &(sampling){&figure->slice, extra},
        .choose = enter_all,
        .leaf = sample_tile,
    };
    zs_graph *graph = zs_graph_create();
    zs_ref output = graph ? build_sampler(figure, graph, extra) : 0;
    ZS_TRY(zs_program_from_graph(graph, &output, 1, figure->field->source, &walk.program, error));
    zs_status status = zs_region_walk(figure->field->context, &walk, error);
    zs_program_release(walk.program);
    return status;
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

    ZS_TRY(sample_all(figure, false, error));
    return figure->options->mode == ZS_PLOT_REGIONS || (has_extras && figure->options->against)
               ? sample_all(figure, true, error)
               : ZS_OK;
}
