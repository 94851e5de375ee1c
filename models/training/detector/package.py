"""Write trained networks as a model file, with the outputs that every Rust back end must give exactly."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from .networks import STAGES
from .quantise import convolve, quantise
from .train import Trainer

#: Chosen on the validation split, like the next three: the logit that a particle must reach to fly on.
STAGE_THRESHOLDS = {"proposal": -0.2, "refiner": -4.0}
#: Turns the verifier's logit into the log odds of a face.
VERIFIER_GAIN = 1.2
#: A close call's log odds, from the verifier's, the refiner's margin over its threshold, tilt and greyness.
CONTEXT_WEIGHTS = {"verifier": 0.73, "refiner": 0.44, "tilt": -0.6, "grey": 0.9, "offset": -1.44}
THRESHOLD = 0.7
#: Steps' worth of patches that the 8-bit scales are fitted on.
CALIBRATION_BATCHES = 16


def write_model(trainer: Trainer, model: Path) -> None:
    torch.manual_seed(0)
    tensors: dict[str, Tensor] = {}
    metadata = {"format": "3", "kind": "guided", "stages": ",".join(STAGES), "threshold": str(THRESHOLD)}
    metadata |= {f"context.{key}": str(weight) for key, weight in CONTEXT_WEIGHTS.items()}
    for name, stage in STAGES.items():
        inputs = torch.cat([trainer.batch(name).inputs for _ in range(CALIBRATION_BATCHES)])
        tensors |= quantise(name, trainer.nets[name].eval(), inputs)
        metadata |= {
            f"{name}.encoding": "standardised-colour" if stage.standardised else "colour",
            f"{name}.span": str(stage.span),
            f"{name}.gain": str(1 if name in STAGE_THRESHOLDS else VERIFIER_GAIN),
            f"{name}.offset": str(0 - STAGE_THRESHOLDS.get(name, 0)),
        }
    save_file(tensors, model, metadata)
    with torch.device("cpu"):
        reference = {name: reference_outputs(tensors, name) for name in STAGES}
    model.with_suffix(".reference.json").write_text(json.dumps(reference) + "\n")


def reference_outputs(tensors: dict[str, Tensor], name: str) -> list[list[int]]:
    """On ripples that the Rust test draws by the same formula."""
    height, width, depth = tensors[f"{name}.input"].tolist()
    index, k = torch.arange(height * width * depth), torch.arange(1, 7)[:, None]
    x, y = index % (width * depth), index // (width * depth)
    ripples = 128 - 20 * k + (k * x * x // 30 + x * y + 5 * k * y) // 4 % (40 * k)
    values = ripples.view(-1, height, width, depth).double()
    strides = tensors[f"{name}.strides"]
    paddings = tensors.get(f"{name}.padding", 0 * strides).tolist()
    for layer, stride in enumerate(strides.tolist()):
        values = functional.pad(values, [0, 0, *[paddings[layer]] * 4])
        weight, bias, shift = (
            tensors[f"{name}.{layer}.{part}"].double() for part in ("weight", "bias", "shift")
        )
        values = (convolve(values.clamp(0, 255), weight, bias, stride) / 2**shift).floor()
    return values.flatten(1).clamp(-(2**15), 2**15 - 1).long().tolist()
