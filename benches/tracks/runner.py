"""Runs the tracker, with any settings, on clips from tests/tools/heads.py."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests/tools"))
import idf1 as idf1  # noqa: E402

COMMAND = [
    "cargo",
    "bench",
    "--locked",
    "--quiet",
    "-p",
    "faceswarm-core",
    "--features",
    "serde",
    "--bench",
    "tracks",
    "--",
]
Settings = dict[str, float]


class Run(NamedTuple):
    #: With the defaults filled in.
    settings: Settings
    faces: list[idf1.Clip]
    detections: list[idf1.Clip]


class Runner:
    def __init__(self, folder: Path) -> None:
        videos = sorted(folder.resolve().glob("*.mp4"))
        self.truths = [idf1.read(video.with_suffix(".jsonl")) for video in videos]
        self.clips = list(range(len(videos)))
        self.process = subprocess.Popen(
            [*COMMAND, *videos], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT
        )

    def run(self, seed: int, settings: Settings, clips: list[int]) -> Run:
        assert self.process.stdin and self.process.stdout
        print(json.dumps([seed, settings, clips]), file=self.process.stdin, flush=True)
        return Run(*json.loads(self.process.stdout.readline()))

    def figures(self, faces: list[idf1.Clip], clips: list[int]) -> dict[str, float]:
        return idf1.figures(zip([self.truths[clip] for clip in clips], faces, strict=True))
