"""Every usable face, cropped and labelled by the teacher."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import datasets
import numpy as np
import torch
from datasets import read
from detector.geometry import pose_of
from detector.teachers import Teachers, cut_out
from jpegs import Array
from torch import Tensor

from . import crops
from .teacher import Teacher

#: Smaller faces tell the teacher too little.
LEAST_SIZE = 44


class Portrait(NamedTuple):
    #: The person, or else the picture. Those that agree up to a `/` stay on one side of the split.
    name: str
    bgr: Array
    landmarks: Array | None


class Pack(NamedTuple):
    crops: Tensor
    #: The teacher's.
    vectors: Tensor
    names: Array

    def where(self, chosen: Array) -> "Pack":
        return Pack(self.crops[chosen], self.vectors[chosen], self.names[chosen])


def celeba(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, person, _ in datasets.celeba(data):
        bgr = read(path)
        yield Portrait(person, bgr, teachers.landmarks(bgr, datasets.CELEBA_BOX))


def utkface(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, name in datasets.utkface(data):
        bgr = read(path)
        yield Portrait(name, bgr, teachers.landmarks(bgr, datasets.UTKFACE_BOX))


def families(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, family, member in datasets.families(data):
        bgr = read(path)
        yield Portrait(f"{family}/{member}", bgr, teachers.landmarks(bgr, datasets.FAMILIES_BOX))


def cfp(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for view in ("frontal", "profile"):
        for path, person, points in datasets.cfp(data, view):
            bgr = read(path)
            yield Portrait(person, bgr, teachers.landmarks(bgr, datasets.cfp_box(points, view)))


def mtfl(data: Path, _: Teachers) -> Iterator[Portrait]:
    """Without the part that comes from LFW, which is the test set."""
    for name, path, landmarks in datasets.mtfl(data):
        if not name.startswith("lfw"):
            yield Portrait(path.name, read(path), landmarks)


def wider(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, boxes, usable in datasets.wider(data):
        if len(large := boxes[usable & (boxes[:, 2] >= LEAST_SIZE)]):
            bgr = read(path)
            yield from (Portrait(path.stem, bgr, teachers.landmarks(bgr, box)) for box in large)


def write_pack(portraits: Iterator[Portrait], teacher: Teacher, path: Path) -> None:
    rows, names = [], []
    for name, bgr, landmarks in portraits:
        if landmarks is None:
            continue
        pose = pose_of(torch.tensor(landmarks)[None])[0].numpy()
        if pose[2] >= LEAST_SIZE:
            crop = cv2.cvtColor(
                cut_out(bgr, pose[:2], crops.SPAN * pose[2], pose[3], crops.SIDE), cv2.COLOR_BGR2YCrCb
            )
            rows.append(
                crops.from_planes(torch.tensor(crop[None, ..., [0, 2, 1]]).permute(0, 3, 1, 2).float())
            )
            names.append(name)
    faces = torch.cat(rows)
    np.savez(
        path, crops=faces, vectors=torch.cat([teacher.vectors(some) for some in faces.split(16)]), names=names
    )
    print(f"{path.stem}: {len(names)} faces", flush=True)


def prepare(data: Path, work: Path) -> tuple[dict[str, Pack], dict[str, Pack]]:
    """The faces to train on, and those held out. It first packs each set that `work` does not hold yet."""
    teachers, teacher = Teachers(data / "teachers"), Teacher(data / "teachers")
    work.mkdir(parents=True, exist_ok=True)
    trained, held_out = {}, {}
    for reader in (cfp, families, wider, celeba, mtfl, utkface):
        source = reader.__name__
        if not (work / f"{source}.npz").exists():
            write_pack(reader(data, teachers), teacher, work / f"{source}.npz")
        stored = np.load(work / f"{source}.npz")
        pack = Pack(torch.from_numpy(stored["crops"]), torch.from_numpy(stored["vectors"]), stored["names"])
        is_held = np.array([datasets.chance(name.split("/")[0]) < datasets.HELD_OUT for name in pack.names])
        trained[source], held_out[source] = pack.where(~is_held), pack.where(is_held)
    return trained, held_out
