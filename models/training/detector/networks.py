"""The three networks. Each gives a logit and a hint; the verifier also gives landmarks, yaw and pitch."""

from typing import NamedTuple

import torch
from chains import chain, forward
from jpegs import Array
from torch import Tensor, nn
from torch.nn.utils import parametrize

from .encoding import DEPTH
from .sampling import ticks_of


class Stage(NamedTuple):
    #: Samples along a patch's side.
    side: int
    #: A patch's side in face sizes, if its samples were all as close as those in its middle.
    span: float
    #: They spread out, so that it really reaches `1 + periphery` times as far.
    periphery: float = 0
    #: The proposal network runs over whole pictures at once, so its patches cannot be standardised.
    standardised: bool = True
    #: Whether it sees faces nearly upright and centred, and places their landmarks.
    is_exact: bool = False

    @property
    def step(self) -> float:
        return self.span / self.side

    @property
    def ticks(self) -> Array:
        return ticks_of(self.side, self.periphery)


STAGES = {
    "proposal": Stage(32, 2.3, standardised=False),
    "refiner": Stage(32, 2.0, periphery=0.7),
    "verifier": Stage(40, 1.4, periphery=1.0, is_exact=True),
}
#: Samples between the proposal network's outputs.
STRIDE = 8
#: A logit and a hint; then ten of landmarks; then yaw and pitch in radians.
HINT_OUTPUTS, ALL_OUTPUTS = 6, 18
#: All but the logit are output this many times too large, to use the integer range.
GEOMETRY_GAIN = 4


class Differences(nn.Module):
    """Makes a first layer answer to contrast far more than to brightness, which would otherwise swamp it."""

    def forward(self, weight: Tensor) -> Tensor:
        tones = weight[:, :4]
        return torch.cat([3 * (tones - 0.95 * tones.mean((1, 2, 3), keepdim=True)), weight[:, 4:]], 1)


class Gated(nn.Module):
    """Neighbouring cells share the trunk. A search runs the head only where the far smaller gate passes."""

    def __init__(self, trunk: nn.Sequential, gate: nn.Sequential, head: nn.Sequential) -> None:
        super().__init__()
        self.trunk, self.gate, self.head = trunk, gate, head
        parametrize.register_parametrization(trunk[0], "weight", Differences())

    def forward(self, inputs: Tensor) -> Tensor:
        """The head's outputs, and then the gate's logit."""
        features = self.trunk(inputs)
        return torch.cat([self.head(features), self.gate(features)], 1)


def build() -> dict[str, nn.Module]:
    return {
        "proposal": Gated(
            chain(DEPTH, (32, 2, 2), (32, 2, 1), (64, 3, 2)),
            chain(64, (16, 3, 1), outputs=1),
            chain(64, (160, 3, 1), (96, 1, 1), outputs=HINT_OUTPUTS),
        ),
        "refiner": chain(
            DEPTH,
            (32, 2, 2),
            (32, 2, 1),
            (48, 3, 1),
            (80, 3, 1),
            (160, 3, 1),
            (96, 1, 1),
            outputs=HINT_OUTPUTS,
        ),
        "verifier": chain(
            DEPTH,
            (16, 2, 1),
            (48, 3, 2),
            (64, 3, 1),
            (64, 3, 1),
            (80, 3, 1),
            (192, 3, 1),
            (96, 1, 1),
            outputs=ALL_OUTPUTS,
        ),
    }


class Outputs(NamedTuple):
    logits: Tensor
    geometry: Tensor
    #: Of a gated network.
    gate_logits: Tensor | None


def run(network: nn.Module, inputs: Tensor) -> Outputs:
    out = forward(network, inputs)
    if isinstance(network, Gated):
        return Outputs(out[:, 0], out[:, 1:-1] / GEOMETRY_GAIN, out[:, -1])
    return Outputs(out[:, 0], out[:, 1:] / GEOMETRY_GAIN, None)
