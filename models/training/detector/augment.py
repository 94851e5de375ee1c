"""What cameras and rooms do to a patch. Faces and negatives get the same, so none of it gives a face away.

Each change takes the patches, and `u` and `v`: where each sample lies on the upright unit face.
"""

import math
from collections.abc import Callable
from functools import partial

import torch
from accelerator import constant
from torch import Tensor

from .encoding import Patches, block_means
from .geometry import to_face

#: Luma, Cb and Cr of the commonest masks: white, blue, black and green.
MASK_COLOURS = (205.0, 2, -2), (175, 20, -22), (35, 1, 0), (165, 2, -20)

Change = Callable[[Patches, Tensor, Tensor], Patches]


class Dice:
    """Random numbers shaped (n, 1, 1), to broadcast over a batch of patches."""

    def __init__(self, patches: Patches) -> None:
        self.shape = (len(patches.luma), 1, 1)

    def between(self, low: float, high: float) -> Tensor:
        return torch.empty(self.shape).uniform_(low, high)

    def sometimes(self, share: float, low: float, high: float) -> Tensor:
        """Between `low` and `high` for a `share` of the patches, and otherwise 0."""
        return self.between(low, high) * (self.between(0, 1) < share)


def cover(patches: Patches, fill: Patches, opacity: Tensor) -> Patches:
    chroma = torch.lerp(patches.chroma, fill.chroma, block_means(opacity)[:, None])
    return Patches(torch.lerp(patches.luma, fill.luma, opacity), chroma)


def relight(patches: Patches, luma: Tensor) -> Patches:
    """Chroma rises and falls with the light."""
    return Patches(
        luma, patches.chroma * ((block_means(luma) + 4) / (block_means(patches.luma) + 4))[:, None]
    )


