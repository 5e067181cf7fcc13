#!/usr/bin/env python3
"""From text to one value: the whole process, on small and on generated sources."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import PRISM, ZEROSET, build, cost_of, print_heading, print_row


def union(body: str, head: str = "") -> str:
    return f"{head}\nfloat map(vec3 p) {{ float d = 1e9;\n{body}\nreturn d; }}\n"


def sources() -> Iterator[tuple[str, str]]:
    yield "A `.vm` of one operation, with no glslang", "x var-x\n"
    yield "The prism", PRISM.read_text()
    for count in 1000, 10000:
        centres = [f"vec3({random.random():.5f}, {random.random():.5f}, {random.random():.5f})" for _ in range(count)]
        yield f"{count:,} spheres, a line each", union("\n".join(f"d = min(d, length(p - {c}) - .1);" for c in centres))
        loop = f"for (int i = 0; i < {count}; i++) d = min(d, length(p - %s) - .1);"
        yield f"{count:,} spheres in a table", union(loop % "c[i]", f"const vec3 c[] = vec3[]({', '.join(centres)});")
        yield f"{count:,} spheres by a formula", union(loop % "sin(vec3(1, 2, 3) * float(i))")
    corners = (f"vec3{tuple(random.choices(range(100), k=3))}" for _ in range(10000))
    yield "10,000 spheres at whole numbers", union("\n".join(f"d = min(d, length(p - {c}) - .1);" for c in corners))
    for depth in 2, 20:
        yield f"{depth} nested loops", union("for (int i = 0; i < int(p.x); i++, d++)" * depth + "d = sin(d);")


if __name__ == "__main__":
    random.seed(1)
    build("zeroset")
    print_heading("Source", "ms", "MB")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "scene")
        for title, text in sources():
            source.write_text(text)
            cost = cost_of(ZEROSET, "eval", source, "--at", "1,0,0", runs=3)
            print_row(title, f"{1e3 * cost.seconds:.0f}", f"{cost.megabytes:.0f}")
