#!/usr/bin/env python3
"""Make clips in which real heads cross, hide, turn, leave and return: heads.py DATA fit|test OUT_DIR

`fit` takes its heads and rooms from the training sets, and `test` from the test sets. Each clip is N.mp4
with N.jsonl, whose faces have an `id`. Someone gets a new one once they have left the picture, or been
hidden for longer than a tracker is asked to wait. Needs numpy, opencv and ffmpeg.
"""

import json
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
WIDTH, HEIGHT, RATE, FRAMES = 320, 240, 25, 250
CLIPS = {"fit": range(100, 140), "test": range(20)}
#: The centre and the size of the face in each of CelebA's aligned pictures.
CENTRE, SIZE = np.array([53.0, 78.5]), 58.0
#: Half the width and the height of a head, and how far its middle is above the face's, in face sizes.
HEAD, RISE = (0.66, 0.8), 0.18
#: A face counts from the first share of it that shows, and must not be reported below the second.
SHOWN, HIDDEN = 0.6, 0.15
LONGEST_WAIT = 1.5


def singles(values: Any) -> Array:
    return np.asarray(values, np.float32)


def whole(values: Array) -> Array:
    return values.astype(np.int32)


def pictures(source: Path) -> list[bytes]:
    if source.is_dir():
        return [path.read_bytes() for path in sorted(source.glob("*.jpg"))]
    with tarfile.open(source) as archive:
        files = (archive.extractfile(member) for member in archive if member.name.endswith(".jpg"))
        return [file.read() for file in files if file]


def pick(rng: Generator, jpegs: list[bytes]) -> Array:
    return singles(cv2.imdecode(np.frombuffer(jpegs[rng.integers(len(jpegs))], np.uint8), cv2.IMREAD_COLOR))


def wander(rng: Generator, seconds: float) -> Array:
    """A value for each frame that drifts within about ±1, taking about `seconds` to change."""
    knots = rng.uniform(-1, 1, (int(FRAMES / RATE / seconds) + 3, 1))
    return cv2.resize(knots, (1, FRAMES), interpolation=cv2.INTER_CUBIC)[:, 0]


def ease(share: Array) -> Array:
    return np.asarray((1 - np.cos(np.pi * np.clip(share, 0, 1))) / 2)


def walk(rng: Generator, size: float, pace: float) -> Array:
    """The (x, y) of each frame: from rest to rest, and now and then out of the picture."""
    times, start = np.arange(FRAMES) / RATE, rng.uniform(-1, 0)
    level = rng.uniform(0.3, 0.6) * HEIGHT

    def place() -> Array:
        x = (
            rng.choice([-1.5 * size, WIDTH + 1.5 * size])
            if rng.random() < 0.15
            else rng.uniform(0.1, 0.9) * WIDTH
        )
        return np.array([x, level + rng.uniform(-0.4, 0.4) * size])

    path = np.tile(last := place(), (FRAMES, 1))
    while start < times[-1]:
        step = place() - last
        seconds = 0.3 + np.hypot(*step) / (size * rng.uniform(1, 3))
        path += step * ease((times - start) * pace / seconds)[:, None]
        start, last = start + (seconds + rng.uniform(0, 2.5)) / pace, last + step
    return path + 0.06 * size * np.stack([wander(rng, 0.6 / pace) for _ in "xy"], 1)


@dataclass
class Person:
    #: All round the head, with the face in the middle.
    skin: Array
    coat: list[float]
    #: For each frame: cx, cy, size, and the roll and the yaw in radians.
    poses: Array


def person(rng: Generator, photo: Array, size: float, pace: float) -> Person:
    yaws, downs = np.meshgrid(np.linspace(-np.pi, np.pi, 192), np.linspace(-1, 1, 96))
    front = CENTRE[0] + SIZE * HEAD[0] * np.sin(yaws) * np.sqrt(1 - downs**2)
    face = cv2.remap(photo, singles(front), singles(CENTRE[1] + SIZE * (HEAD[1] * downs - RISE)), 1)
    strands = cv2.resize(rng.uniform(0.7, 1.3, (3, 24)), (192, 96), interpolation=cv2.INTER_CUBIC)
    hair = np.median(photo[28:40, 38:68], (0, 1)) * strands[..., None]
    is_hair = ease(np.maximum(np.abs(yaws) - rng.uniform(0.75, 1.2) - 0.3 * downs, -downs - 0.55) / 0.25)[
        ..., None
    ]
    times, yaw = np.arange(FRAMES) / RATE, 0.4 * wander(rng, 1.5 / pace)
    if rng.random() < 0.5:
        # Right round, or away and back.
        start, turning, stay = rng.uniform(2, 5), rng.uniform(0.6, 1.5), rng.choice([0, rng.uniform(0, 3)])
        away, back = ease((times - start) / turning), ease((times - start - turning - stay) / turning)
        yaw += rng.choice([-np.pi, np.pi]) * (away + rng.choice([-1, 1]) * back)
    sizes, rolls = size * 1.2 ** wander(rng, 3 / pace), 0.25 * wander(rng, 2 / pace)
    poses = np.column_stack([walk(rng, size, pace), sizes, rolls, yaw])
    return Person(
        singles(face + is_hair * (hair - face)),
        (rng.uniform(20, 190) * rng.uniform(0.7, 1.3, 3)).tolist(),
        poses,
    )


