// Points as text, as people and spreadsheets save them. The first row of numbers decides the separator, a
// header that names x, y and z picks the columns, and whatever else stands above that row is a title.
#include "base/error.h"
#include "base/memory.h"
#include "formats/file.h"
#include "formats/number.h"
#include "formats/points.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CELLS = 256, MAX_NUMBER_LENGTH = 64 };

// In the order in which they are tried. A space stands for any run of blanks.
static const char separators[] = ";\t|, ";

typedef struct span {
    const char *start, *end;
} span;

typedef struct cell_row {
    int count;
    span cells[MAX_CELLS];
} cell_row;

#define fail_line(points, error, format, ...)                                                                \
    zs_fail(error, ZS_BAD_INPUT, "%s:%zu: " format, (points)->name, (points)->csv.line, __VA_ARGS__)

zs_status zs_csv_write(zs_output *output, const float *values, size_t rows, size_t columns, zs_error *error)
{
    char text[1 << 16];
    size_t length = 0;
    for (size_t i = 0; i < rows; i++) {
        for (size_t column = 0; column < columns; column++) {
            if (length > sizeof text - ZS_FLOAT_TEXT_SIZE) {
                ZS_TRY(zs_output_write(output, text, length, error));
                length = 0;
            }
            length += zs_float_text(*values++, text + length);
            text[length++] = column + 1 < columns ? ',' : '\n';
        }
    }
    return zs_output_write(output, text, length, error);
}

