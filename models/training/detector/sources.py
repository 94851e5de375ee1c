"""Each public data set as a stream of reduced colour pictures with their faces."""

import csv
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import scipy.io
import torch
from jpegs import Array

from .geometry import pose_of
from .teachers import Teachers

#: Where these sets have their face: cx, cy, width and height.
CELEBA_BOX, UTKFACE_BOX = np.array([89, 122, 95, 125]), np.array([99.5, 95, 180, 200])
#: Where landmarks usually lie in a box, in its heights from its centre.
USUAL_LANDMARKS = np.array([[-0.17, -0.12], [0.17, -0.12], [0, 0.07], [-0.14, 0.25], [0.14, 0.25]])
#: The height of the smallest box that is learnt from.
LEAST_HEIGHT = 18


@dataclass
class Face:
    landmarks: Array
    #: (cx, cy, size, roll in radians)
    pose: Array
    #: Yaw and pitch in radians.
    direction: Array


@dataclass
class Picture:
    name: str
    bgr: Array
    #: Whether every face in it is listed, so that the rest may serve as negatives.
    complete: bool
    faces: list[Face] = field(default_factory=list)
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


def labelled(colour: Array, landmarks: Array, teachers: Teachers) -> Face:
    pose = pose_of(torch.tensor(landmarks)[None])[0].numpy()
    return Face(landmarks, pose, teachers.direction(colour, landmarks, pose))


def moved(face: Face, zoom: float, shift: Array | float = 0.0) -> Face:
    """The face once its picture has been resized and then shifted."""
    centre = (face.pose[:2] + 0.5) * zoom - 0.5 + shift
    pose = np.array([*centre, face.pose[2] * zoom, face.pose[3]])
    return replace(face, landmarks=(face.landmarks + 0.5) * zoom - 0.5 + shift, pose=pose)


