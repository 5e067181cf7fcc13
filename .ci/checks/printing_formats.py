#!/usr/bin/env python3
"""Each format's usual reader accepts the file, and finds the size that was asked for."""

import json
import re
import subprocess
import sys

import ezdxf
import lib3mf
import numpy as np

SOLID = ["-e", "opSubtraction(sdCappedCylinder(p, .2, 2.), sdRoundBox(p, vec3(1, .5, .4), .1))", "--fit", "50mm"]
COLOR = ["--color", ".5 + .5 * p"]
VALIDATE = """require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync("solid.glb")))
    .then(report => console.log(JSON.stringify(report)))"""


def output_of(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def mesh(path: str, *words: str) -> dict:
    return json.loads(output_of(sys.argv[1], "mesh", *words, "--json", "-o", path))


for path, options, size in [
    ("solid.stl", [], [50, 25, 20]),
    ("solid.obj", COLOR, [50, 25, 20]),
    ("solid.3mf", [*COLOR, "--z-up", "--hollow", "2mm", "--tolerance", "0.1mm"], [50, 20, 25]),
]:
    report = mesh(path, *SOLID, *options)
    info = dict(re.findall(r"^(\w+) = +(\S+)", output_of("prusa-slicer", "--info", path), re.M))
    assert info["manifold"] == "yes" and "facets_removed" not in info, info
    assert (int(info["number_of_facets"]), int(info["number_of_parts"])) == (report["triangles"], 1), info
    slack = report["tolerance"] if "--hollow" in options else 0.01  # a hollow solid is meshed after it is fitted
    np.testing.assert_allclose([float(info[f"size_{axis}"]) for axis in "xyz"], size, atol=slack)
    np.testing.assert_allclose(float(info["volume"]), report["volume"], rtol=1e-3)

model = lib3mf.get_wrapper().CreateModel()
reader = model.QueryReader("3mf")
reader.SetStrictModeActive(True)
reader.ReadFromFile("solid.3mf")
objects = model.GetMeshObjects()
assert reader.GetWarningCount() == 0 and objects.MoveNext() and objects.GetCurrentMeshObject().IsManifoldAndOriented()

output_of("npm", "install", "--silent", "--prefix", ".", "gltf-validator@2.0.0-dev.3.10")
for options in [], COLOR:
    report = mesh("solid.glb", *SOLID, *options)
    verdict = json.loads(output_of("node", "--eval", VALIDATE))
    assert not verdict["issues"]["messages"], verdict
    assert verdict["info"]["totalTriangleCount"] == report["triangles"], verdict

report = mesh("frame.dxf", "-e", "abs(max(abs(p.x), 2. * abs(p.y)) - 1.) - .25", "--fit", "80mm")
drawing = ezdxf.readfile("frame.dxf")
loops = list(drawing.modelspace().query("POLYLINE"))
assert not drawing.audit().has_errors and [(loop.is_closed, len(loop)) for loop in loops] == [(True, 4)] * 2
points = [point.xyz for loop in loops for point in loop.points()]
np.testing.assert_allclose(np.ptp(points, axis=0), [80, 40, 0], atol=1e-3)
