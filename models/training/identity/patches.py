"""What the network sees of a crop: as it is, or as a worse camera and a less exact detector would give it."""

from functools import partial

import torch
from accelerator import constant
from detector import augment, encoding
from detector.geometry import rotate
from torch import Tensor
from torch.nn import functional

from .faces import CROP_SIDE, CROP_SPAN

#: A patch's side in samples, and in face sizes.
SIDE, SPAN = 64, 1.2
#: Of the detector's errors in place, size and roll.
JITTER = (0.018, 0.018, 0.04, 0.04)
#: Shares of the patches.
BLURRED, OCCLUDED, RELIT, GREY = 0.1, 0.03, 0.3, 0.1


def planes(crops: Tensor) -> Tensor:
    return crops.permute(0, 3, 1, 2).float()


def square(side: int) -> Tensor:
    """The (x, y) of each sample's centre, from -1 to 1."""
    ticks = (torch.arange(side) + 0.5) * (2 / side) - 1
    return torch.stack(torch.meshgrid(ticks, ticks, indexing="xy"), 2)


def warped(values: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(values, grid, padding_mode="border", align_corners=False)


def resampled(crops: Tensor, errors: Tensor, span: float, side: int, rise: float = 0) -> Tensor:
    """Planes of Y, Cr and Cb. `errors` (n, 4) are in sizes, sizes, log scale and radians."""
    errors = errors[:, None, None]
    grid = rotate(square(side) * (span / CROP_SPAN * errors[..., 2:3].exp()), errors[..., 3])
    return warped(planes(crops), grid + (errors[..., :2] - constant(0.0, rise)) * (2 / CROP_SPAN))


def shrunk(crops: Tensor, size: float) -> Tensor:
    """As if each face had been `size` pixels wide."""
    small = functional.interpolate(planes(crops), round(size * CROP_SPAN), mode="area")
    return (
        torch.as_tensor(functional.interpolate(small, CROP_SIDE, mode="bilinear")).permute(0, 2, 3, 1).byte()
    )


def sample(crops: Tensor, jitter: float = 0) -> encoding.Patches:
    values = resampled(crops, torch.randn(len(crops), 4) * constant(*JITTER) * jitter, SPAN, SIDE)
    return encoding.Patches(values[:, 0].contiguous(), encoding.block_means(values[:, 1:]).flip(1) - 128)


def plain(crops: Tensor) -> Tensor:
    return encoding.encode(sample(crops), standardise=True)


def varied(crops: Tensor) -> Tensor:
    patches = sample(torch.where(torch.rand(len(crops), 1, 1, 1) < 0.5, crops.flip(2), crops), jitter=1)
    u, v = (square(SIDE) * (SPAN / 2)).expand(len(crops), -1, -1, -1).unbind(3)
    changes: list[tuple[augment.Change, float]] = [
        (augment.occlude, OCCLUDED),
        (partial(augment.blur, SIDE / SPAN), BLURRED),
        (augment.expose, RELIT),
    ]
    augment.apply(changes, patches, u, v)
    return encoding.encode(augment.sometimes_grey(patches, GREY), standardise=True)
