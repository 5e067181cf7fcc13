#!/usr/bin/env python3
"""How long `bake` takes, and in how much memory. The output is thrown away, so that the disk has no part in it."""

from common import PRISM, ROOT, print_costs

BEADS = ROOT / "bench/fields/beads.glsl"
SAMPLES = ["--near", "1000000", "--gradient"]
JOBS: dict[str, list] = {
    "The prism, 128 cubed": [PRISM, "--size", "128"],
    "The prism, 1024 cubed": [PRISM, "--size", "1024"],
    "The prism, a million samples near the surface with gradients": [PRISM, *SAMPLES],
    "Over 1,000 operations, 256 cubed": [BEADS, "--size", "256"],
    "The same, a million samples": [BEADS, *SAMPLES],
    "The same, true distances at 128 cubed": [BEADS, "--size", "128", "--true-distance"],
}

if __name__ == "__main__":
    print_costs("bake", {title: [*words, "-o", "/dev/null"] for title, words in JOBS.items()}, runs=2)
