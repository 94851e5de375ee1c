"""Trains the `paper` model: cuts patches to add to CBCL's, then calls `faceswarm train`.

DATA holds three unpacked sets: cbcl/{train,test}/{face,non-face}, landmarks/truth.jsonl with its
pictures, and empty/ with face-free photos. WORK receives the patches, and a validation set of
held-out faces laid over held-out rooms, on which the search's settings were chosen.
"""

import argparse
import json
import math
import shutil
import subprocess
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

ROOT = Path(__file__).resolve().parents[2]
PATCH = 19
WINDOW = 1.9 / 2.52
"""The side of CBCL's window over that of the face's square."""
SCENE_WIDTH, SCENE_HEIGHT = 192, 144
COSTS = "0.002,0.005,0.01"
"""The range that finds most faces of the validation set. A larger C judges patches a little better."""
THRESHOLD = 0.6


@dataclass(frozen=True)
class Pose:
    cx: float
    cy: float
    size: float
    roll: float

    def is_far_from(self, other: "Pose") -> bool:
        offset = math.hypot(self.cx - other.cx, self.cy - other.cy) / other.size
        return offset > 0.15 or abs(math.log(self.size / other.size)) > 0.3


@dataclass(frozen=True)
class Portrait:
    picture: MatLike
    pose: Pose


def read_grey(path: Path) -> MatLike:
    picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise OSError(f"cannot read {path}")
    return picture


def is_held_out(path: Path) -> bool:
    """One in eight, by person where the name gives one (LFW's Name_0001) and by house."""
    group = (
        path.stem.rsplit("_", 1)[0] if path.stem.startswith("lfw") or path.stem[0].isdigit() else path.stem
    )
    return zlib.crc32(group.encode()) % 8 == 0


def is_frontal(landmarks: list[list[float]]) -> bool:
    left_eye, right_eye, nose, left_mouth, right_mouth = (complex(*point) for point in landmarks)
    eyes, across = (left_eye + right_eye) / 2, right_eye - left_eye
    nose, mouth = (nose - eyes) / across, ((left_mouth + right_mouth) / 2 - eyes) / across
    return abs(nose.real) < 0.2 and abs(mouth.real) < 0.15 and 0.85 < mouth.imag < 1.3


def portraits(data: Path, held_out: bool) -> list[Portrait]:
    found = []
    for line in (data / "landmarks/truth.jsonl").read_text().splitlines():
        record = json.loads(line)
        path, face = data / "landmarks" / record["file"], record["faces"][0]
        if is_held_out(path) == held_out and is_frontal(face["landmarks"]):
            found.append(Portrait(read_grey(path), Pose(face["cx"], face["cy"], face["size"], face["roll"])))
    return found


def rooms(data: Path, held_out: bool) -> list[MatLike]:
    return [read_grey(path) for path in sorted(data.glob("empty/*.jpg")) if is_held_out(path) == held_out]


def warp_between(source: Pose, target: Pose) -> MatLike:
    warp = cv2.getRotationMatrix2D(
        (source.cx, source.cy), source.roll - target.roll, target.size / source.size
    )
    warp[:, 2] += np.array([target.cx - source.cx, target.cy - source.cy])
    return warp


