#!/usr/bin/env python3
"""How long `bake` takes, and in how much memory. The output is thrown away, so that the disk has no part in it."""

from common import BUILD, ROOT, build, cost_of, print_heading, print_row

PRISM, BEADS = ROOT / "examples/prism.glsl", ROOT / "bench/fields/beads.glsl"
SAMPLES = ["--near", "1000000", "--gradient"]
JOBS = {
    "The prism, 128 cubed": [PRISM, "--size", "128"],
    "The prism, 1024 cubed": [PRISM, "--size", "1024"],
    "The prism, a million samples near the surface with gradients": [PRISM, *SAMPLES],
    "Over 1,000 operations, 256 cubed": [BEADS, "--size", "256"],
    "The same, a million samples": [BEADS, *SAMPLES],
    "The same, true distances at 128 cubed": [BEADS, "--size", "128", "--true-distance"],
}


def main() -> None:
    build("zeroset")
    print_heading("`bake`", "Seconds", "CPU seconds", "MB")
    for title, words in JOBS.items():
        cost = cost_of(BUILD / "zeroset", "bake", *words, "-o", "/dev/null", runs=2)
        print_row(title, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
