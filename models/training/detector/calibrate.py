"""Choose a model's thresholds, and make its score a probability, by the real program on held-out pictures."""

import json
import math
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jpegs import Array
from scipy.optimize import minimize

from .breakdown import is_match

Numbers = dict[str, float]

#: The threshold is where WIDER FACE's pictures have this many false alarms each.
FALSE_ALARMS = 0.1
#: Each stage's bar starts this low, and rises by this step while it loses no more than these shares of
#: the faces in crowds, and of those at any roll.
LOWEST_BARS = {"proposal": -2.0, "refiner": -4.0, "proposal.gate": -2.0}
STEP, MOST_LOST = 0.4, (0.008, 0.002)
#: In fitting the score, a picture at any roll counts for this much of one as it was taken.
TURNED_WEIGHT = 0.1
#: The lowest score that is fitted.
FAINTEST = 0.01


class Detections(NamedTuple):
    log_odds: Array
    is_face: Array
    #: From 0 when upright to 1 at 60°, as the core has it.
    tilt: Array
    faces: int
    pictures: int

    def recall(self, threshold: float) -> float:
        return float((self.is_face & (self.log_odds >= threshold)).sum() / self.faces)

    def threshold(self, false_alarms: float) -> float:
        wrong = np.append(np.sort(self.log_odds[~self.is_face])[::-1], -np.inf)
        return float(wrong[min(round(false_alarms * self.pictures), len(wrong) - 1)])


def detect(program: Path, model: Path, folder: Path, *flags: str) -> Detections:
    """Those on a face that counts neither way are left out."""
    command = [str(program), "detect", str(folder / "images"), "--model", str(model), *flags]
    frames = [
        line
        for line in map(json.loads, subprocess.check_output(command).splitlines())
        if line["type"] == "frame"
    ]
    truth = {
        Path(line["file"]).name: line["faces"] for line in map(json.loads, (folder / "truth.jsonl").open())
    }
    rows = []
    for frame in frames:
        free: list[dict[str, Any]] = sorted(
            truth[Path(frame["file"]).name], key=lambda face: face.get("ignore", False)
        )
        for found in frame["faces"]:
            if face := next((face for face in free if is_match(face, found)), None):
                free.remove(face)
            if not (face and face.get("ignore")):
                score, tilt = (
                    min(found["score"], 0.99995),
                    min(1, 2 - 2 * math.cos(math.radians(found["roll"]))),
                )
                rows.append((math.log(score / (1 - score)), face is not None, tilt))
    log_odds, is_face, tilts = np.array(rows).reshape(-1, 3).T
    faces = sum(not face.get("ignore") for faces in truth.values() for face in faces)
    return Detections(log_odds, is_face > 0, tilts, faces, len(frames))


def fit_score(sets: list[tuple[Detections, float]]) -> Numbers:
    """By logistic regression, on sets with their weights."""
    terms = np.concatenate(
        [np.column_stack([each.log_odds, np.ones_like(each.tilt), each.tilt]) for each, _ in sets]
    )
    signs = np.concatenate([2.0 * each.is_face - 1 for each, _ in sets])
    weights = np.concatenate([np.full(len(each.tilt), weight) for each, weight in sets])
    best = minimize(lambda factors: weights @ np.logaddexp(0, -signs * (terms @ factors)), [1, 0, 0]).x
    return dict(zip(("verifier.gain", "verifier.offset", "tilt"), best.tolist(), strict=True))


def turned_copy(validation: Path) -> Path:
    """Portraits at every roll, laid over rooms."""
    if not (folder := validation / "turned").exists():
        tool = Path(__file__).parents[3] / "tests/tools/turn.py"
        subprocess.run([sys.executable, tool, validation / "mtfl", validation / "houses", folder], check=True)
    return folder


def calibrate(program: Path, model: Path, write: Callable[[Numbers], None], validation: Path) -> None:
    """`write` makes the file `model` with these numbers in it."""
    crowds, turned = validation / "wider", turned_copy(validation)
    numbers = {
        "proposal.gain": 1.0,
        "refiner.gain": 1.0,
        "verifier.gain": 1.0,
        "verifier.offset": 0.0,
        "threshold": 0.5,
    }
    numbers |= {f"{stage}.offset": -bar for stage, bar in LOWEST_BARS.items()}

    def recalls(numbers: Numbers) -> Array:
        write(numbers)
        found = detect(program, model, crowds, "--threshold", "0.5")
        threshold = found.threshold(FALSE_ALARMS)
        at_any_roll = detect(program, model, turned, "--threshold", "0.5", "--min-face", "56")
        return np.array([found.recall(threshold), at_any_roll.recall(threshold)])

    reached = recalls(numbers)
    for key in (f"{stage}.offset" for stage in LOWEST_BARS):
        least = reached - MOST_LOST
        while ((tried := recalls(numbers | {key: numbers[key] - STEP})) >= least).all():
            numbers[key], reached = numbers[key] - STEP, tried
        print(f"{key} {numbers[key]:.1f}: recalls {reached.round(4)}", flush=True)

    write(numbers)
    weights = {crowds: 1, turned: TURNED_WEIGHT} | {
        validation / name: 1 for name in ("things", "houses", "masks")
    }
    numbers |= fit_score(
        [
            (detect(program, model, folder, "--threshold", str(FAINTEST)), weight)
            for folder, weight in weights.items()
        ]
    )
    write(numbers)
    numbers["threshold"] = round(
        1 / (1 + math.exp(-detect(program, model, crowds).threshold(FALSE_ALARMS))), 2
    )
    write(numbers)
    print({key: round(number, 2) for key, number in numbers.items()})
    print_reliability(detect(program, model, crowds, "--threshold", str(FAINTEST)))


def print_reliability(found: Detections) -> None:
    """The share of real faces among the detections of each score."""
    scores, edges = 1 / (1 + np.exp(-found.log_odds)), [0.02, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]
    for low, high in zip(edges, edges[1:], strict=False):
        within = (scores >= low) & (scores < high)
        print(f"| {low} to {high} | {within.sum()} | {found.is_face[within].mean():.0%} |")
