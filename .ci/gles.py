"""Shadertoy's page, played on Mesa's OpenGL ES 3. It shares no code with the product."""

import ctypes
import json
import os
import re
from pathlib import Path

import numpy as np
from PIL import Image

TEXTURE_2D, CUBE_MAP, FIRST_FACE, FIRST_UNIT, FRAMEBUFFER, ATTACHMENT = 0xDE1, 0x8513, 0x8515, 0x84C0, 0x8D40, 0x8CE0
RGBA, RGBA8, SRGB8_ALPHA8, RGBA32F, UNSIGNED_BYTE, FLOAT = 0x1908, 0x8058, 0x8C43, 0x8814, 0x1401, 0x1406
MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T = range(0x2800, 0x2804)
FILTERS = {"nearest": (0x2600, 0x2600), "linear": (0x2601, 0x2601), "mipmap": (0x2601, 0x2703)}
WRAPS = {"repeat": 0x2901, "clamp": 0x812F}
VERTEX_SHADER, FRAGMENT_SHADER, TRIANGLES = 0x8B31, 0x8B30, 4
GREY_TEXTURES = {15, 17, 28, 47}  # the site keeps their red alone

VERTEX = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
PAGE = """#define HW_PERFORMANCE 1
precision highp float;
precision highp int;
uniform vec3 iResolution, iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
out vec4 pageColor;
%s
%s
void main() { vec4 pageValue; mainImage(pageValue, gl_FragCoord.xy); pageColor = pageValue; }
"""


