"""Faces of nobody, by which another maker's recogniser is calibrated: python -m identity.probes DATA

Each is the average of several people who look somewhat alike, so it is still a face of its own kind.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import datasets
import numpy as np
from detector.teachers import Teachers
from jpegs import Array

from .aligned import SIDE, TEMPLATE, aligned, teachers_vectors, unit
from .cohort import groups_of

SHEET = Path(__file__).parents[2] / "probes.jpg"
#: The sheet's side in faces, a face's in pixels, and its JPEG quality.
ACROSS, TILE, QUALITY = 32, 96, 60
#: The most people that are taken from each of UTKFace's groups, and from CelebA.
PEOPLE = 1400
#: The faces in an average. UTKFace repeats people, so two that are more alike than this never share one.
MEMBERS, MOST_ALIKE = 10, 0.45
#: The averages of each kind. Recognisers know the young least well, so they get more.
USUAL, YOUNG = 88, {"children": 152, "babies": 256}
IN_SUNGLASSES, CUT_OUT = 1 / 12, 1 / 2
PIXELS = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype(np.float32)


def kinds(data: Path) -> Iterator[tuple[str, Array]]:
    """One aligned picture each of people of one kind, who are not held out."""
    rng, teachers = np.random.default_rng(0), Teachers(data / "teachers")

    def some(paths: Array, box: Array) -> Array:
        faces = (aligned(path, box, teachers) for path in rng.permutation(paths)[:PEOPLE])
        return np.array([face for face in faces if face is not None])

    usable = [
        (path, name)
        for path, name in datasets.utkface(data)
        if name.count("_") == 3 and datasets.chance(name) >= datasets.HELD_OUT
    ]
    paths, names = (np.array(column) for column in zip(*usable, strict=True))
    for group, chosen in groups_of(names).items():
        yield group, some(paths[chosen], datasets.UTKFACE_BOX)
    people = {
        who: path for path, who, _ in datasets.celeba(data) if datasets.chance(who) >= datasets.HELD_OUT
    }
    yield "celeba", some(np.array(list(people.values())), datasets.CELEBA_BOX)


def lookalikes(vectors: Array, count: int) -> Iterator[list[int]]:
    """The members of each average. Faces are used again only when few are left."""
    centred = unit(vectors - vectors.mean(0))
    likeness, uses = centred @ centred.T, np.zeros(len(vectors))
    for _ in range(count):
        members = [int(uses.argmin())]
        most_uses = np.quantile(uses, 0.2)
        while len(members) < MEMBERS:
            allowed = (likeness[members].max(0) < MOST_ALIKE) & (uses <= most_uses)
            members.append(int(np.flatnonzero(allowed)[likeness[members].sum(0)[allowed].argmax()]))
        uses[members] += 1
        yield members


def detail(bgr: Array) -> Array:
    """Without the light and the contrast, which would mislead the flow."""
    grey = bgr.mean(2, dtype=np.float32)
    grey -= cv2.GaussianBlur(grey, (0, 0), 6)
    return np.asarray(np.clip(128 + 40 * grey / grey[30:100, 30:82].std(), 0, 255), np.uint8)


def average(faces: Array) -> Array:
    """Each is first bent to their mean shape, as recognisers make little of a blurred face."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    target, start = detail(faces.mean(0)), np.zeros_like(PIXELS)
    flows = np.array(
        [cv2.GaussianBlur(finder.calc(target, detail(face), start.copy()), (0, 0), 3) for face in faces]
    )
    bent = [
        cv2.remap(
            face.copy(),
            places[..., 0].copy(),
            places[..., 1].copy(),
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
        for face, places in zip(faces, PIXELS + flows - flows.mean(0), strict=True)
    ]
    return np.asarray(np.mean(bent, 0).round(), np.uint8)


def put_on_sunglasses(face: Array, rng: np.random.Generator) -> None:
    width, level, shade = rng.uniform(12, 18), int(rng.uniform(51, 55)), [rng.uniform(5, 60)] * 3
    lens = int(width), int(width * rng.uniform(0.6, 0.9))
    for eye in TEMPLATE[:2, 0]:
        cv2.ellipse(face, (round(eye), level), lens, 0, 0, 360, shade, -1, cv2.LINE_AA)
    cv2.line(face, (16, level - 4), (SIDE - 16, level - 4), shade, 2)


def tiles(kind: str, faces: Array, vectors: Array, rng: np.random.Generator) -> Iterator[Array]:
    for members in lookalikes(vectors, YOUNG.get(kind, USUAL)):
        face = average(faces[members, ..., :3])
        if kind not in YOUNG and rng.random() < IN_SUNGLASSES:
            put_on_sunglasses(face, rng)
        if rng.random() < CUT_OUT:
            inside, ground = faces[members[0], ..., 3:] / 255, 255 * rng.random(2).mean()
            face = (face * inside + ground * (1 - inside)).astype(np.uint8)
        yield cv2.resize(face, (TILE, TILE), interpolation=cv2.INTER_AREA)


def write_sheet(people: Iterator[tuple[str, Array, Array]]) -> None:
    """Shuffled, so that any part of the sheet has every kind."""
    rng = np.random.default_rng(0)
    faces = rng.permutation(np.array([tile for kind in people for tile in tiles(*kind, rng)]))
    sheet = faces.reshape(ACROSS, ACROSS, TILE, TILE, 3).swapaxes(1, 2).reshape(ACROSS * TILE, -1, 3)
    cv2.imwrite(str(SHEET), sheet, [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_sheet((kind, faces, teachers_vectors(faces, folder / "teachers")) for kind, faces in kinds(folder))
