"""`python -m detector train ...` makes the default model; `python -m detector breakdown ...` measures it."""

import argparse
from pathlib import Path

from .atlas import Atlas
from .breakdown import print_breakdown
from .package import write_model
from .prepare import prepare
from .train import train

STEPS = 8000


def main() -> None:
    models = Path(__file__).parents[2]
    parser = argparse.ArgumentParser(prog="python -m detector")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, train, and quantise")
    training.add_argument("data", type=Path, help="the data sets, laid out as models/README.md says")
    training.add_argument("work", type=Path, help="for packed data and the checkpoint; a run resumes from it")
    training.add_argument("--steps", type=int, default=STEPS)
    start = training.add_mutually_exclusive_group()
    start.add_argument("--start-from", type=Path, default=models / "training/start.safetensors")
    start.add_argument("--from-nothing", dest="start_from", action="store_const", const=None)
    training.add_argument("--output", type=Path, default=models / "default.safetensors")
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
    trainer = train(Atlas(args.work), args.work / "checkpoint.pt", args.start_from, args.steps)
    write_model(trainer, args.output)
    trainer.save_weights(args.work / "colour-networks.safetensors")


if __name__ == "__main__":
    main()
