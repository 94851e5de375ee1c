"""Tracking from Python beside MediaPipe on the same frames, and on two threads beside one."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import cv2
import faceswarm
from cv2.typing import MatLike
from detectors import Box, MediaPipe, Peer, ms_since
from main import webcam_clip
from race import Result
from scenes import Scene, in_colours

ROUNDS = 7


class Tracking:
    colours = "rgb"

    def __init__(self) -> None:
        self.tracker, self.frames = faceswarm.Tracker(), 0

    def find(self, picture: MatLike) -> tuple[list[Box], float]:
        start = time.perf_counter()
        faces = self.tracker.track(picture, self.frames / 30)
        ms = ms_since(start)
        self.frames += 1
        return [Box(face.cx, face.cy, face.size, face.score) for face in faces], ms


def add_round(peer: Peer, scene: Scene, result: Result) -> None:
    """Each frame is made RGB, untimed, just before its call, as a decoder would leave it."""
    answers = [peer.find(in_colours(picture, peer.colours)) for picture in scene.pictures]
    result.rounds.append([ms for _, ms in answers])
    result.judge(scene.truth, [[asdict(box) for box in boxes] for boxes, _ in answers])


def frames_a_second(pictures: list[MatLike], threads: int) -> float:
    """Each thread has its own tracker, and goes through the clip five times."""

    def follow(tracker: faceswarm.Tracker) -> None:
        for number, picture in enumerate(5 * pictures):
            tracker.track(picture, number / 30, order="bgr")

    trackers = [faceswarm.Tracker() for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        list(pool.map(follow, trackers))
        return 5 * threads * len(pictures) / (time.perf_counter() - start)


def spread(ratios: list[float]) -> str:
    return f"**{statistics.median(ratios):.2f}×** ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of test data")
    data = parser.parse_args().data
    if not (data / "video/one-person.mp4").exists():
        parser.error("set FACESWARM_DATA to the folder of test data")
    cv2.setNumThreads(1)
    scene = webcam_clip(data, data / "peers", 900)

    mediapipe = MediaPipe(full_range=False, threshold=0.5)
    mediapipe.find(in_colours(scene.pictures[0], mediapipe.colours))
    ours, theirs = Result("faceswarm", "`Tracker()`", True), Result("MediaPipe", "short range", False)
    scaling = []
    for _ in range(ROUNDS):
        add_round(Tracking(), scene, ours)
        add_round(mediapipe, scene, theirs)
        scaling.append(frames_a_second(scene.pictures, 2) / frames_a_second(scene.pictures, 1))

    print("| From Python | Measured |\n|---|---|")
    for result in ours, theirs:
        figures = f"recall {result.recall:.1%}, {result.false_alarms} false alarms"
        ms = statistics.median(result.means)
        print(f"| {result.family}, {result.setup} | {ms:.3f} ms a frame, {figures} |")
    speeds = [slow / fast for slow, fast in zip(theirs.means, ours.means, strict=True)]
    print(f"| Speed over MediaPipe's | {spread(speeds)} |")
    print(f"| Frames a second on two threads over one | {spread(scaling)} |")


if __name__ == "__main__":
    main()
