"""Pack the data sets into compact training files, and write the held-out part as truth folders."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from . import sources
from .geometry import pose_of
from .labeller import Array, Labeller
from .sources import Picture

HELD_OUT = 0.08


def is_held_out(source: str, name: str) -> bool:
    """Pictures of one person or one house stay on the same side of the split."""
    group = name.split("_")[0] if source in ("celeba", "houses") else name
    return sources.chance(group) < HELD_OUT


def truth_line(file: str, picture: Picture) -> dict[str, Any]:
    faces: list[dict[str, Any]] = []
    for landmarks in picture.faces:
        cx, cy, size, roll = pose_of(torch.tensor(landmarks)[None])[0].tolist()
        pose = {"cx": cx, "cy": cy, "size": size, "roll": math.degrees(roll)}
        faces.append({**pose, "eyes": landmarks[:2].tolist(), "ignore": size < 30})
    faces += [{"cx": cx, "cy": cy, "size": max(size, 1), "ignore": True} for cx, cy, size in picture.ignored]
    return {"file": file, "partial": not picture.complete, "faces": faces}


def pack(source: str, pictures: Iterator[Picture], work: Path) -> None:
    held_out = work / "validation" / source
    (held_out / "images").mkdir(parents=True, exist_ok=True)
    files: list[Array] = []
    truth: list[str] = []
    complete, faces, ignored = [], [], []
    for picture in pictures:
        if is_held_out(source, picture.name):
            file = f"images/{source}-{len(truth)}.png"
            cv2.imwrite(str(held_out / file), picture.grey)
            truth.append(json.dumps(truth_line(file, picture), default=float) + "\n")
            continue
        faces += [[len(files), *face.ravel()] for face in picture.faces]
        ignored += [[len(files), *face] for face in picture.ignored]
        complete.append(picture.complete)
        files.append(cv2.imencode(".webp", picture.grey, [cv2.IMWRITE_WEBP_QUALITY, 72])[1])
    (held_out / "truth.jsonl").write_text("".join(truth))
    np.savez(
        work / f"{source}.npz",
        files=np.concatenate(files),
        ends=np.cumsum([len(file) for file in files]),
        complete=complete,
        faces=np.array(faces, np.float32).reshape(-1, 11),
        ignored=np.array(ignored, np.float32).reshape(-1, 4),
    )
    print(f"{source}: {len(files)} pictures, {len(faces)} faces, {len(truth)} pictures held out", flush=True)


def prepare(data: Path, yunet: Path, work: Path) -> None:
    """Pack each set under `data` that `work` does not hold yet."""
    labeller = Labeller(yunet)
    readers: dict[str, Callable[[], Iterator[Picture]]] = {
        "mtfl": lambda: sources.mtfl(data / "mtfl/MTFL"),
        "houses": lambda: sources.face_free(sources.houses(data / "houses"), labeller),
        "wider": lambda: sources.wider(data / "wider", labeller),
        "scenes": lambda: sources.face_free(sorted((data / "neg").rglob("*.jpg")), labeller),
        "celeba": lambda: sources.celeba(
            data / "celeba/celeba_identity_samples",
            data / "celeba/list_attr_celeba.txt",
            data / "gallery/test/labels.csv",
            labeller,
        ),
    }
    for source, reader in readers.items():
        if not (work / f"{source}.npz").exists():
            pack(source, reader(), work)
