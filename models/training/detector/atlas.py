"""Every training picture's pyramid and faces, sampled at the levels that the Rust sampler reads."""

from pathlib import Path
from typing import NamedTuple

import cv2
import jpegs
import numpy as np
import torch
from jpegs import Array
from torch import Tensor

from .encoding import Patches, block_means
from .geometry import pose_of

LEVELS = 6
LEAST_STEP = 0.8
#: Crowds of more faces give no negatives: they are slow to check, and their labels miss some.
MOST_FACES = 96


class Source(NamedTuple):
    positives: float
    negatives: float
    #: The weight of its landmarks and head directions in the loss.
    trust: float


SOURCES = {
    "wider": Source(0.54, 0.66, 0.35),
    "masks": Source(0.06, 0.01, 0.1),
    "mtfl": Source(0.21, 0.03, 1.0),
    "celeba": Source(0.11, 0.03, 0.35),
    "utkface": Source(0.08, 0.0, 0.35),
    "houses": Source(0.0, 0.14, 0.0),
    "scenes": Source(0.0, 0.13, 0.0),
}


def pyramid(picture: Array) -> tuple[list[tuple[int, int]], Array, Array]:
    """Each octave's width and height; all their luma; and all their Cb and Cr, a pair to a word."""
    levels = [picture]
    while len(levels) < LEVELS:
        height, width = levels[-1].shape[0] // 2, levels[-1].shape[1] // 2
        even = levels[-1][: 2 * height, : 2 * width]
        is_last = min(height, width) < 2
        levels.append(
            levels[-1] if is_last else cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        )
    luma, red, blue = cv2.split(np.concatenate([level.reshape(1, -1, 3) for level in levels], 1))
    extents = [(level.shape[1], level.shape[0]) for level in levels]
    return extents, luma.ravel(), cv2.merge([blue, red]).ravel().view(np.int16)


