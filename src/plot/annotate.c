// All that is drawn over and around the frame. Lengths are in units of the text's size.
#include "draw/axes.h"
#include "draw/text.h"
#include "plot/figure.h"

static const double left_margin = 5.6, top_margin = 3.4, axis_margin = 3.8, bar_margin = 8.6,
                    edge_margin = 1.6, row_height = 1.6;

enum { MAX_CAPTION_LINES = 8, NUMBER_SIZE = 24, LINE_SIZE = 512 };

static int count_lines(const char *text, int most)
{
    int count = 0;
    for (; text && *text && count < most; count++)
        text = strchrnul(text, '\n') + (strchr(text, '\n') != NULL);
    return count;
}

static void draw_lines(zs_sheet *sheet, zs_sheet_spot at, const zs_text_style *style, const char *text,
                       int count)
{
    for (int i = 0; i < count; i++, text = strchrnul(text, '\n') + 1)
        zs_text_draw(sheet, (zs_sheet_spot){at.x, at.y + i * row_height * style->size}, style, text);
}

static double table_height(const zs_figure *figure)
{
    return figure->options->mode == ZS_PLOT_REGIONS
               ? ((double)figure->report->choice_count + 1.6) * row_height
               : 0;
}

zs_rect zs_figure_room(const zs_figure *figure)
{
    const zs_plot_options *options = figure->options;
    if (options->bare)
        return (zs_rect){0, 0, options->width, options->height};
    double notes =
        (count_lines(options->caption, MAX_CAPTION_LINES) + (double)options->probe_count) * row_height;
    double right = options->mode == ZS_PLOT_REGIONS ? edge_margin : bar_margin,
           below = axis_margin + table_height(figure) + notes + (notes > 0 ? 0.6 : 0);
    zs_rect room = {.left = (int)(left_margin * figure->unit), .top = (int)(top_margin * figure->unit)};
    room.width = ZS_MAX(options->width - room.left - (int)(right * figure->unit), 1);
    room.height = ZS_MAX(options->height - room.top - (int)(below * figure->unit), 1);
    return room;
}

static zs_sheet_spot project(const zs_figure *figure, const float point[3])
{
    const float *window = figure->report->window;
    double u = zs_vec3_dot(zs_vec3_load(point), figure->basis.right),
           v = zs_vec3_dot(zs_vec3_load(point), figure->basis.up);
    return (zs_sheet_spot){
        figure->frame.left + (u - window[0]) / ((double)window[2] - window[0]) * figure->frame.width,
        figure->frame.top + (window[3] - v) / ((double)window[3] - window[1]) * figure->frame.height};
}

// A point off the plane is hollow. A label stands on the far side from the mark that it is joined to.
static void draw_marks(zs_figure *figure, const zs_mark *marks, size_t count)
{
    zs_sheet *sheet = &figure->sheet;
    double unit = figure->unit,
           pixel = zs_vec3_length(figure->slice.across) * zs_slice_density(&figure->slice);
    for (size_t i = 0; i < count; i++) {
        zs_sheet_spot at = project(figure, marks[i].point);
        if (marks[i].radius > 0) {
            zs_sheet_disc(sheet, at, marks[i].radius / pixel, zs_color_fade(ZS_PAPER, 0.22f));
            zs_sheet_ring(sheet, at, marks[i].radius / pixel, unit / 11, ZS_INK);
        }
        if (i > 0 && marks[i].joined)
            zs_sheet_line(sheet, project(figure, marks[i - 1].point), at, unit / 11, unit / 3, ZS_INK);
    }
    for (size_t i = 0; i < count; i++) {
        zs_sheet_spot at = project(figure, marks[i].point), other = at;
        zs_sheet_disc(sheet, at, 0.38 * unit, ZS_PAPER);
        zs_sheet_disc(sheet, at, 0.28 * unit, ZS_INK);
        if (fabs(zs_vec3_dot(zs_vec3_sub(zs_vec3_load(marks[i].point), figure->basis.origin),
                             figure->basis.normal)) > 2 * pixel &&
            !zs_field_is_2d(figure->field))
            zs_sheet_disc(sheet, at, 0.17 * unit, ZS_PAPER);
        if (!marks[i].label)
            continue;
        bool follows = i > 0 && marks[i].joined, leads = i + 1 < count && marks[i + 1].joined;
        if (follows || leads)
            other = project(figure, marks[follows ? i - 1 : i + 1].point);
        double apart = hypot(at.x - other.x, at.y - other.y), side = follows ? -M_SQRT1_2 : M_SQRT1_2;
        zs_sheet_spot away = apart > 0.5 ? (zs_sheet_spot){(at.x - other.x) / apart, (at.y - other.y) / apart}
                                         : (zs_sheet_spot){side, -side};
        zs_text_style style = {.color = ZS_INK, .size = 1.1 * unit, .anchor = ZS_ANCHOR_MIDDLE, .halo = true};
        double reach = zs_text_width(sheet, &style, marks[i].label) / 2 + 0.8 * unit;
        zs_text_draw(sheet, (zs_sheet_spot){at.x + away.x * reach, at.y + away.y * 1.2 * unit}, &style,
                     marks[i].label);
    }
}

