"""The frames that every contender is given, decoded ahead of time, with their truth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from score import Record, read
from turn import read_grey

VGA = (640, 480)


@dataclass(frozen=True)
class Scene:
    """Still pictures if it has `files`, and otherwise the frames of a video. Pictures are BGR or grey."""

    pictures: list[MatLike]
    truth: list[Record]
    files: list[Path]


def in_colours(picture: MatLike, colours: str) -> MatLike:
    if picture.ndim == 2:
        return picture if colours == "grey" else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
    if colours == "bgr":
        return picture
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY if colours == "grey" else cv2.COLOR_BGR2RGB)


def stills(folder: Path, every: int) -> Scene:
    truth = read(folder / "truth.jsonl")[::every]
    files = [folder / record["file"] for record in truth]
    pictures = [picture for file in files if (picture := cv2.imread(str(file))) is not None]
    if len(pictures) < len(files):
        raise OSError(f"{folder} lacks pictures that its truth file lists")
    return Scene(pictures, truth, files)


def video_frames(path: Path, count: int) -> list[MatLike]:
    """The first frames of a 4:3 video, scaled to 640×480."""

    def frames() -> Iterator[MatLike]:
        capture = cv2.VideoCapture(str(path))
        while (result := capture.read())[0]:
            yield cv2.resize(result[1], VGA, interpolation=cv2.INTER_CUBIC)

    found = list(islice(frames(), count))
    if not found:
        raise OSError(f"cannot read {path}")
    return found


def drifting_heads(data: Path, size: tuple[int, int], heads: int, count: int) -> Scene:
    """Up to four BioID heads that drift and sway over a room, under sensor noise.

    Places and sizes are shares of the frame, so each size of frame shows the same scene.
    """
    width, height = size
    room = cv2.resize(read_grey(sorted(data.glob("test/empty/images/*.jpg"))[0]), size)
    people = read(data / "test/bioid/truth.jsonl")[::400][:heads]
    photos = [read_grey(data / "test/bioid" / person["file"]) for person in people]
    noise = np.random.default_rng(0).normal(0, 2, (height + count, width)).round().astype(np.int16)
    side = height // 2
    y, x = np.indices((side, side)) / side - 0.5
    cover = np.clip(10 * (1 - np.hypot(x / 0.38, y / 0.5)), 0, 1)
    pictures, truth = [], []
    for number in range(count):
        frame, faces = room.copy(), []
        for index, (person, photo) in enumerate(zip(people, photos, strict=True)):
            face, phase = person["faces"][0], number / 15 + index
            cx = width * (0.27 + 0.46 * (index % 2)) + 0.05 * height * math.sin(phase)
            cy = height * (0.28 + 0.44 * (index // 2) + 0.02 * math.cos(1.3 * phase))
            pose = {"cx": cx, "cy": cy, "size": height / 4, "roll": 10 * math.sin(0.7 * phase)}
            left, top = round(cx) - side // 2, round(cy) - side // 2
            centre, zoom = (face["cx"], face["cy"]), pose["size"] / face["size"]
            warp = cv2.getRotationMatrix2D(centre, face["roll"] - pose["roll"], zoom)
            warp[:, 2] += np.array([cx - left, cy - top]) - centre
            head = cv2.warpAffine(photo, warp, (side, side), borderMode=cv2.BORDER_REPLICATE)
            behind = frame[top : top + side, left : left + side]
            behind[:] = head * cover + behind * (1 - cover)
            faces.append(pose)
        pictures.append(np.clip(frame + noise[number : number + height], 0, 255).astype(np.uint8))
        truth.append({"frame": number, "faces": faces})
    return Scene(list(pictures), truth, [])
