"""Pack the data sets for training, and write the held-out part as truth folders."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import jpegs
import numpy as np

from . import sources
from .sources import Picture
from .teachers import Teachers

HELD_OUT = 0.08


def is_held_out(source: str, name: str) -> bool:
    """Pictures of one person or one house stay on the same side of the split."""
    group = name.split("_")[0] if source in ("celeba", "houses") else name
    return sources.chance(group) < HELD_OUT * (2 if source == "masks" else 1)


def truth_line(file: str, picture: Picture) -> dict[str, Any]:
    faces: list[dict[str, Any]] = []
    for face in picture.faces:
        cx, cy, size, roll = face.pose
        yaw, pitch = np.degrees(face.direction)
        pose = {"cx": cx, "cy": cy, "size": size, "roll": math.degrees(roll), "yaw": yaw, "pitch": pitch}
        faces.append({**pose, "eyes": face.landmarks[:2].tolist(), "ignore": bool(size < 24)})
    faces += [{"cx": cx, "cy": cy, "size": max(size, 1), "ignore": True} for cx, cy, size in picture.ignored]
    return {"file": file, "partial": not picture.complete, "faces": faces}


def pack(source: str, pictures: Iterator[Picture], work: Path) -> None:
    held_out = work / "validation" / source
    (held_out / "images").mkdir(parents=True, exist_ok=True)
    truth: list[str] = []
    complete: list[bool] = []
    files, faces, ignored = [], [], []
    for picture in pictures:
        if is_held_out(source, picture.name):
            file = f"images/{source}-{len(truth)}.jpg"
            cv2.imwrite(str(held_out / file), picture.bgr)
            truth.append(json.dumps(truth_line(file, picture), default=float) + "\n")
            continue
        faces += [[len(complete), *face.landmarks.ravel(), *face.direction] for face in picture.faces]
        ignored += [[len(complete), *face] for face in picture.ignored]
        complete.append(picture.complete)
        files.append(jpegs.encode(picture.bgr))
    (held_out / "truth.jsonl").write_text("".join(truth))
    np.savez(
        work / f"{source}.npz",
        **jpegs.joined(files),
        complete=complete,
        faces=np.array(faces, np.float32).reshape(-1, 13),
        ignored=np.array(ignored, np.float32).reshape(-1, 4),
    )
    print(
        f"{source}: {len(complete)} pictures, {len(faces)} faces, {len(truth)} pictures held out", flush=True
    )


def prepare(data: Path, work: Path) -> None:
    """Pack each set under `data` that `work` does not hold yet."""
    teachers = Teachers(data / "teachers")
    houses, scenes = sources.houses(data / "houses"), sorted((data / "neg").rglob("*.jpg"))
    backgrounds = [path for path in houses if not is_held_out("houses", path.name)]
    backgrounds += [path for path in scenes if not is_held_out("scenes", path.name)]
    readers: dict[str, Callable[[], Iterator[Picture]]] = {
        "masks": lambda: sources.masks(data / "masks", teachers),
        "wider": lambda: sources.wider(data / "wider", teachers),
        "utkface": lambda: sources.utkface(data / "utk", backgrounds, teachers),
        "mtfl": lambda: sources.mtfl(data / "mtfl/MTFL", teachers),
        "houses": lambda: sources.face_free(houses, teachers),
        "scenes": lambda: sources.face_free(scenes, teachers),
        "celeba": lambda: sources.celeba(
            data / "celeba/celeba_identity_samples",
            data / "celeba/list_attr_celeba.txt",
            data / "gallery/test/labels.csv",
            teachers,
        ),
    }
    for source, reader in readers.items():
        if not (work / f"{source}.npz").exists():
            pack(source, reader(), work)
