"""Write trained networks as a model file, with the outputs that every Rust back end must give exactly."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from .networks import STAGES, Gated
from .quantise import quantise, run_quantised, signal_of
from .train import Trainer

#: Steps' worth of patches that the 8-bit scales are fitted on.
CALIBRATION_BATCHES = 12


def quantised(trainer: Trainer) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors and the metadata, but for the thresholds."""
    torch.manual_seed(0)
    tensors: dict[str, Tensor] = {}
    metadata = {"format": "4", "kind": "guided", "stages": ",".join(STAGES)}
    for name, stage in STAGES.items():
        network = trainer.averages[name]
        signal = signal_of(torch.cat([trainer.batch(name)[0].inputs for _ in range(CALIBRATION_BATCHES)]))
        if isinstance(network, Gated):
            whole, signals = quantise(name, network.trunk + network.head, signal)
            shared = sum(isinstance(layer, nn.Conv2d) for layer in network.trunk)
            tensors |= whole | quantise(f"{name}.gate", network.gate, signals[shared - 1])[0]
            metadata[f"{name}.shared"] = str(shared)
        else:
            assert isinstance(network, nn.Sequential)
            tensors |= quantise(name, network, signal)[0]
        if stage.periphery:
            tensors[f"{name}.ticks"] = torch.tensor(2 * stage.ticks, dtype=torch.int32)
        metadata[f"{name}.encoding"] = "standardised-colour" if stage.standardised else "colour"
        metadata[f"{name}.span"] = str(stage.span)
    return tensors, metadata


def write_model(
    model: Path, tensors: dict[str, Tensor], metadata: dict[str, str], numbers: dict[str, float]
) -> None:
    save_file(tensors, model, metadata | {key: f"{number + 0:.3g}" for key, number in numbers.items()})


def write_reference(tensors: dict[str, Tensor], path: Path) -> None:
    """On ripples that the Rust test draws by the same formula."""
    reference = {}
    for name in sorted(key.removesuffix(".input") for key in tensors if key.endswith(".input")):
        height, width, depth = tensors[f"{name}.input"].tolist()
        index, k = torch.arange(height * width * depth), torch.arange(1, 7)[:, None]
        x, y = index % (width * depth), index // (width * depth)
        ripples = 128 - 20 * k + (k * x * x // 30 + x * y + 5 * k * y) // 4 % (40 * k)
        reference[name] = (
            run_quantised(tensors, name, ripples.view(-1, height, width, depth).double()).long().tolist()
        )
    path.write_text(json.dumps(reference) + "\n")
