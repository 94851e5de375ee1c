"""Turns tiles into network inputs, clean or as a poor webcam and our detector would give them."""

import math
from random import Random

import cv2
import numpy as np
import torch
from cv2.typing import MatLike
from torch import Tensor

from gallery.celeba import SIDE, TILE

INPUT = 64
# How many of CelebA's pixels the input spans, which is also the side of the portrait in Rust.
PORTRAIT = 160
LEVELS = np.linspace(0, 1, 256)
PLACES = np.linspace(-1, 1, INPUT, dtype=np.float32)


def normalise(pixels: Tensor) -> Tensor:
    """Cancels exposure. `pixels` is faces x rows x columns x RGB, from 0 to 255."""
    pixels = pixels.float()
    level = pixels.flatten(1).norm(dim=1).view(-1, 1, 1, 1) / math.sqrt(pixels[0].numel())
    inputs: Tensor = (pixels * (2 / (level + 8))).sub_(1.5).permute(0, 3, 1, 2)
    return inputs


def warp(tile: MatLike, zoom: float, turn: float, mirror: float, shift: tuple[float, float]) -> MatLike:
    step = zoom * PORTRAIT / SIDE * TILE / INPUT
    cos, sin = step * math.cos(turn), step * math.sin(turn)
    middle, tile_middle = (INPUT - 1) / 2, (TILE - 1) / 2
    rows = [(cos * mirror, -sin, shift[0]), (sin * mirror, cos, shift[1])]
    matrix = np.array([(a, b, tile_middle + by - (a + b) * middle) for a, b, by in rows])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(tile, matrix, (INPUT, INPUT), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def spoil(tile: MatLike, random: Random) -> MatLike:
    def normal(spread: float) -> float:
        return random.gauss(0, spread)

    pixels = warp(tile, math.exp(normal(0.05)), normal(0.06), random.choice((-1, 1)), (normal(1), normal(1)))
    if random.random() < 0.25:
        side = random.randint(26, 56)
        pixels = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(pixels, (INPUT, INPUT))
    if random.random() < 0.4:
        haze = max(0, normal(0.08))
        pixels = cv2.LUT(
            pixels, (255 * (haze + (1 - haze) * LEVELS ** math.exp(normal(0.25)))).astype(np.uint8)
        )
    colourfulness = 0 if random.random() < 0.05 else math.exp(normal(0.15))
    gains = np.exp(normal(0.15) + np.array([[normal(0.04)] for _ in range(3)]))
    pixels = cv2.transform(pixels, (colourfulness * np.eye(3) + (1 - colourfulness) / 3) * gains)
    if random.random() < 0.3:
        light = np.outer(np.exp(normal(0.2) * PLACES), np.exp(normal(0.3) * PLACES).repeat(3))
        pixels = cv2.convertScaleAbs(pixels * light.reshape(pixels.shape))
    if random.random() < 0.1:
        noise = np.random.default_rng(random.getrandbits(32)).normal(0, random.uniform(2, 8), pixels.shape)
        pixels = cv2.convertScaleAbs(pixels + noise)
    return pixels


def clean(tiles: Tensor) -> Tensor:
    return normalise(torch.from_numpy(np.stack([warp(tile, 1, 0, 1, (0, 0)) for tile in tiles.numpy()])))


def spoiled(tiles: Tensor, random: Random) -> Tensor:
    return normalise(torch.from_numpy(np.stack([spoil(tile, random) for tile in tiles.numpy()])))
