// The verdict first, then a table, then each fault in the form that compilers use.
#include "check.h"
#include "terminal.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUOTED_BYTES = 160 };

typedef enum tone { PLAIN, GOOD, FAIR, BAD } tone;

__attribute__((format(printf, 1, 2))) static cli_line line_of(const char *format, ...)
{
    cli_line line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    return line;
}

// As `eval --at` takes it, with every digit that the floats need.
static cli_line point_text(const zs_check_scope *scope, const float point[3])
{
    char numbers[3][ZS_FLOAT_TEXT_SIZE];
    for (int axis = 0; axis < 3; axis++)
        zs_float_text(point[axis], numbers[axis]);
    return scope->flat ? line_of("%s,%s", numbers[0], numbers[1])
                       : line_of("%s,%s,%s", numbers[0], numbers[1], numbers[2]);
}

// To the tolerance's last digit.
static float measured(const zs_check_scope *scope, float length)
{
    double scale = pow(10, ceilf(-log10f(scope->tolerance)));
    return (float)(round(length * scale) / scale + 0.0);
}

static cli_finding side_finding(const zs_check_scope *scope, const char *name, const zs_check_side *side)
{
    bool fault = side->grade == ZS_GRADE_OVERESTIMATES;
    float nearest[3];
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = measured(scope, side->nearest[axis]);
    return (cli_finding){
        .fault = fault,
        .heading =
            line_of("%s %s by %.3g", fault ? "overestimates" : "falls short", name, fabsf(side->error)),
        .witness = line_of("At %s the value is %.4g, but the surface is %.4g away, at %s.",
                           point_text(scope, side->point).text, side->value, measured(scope, side->distance),
                           point_text(scope, nearest).text),
        .cause = side->cause,
        .effect = side->effect,
        .point = side->point,
        .partner = side->nearest,
        .radius = fabsf(side->value),
    };
}

static cli_finding jump_finding(const zs_check_scope *scope, const zs_check_jump *jump)
{
    return (cli_finding){
        .fault = true,
        .heading = line_of("jumps by %.3g", jump->size),
        .witness = line_of("The value is %.4g at %s and %.4g at %s.", jump->values[0],
                           point_text(scope, jump->between[0]).text, jump->values[1],
                           point_text(scope, jump->between[1]).text),
        .cause = jump->cause,
        .effect = jump->effect,
        .point = jump->between[0],
        .partner = jump->between[1],
    };
}

static cli_finding undefined_finding(const zs_check_scope *scope, const zs_check_undefined *fault)
{
    const char *name = isnan(fault->value) ? "NaN" : fault->value > 0 ? "infinity" : "minus infinity";
    return (cli_finding){
        .fault = true,
        .heading = line_of("gives %s", name),
        .witness = line_of("At %s the value is %s.", point_text(scope, fault->point).text, name),
        .cause = fault->cause,
        .effect = fault->effect,
        .point = fault->point,
    };
}

static size_t list_sides(const zs_check_report *report, zs_grade grade, cli_finding *findings)
{
    size_t count = 0;
    if (report->outside.grade == grade)
        findings[count++] = side_finding(&report->scope, "outside", &report->outside);
    if (report->inside.grade == grade)
        findings[count++] = side_finding(&report->scope, "inside", &report->inside);
    return count;
}

size_t cli_list_findings(const zs_check_report *report, cli_finding findings[CLI_MAX_FINDINGS])
{
    size_t count = list_sides(report, ZS_GRADE_OVERESTIMATES, findings);
    for (size_t i = 0; i < report->jump_count; i++)
        findings[count++] = jump_finding(&report->scope, &report->jumps[i]);
    if (report->nan.found)
        findings[count++] = undefined_finding(&report->scope, &report->nan);
    if (report->infinity.found)
        findings[count++] = undefined_finding(&report->scope, &report->infinity);
    if (report->seam.size > 0) {
        findings[count] = jump_finding(&report->scope, &report->seam);
        findings[count].fault = false;
        findings[count++].heading = line_of("is off by %.3g on a seam", report->seam.size);
    }
    return count + list_sides(report, ZS_GRADE_BOUND, findings + count);
}