def reduce(picture: Picture, zoom: float) -> Picture:
    if zoom >= 1:
        return picture
    bgr = cv2.resize(picture.bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    faces, ignored = [moved(face, zoom) for face in picture.faces], [face * zoom for face in picture.ignored]
    return Picture(picture.name, bgr, picture.complete, faces, ignored)


def portrait(name: str, colour: Array, face: Face) -> Picture:
    """One face and its surroundings. Sizes vary, so that every pyramid phase is met."""
    cx, cy, size, _ = face.pose
    left, top = max(0, round(cx - 1.5 * size)), max(0, round(cy - 1.4 * size))
    crop = colour[top : round(cy + 1.6 * size), left : round(cx + 1.5 * size)]
    picture = Picture(name, crop, False, [moved(face, 1, -np.array([left, top]))])
    return reduce(picture, 38 * 2 ** chance("size " + name) / size)


def mtfl_files(folder: Path) -> Iterator[tuple[str, Array]]:
    """Each picture's name and landmarks."""
    for listing in ("training.txt", "testing.txt"):
        for line in (folder / listing).read_text().splitlines():
            if fields := line.split():
                yield fields[0].replace("\\", "/"), np.array(fields[1:11], float).reshape(2, 5).T - 1


def mtfl(folder: Path, teachers: Teachers) -> Iterator[Picture]:
    for name, landmarks in mtfl_files(folder):
        colour = read(folder / name)
        yield portrait(name, colour, labelled(colour, landmarks, teachers))


def celeba_files(folder: Path, gallery_test: Path) -> list[tuple[Path, str, str]]:
    """Each file with its person and picture; never the gallery's test people."""
    with gallery_test.open() as labels:
        test_pictures = {Path(row["file"]).name for row in csv.DictReader(labels)}
    files = [
        (path, path.name.split("_")[0], path.name.split("_")[1]) for path in sorted(folder.glob("*.jpg"))
    ]
    test_people = {person for _, person, picture in files if picture in test_pictures}
    return [file for file in files if int(file[1]) <= 8000 and file[1] not in test_people]


def celeba(folder: Path, attributes: Path, gallery_test: Path, teachers: Teachers) -> Iterator[Picture]:
    """Hats, eyeglasses and goatees, and a twentieth of the rest."""
    _, header, *rows = (line.split() for line in attributes.read_text().splitlines())
    columns = [1 + header.index(name) for name in ("Eyeglasses", "Wearing_Hat", "Goatee")]
    hard = {row[0] for row in rows if any(row[column] == "1" for column in columns)}
    for path, _, picture in celeba_files(folder, gallery_test):
        if picture not in hard and chance(picture) > 0.05:
            continue
        colour = read(path)
        landmarks = teachers.landmarks(colour, CELEBA_BOX)
        if landmarks is not None:
            yield portrait(path.name, colour, labelled(colour, landmarks, teachers))


def utkface_files(folder: Path) -> list[tuple[Path, str]]:
    """Each file that no test set uses, with its name: age, gender, group and date, joined by `_`."""
    left_out = set((folder / "utkface-leave-out.txt").read_text().split())
    files = [(path, path.name.split(".")[0]) for path in sorted(folder.rglob("*.jpg"))]
    return [(path, name) for path, name in files if name not in left_out]


def utkface(folder: Path, backgrounds: list[Path], teachers: Teachers) -> Iterator[Picture]:
    """About as many of each of the set's groups. Its crops are tight, so each is laid over a background."""
    shares = {"0": 0.1, "1": 0.4, "2": 0.25, "3": 0.25, "4": 0.25}
    for path, name in utkface_files(folder):
        if chance("share " + name) >= shares.get(name.split("_")[2], 0):
            continue
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        crop, background = read(path), read(backgrounds[rng.integers(len(backgrounds))])
        landmarks = teachers.landmarks(crop, UTKFACE_BOX)
        if landmarks is not None:
            yield _laid_over(name, crop, labelled(crop, landmarks, teachers), background, rng)


def _laid_over(name: str, crop: Array, face: Face, background: Array, rng: np.random.Generator) -> Picture:
    """Half of the faces are darker than their background, as against a window."""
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
    return Picture(name, canvas, False, [moved(face, side / len(crop), side)])


def wider_files(folder: Path) -> Iterator[tuple[Path, Array, Array]]:
    """Each picture with its boxes (cx, cy, width, height), and which of them are usable."""
    paths = {path.stem: path for path in folder.rglob("*.jpg")}
    for split in ("train", "val"):
        labels = scipy.io.loadmat(next(folder.rglob(f"wider_face_{split}.mat")))
        keys = ("file_list", "face_bbx_list", "invalid_label_list")
        for event in zip(*(labels[key][:, 0] for key in keys), strict=True):
            for (name,), corners, invalid in zip(*(part[:, 0] for part in event), strict=True):
                if name in paths:
                    boxes = corners.astype(float)
                    boxes[:, :2] += boxes[:, 2:] / 2
                    yield paths[name], boxes, invalid[:, 0] == 0


def wider(folder: Path, teachers: Teachers) -> Iterator[Picture]:
    for path, boxes, usable in wider_files(folder):
        yield _with_boxes(Picture(path.stem, read(path), True), boxes, usable, teachers)


def masks(folder: Path, teachers: Teachers) -> Iterator[Picture]:
    for record in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        boxes = np.array(
            [[face["cx"], face["cy"], face["size"], 1.1 * face["size"]] for face in record["faces"]]
        )
        picture = Picture(Path(record["file"]).name, read(folder / record["file"]), False)
        yield _with_boxes(picture, boxes, np.ones(len(boxes), bool), teachers, guesses=True)


def _with_boxes(
    picture: Picture, boxes: Array, usable: Array, teachers: Teachers, guesses: bool = False
) -> Picture:
    """A face that YuNet misses is ignored, as few can be made out, unless this `guesses` its landmarks."""
    for box, is_usable in zip(boxes, usable & (boxes[:, 3] >= LEAST_HEIGHT), strict=True):
        landmarks = teachers.landmarks(picture.bgr, box) if is_usable else None
        if landmarks is None and is_usable and guesses:
            landmarks = box[:2] + box[3] * USUAL_LANDMARKS
        if landmarks is None:
            picture.ignored.append(np.array([*box[:2], 0.9 * max(box[2:])]))
        else:
            picture.faces.append(labelled(picture.bgr, landmarks, teachers))
    zoom = 36 / np.percentile([face.pose[2] for face in picture.faces], 30) if picture.faces else 0
    return reduce(picture, max(zoom, 450 / max(picture.bgr.shape)))


def face_free(paths: list[Path], teachers: Teachers) -> Iterator[Picture]:
    for path in paths:
        colour = read(path)
        picture = reduce(Picture(path.name, colour, True), 416 / max(colour.shape))
        yield replace(picture, ignored=[box[[0, 1, 3]] for box in teachers.suspects(picture.bgr)])


def houses(folder: Path) -> list[Path]:
    """Houses above 400 are the `empty` test set."""
    return sorted(path for path in folder.rglob("*.jpg") if int(path.name.split("_")[0]) <= 400)