// `line->start` is NULL at the end of the file.
static zs_status next_line(zs_points *points, span *line, zs_error *error)
{
    zs_csv_layout *csv = &points->csv;
    for (;;) {
        const char *start = points->buffer + csv->next, *limit = points->buffer + csv->filled, *end = start;
        while (end < limit && *end != '\n' && *end != '\r' && *end)
            end++;
        if (end + 1 < limit || feof(points->stream)) {
            size_t ending = end == limit ? 0 : end + 1 < limit && end[0] == '\r' && end[1] == '\n' ? 2 : 1;
            *line = (span){start < limit ? start : NULL, end};
            csv->next = (size_t)(end - points->buffer) + ending;
            csv->line++;
            return end < limit && !*end
                       ? fail_line(points, error, "%s",
                                   "this is UTF-16 or no text at all; save the points as UTF-8 or .npy")
                       : ZS_OK;
        }
        csv->filled -= csv->next;
        csv->next = 0;
        if (csv->filled == sizeof points->buffer)
            return zs_fail(error, ZS_BAD_INPUT, "%s:%zu: the line is too long; write one point a line",
                           points->name, csv->line + 1);
        memmove(points->buffer, start, csv->filled);
        csv->filled +=
            fread(points->buffer + csv->filled, 1, sizeof points->buffer - csv->filled, points->stream);
        if (ferror(points->stream))
            return zs_fail_file(error, points->name, "read");
    }
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static bool starts_with(span text, const char *start)
{
    return (size_t)(text.end - text.start) >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

// At the start of the text.
static ptrdiff_t count_digits(span text)
{
    const char *at = text.start;
    while (at < text.end && isdigit((unsigned char)*at))
        at++;
    return at - text.start;
}

// Drops blanks, no-break spaces and quotes from both ends.
static span trim(span text)
{
    for (;;) {
        ptrdiff_t length = text.end - text.start;
        if (length >= 1 && (is_blank(*text.start) || *text.start == '"'))
            text.start++;
        else if (length >= 1 && (is_blank(text.end[-1]) || text.end[-1] == '"'))
            text.end--;
        else if (starts_with(text, "\u00a0"))
            text.start += 2;
        else if (length >= 2 && memcmp(text.end - 2, "\u00a0", 2) == 0)
            text.end -= 2;
        else
            return text;
    }
}

// Empty cells at the end do not count.
static void split(span line, char separator, cell_row *row)
{
    int count = 0;
    row->count = 0;
    for (const char *at = line.start; at < line.end && count < MAX_CELLS; at++) {
        const char *start = at;
        for (bool quoted = false; at < line.end; at++) {
            quoted ^= *at == '"';
            if (!quoted && (separator == ' ' ? is_blank(*at) : *at == separator))
                break;
        }
        span cell = trim((span){start, at});
        if (cell.start < cell.end || separator != ' ')
            row->cells[count++] = cell;
        if (cell.start < cell.end)
            row->count = count;
    }
}

// Nothing but separators.
static bool is_empty(span line)
{
    line = trim(line);
    while (line.start < line.end && strchr(separators, *line.start))
        line = trim((span){line.start + 1, line.end});
    return line.start == line.end;
}

// The length of the mark between thousands that starts at `at`, or 0.
static size_t group_mark_length(const char *at, const char *end, char decimal_mark)
{
    const char *const marks[] = {decimal_mark == '.'   ? ","
                                 : decimal_mark == ',' ? "."
                                                       : "'",
                                 "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < ZS_COUNT(marks); i++)
        if (starts_with((span){at, end}, marks[i]))
            return strlen(marks[i]);
    return 0;
}

// Drops the marks between thousands, as in 1,234.5 and 1 234,5 with a no-break space.
static bool parse_grouped(span cell, char decimal_mark, float *value)
{
    char plain[MAX_NUMBER_LENGTH];
    size_t length = 0;
    if (cell.end - cell.start > MAX_NUMBER_LENGTH)
        return false;
    for (const char *at = cell.start; at < cell.end; at++) {
        size_t mark = length ? group_mark_length(at, cell.end, decimal_mark) : 0;
        if (mark && !memchr(plain, decimal_mark, length) && count_digits((span){at + mark, cell.end}) == 3)
            at += mark;
        plain[length++] = *at;
    }
    return zs_float_parse(plain, plain + length, decimal_mark, value);
}

// `mark` takes the number's decimal mark, or 0 if it has none.
static bool parse_number(span cell, float *value, char *mark)
{
    *mark = 0;
    for (const char *at = cell.start; at < cell.end; at++)
        if (*at == '.' || *at == ',')
            *mark = *at;
    return zs_float_parse(cell.start, cell.end, *mark, value) || parse_grouped(cell, *mark, value);
}

static bool is_number(span cell)
{
    float value;
    char mark;
    return parse_number(cell, &value, &mark);
}

// Whether a number with a comma, such as 1,234, could be a whole one with its thousands set apart.
static bool may_be_grouped(span cell)
{
    cell.start += *cell.start == '-' || *cell.start == '+';
    ptrdiff_t length = cell.end - cell.start;
    return length >= 5 && length <= 7 && cell.end[-4] == ',' && *cell.start != '0';
}

static zs_status read_number(zs_points *points, span cell, float *value, zs_error *error)
{
    zs_csv_layout *csv = &points->csv;
    if (csv->decimal_mark && !csv->doubtful_line &&
        zs_float_parse(cell.start, cell.end, csv->decimal_mark, value))
        return ZS_OK;
    char mark;
    int length = (int)ZS_MIN(cell.end - cell.start, MAX_NUMBER_LENGTH);
    if (!parse_number(cell, value, &mark))
        return fail_line(points, error, "'%.*s' is not a number", length, cell.start);
    if (!mark)
        return ZS_OK;
    if (csv->decimal_mark && mark != csv->decimal_mark)
        return fail_line(points, error,
                         "'%.*s' is ambiguous, since earlier numbers have '%c' as their decimal mark", length,
                         cell.start, csv->decimal_mark);
    if (mark != ',' || csv->separator == ';' || !may_be_grouped(cell))
        csv->doubtful_line = 0;
    else if (!csv->decimal_mark)
        csv->doubtful_line = csv->line;
    csv->decimal_mark = mark;
    return ZS_OK;
}

// As in "x", "X (mm)" and "pos_x".
static bool names_axis(span cell, int axis)
{
    ptrdiff_t length = cell.end - cell.start;
    const unsigned char *name = (const unsigned char *)cell.start;
    return length > 0 &&
           ((tolower(name[0]) == 'x' + axis && (length == 1 || !isalpha(name[1]))) ||
            (tolower(name[length - 1]) == 'x' + axis && length > 1 && !isalpha(name[length - 2])));
}

// Where several cells name an axis, the shortest wins.
static bool find_names(const cell_row *row, zs_csv_columns *columns)
{
    zs_csv_columns found = {row->count, {-1, -1, -1}, 0};
    for (int axis = 0; axis < 3; axis++) {
        ptrdiff_t shortest = PTRDIFF_MAX;
        for (int i = 0; i < row->count; i++) {
            span cell = row->cells[i];
            if (cell.end - cell.start < shortest && names_axis(cell, axis)) {
                shortest = cell.end - cell.start;
                found.of[axis] = i;
            }
        }
    }
    if (found.of[0] < 0 || found.of[1] < 0 || found.of[0] == found.of[1] || found.of[2] == found.of[0] ||
        found.of[2] == found.of[1])
        return false;
    *columns = found;
    return true;
}

// Returns how many numbers the row holds if it can be the first point, and else 0.
static int choose_columns(const zs_csv_layout *csv, const cell_row *row, zs_csv_columns *columns)
{
    const zs_csv_columns *named = &csv->named;
    int first = 0, last_named = ZS_MAX(named->of[0], ZS_MAX(named->of[1], named->of[2]));
    if (row->count > last_named && row->count <= named->count) {
        *columns = *named;
        bool fits = is_number(row->cells[named->of[0]]) && is_number(row->cells[named->of[1]]);
        return !fits ? 0 : named->of[2] < 0 ? 2 : 3;
    }
    while (first < row->count && row->cells[first].start == row->cells[first].end)
        first++;
    for (int i = first; i < row->count; i++)
        if (!is_number(row->cells[i]))
            return 0;
    int count = row->count - first;
    *columns = (zs_csv_columns){row->count, {first, first + 1, count > 2 ? first + 2 : -1}, first};
    return count >= 2 ? count : 0;
}

static bool note_header(zs_csv_layout *csv, span line)
{
    for (const char *separator = separators; *separator; separator++) {
        cell_row row;
        split(line, *separator, &row);
        if (find_names(&row, &csv->named))
            return true;
    }
    return false;
}

// What spreadsheets, R and Python write where a number is missing.
static bool is_missing(span cell)
{
    static const char *const words[] = {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?",
                                        "NA",   "N/A",   "n/a",     "None",    "null",  "NULL"};
    for (size_t i = 0; i < ZS_COUNT(words); i++) {
        const char *rest = starts_with(cell, words[i]) ? cell.start + strlen(words[i]) : NULL;
        if (rest && (rest == cell.end || *cell.start == '#'))
            return true;
    }
    return false;
}

// NumPy writes its header as a comment, and Markdown's fences come along from a chat.
static bool skip_comment(zs_points *points, span line)
{
    if (*line.start != '#' || is_missing(line))
        return starts_with(line, "```");
    if (!points->csv.separator)
        note_header(&points->csv, (span){line.start + 1, line.end});
    return true;
}

// Looks at a line above or at the first point. If it is that point, `csv->separator` is set.
static zs_status find_layout(zs_points *points, span line, zs_error *error)
{
    zs_csv_layout *csv = &points->csv;
    bool damaged = false;
    for (const char *separator = separators; *separator; separator++) {
        cell_row row;
        split(line, *separator, &row);
        int count = choose_columns(csv, &row, &csv->columns);
        if (count == 3 || (count == 2 && points->flat)) {
            csv->separator = *separator;
            return ZS_OK;
        }
        if (count == 2 && !csv->columns.margin)
            return fail_line(points, error, "%s", "the point has no z");
        if (count > 3)
            return fail_line(
                points, error,
                "the row has %d numbers; write x, y and z alone, or name their columns in a header", count);
        int numbers = 0;
        for (int i = 0; i < row.count; i++)
            numbers += is_number(row.cells[i]) || is_missing(row.cells[i]);
        damaged |= count == 2;
        damaged |= numbers >= 2 ? 2 * numbers > row.count
                                : *separator != ' ' && row.count > 1 && is_number(row.cells[0]);
    }
    int length = (int)ZS_MIN(line.end - line.start, MAX_NUMBER_LENGTH);
    return !note_header(csv, line) && damaged
               ? fail_line(points, error, "'%.*s' is not a point: x, y and z", length, line.start)
               : ZS_OK;
}

static zs_status read_point(zs_points *points, span line, float *xyz, zs_error *error)
{
    const zs_csv_columns *columns = &points->csv.columns;
    cell_row row;
    split(line, points->csv.separator, &row);
    if (row.count > columns->count)
        return fail_line(points, error, "the row has %d cells, and those above have %d", row.count,
                         columns->count);
    for (int i = 0; i < ZS_MIN(columns->margin, row.count); i++)
        if (row.cells[i].start < row.cells[i].end)
            return fail_line(points, error, "cell %d is filled here, and empty above", i + 1);
    xyz[2] = 0;
    for (int axis = 0; axis < 3 && columns->of[axis] >= 0; axis++) {
        if (columns->of[axis] >= row.count)
            return fail_line(points, error, "the point has no %c", 'x' + axis);
        ZS_TRY(read_number(points, row.cells[columns->of[axis]], &xyz[axis], error));
    }
    return ZS_OK;
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

// Nearly every line is like the one before and holds numbers alone, so one pass reads it. Any other is left.
static bool read_plain_line(zs_points *points, float *xyz)
{
    zs_csv_layout *csv = &points->csv;
    const zs_csv_columns *columns = &csv->columns;
    if (!csv->separator || csv->separator == csv->decimal_mark || csv->doubtful_line || columns->margin)
        return false;
    const char *at = points->buffer + csv->next, *end = points->buffer + csv->filled;
    float cells[MAX_CELLS];
    for (int i = 0; i < columns->count; i++) {
        if (i > 0 && (at == end || *at++ != csv->separator))
            return false;
        at = zs_float_scan(skip_spaces(at, end), end, csv->decimal_mark, &cells[i]);
        if (!at)
            return false;
    }
    at = skip_spaces(at, end);
    at += at < end && *at == '\r';
    if (at == end || *at != '\n')
        return false;
    for (int axis = 0; axis < 3; axis++)
        xyz[axis] = columns->of[axis] < 0 ? 0 : cells[columns->of[axis]];
    csv->next = (size_t)(at + 1 - points->buffer);
    csv->line++;
    return true;
}

zs_status zs_csv_read(zs_points *points, float *xyz, size_t capacity, size_t *count, zs_error *error)
{
    zs_csv_layout *csv = &points->csv;
    while (*count < capacity) {
        if (read_plain_line(points, xyz + 3 * *count)) {
            ++*count;
            continue;
        }
        span line;
        ZS_TRY(next_line(points, &line, error));
        if (!line.start)
            break;
        if (is_empty(line) || skip_comment(points, line))
            continue;
        if (!csv->separator)
            ZS_TRY(find_layout(points, line, error));
        if (csv->separator)
            ZS_TRY(read_point(points, line, xyz + 3 * (*count)++, error));
    }
    if (*count < capacity && csv->doubtful_line)
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s:%zu: a comma here may mark decimals or thousands; write decimal points",
                       points->name, csv->doubtful_line);
    if (*count < capacity && !csv->separator)
        return zs_fail(error, ZS_BAD_INPUT, "%s: no line holds a point: x, y and z", points->name);
    return ZS_OK;
}
