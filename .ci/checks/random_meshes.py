#!/usr/bin/env python3
"""Meshes seeded random scenes from the shape library, and has ADMesh and CGAL judge each STL."""

import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from CGAL.CGAL_Polygon_mesh_processing import does_self_intersect, volume
from CGAL.CGAL_Polyhedron_3 import Polyhedron_3

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
REPAIRS = "Degenerate facets|Edges fixed|Facets removed|Facets added|Facets reversed|Backwards edges"
JOINS = [
    *["opUnion(A, B)", "opSubtraction(B, A)"] * 3,
    *["opIntersection(A, B)", "opXor(A, B)", "opGroove(A, B, .1, .05)", "opTongue(A, B, .1, .05)"],
    *[f"op{kind}(B, A, .15)" for kind in ("SmoothUnion", "SmoothSubtraction", "ChamferUnion", "RoundUnion")],
]
WARPS = ["opTwist(P, 1.5)", "opCheapBend(P, .4)", "opTaper(P, .4)", "opSymX(P)", "opElongate(P, vec3(.2, 0, .1))"]
FINISHES = ["opOnion(A, .04)", "opRound(A, .05)", "opDisplace(p, A, .04, .7)"]
# Values that are no distance: steep, flat, broken at the surface, and undefined outside or in a slab.
ABUSES = ["30. * A", "pow(A, 3.)", "sign(A)", "(A < 0. ? A - .3 : A)", "-sqrt(-A)", "A + 0. * sqrt(abs(p.x) - .1)"]


class Scene:
    """Half of all scenes keep to a coarse grid, so that faces coincide and solids touch."""

    def __init__(self, seed: int, shapes: list[dict]) -> None:
        self.random = random.Random(seed)
        self.shapes = shapes
        self.aligned = seed % 2 == 0
        self.text = self.sometimes(ABUSES, "A", self.solid(self.random.randint(2, 4)), 0.2)

    def number(self, low: float, high: float) -> float:
        number = self.random.uniform(low, high)
        return min(max(round(number * 4) / 4, low), high) if self.aligned else round(number, 3)

    def vector(self, low: float, high: float, count: int = 3) -> str:
        numbers = ", ".join(str(self.number(low, high)) for _ in range(count))
        return f"vec{count}({numbers})" if count > 1 else f"float({numbers})"

    def sometimes(self, forms: list[str], letter: str, inner: str, share: float) -> str:
        form = self.random.choice(forms) if self.random.random() < share else letter
        return re.sub(rf"\b{letter}\b", f"({inner})", form)

    def shape(self) -> str:
        shape = self.random.choice(self.shapes)
        turned = f"p.{self.random.choice(['xyz', 'yzx', 'zxy'])} - {self.vector(-0.5, 0.5)}"
        if not self.aligned:
            turned = f"opRotate({turned}, {self.vector(0.1, 1)}, float({self.number(-3, 3)}))"
        values = {"p": self.sometimes(WARPS, "P", turned, 0.15)}
        for parameter in shape["parameters"]:
            low, high, name = parameter["min"], parameter["max"], parameter["name"]
            values[name] = self.vector(low + (high - low) * 0.2, high, len(parameter["values"]))
            if f"int {name} " in shape["scene"]:
                values[name] = str(self.random.randint(int(low), int(high)))
        text = shape["example"]
        if "p.xy" in text:
            text = f"opExtrusion(p, {text} - {0.1 * (shape['name'] in ('sdSegment', 'sdBezier'))}, .5)"
        text = f"max({text}, sdSphere(p, .75))" if shape["topic"].startswith("Lattice") else text
        text = re.sub(r"(?<![.\w])[a-z]\w*\b(?!\()", lambda word: f"({values[word[0]]})", text)
        return self.sometimes(FINISHES, "A", text, 0.15)

    def solid(self, count: int) -> str:
        if count == 1:
            return self.shape()
        parts = {"A": self.solid(count - 1), "B": self.shape()}
        return re.sub(r"\b[AB]\b", lambda word: parts[word[0]], self.random.choice(JOINS))


def outside_faults(path: Path, report: dict) -> list[str]:
    corners = np.fromfile(path, FACET, offset=84)["corners"].reshape(-1, 3)
    vertices, faces = np.unique(corners.astype(float) + 0.0, axis=0, return_inverse=True)
    lines = [f"OFF\n{len(vertices)} {len(corners) // 3} 0"]
    lines += [f"{x} {y} {z}" for x, y, z in vertices.tolist()]
    lines += [f"3 {a} {b} {c}" for a, b, c in faces.reshape(-1, 3).tolist()]
    path.with_suffix(".off").write_text("\n".join(lines))
    solid = Polyhedron_3(str(path.with_suffix(".off")))  # it refuses what is not an oriented manifold
    if solid.size_of_facets() != report["triangles"] or len(vertices) != report["vertices"] or not solid.is_closed():
        return ["CGAL finds no closed manifold"]
    admesh = subprocess.run(["admesh", "--exact", "--normal-directions", path], capture_output=True, text=True).stdout
    counts = dict(re.findall(r"^(\w[\w ]*?) +: +(\d+)", admesh, re.M))
    faults = {
        "CGAL finds faces that intersect or have no area": does_self_intersect(solid),
        "CGAL finds another volume": abs(volume(solid) / report["volume"] - 1) > 1e-6,
        "ADMesh finds loose facets": counts["Total disconnected facets"] != "0",
        "ADMesh makes repairs": any(counts[repair] != "0" for repair in REPAIRS.split("|")),
        "ADMesh counts other shells": int(counts["Number of parts"]) != report["shells"],
    }
    return [fault for fault, found in faults.items() if found]


def judge(zeroset: Path, words: list) -> list[str] | None:
    """None if the scene is empty."""
    path = Path("scene.stl")
    done = subprocess.run([zeroset, "mesh", *words, "--json", "-o", path], capture_output=True, text=True)
    report = json.loads(done.stdout or '{"error": "it crashed"}')
    if "error" in report:
        return None if re.search("has no (surface|solid)", report["error"]) else [report["error"]]
    excess = report["deviation"] / report["tolerance"]
    return outside_faults(path, report) + [f"it strays by {excess:.2f} tolerances"] * (excess > 1.0001)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zeroset", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="fields to judge as well")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--scenes", type=int, default=20, help="how many; an empty one does not count")
    parser.add_argument("--options", default="", help="for `zeroset mesh`, such as --options='--tolerance 0.01'")
    options = parser.parse_args()
    catalog = json.loads(subprocess.check_output([options.zeroset, "shapes", "--json"]))["shapes"]
    endless = ("sdPlane", "sdInfiniteCylinder")
    shapes = [shape for shape in catalog if shape["name"].startswith("sd") and shape["name"] not in endless]
    files, seed, judged, failed = list(options.files), options.first, 0, 0
    while judged < options.scenes + len(options.files):
        name, words = (files[-1], [files.pop()]) if files else (f"seed {seed}", ["-e", Scene(seed, shapes).text])
        seed += words[0] == "-e"
        faults = judge(options.zeroset, words + options.options.split())
        if faults is None and words[0] != "-e":
            faults = ["it has no solid"]
        if faults:
            print(f"{name}: {'; '.join(faults)}\n    {words[-1]}", flush=True)
        judged += faults is not None
        failed += bool(faults)
    print(f"{judged - failed} of {judged} meshes are sound")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
