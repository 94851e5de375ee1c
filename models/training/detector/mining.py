"""Negatives: where the cascade, as trained so far, sees a face that is not there."""

import torch
from torch import Tensor

from .atlas import Atlas, draw
from .batches import clearance
from .cascade import PITCH, TILE, Cascade, Found, distinct, moved
from .examples import natural_or_any_roll
from .networks import STAGES

#: Tiles that a step scans, and how many lie around a face, whose ear or chin may pass for another.
TILES, TILES_AT_FACES = 24, 4
#: The size of the smallest cells: those that hiding scans.
LEAST_SIZE = 19
#: Places that take in a whole picture. A scan meets few of them, but every search meets one.
WHOLE_PICTURES = 4
#: For each network: the places that it looks at in a step, that join its pool, and that the pool holds.
POOLS = {"proposal": (0, 128, 120_000), "refiner": (128, 40, 80_000), "verifier": (48, 10, 60_000)}
#: Past this error a negative is not shown more often, as it may be a face that nobody labelled.
MOST_ERROR = 0.4


class Pool:
    """Negatives, shown the more often the more they deceive. New ones take the place of those long learnt."""

    def __init__(self, size: int) -> None:
        self.places, self.errors = torch.zeros(size, 5), torch.zeros(size)

    def add(self, found: Found) -> None:
        rivals = torch.randint(len(self.errors), (len(found.logits), 4))
        slots = rivals.gather(1, self.errors[rivals].argmin(1, keepdim=True))[:, 0]
        self.places[slots], self.errors[slots] = found.places, found.logits.sigmoid().clamp(0.01, MOST_ERROR)

    def some(self, count: int) -> Tensor:
        return draw(self.errors, count)

    def note(self, slots: Tensor, errors: Tensor) -> None:
        self.errors[slots] = torch.lerp(self.errors[slots], errors.clamp(1e-4, MOST_ERROR), 0.2)


class Miner:
    def __init__(self, atlas: Atlas, cascade: Cascade) -> None:
        self.atlas, self.cascade = atlas, cascade
        self.pools = {name: Pool(POOLS[name][2]) for name in cascade.nets}

    def mine(self) -> None:
        cells, outputs = self.cascade.scan(self._tiles())
        # Chance lets in some easy cells, which the gate must go on turning down.
        luck = 3 * torch.empty(len(cells)).exponential_() * (torch.rand(len(cells)) < 0.1)
        self._keep("proposal", Found(cells, outputs.logits + luck))
        found = moved(cells, outputs)
        for name in list(self.pools)[1:]:
            count = POOLS[name][0] - WHOLE_PICTURES
            found = distinct(self._free(name, found).best(2 * count), 0.25).best(count)
            places = torch.cat([found.places, self._whole_pictures()])
            found = self.cascade.step(name, places)
            self._keep(name, Found(places, found.logits))
            if STAGES[name].is_exact:
                # The verifier looks again from its own correction.
                self._keep(name, found.where(found.logits > -1))

    def _keep(self, name: str, found: Found) -> None:
        self.pools[name].add(self._free(name, found).best(POOLS[name][1]))

    def _free(self, name: str, found: Found) -> Found:
        return found.where(self.atlas.targets(found.places, *clearance(STAGES[name])) >= 0)

    def _whole_pictures(self) -> Tensor:
        pictures = draw(self.atlas.picture_weights, WHOLE_PICTURES)[:, None]
        extent = self.atlas.extents[pictures[:, 0]]
        size = extent.amin(1, keepdim=True) * 2 ** (2 * torch.rand(len(pictures), 1) - 1)
        return torch.cat(
            [pictures, extent * (0.2 + 0.6 * torch.rand_like(extent)), size, natural_or_any_roll(size, 0.5)],
            1,
        )

    def _tiles(self) -> Tensor:
        pictures = draw(self.atlas.picture_weights, TILES - TILES_AT_FACES)[:, None]
        extent = self.atlas.extents[pictures[:, 0]]
        size = LEAST_SIZE * (extent.amin(1, keepdim=True) / LEAST_SIZE) ** (
            torch.rand(len(pictures), 1) ** 2.5
        )
        room = torch.maximum(extent - (TILE - 1) * PITCH * size, PITCH * size)
        centres = extent / 2 + (torch.rand_like(room) - 0.5) * room
        anywhere = torch.cat([pictures, centres, size, natural_or_any_roll(size, 0.8)], 1)
        faces = self.atlas.faces[
            draw(self.atlas.face_weights * self.atlas.faces[:, 3].clamp(max=120), TILES_AT_FACES)
        ]
        faces[:, 1:3] += faces[:, 3:4] * (torch.rand(len(faces), 2) - torch.tensor([0.5, 0]))
        faces[:, 3] = (faces[:, 3] * 0.25 ** torch.rand(len(faces))).clamp(min=LEAST_SIZE)
        faces[:, 4] = natural_or_any_roll(faces[:, 4], 0.4)
        return torch.cat([anywhere, faces])
