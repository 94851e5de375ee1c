"""Negatives: where the cascade, as trained so far, sees a face that is not there."""

import torch
from accelerator import constant
from ring import Ring
from torch import Tensor, nn

from . import encoding, networks
from .atlas import Atlas, draw
from .augment import sometimes_grey
from .examples import natural_or_any_roll
from .geometry import axes, follow, rotate, shake
from .networks import STAGES, STRIDE

#: Views that a step scans, and the cells along each one's side.
VIEWS, CELLS = 8, 14
#: For each pool, the places that a step adds, and the steps that they stay for.
POOLS = {
    "anywhere": (21, 400),
    "cells": (64, 400),
    "hard cells": (10, 2000),
    "proposed": (42, 400),
    "refined": (10, 1600),
    "doubtful": (2, 8000),
    "accepted": (1, 12000),
}
#: Steps' worth of places that the pools start with.
FIRST_STEPS = 100
#: For each network, the pools that its negatives come from and their shares, in sixteenths.
MIXES = {
    "proposal": {"anywhere": 4, "cells": 9, "hard cells": 3},
    "refiner": {"proposed": 8, "refined": 5, "doubtful": 3},
    "verifier": {"refined": 6, "doubtful": 6, "accepted": 4},
}


class Miner:
    def __init__(self, atlas: Atlas, nets: dict[str, nn.Sequential]) -> None:
        self.atlas, self.nets = atlas, nets
        #: Rows of (picture, cx, cy, size, roll).
        self.pools = {name: Ring(torch.zeros(added * steps, 5)) for name, (added, steps) in POOLS.items()}
        for _ in range(FIRST_STEPS):
            self.add(self.mine())

    def negatives(self, name: str, count: int) -> Tensor:
        """`count` is a multiple of 16."""
        shares = [(self.pools[pool], share) for pool, share in MIXES[name].items()]
        places = torch.cat([pool.rows[pool.some(count * share // 16)] for pool, share in shares])
        return torch.cat([places[:, :1], shake(places[:, 1:], constant(0.03, 0.03, 0.04, 0.07))], 1)

    def add(self, mined: dict[str, Tensor]) -> None:
        for name, places in mined.items():
            self.pools[name].add(places[: POOLS[name][0]])

    @torch.no_grad()
    def mine(self) -> dict[str, Tensor]:
        """Places for each pool, the most like a face first."""
        for net in self.nets.values():
            net.eval()
        cells, logits, hints = self._scan()
        anywhere = cells[(torch.rand_like(logits) * logits.isfinite()).argsort(descending=True)]
        top = logits.argsort(descending=True)[: 2 * POOLS["cells"][0]]
        top = top[self._free_first(cells[top], logits[top], 0.55, 0.7)]
        proposed = self._followed(cells[top], logits[top], hints[top])[: POOLS["proposed"][0]]
        refined = self._ranked("refiner", proposed)[: POOLS["refined"][0]]
        verified = self._ranked("verifier", refined)[: POOLS["doubtful"][0]]
        for net in self.nets.values():
            net.train()
        found = anywhere, cells[top], cells[top], proposed, refined, verified, verified
        return dict(zip(POOLS, found, strict=True))

    def _scan(self) -> tuple[Tensor, Tensor, Tensor]:
        """The proposal network's cells, logits and hints on parts of pictures, at any scale and roll."""
        stage, pictures = STAGES["proposal"], draw(self.atlas.picture_weights, VIEWS)[:, None]
        extent = self.atlas.extents[pictures[:, 0]]
        size = 26 * (0.7 * extent.amin(1, keepdim=True) / 26) ** (torch.rand(VIEWS, 1) ** 2)
        step, roll = size * stage.span / stage.side, natural_or_any_roll(size, 0.8)
        room = torch.maximum(extent - CELLS * STRIDE * step, STRIDE * step)
        views = torch.cat([pictures, extent / 2 + (torch.rand(VIEWS, 2) - 0.5) * room, size, roll], 1)
        steps = axes(views[:, 1:]) * (stage.span / stage.side)
        patches = self.atlas.sample(views, steps, stage.side + STRIDE * (CELLS - 1))
        logits, hints = networks.run(self.nets["proposal"], encoding.encode(sometimes_grey(patches), False))
        ticks = torch.arange(CELLS) - (CELLS - 1) / 2
        offsets = torch.cartesian_prod(ticks, ticks).flip(1) * (STRIDE * step[:, None])
        places = views[:, None].repeat(1, CELLS**2, 1)
        places[..., 1:3] += rotate(offsets, roll)
        outside = ((places[..., 1:3] - extent[:, None] / 2).abs() > (extent / 2 + size.sqrt())[:, None]).any(
            2
        )
        return places.flatten(0, 1), logits.masked_fill(outside.flatten(), -torch.inf), hints

    def _ranked(self, name: str, places: Tensor) -> Tensor:
        stage = STAGES[name]
        patches = self.atlas.sample(places, axes(places[:, 1:]) * (stage.span / stage.side), stage.side)
        return self._followed(
            places, *networks.run(self.nets[name], encoding.encode(sometimes_grey(patches), True))
        )

    def _followed(self, places: Tensor, logits: Tensor, hints: Tensor) -> Tensor:
        """`places` moved along their hints, the most like a face first."""
        moved = torch.cat([places[:, :1], follow(places[:, 1:], hints)], 1)
        moved[:, 3].clamp_(min=16)
        return moved[self._free_first(moved, logits, 0.42, 0.6)]

    def _free_first(self, places: Tensor, logits: Tensor, distance: float, log_ratio: float) -> Tensor:
        """The order of `places` by their logits, with those that are on a face last."""
        is_free = self.atlas.is_face_free(places, distance, log_ratio)
        return logits.masked_fill(~is_free, -torch.inf).argsort(descending=True)
