#!/usr/bin/python3
"""What meshing costs, for the whole process. bench/fidget.py calls `against_fidget`."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import BUILD, ROOT, build, cost_of, output_of, print_heading, print_row

ZEROSET = BUILD / "zeroset"
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
CUBE = ["--bounds", "-1,-1,-1,1,1,1"]
SAMPLES = 100_000


def measure(model: Path, path: Path) -> tuple[int, float]:
    """Triangles, and the deviation: the furthest that Newton's method moves a random point of the mesh.

    Points near the cube's faces are left out, since only zeroset caps the mesh there.
    """
    corners = np.nan_to_num(np.fromfile(path, FACET, offset=84)["corners"].astype(float))
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    random = np.random.default_rng(1)
    chosen = corners[random.choice(len(areas), SAMPLES, p=areas / areas.sum())]
    points = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], SAMPLES), chosen)
    feet = points = points[abs(points).max(axis=1) < 0.98]
    inputs, outputs = path.with_name("feet.npy"), path.with_name("values.npy")
    for _ in range(4):
        np.save(inputs, feet.astype(np.float32))
        output_of(ZEROSET, "eval", model, "--gradient", "--points", inputs, "-o", outputs, "--json")
        values, slopes = np.hsplit(np.load(outputs).astype(float), [1])
        feet = feet - np.nan_to_num(slopes * values / np.maximum((slopes**2).sum(axis=1, keepdims=True), 1e-30))
    return len(corners), float(np.linalg.norm(points - feet, axis=1).max())


def against_fidget(peer: Path, model: Path, cells: int, threads: int, runs: int, folder: Path) -> tuple[float, str]:
    """Fidget's time over ours, at a tolerance at which our deviation is no greater than its own.

    Fidget's time is for building the mesh. Ours also counts start-up, verifying, measuring and writing the file.
    """
    path = folder / "mesh.stl"
    timed = ["time", "--format=%M", peer, "mesh", model, cells, threads, 0, path]
    theirs = [subprocess.run(list(map(str, timed)), capture_output=True, text=True, check=True) for _ in range(runs)]
    seconds, megabytes = min(float(run.stdout) for run in theirs), int(theirs[0].stderr.split()[-1]) / 1024
    triangles, deviation = measure(model, path)
    for tolerance in min(deviation, 0.1) * 1.2 * 0.95 ** np.arange(20):
        words = [ZEROSET, "mesh", model, *CUBE, "--tolerance", tolerance, "--threads", threads, "-o", path]
        cost = cost_of(*words, runs=runs)
        our_triangles, our_deviation = measure(model, path)
        if our_deviation <= deviation:
            break
    ratio = seconds / cost.seconds
    return ratio, (
        f"**{ratio:.1f}** ({cost.seconds:.2f} s; deviation {our_deviation:.2g} to {deviation:.2g}; "
        f"{our_triangles:,} triangles to {triangles:,}; {cost.megabytes:.0f} MB to {megabytes:.0f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*", help="further fields, such as Fidget's bear.vm")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    build("zeroset")
    prism = ROOT / "examples/prism.glsl"
    jobs: dict[str, list] = {
        "rounded prism": [prism],
        "the same at a tenth of the tolerance": [prism, "--tolerance", "0.00011"],
        "the same, hollowed": [prism, "--fit", "50mm", "--hollow", "2mm"],
        **{model.name: [model] for model in options.models},
    }
    print_heading("Mesh", "Seconds", "CPU seconds", "MB", "Triangles")
    with tempfile.TemporaryDirectory() as folder:
        for title, words in jobs.items():
            command = [ZEROSET, "mesh", *words, "--json", "-o", Path(folder) / "mesh.stl"]
            triangles = json.loads(output_of(*command))["triangles"]
            cost = cost_of(*command, runs=options.runs)
            times = f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}"
            print_row(title, *times, f"{cost.megabytes:.0f}", f"{triangles:,}")


if __name__ == "__main__":
    main()
