"""What the network sees of a crop: as it is, or as a worse camera and a less exact detector would give it."""

import cv2
import numpy as np
import torch
from detector import augment, encoding
from detector.geometry import axes, shake
from detector.teachers import Array
from torch import Tensor

from .faces import CROP_SIDE, CROP_SPAN

#: A patch's side in samples, and in face sizes.
SIDE, SPAN = 64, 1.15
#: Of the detector's errors in place, size and roll.
JITTER = torch.tensor([0.018, 0.018, 0.04, 0.04])
#: Shares of the patches.
SHRUNK, OCCLUDED, RELIT, GREY = 0.15, 0.06, 0.5, 0.12


def shrunk(crop: Array, size: float) -> Array:
    """As if its face had been `size` pixels wide."""
    small = cv2.resize(crop, (round(size * CROP_SPAN),) * 2, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, (CROP_SIDE, CROP_SIDE))


def sample(crops: list[Array], jitter: float = 0) -> encoding.Patches:
    middle = (CROP_SIDE - 1) / 2
    poses = torch.tensor([middle, middle, CROP_SIDE / CROP_SPAN, 0]).repeat(len(crops), 1)
    poses = shake(poses, jitter * JITTER)
    steps = axes(poses) * (SPAN / SIDE)
    matrices = torch.cat([steps, (poses[:, :2] - steps.sum(2) * (SIDE - 1) / 2)[..., None]], 2)
    out = np.empty((len(crops), SIDE, SIDE, 3), np.uint8)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for crop, matrix, patch in zip(crops, matrices.double().numpy(), out, strict=True):
        cv2.warpAffine(crop, matrix, (SIDE, SIDE), patch, flags, cv2.BORDER_REPLICATE)
    return encoding.split(torch.from_numpy(out))


def plain(crops: list[Array]) -> Tensor:
    return encoding.encode(sample(crops), standardise=True)


def varied(crops: list[Array]) -> Tensor:
    chances = torch.rand(len(crops), 3).tolist()
    crops = [crop[:, ::-1] if flip < 0.5 else crop for crop, (flip, _, _) in zip(crops, chances, strict=True)]
    crops = [
        shrunk(crop, 52 - 44 * harshness**1.5) if chance < SHRUNK else crop
        for crop, (_, chance, harshness) in zip(crops, chances, strict=True)
    ]
    patches = sample(crops, jitter=1)
    ticks = ((torch.arange(SIDE) + 0.5) / SIDE - 0.5) * SPAN
    u, v = (ticks.expand(len(crops), SIDE, SIDE), ticks[:, None].expand(len(crops), SIDE, SIDE))
    augment.apply([(augment.occlude, OCCLUDED), (augment.expose, RELIT)], patches, u, v)
    return encoding.encode(augment.sometimes_grey(patches, GREY), standardise=True)