def cut(picture: MatLike, pose: Pose, rng: np.random.Generator) -> MatLike:
    """The window of `pose`, as sharp or as soft as some level of the search's pyramid would make it."""
    zoom = min(1.0, PATCH * 2 ** rng.uniform(-0.5, 1) / (pose.size * WINDOW))
    small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    pose = Pose((pose.cx + 0.5) * zoom - 0.5, (pose.cy + 0.5) * zoom - 0.5, pose.size * zoom, pose.roll)
    warp = warp_between(pose, Pose(PATCH // 2, PATCH // 2, PATCH / WINDOW, 0))
    return cv2.warpAffine(small, warp, (PATCH, PATCH), borderMode=cv2.BORDER_REPLICATE)


def side_lit(portrait: Portrait, rng: np.random.Generator) -> MatLike:
    """Portraits are lit from the front, but people at a webcam are lit by a window or a lamp."""
    y, x = np.indices(portrait.picture.shape)
    slope_x, slope_y = rng.normal(size=2) * (0.5, 0.2) / portrait.pose.size
    gain = np.exp(slope_x * (x - portrait.pose.cx) + slope_y * (y - portrait.pose.cy))
    lit: MatLike = np.clip(portrait.picture * gain * rng.uniform(0.7, 1.5), 0, 255).astype(np.uint8)
    return lit


def scene(portrait: Portrait, room: MatLike, rng: np.random.Generator) -> Portrait:
    """Head and shoulders laid over a part of a room. The rest, where other faces may be, is dropped."""
    size = rng.uniform(50, 100)
    cx, cy = (rng.uniform(0.55 * size, side - 0.55 * size) for side in (SCENE_WIDTH, SCENE_HEIGHT))
    pose = Pose(cx, cy, size, rng.normal() * 6)
    height, width = (int(side * share) for side in room.shape[:2] for share in [rng.uniform(0.6, 1)])
    top, left = rng.integers(room.shape[0] - height + 1), rng.integers(room.shape[1] - width + 1)
    shape = (SCENE_WIDTH, SCENE_HEIGHT)
    behind = cv2.resize(room[top : top + height, left : left + width], shape, interpolation=cv2.INTER_AREA)
    warp = warp_between(portrait.pose, pose)
    head = cv2.warpAffine(side_lit(portrait, rng), warp, shape, borderMode=cv2.BORDER_REPLICATE)
    y, x = np.indices((SCENE_HEIGHT, SCENE_WIDTH))
    right, down = (x - cx) / size, (y - cy) / size
    outline = np.minimum(np.hypot(right / 0.7, down), np.hypot(right / 1.3, (down - 1.3) / 0.8))
    cover = np.clip(8 * (1 - outline), 0, 1)
    whole = Portrait((head * cover + behind * (1 - cover)).astype(np.uint8), pose)
    return turned(whole, rng.uniform(-22, 22)) if rng.random() < 0.3 else whole


def turned(portrait: Portrait, degrees: float) -> Portrait:
    """Turned about the face, which leaves black corners, as an edited photo has."""
    pose = replace(portrait.pose, roll=portrait.pose.roll + degrees)
    warp = warp_between(portrait.pose, pose)
    return Portrait(cv2.warpAffine(portrait.picture, warp, (SCENE_WIDTH, SCENE_HEIGHT)), pose)


def scenes(
    people: list[Portrait], behind: list[MatLike], count: int, rng: np.random.Generator
) -> list[Portrait]:
    return [
        scene(people[i * len(people) // count], behind[rng.integers(len(behind))], rng) for i in range(count)
    ]


def face_patches(people: list[Portrait], rng: np.random.Generator) -> Iterator[MatLike]:
    for portrait in people:
        for picture in (portrait.picture, side_lit(portrait, rng)):
            patch = cut(picture, portrait.pose, rng)
            yield from (patch, patch[:, ::-1])


def random_patches(pictures: list[Portrait], each: int, rng: np.random.Generator) -> Iterator[MatLike]:
    for portrait in pictures:
        for _ in range(each):
            size = 35 * 4 ** rng.random()
            cx, cy = (rng.uniform(0.3 * size, side - 0.3 * size) for side in (SCENE_WIDTH, SCENE_HEIGHT))
            pose = Pose(cx, cy, size, rng.uniform(-30, 30))
            if pose.is_far_from(portrait.pose):
                yield cut(portrait.picture, pose, rng)


def save(folder: Path, pictures: Iterable[MatLike]) -> Path:
    """Names follow the order given, so `faceswarm train` keeps a face's copies in one fold."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{index:06}.pgm"), picture)
    return folder


def save_labelled(folder: Path, pictures: list[Portrait]) -> None:
    save(folder, (portrait.picture for portrait in pictures))
    lines = ({"file": f"{i:06}.pgm", "faces": [asdict(each.pose)]} for i, each in enumerate(pictures))
    (folder / "truth.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def mistakes(
    faceswarm: Path, model: Path, pictures: list[Portrait], folder: Path, rng: np.random.Generator
) -> Iterator[MatLike]:
    """The places other than the face where a brief run of the real search comes to rest."""
    save(folder, (portrait.picture for portrait in pictures))
    flags = f"--min-face 35 --max-face 120 --threshold 0 --effort 0.024 --seed {rng.integers(1 << 30)}"
    log = subprocess.check_output([faceswarm, "detect", folder, "--model", model, *flags.split()], text=True)
    frames = [record for record in map(json.loads, log.splitlines()) if record["type"] == "frame"]
    for portrait, frame in zip(pictures, frames, strict=True):
        face = frame["faces"][0]
        pose = Pose(face["cx"], face["cy"], face["size"], face["roll"])
        if pose.is_far_from(portrait.pose):
            yield cut(portrait.picture, pose, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--faceswarm", type=Path, default=ROOT / "target/release/faceswarm")
    parser.add_argument("--output", type=Path, default=ROOT / "models/paper.safetensors")
    options = parser.parse_args()
    data, work, rng = options.data, options.work, np.random.default_rng(0)

    save_labelled(work / "validation", scenes(portraits(data, True), rooms(data, True), 800, rng))
    people = portraits(data, False)
    pictures = scenes(people, rooms(data, False), 8000, rng)
    faces = [*sorted(data.glob("cbcl/*/face")), save(work / "faces", face_patches(people, rng))]
    others = [*sorted(data.glob("cbcl/*/non-face")), save(work / "random", random_patches(pictures, 6, rng))]

    def train(output: Path, costs: str) -> None:
        flags = ["--output", str(output), "--overwrite", "--cost", costs, "--threshold", str(THRESHOLD)]
        subprocess.run(
            [options.faceswarm, "train", "--faces", *faces, "--others", *others, *flags], check=True
        )

    # One pass of mining helps a great deal. Two more gained nothing on the validation set.
    draft = work / "draft.safetensors"
    train(draft, "0.01")
    others.append(save(work / "mined", mistakes(options.faceswarm, draft, pictures, work / "scenes", rng)))
    train(options.output, COSTS)


if __name__ == "__main__":
    main()
