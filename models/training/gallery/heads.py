"""Replaces the trunk's label outputs with what ships: worn things, identity, and resemblance."""

from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gallery import augment
from gallery.celeba import REMEMBERED, WORN, Faces
from gallery.trunk import BATCH, FEATURES, Describer

IDENTITY_KEPT = 60
RESEMBLANCE_RANK = 24
STEPS = 4000


@torch.no_grad()
def features_of(network: Describer, inputs: Tensor) -> Tensor:
    """The mean over each picture and its mirror image, as the Rust side takes it."""
    features: Tensor = (network.trunk(inputs) + network.trunk(inputs.flip(3))) / 2
    return features


def fair_threshold(scores: Tensor, truth: Tensor) -> Tensor:
    """Where TPR meets TNR. Counting softly steadies it, since the yes examples are few."""
    thresholds = torch.linspace(-12, 6, 361)
    above = (2 * (scores - thresholds[:, None])).sigmoid()
    return thresholds[(above[:, truth == 1].mean(1) - (1 - above[:, truth == 0]).mean(1)).abs().argmin()]


@torch.no_grad()
def direct_head(network: Describer, features: Tensor, held_out: Faces) -> nn.Sequential:
    """A score for each worn thing, positive for yes, then the identity vector."""
    weight, bias = network.labels.weight[: len(WORN)], network.labels.bias[: len(WORN)]
    unseen = torch.cat([features_of(network, augment.clean(tiles)) for tiles in held_out.tiles.split(BATCH)])
    scores = F.linear(unseen, weight, bias)
    thresholds = torch.stack(
        [fair_threshold(scores[:, at], held_out.labels[:, at]) for at in range(len(WORN))]
    )
    identities = network.identity(features)
    # Scaled so that a typical vector has length 4, well within the runner's range and precision.
    axes = torch.linalg.svd(F.normalize(identities), full_matrices=False).Vh[:IDENTITY_KEPT]
    axes = axes * 4 / identities.norm(dim=1).mean()
    layer = nn.Linear(FEATURES, len(WORN) + IDENTITY_KEPT)
    layer.weight.copy_(torch.cat([weight, axes @ network.identity.weight]))
    layer.bias.copy_(torch.cat([bias - thresholds, axes @ network.identity.bias]))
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
        nn.Linear(FEATURES, 320), nn.BatchNorm1d(320), nn.ReLU(), nn.Linear(320, wanted.shape[1])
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


def fit(network: Describer, faces: Faces, held_out: Faces, seed: int) -> dict[str, nn.Sequential]:
    random = Random(seed)
    torch.manual_seed(seed)
    with torch.no_grad():
        features = torch.cat(
            [network.trunk(augment.spoiled(tiles, random)) for tiles in faces.tiles.split(BATCH)]
        )
    return {
        "direct": direct_head(network, features, held_out),
        "resemblance": resemblance_head(features, resemblance_factors(network, features)),
    }
