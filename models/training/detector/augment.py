"""What cameras and rooms do to a patch. Faces and negatives get the same, so none of it gives a face away."""

import math

import torch
from torch import Tensor

from .networks import SPAN


class Dice:
    """Random numbers shaped (n, 1, 1), to broadcast over a batch of patches."""

    def __init__(self, patches: Tensor) -> None:
        self.shape, self.device = (len(patches), 1, 1), patches.device

    def between(self, low: float, high: float) -> Tensor:
        return torch.empty(self.shape, device=self.device).uniform_(low, high)

    def sometimes(self, share: float, low: float, high: float) -> Tensor:
        """Between `low` and `high` for a `share` of the patches, and otherwise 0."""
        return self.between(low, high) * (self.between(0, 1) < share)


def occlude(patches: Tensor, x: Tensor, y: Tensor, landmarks: Tensor, share: float) -> Tensor:
    """Lay a rounded box, filled from another patch, over the face, sparing two landmarks or more."""
    dice = Dice(patches)
    angle, distance = dice.between(0, 2 * math.pi), dice.between(0.2, 0.8)
    tilt = angle + dice.between(-0.5, 0.5)
    centre = landmarks.mean(1)[..., None]
    cx, cy = centre[:, :1] + distance * angle.cos(), centre[:, 1:] + distance * angle.sin()
    depth, length, roundness = distance * dice.between(0.5, 1.1), dice.between(0.12, 0.9), dice.between(2, 8)
    cos, sin = tilt.cos(), tilt.sin()

    def outside(x: Tensor, y: Tensor) -> Tensor:
        dx, dy = x - cx, y - cy
        along, across = dx * (cos / depth) + dy * (sin / depth), dy * (cos / length) - dx * (sin / length)
        return along.abs() ** roundness + across.abs() ** roundness

    hidden = (outside(landmarks[..., :1], landmarks[..., 1:]) < 1).sum(1, keepdim=True)
    opacity = (dice.between(0, 1) < share) & (hidden <= 3)
    # The batch ends with its negatives, so filling from there brings in no second face.
    donors = torch.randint(len(patches) * 3 // 4, len(patches), (len(patches),), device=patches.device)
    texture = patches[donors].transpose(1, 2)
    skin = patches.mean((1, 2), keepdim=True) * dice.between(0.3, 1.7)
    fill = torch.lerp(texture, skin.clamp(max=255), dice.between(-0.5, 1.1).clamp(0, 1))
    return torch.lerp(patches, fill, (2 - 1.5 * outside(x, y)).clamp(0, 1) * opacity)


def blur(patches: Tensor, passes: int) -> Tensor:
    """Defocus and motion: the two axes get different amounts."""
    dice = Dice(patches)
    amount = dice.sometimes(0.22, 0, 0.3)
    for axis in (1, 2):
        weight, side = amount * dice.between(0, 2).clamp(max=1), patches.shape[axis]
        for _ in range(passes):
            padded = torch.cat([patches.narrow(axis, 0, 1), patches, patches.narrow(axis, side - 1, 1)], axis)
            neighbours = padded.narrow(axis, 0, side) + padded.narrow(axis, 2, side)
            patches = torch.addcmul(patches * (1 - 2 * weight), neighbours, weight)
    return patches


def light(patches: Tensor, x: Tensor, y: Tensor, centre: Tensor) -> Tensor:
    """Side light, backlight, exposure and sensor noise."""
    dice = Dice(patches)
    dx, dy = x - centre[:, 0, None, None], y - centre[:, 1, None, None]
    shade = dice.sometimes(0.4, -1.3, 1.3) * dx + dice.sometimes(0.3, -0.8, 0.8) * dy
    head = (4 - 3 * ((dx * dice.between(1.6, 2.3)) ** 2 + (dy * dice.between(1.3, 1.7)) ** 2)).clamp(0, 1)
    shade = shade + dice.sometimes(0.2, 0.2, 1.5) * (0.55 - head)
    exposure = dice.between(-0.35, 0.35) - dice.sometimes(0.2, 0, 2.0)
    # Webcams often crush the shadows and blow out the skin.
    harshness = dice.sometimes(0.2, 0, 0.9)
    gamma = dice.between(-0.45, 0.45).exp() + harshness
    tones = (patches / 255).clamp(min=1e-3).log() * gamma + shade + exposure + harshness
    lit = 255 * tones.exp().clamp(max=1)
    # A coarser patch averages more pixels, and so has less noise.
    noise = (0.3 + dice.sometimes(0.4, 0, 1) ** 2 * 4) * patches.shape[1] / 40
    return torch.addcmul(lit, torch.randn_like(lit), noise)


def degrade(patches: Tensor, landmarks: Tensor, occluded_share: float) -> Tensor:
    """`landmarks` (n, 5, 2) say where each patch's face is or, for a negative, might have been."""
    side = patches.shape[1]
    ticks = ((torch.arange(side, device=patches.device) + 0.5) / side - 0.5) * SPAN
    x, y = ticks.view(1, 1, side), ticks.view(1, side, 1)
    changed = blur(occlude(patches, x, y, landmarks, occluded_share), passes=1 if side <= 16 else 2)
    # Some stay as they are, since a mined negative is hardest just as it was found.
    return torch.where(Dice(patches).between(0, 1) < 0.25, patches, light(changed, x, y, landmarks.mean(1)))
