#!/usr/bin/env python3
"""How long `check` takes, from the start of the process to its end."""

from common import BUILD, ROOT, build, cost_of, print_heading, print_row

FIELDS = {
    "The prism": [ROOT / "examples/prism.glsl"],
    "The prism against the library's": [ROOT / "examples/prism.glsl", "--against", "sdIsoscelesPrism(p, l, h, w) - s"],
    "A twisted box": ["-e", "sdBox(opTwist(p, 1.6), vec3(.45, .9, .25))"],
    "An endless scene": [ROOT / "bench/fields/arches.glsl"],
    "Over 1,000 operations, with jumps": [ROOT / "bench/fields/beads.glsl"],
}


def main() -> None:
    build("zeroset")
    print_heading("`check`", "Seconds", "CPU seconds", "MB")
    for title, words in FIELDS.items():
        cost = cost_of(BUILD / "zeroset", "check", *words, runs=3)
        print_row(title, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
