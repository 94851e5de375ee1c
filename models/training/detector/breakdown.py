"""The model card's tables, measured with the real program."""

import subprocess
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from .truth import Face, is_match, labelled_frames


class Outcome(NamedTuple):
    picture: Path
    truth: Face
    found: Face | None


def outcomes(faceswarm: Path, folder: Path) -> Iterator[Outcome]:
    """Each face that a set counts."""
    log = subprocess.run([faceswarm, "detect", folder / "images"], check=True, stdout=subprocess.PIPE).stdout
    for record, frame in labelled_frames(folder, log):
        for face in record["faces"]:
            if not face.get("ignore"):
                matches = (found for found in frame["faces"] if is_match(face, found))
                yield Outcome(folder / record["file"], face, next(matches, None))


def brightness(outcome: Outcome) -> float:
    grey: Any = cv2.imread(str(outcome.picture), cv2.IMREAD_GRAYSCALE)
    side = round(outcome.truth["size"] / 2)
    return float(cv2.getRectSubPix(grey, (side, side), (outcome.truth["cx"], outcome.truth["cy"])).mean())


def print_recalls(title: str, bins: dict[str, list[Outcome]]) -> None:
    cells = (
        f"{np.mean([each.found is not None for each in held]):.1%} ({len(held)})" for held in bins.values()
    )
    print(
        f"| {title} | {' | '.join(bins)} |\n{'|---' * (len(bins) + 1)}|\n"
        f"| Recall (faces) | {' | '.join(cells)} |\n"
    )


def binned(
    outcomes: list[Outcome], value: Callable[[Outcome], float], edges: list[int]
) -> dict[str, list[Outcome]]:
    names = [f"under {edges[0]}", *(f"{low}–{high}" for low, high in pairwise(edges)), f"{edges[-1]}+"]
    places = [np.digitize(value(outcome), edges) for outcome in outcomes]
    return {
        name: [each for each, place in zip(outcomes, places, strict=True) if place == index]
        for index, name in enumerate(names)
    }


def print_breakdown(faceswarm: Path, test: Path, turned: Path) -> None:
    wild, crowds, masks, backlit, poses = (
        list(outcomes(faceswarm, test / name)) for name in ("wild", "crowds", "masks", "backlit", "poses")
    )
    groups = sorted({outcome.truth["group"] for outcome in backlit})
    print_recalls(
        "Group, `backlit`",
        {group: [each for each in backlit if each.truth["group"] == group] for group in groups},
    )
    for title, faces, edges in (
        ("`wild`", wild, [48, 64, 96, 160]),
        ("`crowds`", crowds, [32, 48, 96]),
        ("`masks`", masks, [48, 64, 96]),
    ):
        print_recalls(f"Size in pixels, {title}", binned(faces, lambda each: each.truth["size"], edges))
    print_recalls("Face's mean grey, `wild`", binned(wild, brightness, [60, 90, 120, 160]))
    rolled = binned(
        list(outcomes(faceswarm, turned)), lambda each: abs(each.truth["roll"]), [30, 60, 90, 120, 150]
    )
    print_recalls("Roll in degrees, `turned`", rolled)
    print_recalls("Yaw in degrees, `poses`", binned(poses, lambda each: abs(each.truth["yaw"]), [30, 60, 90]))
