"""What cameras and rooms do to a patch. Faces and negatives get the same, so none of it gives a face away.

Each change alters one patch's `luma` and `chroma` in place. `u` and `v` are where each sample lies on the
upright unit face.
"""

import math
from typing import NamedTuple

import numpy as np
from compiled import each, native, parallel
from jpegs import Array

from .sampling import Patches

#: Luma, Cb and Cr of the commonest masks: white, blue, black and green.
MASK_COLOURS = np.array([(205, 2, -2), (175, 20, -22), (35, 1, 0), (165, 2, -20)], np.float32)
TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
TO_RGB = np.linalg.inv(TO_YCBCR)
#: Drawing normal numbers afresh would be half of the work.
NOISE = np.random.default_rng(0).standard_normal(1 << 16).astype(np.float32)
single = np.float32


class Shares(NamedTuple):
    """Of the patches that get each change."""

    bearded: float = 0.0
    masked: float = 0.0
    sunglasses: float = 0.0
    occluded: float = 0.0
    framed: float = 0.0
    backlit: float = 0.0
    blurred: float = 0.0
    stage_lit: float = 0.0
    exposed: float = 0.0
    grey: float = 0.0


def degrade(
    patches: Patches, ticks: Array, poses: Array, shares: Shares, severity: Array, donors: Patches
) -> None:
    """In place.

    `ticks` and `poses` are in face sizes from a patch's centre: where its samples lie, and where its face is
    or might have been. Each patch's `severity` scales the shares of the changes that hide detail. What
    occludes is taken from `donors`, which show no face.
    """
    _degrade(
        *patches,
        ticks.astype(single),
        np.ascontiguousarray(poses, single),
        shares,
        severity.astype(single),
        *donors,
    )


@parallel
def _degrade(
    luma: Array,
    chroma: Array,
    ticks: Array,
    poses: Array,
    shares: Shares,
    severity: Array,
    other_luma: Array,
    other_chroma: Array,
) -> None:
    for n in each(len(luma)):
        donor = np.random.randint(len(other_luma))
        _degrade_one(
            luma[n], chroma[n], ticks, poses[n], shares, severity[n], other_luma[donor], other_chroma[donor]
        )


@native
def _degrade_one(
    luma: Array,
    chroma: Array,
    ticks: Array,
    pose: Array,
    shares: Shares,
    severity: float,
    other_luma: Array,
    other_chroma: Array,
) -> None:
    u, v = np.empty_like(luma), np.empty_like(luma)
    cos, sin = single(math.cos(pose[3]) / pose[2]), single(math.sin(pose[3]) / pose[2])
    for row in range(len(luma)):
        for column in range(len(luma)):
            x, y = ticks[column] - pose[0], ticks[row] - pose[1]
            u[row, column], v[row, column] = x * cos + y * sin, y * cos - x * sin
    if happens(severity * shares.bearded):
        wear_beard(luma, chroma, u, v)
    if happens(severity * shares.masked):
        wear_mask(luma, chroma, u, v)
    if happens(severity * shares.sunglasses):
        wear_sunglasses(luma, chroma, u, v)
    if happens(severity * shares.occluded):
        occlude(luma, chroma, u, v, other_luma, other_chroma)
    if happens(shares.framed):
        frame(luma, chroma, u, v, other_luma, other_chroma)
    if happens(severity * shares.backlit):
        backlight(luma, chroma, u, v)
    if happens(severity * shares.blurred):
        blur(luma, chroma, ticks)
    if happens(shares.stage_lit):
        stage_light(luma, chroma)
    if happens(shares.exposed):
        expose(luma, chroma, u, v)
        add_noise(luma, chroma)
    if happens(shares.grey):
        chroma[:] = 0


@native
def happens(share: float) -> bool:
    return bool(np.random.random() < share)


@native
def between(low: float, high: float) -> np.float32:
    return single(np.random.uniform(low, high))