// "P" alone, or "P₂" among several.
static void name_probe(const zs_figure *figure, size_t index, char letter, char name[8])
{
    snprintf(name, 8, figure->options->probe_count > 1 ? "%c\xe2\x82%c" : "%c", letter, (int)(0x81 + index));
}

static void draw_probe(zs_figure *figure, size_t index)
{
    const zs_probe *probe = &figure->report->probes[index];
    char names[2][8];
    name_probe(figure, index, 'P', names[0]);
    name_probe(figure, index, 'Q', names[1]);
    zs_mark marks[] = {{.label = names[0], .radius = isfinite(probe->value) ? fabsf(probe->value) : 0},
                       {.label = names[1], .joined = true}};
    memcpy(marks[0].point, probe->point, sizeof probe->point);
    memcpy(marks[1].point, probe->nearest, sizeof probe->nearest);
    draw_marks(figure, marks, isfinite(probe->distance) ? 2 : 1);
}

static void format_length(const zs_figure *figure, double length, char text[NUMBER_SIZE])
{
    double grain = pow(10, ceil(log10((double)zs_figure_tolerance(figure))) - 1);
    zs_format_number(text, NUMBER_SIZE, round(length / grain) * grain, 6);
}

static void format_point(const zs_figure *figure, const float point[3], char text[4 * NUMBER_SIZE])
{
    char parts[3][NUMBER_SIZE];
    for (int axis = 0; axis < 3; axis++)
        format_length(figure, point[axis], parts[axis]);
    snprintf(text, 4 * NUMBER_SIZE, zs_field_is_2d(figure->field) ? "(%s, %s)" : "(%s, %s, %s)", parts[0],
             parts[1], parts[2]);
}

static void describe_probe(const zs_figure *figure, size_t index, char text[LINE_SIZE])
{
    const zs_probe *probe = &figure->report->probes[index];
    char name[8], point[4 * NUMBER_SIZE], length[NUMBER_SIZE];
    name_probe(figure, index, 'P', name);
    format_point(figure, probe->point, point);
    format_length(figure, probe->value, length);
    int used = snprintf(text, LINE_SIZE, "%s %s has the value %s.", name, point, length);
    if (!isfinite(probe->distance))
        return;
    name_probe(figure, index, 'Q', name);
    format_point(figure, probe->nearest, point);
    format_length(figure, probe->distance, length);
    snprintf(text + used, (size_t)(LINE_SIZE - used), " The surface is %s away, at %s %s.", length, name,
             point);
}

static void draw_region_number(zs_figure *figure, size_t index, zs_sheet_spot at)
{
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%zu", index + 1);
    zs_text_draw(&figure->sheet, at,
                 &(zs_text_style){.color = ZS_INK, .size = 0.9 * figure->unit, .anchor = ZS_ANCHOR_MIDDLE},
                 number);
}

static void label_regions(zs_figure *figure)
{
    for (size_t i = 0; i < figure->report->region_count; i++) {
        zs_sheet_spot at = project(figure, figure->report->regions[i].point);
        if (figure->patches[i].depth < 0.6 * figure->unit * zs_slice_density(&figure->slice))
            continue;
        zs_sheet_disc(&figure->sheet, at, 0.8 * figure->unit, zs_color_fade(ZS_PAPER, 0.85f));
        draw_region_number(figure, i, at);
    }
}

// Returns the code, without its indentation or comment.
static const char *copy_source_line(const zs_choice *choice, char text[LINE_SIZE])
{
    snprintf(text, LINE_SIZE, "%.*s", choice->source.text ? choice->source.text_length : 0,
             choice->source.text ? choice->source.text : "");
    char *comment = strstr(text, "//");
    if (comment)
        *comment = 0;
    return text + strspn(text, " \t");
}

// The title names the source, so its own lines need only their numbers, and those of a pass its name.
static void name_place(const zs_figure *figure, const zs_choice *choice, char text[LINE_SIZE])
{
    const char *source = zs_source_name(figure->field->source),
               *file = choice->source.file ? choice->source.file : source;
    size_t length = strlen(source);
    bool own = strncmp(file, source, length) == 0 && strchr(" ", file[length]);
    file = own ? file + length + strspn(file + length, " (") : basename(file);
    snprintf(text, LINE_SIZE, "%.*s%s%d", (int)strcspn(file, own ? ")" : ""), file, *file ? ":" : "",
             choice->source.line);
}

