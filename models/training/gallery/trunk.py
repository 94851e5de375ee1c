"""Trains the trunk to tell a picture's labels, its person's usual labels, and who it is."""

import time
from pathlib import Path
from random import Random

import precision
import torch
import torch.nn.functional as F
from muon import Muon
from torch import Tensor, nn

from gallery import augment
from gallery.celeba import REMEMBERED, WORN, Faces, save

FEATURES = 192
IDENTITY = 64
BATCH = 192
STEPS_PER_SAVE = 100
STEPS_PER_REPORT = 1000


class Describer(nn.Module):
    """The trunk has unpadded convolutions only, as the Rust runner does. The rest is not shipped."""

    def __init__(self, attributes: int, people: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential()
        shapes = [(3, 16, 4, 2), (16, 32, 3, 2), (32, 64, 3, 2), (64, 96, 3, 1), (96, 128, 3, 1)]
        for inputs, outputs, kernel, stride in shapes:
            convolution = nn.Conv2d(inputs, outputs, kernel, stride, bias=False)
            self.trunk += nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
        dense = nn.Linear(3 * 3 * 128, FEATURES, bias=False)
        self.trunk += nn.Sequential(nn.Flatten(), dense, nn.BatchNorm1d(FEATURES), nn.ReLU())
        self.labels = nn.Linear(FEATURES, 2 * attributes)
        self.identity = nn.Linear(FEATURES, IDENTITY)
        self.centres = nn.Parameter(0.05 * torch.randn(people, IDENTITY))

    def read(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.labels(features), F.normalize(self.identity(features))


def balanced_accuracy(scores: Tensor, truth: Tensor) -> float:
    """min(TPR, TNR) at the best threshold."""
    truth = truth[scores.argsort(descending=True)]
    return float(
        torch.minimum(truth.cumsum(0) / truth.sum(), 1 - (1 - truth).cumsum(0) / (1 - truth).sum()).max()
    )


@torch.no_grad()
def report(network: Describer, faces: Faces) -> str:
    network.eval()
    features = torch.cat([network.trunk(augment.clean(tiles)) for tiles in faces.tiles.split(BATCH)])
    network.train()
    logits, identity = network.read(features)
    loss = F.binary_cross_entropy_with_logits(logits, torch.cat([faces.labels, faces.usual_labels], 1))
    nearest = (identity @ identity.T).fill_diagonal_(-1).argmax(1)
    same = (faces.people[nearest] == faces.people).float().mean()
    worn = " ".join(f"{balanced_accuracy(logits[:, at], faces.labels[:, at]):.3f}" for at in range(len(WORN)))
    return f"label loss {loss:.4f}, nearest is the same person {same:.3f}, worn {worn}"


def train(faces: Faces, held_out: Faces, steps: int, seed: int, checkpoint: Path) -> Describer:
    """Resumes from `checkpoint` if it exists, with the same result as an unbroken run."""
    torch.manual_seed(seed)
    attributes = faces.labels.shape[1]
    network = Describer(attributes, int(faces.people.max()) + 1)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    matrices = Muon([each for each in network.trunk.parameters() if each.ndim > 1], decay=0.25)
    others = [each for each in network.parameters() if not any(each is known for known in matrices.weights)]
    optimiser = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        weights, matrices.momenta, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    targets = torch.cat([faces.labels, faces.usual_labels], 1)
    importance = torch.full((attributes,), 0.4)
    importance[: len(REMEMBERED)] = 1
    importance[: len(WORN)] = 3
    # Eyeglasses and moustaches are rare, so those faces come up twice as often.
    chances = 1 + faces.labels[:, :2].amax(1)
    start = time.monotonic()
    for step in range(done + 1, steps + 1):
        random = Random(f"{seed} {step}")
        torch.manual_seed(random.getrandbits(32))
        rows = torch.multinomial(chances, BATCH)
        inputs = augment.spoiled(faces.tiles[rows], random)
        with precision.reduced(inputs.device):
            features = network.trunk(inputs)
        logits, identity = network.read(features.float())
        people = faces.people[rows]
        cosines = identity @ F.normalize(network.centres).T
        margins = torch.full((BATCH, 1), -0.1)
        who = F.cross_entropy(16 * cosines.scatter_add(1, people[:, None], margins), people)
        what = F.binary_cross_entropy_with_logits(logits, targets[rows], importance.repeat(2))
        network.zero_grad()
        torch.autograd.backward(what + 0.03 * who)

        pace = min(step / 30, 1, (1 - (step - 1) / steps) / 0.5)
        optimiser.param_groups[0]["lr"] = 0.008 * pace
        optimiser.step()
        matrices.step(0.004 * pace)
        if step % STEPS_PER_SAVE == 0 or step == steps:
            save((network.state_dict(), matrices.momenta, optimiser.state_dict(), step), checkpoint)
        if step % STEPS_PER_REPORT == 0 or step == steps:
            print(f"step {step}, {time.monotonic() - start:.0f} s: {report(network, held_out)}", flush=True)
    return network.eval()
