"""Train the networks together, each on the negatives that the ones before it pass on."""

import torch
from learner import Learner
from torch import Tensor, nn
from torch.nn import functional

from . import networks
from .atlas import Atlas, draw
from .batches import Batch, joined, make_batch
from .examples import GROUPS
from .mining import Miner
from .networks import STAGES

#: For networks that have been trained before. New ones take twice as much.
PEAK_RATES = {"proposal": 1.5e-3, "refiner": 1e-3, "verifier": 8e-4}
#: A negative above this logit may be an unlabelled face, and counts for this much.
DOUBTED_LOGIT, DOUBTED_WEIGHT = 1.5, 0.2


def loss_of(name: str, batch: Batch, logits: Tensor, geometry: Tensor) -> Tensor:
    """Of classifying, of placing, and of the head's direction."""
    counts, is_exact = batch.counts, STAGES[name].is_exact
    if name != "proposal":
        is_doubted = (logits.detach() > DOUBTED_LOGIT) & (batch.is_face == 0) & (batch.geometry[:, 3] > 0.2)
        counts = torch.where(is_doubted, DOUBTED_WEIGHT * counts, counts)
    classifying = functional.binary_cross_entropy_with_logits(logits, batch.is_face, counts)
    wanted = batch.geometry[:, : geometry.shape[1]]
    error = functional.smooth_l1_loss(geometry, wanted, reduction="none", beta=0.01 if is_exact else 0.05)
    placing = error[:, :3].sum(1) + (0.7 if is_exact else 0.4) * error[:, 3:5].sum(1)
    # A squared error makes the turn shorter where the roll is in doubt, which the search relies on.
    placing = placing + 0.5 * batch.is_clear * (geometry[:, 3:5] - wanted[:, 3:5]).square().sum(1)
    if is_exact:
        placing = 2 * batch.trust * (placing + 0.4 * error[:, 5:15].sum(1))
    direction = 0.6 * error[:, 15:].sum(1) * (batch.trust / 0.35).clamp(max=1)
    return classifying + 2 * ((placing + direction) * batch.is_face).mean()


class Trainer:
    def __init__(self, atlas: Atlas, nets: dict[str, nn.Sequential]) -> None:
        self.atlas, self.nets = atlas, nets
        self.learners = {name: Learner(net, PEAK_RATES[name]) for name, net in self.nets.items()}
        self.miner = Miner(atlas, self.nets)
        #: How often the refiner has lately missed each face. Hard faces are shown more.
        self.difficulty = torch.full_like(atlas.face_weights, 0.15)

    def batch(self, name: str) -> Batch:
        """Its hard faces come first."""
        hard, clear = 0.15 + self.difficulty.clamp(max=0.45), (0.25 - self.difficulty).clamp(min=0.01)
        parts = []
        for group in GROUPS[name]:
            faces = draw(self.atlas.face_weights * (clear if group.clear else hard), group.faces)
            parts.append(make_batch(self.atlas, name, group, faces, self.miner.negatives(name, group.faces)))
        return joined(*parts).partly_mirrored()

    def step(self, rate_share: float) -> None:
        self.miner.add(self.miner.mine())
        for name in STAGES:
            self._learn(name, self.batch(name), rate_share)

    def _learn(self, name: str, batch: Batch, rate_share: float) -> None:
        logits, geometry = networks.run(self.nets[name], batch.inputs)
        self.learners[name].learn(loss_of(name, batch, logits, geometry), rate_share)
        if name == "refiner":
            count = GROUPS[name][0].faces
            faces, missed = batch.faces[:count], (-logits.detach()[:count]).sigmoid()
            self.difficulty.index_copy_(0, faces, torch.lerp(self.difficulty[faces], missed, 0.1))

    def memory(self) -> list[Tensor]:
        return [
            self.difficulty,
            *(part for pool in self.miner.pools.values() for part in (pool.rows, pool.added)),
        ]
