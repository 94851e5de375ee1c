"""Faces as the usual 112×112 recognisers take them. The core's `identity::outside` aligns them alike."""

from pathlib import Path

import cv2
import numpy as np
from datasets import read
from detector.teachers import Teachers, compiled, planar
from jpegs import Array

from . import teacher

SIDE = 112
#: Where ArcFace's training put the five landmarks, as its successors' did.
TEMPLATE = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])


def aligned(path: Path, box: Array, teachers: Teachers) -> Array | None:
    """Blue, green, red, and 255 where the picture reaches. `None` if the face has no sure landmarks."""
    bgr = read(path)
    landmarks = teachers.landmarks(bgr, box)
    if landmarks is None:
        return None
    wanted, found = (points @ [1, 1j] for points in (TEMPLATE, landmarks))
    step, origin = np.linalg.lstsq(np.column_stack([wanted, np.ones(5)]), found)[0]
    # At twice the size, so that fine detail does not alias.
    step, origin = step / 2, origin - step * (1 + 1j) / 4
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    parts = [
        cv2.warpAffine(
            part, matrix, (2 * SIDE, 2 * SIDE), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, edge
        )
        for part, edge in ((bgr, cv2.BORDER_REPLICATE), (np.full_like(bgr[..., 0], 255), cv2.BORDER_CONSTANT))
    ]
    return cv2.resize(np.dstack(parts), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def teachers_vectors(faces: Array, folder: Path) -> Array:
    """At unit length. Intel's network takes the middle 96 columns, stretched."""
    request = compiled(folder / teacher.FILE, teacher.SIDE)
    stretched = (cv2.resize(face[:, 8:-8, :3], (teacher.SIDE, teacher.SIDE)) for face in faces)
    return unit(np.array([request.infer(planar(face))[0].ravel() for face in stretched]))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
