"""Patches from pictures: luma from an octave pyramid, as in the core, and colour by the nearest pixel."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from compiled import each, parallel
from jpegs import Array

LEVELS = 7
#: A patch is read from the level where its samples lie between this and twice this many pixels apart.
LEAST_STEP = 0.8


class Patches(NamedTuple):
    #: (n, side, side), from 0 to 255.
    luma: Array
    #: (n, 2, side / 2, side / 2): Cb and Cr about 0.
    chroma: Array


class Pictures(NamedTuple):
    pixels: Array
    #: (pictures, LEVELS + 1, 3): the start, width and height of each level, and then of the Cb and Cr pairs.
    planes: Array


def planes_of(picture: Array) -> list[Array]:
    """From Y, Cr and Cb."""
    levels = [np.ascontiguousarray(picture[..., 0])]
    while len(levels) < LEVELS:
        levels.append(_halved(levels[-1]) if min(levels[-1].shape) >= 4 else levels[-1])
    return [*levels, _halved(np.ascontiguousarray(picture[..., :0:-1]))]


def _halved(plane: Array) -> Array:
    height, width = plane.shape[0] // 2, plane.shape[1] // 2
    return np.asarray(
        cv2.resize(plane[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    )


def ticks_of(side: int, periphery: float = 0) -> Array:
    """Each sample's steps from the middle, in halves. The outermost are `1 + periphery` times too far."""
    even = np.arange(side) - (side - 1) / 2
    return np.asarray(np.round(2 * even * (1 + periphery * (2 * even / side) ** 2)) / 2, np.float32)


def sample(
    pictures: Pictures,
    places: Array,
    steps: Array,
    ticks: Array,
    coarser: Array | None = None,
    reach: Array | None = None,
) -> Patches:
    """Squares about `places`, rows of (picture, cx, cy). The columns of `steps` lead right and down.

    The `ticks` are for all, or for each patch's columns and rows.
    Each may come from some octaves `coarser`, and end after a `reach` to the left, top, right and bottom.
    """
    count, side = len(places), ticks.shape[-1]
    patches = Patches(
        np.empty((count, side, side), np.float32), np.empty((count, 2, side // 2, side // 2), np.float32)
    )
    coarser = np.zeros(count, np.float32) if coarser is None else coarser
    reach = np.full((count, 4), 1e9, np.float32) if reach is None else reach
    _sample(
        *pictures,
        np.ascontiguousarray(places[:, :3]),
        np.ascontiguousarray(steps),
        np.broadcast_to(ticks, (count, 2, side)).copy(),
        coarser,
        reach,
        *patches,
    )
    return patches


@parallel
def _sample(
    pixels: Array,
    planes: Array,
    places: Array,
    steps: Array,
    ticks: Array,
    coarser: Array,
    reach: Array,
    luma: Array,
    chroma: Array,
) -> None:
    single, side = np.float32, ticks.shape[-1]
    for n in each(len(places)):
        columns, rows = ticks[n]
        picture, cx, cy = int(places[n, 0]), places[n, 1], places[n, 2]
        a, b, c, d = steps[n, 0, 0], steps[n, 0, 1], steps[n, 1, 0], steps[n, 1, 1]
        level = min(
            max(int(math.log2(math.sqrt(abs(a * d - b * c)) / LEAST_STEP) + coarser[n]), 0), LEVELS - 1
        )
        start, width, height = planes[picture, level]
        zoom = single(0.5**level)
        x0, y0 = single((cx + 0.5) * zoom - 0.5), single((cy + 0.5) * zoom - 0.5)
        right, bottom = single(width - 1.01), single(height - 1.01)
        left, top = (
            min(max(x0 - reach[n, 0] * zoom, single(0)), right),
            min(max(y0 - reach[n, 1] * zoom, single(0)), bottom),
        )
        right, bottom = (
            max(min(x0 + reach[n, 2] * zoom, right), left),
            max(min(y0 + reach[n, 3] * zoom, bottom), top),
        )
        at, across, down = np.empty(side, np.uint32), np.empty(side, single), np.empty(side, single)
        plane, below = pixels[start:], pixels[start + width :]
        for row in range(side):
            # Apart from the loads, so that it is vectorised.
            for column in range(side):
                x = min(max(x0 + zoom * (a * columns[column] + b * rows[row]), left), right)
                y = min(max(y0 + zoom * (c * columns[column] + d * rows[row]), top), bottom)
                at[column] = np.int32(y) * np.int32(width) + np.int32(x)
                across[column], down[column] = x - np.floor(x), y - np.floor(y)
            for column in range(side):
                i, j, share = at[column], at[column] + np.uint32(1), across[column]
                upper = single(plane[i]) + share * (single(plane[j]) - single(plane[i]))
                lower = single(below[i]) + share * (single(below[j]) - single(below[i]))
                luma[n, row, column] = upper + down[column] * (lower - upper)
        start, width, height = planes[picture, LEVELS]
        plane = pixels[start:]
        for row in range(side // 2):
            v = single(0.5) * (rows[2 * row] + rows[2 * row + 1])
            for column in range(side // 2):
                u = single(0.5) * (columns[2 * column] + columns[2 * column + 1])
                x = min(max(a * u + b * v, -reach[n, 0]), reach[n, 2]) + cx + single(0.5)
                y = min(max(c * u + d * v, -reach[n, 1]), reach[n, 3]) + cy + single(0.5)
                pair = min(max(np.int32(y) >> 1, 0), height - 1) * width + min(
                    max(np.int32(x) >> 1, 0), width - 1
                )
                at[column] = 2 * pair
            for column in range(side // 2):
                chroma[n, 0, row, column] = single(plane[at[column]]) - single(128)
                chroma[n, 1, row, column] = single(plane[at[column] + np.uint32(1)]) - single(128)
