#!/usr/bin/python3
"""Times each command as a whole process, on small and large inputs, and then on any shaders that are named."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
from common import PRISM, ZEROSET, Cost, build, cost_of, print_heading, print_row

OPERATIONS_A_BALL = 8
JOBS: dict[str, list[str]] = {
    "eval, one point": ["eval", "--at", "0.1,0.2,0.3"],
    "render 1280x720": ["render", "--mode", "lit", "-o", "out.png"],
    "plot": ["plot", "-o", "out.png"],
    "check": ["check"],
    "mesh": ["mesh", "-o", "out.stl"],
    "bake": ["bake", "-o", "out.npy"],
    "export": ["export", "-o", "out.c"],
}


def cost_in(folder: Path, words: list[str], field: Path, runs: int, limit: float) -> Cost:
    placed = [folder / word if word.startswith(("out.", "in.")) else word for word in words]
    return cost_of(ZEROSET, *placed, field, runs=runs, limit=limit)


def cell(folder: Path, words: list[str], field: Path, options: argparse.Namespace) -> str:
    try:
        cost = cost_in(folder, words, field, options.runs, options.limit)
    except TimeoutError:
        return f"over {options.limit:g} s"
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def time_prism(folder: Path, options: argparse.Namespace) -> None:
    rows = np.random.default_rng(1).random((options.points, 3), np.float32)
    np.save(folder / "in.npy", rows)
    np.savetxt(folder / "in.csv", rows[:1000000], "%.8g", ",")
    del rows
    jobs = {
        f"eval, {options.points:,} points as .npy": ["eval", "--points", "in.npy", "-o", "out.npy"],
        "eval, 1,000,000 points as CSV": ["eval", "--points", "in.csv", "-o", "out.csv"],
    }
    for size in "160x90", "1920x1080", "7680x4320":
        jobs[f"render {size}"] = ["render", "--size", size, "-o", "out.png"]
    print_heading("The prism", "Time, memory")
    for title, words in jobs.items():
        print_row(title, cell(folder, words, PRISM, options))


def write_balls(path: Path, count: int) -> Path:
    path.write_text(f"""float map(vec3 p) {{
    float d = 10.;
    for (int i = 0; i < {count}; i++)
        d = min(d, length(p - fract(float(i) * vec3(0.8191725, 0.6710436, 0.5497005))) - {0.4 / count ** (1 / 3)});
    return d;
}}""")
    return path


def time_sizes(folder: Path, options: argparse.Namespace) -> None:
    fields = {"The prism": PRISM}
    for operations in 20, 1000, 10000, 100000:
        balls = operations // OPERATIONS_A_BALL
        fields[f"{balls:,} balls"] = write_balls(folder / f"{balls}.glsl", balls)
    print_heading("Default options", *fields)
    for title, words in JOBS.items():
        print_row(title, *(cell(folder, words, field, options) for field in fields.values()))


def time_shaders(folder: Path, shaders: list[Path], jobs: list[str], limit: float) -> None:
    print_heading(f"{len(shaders)} shaders", "Median", "90% within", f"Past {limit:g} s", "Refused")
    for title, words in JOBS.items():
        if words[0] not in jobs:
            continue
        seconds, refused = [], 0
        for shader in shaders:
            try:
                seconds.append(cost_in(folder, words, shader, runs=1, limit=limit).seconds)
            except TimeoutError:
                seconds.append(float("inf"))
            except RuntimeError:
                refused += 1
        marks = statistics.median(seconds), sorted(seconds)[len(seconds) * 9 // 10]
        texts = [f"{mark:.2f} s" if mark <= limit else f"over {limit:g} s" for mark in marks]
        print_row(title, *texts, seconds.count(float("inf")), refused)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", type=Path, nargs="*", help="time these in place of the usual inputs")
    parser.add_argument("--jobs", nargs="+", default=[words[0] for words in JOBS.values()], help="for the shaders")
    parser.add_argument("--limit", type=float, default=10, help="seconds for each run")
    parser.add_argument("--points", type=int, default=100000000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    build("zeroset")
    with tempfile.TemporaryDirectory() as name:
        if options.shaders:
            time_shaders(Path(name), options.shaders, options.jobs, options.limit)
        else:
            time_prism(Path(name), options)
            time_sizes(Path(name), options)


if __name__ == "__main__":
    main()
