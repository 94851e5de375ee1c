"""Measures the whole program by the wall clock, and prints a Markdown table. Linux only.

It needs FACESWARM_DATA, ffmpeg, gcc and Xvfb, and an otherwise idle machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

Row = tuple[str, str]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    log: Path

    def frames(self) -> list[dict[str, Any]]:
        lines = map(json.loads, self.log.read_text(encoding="utf-8").splitlines())
        return [line for line in lines if line["type"] == "frame"]

    def search_ms(self) -> float:
        return statistics.mean(float(frame["search_ms"]) for frame in self.frames())

    def summary(self) -> str:
        seen = statistics.mean(bool(frame["faces"]) for frame in self.frames())
        return f"search {self.search_ms():.2f} ms, a face in {seen:.0%} of frames"

    def spread(self, field: str) -> str:
        cuts = statistics.quantiles((frame[field] for frame in self.frames() if field in frame), n=100)
        return f"{cuts[49]:.1f} ms (99th percentile {cuts[98]:.1f})"


@dataclass
class Bench:
    program: Path
    data: Path
    work: Path
    #: Another build, to compare with.
    other: Path | None = None

    def run(self, *arguments: object, stdin: IO[bytes] | None = None, **environment: str) -> Run:
        log = self.work / "log.jsonl"
        command = [str(word) for word in (self.program, *arguments, "--log", log, "--overwrite")]
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit(f"{' '.join(command)} failed: {process.communicate()[1].decode()}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, log)

    def peak_megabytes(self, *arguments: object, **environment: str) -> float:
        """By GNU time, since a child of this script would be charged with the script's own memory."""
        command = [str(word) for word in ("time", "-f", "%M", self.program, *arguments, "--log", os.devnull)]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        return int(done.stderr.split()[-1]) / 1000

    def convert(self, source: str, name: str, options: str) -> Path:
        path = self.work / name
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", self.data / source, *options.split(), path], check=True
        )
        return path

    def loop(self, source: str, size: str, name: str, options: str) -> Path:
        """Three seconds forward and back, so that looping it has no jump."""
        fit = f"scale={size}:force_original_aspect_ratio=decrease,pad={size.replace('x', ':')}:-1:-1"
        graph = f"trim=end_frame=75,{fit},split[a][b];[b]reverse[c];[a][c]concat"
        return self.convert(source, name, f"-vf {graph} -vsync passthrough {options}")

    def camera(self, source: str, fourcc: str, size: str) -> dict[str, str]:
        """The environment that gives the program a stand-in camera playing `source`."""
        library, frames = self.work / "camera.so", self.work / "frames"
        compile_command = ["gcc", "-O2", "-shared", "-fPIC", "-o", str(library)]
        subprocess.run([*compile_command, Path(__file__).with_name("camera.c"), "-ldl"], check=True)
        (self.work / "video0").touch()
        if fourcc == "YUYV":
            self.loop(source, size, frames.name, "-pix_fmt yuyv422 -f rawvideo")
        else:
            # Noise brings the frames to a webcam's size in bytes, which is what decoding costs.
            self.loop(source, size, "clean.y4m", "")
            self.convert(
                str(self.work / "clean.y4m"),
                "%03d.mjpg",
                "-vf noise=c0s=7:c0f=t -pix_fmt yuvj422p -q:v 3 -c:v mjpeg -f image2",
            )
            width, height = map(int, size.split("x"))
            with frames.open("wb") as padded:
                padded.writelines(
                    path.read_bytes().ljust(2 * width * height, b"\0")
                    for path in sorted(self.work.glob("*.mjpg"))
                )
        return {
            "LD_PRELOAD": str(library),
            "CAMERA_MODE": f"{fourcc} {size}",
            "CAMERA_FRAMES": str(frames),
            "CAMERA_DEV": str(self.work),
        }


FACE, EMPTY = "video/one-person.mp4", "video/no-faces.mp4"


def headless_camera(bench: Bench) -> Iterator[Row]:
    for scene, source in (("one face", FACE), ("empty scene", EMPTY)):
        camera = bench.camera(source, "YUYV", "640x480")
        run = bench.run("run", "--headless", "--frames", 450, stdin=None, **camera)
        figures = f"{run.cpu_seconds / run.seconds:.1%} of a core; to the log in {run.spread('latency_ms')}"
        figures += f"; {run.summary()}"
        megabytes = bench.peak_megabytes("run", "--headless", "--frames", 90, **camera)
        yield f"Camera, 640×480 YUYV at 30 fps, headless, {scene}", f"{figures}; {megabytes:.0f} MB"


