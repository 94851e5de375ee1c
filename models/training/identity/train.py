"""Teach a small network the teacher's vectors.

The loss is the squared error, so where a patch tells little the best answer is a short vector.
Its length then says whether the face can be known.
"""

import numpy as np
import torch
from detector.atlas import draw
from learner import Learner
from ring import Ring
from torch import Tensor, nn
from torch.nn import functional

from . import blends, crops, patches
from .faces import Pack
from .network import DIMENSIONS, embed, similarities, vectors
from .teacher import Teacher

#: A step's real faces and blends; the new blends that it labels; and the steps that a blend is kept for.
REAL, BLENDS, NEW_BLENDS, KEPT_STEPS = 128, 96, 20, 2000
#: Steps' worth of blends that a run starts with.
FIRST_STEPS = 40
#: One face in this many is cut out, so that a plain ground does not make strangers alike.
BORDERED_EVERY = 10
PEAK_RATE = 2e-3
SOURCE_WEIGHTS = {"wider": 1.0, "celeba": 1.5, "mtfl": 0.8, "utkface": 0.8, "families": 0.7, "cfp": 0.6}
#: The power of their variance by which the teacher's main directions are shrunk. Whole groups share those.
WHITENING = 0.2


class Trainer:
    def __init__(
        self, packs: dict[str, Pack], held_out: dict[str, Pack], teacher: Teacher, network: nn.Module
    ) -> None:
        """It empties `packs`, which hold a gigabyte."""
        self.teacher, self.held_out = teacher, held_out
        self.learners = {"identity": Learner(network, PEAK_RATE)}
        self.weights = torch.cat(
            [torch.full((len(pack.crops),), SOURCE_WEIGHTS[key]) for key, pack in packs.items()]
        )
        self.faces = torch.cat([pack.crops for pack in packs.values()])
        whole = torch.cat([pack.vectors for pack in packs.values()])
        packs.clear()
        self.outlines = blends.outlines(self.faces)
        variances, directions = torch.linalg.eigh(whole.T @ whole)
        self.directions = (directions * variances**-WHITENING)[:, -DIMENSIONS:]
        # Any rotation of the targets would do. This one keeps what the student has learnt.
        known = embed(self.learners["identity"].average, self.faces[::24])
        left, _, right = torch.linalg.svd(self._targets(whole[::24]).T @ known)
        self.directions = self.directions @ left @ right
        self.targets = self._targets(whole)
        self.blends, self.blend_targets = (
            Ring(like.new_empty(NEW_BLENDS * KEPT_STEPS, *like.shape[1:]))
            for like in (self.faces, self.targets)
        )
        for _ in range(FIRST_STEPS):
            self._add_blends()

    def step(self, rate_share: float) -> None:
        learner, real, blended = self.learners["identity"], draw(self.weights, REAL), self.blends.some(BLENDS)
        faces = torch.cat([self.blends.rows[blended], self.faces[real]])
        faces[::BORDERED_EVERY] = crops.bordered(faces[::BORDERED_EVERY])
        inputs = patches.seen(faces, patches.VARIED, is_shaken=True)
        wanted = torch.cat([self.blend_targets.rows[blended], self.targets[real]])
        learner.learn((vectors(learner.network, inputs) - wanted).square().sum(1).mean(), rate_share)
        self._add_blends()

    def validate(self) -> dict[str, float]:
        """The share of one person's pairs that match, where one pair of strangers in a thousand does."""
        figures = {}
        for source in ("celeba", "families", "cfp"):
            pack = self.held_out[source]
            embedded = functional.normalize(embed(self.learners["identity"].average, pack.crops))
            same, different = similarities(embedded, pack.names)
            figures[f"{source} matched"] = float((same >= np.quantile(different, 0.999)).float().mean())
            figures[f"{source} like the teacher"] = float(
                (embedded * self._targets(pack.vectors)).sum(1).mean()
            )
        return figures

    def memory(self) -> list[Tensor]:
        """Nothing, since blends are soon made again."""
        return []

    def _targets(self, teachers: Tensor) -> Tensor:
        return functional.normalize(teachers @ self.directions)

    def _add_blends(self) -> None:
        faces = blends.blend(self.faces, self.outlines, draw(self.weights, NEW_BLENDS))
        self.blends.add(faces)
        self.blend_targets.add(self._targets(self.teacher.vectors(faces)))
