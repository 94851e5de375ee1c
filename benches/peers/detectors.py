"""The peers, each behind one interface: a decoded picture in, boxes and milliseconds out."""

import importlib
import math
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np
from cv2.typing import MatLike

# These have no type information, and only the benchmark's own environment has them.
litert: Any = importlib.import_module("ai_edge_litert.interpreter")
mediapipe: Any = importlib.import_module("mediapipe")
onnxruntime: Any = importlib.import_module("onnxruntime")
opencv_data: Any = importlib.import_module("cv2.data")


@dataclass(frozen=True)
class Box:
    cx: float
    cy: float
    size: float
    score: float


class Peer(Protocol):
    colours: str
    """The pixel order that it takes: grey, rgb or bgr. Getting there counts as decoding."""

    def find(self, picture: MatLike) -> tuple[list[Box], float]: ...


def ms_since(start: float) -> float:
    return (time.perf_counter() - start) * 1e3


def merged(boxes: Iterable[Box]) -> list[Box]:
    """The surest of each group of boxes on one face."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.score):
        if all(math.hypot(box.cx - k.cx, box.cy - k.cy) > 0.45 * max(box.size, k.size) for k in kept):
            kept.append(box)
    return kept


def padded(picture: MatLike, width: int, height: int) -> MatLike:
    below, beside = height - picture.shape[0], width - picture.shape[1]
    return cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_CONSTANT)


class MediaPipe:
    """BlazeFace as MediaPipe's own Python interface runs it."""

    colours = "rgb"

    def __init__(self, full_range: bool, threshold: float) -> None:
        self.graph = mediapipe.solutions.face_detection.FaceDetection(threshold, int(full_range))

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start = time.perf_counter()
        detections = self.graph.process(picture).detections or []
        ms = ms_since(start)
        height, width = picture.shape[:2]
        boxes = []
        for detection in detections:
            box = detection.location_data.relative_bounding_box
            cx, cy = (box.xmin + box.width / 2) * width, (box.ymin + box.height / 2) * height
            boxes.append(Box(cx, cy, box.width * width, detection.score[0]))
        return boxes, ms


