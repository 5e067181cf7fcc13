#include "support/support.h"

#include <math.h>

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", value, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

const run_result *check_status(const run_result *result, int status, const char *file, int line)
{
    if (result->status != status) {
        print_error("exit status %d, not %d: %s\n", result->status, status, result->err);
        _fail(file, line);
    }
    return result;
}
