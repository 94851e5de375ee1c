"""Label and pack the data sets, and write the held-out part as truth folders."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import datasets
import jpegs
import numpy as np
from jpegs import Array

from . import sources
from .sources import Picture
from .teachers import Teachers

#: The smallest face that must be found in a held-out picture.
LEAST_SIZE = 24
#: From this score of the teachers, what nobody has labelled may well be a face.
LIKELY = 0.5
#: They give a dog or an ape up to this score.
ANIMAL = 0.8


def truth_line(file: str, picture: Picture, suspects: list[Array]) -> dict[str, Any]:
    """By the set's own boxes if it has them all. Elsewhere the teachers' likely faces count neither way."""
    faces: list[dict[str, Any]] = []
    ignored = picture.ignored
    if picture.boxes is not None:
        faces += [{"cx": cx, "cy": cy, "size": size} for cx, cy, size in picture.boxes]
    else:
        ignored = ignored + [suspect[:3] for suspect in suspects if suspect[3] >= LIKELY]
        for face in picture.faces:
            cx, cy, size, roll = face.pose
            exact = {"roll": math.degrees(roll), "eyes": face.landmarks[:2].tolist()} if face.trust else {}
            faces.append({"cx": cx, "cy": cy, "size": size, **exact})
    faces = [face | {"ignore": bool(face["size"] < LEAST_SIZE)} for face in faces]
    faces += [{"cx": cx, "cy": cy, "size": size, "ignore": True} for cx, cy, size in ignored]
    return {"file": file, "faces": faces}


def unlabelled(picture: Picture, teachers: Teachers) -> list[Array]:
    known = np.array([*(face.pose[:3] for face in picture.faces), *picture.ignored]).reshape(-1, 3)
    return [
        suspect
        for suspect in teachers.suspects(picture.bgr)
        if suspect[3] > ANIMAL * picture.shows_animal
        and (np.hypot(*(known[:, :2] - suspect[:2]).T) > 0.5 * np.maximum(known[:, 2], suspect[2])).all()
    ]


def pack(source: str, pictures: Iterator[Picture], teachers: Teachers, work: Path) -> None:
    folder = work / "validation" / source
    (folder / "images").mkdir(parents=True, exist_ok=True)
    truth: list[str] = []
    files, held_out, animals, faces, others = [], [], [], [], []
    for index, picture in enumerate(pictures):
        suspects = unlabelled(picture, teachers)
        files.append(jpegs.encode(picture.bgr))
        animals.append(picture.shows_animal)
        held_out.append(datasets.chance(picture.group) < datasets.HELD_OUT * (2 if source == "masks" else 1))
        faces += [
            [index, *face.landmarks.ravel(), *face.direction, face.trust, face.clarity]
            for face in picture.faces
        ]
        others += [[index, *face, math.nan] for face in picture.ignored] + [
            [index, *each] for each in suspects
        ]
        if held_out[-1]:
            file = f"images/{source}-{index}.jpg"
            files[-1].tofile(folder / file)
            truth.append(json.dumps(truth_line(file, picture, suspects), default=float) + "\n")
    (folder / "truth.jsonl").write_text("".join(truth))
    np.savez(
        work / f"{source}.npz",
        **jpegs.joined(files),
        held_out=held_out,
        animals=animals,
        faces=np.array(faces, np.float32).reshape(-1, 15),
        others=np.array(others, np.float32).reshape(-1, 5),
    )
    print(f"{source}: {len(files)} pictures, {len(faces)} faces, {len(truth)} pictures held out", flush=True)


def prepare(data: Path, work: Path) -> None:
    """Pack each set under `data` that `work` does not hold yet."""
    teachers = Teachers(data / "teachers")
    readers: dict[str, Callable[[], Iterator[Picture]]] = {
        "masks": lambda: sources.masks(data, teachers),
        "things": lambda: sources.scenes(datasets.things(data), 640),
        "wider": lambda: sources.wider(data, teachers),
        "profiles": lambda: sources.profiles(data, teachers),
        "utkface": lambda: sources.utkface(data, teachers),
        "mtfl": lambda: sources.mtfl(data, teachers),
        "celeba": lambda: sources.celeba(data, teachers),
        "houses": lambda: sources.scenes(datasets.houses(data), 640),
        "scenes": lambda: sources.scenes(sorted((data / "neg").rglob("*.jpg")), 512),
        "hands": lambda: sources.scenes(sorted((data / "hands").rglob("*.JPG")), 100),
    }
    for source, reader in readers.items():
        if not (work / f"{source}.npz").exists():
            pack(source, reader(), teachers, work)
