"""Model-made labels: landmarks by YuNet, and head direction by Intel's network."""

import math
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import openvino
import torch
from jpegs import Array

from .geometry import axes, pose_of

CROP = 96
MIRRORED = [1, 0, 2, 4, 3]
#: How far YuNet's landmarks lie from those that people marked in MTFL, in face sizes: the median of each.
YUNET_BIAS = torch.tensor([[0.0005, 0.014], [-0.0005, 0.014], [0, 0.008], [0.005, 0.0045], [-0.005, 0.0045]])


def cut_out(colour: Array, centre: Array, extent: float, roll: float, side: int) -> Array:
    """A square `extent` pixels wide, turned upright and resized to `side`."""
    fine = side * max(1, min(4, round(extent / side)))
    cos, sin = extent / fine * math.cos(roll), extent / fine * math.sin(roll)
    steps = np.array([[cos, -sin], [sin, cos]])
    matrix = np.column_stack([steps, centre - steps.sum(1) * (fine - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(colour, matrix, (fine, fine), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


class Teachers:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.yunet = onnxruntime.InferenceSession(str(folder / "yunet_n.onnx"), options)
        self.head_pose = openvino.Core().compile_model(
            folder / "head-pose-estimation-adas-0001.xml", "CPU", {"INFERENCE_NUM_THREADS": 1}
        )

    def direction(self, colour: Array, landmarks: Array, pose: Array) -> Array:
        """Yaw and pitch in radians, with the log's signs."""
        _, _, size, roll = pose
        right = np.array([math.cos(roll), math.sin(roll)])
        # In profile the head lies behind the eyes and mouth, on the side away from the nose.
        centre = pose[:2] - 0.6 * right * (right @ (landmarks[2] - pose[:2]))
        crop = cut_out(colour, centre, 1.3 * size, roll, 60)
        return np.asarray((self._angles(crop) + self._angles(crop[:, ::-1]) * [-1, 1]) / 2)

    def suspects(self, colour: Array) -> list[Array]:
        """Boxes that are probably real faces, in a photo that should have none."""
        scores, boxes, _ = self._anchors(colour)
        found: list[Array] = []
        for box in boxes[scores > 0.72]:
            if all(np.hypot(*(box[:2] - other[:2])) > box[3] / 2 for other in found):
                found.append(box)
        return found

    def landmarks(self, colour: Array, box: Array) -> Array | None:
        """The landmarks of the face in `box`, if the picture and its mirror image agree on them."""
        extent = 1.7 * max(box[2:])
        crop = cut_out(colour, box[:2], extent, 0, CROP)
        plain, mirrored = self._central(crop), self._central(crop[:, ::-1])
        if plain is None or mirrored is None:
            return None
        mirrored = mirrored[MIRRORED] * [-1, 1] + [CROP - 1, 0]
        if np.linalg.norm(plain - mirrored, axis=1).mean() > 0.09 * CROP:
            return None
        found = torch.tensor(((plain + mirrored) / 2 - (CROP - 1) / 2) * extent / CROP + box[:2])
        return (found - YUNET_BIAS.double() @ axes(pose_of(found[None]))[0].T).numpy()

    def _angles(self, crop: Array) -> Array:
        angles = self.head_pose(crop.transpose(2, 0, 1)[None].astype(np.float32))
        return np.radians([angles["angle_y_fc"].item(), -angles["angle_p_fc"].item()])

    def _anchors(self, colour: Array) -> tuple[Array, Array, Array]:
        """Every anchor's score, box (cx, cy, width, height) and landmarks."""
        padded = np.pad(colour, [(0, -colour.shape[0] % 32), (0, -colour.shape[1] % 32), (0, 0)])
        out = self.yunet.run(None, {"input": padded.transpose(2, 0, 1)[None].astype(np.float32)})
        scores, boxes, landmarks = [], [], []
        for i, stride in enumerate((8, 16, 32)):
            kind, presence, box, points = (out[i + 3 * part][0] for part in range(4))
            cell = np.stack(np.divmod(np.arange(len(box)), padded.shape[1] // stride)[::-1], 1)
            scores.append(np.sqrt(kind.clip(0, 1) * presence.clip(0, 1))[:, 0])
            boxes.append(np.concatenate([cell + box[:, :2], np.exp(box[:, 2:])], 1) * stride)
            landmarks.append((cell[:, None] + points.reshape(-1, 5, 2)) * stride)
        return np.concatenate(scores), np.concatenate(boxes), np.concatenate(landmarks)

    def _central(self, crop: Array) -> Array | None:
        scores, boxes, landmarks = self._anchors(crop)
        central = (np.abs(boxes[:, :2] - CROP / 2).max(1) < 0.13 * CROP) & (boxes[:, 3] > 0.38 * CROP)
        scores = scores * central
        if scores.max() < 0.4:
            return None
        return np.asarray(np.average(landmarks, 0, scores * (scores > 0.85 * scores.max())))
