"""What the benchmarks share: building their programs, and running them.

In the environment, ZEROSET_BUILD names another folder than build/, and ZEROSET_RUNS how often to run each process.
"""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("ZEROSET_BUILD", "build")
ZEROSET = BUILD / "zeroset"
PRISM = ROOT / "examples/prism.glsl"


def output_of(*words: object, **environment: str) -> str:
    """Runs a program, and returns what it prints."""
    command = [str(word) for word in words]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(*targets: str) -> None:
    output_of("cmake", "--build", BUILD, "--target", *targets)


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(*words: object, runs: int = 5, limit: float = 600) -> Cost:
    """The fastest of some runs of a whole process."""
    costs = []
    for _ in range(int(os.environ.get("ZEROSET_RUNS", runs))):
        start = time.perf_counter()
        # GNU time is small, whereas a child of this process would count our memory as its own.
        command = ["time", "--quiet", "--format=%U %S %M", "timeout", str(limit), *map(str, words)]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if seconds > limit:
            raise TimeoutError(words)
        if done.returncode > 1:  # 1 is a finding of `check`
            raise RuntimeError(done.stderr)
        user, system, kilobytes = map(float, done.stderr.split()[-3:])
        costs.append(Cost(seconds, user + system, kilobytes / 1024))
    return min(costs)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_costs(command: str, jobs: dict[str, list], runs: int) -> None:
    """A table of what a command takes with each job's arguments."""
    build("zeroset")
    print_heading(f"`{command}`", "Seconds", "CPU seconds", "MB")
    for title, words in jobs.items():
        cost = cost_of(ZEROSET, command, *words, runs=runs)
        print_row(title, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}")
