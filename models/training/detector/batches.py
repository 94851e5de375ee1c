"""Patches with their labels."""

from typing import NamedTuple

import torch
from accelerator import constant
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
    #: For each positive, its number in the atlas.
    faces: Tensor

    def partly_mirrored(self) -> "Batch":
        order = constant(0, 1, 2, 3, 4, 7, 8, 5, 6, 9, 10, 13, 14, 11, 12, 15, 16)
        signs, chosen = constant(-1, 1, 1, 1, -1, *[-1, 1] * 6), torch.rand(len(self.inputs), 1) < 0.5
        inputs = torch.where(chosen[..., None, None], encoding.mirror(self.inputs), self.inputs)
        return self._replace(
            inputs=inputs.contiguous(memory_format=torch.channels_last),
            geometry=torch.where(chosen, self.geometry[:, order] * signs, self.geometry),
        )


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
    patches = atlas.sample(places, steps, stage.side, vary=True)
    occluded = 0.28 if stage.is_exact else 0.15
    patches = degrade(patches, stage.span, poses.repeat(2, 1), occluded, group.clear)

    hints = torch.cat([poses[:, :2], poses[:, 2:3].log(), poses[:, 3:].cos(), poses[:, 3:].sin()], 1)
    is_face = counts = torch.ones(count, dtype=torch.bool)
    if stage.is_exact:
        # A face seen far from upright must not score, or its roll would be reported wrongly.
        is_face = hints[:, 3] > 0.7
        counts = is_face | (hints[:, 3] < 0.2)
    free = atlas.is_face_free(negatives, *((0.4, 0.6) if stage.is_exact else (0.55, 0.7)))
    return Batch(
        encoding.encode(patches, stage.standardised),
        torch.cat([is_face, torch.zeros_like(free)]).float(),
        torch.cat([counts, free]).float(),
        torch.cat([hints, landmarks.flatten(1), atlas.face_direction[faces]], 1).repeat(2, 1),
        atlas.face_trust[faces].repeat(2),
        torch.full((2 * count,), float(group.clear)),
        faces.repeat(2),
    )


def joined(*batches: Batch) -> Batch:
    return Batch(*(torch.cat(parts) for parts in zip(*batches, strict=True)))
