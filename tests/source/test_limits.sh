#!/usr/bin/env bash
# Past each of the limits in docs/glsl.md, the refusal is quick and clear, and needs little memory.
set -euo pipefail
zeroset=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo 1,2,3 >point.csv

# repeat COUNT TEXT: in each copy, @ is its number from 0 and % the next.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN {
        parts = split(text, part, /[@%]/)
        marks = text
        gsub(/[^@%]/, "", marks)
        for (i = 0; i < count; i++)
            for (k = 1; k <= parts; k++)
                printf "%s%s", part[k], k == parts ? "" : i + (substr(marks, k, 1) == "%")
    }'
}

# The sanitizers reserve terabytes.
sanitized=$(grep -c -e __asan_init -e __tsan_init "$zeroset" || true)

# refused MESSAGE [MEGABYTES], with the source on standard input.
refused() {
    cat >scene.glsl
    local status=0
    (
        ((sanitized)) || ulimit -v $((${2:-600} * 1024)) -t 10
        timeout -s KILL 120 "$zeroset" eval scene.glsl --points point.csv --threads 1
    ) >log 2>&1 || status=$?
    if ((status != 2)) || ! grep -q "$1" log; then
        echo "exit status $status, where 2 and '$1' were expected: $(head -c 300 log)"
        exit 1
    fi
}

map='float map(vec3 p) {'
head -c 17000000 /dev/zero | tr '\0' ' ' | refused 'the limit is 16 MB'
echo '#include "scene.glsl"' | refused 'includes nest more than 64 deep'
for i in {0..39}; do repeat 2 "#include \"$((i + 1)).glsl\"\n" >"$i.glsl"; done
touch 40.glsl
echo '#include "0.glsl"' | refused 'grows past 1000000 tokens'
echo "#define A0 x$(repeat 40 '\n#define A% A@ A@')"$'\nA40' | refused 'grows past 1000000 tokens'
echo "#define A0 $(repeat 999 x)$(repeat 15 '\n#define A% A@ A@')"$'\nA15' | refused 'grows past 16 MB'
echo "#define A(x) x"$'\n'"$(repeat 1100 'A(')1$(repeat 1100 ')')" | refused 'nest more than 1000 deep'
echo "#define A($(repeat 257 'a@,') z)" | refused 'more than 256 parameters'
echo "#define A(x) $(repeat 100000 'x ')"$'\n'"$(repeat 100000 'A() ')" | refused 'grows past 1000000 tokens'
echo "#if $(repeat 50000 '-(')"$'\n#endif' | refused 'not an integer expression'
echo "float $(repeat 500 long);" | refused 'longer than 1000 characters'
repeat 100000 '[' | refused 'bad JSON'

for chain in ' + p.y' '.xx' '.xx[0]' ' * ('; do
    echo "$map return p.x$(repeat 50000 "$chain"); }" | refused 'nests more than 2500 deep'
done
echo "$map $(repeat 5000 'if (p.x > 0.) p.y++; else ') ; }" | refused 'nests more than 2500 deep'
echo "$map $(repeat 10001 'if (p.x > 0.) p.y++;') }" | refused 'more than 10000 branches'
echo "$map switch (1) { $(repeat 40000 'case @: break;') } }" | refused 'more than 10000 branches'
echo "int a[] = int[]($(repeat 70000 '1, ') 1);" | refused 'more than 65000 items'
repeat 20001 'uniform float u@;' | refused 'more than 20000 names'
repeat 100000 'void f();' | refused 'more than 20000 names'
echo 'struct S { float a; }; uniform S s[300000];' | refused 'more than 10000 uniforms'
repeat 1001 'struct S@ { float a; };' | refused 'more than 1000 structs'
echo "uniform U { $(repeat 1001 'float a@;') } u;" | refused 'more than 1000 members'
repeat 5002 'void f%() { f@(); }' | refused 'more than 5000 pairs'
echo "struct S0 { float a; }; $(repeat 40 'struct S% { S@ a, b; };')" | refused 'structs or arrays are too large'
echo "$map float a[99999999], b[99999999]; return float(a == b); }" | refused 'structs or arrays are too large'
echo "const int n = 99 * 99; $map float a[n][n], b[n][n]; return float(a == b); }" | refused 'structs or arrays'
repeat 20 'float a@[999999];' | refused '16777216 numbers in all'

first='float f0(vec3 p) { return sin(p.x); }'
echo "$first $(repeat 300 'float f%(vec3 p) { return f@(p); }')" | refused 'nest more than 256 deep'
# The rest run up to their limits, which is slow under the sanitizers.
((sanitized)) && exit
echo "$first $(repeat 60 'float f%(vec3 p) { return f@(p + 1.) + f@(p * 2.); }')" | refused '4 million operations'
echo "$first $(repeat 60 'float f%(vec3 p) { return f@(p) + f@(p); }')" | refused 'take too long to expand'
echo "$map $(repeat 100000 'p += p.yzx;') return p.x; }" | refused 'out of memory' 200