def mjpeg_camera(bench: Bench) -> Iterator[Row]:
    camera = bench.camera(FACE, "MJPG", "1280x720")
    builds = [replace(bench, program=program) for program in (bench.program, bench.other) if program]

    def milliseconds(build: Bench) -> float:
        run = build.run("run", "--headless", "--frames", 150, stdin=None, **camera)
        return 1e3 * run.cpu_seconds / len(run.frames())

    rounds = [[milliseconds(build) for build in builds] for _ in range(3)]
    figures = f"{statistics.median(own for own, *_ in rounds):.2f} ms a frame"
    if bench.other:
        low, middle, high = sorted(own / other for own, other in rounds)
        figures += f"; {middle:.2f}× the other build's ({low:.2f} to {high:.2f})"
    yield "Camera, 1280×720 MJPEG at 30 fps, headless: the whole process's time", figures


def window_camera(bench: Bench) -> Iterator[Row]:
    camera = bench.camera(FACE, "MJPG", "1280x720")
    kilobytes = statistics.mean(path.stat().st_size for path in bench.work.glob("*.mjpg")) / 1000
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            run = bench.run(
                "run", "--frames", 450, stdin=None, DISPLAY=f":{server.stdout.readline().strip()}", **camera
            )
        finally:
            server.terminate()
    yield (
        f"Camera, 1280×720 MJPEG ({kilobytes:.0f} kB a frame) at 30 fps, window under Xvfb",
        f"{run.cpu_seconds / run.seconds:.1%} of a core; to the log in {run.spread('latency_ms')}; "
        f"to the screen in {run.spread('window_latency_ms')}; {run.summary()}",
    )


def piped_y4m(bench: Bench) -> Iterator[Row]:
    for size, loops in (("640x480", 40), ("1920x1080", 10)):
        header, _, frames = (
            bench.loop(FACE, size, "clip.y4m", "-pix_fmt yuv420p").read_bytes().partition(b"\n")
        )
        (bench.work / "header").write_bytes(header + b"\n")
        (bench.work / "frames").write_bytes(frames)
        with subprocess.Popen(
            ["cat", "header", *["frames"] * loops], cwd=bench.work, stdout=subprocess.PIPE
        ) as feeder:
            run = bench.run("run", "-", "--headless", "--threads", 1, stdin=feeder.stdout)
        yield (
            f"y4m piped from `cat`, {size}",
            f"{1e3 * run.seconds / len(run.frames()):.2f} ms a frame; {run.summary()}",
        )


