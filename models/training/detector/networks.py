"""The four networks. Each gives a logit and a hint; the judge also gives five landmarks."""

from itertools import pairwise

import precision
from torch import Tensor, nn

#: Samples along a patch's side.
SIDES = {"glance": 16, "scout": 16, "sieve": 24, "judge": 40}
#: A patch's side in face sizes.
SPAN = 1.5
#: The Rust runner works on 16 channels at a time.
OUTPUTS = 16
#: Hints and landmarks are output this many times too large, to use the integer range.
GEOMETRY_GAIN = 4


def dense(*widths: int) -> list[nn.Module]:
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(inplace=True)]
    return [*layers, nn.Linear(widths[-1], OUTPUTS)]


def convolution(inputs: int, outputs: int, kernel: int, stride: int) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, kernel, stride, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def build() -> dict[str, nn.Sequential]:
    return {
        "glance": nn.Sequential(*dense(256, 96, 64, 48)),
        "scout": nn.Sequential(*dense(256, 176, 112, 80, 48)),
        "sieve": nn.Sequential(
            *convolution(1, 16, 4, 2), *convolution(16, 32, 3, 2), *convolution(32, 48, 3, 1), *dense(432, 64)
        ),
        "judge": nn.Sequential(
            *convolution(1, 16, 4, 2),
            *convolution(16, 48, 3, 2),
            *convolution(48, 64, 3, 1),
            *convolution(64, 64, 3, 1),
            *convolution(64, 80, 3, 1),
            *dense(720, 128, 64),
        ),
    }


def normalise(patches: Tensor) -> Tensor:
    """Network inputs (n, 1, side, side) from grey patches (n, side, side)."""
    return nn.functional.layer_norm(patches, patches.shape[1:], eps=9)[:, None]


def run(network: nn.Sequential, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The logits, and the hints followed by the landmarks."""
    *hidden, last = network
    # With one channel the layout is ambiguous, and mixing layouts makes the first layers slow.
    inputs = inputs.flatten(1, 2)[..., None].permute(0, 3, 1, 2)
    with precision.reduced(inputs.device):
        for layer in hidden:
            inputs = layer(inputs)
    out = last(inputs.float())
    return out[:, 0], out[:, 1:] / GEOMETRY_GAIN
