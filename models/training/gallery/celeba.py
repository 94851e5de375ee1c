"""CelebA's aligned pictures and labels, split by person."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from cv2.typing import MatLike
from torch import Tensor

from gallery.views import CROP_LEFT, CROP_TOP, DETAIL, HEAD, View

TEST_PEOPLE = range(1488, 2004)
LAST_PERSON = 8000

WORN = ["Eyeglasses", "Mustache", "No_Beard", "Wearing_Hat"]
# What resemblance is made of. No output of the shipped network stands for any of them but the worn.
REMEMBERED = [
    *WORN,
    *("Smiling", "Male", "Arched_Eyebrows", "Bags_Under_Eyes", "Bald", "Bangs", "Black_Hair", "Blond_Hair"),
    *("Brown_Hair", "Bushy_Eyebrows", "Goatee", "Gray_Hair", "Heavy_Makeup", "High_Cheekbones", "Oval_Face"),
    *("Receding_Hairline", "Sideburns", "Straight_Hair", "Wavy_Hair", "Young"),
]


@dataclass
class Faces:
    """In the order of the people's numbers."""

    tiles: dict[str, Tensor]  # for each view: faces x rows x columns x RGB, bytes
    people: Tensor  # CelebA's numbers
    labels: Tensor  # faces x attributes, 0 or 1, the remembered ones first
    usual_labels: Tensor  # the mean of the person's rows

    def split(self, last_held_out: int) -> tuple["Faces", "Faces"]:
        """The faces to train on, and those of the people up to `last_held_out`."""

        def part(rows: slice) -> Faces:
            tiles = {name: tiles[rows] for name, tiles in self.tiles.items()}
            return Faces(tiles, self.people[rows], self.labels[rows], self.usual_labels[rows])

        count = int((self.people <= last_held_out).sum())
        return part(slice(count, None)), part(slice(count))

    def targets(self) -> Tensor:
        return torch.cat([self.labels, self.usual_labels], 1)


def cut_tile(picture: MatLike, view: View) -> Tensor:
    left, top = CROP_LEFT + view.left - view.margin, CROP_TOP + view.top - view.margin
    side = view.span + 2 * view.margin
    square = picture[top : top + side, left : left + side]
    return torch.from_numpy(cv2.resize(square, (view.tile,) * 2, interpolation=cv2.INTER_AREA))


def read(folder: Path) -> Faces:
    _, header, *lines = (folder / "list_attr_celeba.txt").read_text().splitlines()
    names, rows = header.split(), {line.split(maxsplit=1)[0]: line for line in lines}
    order = [names.index(name) for name in REMEMBERED + [name for name in names if name not in REMEMBERED]]
    found = sorted((int(path.name.split("_")[0]), path) for path in folder.rglob("*_*.jpg"))
    kept = [(person, path) for person, path in found if person <= LAST_PERSON and person not in TEST_PEOPLE]

    cells = [rows[path.name.split("_")[1]].split()[1:] for _, path in kept]
    labels = torch.from_numpy(np.array(cells) == "1")[:, order].float()
    labels[:, WORN.index("No_Beard")] = 1 - labels[:, WORN.index("No_Beard")]
    numbers = torch.tensor([person for person, _ in kept])
    _, people, counts = torch.unique(numbers, return_inverse=True, return_counts=True)
    usual = labels.new_zeros(len(counts), len(names)).index_add_(0, people, labels) / counts[:, None]

    views = (HEAD, DETAIL)
    tiles = {view.name: torch.empty(len(kept), view.tile, view.tile, 3, dtype=torch.uint8) for view in views}
    for row, (_, path) in enumerate(kept):
        picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
        for view in views:
            tiles[view.name][row] = cut_tile(picture, view)
    return Faces(tiles, numbers, labels, usual[people])


def load(folder: Path, cache: Path) -> Faces:
    """Everyone but the test people.

    `folder` holds list_attr_celeba.txt and, at any depth, pictures named person_picture.jpg.
    """
    if not cache.exists():
        save(vars(read(folder)), cache)
    return Faces(**torch.load(cache, mmap=True))


def save(state: object, path: Path) -> None:
    """Leaves no half-written file to resume from."""
    torch.save(state, path.with_suffix(".new"))
    path.with_suffix(".new").replace(path)