// Each row has the kind of choice, its place, and its line of source.
static void draw_choices(zs_figure *figure, zs_sheet_spot first, double right)
{
    const zs_plot_report *report = figure->report;
    double unit = figure->unit, widest = 0;
    char text[LINE_SIZE];
    for (size_t i = 0; i < report->choice_count; i++) {
        const zs_choice *choice = &report->choices[i];
        zs_sheet_spot at = {first.x, first.y + (double)i * row_height * unit};
        zs_text_style style = {.color = ZS_FAINT_INK, .size = 0.8 * unit};
        zs_text_draw(&figure->sheet, at, &style, choice->kind);
        name_place(figure, choice, text);
        style.font = ZS_FONT_CODE;
        at.x += 3.2 * unit;
        widest = fmax(widest, zs_text_draw(&figure->sheet, at, &style, choice->source.line ? text : ""));
    }
    first.x += 3.9 * unit + widest;
    zs_text_style style = {
        .color = ZS_INK, .size = 0.8 * unit, .font = ZS_FONT_CODE, .room = fmax(right - first.x, 1)};
    for (size_t i = 0; i < report->choice_count; i++)
        zs_text_draw(&figure->sheet, (zs_sheet_spot){first.x, first.y + (double)i * row_height * unit},
                     &style, copy_source_line(&report->choices[i], text));
}

static double widest_outcome(zs_figure *figure, const zs_text_style *style)
{
    double widest = 0;
    for (size_t region = 0; region < figure->report->region_count; region++)
        for (size_t i = 0; i < figure->report->choice_count; i++)
            widest = fmax(widest,
                          zs_text_width(&figure->sheet, style, figure->report->regions[region].outcomes[i]));
    return widest;
}

// A column for each region, and a row for each choice.
static void draw_table(zs_figure *figure, double top)
{
    const zs_plot_report *report = figure->report;
    zs_sheet *sheet = &figure->sheet;
    double unit = figure->unit, left = edge_margin * unit, right = sheet->width - left,
           row = row_height * unit;
    zs_text_style style = {.color = ZS_INK, .size = 0.8 * unit, .anchor = ZS_ANCHOR_MIDDLE};
    double column = fmin(fmax(4 * unit, widest_outcome(figure, &style) + unit),
                         0.6 * (right - left) / (double)report->region_count),
           first = right - column * (double)report->region_count;
    char heading[LINE_SIZE] = "What each choice takes, by region";
    if (report->region_total > report->region_count)
        snprintf(heading, sizeof heading, "The %zu largest of %zu regions", report->region_count,
                 report->region_total);
    else if (report->region_total == 1)
        snprintf(heading, sizeof heading, "The same branches decide everywhere");
    zs_text_draw(sheet, (zs_sheet_spot){left, top + row / 2},
                 &(zs_text_style){.color = ZS_INK, .size = 0.9 * unit, .room = first - left}, heading);
    draw_choices(figure, (zs_sheet_spot){left, top + 1.6 * row}, first - unit / 2);

    style.size = fmin(style.size, column / 5);
    style.room = column - unit / 3;
    for (size_t region = 0; region < report->region_count; region++) {
        double middle = first + column * ((double)region + 0.5);
        zs_rect cell = {(int)(middle - column / 2 + unit / 8), (int)top, (int)(column - unit / 4), (int)row};
        zs_sheet_fill(sheet, cell, figure->patches[region].color);
        cell.height = (int)(row * ((double)report->choice_count + 1.2));
        zs_sheet_fill(sheet, cell, zs_color_fade(figure->patches[region].color, 0.2f));
        draw_region_number(figure, region, (zs_sheet_spot){middle, top + row / 2});
        for (size_t i = 0; i < report->choice_count; i++) {
            const char *outcome = report->regions[region].outcomes[i];
            zs_text_draw(sheet, (zs_sheet_spot){middle, top + row * ((double)i + 1.6)}, &style,
                         *outcome ? outcome : "\u00b7");
        }
    }
}

static void draw_color_bar(zs_figure *figure)
{
    const zs_plot_options *options = figure->options;
    const zs_rect *frame = &figure->frame;
    zs_rect bar = {frame->left + frame->width + (int)(1.3 * figure->unit), frame->top,
                   (int)(1.2 * figure->unit), frame->height};
    zs_axis axis = {ZS_EDGE_RIGHT, -figure->reach[0], figure->reach[1], "value", figure->report->spacing};
    if (options->mode == ZS_PLOT_ERROR) {
        axis.label = options->against ? "difference in value" : "|value| \u2212 true distance";
        axis.grain = 0;
    }
    zs_color_bar_draw(&figure->sheet, bar, &axis, zs_figure_scale_color, figure, figure->unit);
}