static void print_toned(FILE *stream, tone kind, const char *text)
{
    static const char *const codes[] = {"0", "32", "33", "1;31"};
    const char *refused = getenv("NO_COLOR");
    if (isatty(fileno(stream)) && !(refused && *refused))
        fprintf(stream, "\033[%sm%s\033[0m", codes[kind], text);
    else
        fputs(text, stream);
}

static void print_row(FILE *stream, const char *name, tone kind, const char *word, const char *rest)
{
    fprintf(stream, "  %-13s", name);
    print_toned(stream, kind, word);
    fprintf(stream, "%s\n", rest);
}

static void print_side(FILE *stream, const char *name, const zs_check_side *side, const char *if_absent)
{
    if (!side->present)
        print_row(stream, name, PLAIN, "none", if_absent);
    else if (side->grade == ZS_GRADE_EXACT)
        print_row(stream, name, GOOD, "exact", "");
    else if (side->grade == ZS_GRADE_BOUND)
        print_row(stream, name, FAIR, "bound", line_of(", short by up to %.3g", -side->error).text);
    else
        print_row(stream, name, BAD, "OVERESTIMATES", line_of(" by up to %.3g", side->error).text);
}

static void print_table(FILE *stream, const zs_check_report *report)
{
    const char *absence = report->is_unsigned ? ": the field is unsigned"
                          : report->outside.present || report->inside.present
                              ? " within the bounds"
                              : " to measure: there is no surface";
    print_side(stream, "outside", &report->outside, absence);
    print_side(stream, "inside", &report->inside, absence);
    if (report->jump_count > 0)
        print_row(stream, "jumps", BAD, "FOUND", line_of(", up to %.3g", report->jumps[0].size).text);
    else
        print_row(stream, "jumps", GOOD, "none", report->proved_continuous ? " (proved)" : " found");
    if (report->nan.found || report->infinity.found)
        print_row(stream, "NaN, inf", BAD, "FOUND", "");
    else
        print_row(stream, "NaN, inf", GOOD, "none", report->proved_finite ? " (proved)" : " found");

    bool steep = report->slope >= 1.001f;
    int digits = steep && report->slope < 1.05f ? 4 : 3;
    print_row(stream, "slope", steep ? FAIR : PLAIN, line_of("up to %.*g", digits, report->slope).text,
              steep ? line_of(", at %s", point_text(&report->scope, report->slope_point).text).text : "");
    if (report->step_factor == 0)
        print_row(stream, "step factor", BAD, "none", " is small enough to march safely");
    else
        print_row(stream, "step factor", report->step_factor < 1 ? FAIR : PLAIN,
                  line_of("%g", report->step_factor).text,
                  report->step_factor < 1 ? ": multiply the value by this to march safely" : "");
}

static void print_source(FILE *stream, const zs_source_line *cause)
{
    int first = 0, end = cause->text_length;
    while (first < end && isspace((unsigned char)cause->text[first]))
        first++;
    while (end > first && isspace((unsigned char)cause->text[end - 1]))
        end--;
    int cut = end - first > QUOTED_BYTES ? first + QUOTED_BYTES : end;
    while (cut < end && cut > first && (cause->text[cut] & 0xc0) == 0x80)
        cut--;
    fprintf(stream, "%5d | ", cause->line);
    cli_print_inert(stream, cause->text + first, (size_t)(cut - first));
    fputs(cut < end ? "...\n" : "\n", stream);
}

static void print_finding(FILE *stream, const cli_finding *finding)
{
    fputc('\n', stream);
    if (finding->cause.line > 0) {
        cli_print_inert(stream, finding->cause.file, strlen(finding->cause.file));
        fprintf(stream, ":%d: ", finding->cause.line);
    }
    if (!finding->fault)
        fputs("note: ", stream);
    print_toned(stream, finding->fault ? BAD : FAIR, finding->heading.text);
    fputc('\n', stream);
    if (finding->cause.line > 0 && finding->cause.text)
        print_source(stream, &finding->cause);
    fprintf(stream, "        %s\n        %s\n", finding->witness.text, finding->effect);
}

