"""The three networks. Each gives a logit and a hint; the verifier also gives landmarks, yaw and pitch."""

from typing import NamedTuple

import precision
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from .encoding import DEPTH


class Stage(NamedTuple):
    #: Samples along a patch's side.
    side: int
    #: A patch's side in face sizes.
    span: float
    #: The proposal network runs over whole pictures at once, so its patches cannot be standardised.
    standardised: bool
    #: Whether it sees faces nearly upright and centred, and places their landmarks.
    is_exact: bool = False


STAGES = {
    "proposal": Stage(32, 2.3, False),
    "refiner": Stage(32, 2.1, True),
    "verifier": Stage(40, 1.5, True, is_exact=True),
}
LAYERS: dict[str, list[tuple[int, ...]]] = {
    "proposal": [(16, 2, 1), (32, 3, 2), (64, 3, 2), (96, 3, 1), (64, 1, 1)],
    "refiner": [(16, 2, 1), (32, 3, 2), (48, 3, 1), (64, 3, 1), (128, 3, 1), (64, 1, 1)],
    "verifier": [(16, 2, 1), (48, 3, 2), (64, 3, 1), (64, 3, 1), (80, 3, 1), (128, 3, 1), (64, 1, 1)],
}
#: Samples between the proposal network's outputs.
STRIDE = 8
#: A logit and a hint; then landmarks; then yaw and pitch in radians.
HINT_OUTPUTS, LANDMARK_OUTPUTS, ALL_OUTPUTS = 6, 16, 18
#: All but the logit are output this many times too large, to use the integer range.
GEOMETRY_GAIN = 4


class Differences(nn.Module):
    """Makes a first layer answer to contrast far more than to brightness, which would otherwise swamp it."""

    def forward(self, weight: Tensor) -> Tensor:
        tones = weight[:, :4]
        return torch.cat([3 * (tones - 0.95 * tones.mean((1, 2, 3), keepdim=True)), weight[:, 4:]], 1)


def chain(outputs: int, *layers: tuple[int, ...]) -> nn.Sequential:
    """Convolutions of (channels, kernel, stride), and perhaps padding. One that covers its input is dense."""
    modules: list[nn.Module] = []
    inputs = DEPTH
    for channels, kernel, stride, *padding in layers:
        modules += [
            nn.Conv2d(inputs, channels, kernel, stride, sum(padding), bias=False),
            nn.BatchNorm2d(channels),
            nn.ReLU(True),
        ]
        inputs = channels
    network = nn.Sequential(*modules, nn.Conv2d(inputs, outputs, 1))
    for weight in network.parameters():
        if weight.ndim == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    return network


def build() -> dict[str, nn.Sequential]:
    nets = {
        name: chain(ALL_OUTPUTS if STAGES[name].is_exact else HINT_OUTPUTS, *layers)
        for name, layers in LAYERS.items()
    }
    parametrize.register_parametrization(nets["proposal"][0], "weight", Differences())
    return nets


def forward(network: nn.Sequential, inputs: Tensor) -> Tensor:
    """A row for each output position of each input."""
    *hidden, last = network
    with precision.reduced(inputs.device):
        for layer in hidden:
            inputs = _apply(layer, inputs)
    return _apply(last, inputs.float()).permute(0, 2, 3, 1).flatten(0, 2)


def run(network: nn.Sequential, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The logits and the geometry."""
    out = forward(network, inputs)
    return out[:, 0], out[:, 1:] / GEOMETRY_GAIN


def _apply(layer: nn.Module, inputs: Tensor) -> Tensor:
    """A dense layer trains several times faster as a matrix product than as a convolution."""
    if isinstance(layer, nn.Conv2d) and layer.weight.shape[2:] == inputs.shape[2:]:
        rows, weight = (tensor.permute(0, 2, 3, 1).flatten(1) for tensor in (inputs, layer.weight))
        return nn.functional.linear(rows, weight, layer.bias)[..., None, None]
    return torch.as_tensor(layer(inputs))
