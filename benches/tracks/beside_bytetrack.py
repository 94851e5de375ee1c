"""Prints the IDF1 of our tracks and of ByteTrack's, on the same detections:
beside_bytetrack.py CLIPS

ByteTrack gets whichever of its settings below does best on the first seed of these very clips, which
favours it.
"""

import itertools
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import supervision
from runner import Runner, idf1

SEEDS = 10


class SetUp(NamedTuple):
    least_score: float
    most_cost: float
    #: Of a box, in face sizes. A wider one still overlaps after a fast step.
    side: float


SET_UPS = [SetUp(*values) for values in itertools.product([0.5, 0.8], [0.8, 0.95], [1, 2, 3])]


def byte_track(detections: idf1.Clip, set_up: SetUp) -> idf1.Clip:
    # It waits for a hidden face as long as ours does: 40 frames.
    tracker = supervision.ByteTrack(set_up.least_score, 40, set_up.most_cost)

    def step(faces: list[idf1.Face]) -> list[idf1.Face]:
        rows = np.array([[face[key] for key in ("cx", "cy", "size", "score")] for face in faces]).reshape(
            -1, 4
        )
        centres, half = rows[:, :2], set_up.side * rows[:, 2:3] / 2
        boxes = supervision.Detections(
            np.hstack([centres - half, centres + half]), confidence=rows[:, 3], class_id=np.arange(len(faces))
        )
        tracked = tracker.update_with_detections(boxes)
        return [
            faces[at] | {"id": int(id)} for at, id in zip(tracked.class_id, tracked.tracker_id, strict=True)
        ]

    return [step(faces) for faces in detections]


def main(runner: Runner) -> None:
    def score(clips: list[idf1.Clip]) -> float:
        return runner.figures(clips, runner.clips)["idf1"]

    def peer_score(clips: list[idf1.Clip], set_up: SetUp) -> float:
        return score([byte_track(clip, set_up) for clip in clips])

    runs = [runner.run(seed, {}, runner.clips) for seed in range(SEEDS)]
    best = max(SET_UPS, key=lambda set_up: peer_score(runs[0].detections, set_up))
    detected = [
        [[[face for face in faces if not face.get("followed")] for faces in clip] for clip in run.faces]
        for run in runs
    ]
    print("| Tracks | IDF1 | Over the seeds |\n|---|---|---|")
    for name, scores in (
        ("Ours", [score(run.faces) for run in runs]),
        ("Ours, without the followed frames", [score(clips) for clips in detected]),
        (f"ByteTrack, {best}", [peer_score(run.detections, best) for run in runs]),
    ):
        print(f"| {name} | {statistics.mean(scores):.3f} | {min(scores):.3f} to {max(scores):.3f} |")


if __name__ == "__main__":
    main(Runner(Path(sys.argv[1])))