// An expression explains itself, and a function's name needs its file's.
static const char *name_field(const zs_field *field, char text[LINE_SIZE])
{
    const char *entry = zs_field_entry(field), *file = basename(zs_source_name(field->source));
    if (strpbrk(entry, "(. ") || strcmp(entry, file) == 0)
        return entry;
    snprintf(text, LINE_SIZE, "%s: %s", file, entry);
    return text;
}

static void draw_heading(zs_figure *figure)
{
    const zs_plot_report *report = figure->report;
    char plane[LINE_SIZE] = "", number[NUMBER_SIZE], details[2 * LINE_SIZE];
    if (!zs_field_is_2d(figure->field) || fabsf(report->plane.normal[2]) != 1) {
        zs_direction_name(figure->basis.normal, plane, sizeof plane);
        format_length(figure, report->plane.offset, number);
        snprintf(plane + strlen(plane), sizeof plane - strlen(plane), " = %s,  ", number);
    }
    zs_format_number(number, sizeof number, report->spacing, 6);
    snprintf(details, sizeof details, "%scontours every %s%s", plane, number,
             figure->has_nan ? ",  stripes are NaN" : "");

    double unit = figure->unit, level = figure->frame.top - 1.4 * unit;
    zs_rect room = zs_figure_room(figure);
    zs_text_style style = {.color = ZS_FAINT_INK, .size = 0.9 * unit, .anchor = ZS_ANCHOR_END};
    char name[LINE_SIZE];
    const char *title = figure->options->title ? figure->options->title : name_field(figure->field, name);
    zs_text_style title_style = {
        .color = ZS_INK, .size = 1.1 * unit, .font = figure->options->title ? ZS_FONT_PLAIN : ZS_FONT_CODE};
    double details_width = zs_text_width(&figure->sheet, &style, details) + 1.5 * unit;
    bool fits = zs_text_width(&figure->sheet, &title_style, title) + details_width <= figure->frame.width;
    const zs_rect *over = fits ? &figure->frame : &room;
    zs_text_draw(&figure->sheet, (zs_sheet_spot){over->left + over->width, level}, &style, details);
    title_style.room = fmax(over->width - details_width, 1);
    zs_text_draw(&figure->sheet, (zs_sheet_spot){over->left, level}, &title_style, title);
}

static void draw_axes(zs_figure *figure)
{
    const float *window = figure->report->window;
    char right[LINE_SIZE], up[LINE_SIZE];
    zs_direction_name(figure->basis.right, right, sizeof right);
    zs_direction_name(figure->basis.up, up, sizeof up);
    zs_frame_draw(&figure->sheet, figure->frame, figure->unit);
    zs_axis_draw(&figure->sheet, figure->frame, &(zs_axis){ZS_EDGE_BOTTOM, window[0], window[2], right, 0},
                 figure->unit);
    zs_axis_draw(&figure->sheet, figure->frame, &(zs_axis){ZS_EDGE_LEFT, window[1], window[3], up, 0},
                 figure->unit);
}

static void draw_notes(zs_figure *figure, double top)
{
    const zs_plot_options *options = figure->options;
    double left = (options->mode == ZS_PLOT_REGIONS ? edge_margin : left_margin) * figure->unit;
    zs_text_style style = {
        .color = ZS_INK, .size = 0.9 * figure->unit, .room = fmax(options->width - left - figure->unit, 1)};
    zs_sheet_spot at = {left, top + row_height * figure->unit / 2};
    for (size_t i = 0; i < options->probe_count; i++) {
        char text[LINE_SIZE];
        describe_probe(figure, i, text);
        zs_text_draw(&figure->sheet, at, &style, text);
        at.y += row_height * style.size;
    }
    draw_lines(&figure->sheet, at, &style, options->caption,
               count_lines(options->caption, MAX_CAPTION_LINES));
}

void zs_figure_annotate(zs_figure *figure)
{
    const zs_plot_options *options = figure->options;
    figure->sheet.clip = figure->frame;
    if (!options->bare)
        label_regions(figure);
    for (size_t i = 0; i < options->probe_count; i++)
        draw_probe(figure, i);
    draw_marks(figure, options->marks, options->mark_count);
    zs_sheet_unclip(&figure->sheet);
    if (options->bare)
        return;
    draw_heading(figure);
    draw_axes(figure);
    double top = figure->frame.top + figure->frame.height + axis_margin * figure->unit;
    if (options->mode == ZS_PLOT_REGIONS)
        draw_table(figure, top);
    else
        draw_color_bar(figure);
    draw_notes(figure, top + table_height(figure) * figure->unit);
}
