"""Upright crops of every usable face."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import jpegs
import numpy as np
import torch
from detector import sources
from detector.geometry import pose_of
from detector.teachers import Teachers, cut_out
from jpegs import Array
from torch import Tensor

#: A crop's side in pixels, and in face sizes.
CROP_SIDE, CROP_SPAN = 96, 1.5
HELD_OUT = 0.08
#: Smaller faces tell the teacher too little.
LEAST_SIZE = 44


class Portrait(NamedTuple):
    #: Pictures that share it stay on one side of the split.
    name: str
    bgr: Array
    landmarks: Array | None


class Pack(NamedTuple):
    #: (n, side, side, 3): bytes of Y, Cr and Cb.
    crops: Tensor
    names: Array


def celeba(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    folder, gallery_test = data / "celeba/celeba_identity_samples", data / "gallery/test/labels.csv"
    for path, person, _ in sources.celeba_files(folder, gallery_test):
        bgr = sources.read(path)
        yield Portrait(person, bgr, teachers.landmarks(bgr, sources.CELEBA_BOX))


def utkface(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, name in sources.utkface_files(data / "utk"):
        bgr = sources.read(path)
        yield Portrait(name, bgr, teachers.landmarks(bgr, sources.UTKFACE_BOX))


def mtfl(data: Path) -> Iterator[Portrait]:
    """Without the part that comes from LFW, which is the test set."""
    for name, landmarks in sources.mtfl_files(data / "mtfl/MTFL"):
        if not name.startswith("lfw"):
            yield Portrait(name, sources.read(data / "mtfl/MTFL" / name), landmarks)


def wider(data: Path, teachers: Teachers) -> Iterator[Portrait]:
    for path, boxes, usable in sources.wider_files(data / "wider"):
        if len(large := boxes[usable & (boxes[:, 2] >= LEAST_SIZE)]):
            bgr = sources.read(path)
            yield from (Portrait(path.stem, bgr, teachers.landmarks(bgr, box)) for box in large)


def write_pack(portraits: Iterator[Portrait], path: Path) -> None:
    files, names = [], []
    for name, bgr, landmarks in portraits:
        if landmarks is None:
            continue
        pose = pose_of(torch.tensor(landmarks)[None])[0].numpy()
        if pose[2] >= LEAST_SIZE:
            files.append(jpegs.encode(cut_out(bgr, pose[:2], CROP_SPAN * pose[2], pose[3], CROP_SIDE)))
            names.append(name)
    np.savez(path, **jpegs.joined(files), names=names)
    print(f"{path.stem}: {len(names)} faces", flush=True)


def read_pack(path: Path) -> Pack:
    pack = np.load(path)
    return Pack(torch.tensor(np.stack([*jpegs.decoded(pack, np.asarray)])), pack["names"])


def prepare(data: Path, work: Path) -> dict[str, Pack]:
    """Packs each set under `data` that `work` does not hold yet."""
    teachers = Teachers(data / "teachers")
    readers: dict[str, Callable[[], Iterator[Portrait]]] = {
        "wider": lambda: wider(data, teachers),
        "celeba": lambda: celeba(data, teachers),
        "mtfl": lambda: mtfl(data),
        "utkface": lambda: utkface(data, teachers),
    }
    work.mkdir(parents=True, exist_ok=True)
    for source, reader in readers.items():
        if not (work / f"{source}.npz").exists():
            write_pack(reader(), work / f"{source}.npz")
    return {source: read_pack(work / f"{source}.npz") for source in readers}


def split(pack: Pack) -> tuple[Pack, Pack]:
    """The faces to train on, and those held out."""
    held = np.array([sources.chance(name) < HELD_OUT for name in pack.names])
    return Pack(pack.crops[~held], pack.names[~held]), Pack(pack.crops[held], pack.names[held])
