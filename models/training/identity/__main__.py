"""`python -m identity train ...` makes the identity network; `python -m identity race ...` times it."""

import argparse
from pathlib import Path

from .faces import prepare, split
from .package import write_model
from .race import race
from .train import train

STEPS = 6000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m identity")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, train, and quantise")
    training.add_argument("data", type=Path, help="the data sets, laid out as models/README.md says")
    training.add_argument("work", type=Path, help="for packed data and the checkpoint; a run resumes from it")
    training.add_argument("--steps", type=int, default=STEPS)
    training.add_argument("--output", type=Path, default=Path(__file__).parents[2] / "identity.safetensors")
    racing = commands.add_parser("race", help="time the built-in network beside its teacher")
    racing.add_argument("teachers", type=Path, help="the folder that holds the teacher")
    args = parser.parse_args()
    if args.command == "race":
        race(args.teachers)
        return
    parts = {source: split(pack) for source, pack in prepare(args.data, args.work).items()}
    trained, held_out = ({source: both[side] for source, both in parts.items()} for side in (0, 1))
    network = train(trained, args.work / "checkpoint.pt", args.steps)
    write_model(network, trained, held_out, args.output)


if __name__ == "__main__":
    main()
