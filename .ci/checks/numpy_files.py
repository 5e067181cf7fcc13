#!/usr/bin/env python3
"""NumPy writes points in each of its layouts, and reads back the values that zeroset gives for them."""

import subprocess
import sys

import numpy as np

points = np.random.default_rng(1).uniform(-2, 2, (150_000, 3)).astype(np.float32)
length = np.linalg.norm(points, axis=1, keepdims=True)
expected = np.hstack([length - 1, points / length])


def evaluate(source: str, output: str) -> None:
    words = ["eval", "-e", "length(p) - 1.", "--gradient", "--points", source, "-o", output]
    subprocess.run([sys.argv[1], *words], check=True)


for kind in "<f4", "<f8", ">f8":
    for arrange in np.ascontiguousarray, np.asfortranarray:
        np.save("points.npy", arrange(points.astype(kind)))
        evaluate("points.npy", "values.npy")
        np.testing.assert_allclose(np.load("values.npy"), expected, atol=1e-6)

binary = np.load("values.npy")
np.savetxt("points.csv", points, header="x y z")
evaluate("points.csv", "values.npy")
np.testing.assert_array_equal(np.load("values.npy"), binary)
evaluate("points.npy", "values.csv")
np.testing.assert_array_equal(np.loadtxt("values.csv", delimiter=",", dtype=np.float32), binary)
