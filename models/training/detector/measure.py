"""Measure with the real program: the score's calibration, and the model card's recall tables."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.optimize
from torch import nn

from . import program
from .labeller import Array

Face = dict[str, Any]


def is_match(face: Face, found: Face) -> bool:
    near = math.hypot(face["cx"] - found["cx"], face["cy"] - found["cy"]) <= 0.4 * face["size"]
    return bool(near and 0.5 <= found["size"] / face["size"] <= 2)


def with_truth(folder: Path, frames: list[dict[str, Any]]) -> Iterator[tuple[Path, list[Face], list[Face]]]:
    """Each picture's path, true faces and found faces."""
    found = {Path(frame["file"]).stem: frame["faces"] for frame in frames}
    for record in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        yield folder / record["file"], record["faces"], found[Path(record["file"]).stem]


def calibrate(faceswarm: Path, nets: dict[str, nn.Sequential], validation: Path) -> tuple[float, float]:
    """The gain and offset that make a score the chance of a face, on held-out pictures."""
    logits, is_face = [], []
    for source in ("wider", "houses", "scenes"):
        frames = program.detect_with(faceswarm, nets, validation / source / "images", "--threshold", "0.3")
        for _, faces, detections in with_truth(validation / source, frames):
            for found in detections:
                counted = [not face.get("ignore") for face in faces if is_match(face, found)]
                if any(counted) or not counted:
                    score = min(found["score"], 0.9999)
                    logits.append(math.log(score / (1 - score)))
                    is_face.append(any(counted))
    signs = np.where(is_face, 1, -1)
    fit = scipy.optimize.minimize(
        lambda line: np.logaddexp(0, -signs * np.polyval(line, logits)).sum(), [1, 0]
    )
    return float(fit.x[0]), float(fit.x[1])


def brightness(path: Path, face: Face) -> float:
    grey: Any = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    side = round(face["size"] / 2)
    return float(cv2.getRectSubPix(grey, (side, side), (face["cx"], face["cy"])).mean())


def dimmed(grey: Array, _: Face, gain: float) -> Array:
    return grey * gain


def backlit(grey: Array, face: Face, gain: float) -> Array:
    """The head and shoulders darkened, against surroundings that are blown out."""
    y, x = np.indices(grey.shape)
    right, down = (x - face["cx"]) / face["size"], (y - face["cy"]) / face["size"]
    outline = np.minimum(np.hypot(right / 0.55, down / 0.75), np.hypot(right / 1.3, (down - 1.5) / 0.9))
    return np.asarray(grey * (gain + (3 - gain) * ((outline - 1) * 8).clip(0, 1)))


def relit_recall(
    faceswarm: Path, bioid: Path, light: Callable[[Array, Face, float], Array], gain: float
) -> float:
    """On every fifth picture, with sensor noise (σ = 2) added after the change of light."""
    rng = np.random.default_rng(0)
    faces: dict[str, Face] = {}
    with tempfile.TemporaryDirectory() as folder:
        for record in map(json.loads, (bioid / "truth.jsonl").read_text().splitlines()[::5]):
            grey: Any = cv2.imread(str(bioid / record["file"]), cv2.IMREAD_GRAYSCALE)
            name = f"{folder}/{len(faces)}.pgm"
            faces[name] = record["faces"][0]
            lit = light(grey, faces[name], gain) + rng.normal(0, 2, grey.shape)
            cv2.imwrite(name, lit.round().clip(0, 255).astype(np.uint8))
        frames = program.detect(faceswarm, Path(folder))
    return float(
        np.mean([any(is_match(faces[frame["file"]], found) for found in frame["faces"]) for frame in frames])
    )


def print_table(title: str, edges: list[int], outcomes: list[tuple[float, bool]]) -> None:
    bins = [[hit for value, hit in outcomes if np.digitize(value, edges) == i] for i in range(len(edges) + 1)]
    names = [
        f"under {edges[0]}",
        *(f"{low}–{high}" for low, high in zip(edges, edges[1:], strict=False)),
        f"{edges[-1]}+",
    ]
    print(f"| {title} | {' | '.join(names)} |\n{'|---' * (len(bins) + 1)}|")
    print(f"| Recall (faces) | {' | '.join(f'{np.mean(hits):.1%} ({len(hits)})' for hits in bins)} |\n")


def print_breakdown(faceswarm: Path, test: Path, turned: Path) -> None:
    wild, rolled = (
        [
            (path, face, any(is_match(face, found) for found in detections))
            for path, faces, detections in with_truth(folder, program.detect(faceswarm, folder / "images"))
            for face in faces
            if not face.get("ignore")
        ]
        for folder in (test / "wild", turned)
    )
    print_table("Size in pixels, `wild`", [48, 64, 96, 160], [(face["size"], hit) for _, face, hit in wild])
    print_table(
        "Roll in degrees, `turned`",
        [30, 60, 90, 120, 150],
        [(abs(face["roll"]), hit) for _, face, hit in rolled],
    )
    print_table(
        "Face's mean grey, `wild`",
        [60, 90, 120, 160],
        [(brightness(path, face), hit) for path, face, hit in wild],
    )
    gains = (0.25, 0.12, 0.06)
    print(f"| Light on the face, BioID | {' | '.join(f'× {gain}' for gain in gains)} |\n|---|---|---|---|")
    for name, light in (("Whole picture dimmed", dimmed), ("Backlit", backlit)):
        recalls = [relit_recall(faceswarm, test / "bioid", light, gain) for gain in gains]
        print(f"| {name} | {' | '.join(f'{recall:.1%}' for recall in recalls)} |")
