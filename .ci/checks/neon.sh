#!/usr/bin/env bash
# The engine, built for 64-bit Arm and run under QEMU, passes the back ends' tests and gives this machine's bits.
set -euo pipefail
build=$(dirname "$1")
root=$(cd "$(dirname "$0")/../.." && pwd)

# Unused sections are dropped, and with them all need of the front end's libraries.
flags=(-std=c17 -O1 -ffp-contract=off -fno-math-errno -ffunction-sections -D_GNU_SOURCE '-DZS_VERSION=""'
    -I"$root/tests/arm" -I"$root/tests" -I"$root/src" -I"$root/include" -I"$build/generated" -idirafter /usr/include)
support=("$root"/tests/support/{assertions,fields,graphs}.c)
for file in "$root"/src/{base,graph,tape,backend}/*.c "$root"/src/source/{source,files}.c "${support[@]}"; do
    [[ $file =~ backend/(gpu|vulkan|text) ]] ||
        aarch64-linux-gnu-gcc "${flags[@]}" -Wall -Wextra -Werror -c "$file" -o "$(tr / - <<<"${file#"$root/"}").o"
done

on_arm() {
    aarch64-linux-gnu-gcc "${flags[@]}" -static -Wl,--gc-sections "$root/tests/$1" ./*.o -lm -o program
    qemu-aarch64 ./program
}
on_arm backend/test_conformance.c | grep 'random_graphs_match_the_baseline passed'
on_arm backend/test_bounds.c | grep 'each_operation_is_contained passed'
on_arm arm/digest.c >arm.txt

read -ra libraries <<<"$(pkg-config --static --libs "$build/packaging/zeroset.pc")"
cc "${flags[@]}" -Wl,--gc-sections "$root/tests/arm/digest.c" "${support[@]}" \
    "${libraries[@]/#-lzeroset/$build/libzeroset.a}" -o program
./program | diff - arm.txt
