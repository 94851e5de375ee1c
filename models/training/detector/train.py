"""Train the three networks together, each on what the ones before it pass on."""

import math
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from . import examples, lessons, networks
from .atlas import Atlas
from .examples import Positives
from .geometry import follow, shake
from .lessons import Replay
from .muon import Muon

MINE_EVERY = 8
PEAK_RATE = 5e-3
REPORT_SECONDS = 30


class Trainer:
    def __init__(self, atlas: Atlas, batch: int) -> None:
        """`batch` is the judge's fresh patches in a step; the two small networks take six times as many."""
        self.atlas, self.batch = atlas, batch
        self.nets = {name: net.to(atlas.device) for name, net in networks.build().items()}
        self.nets["judge"].to(memory_format=torch.channels_last)
        parameters = [parameter for net in self.nets.values() for parameter in net.parameters()]
        hidden = [weight for weight in parameters if weight.ndim > 1 and len(weight) > networks.OUTPUTS]
        self.muon = Muon(list(hidden), decay=0.05)
        rest = [parameter for parameter in parameters if not any(parameter is weight for weight in hidden)]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
        self.replays = {"glance": Replay(5), "scout": Replay(4), "judge": Replay(1)}
        self.miner = examples.Miner(atlas, self.nets, seeds=96 * batch)
        self.spread = torch.tensor([0.075, 0.075, 0.1, 0.2], device=atlas.device)
        self.scouted = examples.poses_near_faces(atlas, batch, self.spread)
        self.losses = {name: torch.zeros(2, device=atlas.device) for name in self.nets}

    def step(self, rate: float) -> None:
        atlas, miner, n = self.atlas, self.miner, self.batch
        seeds = examples.seeds_near_faces(atlas, 3 * n)
        glanced = self._learn("glance", seeds, examples.random_places(atlas, 3 * n))

        tracked = examples.poses_near_faces(atlas, n // 4, 1.4 * self.spread)
        positives = glanced.first(2 * n) + self.scouted.first(3 * n // 4) + tracked
        negatives = torch.cat([miner.past_glance.draw(2 * n), miner.past_scout.draw(n)])
        self.scouted = self._learn("scout", positives, negatives)

        positives = self.scouted.first(n // 8) + examples.poses_near_faces(atlas, 3 * n // 8, self.spread)
        negatives = torch.cat([miner.judged.draw(n // 8), miner.hard.draw(n // 4), miner.hardest.draw(n // 8)])
        self._learn("judge", positives, torch.cat([negatives[:, :1], shake(negatives[:, 1:], 0.2 * self.spread)], 1))

        self.adam.param_groups[0]["lr"] = 0.5 * rate
        self.adam.step()
        self.adam.zero_grad()
        self.muon.step(rate)

    def _learn(self, name: str, positives: Positives, negatives: Tensor) -> Positives:
        """Adds one batch's gradient, and returns the positives moved along their hints."""
        batch = self.replays[name].batch(lessons.prepare(self.atlas, name, positives, negatives))
        logits, geometry = networks.run(self.nets[name], batch.inputs)
        sorting = functional.binary_cross_entropy_with_logits(logits, batch.is_face, batch.counts)
        judging = name == "judge"
        error = functional.smooth_l1_loss(geometry, batch.geometry, reduction="none", beta=0.01 if judging else 0.05)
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


def train(work: Path, steps: int, batch: int, minutes: float = math.inf, pause_after: float = math.inf) -> None:
    """Train, or resume `work/checkpoint.pt`.

    The schedule is shortened if it would not end within `minutes`. After `pause_after` minutes the
    run stops, to be resumed later.
    """
    started, checkpoint = time.monotonic(), work / "checkpoint.pt"
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    trainer = Trainer(Atlas(work, device), batch)
    step, progress = 0, 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        for name, net in trainer.nets.items():
            net.load_state_dict(state["nets"][name])
        trainer.adam.load_state_dict(state["adam"])
        trainer.muon.momenta = state["muon"]
        step, progress = state["step"], state["progress"]
        torch.manual_seed(step)
    trainer.miner.mine()
    first, resumed_at, reported = step, progress, time.monotonic()
    while progress < 1:
        if step % MINE_EVERY == 0:
            trainer.miner.mine()
        trainer.step(learning_rate(progress))
        step, now = step + 1, time.monotonic()
        elapsed = (now - started) / 60
        progress = max(resumed_at + (step - first) / steps, resumed_at + (1 - resumed_at) * elapsed / minutes)
        if now - reported > REPORT_SECONDS or progress >= 1 or elapsed > pause_after:
            reported = now
            losses = {name: [round(value, 3) for value in row.tolist()] for name, row in trainer.losses.items()}
            print(f"step {step} ({progress:.0%}), sorting and placing losses: {losses}", flush=True)
            nets = {name: net.state_dict() for name, net in trainer.nets.items()}
            state = {"nets": nets, "adam": trainer.adam.state_dict(), "muon": trainer.muon.momenta, "step": step, "progress": progress}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            if elapsed > pause_after:
                return
