// Counts the slice's regions, and picks the ones for the legend, their colours and a spot for each one's
// label.
#include "base/error.h"
#include "graph/path.h"
#include "plot/figure.h"

// The survey looks at about this many samples along the longer side.
enum { SURVEY_SIDE = 400, SURVEY_SLOTS = 1 << 19 };

static const zs_color palette[ZS_PLOT_MAX_REGIONS] = {
    ZS_RGB(0xf08c8c), ZS_RGB(0x86b6ee), ZS_RGB(0x8fd19a), ZS_RGB(0xfbbd73), ZS_RGB(0xbfa3e6),
    ZS_RGB(0x7fd6d2), ZS_RGB(0xf1e07c), ZS_RGB(0xf2a9d4), ZS_RGB(0xc6a488), ZS_RGB(0xc2d877),
};

typedef struct survey {
    int stride, width, height;
    uint32_t *owners; // each point's index in `patches`
    float *depths;
    uint32_t *slots; // a hash table of indices, plus one
    ZS_ARRAY(zs_patch) patches;
} survey;

zs_status zs_plot_regions(const zs_field *field, const float *points, size_t count, uint32_t *regions,
                          zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    zs_ref path = graph ? zs_graph_call_path(graph, zs_program_function(field->value.program), NULL) : 0;
    zs_program *program;
    ZS_TRY(zs_program_from_graph(graph, &path, 1, field->source, &program, error));
    zs_status status = zs_context_run_rows(field->context, "finding regions", program, points,
                                           (float *)regions, count, error);
    zs_program_release(program);
    return status;
}

// Regions that the legend leaves out get pale tints, which their numbers decide.
zs_color zs_figure_region_color(const zs_figure *figure, uint32_t number)
{
    for (size_t i = 0; i < figure->report->region_count; i++)
        if (figure->patches[i].number == number)
            return figure->patches[i].color;
    zs_color tint =
        zs_color_mix(palette[number % ZS_COUNT(palette)], palette[(number >> 8) % ZS_COUNT(palette)], 0.35f);
    return zs_color_mix(tint, ZS_COLOR(0xeceef0), 0.45f + (float)(number >> 16 & 3) * 0.1f);
}

static zs_patch *find_patch(survey *all, uint32_t number)
{
    uint32_t slot = number % SURVEY_SLOTS;
    while (all->slots[slot] && all->patches.items[all->slots[slot] - 1].number != number)
        slot = (slot + 1) % SURVEY_SLOTS;
    if (!all->slots[slot]) {
        if (!ZS_PUSH(all->patches, (zs_patch){.number = number}))
            return NULL;
        all->slots[slot] = (uint32_t)all->patches.count;
    }
    return &all->patches.items[all->slots[slot] - 1];
}

static bool count_patches(survey *all, const zs_slice *slice)
{
    for (int y = 0; y < all->height; y++) {
        for (int x = 0; x < all->width; x++) {
            size_t sample = zs_slice_index(slice, x * all->stride, y * all->stride);
            zs_patch *patch = find_patch(all, (uint32_t)slice->extras[sample]);
            if (!patch)
                return false;
            patch->size++;
            patch->inside += slice->values[sample] < 0;
            patch->rows += y;
            all->owners[y * all->width + x] = (uint32_t)(patch - all->patches.items);
        }
    }
    return true;
}

// One sweep of a chamfer transform: each point's distance to another region or to the edge.
static void sweep_depths(survey *all, int direction)
{
    static const int neighbours[][2] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}};
    int count = all->width * all->height;
    for (int at = direction > 0 ? 0 : count - 1; at >= 0 && at < count; at += direction) {
        float depth = direction > 0 ? INFINITY : all->depths[at];
        int column = at % all->width, row = at / all->width;
        for (size_t i = 0; i < ZS_COUNT(neighbours); i++) {
            int x = column + direction * neighbours[i][0], y = row + direction * neighbours[i][1],
                other = y * all->width + x;
            bool same = x >= 0 && y >= 0 && x < all->width && y < all->height &&
                        all->owners[other] == all->owners[at];
            float through = (same ? all->depths[other] : 0) + (i < 2 ? 1 : (float)M_SQRT2);
            depth = ZS_MIN(depth, through);
        }
        all->depths[at] = depth;
    }
}

static void place_labels(survey *all)
{
    sweep_depths(all, 1);
    sweep_depths(all, -1);
    for (int at = 0; at < all->width * all->height; at++) {
        zs_patch *patch = &all->patches.items[all->owners[at]];
        // Of equally deep points, the one nearest the middle wins, and then the one to the right.
        float off_middle = fabsf((float)(at % all->width) / (float)all->width - 0.501f);
        float depth = (all->depths[at] - 0.9f * off_middle) * (float)all->stride;
        if (depth >= patch->depth) {
            patch->depth = depth;
            patch->x = at % all->width * all->stride;
            patch->y = at / all->width * all->stride;
        }
    }
}

static int by_size(const void *first, const void *second)
{
    const zs_patch *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->number > b->number) - (a->number < b->number);
}

static int by_place(const void *first, const void *second)
{
    const zs_patch *a = first, *b = second;
    int inner = (2 * a->inside > a->size) - (2 * b->inside > b->size);
    double lower = a->rows / (double)a->size - b->rows / (double)b->size;
    return inner ? inner : lower != 0 ? (lower > 0) - (lower < 0) : by_size(a, b);
}

static void choose_legend(zs_figure *figure, survey *all)
{
    zs_plot_report *report = figure->report;
    qsort(all->patches.items, all->patches.count, sizeof(zs_patch), by_size);
    report->region_total = all->patches.count;
    report->region_count = ZS_MIN(all->patches.count, ZS_PLOT_MAX_REGIONS);
    qsort(all->patches.items, report->region_count, sizeof(zs_patch), by_place);
    for (size_t i = 0; i < report->region_count; i++) {
        zs_patch *patch = &figure->patches[i];
        *patch = all->patches.items[i];
        patch->color = palette[i];
        report->regions[i] = (zs_region){
            .share = (float)patch->size / (float)(all->width * all->height),
            .color = {(uint8_t)palette[i][0], (uint8_t)palette[i][1], (uint8_t)palette[i][2]},
        };
        zs_vec3_store(zs_slice_point(&figure->slice, patch->x, patch->y), report->regions[i].point);
    }
}

zs_status zs_figure_find_regions(zs_figure *figure, zs_error *error)
{
    const zs_slice *slice = &figure->slice;
    survey all = {.stride = (ZS_MAX(slice->width, slice->height) + SURVEY_SIDE - 1) / SURVEY_SIDE};
    all.width = (slice->width + all.stride - 1) / all.stride;
    all.height = (slice->height + all.stride - 1) / all.stride;
    size_t count = (size_t)all.width * (size_t)all.height;
    all.owners = calloc(count, sizeof *all.owners);
    all.depths = calloc(count, sizeof *all.depths);
    all.slots = calloc(SURVEY_SLOTS, sizeof *all.slots);
    bool counted = all.owners && all.depths && all.slots && count_patches(&all, slice) && all.patches.items;
    if (counted) {
        place_labels(&all);
        choose_legend(figure, &all);
    }
    free(all.owners);
    free(all.depths);
    free(all.slots);
    free(all.patches.items);
    return counted ? ZS_OK : zs_fail_memory(error);
}
