#!/usr/bin/env python3
"""A feedback Buffer, mipmapped textures and cube maps must look as they do on Mesa's OpenGL ES.

In place of the command, the argument may be a folder of the pictures that `render` made on another machine.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
import gles

SCENES = Path(__file__).resolve().parents[2] / "tests/passes/scenes"
WIDTH, HEIGHT, FRAME = 256, 128, 12


def picture_of(scene: Path, given: Path) -> np.ndarray:
    if not given.is_dir():
        words = ["--media", str(SCENES / "media"), "--size", f"{WIDTH}x{HEIGHT}", "--frames", f"{FRAME}:{FRAME}"]
        words += ["--device", "cpu"]
        subprocess.run([given, "render", scene, *words, "-o", f"{scene.stem}-%d.npy"], check=True)
        given = Path()
    return np.load(given / f"{scene.stem}-{FRAME}.npy")


if __name__ == "__main__":
    shares, source = [], Path(sys.argv[1])
    # Each vendor may estimate a mipmap level in its own way.
    tolerance = 20 if source.is_dir() else 2
    for path in sorted(SCENES.glob("*.json")):
        wanted = gles.play(path, SCENES / "media", WIDTH, HEIGHT, FRAME)[..., :3]
        assert wanted.std(axis=(0, 1)).min() > 0.02, "the reference is blank"
        shares.append((abs(picture_of(path, source)[..., :3] - wanted).max(axis=2) < tolerance / 255).mean())
        print(f"{path.stem}: {shares[-1]:.2%} of pixels agree within {tolerance}/255")
    assert min(shares) > 0.99
