"""Makes the default model: `python -m detector train`, then `package`. `breakdown` measures it."""

import argparse
from functools import partial
from pathlib import Path

import schedule

from . import networks, package
from .atlas import Atlas
from .breakdown import print_breakdown
from .calibrate import calibrate
from .covers import print_choice
from .prepare import prepare
from .train import Trainer

HOURS = 8.45
MODELS = Path(__file__).parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m detector")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, and train")
    schedule.add_arguments(training, HOURS, MODELS / "training/detector.safetensors")
    packaging = commands.add_parser("package", help="quantise the weights in WORK, and choose the thresholds")
    schedule.add_folders(packaging)
    packaging.add_argument("--model", type=Path, default=MODELS / "default.safetensors")
    breakdown = commands.add_parser("breakdown", help="print the model card's tables")
    breakdown.add_argument("test", type=Path, help="the folder that holds the test sets")
    breakdown.add_argument("turned", type=Path)
    covers = commands.add_parser("covers", help="choose the score from which `redact` hides a face")
    covers.add_argument("work", type=Path)
    for command in packaging, breakdown, covers:
        command.add_argument("--program", type=Path, default=MODELS.parent / "target/release/faceswarm")
    args = parser.parse_args()
    if args.command != "train" and not args.program.exists():
        parser.error(f"{args.program} is missing; run `cargo build --release`")
    if args.command == "breakdown":
        print_breakdown(args.program, args.test, args.turned)
        return
    if args.command == "covers":
        print_choice(args.program, args.work / "validation")
        return
    prepare(args.data, args.work)
    nets = networks.build()
    if args.command == "train":
        spent = schedule.load_start(nets, args.work, args.start_from)
        schedule.train(Trainer(Atlas(args.work), nets), args.work, spent, args.hours)
        return
    schedule.load_weights(nets, args.work / schedule.WEIGHTS)
    tensors, metadata = package.quantised(Trainer(Atlas(args.work), nets))
    package.write_reference(tensors, args.model.with_suffix(".reference.json"))
    write = partial(package.write_model, args.model, tensors, metadata)
    calibrate(args.program, args.model, write, args.work / "validation")


if __name__ == "__main__":
    main()
