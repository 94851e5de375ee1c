"""`python -m identity train ...` makes the identity network; `python -m identity race ...` times it."""

import argparse
from pathlib import Path

import accelerator
import schedule

from .faces import prepare, split
from .package import write_model
from .race import race
from .teacher import Teacher
from .train import Trainer, build

STEPS = 10_700


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m identity")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, train, and quantise")
    schedule.add_arguments(training, STEPS, None, Path(__file__).parents[2] / "identity.safetensors")
    racing = commands.add_parser("race", help="time the built-in network beside its teacher")
    racing.add_argument("teachers", type=Path, help="the folder that holds the teacher")
    args = parser.parse_args()
    if args.command == "race":
        race(args.teachers)
        return
    parts = {source: split(pack) for source, pack in prepare(args.data, args.work).items()}
    trained, held_out = ({source: both[side] for source, both in parts.items()} for side in (0, 1))
    accelerator.take_over()
    network = build()
    schedule.load_weights({"identity": network}, args.work, args.start_from)
    trainer = Trainer(trained, Teacher(args.data / "teachers"), network)
    schedule.train(trainer, args.work, args.steps)
    write_model(network.eval(), trained, held_out, args.output)


if __name__ == "__main__":
    main()
