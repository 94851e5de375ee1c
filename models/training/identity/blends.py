"""Faces of nobody, made from the parts of two. They stand in for the people that the data lacks."""

import torch
from torch import Tensor
from torch.nn import functional

from . import crops
from .crops import SIDE

#: A face's partner is the most alike in pose and light of this many.
CANDIDATES = 24
MIDDLE = slice(SIDE // 4, -SIDE // 4)


def outlines(faces: Tensor) -> Tensor:
    """Coarse unit vectors of light and shade."""
    luma = faces[:, : crops.LUMA].view(-1, 1, SIDE, SIDE)[..., 16:-16, 16:-16]
    coarse = torch.cat([functional.avg_pool2d(some.float(), 4).flatten(1) for some in luma.split(1024)])
    return functional.normalize(coarse - coarse.mean(1, keepdim=True))


def smooth_noise(count: int, knots: int, mirror_sign: float) -> Tensor:
    """(count, 1, side, side), nearly the same on the left as `mirror_sign` times the right, as a face is."""
    noise = torch.randn(count, 1, knots, knots)
    noise = functional.interpolate(0.8 * noise + 0.6 * mirror_sign * noise.flip(3), SIDE // 4, mode="bicubic")
    return torch.as_tensor(functional.interpolate(noise, SIDE, mode="bilinear"))


def blend(faces: Tensor, face_outlines: Tensor, chosen: Tensor) -> Tensor:
    """Each of the `chosen` faces, mixed unevenly with a partner and then reshaped."""
    count = len(chosen)
    candidates = torch.randint(len(face_outlines), (count, CANDIDATES))
    likeness = (face_outlines[candidates] * face_outlines[chosen, None]).sum(2)
    partners = candidates.gather(1, likeness.argmax(1, keepdim=True))[:, 0]
    own, partner = crops.planes(faces[chosen]), crops.planes(faces[partners])
    tone = (partner - own)[..., MIDDLE, MIDDLE].mean((2, 3), keepdim=True)
    sharpness, bias, between, reach = torch.rand(4, count, 1, 1, 1)
    share = (4 * sharpness * smooth_noise(count, 6, 1) - 2 * bias).sigmoid()
    mixed = torch.lerp(own + between / 2 * tone, partner - (1 - between / 2) * tone, share)
    shifts = torch.cat([smooth_noise(count, 8, -1), smooth_noise(count, 8, 1)], 1) * (0.025 * reach)
    return crops.from_planes(crops.warped(mixed, crops.square(SIDE) + shifts.permute(0, 2, 3, 1)))
