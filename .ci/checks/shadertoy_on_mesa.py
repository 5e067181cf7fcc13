#!/usr/bin/env python3
"""Mesa runs exported shaders as GLSL ES 3.00, as Shadertoy would. Each must show what `render` shows."""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
import gles

WIDTH, HEIGHT = 320, 180
PRISM = str(Path(__file__).resolve().parents[2] / "examples/prism.glsl")
LOOP = """
uniform int count = 3;
uniform vec2 sizes[3] = vec2[](vec2(.5, .2), vec2(.8, .1), vec2(1.1, .05));
float map(vec3 p) {
    float d = 9.;
    for (int i = 0; i < count; i++)
        d = min(d, length(vec2(length(p.xz) - sizes[i].x, p.y + float(i) * .2 * iTime)) - sizes[i].y);
    return d;
}"""
# Its camera looks straight down y, with x upward.
TILTED = """
float map(vec3 p) { return length(max(abs(p) - vec3(.9, .3, .2), 0.)) - .1; }
void mainImage(out vec4 color, vec2 at) {
    vec3 p = vec3(0, 4, 0), ray = normalize(vec3((at - .5 * iResolution.xy) / iResolution.y, -1).yzx);
    for (int i = 0; i < 50; i++) p += map(p) * ray;
    color.rgb = p;
}"""
SCENES = {
    "prism": [PRISM, "--set", "h=1.3"],
    "painted": ["-e", "sdTorus(p - 50., vec2(1, .3))", "--color", "fract(p * .5)", "--level", ".1"],
    "floor": ["-e", "min(p.y, sdBox(p - vec3(0, .5, 0), vec3(.5)))"],
    "no_distance": ["-e", "8. * sdBox(opTwist(p, 3.), vec3(.6, .9, .08))"],
    "jump_inside": ["-e", "sdBox(p, vec3(.5)) < 0. ? -1. : sdBox(p, vec3(.5))"],
    "tilted": ["tilted.glsl"],
    "loop": ["loop.glsl", "--time", "1", "--bounds", "-1.2,-.7,-1.2,1.2,.3,1.2"],
}


def draw(shader: str, drag: float = 0) -> np.ndarray:
    mouse = (100 + drag, 100, 100, 100) if drag else (0, 0, 0, 0)
    return gles.Pass(shader, [], WIDTH, HEIGHT).draw([], {"iTime": (1,), "iMouse": mouse}).clip(0, 1)


def agreement(picture: np.ndarray, *words: str) -> float:
    options = ["--mode", "lit", "--size", f"{WIDTH}x{HEIGHT}", "-o", "lit.npy"]
    subprocess.run([sys.argv[1], "render", *words, *options], check=True)
    return float((abs(picture - np.load("lit.npy"))[..., :3].max(axis=2) < 0.04).mean())


def is_solid(picture: np.ndarray) -> np.ndarray:
    return picture[..., 0] - picture[..., 2] > 0.2


def export(words: list[str]) -> str:
    subprocess.run([sys.argv[1], "export", *words, "-o", "toy.glsl"], check=True)
    return Path("toy.glsl").read_text()


if __name__ == "__main__":
    Path("loop.glsl").write_text(LOOP)
    Path("tilted.glsl").write_text(TILTED)
    for scene, options in SCENES.items():
        picture = draw(export(options))
        share = agreement(picture, *options)
        print(f"{scene}: {share:.2%} of pixels agree")
        # Where the field is no distance, `render` has true distances for its shadows, which a shader cannot hold.
        assert share > (0.93 if scene == "no_distance" else 0.98)
        assert (is_solid(picture) == is_solid(np.load("lit.npy"))).mean() > 0.99
    assert agreement(draw(export([PRISM]), drag=-HEIGHT / 2), PRISM) < 0.95, "dragging turns nothing"

    # By the time of the picture, this ball has left the place where it was exported.
    moved = draw(export(["-e", "length(p - vec3(sin(iTime * 1.5), 0, 0)) - .4"]))
    assert is_solid(moved).mean() > 0.02, "the moving ball is cut away"
