"""Train the networks together, each on the negatives that the ones before it pass on."""

import torch
from learner import Learner
from torch import Tensor, nn
from torch.nn import functional

from . import networks, validation
from .atlas import Atlas, draw
from .batches import Batch, joined, make_batch
from .cascade import Cascade
from .examples import GROUPS
from .mining import Miner
from .networks import STAGES, Outputs
from .sources import BY_YUNET

PEAK_RATES = {"proposal": 2e-3, "refiner": 1.6e-3, "verifier": 1.4e-3}
#: Steps' worth of negatives that a run starts with.
FIRST_STEPS = 30
GATE_WEIGHT = 0.5


def loss_of(name: str, batch: Batch, outputs: Outputs) -> Tensor:
    """Of classifying, of placing, and of the head's direction."""
    is_exact, geometry = STAGES[name].is_exact, outputs.geometry
    classifying = functional.binary_cross_entropy_with_logits(outputs.logits, batch.targets, batch.counts)
    if outputs.gate_logits is not None:
        # The gate's job is to foresee the head.
        foreseen = torch.lerp(batch.targets, outputs.logits.detach().sigmoid(), 0.7)
        classifying = classifying + GATE_WEIGHT * functional.binary_cross_entropy_with_logits(
            outputs.gate_logits, foreseen
        )
    wanted = batch.geometry[:, : geometry.shape[1]]
    error = functional.smooth_l1_loss(geometry, wanted, reduction="none", beta=0.01 if is_exact else 0.05)
    # A box gives the place and the size roughly, and nothing else.
    known = (batch.trust / BY_YUNET).clamp(max=1)
    placing, turning = error[:, :3].sum(1), error[:, 3:5].sum(1)
    if is_exact:
        marking = 0.7 * turning + 0.4 * error[:, 5:15].sum(1)
        # The teachers' landmarks are many and rough, so only people's can teach the last pixel.
        total = 2 * (
            batch.trust.clamp(min=0.1) * placing + (2.5 * batch.trust**2 + 0.03) * marking
        ) + 0.6 * known * error[:, 15:].sum(1)
    else:
        # A squared error makes the turn shorter where the roll is in doubt.
        turning = 0.4 * turning + 0.5 * batch.is_clear * (geometry[:, 3:5] - wanted[:, 3:5]).square().sum(1)
        total = (placing + turning) * (0.5 + 0.5 * known)
    return classifying + 1.5 * (total * batch.is_face).mean()


class Trainer:
    def __init__(self, atlas: Atlas, nets: dict[str, nn.Module]) -> None:
        self.atlas = atlas
        self.learners = {name: Learner(net, PEAK_RATES[name]) for name, net in nets.items()}
        self.averages = {name: learner.average for name, learner in self.learners.items()}
        self.miner = Miner(atlas, Cascade(atlas, self.averages, grey=0.2))
        #: How often each network has lately missed each face. Hard faces are shown more.
        self.misses = {name: torch.full_like(atlas.face_weights, 0.15) for name in nets}
        for _ in range(FIRST_STEPS):
            self.miner.mine()

    def step(self, rate_share: float) -> None:
        self.miner.mine()
        for name, learner in self.learners.items():
            batch, faces, slots = self.batch(name)
            outputs = networks.run(learner.network, batch.inputs)
            learner.learn(loss_of(name, batch, outputs), rate_share)
            errors = (outputs.logits.detach().sigmoid() - batch.targets).abs() * batch.counts
            # The first group's are the hard faces, and then come its negatives.
            hard, misses = GROUPS[name][0].faces, self.misses[name]
            misses[faces[:hard]] = torch.lerp(misses[faces[:hard]], errors[:hard], 0.15)
            self.miner.pools[name].note(
                slots, torch.cat([errors[hard : 2 * hard], errors[len(errors) - len(slots) + hard :]])
            )

    def batch(self, name: str) -> tuple[Batch, Tensor, Tensor]:
        """With the numbers of its faces in the atlas, and of its negatives in the pool."""
        misses, pool = self.misses[name], self.miner.pools[name]
        hard, clear = (
            0.12 + misses.clamp(max=0.4),
            (0.3 - misses).clamp(min=0.01) * (self.atlas.face_trust >= BY_YUNET),
        )
        if STAGES[name].is_exact:
            clear *= self.atlas.face_trust**2
        parts, faces, slots = [], [], []
        for group in GROUPS[name]:
            faces.append(draw(self.atlas.face_weights * (clear if group.clear else hard), group.faces))
            slots.append(pool.some(group.faces))
            parts.append(make_batch(self.atlas, name, group, faces[-1], pool.places[slots[-1]]))
        return joined(*parts), torch.cat(faces), torch.cat(slots)

    def validate(self) -> dict[str, float]:
        return validation.figures(Cascade(self.atlas, self.averages))

    def memory(self) -> list[Tensor]:
        pools = self.miner.pools.values()
        return [*self.misses.values(), *(part for pool in pools for part in (pool.places, pool.errors))]
