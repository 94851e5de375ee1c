"""Run the real search, in the `faceswarm` program, with networks that are still being made."""

import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import torch
from torch import Tensor, nn

from . import package
from .atlas import Atlas


def detect(program: Path, folder: Path, *flags: str) -> list[dict[str, Any]]:
    """The log's frame lines for the pictures in `folder`."""
    log = subprocess.run(
        [str(program), "detect", str(folder), *flags], check=True, stdout=subprocess.PIPE
    ).stdout
    return [record for record in map(json.loads, log.splitlines()) if record["type"] == "frame"]


def detect_with(
    program: Path, nets: dict[str, nn.Sequential], folder: Path, *flags: str
) -> list[dict[str, Any]]:
    """The same with `nets` for a model, and the judge's scores uncalibrated."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.safetensors"
        package.write_model(nets, (1.0, 0.0), model)
        return detect(program, folder, "--model", str(model), *flags)


def false_alarms(
    program: Path, nets: dict[str, nn.Sequential], atlas: Atlas, count: int
) -> tuple[Tensor, Tensor]:
    """Rows of (picture, cx, cy, size, roll) and their scores, from about `count` training pictures."""
    with tempfile.TemporaryDirectory() as folder:
        for picture in atlas.draw(atlas.picture_odds, count).unique().tolist():
            cv2.imwrite(f"{folder}/{picture}.pgm", atlas.picture(picture).cpu().numpy())
        seed = int(torch.randint(1 << 30, ()))
        frames = detect_with(
            program, nets, Path(folder), "--threshold", "0.12", "--min-face", "22", "--seed", str(seed)
        )
    rows = [
        [
            int(Path(frame["file"]).stem),
            face["cx"],
            face["cy"],
            face["size"],
            math.radians(face["roll"]),
            face["score"],
        ]
        for frame in frames
        for face in frame["faces"]
    ]
    found = torch.tensor(rows, device=atlas.device).view(-1, 6)
    found = found[atlas.is_face_free(found[:, 0].long(), found[:, 1:5], 0.5, 0.7)]
    return found[:, :5], found[:, 5]
