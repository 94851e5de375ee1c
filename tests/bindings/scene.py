"""A short colour video of the demo's three faces, whose true poses are known."""

import math
from pathlib import Path

import cv2
import numpy as np

ROOT = Path(__file__).parents[2]
WIDTH, HEIGHT, FRAMES = 322, 241, 24
# In so many more, the last face melts into a blur.
FADING_FRAMES = 16


def poses(number):
    """The cx, cy, size and roll of each face in a frame."""
    return [
        (65 + 1.5 * number, 70, 60, -10 + 2 * number),
        (240, 70 + number, 56 + number / 2, 90 - 3 * number),
        (150 - number, 180, 52, -120 + number),
    ]


def draw(number):
    tiles = np.hsplit(cv2.imread(str(ROOT / "models/demo-faces.png"), cv2.IMREAD_UNCHANGED), 3)
    y, x = np.indices((HEIGHT, WIDTH))
    frame = np.dstack([60 + x / 4, 70 + y / 4, 120 + 20 * np.sin(x / 9)])
    if number >= FRAMES:
        tiles[2] = cv2.GaussianBlur(tiles[2], None, len(tiles[2]) * (number - FRAMES + 1) / 160)
    for tile, (cx, cy, size, roll) in zip(tiles, poses(number), strict=True):
        middle = (len(tile) - 1) / 2
        warp = cv2.getRotationMatrix2D((middle, middle), -roll, 2 * size / len(tile))
        warp[:, 2] += [cx - middle, cy - middle]
        face = cv2.warpAffine(tile, warp, (WIDTH, HEIGHT))
        frame += (face[..., 2::-1] - frame) * face[..., 3:] / 255
    noise = np.random.default_rng(number).normal(0, 2, frame.shape)
    return np.ascontiguousarray(np.clip(frame + noise, 0, 255), np.uint8)


def shows_every_face(found, number):
    """Whether the poses `found` are those of that frame, and no others."""

    def is_near(pose, truth):
        turn = abs((pose[3] - truth[3] + 180) % 360 - 180)
        return math.dist(pose[:3], truth[:3]) < 0.25 * truth[2] and turn < 15

    return len(found) == 3 and all(any(is_near(pose, truth) for pose in found) for truth in poses(number))
