"""Where each public data set keeps its pictures and labels, without the parts that tests use."""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import scipy.io
from jpegs import Array

#: Where these sets have their face: cx, cy, width and height.
CELEBA_BOX, UTKFACE_BOX = np.array([89, 122, 95, 125]), np.array([99.5, 95, 180, 200])
FAMILIES_BOX = np.array([111.5, 105, 200, 230])
HELD_OUT = 0.08


def chance(name: str) -> float:
    """A fixed number in [0, 1) for each name, the same on every machine."""
    return zlib.crc32(name.encode()) / 2**32


def read(path: Path) -> Array:
    colour = cv2.imread(str(path))
    if colour is None:
        raise OSError(f"cannot read {path}")
    return colour


def mtfl(data: Path) -> Iterator[tuple[str, Path, Array]]:
    """Each picture's name, file and landmarks."""
    folder = data / "mtfl/MTFL"
    for listing in ("training.txt", "testing.txt"):
        for line in (folder / listing).read_text().splitlines():
            if fields := line.split():
                name = fields[0].replace("\\", "/")
                yield name, folder / name, np.array(fields[1:11], float).reshape(2, 5).T - 1


def celeba(data: Path) -> list[tuple[Path, str, str]]:
    """Each file with its person and picture; never the gallery's test people."""
    with (data / "gallery/test/labels.csv").open() as labels:
        test_pictures = {Path(row["file"]).name for row in csv.DictReader(labels)}
    paths = sorted((data / "celeba/celeba_identity_samples").glob("*.jpg"))
    files = [(path, path.name.split("_")[0], path.name.split("_")[1]) for path in paths]
    test_people = {person for _, person, picture in files if picture in test_pictures}
    return [file for file in files if int(file[1]) <= 8000 and file[1] not in test_people]


def utkface(data: Path) -> list[tuple[Path, str]]:
    """Each file with its name: age, gender, group and date, joined by `_`."""
    left_out = set((data / "utk/utkface-leave-out.txt").read_text().split())
    files = [(path, path.name.split(".")[0]) for path in sorted((data / "utk").rglob("*.jpg"))]
    return [(path, name) for path, name in files if name not in left_out]


def wider(data: Path) -> Iterator[tuple[Path, Array, Array]]:
    """Each picture with its boxes (cx, cy, width, height), and which of them are usable."""
    paths = {path.stem: path for path in (data / "wider").rglob("*.jpg")}
    for split in ("train", "val"):
        labels = scipy.io.loadmat(next((data / "wider").rglob(f"wider_face_{split}.mat")))
        keys = ("file_list", "face_bbx_list", "invalid_label_list")
        for event in zip(*(labels[key][:, 0] for key in keys), strict=True):
            for (name,), corners, invalid in zip(*(part[:, 0] for part in event), strict=True):
                if name in paths:
                    boxes = corners.astype(float)
                    boxes[:, :2] += boxes[:, 2:] / 2
                    yield paths[name], boxes, invalid[:, 0] == 0


def cfp(data: Path, view: str) -> Iterator[tuple[Path, str, Array]]:
    """Each `frontal` or `profile` picture with its person, and its 30 points on one half of the face."""
    points = next((data / "cfp").rglob("Fiducials"))
    for path in sorted((data / "cfp").rglob(f"{view}/*.jpg")):
        person = f"{int(path.parts[-3]):03}"
        yield path, person, np.loadtxt(points / person / view / f"{path.stem}.txt", delimiter=",") - 1


def cfp_box(points: Array, view: str) -> Array:
    """The points reach from brow to chin, and from the ear to the nose: a frontal face's middle."""
    if view == "frontal":
        points = np.concatenate([points, points * [-1, 1] + [2 * points[21, 0], 0]])
    low, high = points.min(0), points.max(0)
    low[1] -= 0.25 * (high[1] - low[1])
    return np.concatenate([(low + high) / 2, high - low])


def families(data: Path) -> list[tuple[Path, str, str]]:
    """Each file with its family and member. Families above F0700 are a test set."""
    files = sorted((data / "families").rglob("F0*/MID*/*.jpg"))
    return [(path, path.parts[-3], path.parts[-2]) for path in files if path.parts[-3] <= "F0700"]


def houses(data: Path) -> list[Path]:
    """Houses above 400 are the `empty` test set."""
    return sorted(path for path in (data / "houses").rglob("*.jpg") if int(path.name.split("_")[0]) <= 400)


def things(data: Path) -> list[Path]:
    left_out = set((data / "imagenet/imagenet-leave-out.txt").read_text().split())
    paths = [*(data / "imagenet").rglob("*.JPEG"), *(data / "bsds").rglob("*.jpg")]
    return sorted(path for path in paths if path.name not in left_out)


def shows_animal(path: Path) -> bool:
    """ImageNet's files begin with their class, and the animals come first."""
    return path.suffix == ".JPEG" and path.name < "n02666196"
