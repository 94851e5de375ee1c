"""Times faceswarm beside its peers, and writes the tables of docs/peers.md and the plot docs/peers.svg."""

import argparse
import os
import re
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import cv2
import lineup
import plot
import scenes
from race import ROUNDS, Faceswarm, detect_folder, follow_in_turn, race
from scenes import VGA, Scene
from score import read
from tables import Results, markdown

ROOT = Path(__file__).resolve().parents[2]
GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end of generated -->)", re.DOTALL)


def webcam_clip(data: Path, models: Path, count: int) -> Scene:
    """The clip has no labels, so the surest face of the larger YuNet, at half size, stands in for them."""
    pictures = scenes.video_frames(data / "video/one-person.mp4", count)
    labeller = lineup.yunet(models, "n", 0.5, 0.6).peer
    labels = ([asdict(box) for box in labeller.find(picture)[0][:1]] for picture in pictures)
    return Scene(pictures, [{"frame": number, "faces": faces} for number, faces in enumerate(labels)], [])


def measure(faceswarm: Faceswarm, data: Path, turned_set: Path, models: Path, quick: bool) -> Results:
    thinning = 10 if quick else 1
    print("tracking", file=sys.stderr)
    tracking = race(faceswarm, webcam_clip(data, models, 900 // thinning), [[]], lineup.for_tracking(models))

    print("turned", file=sys.stderr)
    efforts = [[], ["--effort", "0.5"], ["--effort", "0.75"], ["--effort", "2"]]
    sample = scenes.stills(turned_set, thinning)
    turned = race(
        faceswarm, sample, [["--min-face", "56", *each] for each in efforts], lineup.for_turned(models)
    )

    print("wild", file=sys.stderr)
    wild = race(faceswarm, scenes.stills(data / "test/wild", thinning), efforts, lineup.for_wild(models))

    print("frame size, faces and threads", file=sys.stderr)
    staged = {
        f"{heads} at {size[0]}×{size[1]}": scenes.drifting_heads(data, size, heads, 60 if quick else 300)
        for size, heads in [(VGA, 1), ((1920, 1080), 1), (VGA, 2), (VGA, 4)]
    }
    scaling = follow_in_turn(faceswarm, staged)
    truth = read(data / "test/wild/truth.jsonl")
    threads = detect_folder(faceswarm, data / "test/wild/images", truth, 1 if quick else ROUNDS)
    return Results(tracking, turned, wild, scaling, threads)


def conditions(cpu: str, load: float) -> str:
    packages = ("mediapipe", "ai-edge-litert", "onnxruntime", "opencv-contrib-python")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    return (
        f"Measured on {cpu} with {os.cpu_count()} cores, at a load average of {load:.1f} beforehand,\n"
        f"with {versions} and pico-detect 0.7.0."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds test/ and video/")
    parser.add_argument("--models", type=Path, help="the folder of YuNet's and pico's models [DATA/peers]")
    parser.add_argument("--faceswarm", type=Path, default=ROOT / "target/release/faceswarm")
    parser.add_argument("--turned", type=Path, default=ROOT / "target/turned", help="from turn.py")
    parser.add_argument("--work", type=Path, default=ROOT / "target/peers", help="for generated frames")
    parser.add_argument(
        "--quick", action="store_true", help="a tenth of the frames; writes to WORK, not docs/"
    )
    options = parser.parse_args()
    data, models = options.data, options.models or options.data / "peers"
    needed = [data / name for name in ("test/bioid", "test/empty", "test/wild", "video/one-person.mp4")]
    for path in [
        *needed,
        options.turned,
        *(models / name for name in ("yunet_n.onnx", "yunet_s.onnx", "pico-facefinder")),
    ]:
        if not path.exists():
            parser.error(f"{path} is missing; docs/peers.md lists what the data and model folders must hold")

    cv2.setNumThreads(1)
    options.work.mkdir(parents=True, exist_ok=True)
    load = os.getloadavg()[0]
    faceswarm = Faceswarm(options.faceswarm, options.work)
    results = measure(faceswarm, data, options.turned, models, options.quick)
    text = markdown(results, conditions(faceswarm.cpu(), load))
    print(text)
    folder = options.work if options.quick else ROOT / "docs"
    page = (ROOT / "docs/peers.md").read_text(encoding="utf-8")
    (folder / "peers.md").write_text(GENERATED.sub(lambda _: f"\n{text}\n\n", page), encoding="utf-8")
    panels = {"Faces at any roll (turned)": results.turned, "News photos (wild)": results.wild}
    plot.draw(panels, folder / "peers.svg")


if __name__ == "__main__":
    main()
