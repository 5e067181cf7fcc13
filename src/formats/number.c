// A float has 29 bits fewer than a double, so double arithmetic converts it both ways with room to spare, at
// a tenth of the cost of printf() and strtod().
#include "formats/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_EXACT_POWER = 22, SPARE_BITS = 29 };

static double times_power_of_ten(double value, int exponent)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > MAX_EXACT_POWER; exponent -= MAX_EXACT_POWER)
        value *= powers[MAX_EXACT_POWER];
    for (; exponent < -MAX_EXACT_POWER; exponent += MAX_EXACT_POWER)
        value /= powers[MAX_EXACT_POWER];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

// The fewest digits such that digits * 10^exponent lies safely nearer to `value` than to its neighbours.
static uint64_t shortest_digits(float value, int *exponent)
{
    uint32_t bits, bits_below;
    float below;
    memcpy(&bits, &value, sizeof bits);
    bits_below = bits - 1;
    memcpy(&below, &bits_below, sizeof below);
    *exponent = (int)((bits >> 23 ? (int)(bits >> 23) - 127 : -149) * 0.30103 + 100) - 109;
    double scale = times_power_of_ten(1, -*exponent), scaled = value * scale;
    double reach_down = ((double)value - below) * 0.499999 * scale;
    double reach_up = bits << 9 || bits >> 23 < 2 ? reach_down : 2 * reach_down;
    uint64_t low = (uint64_t)(scaled - reach_down), high = (uint64_t)(scaled + reach_up);
    double unit = 1;
    for (; low / 10 < high / 10; ++*exponent) {
        low /= 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t nearest =
        (uint64_t)(scaled / unit + 0.5); // NOLINT(bugprone-incorrect-roundings): it is positive
    return nearest <= low ? low + 1 : nearest > high ? high : nearest;
}

static char *put_digits(char *to, float value)
{
    int exponent, count = 0;
    char reversed[20];
    for (uint64_t digits = shortest_digits(value, &exponent); digits; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    int magnitude = count + exponent - 1;
    bool scientific = magnitude < -4 || magnitude > 8;
    int whole = scientific ? 1 : magnitude + 1;
    if (whole <= 0) {
        memcpy(to, "0.000", 6);
        to += 2 - whole;
    }
    for (int i = 0; i < count || i < whole; i++) {
        if (i == whole && i > 0)
            *to++ = '.';
        *to++ = (char)(i < count ? reversed[count - 1 - i] : '0');
    }
    if (scientific) {
        *to++ = 'e';
        *to++ = magnitude < 0 ? '-' : '+';
        *to++ = (char)('0' + abs(magnitude) / 10);
        *to++ = (char)('0' + abs(magnitude) % 10);
    }
    return to;
}

size_t zs_float_text(float value, char text[ZS_FLOAT_TEXT_SIZE])
{
    char *end = text;
    if (signbit(value) && !isnan(value))
        *end++ = '-';
    if (isfinite(value) && value != 0)
        end = put_digits(end, fabsf(value));
    else
        end = stpcpy(end, isnan(value) ? "nan" : value == 0 ? "0" : "inf");
    *end = 0;
    return (size_t)(end - text);
}

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

// Passes a sign, and says whether it was a minus.
static bool take_sign(const char **at, const char *end)
{
    static const char typeset_minus[] = "\u2212";
    if (end - *at >= 3 && memcmp(*at, typeset_minus, 3) == 0) {
        *at += 3;
        return true;
    }
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool parse_word(const char *text, const char *end, float *value)
{
    size_t length = (size_t)(end - text);
    *value = length == 3 && strncasecmp(text, "nan", 3) == 0 ? NAN : INFINITY;
    return isnan(*value) || ((length == 3 || length == 8) && strncasecmp(text, "infinity", length) == 0);
}

static float scale_digits(uint64_t digits, int exponent)
{
    if (abs(exponent) <= MAX_EXACT_POWER) {
        double estimate = times_power_of_ten((double)digits, exponent);
        uint64_t bits, half = 1u << (SPARE_BITS - 1);
        memcpy(&bits, &estimate, sizeof bits);
        if ((bits & (2 * half - 1)) - (half - 4) > 8) // not so near a tie that its last bits matter
            return (float)estimate;
    }
    char plain[48];
    snprintf(plain, sizeof plain, "%" PRIu64 "e%d", digits, exponent);
    return (float)strtod(plain, NULL);
}

static bool parse_digits(const char *at, const char *end, char decimal_mark, float *value)
{
    uint64_t digits = 0;
    int exponent = 0;
    bool any = false, fraction = false;
    for (; at < end; at++) {
        if (is_digit(at, end)) {
            bool room = digits < UINT64_MAX / 10 - 1;
            digits = room ? digits * 10 + (uint64_t)(*at - '0') : digits;
            exponent += !room - fraction;
            any = true;
        } else if (*at == decimal_mark && !fraction) {
            fraction = true;
        } else {
            break;
        }
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        bool negative = take_sign(&at, end);
        int written = 0;
        any &= is_digit(at, end);
        for (; is_digit(at, end); at++)
            written = written < 100000 ? written * 10 + (*at - '0') : written;
        exponent += negative ? -written : written;
    }
    *value = scale_digits(digits, exponent);
    return any && at == end;
}

bool zs_float_parse(const char *text, const char *end, char decimal_mark, float *value)
{
    bool negative = take_sign(&text, end);
    bool parsed = parse_digits(text, end, decimal_mark, value) || parse_word(text, end, value);
    *value = negative ? -*value : *value;
    return parsed;
}
