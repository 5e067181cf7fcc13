#!/usr/bin/env python3
"""How fast exported C runs in a plain loop on one thread."""

import tempfile
from pathlib import Path

from common import PRISM, ZEROSET, build, output_of, print_heading, print_row

FIELDS: dict[str, list] = {
    "prism": [PRISM],
    "gyroid in a box": ["-e", "max(sdGyroid(p, .5, .05), sdBox(p, vec3(1)))"],
}
FLAGS = ["-O2", "-O2 -march=native", "-O3 -march=native -fno-math-errno -fno-trapping-math"]
PROGRAM = """
#include "field.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
enum { POINTS = 4096, ROUNDS = 2000 };
float x[POINTS], y[POINTS], z[POINTS], out[POINTS];
int main(void)
{
    for (int i = 0; i < POINTS; i++)
        x[i] = 3 * drand48() - 1.5, y[i] = 3 * drand48() - 1.5, z[i] = 3 * drand48() - 1.5;
    clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++) {
        SETUP;
        for (int i = 0; i < POINTS; i++)
            out[i] = field_value(PARAMETERS x[i], y[i], z[i]);
        __asm__ volatile("" ::: "memory");
    }
    printf("%.0f", 1e-6 * POINTS * ROUNDS * CLOCKS_PER_SEC / (clock() - start));
}
"""


def main() -> None:
    build("zeroset")
    print_heading("Field", *(f"`{flags}`, million points a second" for flags in FLAGS))
    with tempfile.TemporaryDirectory() as name:
        header, source, program = (Path(name) / file for file in ("field.h", "main.c", "main"))
        source.write_text(PROGRAM)
        for title, words in FIELDS.items():
            output_of(ZEROSET, "export", *words, "-o", header, "--json")
            macros = ["-DSETUP=", "-DPARAMETERS="]
            if "field_parameters" in header.read_text():
                macros = ["-DSETUP=field_parameters u = field_defaults()", "-DPARAMETERS=&u,"]
            speeds = []
            for flags in FLAGS:
                output_of("cc", *flags.split(), *macros, source, "-lm", "-o", program)
                speeds.append(output_of(program))
            print_row(title, *speeds)


if __name__ == "__main__":
    main()