class BlazeFace:
    """MediaPipe's network called directly through LiteRT and XNNPACK, without the graph around it."""

    colours = "rgb"

    def __init__(self, full_range: bool, threshold: float) -> None:
        name = "full_range_sparse" if full_range else "short_range"
        model = Path(mediapipe.__file__).parent / f"modules/face_detection/face_detection_{name}.tflite"
        self.network = litert.Interpreter(str(model), num_threads=1)
        self.network.allocate_tensors()
        self.input = self.network.get_input_details()[0]["index"]
        outputs = sorted(self.network.get_output_details(), key=lambda output: output["shape"][-1])
        self.logits, self.offsets = (output["index"] for output in outputs)
        self.side, layers = (192, [(4, 1)]) if full_range else (128, [(8, 2), (16, 6)])
        self.anchors = [
            ((column + 0.5) * stride, (row + 0.5) * stride)
            for stride, per_cell in layers
            for row in range(self.side // stride)
            for column in range(self.side // stride)
            for _ in range(per_cell)
        ]
        self.least_logit = math.log(threshold / (1 - threshold))

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start = time.perf_counter()
        zoom = self.side / max(picture.shape[:2])
        square = padded(cv2.resize(picture, None, fx=zoom, fy=zoom), self.side, self.side)
        self.network.set_tensor(self.input, square[None].astype(np.float32) * np.float32(2 / 255) - 1)
        self.network.invoke()
        logits, offsets = (
            self.network.get_tensor(self.logits)[0, :, 0],
            self.network.get_tensor(self.offsets)[0],
        )
        boxes = []
        for index in np.flatnonzero(logits > self.least_logit):
            (x, y), (dx, dy, width) = self.anchors[index], offsets[index, :3].tolist()
            boxes.append(Box((x + dx) / zoom, (y + dy) / zoom, width / zoom, float(logits[index])))
        return merged(boxes), ms_since(start)


class YuNet:
    colours = "bgr"
    STRIDES = (8, 16, 32)

    def __init__(self, model: Path, threshold: float) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.network = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
        self.outputs = [f"{kind}_{stride}" for stride in self.STRIDES for kind in ("cls", "obj", "bbox")]
        self.threshold = threshold

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start = time.perf_counter()
        height, width = (-(-side // 32) * 32 for side in picture.shape[:2])
        planes = padded(picture, width, height).transpose(2, 0, 1)[None].astype(np.float32, order="C")
        outputs = self.network.run(self.outputs, {"input": planes})
        boxes = []
        for layer, stride in enumerate(self.STRIDES):
            kind, presence, offsets = outputs[3 * layer : 3 * layer + 3]
            squared = (kind * presence).ravel()
            for index in np.flatnonzero(squared > self.threshold**2).tolist():
                row, column = divmod(index, width // stride)
                dx, dy, log_width, log_height = offsets[0, index].tolist()
                size = math.exp((log_width + log_height) / 2) * stride
                boxes.append(Box((column + dx) * stride, (row + dy) * stride, size, float(squared[index])))
        return merged(boxes), ms_since(start)


class Pico:
    """The pico-detect crate in a process of its own, which times itself, so the pipe is not counted."""

    colours = "grey"
    PROGRAM = Path(__file__).parent / "pico/target/release/pico-peer"

    def __init__(self, cascade: Path, min_size: int, shift: float, growth: float, threshold: float) -> None:
        command = [str(part) for part in (self.PROGRAM, cascade, min_size, shift, growth, threshold)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{picture.shape[1]} {picture.shape[0]}\n".encode() + picture.tobytes())
        self.process.stdin.flush()
        ms, *numbers = map(float, self.process.stdout.readline().split())
        return [Box(*numbers[at : at + 4]) for at in range(0, len(numbers), 4)], ms


class Haar:
    colours = "grey"

    def __init__(self, name: str, growth: float, neighbours: int) -> None:
        self.cascade = cv2.CascadeClassifier(f"{opencv_data.haarcascades}haarcascade_frontalface_{name}.xml")
        self.growth, self.neighbours = growth, neighbours

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start = time.perf_counter()
        squares, votes = self.cascade.detectMultiScale2(picture, self.growth, self.neighbours)
        found = zip(squares, votes, strict=True)
        boxes = [Box(x + side / 2, y + side / 2, float(side), float(vote)) for (x, y, side, _), vote in found]
        return boxes, ms_since(start)


class Adapted:
    """Scales the picture down once, then shows it to a peer at evenly spaced turns."""

    def __init__(self, peer: Peer, zoom: float, turns: int = 1) -> None:
        self.peer, self.zoom, self.turns = peer, zoom, turns
        self.colours = peer.colours

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start, overhead = time.perf_counter(), 0.0
        small = picture if self.zoom == 1 else cv2.resize(picture, None, fx=self.zoom, fy=self.zoom)
        boxes = []
        for turn in range(self.turns):
            view, warp = turned(small, 360 * turn / self.turns)
            back = (cv2.invertAffineTransform(warp) / self.zoom).tolist()
            asked = time.perf_counter()
            found, ms = self.peer.find(view)
            overhead += ms_since(asked) - ms
            for box in found:
                cx, cy = (across * box.cx + down * box.cy + shift for across, down, shift in back)
                boxes.append(replace(box, cx=cx, cy=cy, size=box.size / self.zoom))
        return merged(boxes), ms_since(start) - overhead


def turned(picture: MatLike, degrees: float) -> tuple[MatLike, MatLike]:
    """The picture turned anticlockwise on a canvas that just holds it, and the map onto that canvas."""
    height, width = picture.shape[:2]
    warp = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    cos, sin = abs(warp[0, 0]), abs(warp[0, 1])
    canvas = round(width * cos + height * sin), round(width * sin + height * cos)
    warp[:, 2] += np.array([canvas[0] - width, canvas[1] - height]) / 2
    quarters = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
    if degrees in quarters:
        return cv2.rotate(picture, quarters[int(degrees)]), warp
    return (cv2.warpAffine(picture, warp, canvas) if degrees else picture), warp
