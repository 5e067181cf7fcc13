// SPIR-V to graph. Only glslang's output ever gets there, and changed text seldom compiles, so the input
// chooses among the rules of a grammar whose every program is valid GLSL.
#include "fuzz.h"

#include <string.h>

enum { MAX_DEPTH = 9, MAX_LONG_LOOPS = 3 };

// "$x" stands for one of x's choices, of which the first ends the recursion.
static const char *const rules[128] = {
    ['P'] = "struct S { float a; vec3 v; int n[2]; }; uniform float u = .5; uniform int k = 3;"
            "const float table[4] = float[](1., -2., .5, 4.); float g = 1.;\n"
            "float first(vec3 p, inout float o) { $D $S $S return $f; }\n"
            "#define CALL first\n"
            "float map(vec3 p) { float o = p.y; $D $S $S $S $S return $f + x + v.x + s.a + a[1]; }\n",
    ['D'] = "float x = p.x, y, a[3]; int i = 1, j = int(p.z); uint w = 7u; bool b = p.y > 0.; vec3 v = p;"
            "mat3 m = mat3(1.); S s, t[2];\n",
    ['S'] =
        "x += 1.;`$l = $f;`$l *= $f;`$L = $v;`i = $i;`j += $i;`w = $w;`b = $b;`m = $m;`s = $s;`t[$x] = $s;"
        "`s.n[$x] = $i;`v.zx = $v.xy;`{ $S $S }`{ $S $S $S }\n`if ($b) { $S }`if ($b) { $S } else { $S }"
        "`if ($b) return $f;`for (int n = 0; n < 3; n++) { $B $B }`for (int n = 0; n < k; n++) { $B $B }"
        "`for (int n = 0; n < ($i & 3); n++) { $B $B }`for (float n = 0.; n < 70.; n += .5) { $B }"
        "`{ int n = 0; while (n++ < 3 && $b) { $B $B } }`{ int n = 0; do { $B $B } while (++n < 3 && $b); }"
        "`switch ($i) { case 0: $S case 1: $S break; default: $S case 5: $S }"
        "`switch ($i) { case 2: if ($b) break; $S }`a = float[]($f, $f, $f);`x = modf($f, y);"
        "`\n#ifdef CALL\n$l = CALL($v, $l);\n#endif\n",
    ['B'] = "y += float(n);`$S`if ($b) break;`if ($b) continue;`if ($b) { $B $B } else { $B }`a[int(n)] = $f;"
            "`switch ($i) { case 1: continue; case 2: $B default: $B }`if ($b) return $f;",
    ['l'] = "x`y`o`g`v.y`v[$x]`a[$x]`s.a`t[$x].v.z`m[$x][$x]",
    ['L'] = "v`p`s.v`m[$x]`t[$x].v",
    ['x'] = "i`0`1`j`(j + $i)",
    ['f'] =
        "x`$l`p.z`u`iTime`0.`1.`(-.5)`3.`1e30`table[$x]`float($i)`float($w)`float($b)`($f + $f)`($f - $f)"
        "`($f * $f)`($f / $f)`(-$f)`($b ? $f : $f)`$1($f)`$2($f, $f)`$3($f, $f, $f)`length($v)`dot($v, $v)"
        "`distance($v, $v)`$v[$x]`determinant($m)`($l += $f)`($l++)`($f, $f)`$s.a`intBitsToFloat($i & "
        "0x7f7fffff)",
    ['1'] = "abs`sign`floor`ceil`fract`trunc`round`roundEven`sqrt`inversesqrt`sin`cos`tan`asin`acos`atan`exp"
            "`log`exp2`log2`sinh`tanh`acosh`radians`normalize",
    ['2'] = "min`max`mod`pow`step`atan`reflect",
    ['3'] = "mix`clamp`smoothstep`faceforward",
    ['v'] = "p`$L`vec3($f)`vec3($f, $f, $f)`$v.zxy`($v + $v)`($v * $f)`($m * $v)`($v * $m)`$1($v)`$2($v, $v)"
            "`$3($v, $v, $v)`cross($v, $v)`refract($v, $v, $f)`mix($v, $v, lessThan($v, $v))`($b ? $v : $v)"
            "`vec3(ivec3($v) / ivec3(j))",
    ['m'] = "m`mat3($f)`mat3($v, $v, $v)`($m * $m)`transpose($m)`inverse($m)`outerProduct($v, $v)`($m + $f)",
    ['s'] = "s`t[$x]`S($f, $v, int[]($i, $i))`($b ? $s : $s)",
    ['i'] =
        "j`i`k`0`2`(-1)`0x7fffffff`s.n[$x]`int($f)`int($w)`($i + $i)`($i * $i)`($i / $i)`($i % $i)`($i & $i)"
        "`($i ^ $i)`($i << $x)`($i >> $x)`(~$i)`(-$i)`abs($i)`min($i, $i)`clamp($i, $i, $i)`(i++)`($b ? $i : "
        "$i)",
    ['w'] =
        "w`3u`0xffffffffu`uint($i)`uint($f)`($w * $w)`($w / $w)`($w % $w)`($w >> $x)`max($w, $w)`($w - $w)",
    ['b'] = "b`true`false`($f < $f)`($f >= $f)`($f == $f)`($i < $i)`($i != $i)`($w > $w)`(!$b)`($b && $b)"
            "`($b || $b)`($b ^^ $b)`($v == $v)`($s != $s)`isnan($f)`isinf($f)`any(greaterThan($v, $v))",
};

typedef struct chooser {
    const uint8_t *at, *end;
    FILE *program;
} chooser;

static void expand(chooser *input, char symbol, int depth)
{
    const char *rule = rules[(int)symbol];
    int count = 1;
    for (const char *at = rule; *at; at++)
        count += *at == '`';
    int choice = count > 1 && depth < MAX_DEPTH && input->at < input->end ? *input->at++ % count : 0;
    for (; choice > 0; rule++)
        choice -= *rule == '`';
    for (; *rule && *rule != '`'; rule++) {
        if (*rule == '$')
            expand(input, *++rule, depth + 1);
        else
            putc(*rule, input->program);
    }
}

// Four within one another are 400 million turns of honest work.
static bool may_take_minutes(const char *text)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, "n < 70.")); at++)
        count++;
    return count > MAX_LONG_LOOPS;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text;
    size_t length;
    chooser input = {bytes, bytes + size, open_memstream(&text, &length)};
    expand(&input, 'P', 0);
    require(fclose(input.program) == 0);
    if (getenv("SHOW_PROGRAM"))
        puts(text), fflush(stdout);
    zs_error error;
    if (!may_take_minutes(text) && try_field(text, length, &error) != ZS_OK &&
        !strstr(error.message, "limit")) {
        fprintf(stderr, "%s%s\n", text, error.message);
        abort();
    }
    free(text);
    return 0;
}
