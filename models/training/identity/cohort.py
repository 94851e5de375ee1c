"""A cohort of averages, by which a face's vector is corrected. The core's `identity::cohort` does the same.

Faces of a kind that a network saw little of crowd together, so one threshold on the cosine is far too
loose for them. What a face shares with the averages nearest to it says nothing of who it is, so it goes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from detector.augment import Shares
from jpegs import Array
from torch import Tensor
from torch.nn import functional

from . import crops
from .faces import Pack

#: The averages that are sought, and the fewest people in one that is kept.
AVERAGES, LEAST_PEOPLE = 4096, 8
#: A stored value is this many times too large.
SCALE = 256
#: People from each group, from each other source, and in each disguise.
PEOPLE, OTHER_PEOPLE, DISGUISED = 1500, 6000, 10000
#: UTKFace's numbers for its groups.
GROUPS = ("white", "black", "asian", "indian", "other")

Embed = Callable[[Tensor, Shares | None], Tensor]

#: What makes strangers alike, whoever they are.
DISGUISES: dict[str, Callable[[Embed, Tensor], Tensor]] = {
    "sunglasses, as in training": lambda embed, faces: embed(faces, Shares(sunglasses=1.0)),
    "sunglasses": lambda embed, faces: embed(crops.in_sunglasses(faces), None),
    "sunglasses, cut out": lambda embed, faces: embed(crops.bordered(crops.in_sunglasses(faces)), None),
    "masked": lambda embed, faces: embed(faces, Shares(masked=1.0)),
    "blurred and grey": lambda embed, faces: embed(faces, Shares(blurred=1.0, grey=1.0)),
}


class Cohort(NamedTuple):
    averages: Tensor
    #: An average counts e times as much as one whose mean cosine is lower by this.
    temperature: float = 0.05
    #: How many times their weighted mean is taken away.
    strength: float = 1.0

    def corrected(self, vectors: Tensor) -> Tensor:
        unit, averages = functional.normalize(vectors), self.averages / SCALE
        shared = (unit @ averages.T / self.temperature).softmax(1) @ averages
        return functional.normalize(unit - self.strength * shared)


def groups_of(names: Array) -> dict[str, Array]:
    """Which of UTKFace's pictures are in each."""
    ages, groups = np.array([[int(name.split("_")[part]) for name in names] for part in (0, 2)])
    adults = {group: (groups == number) & (ages >= 18) for number, group in enumerate(GROUPS)}
    return adults | {"children": (ages > 2) & (ages < 13), "babies": ages <= 2, "over 65": ages > 65}


def people_of(pack: Pack, count: int) -> Tensor:
    """One picture of each."""
    firsts = torch.tensor(np.unique(pack.names, return_index=True)[1])
    return pack.crops[firsts[torch.randperm(len(firsts))[:count]]]


def gather(packs: dict[str, Pack], embed: Embed) -> Cohort:
    """By k-means, on many faces of each kind."""
    utkface = packs["utkface"]
    kinds = [people_of(utkface.where(chosen), PEOPLE) for chosen in groups_of(utkface.names).values()]
    kinds += [people_of(pack, OTHER_PEOPLE) for source, pack in packs.items() if source != "utkface"]
    faces = torch.cat(kinds)
    everyone = torch.arange(len(faces))
    parts, people = [embed(faces, None), embed(crops.bordered(faces), None)], [everyone, everyone]
    for disguise in DISGUISES.values():
        people.append(torch.randperm(len(faces))[:DISGUISED])
        parts.append(disguise(embed, faces[people[-1]]))
    vectors = functional.normalize(torch.cat(parts))
    sums = vectors[torch.randperm(len(vectors))[:AVERAGES]]
    for _ in range(10):
        centres = functional.normalize(sums).T
        nearest = torch.cat([(some @ centres).argmax(1) for some in vectors.split(4096)])
        sums = torch.zeros_like(sums).index_add_(0, nearest, vectors)
    counts = torch.bincount(nearest, minlength=AVERAGES)[:, None]
    # A person's several vectors count once, so that no average stands for a few people.
    members = torch.stack([nearest, torch.cat(people)]).unique(dim=1)[0]
    is_kept = torch.bincount(members, minlength=AVERAGES) >= LEAST_PEOPLE
    return Cohort((SCALE * sums / counts)[is_kept].round().clamp(-127, 127))
