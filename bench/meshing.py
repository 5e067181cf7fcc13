#!/usr/bin/python3
"""What meshing costs, for the whole process. bench/fidget.py calls `against_fidget`."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import PRISM, ZEROSET, build, cost_of, output_of, print_heading, print_row

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
CUBE = ["--bounds", "-1,-1,-1,1,1,1"]
SAMPLES = 100_000


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def evaluate(field: list, points: np.ndarray, folder: Path, *options: str) -> np.ndarray:
    np.save(folder / "in.npy", points.reshape(-1, 3).astype(np.float32))
    output_of(ZEROSET, "eval", *field, *options, "--points", folder / "in.npy", "-o", folder / "out.npy", "--json")
    return np.load(folder / "out.npy").reshape(*points.shape[:-1], -1)


def deviation_of(field: list, points: np.ndarray, normals: np.ndarray, folder: Path) -> float:
    """The least distance within which each point has samples of both signs, so it trusts no value of the field."""
    slopes = unit(np.nan_to_num(evaluate(field, points, folder, "--gradient")[:, 1:]).astype(float))
    lines = np.concatenate([np.stack([normals, slopes], axis=1) * share for share in (1, -1, 0.3, -0.3)], axis=1)
    random = np.random.default_rng(1)
    ball = unit(random.normal(size=(1000, 3))) * random.random((1000, 1)) ** 0.2

    def is_far(samples: np.ndarray) -> np.ndarray:
        inside = evaluate(field, samples, folder)[..., 0] < 0
        return inside.all(axis=1) | ~inside.any(axis=1)

    low, high = 1e-5, 1.0
    while high > 1.01 * low:
        reach = min((low * high) ** 0.5, 2 * low)  # from below, since samples far out miss a small part
        far = np.flatnonzero(is_far(points[:, None] + reach * lines))
        parts = np.split(far, range(1000, len(far), 1000)) if len(far) else []
        if any(is_far(points[part, None] + reach * ball).any() for part in parts):
            low, points, lines = reach, points[far], lines[far]
        else:
            high = reach
    return high


def measure(field: list, path: Path) -> tuple[int, float]:
    """Triangles, and the deviation at random points of them.

    Points near the cube's faces are left out, since only zeroset caps the mesh there.
    """
    corners = np.nan_to_num(np.fromfile(path, FACET, offset=84)["corners"].astype(float))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    random = np.random.default_rng(1)
    chosen = random.choice(len(areas), SAMPLES, p=areas / areas.sum())
    points = np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], SAMPLES), corners[chosen])
    inner = abs(points).max(axis=1) < 0.98
    return len(corners), deviation_of(field, points[inner], unit(normals[chosen][inner]), path.parent)


def against_fidget(peer: Path, model: Path, cells: int, threads: int, runs: int, folder: Path) -> tuple[float, str]:
    """Fidget's time over ours, at a tolerance at which our deviation is no greater than its own.

    That is at most one of its cells, so that we resolve all that it does. Fidget's time is for building the mesh.
    Ours also counts start-up, verifying, measuring and writing the file.
    """
    path = folder / "mesh.stl"
    timed = ["time", "--format=%M", peer, "mesh", model, cells, threads, 0, path]
    theirs = [subprocess.run(list(map(str, timed)), capture_output=True, text=True, check=True) for _ in range(runs)]
    seconds, megabytes = min(float(run.stdout) for run in theirs), int(theirs[0].stderr.split()[-1]) / 1024
    if path.stat().st_size == 84:
        return np.nan, "no surface in the cube"
    triangles, deviation = measure([model], path)
    tolerance = 2 / cells
    while True:
        words = [ZEROSET, "mesh", model, *CUBE, "--tolerance", tolerance, "--threads", threads, "-o", path]
        cost = cost_of(*words, runs=runs)
        our_triangles, our_deviation = measure([model], path)
        if our_deviation <= deviation:
            break
        tolerance *= np.clip(deviation / our_deviation, 0.5, 0.97)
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
    jobs: dict[str, list] = {
        "rounded prism": [PRISM],
        "the same at a tenth of the tolerance": [PRISM, "--tolerance", "0.00011"],
        "the same, hollowed": [PRISM, "--fit", "50mm", "--hollow", "2mm"],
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
