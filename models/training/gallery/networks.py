"""The two convolutional networks, with the outputs that teach them."""

from dataclasses import dataclass

import export
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gallery.views import DETAIL, HEAD, View

IDENTITY = 64


@dataclass(frozen=True)
class Design:
    view: View
    #: Channels, kernel and stride of each unpadded convolution.
    layers: tuple[tuple[int, int, int], ...]
    features: int
    #: People up to this number are not trained on.
    last_held_out: int
    steps: int
    batch: int
    #: How much more often the rare faces with eyeglasses or a moustache come up.
    rare_boost: float
    #: In the loss, against 1 for the other remembered labels.
    worn_weight: float
    identity_weight: float


TRUNK = Design(
    HEAD,
    layers=((16, 4, 2), (32, 3, 2), (64, 3, 2), (96, 3, 1), (128, 3, 1)),
    features=192,
    last_held_out=512,
    steps=5000,
    batch=192,
    rare_boost=2,
    worn_weight=3,
    identity_weight=0.03,
)
CLOSE_UP = Design(
    DETAIL,
    layers=((16, 4, 2), (32, 3, 2), (48, 3, 2), (64, 3, 1)),
    features=64,
    last_held_out=1487,
    steps=4000,
    batch=96,
    rare_boost=5,
    worn_weight=20,
    identity_weight=0,
)


class Describer(nn.Module):
    """Only `body` is shipped."""

    def __init__(self, design: Design, attributes: int, people: int) -> None:
        super().__init__()
        self.body = nn.Sequential()
        depth, side = 3, design.view.input
        for channels, kernel, stride in design.layers:
            convolution = nn.Conv2d(depth, channels, kernel, stride, bias=False)
            self.body += nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True))
            depth, side = channels, (side - kernel) // stride + 1
        dense = nn.Linear(side * side * depth, design.features, bias=False)
        self.body += nn.Sequential(nn.Flatten(), dense, nn.BatchNorm1d(design.features), nn.ReLU())
        self.labels = nn.Linear(design.features, 2 * attributes)
        self.identity = nn.Linear(design.features, IDENTITY)
        self.centres = nn.Parameter(0.05 * torch.randn(people, IDENTITY))

    def identity_loss(self, features: Tensor, people: Tensor) -> Tensor:
        cosines = F.normalize(self.identity(features)) @ F.normalize(self.centres).T
        margins = torch.full((len(people), 1), -0.1)
        return F.cross_entropy(16 * cosines.scatter_add(1, people[:, None], margins), people)


def run_exported(tensors: dict[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    """What the integer weights give, as Rust runs them: a ReLU follows each layer but the last."""
    inputs = inputs if inputs.ndim == 4 else inputs[:, :, None, None]
    for index, stride in enumerate(tensors[f"{name}.strides"].tolist()):
        weight, bias = (
            tensors[f"{name}.{index}.{part}"] / 2**export.WEIGHT_BITS for part in ("weight", "bias")
        )
        bias = (bias - 0.5) / 2**export.ACTIVATION_BITS
        inputs = F.conv2d(inputs.relu() if index else inputs, weight.permute(0, 3, 1, 2), bias, stride)
    return inputs.flatten(1)
