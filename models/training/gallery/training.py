"""Trains a network to tell a picture's labels, its person's usual labels, and who it is."""

import time
from pathlib import Path
from random import Random

import precision
import torch
import torch.nn.functional as F
from muon import Muon
from torch import Tensor

from gallery import augment
from gallery.celeba import REMEMBERED, WORN, Faces, save
from gallery.networks import Describer, Design
from gallery.views import View

BATCH = 192
STEPS_PER_SAVE = 100
STEPS_PER_REPORT = 1000


def balanced_accuracy(scores: Tensor, truth: Tensor) -> float:
    """min(TPR, TNR) at the best threshold."""
    truth = truth[scores.argsort(descending=True)]
    return float(
        torch.minimum(truth.cumsum(0) / truth.sum(), 1 - (1 - truth).cumsum(0) / (1 - truth).sum()).max()
    )


@torch.no_grad()
def report(network: Describer, view: View, faces: Faces) -> str:
    network.eval()
    batches = faces.tiles[view.name].split(BATCH)
    features = torch.cat([network.body(augment.clean(tiles, view)) for tiles in batches])
    network.train()
    logits = network.labels(features)
    loss = F.binary_cross_entropy_with_logits(logits, faces.targets())
    worn = " ".join(f"{balanced_accuracy(logits[:, at], faces.labels[:, at]):.3f}" for at in range(len(WORN)))
    return f"label loss {loss:.4f}, worn {worn}"


def train(design: Design, everyone: Faces, seed: int, checkpoint: Path) -> Describer:
    """Resumes from `checkpoint` if it exists, with the same result as an unbroken run."""
    torch.manual_seed(seed)
    (faces, held_out), view, steps = everyone.split(design.last_held_out), design.view, design.steps
    numbers, persons = torch.unique(faces.people, return_inverse=True)
    attributes = faces.labels.shape[1]
    network = Describer(design, attributes, len(numbers))
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    matrices = Muon([each for each in network.body.parameters() if each.ndim > 1], decay=0.25)
    others = [each for each in network.parameters() if not any(each is known for known in matrices.weights)]
    optimiser = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        weights, matrices.momenta, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    targets = faces.targets()
    importance = torch.full((attributes,), 0.4)
    importance[: len(REMEMBERED)] = 1
    importance[: len(WORN)] = design.worn_weight
    chances = 1 + (design.rare_boost - 1) * faces.labels[:, :2].amax(1)
    start = time.process_time()
    for step in range(done + 1, steps + 1):
        random = Random(f"{seed} {step}")
        torch.manual_seed(random.getrandbits(32))
        rows = torch.multinomial(chances, design.batch)
        inputs = augment.spoiled(faces.tiles[view.name][rows], view, random)
        with precision.reduced(inputs.device):
            features = network.body(inputs)
        logits = network.labels(features.float())
        loss = F.binary_cross_entropy_with_logits(logits, targets[rows], importance.repeat(2))
        if design.identity_weight:
            loss = loss + design.identity_weight * network.identity_loss(features.float(), persons[rows])
        network.zero_grad()
        torch.autograd.backward(loss)

        pace = min(step / 30, 1, (1 - (step - 1) / steps) / 0.5)
        optimiser.param_groups[0]["lr"] = 0.008 * pace
        optimiser.step()
        matrices.step(0.004 * pace)
        if step % STEPS_PER_SAVE == 0 or step == steps:
            save((network.state_dict(), matrices.momenta, optimiser.state_dict(), step), checkpoint)
        if step % STEPS_PER_REPORT == 0 or step == steps:
            seconds = time.process_time() - start
            print(f"{view.name}, step {step}, {seconds:.0f} s: {report(network, view, held_out)}", flush=True)
    return network.eval()
