#!/usr/bin/env python3
"""Mesa runs exported shaders as GLSL ES 3.00, as Shadertoy would. Each must show what `render` shows."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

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
SCENES = {
    "prism": [PRISM, "--set", "h=1.3"],
    "painted": ["-e", "sdTorus(p - 50., vec2(1, .3))", "--color", "fract(p * .5)", "--level", ".1"],
    "floor": ["-e", "min(p.y, sdBox(p - vec3(0, .5, 0), vec3(.5)))"],
    "no_distance": ["-e", "8. * sdBox(opTwist(p, 3.), vec3(.6, .9, .08))"],
    "jump_inside": ["-e", "sdBox(p, vec3(.5)) < 0. ? -1. : sdBox(p, vec3(.5))"],
    "loop": ["loop.glsl", "--time", "1", "--bounds", "-1.2,-.7,-1.2,1.2,.3,1.2"],
}
VERTEX = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
PAGE = """precision highp float;
precision highp int;
uniform vec3 iResolution;
uniform vec4 iMouse;
uniform float iTime;
uniform int iFrame;
out vec4 pageColor;
%s
void main() { mainImage(pageColor, gl_FragCoord.xy); }
"""


def open_gles() -> ctypes.CDLL:
    surface_type, pbuffer, renderable, es3, end = 0x3033, 1, 0x3040, 0x40, 0x3038
    red_size, width, height, client_version = 0x3024, 0x3057, 0x3056, 0x3098

    def attributes(*pairs: int) -> ctypes.Array:
        return (ctypes.c_int * (len(pairs) + 1))(*pairs, end)

    os.environ.update(EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")
    egl, handle = ctypes.CDLL("libEGL.so.1"), ctypes.c_void_p
    egl.eglGetDisplay.restype = egl.eglCreatePbufferSurface.restype = egl.eglCreateContext.restype = handle
    display, config, found = handle(egl.eglGetDisplay(None)), handle(), ctypes.c_int()
    assert egl.eglInitialize(display, None, None)
    wanted = attributes(surface_type, pbuffer, renderable, es3, red_size, 8)
    assert egl.eglChooseConfig(display, wanted, ctypes.byref(config), 1, ctypes.byref(found))
    surface = handle(egl.eglCreatePbufferSurface(display, config, attributes(width, WIDTH, height, HEIGHT)))
    context = handle(egl.eglCreateContext(display, config, None, attributes(client_version, 3)))
    assert egl.eglMakeCurrent(display, surface, surface, context)
    return ctypes.CDLL("libGLESv2.so.2")


def draw(gl: ctypes.CDLL, shader: str, drag: float = 0) -> np.ndarray:
    vertex_shader, fragment_shader, triangles, rgba, unsigned_byte = 0x8B31, 0x8B30, 4, 0x1908, 0x1401
    program = gl.glCreateProgram()
    for kind, text in (vertex_shader, VERTEX), (fragment_shader, PAGE % shader):
        stage, log = gl.glCreateShader(kind), ctypes.create_string_buffer(4000)
        gl.glShaderSource(stage, 1, ctypes.byref(ctypes.c_char_p(f"#version 300 es\n{text}".encode("ascii"))), None)
        gl.glCompileShader(stage)
        gl.glGetShaderInfoLog(stage, len(log), None, log)
        assert b"error" not in log.value, log.value.decode()
        gl.glAttachShader(program, stage)
    gl.glLinkProgram(program)
    gl.glUseProgram(program)
    mouse = (100 + drag, 100, 100, 100) if drag else (0, 0, 0, 0)
    for name, values in ("iResolution", (WIDTH, HEIGHT, 1)), ("iTime", (1,)), ("iMouse", mouse):
        place = gl.glGetUniformLocation(program, name.encode())
        getattr(gl, f"glUniform{len(values)}f")(place, *map(ctypes.c_float, values))
    gl.glDrawArrays(triangles, 0, 3)
    pixels = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    gl.glReadPixels(0, 0, WIDTH, HEIGHT, rgba, unsigned_byte, pixels.ctypes)
    assert gl.glGetError() == 0
    return pixels[::-1] / 255


def agreement(picture: np.ndarray, *words: str) -> float:
    subprocess.run([sys.argv[1], "render", *words, "--size", f"{WIDTH}x{HEIGHT}", "-o", "lit.npy"], check=True)
    return float((abs(picture - np.load("lit.npy"))[..., :3].max(axis=2) < 0.04).mean())


def export(words: list[str]) -> str:
    subprocess.run([sys.argv[1], "export", *words, "-o", "toy.glsl"], check=True)
    return Path("toy.glsl").read_text()


if __name__ == "__main__":
    gles = open_gles()
    Path("loop.glsl").write_text(LOOP)
    for scene, options in SCENES.items():
        share = agreement(draw(gles, export(options)), *options)
        print(f"{scene}: {share:.2%} of pixels agree")
        assert share > 0.98
    assert agreement(draw(gles, export([PRISM]), drag=-HEIGHT / 2), PRISM) < 0.95, "dragging turns nothing"

    # By the time of the picture, this ball has left the place where it was exported.
    moved = draw(gles, export(["-e", "length(p - vec3(sin(iTime * 1.5), 0, 0)) - .4"]))
    assert (moved[..., 0] - moved[..., 2] > 0.2).mean() > 0.02, "the moving ball is cut away"
