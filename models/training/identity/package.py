"""Choose the thresholds on held-out people, and write the network as a model file."""

from pathlib import Path

import numpy as np
import torch
from accelerator import DEVICE
from detector import encoding
from detector.quantise import quantise
from jpegs import Array
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from . import patches
from .faces import Pack
from .train import GAIN, vectors

#: The share of pairs of different people that may be called the same.
WRONG_MATCHES = 0.001
#: The share of faces that are answered for when they are too small to be known, at this many pixels.
BLURRED_ANSWERED, BLURRED_SIZE = 0.1, 8
#: UTKFace's numbers for its groups.
GROUPS = ("white", "black", "asian", "indian", "other")
CALIBRATION_FACES = 2000
#: Faces from each set that the whitening is fitted on, and its power; 0.5 would be complete.
WHITENING_FACES, WHITENING = 7000, 0.4


@torch.no_grad()
def embed(network: nn.Sequential, crops: Tensor) -> Tensor:
    """The mean of each face's vector and its mirror image's."""
    batches = (patches.plain(batch.to(DEVICE)) for batch in crops.split(256))
    return (
        torch.cat([vectors(network, each) + vectors(network, encoding.mirror(each)) for each in batches]) / 2
    )


def similarities(embedded: Tensor, names: Array) -> tuple[Tensor, Tensor]:
    """Of the pairs with one name, and of those with two."""
    unit, pairs = functional.normalize(embedded), torch.ones(len(names), len(names), dtype=torch.bool).triu(1)
    table, same = unit @ unit.T, torch.tensor(names[:, None] == names)
    return table[pairs & same], table[pairs & ~same]


def some(pack: Pack, count: int) -> Tensor:
    return pack.crops[torch.randperm(len(pack.crops), device="cpu")[:count]].to(DEVICE)


@torch.no_grad()
def whiten(network: nn.Sequential, crops: Tensor) -> None:
    """Shrinks the directions that whole groups share, such as age, and that make strangers match."""
    embedded, last = embed(network, crops), network[-1]
    variances, directions = torch.linalg.eigh(embedded.T @ embedded)
    matrix = (directions * (variances / variances.mean() + 0.02) ** -WHITENING).T
    for parameter in last.parameters():
        parameter.copy_(torch.tensordot(matrix, parameter, 1))


def write_model(
    network: nn.Sequential, trained: dict[str, Pack], held_out: dict[str, Pack], model: Path
) -> None:
    torch.manual_seed(0)
    whiten(network, torch.cat([some(trained[source], WHITENING_FACES) for source in ("celeba", "utkface")]))
    people = held_out["celeba"]
    blurred = embed(network, patches.shrunk(people.crops, BLURRED_SIZE)).norm(dim=1)
    least_length = float(blurred.quantile(1 - BLURRED_ANSWERED))
    embedded = embed(network, people.crops)
    same, different = similarities(embedded, people.names)
    threshold = round(float(np.quantile(different.cpu(), 1 - WRONG_MATCHES)), 2)
    print(f"threshold {threshold}: {(same >= threshold).float().mean():.1%} of one person's pairs match")
    answered = (embedded.norm(dim=1) >= least_length).float().mean()
    print(f"least length {least_length:.2f}: {answered:.1%} answered")
    print_groups(network, held_out["utkface"], threshold, least_length)

    tensors = quantise("identity", network, patches.varied(some(trained["celeba"], CALIBRATION_FACES)))
    metadata = {"format": "3", "kind": "identity", "threshold": threshold, "identity.span": patches.SPAN}
    metadata["least_length"] = round(GAIN * least_length, 2)
    save_file(tensors, model, {key: str(value) for key, value in metadata.items()})


def print_groups(network: nn.Sequential, faces: Pack, threshold: float, least_length: float) -> None:
    """The model card's table. The set names nobody, so its repeats of one person count as wrong."""
    ages, groups = np.array([[int(name.split("_")[part]) for name in faces.names] for part in (0, 2)])
    parts = {group: (groups == number) & (ages >= 18) for number, group in enumerate(GROUPS)}
    for label, chosen in (parts | {"under 10": ages < 10}).items():
        embedded = embed(network, faces.crops[torch.from_numpy(chosen)])
        answered = embedded.norm(dim=1) >= least_length
        _, pairs = similarities(embedded[answered], np.arange(int(answered.sum())))
        wrong = (pairs >= threshold).float().mean()
        print(f"| {label} | {len(embedded)} | {answered.float().mean():.1%} | {wrong:.2%} |")
