"""Model-made labels: YuNet supplies the landmarks that WIDER FACE and our CelebA copy lack."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

Array = NDArray[Any]
CROP = 96
MIRRORED = [1, 0, 2, 4, 3]


class Labeller:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(str(model), options)

    def anchors(self, colour: Array) -> tuple[Array, Array, Array]:
        """Every anchor's score, box (cx, cy, width, height) and landmarks."""
        padded = np.pad(colour, [(0, -colour.shape[0] % 32), (0, -colour.shape[1] % 32), (0, 0)])
        out = self.session.run(None, {"input": padded.transpose(2, 0, 1)[None].astype(np.float32)})
        scores, boxes, landmarks = [], [], []
        for i, stride in enumerate((8, 16, 32)):
            kind, presence, box, points = (out[i + 3 * part][0] for part in range(4))
            cell = np.stack(np.divmod(np.arange(len(box)), padded.shape[1] // stride)[::-1], 1)
            scores.append(np.sqrt(kind.clip(0, 1) * presence.clip(0, 1))[:, 0])
            boxes.append(np.concatenate([cell + box[:, :2], np.exp(box[:, 2:])], 1) * stride)
            landmarks.append((cell[:, None] + points.reshape(-1, 5, 2)) * stride)
        return np.concatenate(scores), np.concatenate(boxes), np.concatenate(landmarks)

    def suspects(self, colour: Array) -> list[Array]:
        """Boxes that are probably real faces, in a photo that should have none."""
        scores, boxes, _ = self.anchors(colour)
        found: list[Array] = []
        for box in boxes[scores > 0.72]:
            if all(np.hypot(*(box[:2] - other[:2])) > box[3] / 2 for other in found):
                found.append(box)
        return found

    def landmarks(self, colour: Array, box: Array) -> Array | None:
        """The landmarks of the face in `box`, if the picture and its mirror image agree on them."""
        half = round(0.85 * max(box[2:]))
        corner = np.round(box[:2]).astype(int) - half
        shift = np.array([[1, 0, -corner[0]], [0, 1, -corner[1]]], np.float32)
        crop = cv2.warpAffine(colour, shift, (2 * half, 2 * half), flags=cv2.INTER_NEAREST)
        method = cv2.INTER_AREA if 2 * half > CROP else cv2.INTER_LINEAR
        crop = cv2.resize(crop, (CROP, CROP), interpolation=method)
        plain, mirrored = self._central(crop), self._central(crop[:, ::-1])
        if plain is None or mirrored is None:
            return None
        mirrored = mirrored[MIRRORED] * [-1, 1] + [CROP - 1, 0]
        if np.linalg.norm(plain - mirrored, axis=1).mean() > 0.09 * CROP:
            return None
        return np.asarray(((plain + mirrored) / 2 + 0.5) * 2 * half / CROP - 0.5 + corner)

    def _central(self, crop: Array) -> Array | None:
        scores, boxes, landmarks = self.anchors(crop)
        central = (np.abs(boxes[:, :2] - CROP / 2).max(1) < 0.13 * CROP) & (boxes[:, 3] > 0.38 * CROP)
        scores = scores * central
        if scores.max() < 0.4:
            return None
        return np.asarray(np.average(landmarks, 0, scores * (scores > 0.85 * scores.max())))
