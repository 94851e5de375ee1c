"""Write a checkpoint as a model file of 16-bit networks."""

from pathlib import Path

import export
import torch
from safetensors.torch import save_file

from . import networks
from .networks import SIDES, SPAN

THRESHOLD = 0.5
#: The logit that a particle must reach to fly on, chosen on the validation split.
BARS = {"glance": -0.05, "scout": -0.7, "sieve": -0.9}


def load(checkpoint: Path) -> dict[str, torch.nn.Sequential]:
    state, nets = torch.load(checkpoint, map_location="cpu"), networks.build()
    for name, net in nets.items():
        net.load_state_dict(state["nets"][name])
        net.eval()
    return nets


def write_model(nets: dict[str, torch.nn.Sequential], calibration: tuple[float, float], model: Path) -> None:
    """`calibration` is the gain and offset that turn the judge's logit into log odds."""
    tensors: dict[str, torch.Tensor] = {}
    metadata = {"format": export.FORMAT, "kind": "guided", "threshold": str(THRESHOLD)}
    for name, net in nets.items():
        tensors |= export.tensors(name, net, (SIDES[name], SIDES[name], 1))
        gain, offset = (1.0, -BARS[name]) if name in BARS else calibration
        metadata |= {
            f"{name}.span": str(SPAN),
            f"{name}.gain": f"{gain:.4f}",
            f"{name}.offset": f"{offset:.4f}",
        }
    save_file(tensors, model, metadata)