def draw(frame: Array, owners: Array, owner: int, who: Person, number: int, shutter: float) -> None:
    """Lays a head and shoulders over `frame`, blurred by their motion, and marks their pixels."""
    cx, cy, size, roll, yaw = who.poses[number].tolist()
    left, right = (int(np.clip(cx + side * 1.4 * size, 0, WIDTH)) for side in (-1, 1))
    top = int(np.clip(cy - 1.2 * size, 0, HEIGHT - 2))
    if right - left < 2:
        return
    x, y = np.meshgrid(
        singles((np.arange(left, right) - cx) / size), singles((np.arange(top, HEIGHT) - cy) / size)
    )
    cos, sin = float(np.cos(roll)), float(np.sin(roll))
    across, down = (x * cos + y * sin) / HEAD[0], (y * cos - x * sin + RISE) / HEAD[1]
    around = np.arcsin(np.clip(across / np.sqrt(np.maximum(1 - down**2, 1e-3)), -1, 1)) + yaw
    head = cv2.remap(who.skin, singles((around / (2 * np.pi) + 0.5) % 1 * 191), singles((down + 1) * 47.5), 1)
    on_head = np.clip((1 - np.hypot(across, down)) * size / 3, 0, 1)
    on_body = np.clip((1 - np.hypot(x / 1.15, np.minimum(y - 1.5, 0) / 0.9)) * size / 2, 0, 1)
    folds = (1 + 0.15 * np.sin(5 * x + 2 * y)) * on_body * (1 - on_head)
    colours = [on_head * plane + coat * folds for plane, coat in zip(cv2.split(head), who.coat, strict=True)]
    sprite = cv2.merge([*colours, np.maximum(on_head, on_body)])
    smear = np.abs(who.poses[number, :2] - who.poses[max(number - 1, 0), :2]) * shutter
    sprite = cv2.blur(sprite, tuple(2 * int(length / 2) + 1 for length in smear))
    frame[top:, left:right] *= cv2.merge([1 - sprite[..., 3]] * 3)
    frame[top:, left:right] += cv2.cvtColor(sprite, cv2.COLOR_BGRA2BGR)
    owners[top:, left:right][sprite[..., 3] > 0.5] = owner


def coloured(rng: Generator, room: Array) -> Array:
    """A grey room gets patches of colour, browns above all, or any head would stand out from it."""
    if np.abs(room[..., 0] - room[..., 2]).mean() > 2:
        return room
    warmth, tint = (
        cv2.resize(rng.normal(mean, spread, (6, 8)), room.shape[1::-1])
        for mean, spread in ((0.15, 0.17), (0, 0.04))
    )
    return singles(room * np.dstack([1 - warmth, 1 + tint, 1 + warmth]))


