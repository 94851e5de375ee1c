"""The training loop of the detector and of the identity network: its arguments, rates and checkpoints."""

import argparse
import math
import time
from pathlib import Path
from typing import Protocol

import torch
from accelerator import DEVICE
from learner import Learner
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

WARM_UP_STEPS = 100
SAVE_SECONDS = 120
CHECKPOINT, WEIGHTS = "checkpoint.pt", "weights.safetensors"


class Trainer(Protocol):
    learners: dict[str, Learner]

    def step(self, rate_share: float) -> None: ...

    def memory(self) -> list[Tensor]:
        """What a run needs to resume, besides its learners."""


def add_arguments(parser: argparse.ArgumentParser, steps: int, start: Path | None, output: Path) -> None:
    parser.add_argument("data", type=Path, help="the data sets, laid out as models/README.md says")
    parser.add_argument("work", type=Path, help="for packed data and the checkpoint; a run resumes from it")
    parser.add_argument("--steps", type=int, default=steps)
    starts = parser.add_mutually_exclusive_group()
    starts.add_argument("--start-from", type=Path, default=start, help=f"the {WEIGHTS} of an earlier run")
    starts.add_argument("--from-nothing", dest="start_from", action="store_const", const=None)
    parser.add_argument("--output", type=Path, default=output)


def rate_share(step: int, steps: int) -> float:
    """Level for the first half, so that a run can be lengthened until then."""
    return min((step + 1) / WARM_UP_STEPS, 1.0, 1.002 - math.sqrt(max(0.0, 2 * step / steps - 1)))


def load_weights(networks: dict[str, nn.Sequential], work: Path, start_from: Path | None) -> None:
    """Those that an interrupted run in `work` had reached, or else those of `start_from`, if any."""
    path = work / WEIGHTS if (work / CHECKPOINT).exists() else start_from
    if path:
        nn.ModuleDict(networks).load_state_dict(load_file(path))


def save_weights(trainer: Trainer, path: Path) -> None:
    """In half precision, which is enough to train on from."""
    networks = nn.ModuleDict({name: learner.network for name, learner in trainer.learners.items()})
    tensors = {
        key: value.half() if value.ndim == 4 else value for key, value in networks.state_dict().items()
    }
    save_file({key: value.contiguous() for key, value in tensors.items()}, path)


def save(trainer: Trainer, step: int, checkpoint: Path) -> None:
    learners = [learner.state() for learner in trainer.learners.values()]
    torch.save((learners, trainer.memory(), step), checkpoint.with_suffix(".new"))
    checkpoint.with_suffix(".new").replace(checkpoint)


def resume(trainer: Trainer, checkpoint: Path) -> int:
    """The steps that are done."""
    learners, memory, step = torch.load(checkpoint, map_location=DEVICE)
    for learner, state in zip(trainer.learners.values(), learners, strict=True):
        learner.restore(state)
    for own, stored in zip(trainer.memory(), memory, strict=True):
        own.copy_(stored)
    return int(step)


def train(trainer: Trainer, work: Path, steps: int) -> None:
    """Trains up to `steps`, going on from the checkpoint in `work` if there is one."""
    checkpoint = work / CHECKPOINT
    first = resume(trainer, checkpoint) if checkpoint.exists() else 0
    # So that a run that resumes does not draw the first batches again.
    torch.manual_seed(first)
    saved = time.monotonic()
    for step in range(first, steps):
        trainer.step(rate_share(step, steps))
        if time.monotonic() - saved > SAVE_SECONDS or step + 1 == steps:
            losses = {name: round(learner.loss.item(), 4) for name, learner in trainer.learners.items()}
            print(f"step {step + 1}, losses {losses}", flush=True)
            save_weights(trainer, work / WEIGHTS)
            save(trainer, step + 1, checkpoint)
            saved = time.monotonic()
