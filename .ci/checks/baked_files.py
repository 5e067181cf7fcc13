#!/usr/bin/env python3
"""NumPy, VTK, pyktx2 and plyfile open what `bake` writes, and find each value where the file says that it lies."""

import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import plyfile
from pyktx2 import parser as ktx2
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

CENTER = np.array([0.1, -0.2, 0.3])
BOUNDS = [-1.5, -1.25, -1, 1, 1.5, 2]


def bake(*words: str) -> None:
    subprocess.run([sys.argv[1], "bake", "-e", "distance(p, vec3(.1, -.2, .3)) - .7", *words], check=True)


def expected(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points - CENTER, axis=-1) - 0.7


def grid(shape: tuple[int, ...], origin: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    return expected(origin + spacing * np.moveaxis(np.indices((*shape, 1)[:3]), 0, -1)).reshape(shape)


def check_npy(words: list[str], shape: tuple[int, ...]) -> None:
    bake(*words, "-o", "grid.npy")
    report = json.loads(Path("grid.npy.json").read_text())
    assert tuple(report["size"]) == shape
    want = grid(shape, np.array(report["origin"]), np.array(report["spacing"]))
    np.testing.assert_allclose(np.load("grid.npy"), want, atol=1e-6)


def check_vti(words: list[str], shape: tuple[int, ...]) -> None:
    bake(*words, "-o", "grid.vti")
    reader = vtkXMLImageDataReader()
    reader.SetFileName("grid.vti")
    reader.Update()
    image = reader.GetOutput()
    assert image.GetDimensions() == (*shape, 1)[:3]
    points = np.array([image.GetPoint(i) for i in range(image.GetNumberOfPoints())])
    np.testing.assert_allclose(vtk_to_numpy(image.GetPointData().GetScalars()), expected(points), atol=1e-6)


def check_descriptor(data: bytes, bits: int) -> None:
    """The basic block of the Khronos Data Format Specification, which pyktx2 does not hold to the format."""
    offset, size = struct.unpack_from("<2I", data, 48)
    head = struct.pack("<IIHH4B4B8B", 44, 0, 2, 40, 1, 0, 1, 0, 0, 0, 0, 0, bits // 8, *[0] * 7)  # RGBSDA, linear
    sample = struct.pack("<HBB4B2f", 0, bits - 1, 0xC0, 0, 0, 0, 0, -1, 1)  # red, signed, float
    assert data[offset : offset + size] == head + sample


def check_ktx2(words: list[str], shape: tuple[int, ...], bits: int) -> None:
    bake(*words, *["--half"] * (bits == 16), "-o", "grid.ktx2")
    # pyktx2 lists only a few colour models and texel sizes, and pads to 8 bytes where it is asked for 4.
    ktx2.ColorModel, ktx2.get_stride = int, lambda _: bits // 8
    ktx2.BytesReader.get_padding_size = lambda reader, alignment: -reader.pos % alignment
    texture = ktx2.parse_path(Path("grid.ktx2"))
    check_descriptor(Path("grid.ktx2").read_bytes(), bits)
    assert texture.vkFormat.name == f"VK_FORMAT_R{bits}_SFLOAT"
    assert (texture.pixelWidth, texture.pixelHeight, texture.pixelDepth) == (*shape, 0)[:3]
    values = np.frombuffer(b"".join(image.data for image in texture.levelImages), f"<f{bits // 8}")
    np.testing.assert_array_equal(values.reshape(shape[::-1]).T, np.load("grid.npy").astype(values.dtype))
    bounds, origin, spacing = (
        np.array(texture.kv[f"zeroset.{key}"].rstrip(b"\0").split(), float) for key in ("bounds", "origin", "spacing")
    )
    np.testing.assert_allclose(np.load("grid.npy"), grid(shape, origin, spacing), atol=1e-6)
    np.testing.assert_allclose(bounds[:3], origin - spacing / 2, atol=1e-6)
    np.testing.assert_allclose(bounds[3:], bounds[:3] + spacing * (*shape, 1)[:3], atol=1e-6)


def check_samples() -> None:
    words = ["--uniform", "1000", "--near", "2000", "--surface", "600000", "--gradient"]
    bake(*words, "-o", "samples.npy")
    rows = np.load("samples.npy")
    assert len(np.unique(rows[:, :3].copy().view("V12"))) > 602900
    np.testing.assert_allclose(rows[:, 3], expected(rows[:, :3]), atol=1e-6)
    np.testing.assert_allclose(rows[3000:, 3], 0, atol=1e-6)
    np.testing.assert_allclose(rows[3000:, 4:], (rows[3000:, :3] - CENTER) / 0.7, atol=1e-5)
    bake(*words, "-o", "samples.ply")
    vertices = plyfile.PlyData.read("samples.ply")["vertex"]
    np.testing.assert_array_equal(np.transpose([vertices[name] for name in "x y z value nx ny nz".split()]), rows)


for size, more in ((37, 20, 11), []), ((33, 70), ["--bounds", ",".join(map(str, BOUNDS)), "--corners"]):
    options = ["--size", "x".join(map(str, size)), *more]
    check_npy(options, size)
    check_vti(options, size)
    check_ktx2(options, size, 16)
    check_ktx2(options, size, 32)
check_samples()
