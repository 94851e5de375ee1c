"""Negatives: where the cascade, as trained so far, sees a face that is not there."""

import math

import torch
from torch import Tensor, nn

from . import encoding, networks
from .atlas import Atlas, draw
from .augment import sometimes_grey
from .examples import natural_or_any_roll
from .geometry import axes, follow, rotate, shake
from .networks import STAGES, STRIDE

#: Cells along each side of the largest view that is scanned.
MOST_CELLS = 20
#: For each network, the pools that its negatives come from and their shares, in sixteenths.
MIXES = {
    "proposal": {"anywhere": 4, "cells": 10, "hard cells": 2},
    "refiner": {"proposed": 8, "refined": 4, "doubtful": 4},
    "verifier": {"refined": 5, "doubtful": 7, "accepted": 4},
}


class Pool:
    """The most recent negatives of one kind, as rows of (picture, cx, cy, size, roll)."""

    def __init__(self, capacity: int) -> None:
        self.places, self.added = torch.zeros(capacity, 5), 0

    def add(self, places: Tensor) -> None:
        self.places[torch.arange(self.added, self.added + len(places)) % len(self.places)] = places
        self.added += len(places)

    def draw(self, count: int) -> Tensor:
        return self.places[torch.randint(min(self.added, len(self.places)), (count,))]


class Miner:
    def __init__(self, atlas: Atlas, nets: dict[str, nn.Sequential]) -> None:
        self.atlas, self.nets = atlas, nets
        sizes = {
            "anywhere": 20,
            "cells": 40,
            "hard cells": 40,
            "proposed": 20,
            "refined": 10,
            "doubtful": 30,
            "accepted": 12,
        }
        self.pools = {name: Pool(1000 * thousands) for name, thousands in sizes.items()}

    def negatives(self, name: str, count: int) -> Tensor:
        """`count` is a multiple of 16."""
        places = torch.cat(
            [self.pools[pool].draw(count * share // 16) for pool, share in MIXES[name].items()]
        )
        return torch.cat([places[:, :1], shake(places[:, 1:], torch.tensor([0.03, 0.03, 0.04, 0.07]))], 1)

    @torch.no_grad()
    def mine(self, views: int) -> None:
        for net in self.nets.values():
            net.eval()
        scans = [self._scan(int(picture)) for picture in draw(self.atlas.picture_weights, views)]
        cells, logits, hints = (torch.cat(parts) for parts in zip(*scans, strict=True))
        self.pools["anywhere"].add(cells[torch.randint(len(cells), (8 * views,))])
        top = logits.topk(len(cells) // 6).indices
        top = top[self.atlas.is_face_free(cells[top], 0.55, 0.7)][: 16 * views]
        self.pools["cells"].add(cells[top])
        self.pools["hard cells"].add(cells[top[: 2 * views]])
        proposed = self._followed(cells[top], hints[top])[: 9 * views]
        self.pools["proposed"].add(proposed)
        refined = self._ranked("refiner", proposed)[: 3 * views // 2]
        self.pools["refined"].add(refined)
        verified = self._ranked("verifier", refined)
        self.pools["doubtful"].add(verified[: max(1, views // 3)])
        self.pools["accepted"].add(verified[: max(1, views // 12)])
        for net in self.nets.values():
            net.train()

    def _scan(self, picture: int) -> tuple[Tensor, Tensor, Tensor]:
        """The proposal network's cells, logits and hints on a part of `picture`, at some scale and roll."""
        stage, extent, chance = STAGES["proposal"], self.atlas.extents[picture], torch.rand(3)
        size = 26 * (0.7 * extent.min() / 26) ** (chance[2] ** 2)
        step = size * stage.span / stage.side
        cells = (extent / (STRIDE * step)).round().clamp(2, MOST_CELLS)
        # Few shapes, since each new one costs the convolutions a set-up.
        cells = torch.minimum(2 * (cells / 2).round(), torch.tensor(MOST_CELLS)).long()
        centre = extent / 2 + (chance[:2] - 0.5) * (extent - cells * STRIDE * step).clamp(min=STRIDE * step)
        view = torch.tensor([[*centre, step, natural_or_any_roll(step, 0.8)]])
        columns, rows = cells.tolist()
        shape = (stage.side + STRIDE * (rows - 1), stage.side + STRIDE * (columns - 1))
        samples = self.atlas.sample(torch.tensor([picture]), view[:, :2], axes(view), shape, vary=False)
        inputs = encoding.encode(sometimes_grey(encoding.split(samples)), standardise=False)
        offsets = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1) - (cells - 1) / 2
        places = torch.tensor([picture, 0, 0, size, view[0, 3]]).repeat(len(offsets), 1)
        places[:, 1:3] = centre + rotate(offsets * STRIDE * step, view[0, 3])
        logits, hints = networks.run(self.nets["proposal"], inputs)
        inside = ((places[:, 1:3] - extent / 2).abs() < extent / 2 + math.sqrt(size)).all(1)
        return places[inside], logits[inside], hints[inside]

    def _ranked(self, name: str, places: Tensor) -> Tensor:
        """`places` moved along the network's hints, the most like a face first."""
        stage = STAGES[name]
        steps = axes(places[:, 1:]) * (stage.span / stage.side)
        samples = self.atlas.sample(
            places[:, 0].long(), places[:, 1:3], steps, (stage.side, stage.side), vary=False
        )
        logits, hints = networks.run(
            self.nets[name], encoding.encode(sometimes_grey(encoding.split(samples)), True)
        )
        order = logits.argsort(descending=True)
        return self._followed(places[order], hints[order])

    def _followed(self, places: Tensor, hints: Tensor) -> Tensor:
        moved = torch.cat([places[:, :1], follow(places[:, 1:], hints)], 1)
        moved[:, 3].clamp_(min=18)
        return moved[self.atlas.is_face_free(moved, 0.42, 0.6)]
