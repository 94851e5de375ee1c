"""Upright crops of faces, each a row of bytes: its luma, and then Cb and Cr for each 2×2 pixels."""

import numpy as np
import torch
from detector.sampling import LEVELS, Pictures
from torch import Tensor
from torch.nn import functional

#: A crop's side in pixels, and in face sizes.
SIDE, SPAN = 96, 1.5
LUMA = SIDE * SIDE


def planes(crops: Tensor) -> Tensor:
    """(n, 3, SIDE, SIDE): Y, Cb and Cr."""
    chroma = crops[:, LUMA:].view(-1, SIDE // 2, SIDE // 2, 2).permute(0, 3, 1, 2).float()
    return torch.cat([crops[:, :LUMA].view(-1, 1, SIDE, SIDE), functional.interpolate(chroma, SIDE)], 1)


def from_planes(values: Tensor) -> Tensor:
    chroma = functional.avg_pool2d(values[:, 1:], 2).permute(0, 2, 3, 1)
    return torch.cat([values[:, 0].flatten(1), chroma.flatten(1)], 1).round().clamp(0, 255).byte()


def as_pictures(crops: Tensor) -> Pictures:
    """For the sampler, which reads them at about their own scale and so needs no pyramid."""
    table = np.tile([*[(0, SIDE, SIDE)] * LEVELS, (LUMA, SIDE // 2, SIDE // 2)], (len(crops), 1, 1))
    table[..., 0] += crops.shape[1] * np.arange(len(crops))[:, None]
    return Pictures(crops.contiguous().numpy().ravel(), table)


def square(side: int) -> Tensor:
    """The (x, y) of each sample's centre, from -1 to 1."""
    ticks = (torch.arange(side) + 0.5) * (2 / side) - 1
    return torch.stack(torch.meshgrid(ticks, ticks, indexing="xy"), 2)


def warped(values: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(values, grid, padding_mode="border", align_corners=False)


def shrunk(crops: Tensor, size: float) -> Tensor:
    """As if each face had been `size` pixels wide."""
    small = functional.interpolate(planes(crops), round(size * SPAN), mode="area")
    return from_planes(functional.interpolate(small, SIDE, mode="bilinear"))


def bordered(crops: Tensor) -> Tensor:
    """Each cut out tightly and laid on a plain ground, as in a collage or an avatar."""
    count, ticks = len(crops), square(SIDE)[0, :, 0] * (SPAN / 2)
    across, down = (
        (ticks - 0.16 * (torch.rand(count, 1) - 0.5)).abs() < 0.42 + 0.16 * torch.rand(count, 1)
        for _ in range(2)
    )
    ground = (255 * torch.rand(count, 2).mean(1, keepdim=True)).byte()
    inside = down[:, :, None] & across[:, None]
    luma = torch.where(inside.flatten(1), crops[:, :LUMA], ground)
    chroma = torch.where(inside[:, ::2, ::2].flatten(1).repeat_interleave(2, 1), crops[:, LUMA:], 128)
    return torch.cat([luma, chroma], 1)


def in_sunglasses(crops: Tensor) -> Tensor:
    """Plain dark lenses, unlike those that the network learned to see past."""

    def between(low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(len(crops), 1, 1)

    u, v = (square(SIDE) * (SPAN / 2)).unbind(2)
    outwards, lower, corners = u.abs(), v + between(0.16, 0.22), between(2, 3)
    across, down = (outwards - between(0.19, 0.24)) / between(0.14, 0.21), lower / between(0.08, 0.17)
    lenses = across.abs() ** corners + down.abs() ** corners < 1
    frame = ((lower + between(0, 0.05)).abs() < between(0.01, 0.03)) & (outwards < between(0.1, 0.5))
    shade = torch.stack([70 * between(0, 1) ** 2, between(124, 132), between(124, 132)], 1)
    return from_planes(torch.where((lenses | frame)[:, None], shade, planes(crops)))
