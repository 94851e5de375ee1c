"""The search's steps, on places in the atlas: rows of (picture, cx, cy, size, roll)."""

from typing import NamedTuple

import numpy as np
import torch
from compiled import native
from jpegs import Array
from torch import Tensor, nn

from . import encoding, networks
from .atlas import Atlas
from .geometry import axes, follow, rotate
from .networks import STAGES, STRIDE, Outputs
from .sampling import sample, ticks_of

#: Cells along the side of a tile, which is scanned in one pass.
TILE = 12
#: Face sizes between cells.
PITCH = STRIDE * STAGES["proposal"].step
BATCH = 64


class Found(NamedTuple):
    places: Tensor
    logits: Tensor

    def where(self, chosen: Tensor) -> "Found":
        return Found(self.places[chosen], self.logits[chosen])

    def best(self, count: int) -> "Found":
        return self.where(self.logits.argsort(descending=True)[:count])


def moved(places: Tensor, outputs: Outputs) -> Found:
    """Along their hints."""
    return Found(torch.cat([places[:, :1], follow(places[:, 1:], outputs.geometry)], 1), outputs.logits)


def distinct(found: Found, distance: float) -> Found:
    """Without those that are within `distance` sizes of a better one of like size."""
    order = np.lexsort((-found.logits.numpy(), found.places[:, 0].numpy()))
    return found.where(torch.from_numpy(order[_is_first(found.places.numpy()[order], distance)]))


@native
def _is_first(places: Array, distance: float) -> Array:
    kept = np.ones(len(places), np.bool_)
    for index, (picture, cx, cy, size, _) in enumerate(places):
        for later in range(index + 1, len(places) * kept[index]):
            other, x, y, side, _ = places[later]
            if other != picture:
                break
            is_near = (x - cx) ** 2 + (y - cy) ** 2 < (distance * max(size, side)) ** 2
            kept[later] &= not (is_near and max(size / side, side / size) < 1 + 2.5 * distance)
    return kept


class Cascade:
    def __init__(self, atlas: Atlas, nets: dict[str, nn.Module], grey: float = 0) -> None:
        """A share of what it looks at is first turned `grey`."""
        self.atlas, self.nets, self.grey = atlas, nets, grey

    def scan(self, tiles: Tensor) -> tuple[Tensor, Outputs]:
        """The cells of the tiles that lie in their pictures, and what the proposal network says of them."""
        outputs = self._run("proposal", tiles, ticks_of(STAGES["proposal"].side + STRIDE * (TILE - 1)), 8)
        ticks = torch.arange(TILE) - (TILE - 1) / 2
        offsets = torch.cartesian_prod(ticks, ticks).flip(1) * (PITCH * tiles[:, None, 3:4])
        cells = tiles[:, None].repeat(1, TILE**2, 1)
        cells[..., 1:3] += rotate(offsets, tiles[:, 4:])
        middle = self.atlas.extents[tiles[:, 0].long(), None] / 2
        inside = ((cells[..., 1:3] - middle).abs() < middle + 0.1 * cells[..., 3:4]).all(2).flatten()
        return cells.flatten(0, 1)[inside], Outputs(
            *(part if part is None else part[inside] for part in outputs)
        )

    def look(self, name: str, places: Tensor) -> Outputs:
        return self._run(name, places, STAGES[name].ticks, BATCH)

    def step(self, name: str, places: Tensor) -> Found:
        return moved(places, self.look(name, places))

    @torch.no_grad()
    def _run(self, name: str, places: Tensor, ticks: Array, batch: int) -> Outputs:
        stage, parts = STAGES[name], []
        for some in places.split(batch):
            patches = sample(
                self.atlas.pictures, some.numpy(), (axes(some[:, 1:]) * stage.step).numpy(), ticks
            )
            patches.chroma[(torch.rand(len(some)) < self.grey).numpy()] = 0
            parts.append(networks.run(self.nets[name], encoding.encode(patches, stage.standardised)))
        logits, geometry, gates = zip(*parts, strict=True)
        return Outputs(torch.cat(logits), torch.cat(geometry), None if gates[0] is None else torch.cat(gates))
