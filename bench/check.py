#!/usr/bin/env python3
"""How long `check` takes, from the start of the process to its end."""

import tempfile
from pathlib import Path

from common import PRISM, ROOT, print_costs

FIELDS: dict[str, list] = {
    "The prism": [PRISM],
    "The prism against the library's": [PRISM, "--against", "sdIsoscelesPrism(p, l, h, w) - s"],
    "A twisted box": ["-e", "sdBox(opTwist(p, 1.6), vec3(.45, .9, .25))"],
    "An endless scene": [ROOT / "bench/fields/arches.glsl"],
    "Over 1,000 operations, with jumps": [ROOT / "bench/fields/beads.glsl"],
    "A smooth union of 1,000 balls": [ROOT / "bench/fields/blobs.glsl"],
}
BALLS = """float map(vec3 p) {
    float d = 10.;
    for (int i = 0; i < 12500; i++)
        d = min(d, length(p - fract(float(i) * vec3(.8191725, .6710436, .5497005))) - .017235);
    return d;
}"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        balls = Path(folder) / "balls.glsl"
        balls.write_text(BALLS)
        print_costs("check", {**FIELDS, "12,500 balls, in 100,000 operations": [balls]}, runs=3)
