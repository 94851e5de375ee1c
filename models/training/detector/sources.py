"""Each public data set as a stream of colour pictures with their faces."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import datasets
import numpy as np
import torch
from datasets import chance, read
from jpegs import Array

from .geometry import pose_of
from .teachers import Teachers

#: Where landmarks usually lie in a box, in its heights from its centre.
USUAL_LANDMARKS = np.array([[-0.17, -0.12], [0.17, -0.12], [0, 0.07], [-0.14, 0.25], [0.14, 0.25]])
#: The height of the smallest box that is learnt from.
LEAST_HEIGHT = 14
#: The weight in the loss of landmarks, by where they come from.
BY_PEOPLE, BY_YUNET, BY_SCRFD, BY_BOX = 1.0, 0.35, 0.15, 0.0


@dataclass
class Face:
    landmarks: Array
    #: Yaw and pitch in radians.
    direction: Array
    trust: float
    #: The teachers' score: low for a face that is labelled, but can hardly be made out.
    clarity: float = 1

    @property
    def pose(self) -> Array:
        """(cx, cy, size, roll in radians)"""
        return pose_of(torch.tensor(self.landmarks)[None])[0].numpy()


@dataclass
class Picture:
    #: Pictures that share it, such as those of one person, stay on one side of the split.
    group: str
    bgr: Array
    faces: list[Face] = field(default_factory=list)
    #: The (cx, cy, size) of faces too small or too hidden to count either way.
    ignored: list[Array] = field(default_factory=list)
    #: The set's own (cx, cy, size) for each usable face, where it boxes them all.
    boxes: list[Array] | None = None
    shows_animal: bool = False


def labelled(colour: Array, landmarks: Array, trust: float, teachers: Teachers) -> Face:
    face = Face(landmarks, np.zeros(2), trust)
    return replace(face, direction=teachers.direction(colour, landmarks, face.pose))


def in_box(colour: Array, box: Array, teachers: Teachers) -> Face:
    """A box alone still teaches the score, the place and the size."""
    if (landmarks := teachers.landmarks(colour, box)) is not None:
        return labelled(colour, landmarks, BY_YUNET, teachers)
    score, landmarks = teachers.second_opinion(colour, box)
    if landmarks is not None:
        return labelled(colour, landmarks, BY_SCRFD, teachers)
    return Face(box[:2] + max(box[2:]) * USUAL_LANDMARKS, np.zeros(2), BY_BOX, score)


def moved(face: Face, zoom: float, shift: Array | float = 0.0) -> Face:
    """The face once its picture has been resized and then shifted."""
    return replace(face, landmarks=(face.landmarks + 0.5) * zoom - 0.5 + shift)


def reduced(bgr: Array, zoom: float) -> Array:
    return cv2.resize(bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) if zoom < 1 else bgr


def portrait(group: str, colour: Array, face: Face) -> Picture:
    """One face and its surroundings. Sizes vary, so that every pyramid phase is met."""
    cx, cy, size, _ = face.pose
    left, top = max(0, round(cx - 2 * size)), max(0, round(cy - 1.8 * size))
    crop = colour[top : round(cy + 2.2 * size), left : round(cx + 2 * size)]
    zoom = min(1, 42 * 2 ** chance(f"{group} {cx:.0f}") / size)
    return Picture(group, reduced(crop, zoom), [moved(moved(face, 1, -np.array([left, top])), zoom)])


def mtfl(data: Path, teachers: Teachers) -> Iterator[Picture]:
    for name, path, landmarks in datasets.mtfl(data):
        colour = read(path)
        yield portrait(name, colour, labelled(colour, landmarks, BY_PEOPLE, teachers))


def celeba(data: Path, teachers: Teachers) -> Iterator[Picture]:
    """Hats, eyeglasses and goatees, and a twentieth of the rest."""
    attributes = (data / "celeba/list_attr_celeba.txt").read_text()
    _, header, *rows = (line.split() for line in attributes.splitlines())
    columns = [1 + header.index(name) for name in ("Eyeglasses", "Wearing_Hat", "Goatee")]
    hard = {row[0] for row in rows if any(row[column] == "1" for column in columns)}
    for path, person, picture in datasets.celeba(data):
        if picture in hard or chance(picture) < 0.05:
            colour = read(path)
            yield portrait(person, colour, in_box(colour, datasets.CELEBA_BOX, teachers))


def profiles(data: Path, teachers: Teachers) -> Iterator[Picture]:
    for path, person, points in datasets.cfp(data, "profile"):
        colour = read(path)
        if (face := in_box(colour, datasets.cfp_box(points, "profile"), teachers)).trust > BY_BOX:
            yield portrait(person, colour, face)


def utkface(data: Path, teachers: Teachers) -> Iterator[Picture]:
    """About as many of each of the set's groups, and most of its babies."""
    shares = {"0": 0.1, "1": 0.5, "2": 0.25, "3": 0.25, "4": 0.25}
    backgrounds = [
        path for path in datasets.houses(data) if chance(path.name.split("_")[0]) >= datasets.HELD_OUT
    ]
    for path, name in datasets.utkface(data):
        age, _, group, *_ = name.split("_")
        if chance("share " + name) >= (0.7 if int(age) <= 2 else shares.get(group, 0)):
            continue
        rng, crop = np.random.default_rng(zlib.crc32(name.encode())), read(path)
        if (landmarks := teachers.landmarks(crop, datasets.UTKFACE_BOX)) is not None:
            face, background = labelled(crop, landmarks, BY_YUNET, teachers), rng.integers(len(backgrounds))
            is_bare = rng.random() < 0.25
            yield (
                portrait(name, crop, face)
                if is_bare
                else _laid_over(name, crop, face, backgrounds[background], rng)
            )


