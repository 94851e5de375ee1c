"""Chains of convolutions, as the core's runtime runs them."""

import precision
import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Convolution(nn.Conv2d):
    def forward(self, inputs: Tensor) -> Tensor:
        """One that covers its input trains several times faster as a matrix product."""
        if self.weight.shape[2:] != inputs.shape[2:] or any(self.padding):
            return super().forward(inputs)
        rows, weight = (tensor.permute(0, 2, 3, 1).flatten(1) for tensor in (inputs, self.weight))
        return nn.functional.linear(rows, weight, self.bias)[..., None, None]


class Output(Convolution):
    def forward(self, inputs: Tensor) -> Tensor:
        with torch.autocast(inputs.device.type, enabled=False):
            return super().forward(inputs.float())


def chain(depth: int, *layers: tuple[int, ...], outputs: int = 0) -> nn.Sequential:
    """Layers of (channels, kernel, stride), and perhaps padding, each with a ReLU; then any `outputs`."""
    modules: list[nn.Module] = []
    for channels, kernel, stride, *padding in layers:
        convolution = Convolution(depth, channels, kernel, stride, sum(padding), bias=False)
        modules += [convolution, nn.BatchNorm2d(channels), nn.ReLU(True)]
        depth = channels
    network = nn.Sequential(*modules, *([Output(depth, outputs, 1)] if outputs else []))
    for weight in network.parameters():
        if weight.ndim == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    return network.to(DEVICE)


def forward(network: nn.Module, inputs: Tensor) -> Tensor:
    """A row for each output position of each input. The data stays on the CPU."""
    with precision.reduced(DEVICE):
        return network(inputs.to(DEVICE)).permute(0, 2, 3, 1).flatten(0, 2).cpu()