static void print_scope(FILE *stream, const zs_check_scope *scope)
{
    fputs("\nSearched", stream);
    for (int axis = 0; axis < (scope->flat ? 2 : 3); axis++) {
        double low = scope->region.min[axis], high = scope->region.max[axis];
        int digits = 3 + (int)fmin(log10(1 + fabs(low + high) / (high - low)), 6);
        fprintf(stream, "%s %c %.*g to %.*g", axis ? "," : "", "xyz"[axis], digits, low, digits, high);
    }
    fprintf(stream, " for errors above %.2g", scope->tolerance);
    if (scope->reach > 0)
        fprintf(stream, ", and %.2g further for faults", scope->reach);
    fprintf(stream, ":\n%zu points, %zu interval boxes and the boundaries of %zu branches.\n", scope->points,
            scope->boxes, scope->branches);
}

void cli_print_check(FILE *stream, const cli_state *cli, const zs_check_report *report)
{
    cli_finding findings[CLI_MAX_FINDINGS];
    size_t count = cli_list_findings(report, findings), faults = 0;
    for (size_t i = 0; i < count; i++)
        faults += findings[i].fault;
    fprintf(stream, "%s: ", zs_field_entry(cli->field));
    if (faults > 0)
        print_toned(stream, BAD,
                    line_of("not a true distance, %zu fault%s", faults, faults > 1 ? "s" : "").text);
    else
        print_toned(stream, GOOD,
                    report->outside.grade != ZS_GRADE_EXACT || report->inside.grade != ZS_GRADE_EXACT
                        ? "a safe bound, no fault found"
                        : "an exact distance, no fault found");
    fputs("\n\n", stream);

    print_table(stream, report);
    for (size_t i = 0; i < count; i++)
        print_finding(stream, &findings[i]);
    print_scope(stream, &report->scope);
    if (faults > 0)
        fprintf(stream, "To see a value, run eval in place of check, with --at %s\n",
                point_text(&report->scope, findings[0].point).text);
}

static cli_line values_text(const zs_check_scope *scope, const float point[3], const float values[2])
{
    return line_of("At %s the first is %.5g and the second %.5g.", point_text(scope, point).text,
                   isnan(values[0]) ? NAN : values[0], isnan(values[1]) ? NAN : values[1]);
}

cli_line cli_describe_difference(const zs_comparison *comparison)
{
    return values_text(&comparison->scope, comparison->point, comparison->values);
}

void cli_print_comparison(FILE *stream, const cli_state *cli, const zs_comparison *comparison)
{
    fprintf(stream, "%s and %s: ", zs_field_entry(cli->field), zs_field_entry(cli->against));
    if (comparison->proved) {
        print_toned(stream, GOOD, "the same");
        fputs(" (proved: they compile to the same operations)\n", stream);
        return;
    }
    print_toned(stream, comparison->same ? GOOD : BAD,
                comparison->same ? "the same, no difference found" : "different");
    fputs("\n\n", stream);
    if (comparison->same) {
        print_row(stream, "values", GOOD, "agree", line_of(" within %.2g", comparison->difference).text);
    } else {
        print_row(stream, "values", BAD, "DIFFER",
                  isinf(comparison->difference) ? ": one is not finite"
                                                : line_of(" by up to %.3g", comparison->difference).text);
        print_row(stream, "", PLAIN, "", cli_describe_difference(comparison).text);
        print_row(stream, "signs", comparison->same_solid ? GOOD : BAD,
                  comparison->same_solid ? "agree" : "DIFFER", "");
    }
    if (!comparison->same_solid)
        print_row(stream, "", PLAIN, "",
                  values_text(&comparison->scope, comparison->solid_point, comparison->solid_values).text);
    print_scope(stream, &comparison->scope);
}
