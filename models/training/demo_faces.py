"""Computes the demo's faces: python demo_faces.py MTFL_FOLDER ../demo-faces.png

Each is the average of many people from MTFL, so none is a picture of anyone. The pictures are
aligned by their landmarks, then by optical flow, which is what keeps an average sharp.
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

# src/source/demo.rs relies on these two: each face is upright in the middle of its tile.
TILE = 256
FACE_SIZE = 128.0
PEOPLE = 120
CANDIDATES = 420
LANDMARKS = (
    np.array([[-0.205, -0.208], [0.205, -0.208], [0, 0.03], [-0.175, 0.208], [0.175, 0.208]], np.float32)
    * FACE_SIZE
    + (TILE - 1) / 2
)


@dataclass(frozen=True)
class Sample:
    path: Path
    landmarks: Pixels
    male: bool
    smiling: bool
    glasses: bool


@dataclass(frozen=True)
class Look:
    """Whom to average: those who pass `wanted`, and of them the lowest by `rank`."""

    wanted: Callable[[Sample], bool]
    rank: Callable[[Pixels], float]


def cheek_brightness(tile: Pixels) -> float:
    return float(tile[120:140, 95:161].mean())


def hair_brightness(tile: Pixels) -> float:
    return float(tile[45:60, 100:156].mean() + tile[90:160, 58:70].mean() + tile[90:160, 186:198].mean()) / 3


def darkness_against_background(tile: Pixels) -> float:
    return cheek_brightness(tile) - 0.25 * float(tile[40:180, :40].mean() + tile[40:180, -40:].mean()) / 2


LOOKS = [
    Look(lambda s: not s.male and s.smiling and not s.glasses, hair_brightness),
    Look(lambda s: s.male and s.smiling and not s.glasses, darkness_against_background),
    Look(lambda s: s.male and s.glasses, lambda tile: -cheek_brightness(tile)),
]


def frontal_samples(folder: Path) -> list[Sample]:
    """One picture a person, where file names tell people apart."""
    by_person: dict[str, Sample] = {}
    for line in (folder / "training.txt").read_text(encoding="utf-8").splitlines():
        fields = line.split()
        if len(fields) != 15 or fields[14] != "3":
            continue
        name = fields[0].replace("\\", "/")
        points = np.array(fields[1:11], np.float32).reshape(2, 5).T - 1
        male, smiling, glasses = (field == "1" for field in fields[11:14])
        person = re.sub(r"_\d{4}\.jpg$", "", name)
        by_person.setdefault(person, Sample(folder / name, points, male, smiling, glasses))
    return list(by_person.values())


def aligned(sample: Sample) -> Pixels | None:
    picture = cv2.imread(str(sample.path))
    matrix, _ = cv2.estimateAffinePartial2D(sample.landmarks, LANDMARKS, ransacReprojThreshold=50)
    if picture is None or matrix is None or np.ptp(picture.mean(axis=(0, 1))) < 8:  # skips grey photos
        return None
    tile = cv2.warpAffine(
        picture, matrix, (TILE, TILE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(tile, np.float32)


def detail(tile: Pixels) -> NDArray[np.uint8]:
    """Grey with the lighting taken out, so that the flow follows features."""
    grey = tile.mean(axis=2)
    local = grey - cv2.GaussianBlur(grey, (0, 0), 10)
    return np.asarray(np.clip(128 + 40 * local / local[80:180, 80:176].std(), 0, 255), np.uint8)


def sharp_average(tiles: list[Pixels]) -> Pixels:
    flow_finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grid = np.dstack(np.meshgrid(np.arange(TILE), np.arange(TILE))).astype(np.float32)
    average: Pixels = np.mean(tiles, axis=0)
    for smoothness in (6, 4, 2.5):
        target = detail(average)
        flows = [flow_finder.calc(target, detail(tile), np.empty(0, np.float32)) for tile in tiles]
        drift = np.mean(flows, axis=0)
        warped = []
        for tile, flow in zip(tiles, flows, strict=True):
            where = grid + cv2.GaussianBlur(flow - drift, (0, 0), smoothness)
            warped.append(
                cv2.remap(
                    tile, where[..., 0], where[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
                )
            )
        average = np.mean(warped, axis=0)
    blurred = cv2.GaussianBlur(average, (0, 0), 1.6)
    sharpened = average + 0.9 * (average - blurred)
    return np.asarray((sharpened - sharpened.mean()) * 1.12 + sharpened.mean() + 4, np.float32)


def head_mask() -> Pixels:
    """Opaque over the head and hair, fading to nothing around them."""
    y, x = (np.mgrid[:TILE, :TILE] - (TILE - 1) / 2) / FACE_SIZE
    reach = np.hypot(x / 0.64, (y + 0.11) / 0.86)
    fade = np.clip((1 - reach) / 0.2, 0, 1)
    return np.asarray(255 * fade * fade * (3 - 2 * fade), np.float32)


def average_face(samples: list[Sample], look: Look) -> NDArray[np.uint8]:
    tiles = [tile for s in samples if look.wanted(s) and (tile := aligned(s)) is not None]
    tiles = sorted(tiles, key=look.rank)[: min(CANDIDATES, max(PEOPLE, len(tiles) // 6))]
    typical = detail(np.mean(tiles, axis=0)).astype(np.float32)
    tiles.sort(key=lambda tile: float(np.abs(detail(tile) - typical)[30:210, 55:201].mean()))
    mask = head_mask()
    colour = sharp_average(tiles[:PEOPLE]) * (mask[..., None] > 0)
    return np.asarray(np.clip(np.dstack([colour, mask]).round(), 0, 255), np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mtfl", type=Path, help="the folder that holds MTFL's training.txt")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    samples = frontal_samples(arguments.mtfl)
    sheet = np.hstack([average_face(samples, look) for look in LOOKS])
    cv2.imwrite(str(arguments.output), sheet, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
