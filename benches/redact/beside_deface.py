"""`faceswarm redact` beside deface, whole command against whole command. See docs/measurements.md."""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
from leaks import leaks
from pan import pan

# deface's default is x264's slower `medium` at a lower quality. This gives it our encoder and our quality.
ENCODER = {"codec": "libx264", "quality": None, "output_params": ["-preset", "veryfast", "-crf", "18"]}
LABEL_EVERY = 3


def label(video: Path, yunet: Path, truth: Path) -> None:
    """Model-labels every third frame with YuNet, which neither tool runs."""
    capture, number = cv2.VideoCapture(str(video)), 0
    size = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    detector = cv2.FaceDetectorYN.create(str(yunet), "", size, 0.8)
    with open(truth, "w", encoding="utf-8") as lines:
        while (read := capture.read())[0]:
            if number % LABEL_EVERY == 0:
                found = detector.detect(read[1])[1]
                boxes = [] if found is None else found[:, :4].tolist()
                faces = [{"cx": x + w / 2, "cy": y + h / 2, "size": (w + h) / 2} for x, y, w, h in boxes]
                lines.write(json.dumps({"frame": number, "faces": faces}) + "\n")
            number += 1


def timed(command: list[str | Path]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time with every child."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if ended.returncode:
        raise SystemExit(f"{command[0]} failed: {ended.stderr[-500:]}")
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(name: str, video: Path, truth: Path, flags: argparse.Namespace, work: Path) -> None:
    ours, theirs = work / "ours.mp4", work / "theirs.mp4"
    if flags.frames:
        # A lossless cut, to try the benchmark out.
        whole, video = video, work / "start.mp4"
        options = f"-frames:v {flags.frames} -shortest -preset ultrafast -qp 0".split()
        timed(["ffmpeg", "-y", "-i", whole, *options, video])
    encoder = json.dumps(ENCODER)
    commands: dict[str, tuple[Path, list[str | Path]]] = {
        "faceswarm": (ours, [flags.faceswarm, "redact", video, "--overwrite"]),
        "deface": (
            theirs,
            [flags.deface, video, "--keep-audio", "--backend", "onnxrt", "--ffmpeg-config", encoder],
        ),
    }
    fastest = None
    for tool, (output, command) in commands.items():
        seconds, processor = timed([*command, "--output", output])
        fastest = fastest or seconds
        score = leaks(str(truth), str(video), str(output))
        leaked = f"{score['leaked']} of {score['faces']:,} ({score['leaked'] / max(score['faces'], 1):.1%})"
        times = f"{seconds:.1f} s | {processor:.1f} s | {seconds / fastest:.1f}×"
        print(f"| `{name}` | {tool} | {leaked} | {score['changed']:.2f} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of test data")
    parser.add_argument("--deface", type=Path, required=True)
    parser.add_argument("--faceswarm", type=Path, default=Path("target/release/faceswarm"))
    parser.add_argument("--edited", type=Path, default=Path("target/edited"), help="made if it is missing")
    parser.add_argument("--frames", type=int, help="use only the first frames of each video")
    flags = parser.parse_args()
    if not (flags.edited / "truth.jsonl").exists():
        pan(flags.data / "test/crowds", flags.edited)
    print(
        "| Video | Tool | Faces leaked | Changed | Time | Processor time | Time over ours |\n"
        + "|---" * 7
        + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        work, webcam = Path(folder), flags.data / "video/three-people.avi"
        race("edited", flags.edited / "clip.mp4", flags.edited / "truth.jsonl", flags, work)
        label(webcam, flags.data / "peers/yunet_n.onnx", work / "truth.jsonl")
        race(webcam.name, webcam, work / "truth.jsonl", flags, work)


if __name__ == "__main__":
    main()
