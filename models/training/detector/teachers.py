"""Model-made labels: landmarks and soft scores by YuNet and SCRFD, and head direction by Intel's network."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import openvino
import torch
from jpegs import Array

from .geometry import axes, pose_of

CROP = 96
MIRRORED = [1, 0, 2, 4, 3]
STRIDES = 8, 16, 32
#: How far YuNet's landmarks lie from those that people marked in MTFL, in face sizes: the median of each.
YUNET_BIAS = torch.tensor([[0.0005, 0.014], [-0.0005, 0.014], [0, 0.008], [0.005, 0.0045], [-0.005, 0.0045]])


class Anchors(NamedTuple):
    scores: Array
    #: cx, cy, width and height.
    boxes: Array
    landmarks: Array


class Opinion(NamedTuple):
    score: float
    #: Only if the picture and its mirror image agree on them.
    landmarks: Array | None


def cut_out(colour: Array, centre: Array, extent: float, roll: float, side: int) -> Array:
    """A square `extent` pixels wide, turned upright and resized to `side`."""
    fine = side * max(1, min(4, round(extent / side)))
    cos, sin = extent / fine * math.cos(roll), extent / fine * math.sin(roll)
    steps = np.array([[cos, -sin], [sin, cos]])
    matrix = np.column_stack([steps, centre - steps.sum(1) * (fine - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(colour, matrix, (fine, fine), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


@cache
def compiled(model: Path, side: int, is_exact: bool = False) -> Any:
    """A request that runs `model` on one thread, on one square picture."""
    core = openvino.Core()
    network = core.read_model(model)
    network.reshape([1, 3, side, side])
    settings = {"INFERENCE_NUM_THREADS": 1} | ({"INFERENCE_PRECISION_HINT": "f32"} if is_exact else {})
    return core.compile_model(network, "CPU", settings).create_infer_request()


@cache
def cells(side: int, stride: int, repeats: int) -> Array:
    return np.stack(np.divmod(np.arange((side // stride) ** 2), side // stride)[::-1], 1).repeat(repeats, 0)


def planar(square: Array) -> Array:
    return np.ascontiguousarray(square.transpose(2, 0, 1)[None], np.float32)


class Teachers:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def direction(self, colour: Array, landmarks: Array, pose: Array) -> Array:
        """Yaw and pitch in radians, with the log's signs."""
        _, _, size, roll = pose
        right = np.array([math.cos(roll), math.sin(roll)])
        # In profile the head lies behind the eyes and mouth, on the side away from the nose.
        centre = pose[:2] - 0.6 * right * (right @ (landmarks[2] - pose[:2]))
        crop = cut_out(colour, centre, 1.3 * size, roll, 60)
        return np.asarray((self._angles(crop) + self._angles(crop[:, ::-1]) * [-1, 1]) / 2)

    def suspects(self, colour: Array) -> list[Array]:
        """The (cx, cy, size, score) of whatever SCRFD half takes for a face, averaged with YuNet's."""
        side = 256 if max(colour.shape) <= 320 else 640
        zoom = min(1.5, side / max(colour.shape))
        small = cv2.resize(colour, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        scores, boxes, _ = self._scrfd(
            np.pad(small, [(0, side - length) for length in small.shape[:2]] + [(0, 0)])
        )
        found: list[Array] = []
        for index in np.argsort(-scores)[: (scores > 0.3).sum()]:
            box = boxes[index] / zoom
            if all(np.hypot(*(box[:2] - other[:2])) > box[3] / 2 for other in found):
                second = self._central(self._yunet, cut_out(colour, box[:2], 1.7 * max(box[2:]), 0, CROP))
                found.append(np.array([*box[:2], 0.9 * max(box[2:]), (scores[index] + second.score) / 2]))
        return found

    def landmarks(self, colour: Array, box: Array) -> Array | None:
        """YuNet's for the face in `box`, which are the more exact."""
        found = self._opinion(self._yunet, colour, box, 1.7).landmarks
        if found is None:
            return None
        return np.asarray(
            found - (YUNET_BIAS.double() @ axes(pose_of(torch.tensor(found)[None]))[0].T).numpy()
        )

    def second_opinion(self, colour: Array, box: Array) -> Opinion:
        """SCRFD's, with more of the surroundings. It makes out harder faces."""
        return self._opinion(self._scrfd, colour, box, 2.6)

    def _opinion(
        self, detector: Callable[[Array], Anchors], colour: Array, box: Array, span: float
    ) -> Opinion:
        extent = span * max(box[2:])
        crop = cut_out(colour, box[:2], extent, 0, CROP)
        plain, mirrored = (self._central(detector, each, span) for each in (crop, crop[:, ::-1]))
        score = (plain.score + mirrored.score) / 2
        if plain.landmarks is None or mirrored.landmarks is None:
            return Opinion(score, None)
        back = mirrored.landmarks[MIRRORED] * [-1, 1] + [CROP - 1, 0]
        if np.linalg.norm(plain.landmarks - back, axis=1).mean() > 0.15 * CROP / span:
            return Opinion(score, None)
        return Opinion(score, ((plain.landmarks + back) / 2 - (CROP - 1) / 2) * extent / CROP + box[:2])

    def _central(self, detector: Callable[[Array], Anchors], crop: Array, span: float = 1.7) -> Opinion:
        scores, boxes, landmarks = detector(crop)
        size = CROP / span
        scores = scores * (np.abs(boxes[:, :2] - CROP / 2).max(1) < 0.22 * size) * (boxes[:, 3] > 0.65 * size)
        best = float(scores.max())
        return Opinion(
            best, np.average(landmarks, 0, scores * (scores > 0.85 * best)) if best >= 0.4 else None
        )

    def _angles(self, crop: Array) -> Array:
        angles = compiled(self.folder / "head-pose-estimation-adas-0001.xml", 60).infer(planar(crop))
        return np.radians([angles["angle_y_fc"].item(), -angles["angle_p_fc"].item()])

    def _yunet(self, square: Array) -> Anchors:
        side, levels = len(square), []
        out = compiled(self.folder / "yunet_n.onnx", side, is_exact=True).infer(planar(square))
        for level, stride in enumerate(STRIDES):
            kind, presence, box, points = (out[level + 3 * part][0] for part in range(4))
            cell, score = cells(side, stride, 1), np.sqrt(kind.clip(0, 1) * presence.clip(0, 1))[:, 0]
            boxes = np.concatenate([cell + box[:, :2], np.exp(box[:, 2:])], 1)
            levels.append((score, boxes * stride, (cell[:, None] + points.reshape(-1, 5, 2)) * stride))
        return Anchors(*map(np.concatenate, zip(*levels, strict=True)))

    def _scrfd(self, square: Array) -> Anchors:
        side, levels = len(square), []
        out = compiled(self.folder / "scrfd_2.5g_kps.onnx", side).infer(
            (planar(square[..., ::-1]) - 127.5) / 128
        )
        for level, stride in enumerate(STRIDES):
            score, reach, points = (out[level + 3 * part][0] for part in range(3))
            cell, (before, after) = cells(side, stride, 2), np.split(reach, 2, 1)
            boxes = np.concatenate([cell + (after - before) / 2, before + after], 1)
            levels.append((score[:, 0], boxes * stride, (cell[:, None] + points.reshape(-1, 5, 2)) * stride))
        return Anchors(*map(np.concatenate, zip(*levels, strict=True)))