def open_context() -> ctypes.CDLL:
    client_version, end = 0x3098, 0x3038
    os.environ.update(EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")
    egl, handle = ctypes.CDLL("libEGL.so.1"), ctypes.c_void_p
    egl.eglGetDisplay.restype = egl.eglCreateContext.restype = handle
    display = handle(egl.eglGetDisplay(None))
    assert egl.eglInitialize(display, None, None)
    context = handle(egl.eglCreateContext(display, None, None, (ctypes.c_int * 3)(client_version, 3, end)))
    assert egl.eglMakeCurrent(display, None, None, context)
    return ctypes.CDLL("libGLESv2.so.2")


gl = open_context()


def generate(kind: str) -> int:
    name = ctypes.c_uint()
    getattr(gl, f"glGen{kind}")(1, ctypes.byref(name))
    return name.value


class Texture:
    def __init__(self, faces: list[np.ndarray], storage: int) -> None:
        self.name, self.kind = generate("Textures"), CUBE_MAP if len(faces) > 1 else TEXTURE_2D
        self.height, self.width = faces[0].shape[:2]
        gl.glBindTexture(self.kind, self.name)
        for i, face in enumerate(map(np.ascontiguousarray, faces)):
            target = FIRST_FACE + i if len(faces) > 1 else TEXTURE_2D
            scalar = FLOAT if storage == RGBA32F else UNSIGNED_BYTE
            gl.glTexImage2D(target, 0, storage, self.width, self.height, 0, RGBA, scalar, face.ctypes)

    def bind(self, unit: int, sampler: dict) -> None:
        gl.glActiveTexture(FIRST_UNIT + unit)
        gl.glBindTexture(self.kind, self.name)
        if sampler["filter"] == "mipmap":
            gl.glGenerateMipmap(self.kind)
        name, settings = generate("Samplers"), (*FILTERS[sampler["filter"]], *[WRAPS[sampler["wrap"]]] * 2)
        for parameter, value in zip((MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T), settings, strict=True):
            gl.glSamplerParameteri(name, parameter, value)
        gl.glBindSampler(unit, name)


def load_media(channel: dict, folder: Path) -> Texture:
    first, flip = folder / Path(channel["src"]).name, channel["sampler"]["vflip"] == "true"
    numbers = [0] if channel["ctype"] == "texture" else [0, 1, 3, 2, 4, 5] if flip else range(6)
    paths = [first.with_stem(f"{first.stem}_{number}") if number else first for number in numbers]
    faces = [np.array(Image.open(path).convert("RGBA"))[:: -1 if flip else 1] for path in paths]
    if channel["id"] in GREY_TEXTURES:
        faces[0][..., 1:] = 0, 0, 255
    return Texture(faces, SRGB8_ALPHA8 if channel["sampler"]["srgb"] == "true" else RGBA8)


class Pass:
    def __init__(self, code: str, channels: list[dict], width: int, height: int) -> None:
        self.channels, self.program = channels, gl.glCreateProgram()
        self.targets = [Texture([np.zeros((height, width, 4), np.float32)], RGBA32F) for _ in range(2)]
        cubes = [channel["channel"] for channel in channels if channel["ctype"] == "cubemap"]
        samplers = "".join(f"uniform highp sampler{'Cube' if i in cubes else '2D'} iChannel{i};" for i in range(4))
        for kind, text in (VERTEX_SHADER, VERTEX), (FRAGMENT_SHADER, PAGE % (samplers, code)):
            stage, log = gl.glCreateShader(kind), ctypes.create_string_buffer(4000)
            source = ctypes.c_char_p(f"#version 300 es\n{text}".encode("ascii", "replace"))
            gl.glShaderSource(stage, 1, ctypes.byref(source), None)
            gl.glCompileShader(stage)
            gl.glGetShaderInfoLog(stage, len(log), None, log)
            assert b"error" not in log.value, log.value.decode()
            gl.glAttachShader(self.program, stage)
        gl.glLinkProgram(self.program)

    def set(self, name: str, *values: float) -> None:
        place = gl.glGetUniformLocation(self.program, name.encode())
        if re.fullmatch(r"iFrame|iChannel\d", name):
            gl.glUniform1i(place, *values)
        else:
            getattr(gl, f"glUniform{len(values)}f")(place, *map(ctypes.c_float, values))

    def draw(self, textures: list[Texture], uniforms: dict[str, tuple]) -> np.ndarray:
        """The new target's floats, top row first."""
        self.targets.reverse()
        target = self.targets[0]
        gl.glUseProgram(self.program)
        for unit in range(4):
            gl.glActiveTexture(FIRST_UNIT + unit)
            gl.glBindTexture(TEXTURE_2D, 0)
            self.set(f"iChannel{unit}", unit)
        for channel, texture in zip(self.channels, textures, strict=True):
            texture.bind(channel["channel"], channel["sampler"])
            self.set(f"iChannelResolution[{channel['channel']}]", texture.width, texture.height, 1)
        for name, values in (uniforms | {"iResolution": (target.width, target.height, 1)}).items():
            self.set(name, *values)
        gl.glBindFramebuffer(FRAMEBUFFER, generate("Framebuffers"))
        gl.glFramebufferTexture2D(FRAMEBUFFER, ATTACHMENT, TEXTURE_2D, target.name, 0)
        gl.glViewport(0, 0, target.width, target.height)
        gl.glDrawArrays(TRIANGLES, 0, 3)
        pixels = np.zeros((target.height, target.width, 4), np.float32)
        gl.glReadPixels(0, 0, target.width, target.height, RGBA, FLOAT, pixels.ctypes)
        assert gl.glGetError() == 0
        return pixels[::-1]


def play(path: Path, media: Path, width: int, height: int, last_frame: int, fps: int = 30) -> np.ndarray:
    """The last frame of a shader in the API's JSON."""

    def code_of(part: dict) -> str:
        return re.sub(r'^#include "(.*)"', lambda match: (path.parent / match[1]).read_text(), part["code"])

    parts = json.loads(path.read_bytes())["Shader"]["renderpass"]
    common = "".join(code_of(part) + "\n" for part in parts if part["type"] == "common")
    buffers = {part["outputs"][0]["id"]: part for part in parts if part["type"] == "buffer"}
    order = [*sorted(buffers.items()), *((0, part) for part in parts if part["type"] == "image")]
    passes = {number: Pass(common + code_of(part), part["inputs"], width, height) for number, part in order}
    for frame in range(last_frame + 1):
        uniforms = {"iFrame": (frame,), "iTime": (frame / fps,), "iTimeDelta": (1 / fps,), "iFrameRate": (fps,)}
        for one in passes.values():
            textures = [
                passes[channel["id"]].targets[0] if channel["ctype"] == "buffer" else load_media(channel, media)
                for channel in one.channels
            ]
            picture = one.draw(textures, uniforms)
    return picture
