"""CelebA's aligned pictures and labels, split by person."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

TILE = 88
# The square of the 178x218 pictures that is kept. Its centre is the midpoint of the eyes.
LEFT, TOP, SIDE = 1, 24, 176
TEST_PEOPLE = range(1488, 2004)
LAST_PERSON = 8000
LAST_VALIDATION_PERSON = 512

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
    tiles: Tensor  # faces x TILE x TILE x RGB, bytes
    people: Tensor  # numbered from 0
    labels: Tensor  # faces x attributes, 0 or 1, the remembered ones first
    usual_labels: Tensor  # the mean of the person's rows


def read_tile(path: Path) -> Tensor:
    square = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))[TOP : TOP + SIDE, LEFT : LEFT + SIDE]
    return torch.from_numpy(cv2.resize(square, (TILE, TILE), interpolation=cv2.INTER_AREA))


def read(folder: Path) -> list[dict[str, Tensor]]:
    _, header, *lines = (folder / "list_attr_celeba.txt").read_text().splitlines()
    names, rows = header.split(), {line.split(maxsplit=1)[0]: line for line in lines}
    order = [names.index(name) for name in REMEMBERED + [name for name in names if name not in REMEMBERED]]
    found = sorted((int(path.name.split("_")[0]), path) for path in folder.rglob("*_*.jpg"))
    kept = [(person, path) for person, path in found if person <= LAST_PERSON and person not in TEST_PEOPLE]

    def part(validation: bool) -> dict[str, Tensor]:
        chosen = [(person, path) for person, path in kept if (person <= LAST_VALIDATION_PERSON) == validation]
        cells = [rows[path.name.split("_")[1]].split()[1:] for _, path in chosen]
        labels = torch.from_numpy(np.array(cells) == "1")[:, order].float()
        labels[:, WORN.index("No_Beard")] = 1 - labels[:, WORN.index("No_Beard")]
        numbers = torch.tensor([person for person, _ in chosen])
        _, people, counts = torch.unique(numbers, return_inverse=True, return_counts=True)
        usual = labels.new_zeros(len(counts), len(names)).index_add_(0, people, labels) / counts[:, None]
        tiles = torch.stack([read_tile(path) for _, path in chosen])
        return {"tiles": tiles, "people": people, "labels": labels, "usual_labels": usual[people]}

    return [part(validation=False), part(validation=True)]


def load(folder: Path, cache: Path) -> tuple[Faces, Faces]:
    """The training and the validation faces.

    `folder` holds list_attr_celeba.txt and, at any depth, pictures named person_picture.jpg.
    """
    if not cache.exists():
        save(read(folder), cache)
    training, validation = torch.load(cache, mmap=True)
    return Faces(**training), Faces(**validation)


def save(state: object, path: Path) -> None:
    """Leaves no half-written file to resume from."""
    torch.save(state, path.with_suffix(".new"))
    path.with_suffix(".new").replace(path)
