"""Write a checkpoint as a model file, with the reference outputs that the Rust tests compare with."""

import json
from pathlib import Path

import export
import torch
from safetensors.torch import save_file

from . import networks
from .networks import SIDES, SPAN

THRESHOLD = 0.5


def load(checkpoint: Path) -> dict[str, torch.nn.Sequential]:
    state, nets = torch.load(checkpoint, map_location="cpu"), networks.build()
    for name, net in nets.items():
        net.load_state_dict(state["nets"][name])
        net.eval()
    return nets


def write_model(checkpoint: Path, calibration: dict[str, tuple[float, float]], model: Path) -> None:
    """`calibration` has the gain and offset of each network's logit."""
    tensors, metadata = {}, {"format": export.FORMAT, "kind": "guided", "threshold": str(THRESHOLD)}
    for name, net in load(checkpoint).items():
        tensors |= export.tensors(name, net, (SIDES[name], SIDES[name], 1))
        gain, offset = calibration[name]
        metadata |= {f"{name}.span": str(SPAN), f"{name}.gain": f"{gain:.4f}", f"{name}.offset": f"{offset:.4f}"}
    save_file(tensors, model, metadata)


@torch.no_grad()
def write_reference(checkpoint: Path, reference: Path) -> None:
    """PyTorch's outputs on ripples, which the Rust test draws by the same formula."""
    outputs = {}
    for name, net in load(checkpoint).items():
        index, ripple = torch.arange(SIDES[name] ** 2), torch.arange(1, 7)[:, None]
        x, y = index % SIDES[name], index // SIDES[name]
        patches = ((ripple * x * x + 7 * x * y + 5 * ripple * y) // 4 % (40 * ripple)).float()
        rows = net(networks.normalise(patches.view(-1, SIDES[name], SIDES[name]))).tolist()
        outputs[name] = [[round(value, 3) for value in row] for row in rows]
    reference.write_text(json.dumps(outputs) + "\n")
