#!/usr/bin/env python3
"""Frames a second in the live window while the mouse drags.

With no display: xvfb-run -s '-screen 0 1920x1080x24 -noreset' bench/view.py
"""

import json
import subprocess
import time

from common import PRISM, ROOT, ZEROSET, build, output_of, print_heading, print_row

CASES = [
    (PRISM, "lit", "1280x720"),
    (PRISM, "lit", "1920x1080"),
    (PRISM, "slice", "1280x720"),
    (PRISM, "regions", "1280x720"),
    (PRISM, "error", "1280x720"),
    (ROOT / "bench/fields/blobs.glsl", "lit", "1280x720"),
    (ROOT / "bench/fields/arches.glsl", "lit", "1280x720"),
]
DRAG = ("mousemove_relative -- 2 0 sleep .008 " * 100 + "mousemove_relative -- -2 0 sleep .008 " * 100) * 2


def find_window() -> str:
    while not (window := subprocess.getoutput("xdotool search --name for.help")):
        time.sleep(0.02)
    return window


def seconds_to_finish(window: str, start: float) -> float:
    while any(word in output_of("xdotool", "getwindowname", window) for word in ("refining", "loading")):
        time.sleep(0.02)
    return time.perf_counter() - start


def main() -> None:
    build("zeroset")
    print_heading("Field", "Mode", "Window", "Start to best picture, s", "Frames a second", "Rest to best picture, s")
    for file, mode, size in CASES:
        start = time.perf_counter()
        words = [ZEROSET, "view", file, "--mode", mode, "--size", size, "--paused", "--json"]
        with subprocess.Popen([str(word) for word in words], stdout=subprocess.PIPE) as process:
            try:
                window = find_window()
                first = seconds_to_finish(window, start)
                output_of("xdotool", "windowfocus", window, "mousemove", "--window", window, 500, 300)
                output_of("xdotool", "mousedown", 1, *DRAG.split(), "mouseup", 1)
                last = seconds_to_finish(window, time.perf_counter())
                output_of("xdotool", "key", "q")
                rate = json.loads(process.communicate()[0])["frames_per_second"]
            finally:
                process.kill()
        print_row(file.stem, mode, size, f"{first:.2f}", f"{rate:.0f}", f"{last:.2f}")


if __name__ == "__main__":
    main()