def _laid_over(name: str, crop: Array, face: Face, scene: Path, rng: np.random.Generator) -> Picture:
    """The set's crops are tight. Half of the faces are darker than their background, as against a window."""
    background = read(scene)
    side, extent = int(rng.integers(38, 76)), int(min(background.shape[:2]) * rng.uniform(0.4, 1))
    top, left = (rng.integers(length - extent + 1) for length in background.shape[:2])
    square = background[top : top + extent, left : left + extent]
    canvas = cv2.resize(square, (3 * side, 3 * side), interpolation=cv2.INTER_AREA)
    gain = 1.0 if rng.random() < 0.5 else rng.uniform(0.15, 0.6)
    small = gain * cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
    y, x = np.abs((np.indices((side, side)) + 0.5) * 2 / side - 1)
    power = rng.uniform(1.9, 3)
    radius = ((x * rng.uniform(1, 1.15)) ** power + y**power) ** (1 / power)
    opacity = ((1 - radius) * rng.uniform(5, 25)).clip(0, 1)[..., None]
    middle = canvas[side : 2 * side, side : 2 * side]
    middle[:] = (middle + opacity * (small - middle)).round()
    return Picture(name, canvas, [moved(face, side / len(crop), side)])


def wider(data: Path, teachers: Teachers) -> Iterator[Picture]:
    for path, boxes, usable in datasets.wider(data):
        yield _with_boxes(path.stem, read(path), boxes, usable, teachers)


def masks(data: Path, teachers: Teachers) -> Iterator[Picture]:
    for record in map(json.loads, (data / "masks/truth.jsonl").read_text().splitlines()):
        boxes = np.array(
            [[face["cx"], face["cy"], face["size"], 1.1 * face["size"]] for face in record["faces"]]
        )
        colour = read(data / "masks" / record["file"])
        picture = _with_boxes(Path(record["file"]).name, colour, boxes, np.ones(len(boxes), bool), teachers)
        yield replace(picture, boxes=None)


def _with_boxes(name: str, colour: Array, boxes: Array, usable: Array, teachers: Teachers) -> Picture:
    learnt = usable & (boxes[:, 3] >= LEAST_HEIGHT)
    squares = np.column_stack([boxes[:, :2], np.sqrt(boxes[:, 2] * boxes[:, 3]).clip(1)])
    faces = [in_box(colour, box, teachers) for box in boxes[learnt]]
    return Picture(name, colour, faces, [*squares[~learnt]], [*squares[learnt]])


def scenes(paths: list[Path], longest: int) -> Iterator[Picture]:
    """Pictures without labels. Few have faces, and the teachers mark those."""
    for path in paths:
        colour = read(path)
        group = path.name.split("_")[0] if path.name[0].isdigit() else path.name
        yield Picture(
            group, reduced(colour, longest / max(colour.shape)), shows_animal=datasets.shows_animal(path)
        )
