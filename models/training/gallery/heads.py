"""Replaces the networks' label outputs with what ships: worn things, and resemblance."""

from random import Random

import export
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gallery import augment
from gallery.celeba import REMEMBERED, WORN, Faces
from gallery.networks import TRUNK, Describer
from gallery.training import BATCH

RESEMBLANCE_RANK = 24
STEPS = 4000


@torch.no_grad()
def worn_head(network: Describer) -> nn.Sequential:
    """A score for each worn thing, which `classes` then weighs and shifts."""
    layer = nn.Linear(network.labels.in_features, len(WORN))
    layer.weight.copy_(network.labels.weight[: len(WORN)])
    layer.bias.copy_(network.labels.bias[: len(WORN)])
    return nn.Sequential(layer)


@torch.no_grad()
def resemblance_factors(network: Describer, features: Tensor) -> Tensor:
    """Two vectors a face. A's first times B's second is how much B resembles the memory of A's person.

    That is minus the expected L1 distance from the person's usual labels m to the picture's labels p,
    which, but for a term that is the same for every B, is 2 m.p - sum(p).
    """
    seen, usual = (half[:, : len(REMEMBERED)] for half in network.labels(features).sigmoid().chunk(2, 1))
    left, left_factor = torch.linalg.qr(2 * usual - 1)
    right, right_factor = torch.linalg.qr(seen - seen.mean(0))
    to_left, strengths, to_right = torch.linalg.svd(left_factor @ right_factor.T)
    scale = strengths[:RESEMBLANCE_RANK].sqrt()
    return torch.cat(
        [left @ to_left[:, :RESEMBLANCE_RANK] * scale, right @ to_right.T[:, :RESEMBLANCE_RANK] * scale], 1
    )


def resemblance_head(features: Tensor, wanted: Tensor) -> nn.Sequential:
    head = nn.Sequential(
        nn.Linear(TRUNK.features, 320), nn.BatchNorm1d(320), nn.ReLU(), nn.Linear(320, wanted.shape[1])
    )
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.01, fused=True)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 0.006 * min((step + 1) / 50, 1 - step / STEPS)
        rows = torch.randint(len(features), (256,))
        optimiser.zero_grad()
        torch.autograd.backward(F.mse_loss(head(features[rows]), wanted[rows]))
        optimiser.step()
    with torch.no_grad():
        unexplained = F.mse_loss(head.eval()(features), wanted) / wanted.var(0).mean()
    print(f"the resemblance head leaves {unexplained:.2%} of the variance unexplained")
    return head


def trunk_tensors(network: Describer, everyone: Faces, seed: int) -> dict[str, Tensor]:
    """The trunk, and the two heads on its features."""
    random, view = Random(seed), TRUNK.view
    torch.manual_seed(seed)
    with torch.no_grad():
        batches = everyone.split(TRUNK.last_held_out)[0].tiles[view.name].split(BATCH)
        features = torch.cat([network.body(augment.spoiled(tiles, view, random)) for tiles in batches])
    resemblance = resemblance_head(features, resemblance_factors(network, features))
    return (
        export.tensors(view.name, network.body, (view.input, view.input, 3))
        | export.tensors("worn", worn_head(network), (1, 1, TRUNK.features))
        | export.tensors("resemblance", resemblance, (1, 1, TRUNK.features))
    )