class Atlas:
    def __init__(self, work: Path) -> None:
        faces: list[Tensor] = []
        ignored: list[Tensor] = []
        complete: list[bool] = []
        sources: list[int] = []
        extents, luma, chroma = [], [], []
        for index, source in enumerate(SOURCES):
            pack = np.load(work / f"{source}.npz")
            for key, rows in (("faces", faces), ("ignored", ignored)):
                rows.append(torch.tensor(pack[key]))
                rows[-1][:, 0] += len(complete)
            complete += pack["complete"].tolist()
            sources += [index] * len(pack["complete"])
            for sides, grey, colour in jpegs.decoded(pack, pyramid):
                extents += sides
                luma.append(torch.as_tensor(grey))
                chroma.append(torch.as_tensor(colour))
        self.luma, self.chroma, self.level_extents = _flat(luma), _flat(chroma), torch.tensor(extents)
        self.level_starts = self.level_extents.prod(1).cumsum(0) - self.level_extents.prod(1)
        #: Width and height of each picture.
        self.extents = self.level_extents[::LEVELS].float()
        self.complete, source_of = torch.tensor(complete), torch.tensor(sources)
        shares = torch.tensor([*SOURCES.values()])

        table = torch.cat(faces)
        self.face_picture, self.face_landmarks = table[:, 0].long(), table[:, 1:11].view(-1, 5, 2)
        self.face_pose, self.face_direction = pose_of(self.face_landmarks), table[:, 11:]
        self.face_trust = shares[source_of[self.face_picture], 2]
        # The smallest faces are a blur, and WIDER FACE has mostly those.
        weight = ((self.face_pose[:, 2] - 13) / 17).clamp(0, 1)
        self.face_weights = _scaled(weight, source_of[self.face_picture], shares[:, 0])

        known = torch.cat([torch.cat([table[:, :1], self.face_pose[:, :3]], 1), *ignored])
        slots = np.tile(np.array([-1e4, -1e4, 1], np.float32), (len(complete), MOST_FACES, 1))
        counts = [0] * len(complete)
        for picture, *face in known[known[:, 3] >= 8].tolist():
            slots[int(picture), counts[int(picture)] % MOST_FACES] = face
            counts[int(picture)] += 1
        self.known_faces = torch.tensor(slots)
        weight = (torch.tensor(counts) <= MOST_FACES) * self.extents.prod(1) ** 0.7
        self.picture_weights = _scaled(weight, source_of, shares[:, 1])

    def is_face_free(self, places: Tensor, distance: float, log_ratio: float) -> Tensor:
        """Whether each place is farther than `distance` sizes or `log_ratio` from every face.

        Where not all faces are labelled, only the surroundings of those that are can be trusted.
        """
        pictures, size = places[:, 0].long(), places[:, 3:4]
        faces = self.known_faces[pictures]
        apart = (faces[..., :2] - places[:, None, 1:3]).square().sum(2).sqrt()
        near = (apart < distance * torch.maximum(faces[..., 2], size)) & (
            (faces[..., 2] / size).log().abs() < log_ratio
        )
        return ~near.any(1) & (self.complete[pictures] | (apart < 0.9 * faces[..., 2]).any(1))

    def sample(self, places: Tensor, steps: Tensor, side: int, vary: bool = False) -> Patches:
        """Squares about `places`: rows of (picture, cx, cy). The columns of `steps` lead right and down.

        With `vary`, some come from a coarser level, as small faces do, and some meet a made-up frame edge.
        """
        step = (steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0]).abs().sqrt()
        level = (step / LEAST_STEP).log2()
        if vary:
            level = level + 1.3 * min(side / 40, 1) ** 6 * torch.rand_like(level) ** 6
        level = level.floor().clamp(0, LEVELS - 1)
        zoom, index = (0.5**level)[:, None], places[:, 0].long() * LEVELS + level.long()
        centres, steps = (places[:, 1:3] + 0.5) * zoom - 0.5, steps * zoom[..., None]
        extents = self.level_extents[index]
        first, last = torch.zeros_like(centres), extents - 1.01
        if vary:
            reach = (0.08 + 0.4 * torch.rand_like(last)) * side * step[:, None] * zoom
            edge = torch.rand_like(last)
            first = torch.where(edge < 0.025, (centres - reach).clamp(first, last), first)
            last = torch.where(edge > 0.975, (centres + reach).clamp(first, last), last)

        ticks = torch.arange(side) - (side - 1) / 2
        across, down = steps[..., None, None].unbind(2)
        points = centres[..., None, None] + across * ticks + down * ticks[:, None]
        points.clamp_(first[..., None, None], last[..., None, None])
        corners = points.int()
        right, below = points.frac_().unbind(1)
        width = extents[:, 0, None, None]
        at = torch.addcmul(corners[:, 0], corners[:, 1], width.int()) + self.level_starts[index, None, None]
        upper, lower = (
            torch.lerp(self.luma[row].float(), self.luma[1:][row].float(), right) for row in (at, at + width)
        )
        # Like the core, it takes the nearest pixel's colour.
        nearest = at + ((right > 0.5) + (below > 0.5) * width.int())
        colour = self.chroma[nearest][..., None].view(torch.uint8).permute(0, 3, 1, 2).float()
        return Patches(torch.lerp(upper, lower, below), block_means(colour).contiguous() - 128)


def draw(weights: Tensor, count: int) -> Tensor:
    odds = weights.cumsum(0)
    return torch.searchsorted(odds, torch.rand(count) * odds[-1]).clamp(max=len(odds) - 1)


def _flat(parts: list[Tensor]) -> Tensor:
    """It empties `parts`, which hold gigabytes."""
    whole = torch.cat(parts)
    parts.clear()
    return whole


def _scaled(weight: Tensor, source: Tensor, shares: Tensor) -> Tensor:
    """The weights of each source, scaled to add up to its share."""
    totals = torch.zeros(len(shares)).index_add_(0, source, weight).clamp(min=1e-9)
    return weight * shares[source] / totals[source]
