"""The outputs of an 8-bit model on test patterns, to which a Rust test holds every back end."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from .networks import SIDES
from .quantise import convolve


def ripples(side: int) -> Tensor:
    """Grey patches, one to a row. The Rust test draws them by the same formula."""
    index, ripple = torch.arange(side**2), torch.arange(1, 7)[:, None]
    x, y = index % side, index // side
    return (ripple * x * x + 7 * x * y + 5 * ripple * y) // 4 % (40 * ripple)


def to_bytes(grey: Tensor) -> Tensor:
    """Normalises with the fixed-point roundings of `src/kernels/patch.rs`."""
    samples, count = 4 * grey, grey.shape[1]
    total, squares = samples.sum(1, keepdim=True), samples.square().sum(1, keepdim=True)
    variance = (count * squares - total**2).float() / (16 * count**2)
    mean, gain = (32 * total.float() / count).long(), (65536 / (variance + 9).sqrt()).long()
    stretched = ((32 * samples - mean) * gain + 2**14) >> 15
    return ((stretched + 1028) >> 3).clamp(0, 255)


def write_reference(model: Path, reference: Path) -> None:
    tensors, outputs = {key: tensor.double() for key, tensor in load_file(model).items()}, {}
    for name, side in SIDES.items():
        values = to_bytes(ripples(side)).view(-1, side, side, 1).double()
        for index, stride in enumerate(tensors[f"{name}.strides"].tolist()):
            weight, bias, shift = (tensors[f"{name}.{index}.{part}"] for part in ("weight", "bias", "shift"))
            values = (convolve(values.clamp(0, 255), weight, bias, int(stride)) / 2**shift).floor()
        outputs[name] = values.flatten(1).clamp(-(2**15), 2**15 - 1).long().tolist()
    reference.write_text(json.dumps(outputs) + "\n")
