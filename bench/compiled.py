#!/usr/bin/python3
"""Times bulk evaluation of a .vm file on one thread: each back end beside the same expression compiled ahead of
time with vector intrinsics, and beside Mesa's lavapipe."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import BUILD, build, output_of, print_heading, print_row

POINTS = 1 << 20

# It gets its points as separate columns, which spares it the shuffling that zeroset's rows need.
PROGRAM = """
#include <immintrin.h>
#include <stdio.h>
#include <time.h>
#ifdef __AVX512F__
#define V(name) _mm512_##name##_ps
typedef __m512 vector;
#else
#define V(name) _mm256_##name##_ps
typedef __m256 vector;
#endif
enum { LANES = sizeof(vector) / 4 };
float rows[POINTS][3], x[POINTS], y[POINTS], z[POINTS], out[POINTS];
__attribute__((noinline)) void run(void) { for (int i = 0; i < POINTS; i += LANES) { BODY } }
int main(int count, char **words) {
    fread(rows, sizeof rows, 1, fopen(words[1], "rb"));
    for (int i = 0; i < POINTS; i++) x[i] = rows[i][0], y[i] = rows[i][1], z[i] = rows[i][2];
    double best = 1e9;
    for (int turn = 0; turn < 100; turn++) {
        struct timespec from, to;
        clock_gettime(CLOCK_MONOTONIC, &from), run(), clock_gettime(CLOCK_MONOTONIC, &to);
        double seconds = to.tv_sec - from.tv_sec + 1e-9 * (to.tv_nsec - from.tv_nsec);
        best = seconds < best ? seconds : best;
    }
    fwrite(out, sizeof out, 1, fopen(words[2], "wb"));
    printf("%g\\n", best);
}
"""


def intrinsic(operation: str, operands: list[str]) -> str:
    if operation == "const":
        return f"V(set1)({operands[0]})"
    if operation.startswith("var-"):
        return f"V(loadu)({operation[-1]} + i)"
    names = [f"n{name}" for name in operands]
    special = {"neg": f"-{names[0]}", "square": f"{names[0]} * {names[0]}"}
    return special.get(operation, f"V({operation})({', '.join(names)})")


def compile_model(model: Path, program: Path) -> None:
    lines = [line.split() for line in model.read_text().splitlines() if line and not line.startswith("#")]
    body = "".join(f"vector n{name} = {intrinsic(operation, operands)};\n" for name, operation, *operands in lines)
    source = program.with_suffix(".c")
    source.write_text(PROGRAM.replace("BODY", f"{body}V(storeu)(out + i, n{lines[-1][0]});"))
    output_of("cc", "-O3", "-march=native", "-w", f"-DPOINTS={POINTS}", source, "-o", program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a .vm file of plain arithmetic, such as colonnade.vm")
    model = parser.parse_args().model
    build("bench_engine")
    with tempfile.TemporaryDirectory() as name:
        program, points, out = (Path(name) / file for file in ("compiled", "points", "out"))
        np.random.default_rng(1).uniform(-1, 1, (POINTS, 3)).astype(np.float32).tofile(points)
        compile_model(model, program)
        compiled = float(output_of(program, points, out))
        wanted = np.fromfile(out, np.float32)
        print_heading(model.name, "Million points a second", "Share of compiled")
        print_row("compiled ahead of time", f"{POINTS / compiled / 1e6:.0f}", "100%")
        lavapipe = {"LP_NUM_THREADS": "1", "VK_LOADER_DRIVERS_SELECT": "lvp*"}
        variants = {"native": "", "native, AVX2": "-avx2", "interpreter": "-interpreted", "lavapipe": "-gpu"}
        for title, variant in variants.items():
            printed = output_of(BUILD / "bench_engine", f"values{variant}", model, 1, 1, 1, out, points, **lavapipe)
            np.testing.assert_allclose(np.fromfile(out, np.float32), wanted, rtol=1e-4, atol=1e-4)
            seconds = float(printed.split()[0])
            print_row(title, f"{POINTS / seconds / 1e6:.0f}", f"{compiled / seconds:.0%}")


if __name__ == "__main__":
    main()
