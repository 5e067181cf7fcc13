#!/usr/bin/env bash
# With little address space, each command refuses what is too large, and otherwise works or says that memory ran out.
# The sanitizers cannot run so, which is why this is no test.
set -euo pipefail
zeroset=$1
cp "$(dirname "$0")/../../examples/prism.glsl" .

# within MEGABYTES ARGUMENT...
within() {
    status=0
    messages=$(ulimit -v $(($1 << 10)) && timeout 60 "$zeroset" "${@:2}" 2>&1 >/dev/null) || status=$?
}

fail() {
    echo "$*: status $status: $messages"
    exit 1
}

# refused MESSAGE ARGUMENT...
refused() {
    within "${room:-200}" "${@:2}"
    [[ $status == 2 && $messages == *$1* ]] || fail "${@:2}"
}

echo 'void mainImage(out vec4 o, vec2 f) { o = vec4(f, 0, 1); }' >shader.glsl
for size in 100000x100000 32768x32768 2147483647x2 4294967297x1 0x10; do
    refused "${size%x*}" render prism.glsl --size $size -o a.png
    refused "${size%x*}" render shader.glsl --size $size -o a.png
    refused "${size%x*}" plot prism.glsl --size $size -o a.png
done
refused memory render prism.glsl --size 16384x16384 -o a.png
refused memory plot prism.glsl --size 8192x8192 -o a.png
refused 'too fine' mesh prism.glsl --tolerance 1e-6 -o a.stl
refused 16384 bake prism.glsl --size 16385x1 -o a.npy
refused points bake prism.glsl --size 16384 -o a.npy
refused limit bake prism.glsl --near 2e9 -o a.npy

echo 'float map(vec3 p) { while (p.x > 0.) p.y++; return p.y; }' >loop.glsl
refused 'loop.glsl:1: ' eval loop.glsl --at 1,2,3

# Lavapipe alone takes a gigabyte of addresses.
refused_shader() {
    echo "$2 void mainImage(out vec4 o, vec2 f) { $3 }" >shader.glsl
    LP_NUM_THREADS=2 room=2000 refused "$1" render shader.glsl --device cpu --threads 2 --size 1 -o a.png
}
calls='float f0() { return iTime; }'
for i in {1..60}; do calls+=" float f$i() { return f$((i - 1))() + f$((i - 1))(); }"; done
refused_shader 'calls expand' "$calls" 'o.r = f60();'
refused_shader 'too large' '' 'float a[999 * 999]; o.r = a[iFrame];'
refused_shader loop '' 'for (;;) o.r++;'

# A grid of 1024 cubed streams.
for extension in npy ktx2 vti; do
    ln -s /dev/null "null.$extension"
    within 300 bake -e 'length(p) - 1.' --size 1024 --device cpu --threads 2 -o "null.$extension"
    ((status == 0)) || fail "a large .$extension"
done

# Headers that promise far more than their files hold.
python3 - <<'END'
import struct
import zlib

header = b"IHDR" + struct.pack(">IIBBBBB", 900000, 900000, 8, 6, 0, 0, 0)
chunks = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\1IDAT"
open("huge.png", "wb").write(b"\x89PNG\r\n\x1a\n" + chunks)
open("huge.npy", "wb").write(b"\x93NUMPY\1\0\x40\0" + b"{'descr': '<f4', 'shape': (9000000000000, 3)}".ljust(64))
open("huge.bin", "wb").write(b"BIN\0" + struct.pack("<IIIBBH", 9000, 9000, 9000, 1, 0, 0))
END
echo 'float map(vec3 p) { return texture(iChannel0, p).x; }' >volume.glsl
refused 512 eval volume.glsl --channel0 huge.bin --at 0,0,0
refused 8192 eval -e 'texture(iChannel0, p.xy).x' --channel0 huge.png --at 0,0,0
refused 'cut short' eval prism.glsl --points huge.npy -o a.npy
refused 'too long' eval prism.glsl --points <(yes 1 | tr -d '\n')
refused 'no text' eval prism.glsl --points /dev/zero

# From too little to load the program, up to enough.
while read -ra words; do
    for ((megabytes = 16; ; megabytes += 2)); do
        within $megabytes "${words[@]}" prism.glsl --device cpu --threads 2
        ((status)) || break
        [[ $status == 127 || ($status == 2 && $messages == *memory*) ]] || fail "${words[*]} in $megabytes MB"
        ((megabytes < 400)) || fail "${words[*]} needs too much"
    done
done <<'END'
render --size 640x360 -o a.png
plot --size 640x360 -o a.png
check --effort .1
mesh -o a.3mf
eval --at 1,2,3 --gradient --json
export -o a.c
END
