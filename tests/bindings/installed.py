"""What a new environment outside the checkout makes of a picture, after one `pip install`."""

import json
import os
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from .programs import run
from .scene import draw, shows_every_face

DETECT = """
import faceswarm, json, numpy, sys
assert faceswarm.__file__.startswith(sys.prefix)
faces = faceswarm.Detector().detect(numpy.load("picture.npy"))
print(json.dumps([[face.cx, face.cy, face.size, face.roll] for face in faces]))
"""


class Environment:
    def __init__(self, folder, requirement):
        self.folder = folder
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
        self.pip("install", "--no-compile", requirement)

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", self.folder / "venv", *arguments)

    def run(self, *command):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return run(*command, cwd=self.folder, env=variables).stdout

    def detect(self, picture):
        np.save(self.folder / "picture.npy", picture)
        return json.loads(self.run(self.folder / "venv/bin/python", "-c", DETECT))


class Checks:
    """For a test class whose module has an `environment` fixture."""

    def test_it_brings_only_numpy(self, environment):
        packages = json.loads(environment.pip("list", "--format=json"))
        assert sorted(package["name"] for package in packages) == ["faceswarm", "numpy"]

    def test_it_finds_the_drawn_faces(self, environment):
        assert shows_every_face(environment.detect(draw(0)), 0)

    @pytest.mark.skipif(not os.environ.get("FACESWARM_DATA"), reason="needs FACESWARM_DATA")
    def test_it_finds_the_group_of_29(self, environment):
        picture = cv2.imread(str(Path(os.environ["FACESWARM_DATA"]) / "formats/group-of-29.jpg"))
        assert len(environment.detect(picture[..., ::-1])) == 29
