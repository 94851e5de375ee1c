"""Faces of nobody, made from the parts of two. They stand in for the people that the data lacks."""

import torch
from torch import Tensor
from torch.nn import functional

from .faces import CROP_SIDE
from .patches import planes, square, warped

#: A face's partner is the most alike in pose and light of this many.
CANDIDATES = 24
MIDDLE = slice(CROP_SIDE // 4, -CROP_SIDE // 4)


def outlines(crops: Tensor) -> Tensor:
    """Coarse unit vectors of light and shade."""
    coarse = functional.avg_pool2d(crops[:, None, 16:-16, 16:-16, 0].float(), 4).flatten(1)
    return functional.normalize(coarse - coarse.mean(1, keepdim=True))


def smooth_noise(count: int, knots: int, mirror_sign: float) -> Tensor:
    """(count, 1, side, side), nearly the same on the left as `mirror_sign` times the right, as a face is."""
    noise = torch.randn(count, 1, knots, knots)
    noise = 0.8 * noise + 0.6 * mirror_sign * noise.flip(3)
    return torch.as_tensor(functional.interpolate(noise, CROP_SIDE, mode="bicubic"))


def blend(crops: Tensor, crop_outlines: Tensor, chosen: Tensor) -> Tensor:
    """Each of the `chosen` crops, mixed unevenly with a partner and then reshaped."""
    count = len(chosen)
    candidates = torch.randint(len(crops), (count, CANDIDATES))
    likeness = (crop_outlines[candidates] * crop_outlines[chosen, None]).sum(2)
    own, partner = (
        planes(crops[chosen]),
        planes(crops[candidates.gather(1, likeness.argmax(1, keepdim=True))[:, 0]]),
    )
    tone = (partner - own)[..., MIDDLE, MIDDLE].mean((2, 3), keepdim=True)
    sharpness, bias, between, reach = torch.rand(4, count, 1, 1, 1)
    share = (4 * sharpness * smooth_noise(count, 6, 1) - 2 * bias).sigmoid()
    mixed = torch.lerp(own + between / 2 * tone, partner - (1 - between / 2) * tone, share)
    shifts = torch.cat([smooth_noise(count, 8, -1), smooth_noise(count, 8, 1)], 1) * (0.025 * reach)
    mixed = warped(mixed, square(CROP_SIDE) + shifts.permute(0, 2, 3, 1))
    return mixed.permute(0, 2, 3, 1).round().clamp(0, 255).byte()
