"""`python -m detector train ...` makes the default model; `python -m detector breakdown ...` measures it."""

import argparse
import math
from pathlib import Path

import torch

from . import measure, package
from .atlas import Atlas
from .prepare import prepare
from .quantise import quantise
from .reference import write_reference
from .train import train


def main() -> None:
    models = Path(__file__).parents[2]
    parser = argparse.ArgumentParser(prog="python -m detector")
    parser.add_argument("--program", type=Path, default=models.parent / "target/release/faceswarm")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="pack the data, train, calibrate and quantise")
    training.add_argument("data", type=Path, help="the data sets, laid out as models/README.md says")
    training.add_argument("work", type=Path, help="for packed data and the checkpoint; a run resumes from it")
    training.add_argument("--yunet", type=Path, required=True, help="YuNet-n as ONNX, to label landmarks")
    training.add_argument("--steps", type=int, default=30_000)
    training.add_argument("--batch", type=int, default=128, help="a multiple of 32; about 2048 suits a GPU")
    training.add_argument("--minutes", type=float, default=math.inf, help="shorten the schedule to fit")
    training.add_argument("--start-from", type=Path, help="a 16-bit model to train for the last third")
    training.add_argument("--output", type=Path, default=models / "default.safetensors")
    breakdown = commands.add_parser("breakdown", help="print the model card's recall tables")
    breakdown.add_argument("test", type=Path, help="the folder that holds the bioid and wild sets")
    breakdown.add_argument("turned", type=Path)
    args = parser.parse_args()
    if not args.program.exists():
        parser.error(f"{args.program} is missing; run `cargo build --release`")
    if args.command == "breakdown":
        measure.print_breakdown(args.program, args.test, args.turned)
        return
    prepare(args.data, args.yunet, args.work)
    train(args.work, args.program, args.steps, args.batch, args.minutes, args.start_from)
    nets = package.load(args.work / "checkpoint.pt")
    wide = args.work / "default-16-bit.safetensors"
    package.write_model(nets, measure.calibrate(args.program, nets, args.work / "validation"), wide)
    quantise(wide, Atlas(args.work, torch.device("cpu")), args.output)
    write_reference(args.output, args.output.with_suffix(".reference.json"))


if __name__ == "__main__":
    main()