@native
def sometimes(share: float, low: float, high: float) -> np.float32:
    return between(low, high) if happens(share) else single(0)


@native
def within(values: Array, low: float, high: float) -> Array:
    return np.minimum(np.maximum(values, single(low)), single(high))


@native
def block_means(plane: Array) -> Array:
    means = np.empty((len(plane) // 2, len(plane) // 2), single)
    for row in range(len(means)):
        upper, lower = plane[2 * row], plane[2 * row + 1]
        for x in range(len(means)):
            means[row, x] = single(0.25) * (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1])
    return means


@native
def cover(luma: Array, chroma: Array, fill: Array, hue: Array, opacity: Array) -> None:
    opacity = within(opacity, 0, 1)
    luma += opacity * (within(fill, 0, 255) - luma)
    chroma += block_means(opacity) * (hue - chroma)


@native
def flat_hue(blue: float, red: float) -> Array:
    return np.array([blue, red], single).reshape(2, 1, 1)


@native
def relight(luma: Array, chroma: Array, lit: Array) -> None:
    """Chroma rises and falls with the light."""
    lit = within(lit, 0, 255)
    chroma *= (block_means(lit) + single(4)) / (block_means(luma) + single(4))
    luma[:] = lit


@native
def occlude(luma: Array, chroma: Array, u: Array, v: Array, other_luma: Array, other_chroma: Array) -> None:
    """Something from one side, of skin or from another patch. A rounded box is a hand or a hat. An edge is a
    door or a book, which hides the surroundings too."""
    angle, distance = between(0, 2 * math.pi), between(0.2, 0.8)
    tilt, power = angle + between(-0.5, 0.5), between(0, 1)
    depth, length = distance * between(0.5, 1.1), between(0.12, 0.9)
    du, dv, cos, sin = u - distance * np.cos(angle), v - distance * np.sin(angle), np.cos(tilt), np.sin(tilt)
    along, across = np.square((du * cos + dv * sin) / depth), np.square((dv * cos - du * sin) / length)
    outside = along + across - power * np.minimum(along, across)
    opacity = single(4) - single(3.5) * outside
    if happens(0.35):
        opacity = single(25) * (u * cos + v * sin - between(0, 0.35))
    flatness, middle = single(min(max(between(-0.5, 1.1), 0), 1)), len(luma) // 4
    skin = single(luma[2 * middle, middle : 3 * middle].mean() * between(0.3, 1.7))
    hue = flat_hue(chroma[0, middle, middle], chroma[1, middle, middle]) * single(happens(0.6))
    fill = other_luma + flatness * (skin - other_luma)
    cover(luma, chroma, fill, other_chroma + flatness * (hue - other_chroma), opacity)


@native
def frame(luma: Array, chroma: Array, u: Array, v: Array, other_luma: Array, other_chroma: Array) -> None:
    """The face is in a photo, on a screen or in a call's tile, so its surroundings say nothing."""
    across = np.abs(u - between(-0.3, 0.3)) - between(0.75, 1.3)
    down = np.abs(v - between(-0.2, 0.3)) - between(0.75, 1.3)
    shown = single(happens(0.7))
    fill = shown * other_luma + (single(1) - shown) * between(0, 255)
    cover(luma, chroma, fill, shown * other_chroma, single(20) * np.maximum(across, down))


@native
def wear_beard(luma: Array, chroma: Array, u: Array, v: Array) -> None:
    """A dark moustache and a beard of any width. Without these, a goatee passes for a dog's muzzle."""
    side, width = u - between(-0.03, 0.03), between(0.1, 0.2) + sometimes(0.3, 0, 0.25)
    lip = v - between(0.1, 0.15) - between(0.5, 2.5) * np.square(side)
    moustache = np.square(side / between(0.16, 0.26)) + np.square(lip / between(0.035, 0.07))
    chin = np.square(side / width) + np.square((v - between(0.4, 0.5) + np.square(side)) / between(0.1, 0.2))
    hair = within(between(1.5, 5) * (single(1.1) - np.minimum(moustache, chin + sometimes(0.15, 2, 3))), 0, 1)
    relight(luma, chroma, luma * (single(1) - between(0.5, 0.92) * hair))


@native
def wear_mask(luma: Array, chroma: Array, u: Array, v: Array) -> None:
    """A medical mask, from the bridge of the nose to the chin."""
    side = (u - between(-0.05, 0.05)) / between(0.34, 0.46)
    below_top = v - between(-0.14, -0.02) - between(0, 0.13) * np.abs(side)
    inside = single(1) - np.sqrt(np.square(side) + np.square(np.maximum(v, single(0)) / between(0.45, 0.6)))
    tone, blue, red = MASK_COLOURS[np.random.randint(len(MASK_COLOURS))]
    strength, spread = between(0.3, 1.3), sometimes(0.2, 0, 25)
    hue = flat_hue(
        strength * blue + spread * np.random.normal(), strength * red + spread * np.random.normal()
    )
    pleats = between(0, 0.08) * np.sin(between(25, 50) * (v - single(0.1) * np.square(side)))
    shade = pleats + between(-0.25, 0.25) * side - between(0, 0.6) * v + between(0.7, 1.25)
    cover(luma, chroma, tone * shade, hue, np.minimum(single(30) * below_top, single(12) * inside))


@native
def wear_sunglasses(luma: Array, chroma: Array, u: Array, v: Array) -> None:
    """Two lenses and their bridge."""
    outwards, lower = np.abs(u - between(-0.03, 0.03)), v + between(0.17, 0.22)
    across, down = (
        np.square((outwards - between(0.2, 0.23)) / between(0.15, 0.2)),
        np.square(lower / between(0.09, 0.16)),
    )
    lens = single(6) * (single(1) - across - down + between(0, 0.8) * np.minimum(across, down))
    frame = np.minimum(
        single(60) * (between(0.015, 0.035) - np.abs(lower + single(0.05))),
        single(30) * (single(0.45) - outwards),
    )
    fill = between(5, 50) + sometimes(0.3, 0, 80) + between(-100, 100) * lower
    tint = sometimes(0.3, 0, 12)
    hue = flat_hue(tint * np.random.normal(), tint * np.random.normal())
    cover(luma, chroma, fill, hue, np.minimum(np.maximum(lens, frame), between(0.75, 1.3)))


@native
def backlight(luma: Array, chroma: Array, u: Array, v: Array) -> None:
    """The head, and often the shoulders, darkened against brighter surroundings."""
    width = between(0.45, 0.7)
    head = np.square(u / width) + np.square((v + between(0, 0.15)) / (width * between(1, 1.4)))
    body = np.square(u / single(1.3)) + np.square((v - single(1.4) - sometimes(0.4, 2, 3)) / single(0.9))
    inside = within((single(1) - np.minimum(head, body)) * between(2, 10) + single(0.5), 0, 1)
    relight(luma, chroma, luma * np.exp(between(0, 0.6)) * (single(1) - between(0.3, 0.9) * inside))


@native
def blur(luma: Array, chroma: Array, ticks: Array) -> None:
    """Defocus and motion: the two axes get different amounts."""
    sigma = single(0.01 + 0.085 * between(0, 1) ** 2)
    middles = single(0.5) * (ticks[::2] + ticks[1::2])
    for _ in range(2):
        spread = sigma * min(between(0.2, 2), single(1))
        luma[:] = _blur_columns(luma, ticks, spread).T
        for plane in chroma:
            plane[:] = _blur_columns(plane, middles, spread).T


@native
def _blur_columns(plane: Array, ticks: Array, sigma: float) -> Array:
    blurred = np.zeros_like(plane)
    for row in range(len(plane)):
        total = single(0)
        for other in range(len(plane)):
            # Nearly a Gaussian, but it ends.
            weight = single(1 - ((ticks[row] - ticks[other]) / sigma) ** 2 / 9)
            if weight > 0:
                weight = weight * weight * weight
                total += weight
                for column in range(len(plane)):
                    blurred[row, column] += weight * plane[other, column]
        for column in range(len(plane)):
            blurred[row, column] /= total
    return blurred


@native
def stage_light(luma: Array, chroma: Array) -> None:
    """A lamp of one strong colour. The other channels are dimmed, and leak into its own."""
    gains = np.exp(-3 * np.random.random(3) ** 1.5)
    leak = np.random.random(3)
    leak *= np.random.random() / leak.sum()
    lamp = (np.eye(3) * (1 - leak.sum()) + leak) * (gains / gains.max()).reshape(3, 1) * between(0.8, 1.5)
    matrix = (TO_YCBCR @ lamp @ TO_RGB).astype(single)
    grey, blue, red = block_means(luma), chroma[0].copy(), chroma[1].copy()
    for row in range(len(luma)):
        for column in range(len(luma)):
            tint = matrix[0, 1] * blue[row // 2, column // 2] + matrix[0, 2] * red[row // 2, column // 2]
            luma[row, column] = min(max(matrix[0, 0] * luma[row, column] + tint, single(0)), single(255))
    for plane in range(2):
        chroma[plane] = matrix[plane + 1, 0] * grey + matrix[plane + 1, 1] * blue + matrix[plane + 1, 2] * red


@native
def expose(luma: Array, chroma: Array, u: Array, v: Array) -> None:
    """Side light, exposure, haze and white balance."""
    # Webcams often crush the shadows and blow out the skin.
    harshness = sometimes(0.12, 0, 0.9)
    exposure = between(-0.35, 0.35) - sometimes(0.2, 0, 2.3) + harshness
    gamma, haze = np.exp(between(-0.45, 0.45)) + harshness, sometimes(0.25, 0, 0.2)
    curve = (255 * np.exp(exposure) * (np.arange(34) / 31.875) ** gamma).astype(single)
    sideways, downwards, lit = sometimes(0.4, -0.65, 0.65), sometimes(0.3, -0.4, 0.4), np.empty_like(luma)
    for row in range(len(luma)):
        for column in range(len(luma)):
            level = luma[row, column] * single(1 / 8)
            knot = np.uint32(level)
            tone = curve[knot] + (level - single(knot)) * (curve[knot + np.uint32(1)] - curve[knot])
            shade = single(1) + sideways * u[row, column] + downwards * v[row, column]
            shade = min(max(shade, single(0.55)), single(1.45))
            lit[row, column] = tone * shade * shade
    relight(luma, chroma, lit)
    luma += haze * (single(160) - luma)
    saturation, turn = np.exp(between(-0.7, 0.4)), between(-0.2, 0.2) + sometimes(0.1, -1, 1)
    cos, sin, blue, red = (
        saturation * np.cos(turn),
        saturation * np.sin(turn),
        chroma[0].copy(),
        chroma[1].copy(),
    )
    cast = block_means(luma) * (single(0.02) + sometimes(0.15, 0, 0.12))
    chroma[0] = blue * cos - red * sin + cast * single(np.random.normal())
    chroma[1] = blue * sin + red * cos + cast * single(np.random.normal())


@native
def add_noise(luma: Array, chroma: Array) -> None:
    """A coarser patch averages more pixels, and so has less of it. Its colour is from single pixels."""
    strength = single(0.3 + 4 * sometimes(0.4, 0, 1) ** 2)
    noise = NOISE[np.random.randint(len(NOISE) - 2 * luma.size) :]
    grain = noise[: luma.size].reshape(luma.shape)
    luma[:] = within(luma + grain * single(strength * min(len(luma) / 40, 1.2) ** 2), 0, 255)
    # A GIF's dither is far stronger than any sensor's noise.
    speckle = single(0.7 * strength) + sometimes(0.06, 0, 25)
    chroma += noise[luma.size : luma.size + chroma.size].reshape(chroma.shape) * speckle