def occlude(patches: Patches, u: Tensor, v: Tensor) -> Patches:
    """A rounded box from one side, such as a hand, a book or a hat, of skin or from another patch."""
    dice = Dice(patches)
    angle, distance = dice.between(0, 2 * math.pi), dice.between(0.2, 0.8)
    tilt, power = angle + dice.between(-0.5, 0.5), dice.between(0, 1)
    depth, length = distance * dice.between(0.5, 1.1), dice.between(0.12, 0.9)
    du, dv, cos, sin = u - distance * angle.cos(), v - distance * angle.sin(), tilt.cos(), tilt.sin()
    along, across = ((du * cos + dv * sin) / depth).square(), ((dv * cos - du * sin) / length).square()
    outside = torch.lerp(along + across, torch.maximum(along, across), power)
    # The batch ends with its negatives, so filling from there brings in no second face.
    donors = torch.randint(len(u) * 3 // 4, len(u), (len(u),))
    flatness, middle = dice.between(-0.5, 1.1).clamp(0, 1), len(u[0]) // 4
    skin = (patches.luma.mean((1, 2), keepdim=True) * dice.between(0.3, 1.7)).clamp(max=255)
    hue = patches.chroma[..., middle, middle, None, None] * (dice.between(0, 1) < 0.6)[:, None]
    fill = Patches(
        torch.lerp(patches.luma[donors].transpose(1, 2), skin, flatness),
        torch.lerp(patches.chroma[donors].transpose(2, 3), hue, flatness[:, None]),
    )
    return cover(patches, fill, (4 - 3.5 * outside).clamp(0, 1))


def wear_mask(patches: Patches, u: Tensor, v: Tensor) -> Patches:
    """A medical mask, from the bridge of the nose to the chin."""
    dice = Dice(patches)
    side = (u - dice.between(-0.05, 0.05)) / dice.between(0.34, 0.46)
    below_top = v - dice.between(-0.14, -0.02) - dice.between(0, 0.13) * side.abs()
    within = 1 - (side.square() + (v.clamp(min=0) / dice.between(0.45, 0.6)).square()).sqrt()
    colour = constant(*MASK_COLOURS)[torch.randint(len(MASK_COLOURS), (len(u),))][..., None, None]
    hue = (
        colour[:, 1:] * dice.between(0.3, 1.3)[:, None]
        + 25 * torch.randn(len(u), 2, 1, 1) * dice.sometimes(0.2, 0, 1)[:, None]
    )
    pleats = dice.between(0, 0.08) * (dice.between(25, 50) * (v - 0.1 * side.square())).sin()
    shade = pleats + dice.between(-0.25, 0.25) * side - dice.between(0, 0.7) * v + dice.between(-0.35, 0.25)
    fill = Patches((colour[:, 0] * shade.exp()).clamp(max=255), hue.expand_as(patches.chroma))
    return cover(patches, fill, torch.minimum(30 * below_top, 12 * within).clamp(0, 1))


def backlight(patches: Patches, u: Tensor, v: Tensor) -> Patches:
    """The head, and often the shoulders, darkened against brighter surroundings."""
    dice = Dice(patches)
    width = dice.between(0.45, 0.7)
    head = (u / width).square() + ((v + dice.between(0, 0.15)) / (width * dice.between(1, 1.4))).square()
    body = (u / 1.3).square() + ((v - 1.4 - dice.sometimes(0.4, 2, 3)) / 0.9).square()
    inside = ((1 - torch.minimum(head, body)) * dice.between(2, 10) + 0.5).clamp(0, 1)
    shade = dice.between(0, 0.6) - dice.between(0.4, 2.1) * inside
    return relight(patches, (patches.luma * shade.exp()).clamp(max=255))


def blur(face_samples: float, patches: Patches, _u: Tensor, _v: Tensor) -> Patches:
    """Defocus and motion: the two axes get different amounts. A face is `face_samples` wide."""
    dice = Dice(patches)
    sigma = face_samples * (0.01 + 0.06 * dice.between(0, 1) ** 2)
    across, down = (sigma * dice.between(0.2, 2).clamp(max=1) for _ in range(2))

    def blurred(planes: Tensor, zoom: float) -> Tensor:
        ticks = torch.arange(planes.shape[-1]) / zoom
        apart = (ticks - ticks[:, None]).square()
        rows, columns = ((-0.5 * apart / each.square()).softmax(2)[:, None] for each in (down, across))
        return rows @ planes @ columns.mT

    return Patches(blurred(patches.luma[:, None], 1)[:, 0], blurred(patches.chroma, 0.5))


def expose(patches: Patches, u: Tensor, v: Tensor) -> Patches:
    """Side light, exposure, haze, white balance and sensor noise."""
    dice = Dice(patches)
    shade = torch.addcmul(dice.sometimes(0.4, -1.3, 1.3) * u, dice.sometimes(0.3, -0.8, 0.8), v)
    # Webcams often crush the shadows and blow out the skin.
    harshness = dice.sometimes(0.12, 0, 0.9)
    exposure = dice.between(-0.35, 0.35) - dice.sometimes(0.17, 0, 2.0) + harshness
    gamma, haze = dice.between(-0.45, 0.45).exp() + harshness, dice.sometimes(0.25, 0, 0.2)
    lit = ((patches.luma + 0.3) / 255).log_().mul_(gamma).add_(shade).add_(exposure).exp_().clamp_(max=1)
    luma, chroma = relight(patches, 255 * lit)
    # A coarser patch averages more pixels, and so has less noise.
    noise = (0.3 + dice.sometimes(0.4, 0, 1) ** 2 * 4) * min(luma.shape[1] / 40, 1.2) ** 2
    luma = torch.addcmul(luma * (1 - haze) + 160 * haze, torch.randn_like(luma), noise).clamp_(0, 255)
    saturation, turn = dice.between(-0.7, 0.4).exp(), dice.between(-0.2, 0.2) + dice.sometimes(0.1, -1, 1)
    cos, sin, (blue, red) = saturation * turn.cos(), saturation * turn.sin(), chroma.unbind(1)
    cast = torch.randn(len(luma), 2, 1, 1) * (0.02 + dice.sometimes(0.15, 0, 0.12))[:, None]
    chroma = (
        torch.stack([blue * cos - red * sin, blue * sin + red * cos], 1) + cast * block_means(luma)[:, None]
    )
    return Patches(luma, torch.addcmul(chroma, torch.randn_like(chroma), 0.5 * noise[:, None]))


def degrade(patches: Patches, span: float, poses: Tensor, occluded: float, gently: bool) -> Patches:
    """`poses` say, in face sizes from its centre, where each patch's face is or might have been."""
    side = patches.luma.shape[1]
    ticks = ((torch.arange(side) + 0.5) / side - 0.5) * span
    origin, right, down = to_face(poses, constant((0.0, 0), (1, 0), (0, 1))[None]).unbind(1)
    across, along = (
        (right - origin)[..., None, None] * ticks,
        (down - origin)[..., None, None] * ticks[:, None],
    )
    u, v = (origin[..., None, None] + across + along).unbind(1)
    severity = 0.4 if gently else 1
    changes: list[tuple[Change, float]] = [
        (wear_mask, 0.06 * severity),
        (occlude, occluded * severity),
        (backlight, 0.1 * severity),
        (partial(blur, side / span), 0.2 * severity),
        # Some stay as they are, since a mined negative is hardest just as it was found.
        (expose, 0.7),
    ]
    apply(changes, patches, u, v)
    return sometimes_grey(patches, 0.55 if gently else 0.25)


def apply(changes: list[tuple[Change, float]], patches: Patches, u: Tensor, v: Tensor) -> None:
    """Makes each change to its share of `patches`, in place."""
    for change, share in changes:
        chosen = torch.rand(len(u)).argsort()[: math.ceil(share * len(u))].sort().values
        some = Patches(*(planes.index_select(0, chosen) for planes in patches))
        for planes, changed in zip(patches, change(some, u[chosen], v[chosen]), strict=True):
            planes.index_copy_(0, chosen, changed)


def sometimes_grey(patches: Patches, share: float = 0.25) -> Patches:
    return Patches(patches.luma, patches.chroma * (torch.rand(len(patches.luma), 1, 1, 1) > share))
