"""The network, and how its vectors are compared."""

import chains
import torch
from detector import encoding
from detector.augment import Shares
from jpegs import Array
from torch import Tensor, nn

from . import patches

DIMENSIONS = 128
#: The outputs are this many times too large, to use the integer range.
GAIN = 16


def build() -> nn.Sequential:
    layers = (
        (48, 4, 2),
        (64, 3, 1, 1),
        (128, 3, 2, 1),
        (128, 3, 1, 1),
        (224, 3, 2, 1),
        (224, 3, 1, 1),
        (320, 4, 1),
    )
    return chains.chain(encoding.DEPTH, *layers, outputs=DIMENSIONS)


def vectors(network: nn.Module, inputs: Tensor) -> Tensor:
    return chains.forward(network, inputs) / GAIN


@torch.no_grad()
def embed(network: nn.Module, faces: Tensor, shares: Shares | None = None) -> Tensor:
    """The mean of each face's vector and its mirror image's."""
    batches = (patches.seen(batch, shares) for batch in faces.split(64))
    return (
        torch.cat([vectors(network, each) + vectors(network, encoding.mirror(each)) for each in batches]) / 2
    )


def similarities(embedded: Tensor, names: Array) -> tuple[Tensor, Tensor]:
    """The dot products of the pairs with one name, and of those with two."""
    table, same = embedded @ embedded.T, torch.tensor(names[:, None] == names)
    pairs = torch.ones_like(same).triu(1)
    return table[pairs & same], table[pairs & ~same]
