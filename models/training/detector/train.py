"""Train the networks together, each on what the ones before it pass on."""

import math
import time
from pathlib import Path
from typing import Any

import torch
from muon import Muon
from torch import Tensor
from torch.nn import functional

from . import examples, lessons, networks, program, restart
from .atlas import Atlas
from .examples import Positives
from .geometry import follow, shake
from .lessons import Replay

MINE_EVERY = 12
SEARCH_EVERY, SEARCHED_PICTURES = 1500, 2500
PEAK_RATE = 4e-3
#: Where in the schedule training joins when it starts from a model.
RESTART_AT = 0.68
REPORT_SECONDS = 30


class Trainer:
    def __init__(self, atlas: Atlas, batch: int) -> None:
        """`batch` is the judge's fresh patches in a step; the smaller networks take more."""
        self.atlas, self.batch = atlas, batch
        self.nets = {name: net.to(atlas.device) for name, net in networks.build().items()}
        for net in self.nets.values():
            for weight in net.parameters():
                if weight.ndim == 4:
                    weight.data = weight.data.to(memory_format=torch.channels_last)
        parameters = [parameter for net in self.nets.values() for parameter in net.parameters()]
        hidden = [weight for weight in parameters if weight.ndim > 1 and len(weight) > networks.OUTPUTS]
        self.muon = Muon(list(hidden), decay=0.05)
        rest = [parameter for parameter in parameters if not any(parameter is weight for weight in hidden)]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
        self.replays = {"glance": Replay(4), "scout": Replay(5), "sieve": Replay(2), "judge": Replay(1)}
        self.miner = examples.Miner(atlas, self.nets, seeds=64 * batch)
        self.spread = torch.tensor([0.075, 0.075, 0.1, 0.2], device=atlas.device)
        self.reach = torch.tensor([0.1, 0.1, 0.22, 0.27], device=atlas.device)
        self.losses = {name: torch.zeros(2, device=atlas.device) for name in self.nets}

    def step(self, rate: float) -> None:
        atlas, miner, n = self.atlas, self.miner, self.batch
        seeds = examples.seeds_near_faces(atlas, 2 * n)
        glanced = self._learn("glance", seeds, examples.random_places(atlas, 2 * n))

        tracked = examples.poses_near_faces(atlas, n // 4, 1.4 * self.spread)
        positives = glanced.first(7 * n // 4) + tracked
        scouted = self._learn("scout", positives, miner.past_glance.draw(2 * n))

        positives = scouted.first(7 * n // 8) + examples.poses_near_faces(atlas, n // 8, self.spread)
        negatives = torch.cat([miner.past_scout.draw(3 * n // 4), self._shaken(miner.hard.draw(n // 4), 0.7)])
        sieved = self._learn("sieve", positives, negatives)

        positives = sieved.first(n // 8) + examples.poses_around_faces(atlas, 11 * n // 32, self.reach)
        positives += examples.wrong_way_up(atlas, n // 32, self.spread)
        shares = ((miner.past_sieve, 3), (miner.past_judge, 5), (miner.hard, 6), (miner.hardest, 2))
        negatives = torch.cat([pool.draw(share * n // 32) for pool, share in shares])
        self._learn("judge", positives, self._shaken(negatives, 0.35))

        self.adam.param_groups[0]["lr"] = 0.5 * rate
        self.adam.step()
        self.adam.zero_grad()
        self.muon.step(rate)

    def search_for_false_alarms(self, faceswarm: Path | None) -> None:
        """Until the networks are fit to search with, what passed the sieve stands in for false alarms."""
        if faceswarm is None:
            for pool in (self.miner.hard, self.miner.hardest):
                pool.add(self.miner.past_sieve.draw(2))
            return
        places, scores = program.false_alarms(faceswarm, self.nets, self.atlas, SEARCHED_PICTURES)
        self.miner.hard.add(places[: len(self.miner.hard.places)])
        self.miner.hardest.add(places[scores > 0.55][: len(self.miner.hardest.places)])
        print(f"{len(places)} false alarms, {int((scores > 0.55).sum())} of them sure", flush=True)

    def state(self) -> dict[str, Any]:
        return {
            "nets": {name: net.state_dict() for name, net in self.nets.items()},
            "adam": self.adam.state_dict(),
            "muon": self.muon.momenta,
            "false_alarms": [vars(self.miner.hard), vars(self.miner.hardest)],
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, net in self.nets.items():
            net.load_state_dict(state["nets"][name])
        self.adam.load_state_dict(state["adam"])
        self.muon.momenta = state["muon"]
        for pool, saved in zip((self.miner.hard, self.miner.hardest), state["false_alarms"], strict=True):
            vars(pool).update(saved)

    def start_from(self, model: Path, faceswarm: Path) -> None:
        restart.load(self.nets, model)
        self.miner.mine()
        for _ in range(3):
            self.search_for_false_alarms(faceswarm)
        self.miner.weigh_faces()
        restart.fit_norms(self.nets, lambda: self.step(0))

    def _shaken(self, places: Tensor, share: float) -> Tensor:
        return torch.cat([places[:, :1], shake(places[:, 1:], share * self.spread)], 1)

    def _learn(self, name: str, positives: Positives, negatives: Tensor) -> Positives:
        """Adds one batch's gradient, and returns the positives moved along their hints."""
        batch = self.replays[name].batch(lessons.prepare(self.atlas, name, positives, negatives))
        logits, geometry = networks.run(self.nets[name], batch.inputs)
        sorting = functional.binary_cross_entropy_with_logits(logits, batch.is_face, batch.counts)
        judging = name == "judge"
        error = functional.smooth_l1_loss(
            geometry, batch.geometry, reduction="none", beta=0.01 if judging else 0.05
        )
        placing = error[:, :3].sum(1) + (0.7 if judging else 0.4) * error[:, 3:5].sum(1)
        if judging:
            placing = 2.0 * batch.trust * (placing + 0.4 * error[:, 5:].sum(1))
        placing = 2 * (placing * batch.is_face).mean()
        torch.autograd.backward(sorting + placing)
        self.losses[name].lerp_(torch.stack([sorting, placing]).detach(), 0.03)
        moved = follow(positives.poses, geometry.detach()[: len(positives.poses)])
        return positives.moved(shake(moved, 0.15 * self.spread))


def learning_rate(progress: float) -> float:
    return PEAK_RATE * min(progress / 0.01 + 0.01, 1.0, 1.002 - math.sqrt(max(0.0, progress - 0.4) / 0.6))


def train(work: Path, faceswarm: Path, steps: int, batch: int, minutes: float, start: Path | None) -> None:
    """Train from nothing or from the model `start`, or resume `work/checkpoint.pt`.

    The schedule is shortened to end within `minutes`.
    """
    started, checkpoint = time.monotonic(), work / "checkpoint.pt"
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high" if device.type == "cuda" else "highest")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    trainer = Trainer(Atlas(work, device), batch)
    step, progress = 0, 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        trainer.restore(state)
        step, progress = state["step"], state["progress"]
        torch.manual_seed(step)
    elif start is not None:
        trainer.start_from(start, faceswarm)
        step, progress = SEARCH_EVERY, RESTART_AT
    trainer.miner.mine()
    first, resumed_at, reported = step, progress, time.monotonic()
    while progress < 1:
        if step % MINE_EVERY == 0:
            trainer.miner.mine()
        if step < SEARCH_EVERY or step % SEARCH_EVERY == 0:
            trainer.search_for_false_alarms(faceswarm if step >= SEARCH_EVERY else None)
        if step >= SEARCH_EVERY and (step == first or step % (3 * SEARCH_EVERY) == 0):
            trainer.miner.weigh_faces()
        trainer.step(learning_rate(progress))
        step, now = step + 1, time.monotonic()
        by_clock = (1 - resumed_at) * (now - started) / 60 / minutes
        progress = resumed_at + max((step - first) / steps, by_clock)
        if now - reported > REPORT_SECONDS or progress >= 1:
            reported = now
            losses = {
                name: [round(value, 3) for value in row.tolist()] for name, row in trainer.losses.items()
            }
            print(f"step {step} ({progress:.0%}), sorting and placing losses: {losses}", flush=True)
            torch.save(
                {**trainer.state(), "step": step, "progress": progress}, checkpoint.with_suffix(".new")
            )
            checkpoint.with_suffix(".new").replace(checkpoint)
