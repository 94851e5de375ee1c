"""Teach a small network the teacher's vectors.

The loss is the squared error, so where a patch tells little the best answer is a short vector.
Its length then says whether the face can be known.
"""

import torch
from detector import networks
from detector.atlas import draw
from learner import Learner
from ring import Ring
from torch import Tensor, nn
from torch.nn import functional

from . import blends, patches
from .faces import Pack
from .teacher import Teacher

DIMENSIONS = 128
#: The outputs are this many times too large, to use the integer range.
GAIN = 16
#: A step's real faces and blends; the new blends that it labels; and the steps that a blend is kept for.
REAL, BLENDS, NEW_BLENDS, KEPT_STEPS = 144, 112, 12, 3000
#: Steps' worth of blends that a run starts with.
FIRST_STEPS = 60
PEAK_RATE = 2.5e-3
SOURCE_WEIGHTS = {"wider": 1.0, "celeba": 1.5, "mtfl": 0.8, "utkface": 0.7}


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


class Trainer:
    def __init__(self, packs: dict[str, Pack], teacher: Teacher, network: nn.Sequential) -> None:
        self.teacher, self.network = teacher, network
        self.learners = {"identity": Learner(self.network, PEAK_RATE)}
        self.crops = torch.cat([pack.crops for pack in packs.values()]).to(torch.get_default_device())
        self.outlines = blends.outlines(self.crops)
        self.weights = torch.cat(
            [torch.full((len(pack.crops),), SOURCE_WEIGHTS[key]) for key, pack in packs.items()]
        )
        whole = torch.cat([teacher.vectors(crops) for crops in self.crops.split(64)])
        #: The student learns the teacher's vectors along their main directions.
        self.directions = torch.linalg.eigh(whole.T @ whole)[1][:, -DIMENSIONS:]
        self.directions = self.directions @ self._turn_towards_student(whole @ self.directions)
        self.targets = functional.normalize(whole @ self.directions)
        self.blends, self.blend_targets = (
            Ring(like.new_zeros(NEW_BLENDS * KEPT_STEPS, *like.shape[1:]))
            for like in (self.crops, self.targets)
        )
        for _ in range(FIRST_STEPS):
            self._add_blends()

    def step(self, rate_share: float) -> None:
        real, blended = draw(self.weights, REAL), self.blends.some(BLENDS)
        inputs = patches.varied(torch.cat([self.blends.rows[blended], self.crops[real]]))
        wanted = torch.cat([self.blend_targets.rows[blended], self.targets[real]])
        error = (vectors(self.network, inputs) - wanted).square().sum(1).mean()
        self.learners["identity"].learn(error, rate_share)
        self._add_blends()

    def memory(self) -> list[Tensor]:
        """Nothing, since blends are soon made again."""
        return []

    @torch.no_grad()
    def _turn_towards_student(self, targets: Tensor) -> Tensor:
        """Any rotation of the targets would do. This one keeps what the student has learnt."""
        self.network.eval()
        known = torch.cat(
            [vectors(self.network, patches.plain(crops)) for crops in self.crops[::12].split(256)]
        )
        self.network.train()
        left, _, right = torch.linalg.svd(targets[::12].T @ known)
        return torch.as_tensor(left @ right)

    def _add_blends(self) -> None:
        crops = blends.blend(self.crops, self.outlines, draw(self.weights, NEW_BLENDS))
        self.blends.add(crops)
        self.blend_targets.add(functional.normalize(self.teacher.vectors(crops) @ self.directions))
