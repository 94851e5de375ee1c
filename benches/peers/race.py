"""Runs faceswarm and the peers in turn on the same frames, and scores them by one rule."""

import json
import statistics
import subprocess
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
from lineup import Entry
from scenes import Scene, in_colours
from score import Record, score

OURS = "faceswarm"
ROUNDS = 5


@dataclass
class Result:
    family: str
    setup: str
    any_roll: bool
    stock: bool = False
    rounds: list[list[float]] = field(default_factory=list)
    """Milliseconds for each frame of each round."""
    wall_ms: list[float] = field(default_factory=list)
    """For each round of a video, the whole process's time over its frames."""
    recall: float = 0
    false_alarms: int = 0

    @property
    def means(self) -> list[float]:
        return [statistics.mean(times) for times in self.rounds]

    @property
    def ms(self) -> float:
        return statistics.mean(ms for times in self.rounds for ms in times)

    def judge(self, truth: list[Record], faces: list[list[Record]]) -> None:
        log = [
            {**record, "type": "frame", "faces": found} for record, found in zip(truth, faces, strict=True)
        ]
        figures = score(truth, log)
        self.recall, self.false_alarms = figures["recall"], figures["false_alarms"]


@dataclass(frozen=True)
class Faceswarm:
    program: Path
    work: Path

    def cpu(self) -> str:
        """Its name, and the kernels chosen for it, on which the ratios depend."""
        command = [str(self.program), "bench", "--json", "--frames", "1", "--size", "96x96"]
        report = json.loads(subprocess.check_output(command))
        return f"{report['cpu']} (`{report['backend']}` kernels)"

    def frames(self, *arguments: str | Path, source: Path | None = None) -> tuple[list[Record], float]:
        """The frame lines of a command's log, and its seconds by the wall clock. `source` is piped in."""
        log = self.work / "log.jsonl"
        command = [self.program, *arguments, "--log", log, "--overwrite"]
        start = time.perf_counter()
        with subprocess.Popen(["cat", source or "/dev/null"], stdout=subprocess.PIPE) as feed:
            ended = subprocess.run(command, stdin=feed.stdout, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if ended.returncode:
            raise OSError(ended.stderr.strip())
        records = map(json.loads, log.read_text().splitlines())
        return [record for record in records if record["type"] == "frame"], seconds

    def write_video(self, name: str, scene: Scene) -> Path:
        path = self.work / f"{name}.y4m"
        height, width = scene.pictures[0].shape[:2]
        is_grey = scene.pictures[0].ndim == 2
        layout = "Cmono XCOLORRANGE=FULL" if is_grey else "C420jpeg"
        with path.open("wb") as video:
            video.write(f"YUV4MPEG2 W{width} H{height} F30:1 {layout}\n".encode())
            for picture in scene.pictures:
                planes = picture if is_grey else cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
                video.write(b"FRAME\n" + planes.tobytes())
        return path

    def follow(self, video: Path, truth: list[Record], result: Result) -> None:
        """Adds one round, which is the whole video, as a tracker needs."""
        frames, seconds = self.frames("run", "-", "--headless", "--threads", "1", source=video)
        result.rounds.append([frame["search_ms"] for frame in frames])
        result.wall_ms.append(1e3 * seconds / len(frames))
        result.judge(truth, [frame["faces"] for frame in frames])


def race(faceswarm: Faceswarm, scene: Scene, flags: list[list[str]], entries: list[Entry]) -> list[Result]:
    """Each round gives every contender the same fifth of the frames. faceswarm runs with each of `flags`."""
    ours = [Result(OURS, f"`{' '.join(each)}`" if each else "default flags", True) for each in flags]
    theirs = [Result(entry.family, entry.setup, entry.any_roll, entry.stock) for entry in entries]
    found: list[dict[int, list[Record]]] = [{} for _ in ours + theirs]
    video = None if scene.files else faceswarm.write_video("race", scene)
    for first in range(ROUNDS):
        share = range(first, len(scene.truth), ROUNDS)
        for each, result, faces in zip(flags, ours, found, strict=False):
            if video:
                faceswarm.follow(video, scene.truth, result)
                continue
            # As with the peers below, one untimed picture warms the caches.
            files = [scene.files[index] for index in (first - 1, *share)]
            frames = faceswarm.frames("detect", *files, *each, "--threads", "1")[0][1:]
            result.rounds.append([frame["search_ms"] for frame in frames])
            faces.update(zip(share, (frame["faces"] for frame in frames), strict=True))
        for entry, result, faces in zip(entries, theirs, found[len(ours) :], strict=True):
            own = share[:: entry.every]
            pictures = (in_colours(scene.pictures[index], entry.peer.colours) for index in (first - 1, *own))
            answers = [entry.peer.find(picture) for picture in pictures][1:]
            result.rounds.append([ms for _, ms in answers])
            for index, (boxes, _) in zip(own, answers, strict=True):
                faces[index] = [asdict(box) for box in boxes]
    for result, faces in zip(ours + theirs, found, strict=True):
        if not result.wall_ms:
            result.judge([scene.truth[index] for index in faces], list(faces.values()))
    if video:
        video.unlink()
    return ours + theirs


def follow_in_turn(faceswarm: Faceswarm, scenes: dict[str, Scene]) -> list[Result]:
    videos = [faceswarm.write_video(f"scene{index}", scene) for index, scene in enumerate(scenes.values())]
    results = [Result(OURS, name, True) for name in scenes]
    for _ in range(ROUNDS):
        for video, scene, result in zip(videos, scenes.values(), results, strict=True):
            faceswarm.follow(video, scene.truth, result)
    for video in videos:
        video.unlink()
    return results


def detect_folder(faceswarm: Faceswarm, folder: Path, truth: list[Record], rounds: int) -> list[Result]:
    """The whole `detect` command by the wall clock, on one thread and on two."""
    results = [Result(OURS, f"`--threads {threads}`", True) for threads in (1, 2)]
    for _ in range(rounds):
        for threads, result in enumerate(results, 1):
            frames, seconds = faceswarm.frames("detect", folder, "--threads", str(threads))
            result.rounds.append([1e3 * seconds / len(frames)])
            faces = {Path(frame["file"]).name: frame["faces"] for frame in frames}
            result.judge(truth, [faces[Path(record["file"]).name] for record in truth])
    return results
