"""The training loop of the detector and of the identity network: its arguments, rates and checkpoints.

A run is measured in core-hours, and may be spread over many starts and machines.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Protocol

import compiled
import torch
from chains import DEVICE
from learner import Learner
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

WARM_UP_STEPS = 100
SAVE_HOURS, VALIDATE_HOURS = 1 / 30, 1 / 4
CHECKPOINT, WEIGHTS, PROGRESS = "checkpoint.pt", "weights.safetensors", "progress.jsonl"


class Trainer(Protocol):
    learners: dict[str, Learner]

    def step(self, rate_share: float) -> None: ...

    def validate(self) -> dict[str, float]:
        """Figures of the averaged networks on held-out data."""

    def memory(self) -> list[Tensor]:
        """What a run needs to resume, besides its learners."""


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the data sets, laid out as models/README.md says")
    parser.add_argument("work", type=Path, help="for packed data and the checkpoint; a run resumes from it")


def add_arguments(parser: argparse.ArgumentParser, hours: float, start: Path) -> None:
    add_folders(parser)
    parser.add_argument(
        "--hours", type=float, default=hours, help="core-hours in all, with those already spent"
    )
    starts = parser.add_mutually_exclusive_group()
    starts.add_argument("--start-from", type=Path, default=start, help=f"the {WEIGHTS} of an earlier run")
    starts.add_argument("--from-nothing", dest="start_from", action="store_const", const=None)


def load_weights(networks: dict[str, nn.Module], path: Path) -> float:
    """Returns the hours that they have been trained for."""
    nn.ModuleDict(networks).load_state_dict(load_file(path))
    with safe_open(path, "pt") as file:
        return float(file.metadata()["hours"])


def load_start(networks: dict[str, nn.Module], work: Path, start_from: Path | None) -> float:
    """The weights that an interrupted run in `work` had reached, or else those of `start_from`, if any."""
    path = work / WEIGHTS if (work / CHECKPOINT).exists() else start_from
    return load_weights(networks, path) if path else 0


def save(trainer: Trainer, hours: float, work: Path) -> None:
    """The weights are the averages, in half precision, which is enough to train on from."""
    state = nn.ModuleDict({name: learner.average for name, learner in trainer.learners.items()}).state_dict()
    tensors = {key: (value.half() if value.ndim == 4 else value).contiguous() for key, value in state.items()}
    save_file(tensors, work / "new", {"hours": f"{hours:.3f}"})
    (work / "new").replace(work / WEIGHTS)
    torch.save(([learner.state() for learner in trainer.learners.values()], trainer.memory()), work / "new")
    (work / "new").replace(work / CHECKPOINT)


def resume(trainer: Trainer, checkpoint: Path) -> None:
    learners, memory = torch.load(checkpoint, map_location=DEVICE)
    for learner, state in zip(trainer.learners.values(), learners, strict=True):
        learner.restore(state)
    for own, stored in zip(trainer.memory(), memory, strict=True):
        own.copy_(stored)


def train(trainer: Trainer, work: Path, spent: float, hours: float) -> None:
    """Trains on from the hours already `spent`, at a rate that falls evenly to nothing."""
    if (work / CHECKPOINT).exists():
        resume(trainer, work / CHECKPOINT)
    torch.set_flush_denormal(True)
    # So that a run that resumes does not draw the first batches again.
    torch.manual_seed(round(3600 * spent))
    compiled.seed(round(3600 * spent))
    learners = trainer.learners
    while spent < hours:
        steps, before, started = min(each.steps for each in learners.values()), spent, time.process_time()
        trainer.step(min((steps + 1) / WARM_UP_STEPS, 1 - spent / hours))
        spent += (time.process_time() - started) / 3600
        if spent // SAVE_HOURS > before // SAVE_HOURS or spent >= hours:
            save(trainer, spent, work)
            line = {"hours": spent} | {f"{name} loss": each.loss.item() for name, each in learners.items()}
            print(f"step {steps + 1}:", _rounded(line), flush=True)
        if spent // VALIDATE_HOURS > before // VALIDATE_HOURS or spent >= hours:
            with (work / PROGRESS).open("a") as progress:
                print(json.dumps(_rounded({"hours": spent} | trainer.validate())), file=progress)


def _rounded(figures: dict[str, float]) -> dict[str, float]:
    return {key: round(value, 4) for key, value in figures.items()}
