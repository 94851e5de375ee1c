"""`python -m detector train ...` makes the default model; `python -m detector breakdown ...` measures it."""

import argparse
from pathlib import Path

import accelerator
import schedule

from . import networks
from .atlas import Atlas
from .breakdown import print_breakdown
from .package import write_model
from .prepare import prepare
from .train import Trainer

STEPS = 8400


def main() -> None:
    models = Path(__file__).parents[2]
    parser = argparse.ArgumentParser(prog="python -m detector")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, train, and quantise")
    schedule.add_arguments(
        training, STEPS, models / "training/detector-start.safetensors", models / "default.safetensors"
    )
    breakdown = commands.add_parser("breakdown", help="print the model card's tables")
    breakdown.add_argument("test", type=Path, help="the folder that holds the test sets")
    breakdown.add_argument("turned", type=Path)
    breakdown.add_argument("--program", type=Path, default=models.parent / "target/release/faceswarm")
    args = parser.parse_args()
    if args.command == "breakdown":
        if not args.program.exists():
            parser.error(f"{args.program} is missing; run `cargo build --release`")
        print_breakdown(args.program, args.test, args.turned)
        return
    prepare(args.data, args.work)
    accelerator.take_over()
    nets = networks.build()
    schedule.load_weights(nets, args.work, args.start_from)
    trainer = Trainer(Atlas(args.work), nets)
    schedule.train(trainer, args.work, args.steps)
    write_model(trainer, args.output)


if __name__ == "__main__":
    main()
