"""Every training picture's pyramid in one tensor, sampled the way the Rust scorer samples."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .geometry import pose_of, to_face

LEVELS = 6
LEAST_STEP = 0.8
#: Crowds of more faces give no negatives: they are slow to check, and their labels miss some.
MOST_FACES = 40
#: For each source: its share of the positives, its share of the negatives, and the trust in its landmarks.
SOURCES = {
    "wider": (0.48, 0.62, 0.35),
    "mtfl": (0.26, 0.0, 1.0),
    "celeba": (0.26, 0.0, 0.35),
    "houses": (0.0, 0.17, 0.0),
    "scenes": (0.0, 0.21, 0.0),
}


def pyramid(file: NDArray[np.uint8]) -> list[NDArray[Any]]:
    levels: list[Any] = [cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)]
    while len(levels) < LEVELS:
        height, width = levels[-1].shape[0] // 2, levels[-1].shape[1] // 2
        even = levels[-1][: 2 * height, : 2 * width]
        small = min(height, width) < 2
        levels.append(
            levels[-1] if small else cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        )
    return levels


class Atlas:
    def __init__(self, work: Path, device: torch.device) -> None:
        levels: list[NDArray[Any]] = []
        faces: list[Tensor] = []
        others: list[Tensor] = []
        complete: list[bool] = []
        picture_source: list[int] = []
        for index, source in enumerate(SOURCES):
            pack = np.load(work / f"{source}.npz")
            for key, rows in (("faces", faces), ("ignored", others)):
                rows.append(torch.tensor(pack[key]))
                rows[-1][:, 0] += len(complete)
            complete += pack["complete"].tolist()
            picture_source += [index] * len(pack["complete"])
            with ThreadPoolExecutor() as pool:
                for built in pool.map(pyramid, np.split(pack["files"], pack["ends"][:-1])):
                    levels += built
        self.device = device
        self.pixels = torch.from_numpy(np.concatenate([level.ravel() for level in levels])).to(device)
        extents = torch.tensor([level.shape[::-1] for level in levels])
        self.starts = (extents.prod(1).cumsum(0) - extents.prod(1)).to(device)
        self.extents = extents.to(device)
        source_of = torch.tensor(picture_source)
        shares = torch.tensor(list(SOURCES.values()))

        rows = torch.cat(faces)
        picture, landmarks = rows[:, 0].long(), rows[:, 1:].view(-1, 5, 2)
        poses = pose_of(landmarks)
        self.face_picture, self.face_pose = picture.to(device), poses.to(device)
        self.face_landmarks = to_face(poses, landmarks).to(device)
        self.face_trust = shares[source_of[picture], 2].to(device)
        # The smallest faces are a blur, and WIDER FACE has mostly those.
        weight = ((poses[:, 2] - 18) / 28).clamp(0, 1)
        self.face_odds = _cumulative(weight, source_of[picture], shares[:, 0]).to(device)
        #: The same for the scouts, which are spared the faces that the judge would turn down anyway.
        self.seed_odds = self.face_odds

        known = torch.cat([torch.cat([rows[:, :1], poses[:, :3]], 1), *others])
        table, counts = torch.full((len(complete), MOST_FACES, 3), -1e4), [0] * len(complete)
        table[..., 2] = 1
        for row in known[known[:, 3] >= 10]:
            owner = int(row[0])
            table[owner, counts[owner] % MOST_FACES] = row[1:]
            counts[owner] += 1
        self.known_faces = table.to(device)
        usable = torch.tensor(complete) & (torch.tensor(counts) <= MOST_FACES)
        weight = usable * extents[::LEVELS].prod(1) ** 0.7
        self.picture_odds = _cumulative(weight, source_of, shares[:, 1]).to(device)

    def draw(self, odds: Tensor, count: int) -> Tensor:
        return torch.searchsorted(odds, torch.rand(count, device=self.device) * odds[-1])

    def picture(self, index: int) -> Tensor:
        width, height = self.extents[index * LEVELS].tolist()
        return self.pixels[int(self.starts[index * LEVELS]) :][: width * height].view(height, width)

    def is_face_free(self, pictures: Tensor, poses: Tensor, distance: float, log_ratio: float) -> Tensor:
        """Whether each pose is farther than `distance` sizes or `log_ratio` from every known face."""
        faces = self.known_faces[pictures]
        apart = (faces[..., :2] - poses[:, None, :2]).norm(dim=2)
        near = apart < distance * torch.maximum(faces[..., 2], poses[:, 2:3])
        return ~(near & ((faces[..., 2] / poses[:, 2:3]).log().abs() < log_ratio)).any(1)

    def sample(self, pictures: Tensor, centres: Tensor, axes: Tensor, side: int, vary: bool) -> Tensor:
        """Patches (n, side, side) whose sides are `axes`' columns.

        With `vary`, some come from a coarser level, and some meet a made-up frame edge.
        """
        count = len(pictures)
        span = (axes[:, 0, 0] * axes[:, 1, 1] - axes[:, 0, 1] * axes[:, 1, 0]).abs().sqrt()
        level = (span / side / LEAST_STEP).log2()
        if vary:
            level = level + torch.rand_like(level) ** 8
        level = level.floor().clamp(0, LEVELS - 1)
        index, zoom = pictures * LEVELS + level.long(), (0.5**level)[:, None]
        centres, axes = (centres + 0.5) * zoom - 0.5, axes * zoom[..., None]
        last = self.extents[index] - 1.001
        low, high = torch.zeros_like(last), last
        if vary:
            reach = (0.08 + 0.4 * torch.rand_like(last)) * span[:, None] * zoom
            edge = torch.rand_like(last)
            low = torch.where(edge < 0.025, (centres - reach).clamp(low, last), low)
            high = torch.where(edge > 0.975, (centres + reach).clamp(low, last), high)
        ticks = (torch.arange(side, device=self.device) + 0.5) / side - 0.5
        across = (centres[..., None] + axes[..., :1] * ticks)[:, :, None, :]
        points = (across + (axes[..., 1:] * ticks)[..., None]).view(count, 2, -1)
        points = points.clamp(low[..., None], high[..., None])
        whole = points.int()
        fraction = points - whole
        width = self.extents[index, :1]
        top = self.starts[index, None] + whole[:, 1] * width + whole[:, 0]
        upper, lower = (
            torch.lerp(self.pixels.take(row).float(), self.pixels[1:].take(row).float(), fraction[:, 0])
            for row in (top, top + width)
        )
        return torch.lerp(upper, lower, fraction[:, 1]).view(count, side, side)


def _cumulative(weight: Tensor, source: Tensor, shares: Tensor) -> Tensor:
    """Running odds, with the weights of each source scaled to its share."""
    totals = torch.zeros(len(shares)).index_add_(0, source, weight).clamp(min=1e-9)
    return (weight * shares[source] / totals[source]).double().cumsum(0).float()
