#!/usr/bin/env python3
"""How long `bake` takes, and in how much memory. The output is thrown away, so that the disk has no part in it."""

from common import BUILD, ROOT, build, cost_of, print_heading, print_row

FIELDS = {"The prism": ROOT / "examples/prism.glsl", "Over 1,000 operations": ROOT / "bench/fields/beads.glsl"}
JOBS = {
    "128 cubed": ["--size", "128"],
    "128 cubed, true distances": ["--size", "128", "--true-distance"],
    "1024 cubed": ["--size", "1024"],
    "A million samples near the surface, with gradients": ["--near", "1000000", "--gradient"],
}


def main() -> None:
    build("zeroset")
    print_heading("`bake`", "Field", "Seconds", "CPU seconds", "MB")
    for job, words in JOBS.items():
        for title, path in FIELDS.items():
            cost = cost_of(BUILD / "zeroset", "bake", path, *words, "-o", "/dev/null", runs=2)
            print_row(job, title, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
