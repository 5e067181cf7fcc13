#!/usr/bin/env python3
"""Works zeroset view under Xvfb with real key and mouse events, and judges it by what is on the screen.

Each picture that a step waits for is kept, as NAME.png.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageGrab

ZEROSET = sys.argv[1]
ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 480, 360
SIZE = f"{WIDTH}x{HEIGHT}"
PATIENCE = 120  # seconds

SOLID = """#include "parts/size.glsl"
float map(vec3 p) { return min(length(p - vec3(.6, 0, 0)), length(p + vec3(.6, .3, .2))) - size; }
"""
SHADER = """float map(vec3 p) { return length(p - vec3(sin(iTime), 0, 0)) - 1.; }
void mainImage(out vec4 color, vec2 at) {
    float t = 0.;
    for (int i = 0; i < 4; i++) t += map(vec3(0, 0, t - 5.));
    color = vec4(iMouse.xy / iResolution.xy, iMouse.z > 0. ? 1. : .5 * step(.01, iTime), t);
}
"""
# Buffer A turns red for good in its first frame and green once K is down; the picture shows it.
BUFFER_INPUT = {"id": "4dXGR8", "type": "buffer", "channel": 0}
GAME = {
    "renderpass": [
        {
            "type": "buffer",
            "outputs": [{"id": "4dXGR8"}],
            "inputs": [BUFFER_INPUT, {"id": "4dXGRr", "type": "keyboard", "channel": 1}],
            "code": "void mainImage(out vec4 c, vec2 at) { c = max(texelFetch(iChannel0, ivec2(at), 0),"
            " vec4(iFrame == 0, texelFetch(iChannel1, ivec2(75, 0), 0).x, 0, 0)); }",
        },
        {
            "type": "image",
            "inputs": [BUFFER_INPUT],
            "code": "void mainImage(out vec4 c, vec2 at) { c = texelFetch(iChannel0, ivec2(at), 0); }",
        },
    ]
}


def xdotool(words: str) -> str:
    return subprocess.run(["xdotool", *words.split()], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def await_screen(name: str, holds: Callable[[np.ndarray], Any]) -> np.ndarray:
    deadline = time.monotonic() + PATIENCE
    while True:
        picture = ImageGrab.grab()
        done = holds(pixels := np.asarray(picture, dtype=int))
        if done or time.monotonic() > deadline:
            picture.save(f"{name}.png")
            assert done, f"the screen never showed: {name}"
            return pixels
        time.sleep(0.1)


def read_png(path: str) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"), dtype=int)


def picture_of(command: str) -> np.ndarray:
    subprocess.run([ZEROSET, *command.split(), "--size", SIZE, "-o", "expected.png"], check=True, capture_output=True)
    return read_png("expected.png")


def same(a: np.ndarray, b: np.ndarray) -> bool:
    return bool(np.mean(np.abs(a - b) > 2) < 1e-3)


def await_picture(name: str, expected: np.ndarray) -> np.ndarray:
    return await_screen(name, lambda seen: same(seen, expected))


def await_color(name: str, *color: float) -> None:
    await_screen(name, lambda seen: np.abs(seen[HEIGHT // 2, WIDTH // 2] - 255 * np.array(color)).max() < 3)


def has_band(seen: np.ndarray) -> bool:
    return bool(seen[:4].max() < 80 and seen[:40].max() > 200)


class Window:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.id = xdotool("search --sync --name for.help")
        xdotool(f"windowmove {self.id} 0 0 windowfocus --sync {self.id} mousemove 240 180")

    def await_change(self, name: str, events: str, *titled: str) -> np.ndarray:
        """The finished picture that follows some events."""
        before = np.asarray(ImageGrab.grab(), dtype=int)
        xdotool(events)
        await_screen(name, lambda seen: not same(seen, before))
        time.sleep(0.2)
        await_screen(name, lambda _: "refining" not in self.title() and all(word in self.title() for word in titled))
        return await_screen(name, lambda _: True)

    def title(self) -> str:
        return xdotool(f"getwindowname {self.id}")

    def quit(self) -> Any:
        xdotool("key q")
        report = self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == 0, f"exit status {self.process.returncode}: {report}"
        return json.loads(report)


@contextmanager
def view(words: str) -> Iterator[Window]:
    command = [ZEROSET, "view", *shlex.split(words), "--size", SIZE, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Window(process)
        finally:
            process.kill()


def usual_camera(file: str) -> Any:
    return json.loads(subprocess.check_output([ZEROSET, "render", file, "--size", "4x3", "--json"]))["camera"]


def commas(numbers: list[float]) -> str:
    return ",".join(map(str, numbers))


def the_camera_orbits_pans_and_zooms() -> None:
    with view("solid.glsl -o last.png") as window:
        first = await_picture("lit", picture_of("render solid.glsl"))
        window.await_change("arrow", "key Up")
        xdotool("key f")
        await_picture("framed-again", first)
        window.await_change("orbited", "mousedown 1 mousemove 140 180 mouseup 1")
        window.await_change("panned", "mousedown 3 mousemove 140 220 mouseup 3")
        window.await_change("zoomed", "click 4")
        xdotool("key h")
        await_screen("help", has_band)
        camera = window.quit()["camera"]
    start = usual_camera("solid.glsl")
    arms = [np.subtract(each["eye"], each["target"]) for each in (start, camera)]
    turn = np.arctan2(arms[1][0], arms[1][2]) - np.arctan2(arms[0][0], arms[0][2])
    assert 0.5 < turn < 1, "a drag to the left turns the solid to the left"
    assert 1.1 < np.linalg.norm(arms[0]) / np.linalg.norm(arms[1]) < 1.2, "a notch of the wheel comes nearer"
    assert camera["target"][1] > start["target"][1] + 0.1, "the solid follows a drag down"
    options = " ".join(f"--{key} {commas(camera[key])}" for key in ("eye", "target", "up"))
    assert same(read_png("last.png"), picture_of(f"render solid.glsl {options}"))


def indoors_the_camera_looks_around() -> None:
    Path("room.glsl").write_text("float map(vec3 p) { return 2. - max(abs(p.x), max(abs(p.y), abs(p.z))); }")
    with view("room.glsl") as window:
        await_picture("room", picture_of("render room.glsl"))
        window.await_change("looked-around", "mousedown 1 mousemove 440 180 mouseup 1")
        camera, start = window.quit()["camera"], usual_camera("room.glsl")
    assert camera["eye"] == start["eye"] and camera["target"] != start["target"]


def slices_follow_the_keys() -> None:
    with view("solid.glsl") as window:
        await_picture("lit", picture_of("render solid.glsl"))
        xdotool("key 3")
        await_picture("slice", picture_of("plot solid.glsl"))
        xdotool("key 4")
        await_picture("regions", picture_of("plot solid.glsl --regions"))
        xdotool("key 5")
        await_picture("error", picture_of("plot solid.glsl --error"))
        probed = window.await_change("probed", "key 3 mousemove 120 70 click 3 mousemove 240 180", "slice")
        assert probed[50:90, 100:140].min() < 50, "the probe's dot is near the pointer"
        xdotool("key 4 key y")
        await_picture("regions-y", picture_of("plot solid.glsl --regions --slice y"))
        window.await_change("moved", "key bracketright")
        seen = window.await_change("slice-panned", "key 3 mousedown 1 mousemove 300 180 mouseup 1 click 5", "slice")
        xdotool("key s")
        await_screen("saved", lambda _: Path("solid-view.png").exists())
        assert same(read_png("solid-view.png"), seen)
        window.await_change("resized", f"windowsize {window.id} 300 200")
        report = window.quit()
    left, _, right, _ = report["window"]
    assert report["plane"]["normal"] == [0, 1, 0] and report["plane"]["offset"] > -0.15 and left + right < -0.5, report


def a_save_reloads() -> None:
    Path("edited.glsl").write_text("float map(vec3 p) { return nothing; }")
    with view("edited.glsl") as window:
        await_screen("faulty-at-first", has_band)
        Path("edited.glsl").write_text(SOLID)
        good = await_picture("mended", picture_of("render solid.glsl"))
        Path("parts/size.glsl").write_text("const float size = ;\n")
        await_screen("faulty", lambda seen: has_band(seen) and same(seen[100:], good[100:]))
        Path("parts/new").write_text("const float size = .9;\n")
        Path("parts/new").rename("parts/size.glsl")
        await_picture("reloaded", picture_of("render solid.glsl"))
        window.process.send_signal(signal.SIGTERM)
        assert window.process.wait(PATIENCE) == -signal.SIGTERM


def a_shader_gets_the_mouse_and_the_time() -> None:
    Path("toy.glsl").write_text(SHADER)
    with view("toy.glsl --paused") as window:
        await_screen("loaded", lambda _: "shader, paused at 0.00" in window.title())
        xdotool("mousemove 120 90 mousedown 1")
        await_color("pressed", 0.25, 0.75, 1)
        xdotool("mousemove 360 180 mouseup 1 mousemove 10 10")
        await_color("released", 0.75, 0.5, 0)
        xdotool("key space")
        await_color("playing", 0.75, 0.5, 0.5)
        xdotool("key space key r")
        await_color("rewound", 0.75, 0.5, 0)
        window.await_change("its-field", "key 2", "map - lit")
        window.await_change("stepped", "key --repeat 6 period", "paused at 0.10")
        assert abs(window.quit()["time"] - 0.1) < 1e-6


def a_picture_that_plays_is_saved_at_its_best() -> None:
    scene = "-e sdTorus(opRotate(p,vec3(1,0,0),iTime),vec2(1,.3)) --bounds -2,-2,-2,2,2,2"
    with view(f"{scene} -o played.png") as window:
        await_screen("plays", lambda _: re.search(r"lit, (0\.[3-9]|[1-9])", window.title()))
        moment = window.quit()["time"]
    assert same(read_png("played.png"), picture_of(f"render {scene} --time {moment}"))


def buffers_last_and_read_the_keyboard() -> None:
    Path("game.json").write_text(json.dumps(GAME))
    with view("game.json") as window:
        await_color("game", 1, 0, 0)
        xdotool("key Tab keydown k")
        await_color("key-down", 1, 1, 0)
        xdotool("keyup k key Tab key r")
        await_color("restarted", 1, 0, 0)
        assert window.quit()["mode"] == "shader"


def no_picture_replaces_an_input() -> None:
    scenes = ROOT / "tests/passes/scenes"
    shutil.copy(scenes / "media/tiles.png", ".")
    with view(f"{scenes}/mipmaps.json --media . -o tiles.png") as window:
        await_screen("textured", lambda _: "mainImage" in window.title())
        xdotool("key s key q")
        assert "would replace the input" in window.process.communicate(timeout=PATIENCE)[0]
    assert Path("tiles.png").read_bytes() == (scenes / "media/tiles.png").read_bytes()


def the_manual_is_right() -> None:
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    Path("examples").symlink_to(".")
    texts = [page.read_text() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]]
    texts.append(subprocess.check_output([ZEROSET, "view", "--help"], text=True))
    for words in set(re.findall(r"^(?:\$ |  )(?:build/)?zeroset view ([^#\n]*)", "\n".join(texts), re.MULTILINE)):
        with view(words) as window:
            await_screen("manual", lambda seen: seen.max() > 200 and not has_band(seen))
            window.quit()


def refusals_are_clear() -> None:
    for file, lacking, reason in [("solid.glsl", "DISPLAY", "needs a display"), ("absent.glsl", "", "absent.glsl")]:
        kept = {name: value for name, value in os.environ.items() if name != lacking and "WAYLAND" not in name}
        kept["XDG_RUNTIME_DIR"] = os.getcwd()
        done = subprocess.run([ZEROSET, "view", file], env=kept, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 2 and reason in done.stderr, done.stderr
    assert "SDL" not in subprocess.check_output(["ldd", ZEROSET], text=True), "it would slow every command's start"


def main() -> None:
    if len(sys.argv) == 2:
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", f"-screen 0 {SIZE}x24 -noreset", sys.executable, *sys.argv, "-"])
    os.environ["SDL_VIDEODRIVER"] = "x11"
    Path("parts").mkdir()
    Path("parts/size.glsl").write_text("const float size = .7;\n")
    Path("solid.glsl").write_text(SOLID)
    the_camera_orbits_pans_and_zooms()
    indoors_the_camera_looks_around()
    slices_follow_the_keys()
    a_save_reloads()
    a_shader_gets_the_mouse_and_the_time()
    a_picture_that_plays_is_saved_at_its_best()
    buffers_last_and_read_the_keyboard()
    no_picture_replaces_an_input()
    the_manual_is_right()
    del os.environ["SDL_VIDEODRIVER"]
    refusals_are_clear()


if __name__ == "__main__":
    main()
