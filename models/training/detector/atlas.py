"""Every training picture's pyramid and faces, sampled at the levels that the Rust sampler reads."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from .geometry import pose_of
from .prepare import LEVELS
from .teachers import Array

LEAST_STEP = 0.8
#: Crowds of more faces give no negatives: they are slow to check, and their labels miss some.
MOST_FACES = 48


class Source(NamedTuple):
    positives: float
    negatives: float
    #: The weight of its landmarks and head directions in the loss.
    trust: float


SOURCES = {
    "wider": Source(0.52, 0.62, 0.35),
    "masks": Source(0.07, 0.01, 0.15),
    "mtfl": Source(0.21, 0.03, 1.0),
    "celeba": Source(0.11, 0.03, 0.35),
    "utkface": Source(0.09, 0.0, 0.35),
    "houses": Source(0.0, 0.15, 0.0),
    "scenes": Source(0.0, 0.16, 0.0),
}


class Atlas:
    def __init__(self, work: Path) -> None:
        self.levels: list[Array] = []
        faces: list[Tensor] = []
        ignored: list[Tensor] = []
        complete: list[bool] = []
        sources: list[int] = []
        for index, source in enumerate(SOURCES):
            pack, pixels = (
                np.load(work / f"{source}.npz"),
                np.asarray(np.memmap(work / f"{source}.pixels", mode="r")),
            )
            for key, rows in (("faces", faces), ("ignored", ignored)):
                rows.append(torch.tensor(pack[key]))
                rows[-1][:, 0] += len(complete)
            complete += pack["complete"].tolist()
            sources += [index] * len(pack["complete"])
            parts = np.split(pixels, 3 * pack["extents"].prod(1).cumsum()[:-1])
            self.levels += [
                part.reshape(*extent, 3) for part, extent in zip(parts, pack["extents"], strict=True)
            ]
        #: Width and height of each picture.
        self.extents = torch.tensor([level.shape[1::-1] for level in self.levels[::LEVELS]])
        self.complete, source_of, shares = (
            torch.tensor(complete),
            torch.tensor(sources),
            torch.tensor([*SOURCES.values()]),
        )

        table = torch.cat(faces)
        self.face_picture, self.face_landmarks = table[:, 0].long(), table[:, 1:11].view(-1, 5, 2)
        self.face_pose, self.face_direction = pose_of(self.face_landmarks), table[:, 11:]
        self.face_trust = shares[source_of[self.face_picture], 2]
        # The smallest faces are a blur, and WIDER FACE has mostly those.
        weight = ((self.face_pose[:, 2] - 17) / 15).clamp(0, 1)
        self.face_weights = _scaled(weight, source_of[self.face_picture], shares[:, 0])

        known = torch.cat([torch.cat([table[:, :1], self.face_pose[:, :3]], 1), *ignored])
        slots, counts = (
            np.tile(np.array([-1e4, -1e4, 1], np.float32), (len(complete), MOST_FACES, 1)),
            [0] * len(complete),
        )
        for picture, *face in known[known[:, 3] >= 10].tolist():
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

    def sample(
        self, pictures: Tensor, centres: Tensor, steps: Tensor, shape: tuple[int, int], vary: bool
    ) -> Tensor:
        """Bytes (n, height, width, 3) of Y, Cr and Cb. `steps` has columns to the next sample and row.

        With `vary`, some come from a coarser level, as small faces do, and some meet a made-up frame edge.
        """
        step = (steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0]).abs().sqrt()
        level = (step / LEAST_STEP).log2()
        if vary:
            level = level + 1.3 * (shape[0] / 40) ** 6 * torch.rand_like(level) ** 6
        level = level.floor().clamp(0, LEVELS - 1)
        zoom = (0.5**level)[:, None]
        centres, steps = (centres + 0.5) * zoom - 0.5, steps * zoom[..., None]
        first, last = torch.zeros_like(centres), torch.full_like(centres, 1e4)
        if vary:
            reach, edge = (
                (0.08 + 0.4 * torch.rand_like(last)) * shape[0] * step[:, None] * zoom,
                torch.rand_like(last),
            )
            first = torch.where(edge < 0.025, (centres - reach).clamp(min=0).floor(), first)
            last = torch.where(edge > 0.975, (centres + reach).clamp(min=2), last)
        origins = centres - first - (steps * (torch.tensor(shape[::-1]) - 1) / 2).sum(2)
        matrices = torch.cat([steps, origins[..., None]], 2).double().numpy()
        out = np.empty((len(pictures), *shape, 3), np.uint8)
        indices, bounds = (
            (pictures * LEVELS + level.long()).tolist(),
            torch.cat([first, last], 1).long().tolist(),
        )
        for index, (left, top, right, bottom), matrix, patch in zip(
            indices, bounds, matrices, out, strict=True
        ):
            part = self.levels[index][top:bottom, left:right]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpAffine(
                part if part.size else self.levels[index],
                matrix,
                shape[::-1],
                patch,
                flags,
                cv2.BORDER_REPLICATE,
            )
        return torch.from_numpy(out)


def draw(weights: Tensor, count: int) -> Tensor:
    odds = weights.cumsum(0)
    return torch.searchsorted(odds, torch.rand(count) * odds[-1]).clamp(max=len(odds) - 1)


def _scaled(weight: Tensor, source: Tensor, shares: Tensor) -> Tensor:
    """The weights of each source, scaled to add up to its share."""
    totals = torch.zeros(len(shares)).index_add_(0, source, weight).clamp(min=1e-9)
    return weight * shares[source] / totals[source]
