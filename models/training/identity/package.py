"""Quantise the network; then choose its cohort and thresholds, on the 8-bit weights and held-out people."""

import math
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import torch
from detector import encoding
from detector.augment import Shares
from detector.quantise import quantise, run_quantised, signal_of, to_bytes
from export import ACTIVATION_BITS
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from . import cohort, crops, patches
from .cohort import DISGUISES, Cohort, people_of
from .faces import Pack
from .network import embed, similarities

Correct = Callable[[Tensor], Tensor]

NAME = "identity"
#: The shares of pairs of strangers that may be called the same: of all, and within any one group.
#: The aim for a group is 0.005, but settings look best on the faces that chose them.
WRONG_MATCHES, WRONG_IN_A_GROUP = 0.001, 0.004
#: The cohort's settings that are tried.
TEMPERATURES, STRENGTHS = (0.04, 0.05, 0.06, 0.07), (1.0, 1.1, 1.2, 1.3, 1.4)
#: The share of faces that are answered for when they are too small to be known, at this many pixels.
BLURRED_ANSWERED, BLURRED_SIZE = 0.1, 8
CALIBRATION_FACES = 2000
#: The square on a detected face, against that on the teacher's landmarks. Held-out pairs match better so.
ZOOM = 0.95
#: Faces from each set that the whitening is fitted on, and its power; 0.5 would be complete.
WHITENING_FACES, WHITENING = 4000, 0.4


@torch.no_grad()
def whiten(network: nn.Sequential, faces: Tensor) -> None:
    """Shrinks the directions that whole groups share, such as age, and that make strangers match."""
    embedded, last = embed(network, faces), network[-1]
    variances, directions = torch.linalg.eigh(embedded.T @ embedded)
    matrix = (directions * (variances / variances.mean() + 0.02) ** -WHITENING).T
    for parameter in last.parameters():
        parameter.copy_(torch.tensordot(matrix.to(parameter), parameter, 1))


def write_weights(network: nn.Sequential, trained: dict[str, Pack], model: Path) -> None:
    torch.manual_seed(0)
    whiten(
        network, torch.cat([people_of(trained[source], WHITENING_FACES) for source in ("celeba", "utkface")])
    )
    inputs = patches.seen(people_of(trained["celeba"], CALIBRATION_FACES), patches.VARIED, is_shaken=True)
    save_file(quantise(NAME, network, signal_of(inputs))[0], model)


def calibrate(model: Path, trained: dict[str, Pack], held_out: dict[str, Pack]) -> None:
    """Completes the file, and prints the model card's figures."""
    torch.manual_seed(0)
    tensors = load_file(model)

    def embedded(faces: Tensor, shares: Shares | None = None) -> Tensor:
        batches = (patches.seen(batch, shares) for batch in faces.split(64))
        views = (
            [run_quantised(tensors, NAME, to_bytes(view)) for view in (each, encoding.mirror(each))]
            for each in batches
        )
        return torch.cat([plain + mirrored for plain, mirrored in views]) / 2 ** (ACTIVATION_BITS + 1)

    people, utkface = held_out["celeba"], held_out["utkface"]
    blurred = embedded(crops.shrunk(people_of(people, 500), BLURRED_SIZE)).norm(dim=1)
    least_length = round(float(blurred.quantile(1 - BLURRED_ANSWERED)), 2)
    named = {source: embedded(held_out[source].crops) for source in ("celeba", "families")}
    kinds = {label: utkface.crops[chosen] for label, chosen in cohort.groups_of(utkface.names).items()}
    groups = {label: embedded(faces) for label, faces in kinds.items()}
    groups |= {f"{label}, cut out": embedded(crops.bordered(faces)) for label, faces in kinds.items()}
    groups |= {label: disguise(embedded, people_of(people, 400)) for label, disguise in DISGUISES.items()}
    answered = {label: vectors[vectors.norm(dim=1) >= least_length] for label, vectors in groups.items()}
    averages = cohort.gather(trained, embedded).averages

    def threshold_of(correct: Correct) -> float:
        """A disguise does not set it, as that would lose most matches of faces in plain view."""
        bars = [np.quantile(similarities(correct(named["celeba"]), people.names)[1], 1 - WRONG_MATCHES)]
        bars += [
            np.quantile(strangers(correct(answered[label])), 1 - WRONG_IN_A_GROUP)
            for label in groups.keys() - DISGUISES
        ]
        return math.ceil(200 * max(bars)) / 200

    def shares(correct: Correct, source: str, threshold: float) -> list[float]:
        """Of one person's pairs that match, and of other pairs."""
        return [
            share(pairs, threshold) for pairs in similarities(correct(named[source]), held_out[source].names)
        ]

    candidates = (Cohort(averages, *settings) for settings in product(TEMPERATURES, STRENGTHS))
    best = max(candidates, key=lambda each: shares(each.corrected, "celeba", threshold_of(each.corrected))[0])
    threshold = threshold_of(best.corrected)
    plain = float(
        np.quantile(similarities(functional.normalize(named["celeba"]), people.names)[1], 1 - WRONG_MATCHES)
    )
    ways: list[tuple[Correct, float]] = [(best.corrected, threshold), (functional.normalize, plain)]
    for source in named:
        print(source, [[f"{each:.2%}" for each in shares(correct, source, bar)] for correct, bar in ways])
    for label, vectors in answered.items():
        wrong = " | ".join(f"{share(strangers(correct(vectors)), bar):.2%}" for correct, bar in ways)
        print(f"| {label} | {len(groups[label])} | {len(vectors) / len(groups[label]):.1%} | {wrong} |")
    same, different = similarities(best.corrected(named["celeba"]), people.names)
    for rate in (1e-3, 1e-4, 1e-5):
        bar = float(np.quantile(different, 1 - rate))
        print(f"| {bar:.2f} | 1 in {1 / rate:,.0f} | {share(same, bar):.0%} |")

    numbers = {
        "format": 4,
        "threshold": threshold,
        "least_length": least_length,
        f"{NAME}.span": round(ZOOM * patches.STAGE.span, 3),
        f"{NAME}.rise": patches.RISE,
    }
    numbers |= {"cohort.temperature": best.temperature, "cohort.strength": best.strength}
    print(f"{len(averages)} averages; {numbers}")
    metadata = {"kind": NAME} | {key: str(number) for key, number in numbers.items()}
    save_file(tensors | {"cohort": averages.to(torch.int8)}, model, metadata)


def strangers(vectors: Tensor) -> Tensor:
    return similarities(vectors, np.arange(len(vectors)))[1]


def share(pairs: Tensor, threshold: float) -> float:
    return float((pairs >= threshold).float().mean())
