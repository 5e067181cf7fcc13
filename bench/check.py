#!/usr/bin/env python3
"""How long `check` takes, from the start of the process to its end."""

from common import PRISM, ROOT, print_costs

FIELDS: dict[str, list] = {
    "The prism": [PRISM],
    "The prism against the library's": [PRISM, "--against", "sdIsoscelesPrism(p, l, h, w) - s"],
    "A twisted box": ["-e", "sdBox(opTwist(p, 1.6), vec3(.45, .9, .25))"],
    "An endless scene": [ROOT / "bench/fields/arches.glsl"],
    "Over 1,000 operations, with jumps": [ROOT / "bench/fields/beads.glsl"],
}

if __name__ == "__main__":
    print_costs("check", FIELDS, runs=3)
