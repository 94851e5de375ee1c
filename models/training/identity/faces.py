"""Upright crops of every usable face, each with the teacher's vector."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import openvino
import torch
from detector import sources
from detector.geometry import pose_of
from detector.teachers import Array, Teachers, cut_out

#: A crop's side in pixels, and in face sizes.
CROP_SIDE, CROP_SPAN = 96, 1.5
HELD_OUT = 0.08
#: Smaller faces tell the teacher too little.
LEAST_SIZE = 44
TEACHER_SIDE = 128
TEACHER_LANDMARKS = TEACHER_SIDE * np.array(
    [[0.316, 0.462], [0.683, 0.462], [0.500, 0.641], [0.350, 0.825], [0.653, 0.825]]
)


class Portrait(NamedTuple):
    #: Pictures that share it stay on one side of the split.
    name: str
    bgr: Array
    landmarks: Array | None


class Pack(NamedTuple):
    #: (n, side, side, 3): bytes of Y, Cr and Cb.
    crops: Array
    vectors: Array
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


def load_teacher(folder: Path) -> openvino.CompiledModel:
    path = folder / "face-reidentification-retail-0095.xml"
    return openvino.Core().compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1})


def teacher_input(bgr: Array, landmarks: Array) -> Array:
    """By the similarity transform that best fits the landmarks, which is a product of complex numbers."""
    found, wanted = landmarks @ [1, 1j], TEACHER_LANDMARKS @ [1, 1j]
    centred = wanted - wanted.mean()
    step = np.vdot(centred, found) / np.vdot(centred, centred)
    centre = found.mean() + step * ((TEACHER_SIDE - 1) / 2 * (1 + 1j) - wanted.mean())
    extent, roll = abs(step) * TEACHER_SIDE, float(np.angle(step))
    crop = cut_out(bgr, np.array([centre.real, centre.imag]), extent, roll, TEACHER_SIDE)
    return crop.transpose(2, 0, 1)[None].astype(np.float32)


def write_pack(portraits: Iterator[Portrait], teacher: openvino.CompiledModel, path: Path) -> None:
    crops, vectors, names = [], [], []
    for name, bgr, landmarks in portraits:
        if landmarks is None:
            continue
        pose = pose_of(torch.tensor(landmarks)[None])[0].numpy()
        if pose[2] >= LEAST_SIZE:
            crop = cut_out(bgr, pose[:2], CROP_SPAN * pose[2], pose[3], CROP_SIDE)
            crops.append(cv2.cvtColor(crop, cv2.COLOR_BGR2YCrCb))
            vectors.append(teacher(teacher_input(bgr, landmarks))[0].ravel())
            names.append(name)
    np.savez(path, crops=crops, vectors=vectors, names=names)
    print(f"{path.stem}: {len(names)} faces", flush=True)


def prepare(data: Path, work: Path) -> dict[str, Pack]:
    """Packs each set under `data` that `work` does not hold yet."""
    teachers = Teachers(data / "teachers")
    teacher = load_teacher(data / "teachers")
    readers: dict[str, Callable[[], Iterator[Portrait]]] = {
        "wider": lambda: wider(data, teachers),
        "celeba": lambda: celeba(data, teachers),
        "mtfl": lambda: mtfl(data),
        "utkface": lambda: utkface(data, teachers),
    }
    work.mkdir(parents=True, exist_ok=True)
    for source, reader in readers.items():
        if not (work / f"{source}.npz").exists():
            write_pack(reader(), teacher, work / f"{source}.npz")
    return {source: Pack(**np.load(work / f"{source}.npz")) for source in readers}


def split(pack: Pack) -> tuple[Pack, Pack]:
    """The faces to train on, and those held out."""
    held = np.array([sources.chance(name) < HELD_OUT for name in pack.names])
    return Pack(*(part[~held] for part in pack)), Pack(*(part[held] for part in pack))
