"""Patches with their labels, and a store that shows each more than once."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import encoding
from .atlas import Atlas
from .augment import degrade
from .examples import Group
from .geometry import axes, pose_of, to_face
from .networks import STAGES


class Batch(NamedTuple):
    inputs: Tensor
    is_face: Tensor
    #: 0 for a patch that is neither clearly a face nor clearly not one.
    counts: Tensor
    #: The hint, the landmarks, and yaw and pitch.
    geometry: Tensor
    trust: Tensor
    is_clear: Tensor

    def mirrored(self) -> "Batch":
        order = [0, 1, 2, 3, 4, 7, 8, 5, 6, 9, 10, 13, 14, 11, 12, 15, 16]
        signs = torch.tensor([-1, 1, 1, 1, -1, *[-1, 1] * 6])
        return self._replace(inputs=encoding.mirror(self.inputs), geometry=self.geometry[:, order] * signs)


def make_batch(atlas: Atlas, name: str, group: Group, faces: Tensor, negatives: Tensor) -> Batch:
    """The atlas's `faces`, then as many `negatives`, which are rows of (picture, cx, cy, size, roll)."""
    stage, count = STAGES[name], len(faces)
    views = group.views(atlas.face_pose[faces])
    width = (0.05 * torch.randn(2 * count, 1)).exp()
    stretch = torch.cat([width, 1 / width], 1)[:, None]
    landmarks = to_face(views, atlas.face_landmarks[faces]) / stretch[:count]
    poses = pose_of(landmarks)
    places = torch.cat([torch.cat([atlas.face_picture[faces, None], views], 1), negatives])
    steps = axes(places[:, 1:]) * stretch * (stage.span / stage.side)
    samples = atlas.sample(places[:, 0].long(), places[:, 1:3], steps, (stage.side, stage.side), vary=True)
    occluded = 0.28 if name == "verifier" else 0.15
    patches = degrade(encoding.split(samples), stage.span, poses.repeat(2, 1), occluded, group.clear)

    hints = torch.cat([poses[:, :2], poses[:, 2:3].log(), poses[:, 3:].cos(), poses[:, 3:].sin()], 1)
    is_face = counts = torch.ones(count, dtype=torch.bool)
    if name == "verifier":
        # A face seen far from upright must not score, or its roll would be reported wrongly.
        is_face = hints[:, 3] > 0.7
        counts = is_face | (hints[:, 3] < 0.2)
    free = atlas.is_face_free(negatives, *((0.4, 0.6) if name == "verifier" else (0.55, 0.7)))
    return Batch(
        encoding.encode(patches, stage.standardised),
        torch.cat([is_face, torch.zeros_like(free)]).float(),
        torch.cat([counts, free]).float(),
        torch.cat([hints, landmarks.flatten(1), atlas.face_direction[faces]], 1).repeat(2, 1),
        atlas.face_trust[faces].repeat(2),
        torch.full((2 * count,), float(group.clear)),
    )


def joined(*batches: Batch) -> Batch:
    return Batch(*(torch.cat(parts) for parts in zip(*batches, strict=True)))


class Replay:
    """A patch costs about as much to make as to learn from, so each is used again, mirrored."""

    DELAY = 40

    def __init__(self) -> None:
        self.waiting: list[Batch] = []

    def extend(self, fresh: Batch) -> Batch:
        """`fresh`, followed by the mirror image of an earlier batch."""
        self.waiting.append(fresh)
        earlier = (self.waiting.pop(0) if len(self.waiting) > self.DELAY else fresh).mirrored()
        return joined(fresh, earlier)
