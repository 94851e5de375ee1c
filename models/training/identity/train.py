"""Teach a small network the teacher's vectors.

The loss is the squared error, so where a patch tells little the best answer is a short vector.
Its length then says whether the face can be known.
"""

import time
from pathlib import Path

import numpy as np
import torch
from detector import networks
from detector.atlas import draw
from detector.train import Optimiser, rate_share
from torch import Tensor, nn
from torch.nn import functional

from . import patches
from .faces import Pack

DIMENSIONS = 128
#: The outputs are this many times too large, to use the integer range.
GAIN = 16
BATCH = 256
PEAK_RATE = 4e-3
#: The share of faces that are blended with another, which stands in for people that the data lacks.
BLENDED = 0.25
SOURCE_WEIGHTS = {"wider": 1.0, "celeba": 1.0, "mtfl": 0.8, "utkface": 0.6}
SAVE_EVERY = 250


def build() -> nn.Sequential:
    return networks.chain(
        DIMENSIONS,
        (48, 4, 2),
        (48, 3, 1, 1),
        (96, 3, 2, 1),
        (96, 3, 1, 1),
        (160, 3, 2, 1),
        (160, 3, 1, 1),
        (256, 4, 1),
    )


def vectors(network: nn.Sequential, inputs: Tensor) -> Tensor:
    return networks.forward(network, inputs) / GAIN


def targets(packs: dict[str, Pack]) -> Tensor:
    """The teacher's vectors along their main directions, at unit length.

    Where a set names its people, each vector is drawn towards its person's mean, which drops some of the
    picture's accidents.
    """
    parts = {source: functional.normalize(torch.from_numpy(pack.vectors)) for source, pack in packs.items()}
    people = torch.from_numpy(np.unique(packs["celeba"].names, return_inverse=True)[1])
    sums = torch.zeros_like(parts["celeba"]).index_add_(0, people, parts["celeba"])
    parts["celeba"] += functional.normalize(sums[people])
    teacher = functional.normalize(torch.cat([*parts.values()]))
    _, directions = torch.linalg.eigh(teacher.T @ teacher)
    return functional.normalize(teacher @ directions[:, -DIMENSIONS:])


def blended(inputs: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    share = 0.5 * torch.rand(len(inputs)) * (torch.rand(len(inputs)) < BLENDED)
    # Blending loses contrast, which standardising would have given back.
    gain = (1 + 0.7 * share * (1 - share)).view(-1, 1, 1, 1)
    inputs = torch.lerp(inputs, inputs.roll(1, 0), share.view(-1, 1, 1, 1)) * gain
    return inputs, torch.lerp(wanted, wanted.roll(1, 0), share[:, None])


def train(packs: dict[str, Pack], checkpoint: Path, steps: int) -> nn.Sequential:
    """Trains up to `steps`, going on from `checkpoint` if there is one."""
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    crops = [crop for pack in packs.values() for crop in pack.crops]
    wanted = targets(packs)
    weights = torch.cat([torch.full((len(pack.crops),), SOURCE_WEIGHTS[key]) for key, pack in packs.items()])
    network = build().to("cuda" if torch.cuda.is_available() else "cpu")
    optimiser, first, started, loss = Optimiser(network), 0, time.monotonic(), 1.0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(state["network"])
        optimiser.restore(state["optimiser"])
        first = state["step"]
    for step in range(first, steps):
        if step % SAVE_EVERY == 0:
            torch.manual_seed(step)
        faces = draw(weights, BATCH)
        inputs, answers = blended(patches.varied([crops[face] for face in faces.tolist()]), wanted[faces])
        error = (vectors(network, inputs) - answers).square().sum(1).mean()
        torch.autograd.backward(error)
        optimiser.step(PEAK_RATE * rate_share(step, steps))
        loss += 0.02 * (error.item() - loss)
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            print(f"step {step + 1}, {time.monotonic() - started:.0f} s, loss {loss:.3f}", flush=True)
            state = {"network": network.state_dict(), "optimiser": optimiser.state(), "step": step + 1}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
    return network.eval()
