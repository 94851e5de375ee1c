"""Each public data set as a stream of reduced grey pictures with their faces."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import scipy.io
import torch

from .geometry import pose_of
from .labeller import Array, Labeller


@dataclass
class Picture:
    name: str
    grey: Array
    #: Whether every face in it is listed, so that the rest may serve as negatives.
    complete: bool
    #: The landmarks (5, 2) of each face to learn from.
    faces: list[Array] = field(default_factory=list)
    #: The (cx, cy, size) of faces too small or too hidden to count either way.
    ignored: list[Array] = field(default_factory=list)


def chance(name: str) -> float:
    """A fixed number in [0, 1) for each name, the same on every machine."""
    return zlib.crc32(name.encode()) / 2**32


def read(path: Path) -> Array:
    colour = cv2.imread(str(path))
    if colour is None:
        raise OSError(f"cannot read {path}")
    return colour


def reduce(picture: Picture, zoom: float) -> Picture:
    if zoom >= 1:
        return picture
    grey = cv2.resize(picture.grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    faces = [(face + 0.5) * zoom - 0.5 for face in picture.faces]
    return Picture(picture.name, grey, picture.complete, faces, [face * zoom for face in picture.ignored])


def portrait(name: str, colour: Array, landmarks: Array) -> Picture:
    """One face and its surroundings. Sizes vary, so that every pyramid phase is met."""
    cx, cy, size, _ = pose_of(torch.tensor(landmarks)[None])[0].tolist()
    left, top = max(0, round(cx - 1.4 * size)), max(0, round(cy - 1.4 * size))
    crop = colour[top : round(cy + 1.4 * size), left : round(cx + 1.4 * size)]
    picture = Picture(name, cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), False, [landmarks - [left, top]])
    return reduce(picture, 34 * 1.8 ** chance("size " + name) / size)


def mtfl(folder: Path) -> Iterator[Picture]:
    for listing in ("training.txt", "testing.txt"):
        for line in (folder / listing).read_text().splitlines():
            if fields := line.split():
                name = fields[0].replace("\\", "/")
                landmarks = np.array(fields[1:11], float).reshape(2, 5).T - 1
                yield portrait(name, read(folder / name), landmarks)


def celeba(folder: Path, attributes: Path, gallery_test: Path, labeller: Labeller) -> Iterator[Picture]:
    """Everyone with a rarer look, and a fifth of the rest; never the gallery's test people."""
    _, header, *rows = (line.split() for line in attributes.read_text().splitlines())
    rare = ("Eyeglasses", "Wearing_Hat", "Blurry", "Goatee", "Mustache", "Bald", "Pale_Skin")
    columns = [1 + header.index(name) for name in rare]
    hard = {row[0] for row in rows if any(row[column] == "1" for column in columns)}
    with gallery_test.open() as labels:
        test_pictures = {Path(row["file"]).name for row in csv.DictReader(labels)}
    files = [
        (path, path.name.split("_")[0], path.name.split("_")[1]) for path in sorted(folder.glob("*.jpg"))
    ]
    test_people = {person for _, person, picture in files if picture in test_pictures}
    for path, person, picture in files:
        if int(person) > 8000 or person in test_people or (picture not in hard and chance(picture) > 0.2):
            continue
        colour = read(path)
        landmarks = labeller.landmarks(colour, np.array([89, 122, 95, 125]))
        if landmarks is not None:
            yield portrait(path.name, colour, landmarks)


def wider(folder: Path, labeller: Labeller) -> Iterator[Picture]:
    paths = {path.stem: path for path in folder.rglob("*.jpg")}
    for split in ("train", "val"):
        labels = scipy.io.loadmat(next(folder.rglob(f"wider_face_{split}.mat")))
        keys = ("file_list", "face_bbx_list", "invalid_label_list")
        for event in zip(*(labels[key][:, 0] for key in keys), strict=True):
            for (name,), boxes, invalid in zip(*(part[:, 0] for part in event), strict=True):
                if name in paths:
                    yield _crowd(name, read(paths[name]), boxes.astype(float), invalid[:, 0], labeller)


def _crowd(name: str, colour: Array, boxes: Array, invalid: Array, labeller: Labeller) -> Picture:
    picture = Picture(name, cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), True)
    boxes[:, :2] += boxes[:, 2:] / 2
    heights = []
    for box, unusable in zip(boxes, invalid, strict=True):
        landmarks = None if unusable or box[3] < 26 else labeller.landmarks(colour, box)
        if landmarks is None:
            picture.ignored.append(np.array([*box[:2], 0.9 * max(box[2:])]))
        else:
            picture.faces.append(landmarks)
            heights.append(box[3])
    zoom = 44 / float(np.percentile(heights, 30)) if heights else 0
    return reduce(picture, max(zoom, 0.4))


def face_free(paths: list[Path], labeller: Labeller) -> Iterator[Picture]:
    for path in paths:
        colour = read(path)
        zoom = min(1, 416 / max(colour.shape))
        colour = cv2.resize(colour, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        suspects = [box[[0, 1, 3]] for box in labeller.suspects(colour)]
        yield Picture(path.name, cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), True, ignored=suspects)


def houses(folder: Path) -> list[Path]:
    """Houses above 400 are the `empty` test set."""
    return sorted(path for path in folder.rglob("*.jpg") if int(path.name.split("_")[0]) <= 400)
