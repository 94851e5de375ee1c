"""Which network decides each shipped class, and at what threshold."""

import torch
from torch import Tensor

from gallery import augment
from gallery.celeba import WORN, Faces
from gallery.networks import CLOSE_UP, TRUNK, Design, run_exported
from gallery.training import BATCH

#: The close-up decides the first two of `WORN`. A beard or a hat reaches beyond its view.
FROM_CLOSE_UP = 2


def scores(tensors: dict[str, Tensor], design: Design, inputs: Tensor) -> Tensor:
    """The mean over each picture and its mirror image, as the Rust side takes it."""
    if design == TRUNK:
        return run_exported(tensors, "worn", learned_features(tensors, inputs))
    return torch.stack([run_exported(tensors, "detail", each) for each in (inputs, inputs.flip(3))]).mean(0)


def learned_features(tensors: dict[str, Tensor], inputs: Tensor) -> Tensor:
    return torch.stack(
        [run_exported(tensors, "trunk", each).relu() for each in (inputs, inputs.flip(3))]
    ).mean(0)


def fair_threshold(scores: Tensor, truth: Tensor) -> Tensor:
    """Where TPR meets TNR. Counting softly steadies it, since the yes examples are few."""
    thresholds = torch.linspace(-12, 6, 361)
    above = (2 * (scores - thresholds[:, None])).sigmoid()
    return thresholds[(above[:, truth == 1].mean(1) - (1 - above[:, truth == 0]).mean(1)).abs().argmin()]


def thresholds(tensors: dict[str, Tensor], everyone: Faces) -> Tensor:
    """Each is chosen on all the people whom its network was not trained on."""
    chosen = []
    for design, columns in ((CLOSE_UP, range(FROM_CLOSE_UP)), (TRUNK, range(FROM_CLOSE_UP, len(WORN)))):
        held_out, view = everyone.split(design.last_held_out)[1], design.view
        batches = held_out.tiles[view.name].split(BATCH)
        unseen = torch.cat([scores(tensors, design, augment.clean(tiles, view)) for tiles in batches])
        for at in columns:
            truth = held_out.labels[:, at]
            chosen.append(fair_threshold(unseen[:, at], truth))
            tpr, fpr = ((unseen[truth == side, at] > chosen[-1]).float().mean() for side in (1, 0))
            print(f"{WORN[at]}: TPR {tpr:.1%}, TNR {1 - fpr:.1%} on {len(held_out.people.unique())} people")
    return torch.stack(chosen)
