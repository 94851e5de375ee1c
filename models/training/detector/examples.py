"""Positives: the poses, each a little wrong, from which a network meets faces."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from .geometry import displace


def natural_or_any_roll(like: Tensor, natural: float) -> Tensor:
    """Most real faces are near upright in their pictures, and so are most straight edges."""
    anywhere = (2 * torch.rand_like(like) - 1) * math.pi
    return torch.where(torch.rand_like(like) < natural, 0.12 * torch.randn_like(like), anywhere)


def proposal_views(faces: Tensor, natural: float) -> Tensor:
    """The nearest cell of a grid where the face is 9 to 22 samples wide. Some keep a `natural` roll."""
    chance = 2 * torch.rand_like(faces) - 1
    size = faces[:, 2:3] * (0.32 * chance[:, 2:3] + 0.15 * chance[:, 3:]).exp()
    roll = natural_or_any_roll(size, natural)
    return torch.cat([faces[:, :2] + 0.31 * size * (2 * torch.rand_like(faces[:, :2]) - 1), size, roll], 1)


def refiner_views(faces: Tensor, lost: float) -> Tensor:
    """As proposals and a track's particles land: mostly near, but a share with the roll quite `lost`."""
    spread = torch.tensor([0.1, 0.1, 0.13, 0.3]) * (0.15 + 1.6 * torch.rand_like(faces[:, :1]))
    error = (torch.randn_like(faces) * spread).clamp(-0.4, 0.4) * torch.tensor([1, 1, 1, 1.8])
    is_lost = torch.rand(len(faces)) < lost
    error[:, 3] = torch.where(is_lost, natural_or_any_roll(error[:, 3], 0), error[:, 3])
    return displace(faces, error)


def verifier_views(faces: Tensor) -> Tensor:
    """Evenly spread errors: from poses that crowd on the label, a network learns to echo its own pose.

    A few are upside down or on their side, which it must turn down.
    """
    reach = torch.tensor([0.1, 0.1, 0.2, 0.27]) * torch.where(torch.rand_like(faces[:, :1]) < 0.2, 1.7, 1)
    error = reach * (2 * torch.rand_like(faces) - 1)
    upside_down = math.pi + 0.75 * torch.randn(len(faces)).clamp(-2, 2)
    error[:, 3] += upside_down * (torch.rand(len(faces)) < 0.05)
    return displace(faces, error)


class Group(NamedTuple):
    """Part of a step's positives. Each comes with a negative."""

    faces: int
    views: Callable[[Tensor], Tensor]
    #: Whether they are clear faces, often grey, rather than the hard ones that are otherwise favoured.
    clear: bool = False


#: A small network cannot learn hard faces at every roll, and when asked to it learns roll poorly.
#: So it gets hard faces mostly near upright, and clear ones at any roll.
GROUPS = {
    "proposal": [
        Group(192, partial(proposal_views, natural=0.9)),
        Group(128, partial(proposal_views, natural=0), clear=True),
    ],
    "refiner": [
        Group(80, partial(refiner_views, lost=0.05)),
        Group(64, partial(refiner_views, lost=0.7), clear=True),
    ],
    "verifier": [Group(120, verifier_views), Group(40, verifier_views, clear=True)],
}
