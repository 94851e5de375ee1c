"""Patches with their answers, and a store that shows each several times."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import examples
from .atlas import Atlas
from .augment import degrade
from .geometry import hint_towards, pose_of, to_face
from .networks import SIDES, SPAN, normalise


class Lessons(NamedTuple):
    inputs: Tensor
    is_face: Tensor
    #: 0 for a patch that is neither clearly a face nor clearly not one.
    counts: Tensor
    #: The hint, then the landmarks.
    geometry: Tensor
    trust: Tensor

    def mirrored(self) -> "Lessons":
        right, down, zoom, cos, sin = self.geometry[:, :5].unbind(1)
        points = self.geometry[:, 5:].view(-1, 5, 2)
        points = torch.cat([points[:, :2].flip(1), points[:, 2:3], points[:, 3:].flip(1)], 1)
        points[..., 0].neg_()
        geometry = torch.cat([torch.stack([-right, down, zoom, cos, -sin], 1), points.flatten(1)], 1)
        return self._replace(inputs=self.inputs.flip(3), geometry=geometry)


def prepare(atlas: Atlas, name: str, positives: examples.Positives, negatives: Tensor) -> Lessons:
    """The positives, then as many negatives."""
    count, judging = len(positives.faces), name == "judge"
    landmarks = positives.landmarks(atlas)
    hints = hint_towards(positives.poses, pose_of(landmarks))
    landmarks = to_face(positives.poses, landmarks)
    both = zip(positives.placements(atlas), examples.placements(negatives), strict=True)
    pictures, centres, sides = (torch.cat(pair) for pair in both)
    patches = atlas.sample(pictures, centres, sides * SPAN, SIDES[name], vary=True)
    patches = degrade(patches, landmarks.repeat(2, 1, 1), 0.35 if judging else 0.15)

    distance, zoom, facing = hints[:, :2].norm(dim=1), hints[:, 2].abs(), hints[:, 3]
    if judging:
        in_reach = (distance < 0.3) & (zoom < 0.4) & (facing > 0.7)
        # A face seen far from upright must not score, or its roll would be reported wrongly.
        counts = in_reach | (facing < 0.2) | (distance > 0.45)
    else:
        in_reach = counts = (distance < 0.45) & (zoom < 0.45)
    free = atlas.is_face_free(pictures[count:], negatives[:, 1:], *((0.4, 0.6) if judging else (0.55, 0.65)))
    return Lessons(
        normalise(patches),
        torch.cat([in_reach, torch.zeros_like(free)]).float(),
        torch.cat([counts, free]).float(),
        torch.cat([hints, landmarks.flatten(1)], 1).repeat(2, 1),
        atlas.face_trust[positives.faces].repeat(2),
    )


class Replay:
    """Making a patch costs several times what learning from it does, so each is used more than once."""

    BATCHES = 120

    def __init__(self, repeats: int) -> None:
        self.repeats, self.added = repeats, 0
        self.store: list[Tensor] = []

    def batch(self, fresh: Lessons) -> Lessons:
        """`fresh`, followed by `repeats` times as many earlier lessons. Every `fresh` has one length."""
        count = len(fresh.inputs)
        self.store = self.store or [torch.cat([part] * self.BATCHES) for part in fresh]
        start = self.added % self.BATCHES * count
        for stored, part in zip(self.store, fresh, strict=True):
            stored[start : start + count] = part
        self.added += 1
        filled = min(self.added, self.BATCHES) * count
        picks = torch.randint(filled, (self.repeats * count,), device=fresh.inputs.device)
        earlier = Lessons(*(stored.index_select(0, picks) for stored in self.store))
        earlier = earlier.mirrored() if self.added % 3 else earlier
        return Lessons(*(torch.cat(pair) for pair in zip(fresh, earlier, strict=True)))
