"""Choose a model's thresholds, and make its score a probability, by the real program on held-out pictures."""

import math
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jpegs import Array
from scipy.optimize import minimize

from .truth import is_match, labelled_frames

Numbers = dict[str, float]

#: The threshold is where WIDER FACE's pictures have this many false alarms each.
FALSE_ALARMS = 0.03
#: Each stage's bar starts this low, and rises by `STEP` while it loses no more than this share of the faces,
#: in crowds or at any roll. The proposal network's bars save far more time than the refiner's.
BARS = {"proposal": (-1.4, 0.006), "proposal.gate": (-1.8, 0.003), "refiner": (-2.6, 0.002)}
STEP = 0.4
#: One search's recall varies by as much as a bar may lose, and its few false alarms far more.
SEEDS = 4
#: The log odds of a tilted face against an upright one. A fit would only learn how a set is turned.
TILT = -1.0
#: The lowest score that is fitted.
FAINTEST = 0.01


class Detections(NamedTuple):
    log_odds: Array
    is_face: Array
    #: From 0 when upright to 1 at 60°, as the core has it.
    tilt: Array
    faces: int
    pictures: int

    def recall(self) -> float:
        return float(self.is_face.sum() / self.faces)

    def threshold(self, false_alarms: float) -> float:
        """The least score, in hundredths, that leaves so many a picture."""
        wrong = np.sort(self.log_odds[~self.is_face])[::-1]
        return math.ceil(100 / (1 + math.exp(-wrong[int(false_alarms * self.pictures)]))) / 100


def detect(program: Path, model: Path, folder: Path, *flags: str) -> Detections:
    """Those on a face that counts neither way are left out."""
    command = [str(program), "detect", str(folder / "images"), "--model", str(model), *flags]
    frames = labelled_frames(folder, subprocess.check_output(command))
    rows = []
    for labels, frame in frames:
        free = sorted(labels["faces"], key=lambda face: face.get("ignore", False))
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
    faces = sum(not face.get("ignore") for labels, _ in frames for face in labels["faces"])
    return Detections(log_odds, is_face > 0, tilts, faces, len(frames))


def fit_score(sets: list[Detections]) -> Numbers:
    """By logistic regression."""
    log_odds, is_face, tilt = (np.concatenate([each[column] for each in sets]) for column in range(3))
    signs = 2.0 * is_face - 1
    gain, offset = minimize(
        lambda line: np.logaddexp(0, -signs * (line[0] * log_odds + line[1] + TILT * tilt)).sum(), [1, 0]
    ).x.tolist()
    return {"verifier.gain": gain, "verifier.offset": offset, "tilt": TILT}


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
    numbers |= {f"{stage}.offset": -bar for stage, (bar, _) in BARS.items()}

    def faint(name: str, seed: int = 0) -> Detections:
        return detect(program, model, validation / name, "--threshold", str(FAINTEST), "--seed", str(seed))

    def choose_threshold() -> float:
        write(numbers)
        thresholds = (faint(crowds.name, seed).threshold(FALSE_ALARMS) for seed in range(SEEDS))
        return round(sum(thresholds) / SEEDS, 2)

    def mean_recall(folder: Path, *flags: str) -> float:
        searches = (detect(program, model, folder, *flags, "--seed", str(seed)) for seed in range(SEEDS))
        return sum(each.recall() for each in searches) / SEEDS

    def recalls(numbers: Numbers) -> Array:
        write(numbers)
        return np.array([mean_recall(crowds), mean_recall(turned, "--min-face", "56")])

    write(numbers)
    numbers |= fit_score([faint(name) for name in (crowds.name, "things", "houses", "masks")])
    numbers["threshold"] = choose_threshold()
    reached = recalls(numbers)
    for stage, (_, most_lost) in BARS.items():
        key, least = f"{stage}.offset", reached - most_lost
        while ((tried := recalls(numbers | {key: numbers[key] - STEP})) >= least).all():
            numbers[key], reached = numbers[key] - STEP, tried
        print(f"{key} {numbers[key]:.1f}: recalls {reached.round(4)}", flush=True)
    # Higher bars have stopped some of the false alarms.
    numbers["threshold"] = choose_threshold()
    write(numbers)
    print({key: round(number, 2) for key, number in numbers.items()})
    print_reliability(faint(crowds.name))


def print_reliability(found: Detections) -> None:
    """The share of real faces among the detections of each score."""
    scores, edges = 1 / (1 + np.exp(-found.log_odds)), [0.02, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]
    for low, high in zip(edges, edges[1:], strict=False):
        within = (scores >= low) & (scores < high)
        print(f"| {low} to {high} | {within.sum()} | {found.is_face[within].mean():.0%} |")
