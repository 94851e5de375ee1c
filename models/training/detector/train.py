"""Train the networks together, each on the negatives that the ones before it pass on."""

import math
import time
from pathlib import Path
from typing import Any

import torch
from muon import Muon
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from . import networks
from .atlas import Atlas, draw
from .batches import Batch, Replay, joined, make_batch
from .examples import GROUPS, Group
from .mining import Miner

PEAK_RATES = {"proposal": 3e-3, "refiner": 3e-3, "verifier": 2e-3}
WARM_UP_STEPS = 100
MINE_EVERY, MINED_VIEWS = 4, 24
SAVE_EVERY = 250
#: A negative above this logit is left out, since most such are unlabelled faces.
DOUBTED_LOGIT = 1.5

OptimiserState = tuple[dict[str, Any], list[Tensor]]


class Optimiser:
    """Muon for the hidden layers, and Adam for the rest."""

    def __init__(self, network: nn.Sequential) -> None:
        hidden = [weight for weight in network[:-1].parameters() if weight.ndim > 1]
        rest = [weight for weight in network.parameters() if not any(weight is other for other in hidden)]
        self.muon = Muon(list(hidden), decay=0.05)
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.005, foreach=True)

    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = 0.5 * rate
        self.adam.step()
        self.adam.zero_grad()
        self.muon.step(rate)

    def state(self) -> OptimiserState:
        return self.adam.state_dict(), self.muon.momenta

    def restore(self, state: OptimiserState) -> None:
        self.adam.load_state_dict(state[0])
        torch._foreach_copy_(self.muon.momenta, state[1])


def losses(name: str, batch: Batch, logits: Tensor, geometry: Tensor) -> Tensor:
    """Of classifying, of placing, and of the head's direction."""
    classifying = functional.binary_cross_entropy_with_logits(logits, batch.is_face, batch.counts)
    wanted, is_verifier = batch.geometry[:, : geometry.shape[1]], name == "verifier"
    error = functional.smooth_l1_loss(geometry, wanted, reduction="none", beta=0.01 if is_verifier else 0.05)
    placing = error[:, :3].sum(1) + (0.7 if is_verifier else 0.4) * error[:, 3:5].sum(1)
    # A squared error makes the turn shorter where the roll is in doubt, which the search relies on.
    placing = placing + 0.5 * batch.is_clear * (geometry[:, 3:5] - wanted[:, 3:5]).square().sum(1)
    if is_verifier:
        placing = 2 * batch.trust * (placing + 0.4 * error[:, 5:15].sum(1))
    direction = 0.6 * error[:, 15:].sum(1) * (batch.trust / 0.35).clamp(max=1)
    return torch.stack(
        [classifying, 2 * (placing * batch.is_face).mean(), 2 * (direction * batch.is_face).mean()]
    )


class Trainer:
    def __init__(self, atlas: Atlas, device: torch.device) -> None:
        self.atlas = atlas
        self.nets = {name: net.to(device) for name, net in networks.build().items()}
        self.optimisers = {name: Optimiser(net) for name, net in self.nets.items()}
        self.replays = {"proposal": Replay(), "refiner": Replay()}
        self.miner = Miner(atlas, self.nets)
        #: How often the refiner has lately missed each face. Hard faces are shown more.
        self.difficulty = torch.full_like(atlas.face_weights, 0.15)
        self.losses = {name: torch.zeros(3) for name in self.nets}

    def batch(self, name: str, group: Group) -> tuple[Tensor, Batch]:
        favour = (
            (0.25 - self.difficulty).clamp(min=0.01)
            if group.clear
            else 0.15 + self.difficulty.clamp(max=0.45)
        )
        faces = draw(self.atlas.face_weights * favour, group.faces)
        return faces, make_batch(self.atlas, name, group, faces, self.miner.negatives(name, group.faces))

    def typical_inputs(self, name: str, batches: int) -> Tensor:
        return torch.cat([self.batch(name, group)[1].inputs for group in GROUPS[name] * batches])

    def step(self, number: int, rate_share: float) -> None:
        if number % MINE_EVERY == 0:
            self.miner.mine(MINED_VIEWS)
        for name, net in self.nets.items():
            (faces, batch), *others = (self.batch(name, group) for group in GROUPS[name])
            batch = joined(batch, *(other for _, other in others))
            if name in self.replays:
                batch = self.replays[name].extend(batch)
            elif number % 2:
                batch = batch.mirrored()
            logits, geometry = networks.run(net, batch.inputs)
            if name != "proposal":
                is_doubted = (
                    (logits.detach() > DOUBTED_LOGIT) & (batch.is_face == 0) & (batch.geometry[:, 3] > 0.2)
                )
                batch = batch._replace(counts=batch.counts * ~is_doubted)
            parts = losses(name, batch, logits, geometry)
            torch.autograd.backward(parts.sum())
            self.optimisers[name].step(rate_share * PEAK_RATES[name])
            self.losses[name].lerp_(parts.detach(), 0.02)
            if name == "refiner":
                missed = (-logits.detach()[: len(faces)]).sigmoid()
                self.difficulty[faces] = torch.lerp(self.difficulty[faces], missed, 0.2)

    def start_from(self, weights: Path | None) -> None:
        """From what `save_weights` wrote, or from nothing."""
        if weights:
            networks.load_widened(nn.ModuleDict(self.nets), load_file(weights))
        self.miner.mine(20 * MINED_VIEWS)

    def save_weights(self, path: Path) -> None:
        """In half precision, which is enough to train on from."""
        tensors = nn.ModuleDict(self.nets).state_dict()
        save_file(
            {
                key: (value.half() if value.ndim == 4 else value).contiguous()
                for key, value in tensors.items()
            },
            path,
        )

    def state(self) -> dict[str, Any]:
        return {
            "nets": {name: net.state_dict() for name, net in self.nets.items()},
            "optimisers": [each.state() for each in self.optimisers.values()],
            "pools": {name: vars(pool) for name, pool in self.miner.pools.items()},
            "difficulty": self.difficulty,
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, net in self.nets.items():
            net.load_state_dict(state["nets"][name])
        for optimiser, stored in zip(self.optimisers.values(), state["optimisers"], strict=True):
            optimiser.restore(stored)
        for name, pool in self.miner.pools.items():
            vars(pool).update(state["pools"][name])
        self.difficulty = state["difficulty"]


def rate_share(step: int, steps: int) -> float:
    """Level for the first half, so that a run can be lengthened until then."""
    return min((step + 1) / WARM_UP_STEPS, 1.0, 1.002 - math.sqrt(max(0.0, 2 * step / steps - 1)))


def train(atlas: Atlas, checkpoint: Path, start: Path | None, steps: int) -> Trainer:
    """Trains up to `steps`, going on from `checkpoint` if there is one."""
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    trainer = Trainer(atlas, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    first, started = 0, time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        trainer.restore(state)
        first = state["step"]
    else:
        trainer.start_from(start)
    for step in range(first, steps):
        if step % SAVE_EVERY == 0:
            # So that a run that resumes does not draw the first batches again.
            torch.manual_seed(step)
        trainer.step(step, rate_share(step, steps))
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            report = {name: [round(loss, 3) for loss in row.tolist()] for name, row in trainer.losses.items()}
            print(f"step {step + 1}, {time.monotonic() - started:.0f} s, losses {report}", flush=True)
            torch.save({**trainer.state(), "step": step + 1}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
    return trainer
