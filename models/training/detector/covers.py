"""Choose `ALONE` of the core's `covers/faint.rs`, whose rule this repeats, on held-out pictures."""

import math
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .truth import Face, is_match, labelled_frames

FAINTEST, SURE = 0.035, 0.6
CANDIDATES = (0.1, 0.15, 0.2, 0.25, 0.3)


class Picture(NamedTuple):
    labels: list[Face]
    places: list[Face]
    shorter_side: int


Needed = Callable[[Face, Picture], float]


def search(program: Path, folder: Path) -> list[Picture]:
    """With a threshold given, `redact` leaves its own rule out, and hides a few more faint faces."""
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--threshold", str(FAINTEST), "--output", f"{scratch}/copies", "--log", f"{scratch}/log"]
        subprocess.run([program, "redact", folder / "images", *flags], check=True, capture_output=True)
        frames = labelled_frames(folder, Path(scratch, "log").read_bytes())
    return [
        Picture(labels["faces"], frame["faces"], min(frame["width"], frame["height"]))
        for labels, frame in frames
    ]


def by_score(place: Face, picture: Picture) -> float:
    """One chance in twenty, and more for a large face."""
    return float(min(0.5, max(0.05, 5 * (place["size"] / picture.shorter_side) ** 2)))


def by_company(alone: float, place: Face, picture: Picture) -> float:
    abreast = sum(
        other["score"] >= SURE
        and 1 / 1.5 < place["size"] / other["size"] < 1.5
        and abs(place["cy"] - other["cy"]) < other["size"]
        for other in picture.places
    )
    side = max(1, 5 * place["size"] / picture.shorter_side)
    return float(min(0.5, alone * side**2) / (1 + abreast))


def hides(place: Face, face: Face) -> bool:
    apart = math.hypot(place["cx"] - face["cx"], place["cy"] - face["cy"])
    return bool(apart + 0.25 * face["size"] <= 0.72 * place["size"])


def measure(pictures: list[Picture], needed: Needed) -> tuple[int, float]:
    """The faces that show, and the stray covers in a picture."""
    showing = strays = 0
    for picture in pictures:
        covers = [place for place in picture.places if place["score"] >= needed(place, picture)]
        wanted = (face for face in picture.labels if not face.get("ignore"))
        showing += sum(not any(hides(cover, face) for cover in covers) for face in wanted)
        strays += sum(not any(is_match(face, cover) for face in picture.labels) for cover in covers)
    return showing, round(strays / len(pictures), 2)


def print_choice(program: Path, validation: Path) -> None:
    """The highest that shows no more faces in crowds than the score alone does."""
    crowds, things = (search(program, validation / name) for name in ("wider", "things"))
    rules: dict[float, Needed] = {alone: partial(by_company, alone) for alone in CANDIDATES}
    for name, needed in (rules | {"By the score alone": by_score}).items():
        print("|", name, "| {} | {} |".format(*measure(crowds, needed)), measure(things, needed)[1], "|")
    most = measure(crowds, by_score)[0]
    safe = (alone for alone, needed in rules.items() if measure(crowds, needed)[0] <= most)
    print("ALONE =", max(safe, default=None))
