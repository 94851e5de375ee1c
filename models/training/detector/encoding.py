"""Patches as the networks see them. The core's `encoding` module does the same in integers."""

import math
from typing import NamedTuple

import torch
from accelerator import constant
from torch import Tensor

#: Values for each block of 2×2 samples: four tones, then blue and red chromaticity.
DEPTH = 6
#: Added to grey levels before a logarithm or a division, so that noise in the dark is not blown up.
DARK = 12
CHROMA_GAIN = 10


class Patches(NamedTuple):
    #: (n, height, width), from 0 to 255.
    luma: Tensor
    #: (n, 2, height / 2, width / 2): Cb and Cr about 0.
    chroma: Tensor


def block_means(planes: Tensor) -> Tensor:
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def encode(patches: Patches, standardise: bool) -> Tensor:
    """Inputs (n, DEPTH, height / 2, width / 2), each within ±4 and laid out with the channels last.

    On a logarithmic scale a dark face has the contrast of a bright one. A patch is standardised by its
    middle alone, so that a window behind the face does not count.
    """
    count, height, width = patches.luma.shape
    tone = (patches.luma * (1 / DARK) + 1).log_().mul_(255 / math.log(1 + 255 / DARK))
    if standardise:
        middle = tone[:, height // 4 : -height // 4, width // 4 : -width // 4].flatten(1)
        mean = middle.mean(1, keepdim=True)
        deviation = ((middle - mean).square().mean(1) + 9).sqrt()
        tone.sub_(mean[..., None]).div_(deviation[:, None, None])
    else:
        tone.sub_(128).div_(32)
    chromaticity = patches.chroma * (CHROMA_GAIN / (block_means(patches.luma) + DARK))[:, None]
    tones = [tone[:, row::2, column::2] for row in (0, 1) for column in (0, 1)]
    return torch.stack([*tones, *chromaticity.unbind(1)], 3).clamp_(-4, 127 / 32).permute(0, 3, 1, 2)


def mirror(inputs: Tensor) -> Tensor:
    blocks = inputs.permute(0, 2, 3, 1).flip(2)
    return blocks.index_select(3, constant(1, 0, 3, 2, 4, 5)).permute(0, 3, 1, 2)
