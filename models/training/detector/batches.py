"""Patches with their labels."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import encoding
from .atlas import Atlas
from .augment import Shares, degrade
from .examples import Group
from .geometry import axes, pose_of, shake, to_face
from .networks import STAGES, Stage
from .sampling import Patches, sample
from .sources import BY_YUNET
from .teachers import MIRRORED

HARSH = Shares(
    bearded=0.03,
    masked=0.05,
    sunglasses=0.03,
    occluded=0.2,
    framed=0.05,
    backlit=0.08,
    blurred=0.2,
    stage_lit=0.07,
    exposed=0.7,
    grey=0.2,
)
GENTLE = Shares(
    bearded=0.12,
    masked=0.02,
    sunglasses=0.02,
    occluded=0.08,
    framed=0.25,
    backlit=0.04,
    blurred=0.08,
    stage_lit=0.04,
    exposed=0.7,
    grey=0.5,
)
#: Shares of the patches that one made-up edge of the frame cuts, and that show a face larger than the frame.
CUT, OVERSIZE = 0.1, 0.02
#: The spread of the zoom of a face's features within its head, and the face sizes in which that fades.
BULGE, BULGE_REACH = 0.08, 0.35


class Batch(NamedTuple):
    inputs: Tensor
    #: From 0 to 1.
    targets: Tensor
    #: 0 for a patch that is neither clearly a face nor clearly not one.
    counts: Tensor
    #: Whether its geometry is known.
    is_face: Tensor
    #: The hint, the landmarks, and yaw and pitch.
    geometry: Tensor
    trust: Tensor
    is_clear: Tensor


def clearance(stage: Stage) -> tuple[float, float]:
    """How far a negative must be from every face, in sizes and in log scale."""
    return (0.4, 0.6) if stage.is_exact else (0.55, 0.7)


def frame_edges(sizes: Tensor) -> Tensor:
    """Pixels from each patch's centre to the left, top, right and bottom of its frame."""
    chance, count = torch.rand(len(sizes), 4), len(sizes)
    reach = torch.where(torch.rand(count, 4) < CUT / 4, 0.1 + 0.9 * chance**1.5, 1e6)
    tight = (
        0.28 + 0.2 * chance + torch.tensor([[0.3, 0, 0.3, 0], [0, 0.3, 0, 0.3]])[torch.randint(2, (count,))]
    )
    return torch.where(torch.rand(count, 1) < OVERSIZE, tight, reach) * sizes


def bulge_zoom(offsets: Tensor, bulges: Tensor) -> Tensor:
    """A near camera enlarges the features. Without this a network guesses the eyes from the outline."""
    return 1 + bulges * (-(offsets / BULGE_REACH).square()).exp()


def make_batch(atlas: Atlas, name: str, group: Group, faces: Tensor, negatives: Tensor) -> Batch:
    """The atlas's `faces`, then as many `negatives`, which are rows of (picture, cx, cy, size, roll)."""
    stage, count = STAGES[name], len(faces)
    views = group.views(atlas.faces[faces, 1:])
    width, is_mirrored = (0.05 * torch.randn(2 * count, 1)).exp(), torch.rand(2 * count, 1) < 0.5
    stretch = torch.cat([torch.where(is_mirrored, -width, width), 1 / width], 1)[:, None]
    bulges = BULGE * stage.is_exact * torch.randn(2 * count, 1, 2).clamp(-2, 2)
    landmarks = unbulged = to_face(views, atlas.face_landmarks[faces]) / stretch[:count]
    for _ in range(3):
        landmarks = unbulged * bulge_zoom(landmarks, bulges[:count])
    landmarks = torch.where(is_mirrored[:count, None], landmarks[:, MIRRORED], landmarks)
    direction, poses = atlas.face_direction[faces] * stretch[:count, 0].sign(), pose_of(landmarks)
    negatives = torch.cat(
        [negatives[:, :1], shake(negatives[:, 1:], torch.tensor([0.03, 0.03, 0.04, 0.07]))], 1
    )
    places = torch.cat([torch.cat([atlas.faces[faces, :1], views], 1), negatives])

    steps = axes(places[:, 1:]) * stretch * stage.step
    # As a small face is.
    coarser = 1.3 * min(stage.side / 40, 1) ** 6 * torch.rand(2 * count) ** 6
    ticks = torch.tensor(stage.ticks)
    patches = sample(
        atlas.pictures,
        places.numpy(),
        steps.numpy(),
        (ticks / bulge_zoom(ticks * stage.step, bulges.mT)).numpy(),
        coarser.numpy(),
        frame_edges(places[:, 3:4]).numpy(),
    )
    donors = Patches(*(planes[count : count + 32].swapaxes(-1, -2).copy() for planes in patches))
    # A face that is small, or that the teachers could hardly make out, is hard enough as it is.
    severity = (atlas.face_trust[faces] / BY_YUNET).clamp(0.2, 1) * (atlas.faces[faces, 3] / 36).clamp(max=1)
    shares = GENTLE if group.clear else HARSH
    degrade(
        patches,
        stage.ticks * stage.step,
        poses.repeat(2, 1).numpy(),
        shares,
        severity.repeat(2).numpy(),
        donors,
    )

    hints = torch.cat([poses[:, :2], poses[:, 2:3].log(), poses[:, 3:].cos(), poses[:, 3:].sin()], 1)
    is_face = counts = torch.ones(count, dtype=torch.bool)
    if stage.is_exact:
        # A face seen far from upright must not score, or its roll would be reported wrongly.
        is_face = hints[:, 3] > 0.7
        counts = is_face | (hints[:, 3] < 0.2)
    soft = atlas.targets(negatives, *clearance(stage))
    if stage.is_exact:
        # The teachers' faces are near upright, so another roll must not score.
        soft[(soft > 0) & (negatives[:, 4].cos() < 0.7)] = -1
    return Batch(
        encoding.encode(patches, stage.standardised),
        torch.cat([is_face * (0.6 + atlas.face_clarity[faces]).clamp(max=1), soft.relu()]),
        torch.cat([counts, soft >= 0]).float(),
        torch.cat([is_face, torch.zeros_like(is_face)]).float(),
        torch.cat([hints, landmarks.flatten(1), direction], 1).repeat(2, 1),
        atlas.face_trust[faces].repeat(2),
        torch.full((2 * count,), float(group.clear)),
    )


def joined(*batches: Batch) -> Batch:
    return Batch(*(torch.cat(parts) for parts in zip(*batches, strict=True)))
