"""Every picture's pyramid, and what is known of the faces in it."""

import math
from pathlib import Path
from typing import NamedTuple

import jpegs
import numpy as np
import torch
from compiled import native
from jpegs import Array
from torch import Tensor

from .geometry import pose_of
from .sampling import LEVELS, Pictures, planes_of


class Share(NamedTuple):
    positives: float
    negatives: float


SOURCES = {
    "wider": Share(0.62, 0.6),
    "masks": Share(0.04, 0.01),
    "mtfl": Share(0.16, 0.03),
    "celeba": Share(0.08, 0.02),
    "utkface": Share(0.07, 0.0),
    "profiles": Share(0.03, 0.005),
    "things": Share(0.0, 0.27),
    "houses": Share(0.0, 0.08),
    "scenes": Share(0.0, 0.07),
    "hands": Share(0.0, 0.015),
}
#: Animals are the nearest thing to a face, and few pictures have one, so those are mined more often.
ANIMAL_WEIGHT = 4
#: The teachers' scores between which a place that nobody labelled goes from no face to a sure one.
SOFT_RANGE = 0.4, 0.75


class Atlas:
    def __init__(self, work: Path) -> None:
        packs = [np.load(work / f"{source}.npz") for source in SOURCES]
        self.pictures = _unpacked(packs, work)
        counts = torch.tensor([len(pack["held_out"]) for pack in packs])
        self.source = torch.arange(len(packs)).repeat_interleave(counts)
        self.is_held_out = torch.cat([torch.tensor(pack["held_out"]) for pack in packs])
        #: Width and height of each picture.
        self.extents = torch.tensor(self.pictures.planes[:, 0, 1:]).float()
        faces, others = (_numbered([pack[key] for pack in packs], counts) for key in ("faces", "others"))

        self.face_landmarks, self.face_direction = faces[:, 1:11].view(-1, 5, 2), faces[:, 11:13]
        #: Rows of (picture, cx, cy, size, roll), as all places are.
        self.faces = torch.cat([faces[:, :1], pose_of(self.face_landmarks)], 1)
        self.face_trust, self.face_clarity = faces[:, 13], faces[:, 14]

        shares, picture = torch.tensor([*SOURCES.values()]), faces[:, 0].long()
        # The smallest faces are a blur, and WIDER FACE has mostly those. So are many that no teacher sees.
        weight = ((self.faces[:, 3] - 10) / 16).clamp(0, 1) * (0.3 + self.face_clarity).clamp(max=1)
        weight *= ~self.is_held_out[picture]
        self.face_weights = _scaled(weight, self.source[picture], shares[:, 0])
        animals = torch.cat([torch.tensor(pack["animals"]) for pack in packs])
        weight = self.extents.prod(1) ** 0.7 * torch.where(animals, ANIMAL_WEIGHT, 1) * ~self.is_held_out
        self.picture_weights = _scaled(weight, self.source, shares[:, 1])

        others[:, 4] = ((others[:, 4] - SOFT_RANGE[0]) / (SOFT_RANGE[1] - SOFT_RANGE[0])).clamp(max=1)
        others[:, 4] = torch.where(others[:, 4].isnan(), -1, others[:, 4].relu())
        marks = torch.cat([torch.cat([self.faces[:, :4], torch.full((len(faces), 1), -1)], 1), others])
        self._marks = marks[marks[:, 0].argsort(stable=True)].numpy()
        self._firsts = np.searchsorted(self._marks[:, 0], np.arange(len(self.source) + 1))

    def targets(self, places: Tensor, distance: float, log_ratio: float) -> Tensor:
        """The teachers' soft score for each place, which is mostly 0. It is -1 on a labelled face: within
        `distance` sizes and `log_ratio` of one."""
        return torch.from_numpy(
            _targets(self._marks, self._firsts, places.contiguous().numpy(), distance, math.exp(log_ratio))
        )


def draw(weights: Tensor, count: int) -> Tensor:
    odds = weights.cumsum(0)
    return torch.searchsorted(odds, torch.rand(count) * odds[-1]).clamp(max=len(odds) - 1)


@native
def _targets(marks: Array, firsts: Array, places: Array, distance: float, ratio: float) -> Array:
    targets = np.zeros(len(places), np.float32)
    for n, (picture, cx, cy, size, _) in enumerate(places):
        for _, x, y, other, score in marks[firsts[int(picture)] : firsts[int(picture) + 1]]:
            larger = max(size, other)
            if larger < ratio * min(size, other) and (x - cx) ** 2 + (y - cy) ** 2 < (distance * larger) ** 2:
                targets[n] = -1 if min(score, targets[n]) < 0 else max(score, targets[n])
    return targets


def _unpacked(packs: list[np.lib.npyio.NpzFile], work: Path) -> Pictures:
    """Decoded once, into a file, so that a run resumes quickly."""
    pixels, table = work / "pixels.bin", work / "planes.npy"
    if not table.exists():
        rows = []
        with pixels.open("wb") as file:
            for plane in (
                plane for pack in packs for planes in jpegs.decoded(pack, planes_of) for plane in planes
            ):
                rows.append((file.tell(), plane.shape[1], plane.shape[0]))
                file.write(plane.tobytes())
        np.save(table, np.array(rows).reshape(-1, LEVELS + 1, 3))
    return Pictures(np.fromfile(pixels, np.uint8), np.load(table))


def _numbered(tables: list[Array], counts: Tensor) -> Tensor:
    """One table, whose first column counts the pictures of all sources."""
    rows = [torch.tensor(table) for table in tables]
    for part, first in zip(rows, counts.cumsum(0) - counts, strict=True):
        part[:, 0] += first
    return torch.cat(rows)


def _scaled(weight: Tensor, source: Tensor, shares: Tensor) -> Tensor:
    """The weights of each source, scaled to add up to its share."""
    totals = torch.zeros(len(shares)).index_add_(0, source, weight).clamp(min=1e-9)
    return weight * shares[source] / totals[source]
