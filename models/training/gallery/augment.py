"""Turns tiles into network inputs, clean or as a poor webcam and our detector would give them."""

import math
from random import Random

import cv2
import numpy as np
import torch
from cv2.typing import MatLike
from torch import Tensor

from gallery.views import View

LEVELS = np.linspace(0, 1, 256)


def normalise(pixels: Tensor) -> Tensor:
    """Cancels exposure. `pixels` is faces x rows x columns x RGB, from 0 to 255."""
    pixels = pixels.float()
    level = pixels.flatten(1).norm(dim=1).view(-1, 1, 1, 1) / math.sqrt(pixels[0].numel())
    inputs: Tensor = (pixels * (2 / (level + 8))).sub_(1.5).permute(0, 3, 1, 2)
    return inputs


def warp(
    tile: MatLike, view: View, zoom: float, turn: float, mirror: float, shift: tuple[float, float]
) -> MatLike:
    step = zoom * view.span / (view.span + 2 * view.margin) * view.tile / view.input
    cos, sin = step * math.cos(turn), step * math.sin(turn)
    middle, tile_middle = (view.input - 1) / 2, (view.tile - 1) / 2
    rows = [(cos * mirror, -sin, shift[0]), (sin * mirror, cos, shift[1])]
    matrix = np.array([(a, b, tile_middle + by - (a + b) * middle) for a, b, by in rows])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(tile, matrix, (view.input,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def spoil(tile: MatLike, view: View, random: Random) -> MatLike:
    def normal(spread: float) -> float:
        return random.gauss(0, spread)

    zoom, turn, mirror = math.exp(normal(0.05)), normal(0.06), random.choice((-1, 1))
    slip = 2 * view.tile / (view.span + 2 * view.margin)
    pixels = warp(tile, view, zoom, turn, mirror, (normal(slip), normal(slip)))
    if random.random() < 0.25:
        side = random.randint(26, 56)
        pixels = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(pixels, (view.input,) * 2)
    if random.random() < 0.4:
        haze = max(0, normal(0.08))
        pixels = cv2.LUT(
            pixels, (255 * (haze + (1 - haze) * LEVELS ** math.exp(normal(0.25)))).astype(np.uint8)
        )
    colourfulness = 0 if random.random() < 0.05 else math.exp(normal(0.15))
    gains = np.exp(normal(0.15) + np.array([[normal(0.04)] for _ in range(3)]))
    pixels = cv2.transform(pixels, (colourfulness * np.eye(3) + (1 - colourfulness) / 3) * gains)
    if random.random() < 0.3:
        places = np.linspace(-1, 1, view.input, dtype=np.float32)
        light = np.outer(np.exp(normal(0.2) * places), np.exp(normal(0.3) * places).repeat(3))
        pixels = cv2.convertScaleAbs(pixels * light.reshape(pixels.shape))
    if random.random() < 0.1:
        noise = np.random.default_rng(random.getrandbits(32)).normal(0, random.uniform(2, 8), pixels.shape)
        pixels = cv2.convertScaleAbs(pixels + noise)
    return pixels


def clean(tiles: Tensor, view: View) -> Tensor:
    warped = [warp(tile, view, 1, 0, 1, (0, 0)) for tile in tiles.numpy()]
    return normalise(torch.from_numpy(np.stack(warped)))


def spoiled(tiles: Tensor, view: View, random: Random) -> Tensor:
    return normalise(torch.from_numpy(np.stack([spoil(tile, view, random) for tile in tiles.numpy()])))
