"""Makes the identity network: `python -m identity train`, then `package`. `race` times it."""

import argparse
from pathlib import Path

import schedule

from .faces import prepare
from .network import build
from .package import NAME, calibrate, write_weights
from .race import race
from .teacher import Teacher
from .train import Trainer

HOURS = 4
MODELS = Path(__file__).parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m identity")
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train", help="label and pack the data, and train")
    schedule.add_arguments(training, HOURS, MODELS / "training/identity.safetensors")
    for command, job in (
        ("package", "quantise the weights in WORK, and calibrate"),
        ("calibrate", "choose a model's cohort and thresholds again"),
    ):
        finishing = commands.add_parser(command, help=job)
        schedule.add_folders(finishing)
        finishing.add_argument("--model", type=Path, default=MODELS / "identity.safetensors")
    racing = commands.add_parser("race", help="time the built-in network beside its teacher")
    racing.add_argument("teachers", type=Path, help="the folder that holds the teacher")
    args = parser.parse_args()
    if args.command == "race":
        race(args.teachers)
        return
    (trained, held_out), network = prepare(args.data, args.work), build()
    if args.command == "train":
        spent = schedule.load_start({NAME: network}, args.work, args.start_from)
        schedule.train(
            Trainer(trained, held_out, Teacher(args.data / "teachers"), network), args.work, spent, args.hours
        )
        return
    if args.command == "package":
        schedule.load_weights({NAME: network}, args.work / schedule.WEIGHTS)
        write_weights(network.eval(), trained, args.model)
    calibrate(args.model, trained, held_out)


if __name__ == "__main__":
    main()
