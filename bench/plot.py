#!/usr/bin/env python3
"""How long zeroset plot takes, from start to exit, at its default size."""

import tempfile
from pathlib import Path

from common import PRISM, ROOT, ZEROSET, build, cost_of, print_heading, print_row

FIELDS = [PRISM, *sorted((ROOT / "bench/fields").glob("*.glsl"))]
KINDS = {"Contours": [], "`--probe`": ["--probe", "1,0.8"], "`--regions`": ["--regions"], "`--error`": ["--error"]}


def main() -> None:
    build("zeroset")
    print_heading("Field", *(f"{kind}, s (CPU s)" for kind in KINDS))
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "plot.png"
        for file in FIELDS:
            costs = [cost_of(ZEROSET, "plot", file, *words, "-o", output, runs=3) for words in KINDS.values()]
            print_row(file.stem, *(f"{cost.seconds:.2f} ({cost.cpu_seconds:.2f})" for cost in costs))


if __name__ == "__main__":
    main()