@contextmanager
def one_core() -> Iterator[None]:
    """For every program started meanwhile, and for the ffmpeg that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def follow(bench: Bench) -> Iterator[Row]:
    raw = bench.loop(FACE, "1920x1080", "clip.y4m", "-pix_fmt yuv420p")
    encoded = bench.convert(str(raw), "clip.mp4", "-preset veryfast")
    for work, source, output in (("y4m to y4m", raw, "-"), ("H.264 to H.264", encoded, bench.work / "a.mp4")):
        with one_core():
            run = bench.run("follow", source, "--headless", "--output-size", "1280x720", "--output", output)
        rate = len(run.frames()) / run.seconds
        yield f"`follow`, 1080p to 720p on one core, {work}", f"{rate:.0f} frames a second; {run.summary()}"


def follow_camera(bench: Bench) -> Iterator[Row]:
    camera = bench.camera(FACE, "MJPG", "1920x1080")
    flags = "--headless --size 1920x1080 --output-size 1280x720 --output - --frames 450"
    with one_core():
        run = bench.run("follow", *flags.split(), stdin=None, **camera)
    frames = run.frames()
    rate = (len(frames) - 1) / (frames[-1]["time"] - frames[0]["time"])
    yield (
        "`follow`, 1080p to 720p on one core, MJPEG camera at 30 fps to y4m",
        f"{rate:.1f} frames a second, {run.cpu_seconds / run.seconds:.0%} of the core; {run.summary()}",
    )


def people(bench: Bench) -> Iterator[Row]:
    blackouts = "-vf drawbox=t=fill:c=black:enable='between(t,3,6)+between(t,9,12)+between(t,16,19)'"
    for scene, options in (("three people", ""), ("the same with three blackouts", blackouts)):
        clip = bench.convert("video/three-people.avi", "clip.y4m", options)
        pairs = [
            [bench.run("run", clip, "--headless", *flags).search_ms() for flags in ([], ["--people"])]
            for _ in range(5)
        ]
        ratios = sorted(with_people / plain for plain, with_people in pairs)
        yield (
            f"Search time of `run --people` against `run`, {scene}",
            f"{ratios[2]:.2f}× ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        )


def start_up(bench: Bench) -> Iterator[Row]:
    picture = bench.convert(FACE, "one.jpg", "-frames:v 1 -s 640x480 -q:v 3")
    runs = [bench.run("detect", picture) for _ in range(30)]
    median = 1e3 * statistics.median(run.seconds for run in runs)
    yield "`detect` on one 640×480 JPEG, from start to exit", f"{median:.1f} ms; {runs[-1].summary()}"


def large_photos(bench: Bench) -> Iterator[Row]:
    for megapixels, size in ((3, "2000x1500"), (12, "4000x3000"), (48, "8000x6000")):
        photo = bench.convert("formats/group-of-29.jpg", "large.jpg", f"-s {size} -pix_fmt yuvj420p -q:v 3")
        run = min((bench.run("detect", photo) for _ in range(3)), key=lambda run: run.seconds)
        faces, megabytes = len(run.frames()[0]["faces"]), bench.peak_megabytes("detect", photo)
        yield (
            f"`detect` on a {megapixels}-megapixel JPEG",
            f"{1e3 * run.seconds:.0f} ms, {megabytes:.0f} MB, {faces} faces",
        )


def folder(bench: Bench) -> Iterator[Row]:
    pictures = bench.data / "test/wild"
    pairs = [
        [bench.run("detect", pictures, "--threads", threads).seconds for threads in (1, 2)] for _ in range(3)
    ]
    ratios = sorted(one / two for one, two in pairs)
    yield (
        "`detect` on 575 photos, 2 threads against 1",
        f"{ratios[1]:.2f}× ({ratios[0]:.2f} to {ratios[2]:.2f})",
    )


def endurance(bench: Bench) -> Iterator[Row]:
    for flags, total in (("--size 1280x720", 100_000), ("--size 320x240 --effort 0.25", 1_000_000)):
        command = [str(bench.program), "run", "demo", "--headless", *flags.split(), "--log", "-"]
        peaks = []
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout is not None
            for frame, _ in zip(range(total + 1), process.stdout, strict=False):
                if frame in (total // 100, total // 10, total):
                    status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
                    peaks.append(f"{int(status.split('VmHWM:')[1].split()[0]) / 1000:.1f} MB after {frame:,}")
        yield f"Peak memory by frames of the demo, `{flags}`", ", ".join(peaks)


USUAL: list[Callable[[Bench], Iterator[Row]]] = [
    headless_camera,
    mjpeg_camera,
    window_camera,
    piped_y4m,
    follow,
    follow_camera,
    people,
    start_up,
    large_photos,
    folder,
]


def main() -> None:
    parts = {part.__name__: part for part in [*USUAL, endurance]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument(
        "--only", nargs="+", choices=parts, help="default: all but endurance, which takes minutes"
    )
    parser.add_argument("--beside", type=Path, help="another build, for mjpeg_camera to compare with")
    arguments = parser.parse_args()
    if not os.environ.get("FACESWARM_DATA"):
        parser.error("set FACESWARM_DATA to the folder of test data")
    print("| Work | Result |\n|---|---|")
    for part in [parts[name] for name in arguments.only] if arguments.only else USUAL:
        with tempfile.TemporaryDirectory() as work:
            bench = Bench(
                arguments.program.resolve(),
                Path(os.environ["FACESWARM_DATA"]).resolve(),
                Path(work),
                arguments.beside,
            )
            for work_done, result in part(bench):
                print(f"| {work_done} | {result} |", flush=True)


if __name__ == "__main__":
    main()
