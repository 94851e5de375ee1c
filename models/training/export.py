"""Turn a PyTorch `Sequential` into the integer tensors that the core's network runtime reads."""

import torch
from torch import Tensor, nn

FORMAT = "1"
ACTIVATION_BITS = 9
WEIGHT_BITS = 12


def fold(network: nn.Sequential, shape: tuple[int, int, int]) -> list[tuple[Tensor, Tensor, int]]:
    """Each layer as a convolution's (weight, bias, stride), with its batch norm folded in."""
    height, width, depth = shape
    layers: list[tuple[Tensor, Tensor, int]] = []
    for module in network:
        if isinstance(module, nn.Conv2d | nn.Linear):
            weight, stride = module.weight.detach().double().cpu(), 1
            if isinstance(module, nn.Conv2d):
                stride = module.stride[0]
            else:
                weight = weight.view(-1, depth, height, width)
            bias = torch.zeros(len(weight)) if module.bias is None else module.bias.detach().cpu()
            layers.append((weight, bias.double(), stride))
            depth = len(weight)
            height, width = (height - weight.shape[2]) // stride + 1, (width - weight.shape[3]) // stride + 1
        elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            state = {key: value.double().cpu() for key, value in module.state_dict().items()}
            gain = state["weight"] / (state["running_var"] + module.eps).sqrt()
            weight, bias, stride = layers.pop()
            bias = (bias - state["running_mean"]) * gain + state["bias"]
            layers.append((weight * gain.view(-1, 1, 1, 1), bias, stride))
        elif not isinstance(module, nn.ReLU | nn.Flatten | nn.Dropout):
            raise TypeError(f"the Rust runner has no {module}")
    return layers


def tensors(name: str, network: nn.Sequential, shape: tuple[int, int, int]) -> dict[str, Tensor]:
    """`shape` is the input's height, width and channels. Save with `format` and `kind` as metadata."""
    layers = fold(network, shape)
    out = {
        f"{name}.input": torch.tensor(shape, dtype=torch.int32),
        f"{name}.strides": torch.tensor([stride for *_, stride in layers], dtype=torch.int32),
    }
    for index, (weight, bias, _) in enumerate(layers):
        weight = (weight * 2**WEIGHT_BITS).round().permute(0, 2, 3, 1).contiguous()
        if weight.abs().max() >= 2**15:
            raise ValueError(f"a weight of {name}.{index} is beyond 8")
        # The runner truncates, so half a step in the bias makes it round.
        bias = (bias * 2**ACTIVATION_BITS + 0.5) * 2**WEIGHT_BITS
        out[f"{name}.{index}.weight"] = weight.to(torch.int16)
        out[f"{name}.{index}.bias"] = bias.round().to(torch.int32)
    return out