def hold_up(frame: Array, thing: Array, pose: Array, turn: float, share: float) -> Array:
    """Lays a book or the like over this share of a face, from the side `turn`. Gives where it lies."""
    cx, cy, size = pose[:3].tolist()
    cos, sin, near = np.cos(turn) * size, np.sin(turn) * size, 0.5 - share
    # The thing is 1.4 face sizes each way.
    step = 1.4 / len(thing)
    placing = np.array(
        [
            [cos * step, -sin * step, cx + near * cos + 0.7 * sin],
            [sin * step, cos * step, cy + near * sin - 0.7 * cos],
        ]
    )
    cv2.warpAffine(thing, placing, (WIDTH, HEIGHT), frame, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.warpAffine(np.ones(thing.shape[:2], np.uint8), placing, (WIDTH, HEIGHT)) > 0


def share_shown(owners: Array, owner: int, cx: float, cy: float, size: float) -> float:
    x, y = (whole(centre + 0.35 * size * np.linspace(-1, 1, 8)) for centre in (cx, cy))
    return float((owners[np.ix_(y[(y >= 0) & (y < HEIGHT)], x[(x >= 0) & (x < WIDTH)])] == owner).sum() / 64)


def clip(
    rng: Generator, heads: list[bytes], rooms: list[bytes]
) -> Iterator[tuple[Array, list[dict[str, Any]]]]:
    """A `pace` above 1 stands for quick people or a low frame rate."""
    pace, shutter, sway = rng.choice([1, 1, 1, 2, 4]), rng.uniform(0.1, 0.8), rng.choice([0, 0, 8, 35])
    room, other = (
        coloured(rng, cv2.resize(pick(rng, rooms), (WIDTH + 100, HEIGHT + 100), interpolation=cv2.INTER_AREA))
        * np.float32(rng.uniform(0.88, 1.05, 3))
        for _ in range(2)
    )
    sizes = np.sort(rng.uniform(0.8, 1.2, rng.integers(1, 4))) * rng.uniform(32, 56)
    people = [person(rng, pick(rng, heads), size, pace) for size in sizes]
    camera = whole(50 + sway * np.stack([wander(rng, 2 / pace) for _ in "xy"], 1))
    for who in people:
        who.poses[:, :2] -= camera - 50
    pillar = int(rng.uniform(0.1, 0.9) * WIDTH) + 50 + np.arange(int(rng.choice([0, 0.7, 1.6]) * sizes[-1]))
    pillar, light = pillar[pillar < WIDTH + 100], rng.uniform(0.6, 1) * 1.25 ** wander(rng, 4 / pace)
    noise = rng.normal(0, rng.uniform(1, 3), (HEIGHT + 40, WIDTH + 40, 3)).astype(np.float32)
    thing, turn = cv2.resize(other[:200, :200], (64, 64), interpolation=cv2.INTER_AREA), rng.uniform(0, np.pi)
    held = rng.choice([0, 1]) * np.clip(wander(rng, 2 / pace) + 0.3, 0, 0.6) / 0.6
    ids, last_shown, last_id = [0] * len(people), [-np.inf] * len(people), 0
    for number, (left, top) in enumerate(camera):
        frame, owners = (
            room[top : top + HEIGHT, left : left + WIDTH].copy(),
            np.full((HEIGHT, WIDTH), -1, np.int8),
        )
        for owner, who in enumerate(people):
            draw(frame, owners, owner, who, number, shutter / pace)
        if held[number] > 0:
            behind = hold_up(frame, thing, people[-1].poses[number], turn, 1.2 * held[number] - 0.7)
            # Its holder's face is never more than half hidden, and still counts.
            owners[behind & (owners != len(people) - 1)] = -1
        columns = pillar[(pillar >= left) & (pillar < left + WIDTH)]
        frame[:, columns - left], owners[:, columns - left] = other[top : top + HEIGHT, columns], -1
        faces = []
        for owner, who in enumerate(people):
            cx, cy, size, _, yaw = who.poses[number].tolist()
            shown, is_new = (
                share_shown(owners, owner, cx, cy, size),
                number - last_shown[owner] > LONGEST_WAIT * RATE,
            )
            # Nobody is expected to be found by the back of their head.
            counts = shown >= SHOWN and (np.cos(yaw) > 0.5 or last_shown[owner] == number - 1)
            if counts:
                if is_new:
                    ids[owner] = last_id = last_id + 1
                last_shown[owner] = number
            elif not -size / 2 < cx < WIDTH + size / 2:
                last_shown[owner] = -np.inf
            if shown > HIDDEN:
                faces.append({"id": ids[owner], "cx": cx, "cy": cy, "size": size, "ignore": not counts})
        x, y = rng.integers(40, size=2)
        yield (
            cv2.addWeighted(
                frame, light[number], noise[y : y + HEIGHT, x : x + WIDTH], 1, 0, dtype=cv2.CV_8U
            ),
            faces,
        )


def write_clips(data: Path, split: str, out: Path) -> None:
    heads = pictures(data / ("gallery/train.tar.gz" if split == "fit" else "gallery/test.tar.gz"))
    rooms = pictures(data / ("train/empty.tar.gz" if split == "fit" else "test/empty/images"))
    out.mkdir(parents=True, exist_ok=True)
    options = f"-v error -y -f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -r {RATE} -i -"
    options += " -pix_fmt yuv420p -preset ultrafast -crf 20 -threads 1"
    for seed in CLIPS[split]:
        grey = ["-vf", "hue=s=0"] if seed % 5 == 0 else []
        with (
            subprocess.Popen(
                ["ffmpeg", *options.split(), *grey, out / f"{seed}.mp4"], stdin=subprocess.PIPE
            ) as encoder,
            open(out / f"{seed}.jsonl", "w", encoding="utf-8") as truth,
        ):
            assert encoder.stdin
            for number, (frame, faces) in enumerate(clip(np.random.default_rng(seed), heads, rooms)):
                encoder.stdin.write(frame.tobytes())
                truth.write(json.dumps({"frame": number, "faces": faces}) + "\n")
        if encoder.returncode:
            sys.exit("ffmpeg failed")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in CLIPS:
        sys.exit(__doc__)
    write_clips(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
