#!/usr/bin/python3
"""Times zeroset beside Fidget's JIT on the same expressions, and prints Fidget's time over ours.

The two take turns, and the best time of each counts. Their results are compared, so that both are known to do the
same work. Needs cargo.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import BUILD, PRISM, ROOT, build, output_of, print_heading, print_row
from meshing import against_fidget

ENGINE, PEER = BUILD / "bench_engine", BUILD / "peers/release/fidget-peer"
JOBS = ["values", "gradients", "geometry:1024", "geometry:2048", "mask:1024", "mask:4096", "mesh:256"]
POINTS = 1 << 18
TIMED_OUT = 124


def agreement(job: str, size: int, ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of results that match."""
    # Fidget's derivative of a square root is NaN at zero, as inside a box, where ours is finite.
    if not job.startswith("geometry"):
        close = np.isclose(ours, theirs, rtol=1e-3, atol=1e-4, equal_nan=True)
        return float((close | (np.isnan(theirs) & (job == "gradients"))).mean())
    pixels = size * size
    # Fidget's depth is a whole voxel, and its normal is taken in that voxel. At the cube's face it has none.
    close = np.isclose(ours[:pixels], theirs[:pixels], rtol=0, atol=4 / size, equal_nan=True)
    normals = theirs[pixels:].reshape(-1, 3)
    facing = ~(np.einsum("ij,ij->i", ours[pixels:].reshape(-1, 3), normals) < 0.9 * np.linalg.norm(normals, axis=1))
    return float((close & (facing | np.isnan(ours[:pixels]) | (ours[:pixels] > 1 - 4 / size))).mean())


def milliseconds(seconds: float) -> str:
    return np.format_float_positional(seconds * 1e3, precision=3, fractional=False, trim="-")


def compare(job: str, model: Path, threads: int, options: argparse.Namespace, folder: Path) -> tuple[float, str]:
    name, _, side = job.partition(":")
    if name == "mesh":
        return against_fidget(PEER, model, int(side), threads, options.rounds, folder)
    sides = {ENGINE: name + options.variant, PEER: name + ("-gpu" if options.variant == "-gpu" else "")}
    best = dict.fromkeys(sides, float("inf"))
    points = [] if side else [folder / "points"]
    if name == "mask":  # of the slice at z = 0
        (folder / "slice").write_text(model.read_text().replace("var-z", "const 0"))
        model = folder / "slice"
    for _ in range(options.rounds):
        for program, task in sides.items():
            words = [program, task, model, side or 1, threads, options.seconds, folder / program.name, *points]
            try:
                printed = output_of("timeout", options.limit if program == PEER else 0, *words)
            except subprocess.CalledProcessError as failure:
                if failure.returncode != TIMED_OUT:
                    raise
                least = options.limit / best[ENGINE]
                return least, f"**over {least:.0f}** ({milliseconds(best[ENGINE])} ms)"
            best[program] = min(best[program], float(printed.split()[0]))
    share = agreement(name, int(side or 1), *(np.fromfile(folder / program.name, np.float32) for program in sides))
    ratio = best[PEER] / best[ENGINE]
    ours = f"{milliseconds(best[ENGINE])} ms" if side else f"{POINTS / best[ENGINE] / 1e6:.0f} M/s"
    return ratio, f"**{ratio:.1f}** ({ours}{'' if share >= 0.99 else f', {share:.0%} agree'})"


def workloads(options: argparse.Namespace, folder: Path) -> list[Path]:
    models = sorted(options.models.glob("*.vm"))
    for source in [PRISM, *sorted((ROOT / "bench/fields").glob("*.glsl")), *options.fields]:
        if source.suffix == ".vm":
            models.append(source)
            continue
        try:
            (folder / f"{source.stem}.vm").write_text(output_of(BUILD / "bench_to_vm", source))
            models.append(folder / f"{source.stem}.vm")
        except subprocess.CalledProcessError:
            print(f"{source.name} is left out: Fidget cannot run it")
    return [model for model in models if options.only in model.stem]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder of .vm files, such as Fidget's models")
    parser.add_argument("fields", type=Path, nargs="*", help="further fields: GLSL, Shadertoy JSON or .vm")
    parser.add_argument("--jobs", nargs="+", default=JOBS)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, len(os.sched_getaffinity(0))])
    parser.add_argument("--variant", type=lambda name: name and f"-{name}", default="", help="avx2, interpreted or gpu")
    parser.add_argument("--only", default="", help="just the workloads whose name holds this")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.2, help="for each side in each round")
    parser.add_argument("--limit", type=float, default=60, help="seconds after which Fidget is stopped")
    parser.add_argument("--built", action="store_true", help="build nothing")
    options = parser.parse_args()
    if not options.built:
        build("zeroset", "bench_engine", "bench_to_vm")
        features = ["--features=wgpu"] if options.variant == "-gpu" else []
        cargo = ["cargo", "build", "--release", *features, f"--manifest-path={ROOT}/bench/peers/Cargo.toml"]
        output_of(*cargo, RUSTFLAGS="-C target-cpu=native", CARGO_TARGET_DIR=str(BUILD / "peers"))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.random.default_rng(1).uniform(-1, 1, (POINTS, 3)).astype(np.float32).tofile(folder / "points")
        models = workloads(options, folder)
        for threads in options.threads:
            print_heading(f"{threads} thread{'s' * (threads > 1)}", *(job.replace(":", " ") for job in options.jobs))
            ratios = []
            for model in models:
                row = [compare(job, model, threads, options, folder) for job in options.jobs]
                ratios.append([ratio for ratio, _ in row])
                print_row(model.stem, *(text for _, text in row))
            print_row("geometric mean", *(f"**{mean:.1f}**" for mean in np.exp(np.nanmean(np.log(ratios), axis=0))))


if __name__ == "__main__":
    main()
