// A float has 29 bits fewer than a double, so double arithmetic converts it both ways with room to spare, at
// a tenth of the cost of printf() and strtod().
#include "formats/number.h"

#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_EXACT_POWER = 22, SPARE_BITS = 29, MAX_DIGITS = 9 };

#define EIGHT_ZEROS 0x3030303030303030u

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double times_power_of_ten(double value, int exponent)
{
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
    uint64_t low = (uint64_t)(int64_t)(scaled - reach_down), high = (uint64_t)(int64_t)(scaled + reach_up);
    // Most floats shed up to three digits, and no branch could foresee how many.
    uint64_t lows[] = {low, low / 10, low / 100, low / 1000},
             highs[] = {high, high / 10, high / 100, high / 1000};
    int shed = (lows[1] < highs[1]) + (lows[2] < highs[2]) + (lows[3] < highs[3]);
    double unit = powers[shed];
    low = lows[shed];
    high = highs[shed];
    for (*exponent += shed; low / 10 < high / 10; ++*exponent) {
        low /= 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t nearest =
        (uint64_t)(scaled / unit + 0.5); // NOLINT(bugprone-incorrect-roundings): it is positive
    return nearest <= low ? low + 1 : nearest > high ? high : nearest;
}

// Eight digits as text, in the order of memory. Each step halves the digits in all lanes of the word at once.
static uint64_t spell_eight(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t upper = fours * 10486 >> 20 & 0x7f0000007f, twos = upper | (fours - 100 * upper) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return htole64((tens | (twos - 10 * tens) << 8) + EIGHT_ZEROS);
}

// Copies of one size are quicker than exact ones, and the text has room for them.
static char *put_digits(char *to, float value)
{
    int exponent, count = 1;
    uint64_t digits = shortest_digits(value, &exponent), last = spell_eight(digits % 100000000);
    for (uint64_t power = 10; power <= 100000000; power *= 10)
        count += digits >= power;
    char spelled[3 * MAX_DIGITS];
    memset(spelled, '0', sizeof spelled);
    spelled[0] = (char)('0' + digits / 100000000);
    memcpy(spelled + 1, &last, sizeof last);
    const char *first = spelled + MAX_DIGITS - count;

    int magnitude = count + exponent - 1;
    bool scientific = magnitude < -4 || magnitude > 8;
    int whole = scientific ? 1 : magnitude + 1;
    if (whole <= 0) {
        memcpy(to, "0.000", 6);
        memcpy(to + 2 - whole, first, MAX_DIGITS);
        return to + 2 - whole + count;
    }
    memcpy(to, first, MAX_DIGITS);
    to[whole] = '.';
    memcpy(to + whole + 1, first + whole, MAX_DIGITS - 1);
    to += count > whole ? count + 1 : whole;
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
    *text = '-';
    char *end = text + (signbit(value) && !isnan(value));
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
    char sign = *at < end ? **at : '\0';
    *at += (sign == '-') | (sign == '+');
    return sign == '-';
}

static bool parse_word(const char *text, const char *end, float *value)
{
    size_t length = (size_t)(end - text);
    *value = length == 3 && strncasecmp(text, "nan", 3) == 0 ? NAN : INFINITY;
    return isnan(*value) || ((length == 3 || length == 8) && strncasecmp(text, "infinity", length) == 0);
}

static float scale_digits(uint64_t digits, int exponent)
{
    if (abs(exponent) <= 2 * MAX_EXACT_POWER) {
        double estimate = times_power_of_ten((double)digits, exponent);
        uint64_t bits, half = 1u << (SPARE_BITS - 1);
        memcpy(&bits, &estimate, sizeof bits);
        bool near_tie = (bits & (2 * half - 1)) - (half - 4) <= 8;
        if (!near_tie && (estimate >= FLT_MIN || digits == 0))
            return (float)estimate;
    }
    char plain[48];
    snprintf(plain, sizeof plain, "%" PRIu64 "e%d", digits, exponent);
    return (float)strtod(plain, NULL);
}

// Appends to `digits` while they have room, and counts the rest as `dropped`.
static inline const char *take_digits(const char *at, const char *end, uint64_t *digits, int *dropped)
{
    for (uint64_t word; end - at >= 8 && *digits < 100000000000; at += 8) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ EIGHT_ZEROS;
        if ((word | (word + 0x7676767676767676)) & 0x8080808080808080) // a byte is above 9
            break;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    for (; is_digit(at, end); at++) {
        if (*digits < UINT64_MAX / 10 - 1)
            *digits = *digits * 10 + (uint64_t)(*at - '0');
        else
            ++*dropped;
    }
    return at;
}

const char *zs_float_scan(const char *at, const char *end, char decimal_mark, float *value)
{
    bool negative = take_sign(&at, end);
    const char *start = at;
    uint64_t digits = 0;
    int exponent = 0;
    at = take_digits(at, end, &digits, &exponent);
    bool has_mark = decimal_mark && at < end && *at == decimal_mark;
    if (has_mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &digits, &exponent);
        exponent -= (int)(at - fraction);
    }
    if (at - start == has_mark)
        return NULL;
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        int written = 0, sign = take_sign(&at, end) ? -1 : 1;
        if (!is_digit(at, end))
            return NULL;
        for (; is_digit(at, end); at++)
            written = written < 100000000 ? written * 10 + (*at - '0') : written;
        exponent += sign * written;
    }
    *value = copysignf(scale_digits(digits, exponent), (float)-negative);
    return at;
}

bool zs_float_parse(const char *text, const char *end, char decimal_mark, float *value)
{
    if (zs_float_scan(text, end, decimal_mark, value) == end)
        return true;
    bool negative = take_sign(&text, end), parsed = parse_word(text, end, value);
    *value = negative ? -*value : *value;
    return parsed;
}
