"""Patches as the networks see them. The core's `encoding` module does the same in integers."""

import math

import numpy as np
import torch
from compiled import each, parallel
from jpegs import Array
from torch import Tensor

from .sampling import Patches

#: Values for each block of 2×2 samples: four tones, then blue and red chromaticity.
DEPTH = 6
#: Added to grey levels before a logarithm or a division, so that noise in the dark is not blown up.
DARK = 12
CHROMA_GAIN = 10
#: For each quarter of a grey level.
TONES = (255 * np.log1p(np.arange(1024) / 4 / DARK) / math.log1p(255 / DARK)).astype(np.float32)


def encode(patches: Patches, standardise: bool) -> Tensor:
    """Inputs (n, DEPTH, side / 2, side / 2), each within ±4 and laid out with the channels last.

    On a logarithmic scale a dark face has the contrast of a bright one. A patch is standardised by its
    middle alone, so that a window behind the face does not count.
    """
    count, _, blocks, _ = patches.chroma.shape
    inputs = np.empty((count, blocks, blocks, DEPTH), np.float32)
    _encode(*patches, standardise, inputs)
    return torch.from_numpy(inputs).permute(0, 3, 1, 2)


@parallel
def _encode(luma: Array, chroma: Array, standardise: bool, inputs: Array) -> None:
    single, side = np.float32, luma.shape[1]
    low, high = single(-4), single(127 / 32)
    for n in each(len(luma)):
        mean, gain, tones = single(128), single(1 / 32), np.empty((side, side), single)
        for row in range(side):
            for column in range(side):
                tones[row, column] = TONES[np.uint32(luma[n, row, column] * single(4)) & np.uint32(1023)]
        if standardise:
            middle = tones[side // 4 : side - side // 4, side // 4 : side - side // 4]
            mean, gain = single(middle.mean()), single(1 / math.sqrt(middle.var() + 9))
        for row in range(side):
            for column in range(side):
                tones[row, column] = min(max((tones[row, column] - mean) * gain, low), high)
        for row in range(side // 2):
            for column in range(side // 2):
                light = single(DARK)
                for place in range(4):
                    y, x = 2 * row + place // 2, 2 * column + place % 2
                    inputs[n, row, column, place] = tones[y, x]
                    light += single(0.25) * luma[n, y, x]
                for plane in range(2):
                    share = chroma[n, plane, row, column] * single(CHROMA_GAIN) / light
                    inputs[n, row, column, 4 + plane] = min(max(share, low), high)


def mirror(inputs: Tensor) -> Tensor:
    return inputs.permute(0, 2, 3, 1).flip(2)[..., [1, 0, 3, 2, 4, 5]].permute(0, 3, 1, 2)
