"""Go on training from a model file, in which the batch norms have been folded away."""

from collections.abc import Callable
from pathlib import Path

import export
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

#: About where Muon's steps and decay balance. Under a batch norm, size only sets how fast a weight turns.
WEIGHT_RMS = 0.17

Norm = nn.BatchNorm1d | nn.BatchNorm2d


@torch.no_grad()
def load(nets: dict[str, nn.Sequential], model: Path) -> None:
    """Make `nets` compute what `model` does, in evaluation mode."""
    tensors = load_file(model)
    for name, net in nets.items():
        layers = [module for module in net if isinstance(module, nn.Conv2d | nn.Linear)]
        norms = [module for module in net if isinstance(module, Norm)]
        for index, layer in enumerate(layers):
            weight, bias = export.real_layer(tensors, f"{name}.{index}")
            weight = weight.permute(0, 3, 1, 2).flatten(1)
            if layer.bias is None:
                gain = weight.square().mean(1).sqrt().clamp(min=1e-6) / WEIGHT_RMS
                weight = weight / gain[:, None]
                norms[index].weight.copy_(gain)
                norms[index].bias.copy_(bias)
            else:
                layer.bias.copy_(bias)
            layer.weight.copy_(weight.reshape(layer.weight.shape))


def fit_norms(nets: dict[str, nn.Sequential], run_a_batch: Callable[[], None]) -> None:
    """Make them compute the same in training mode, by giving back to each norm what it takes from a batch."""

    @torch.no_grad()
    def fit(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        assert isinstance(norm, Norm) and norm.running_mean is not None and norm.running_var is not None
        variance, mean = torch.var_mean(inputs[0].float().transpose(0, 1).flatten(1), 1)
        norm.bias.add_(norm.weight * mean)
        norm.weight.mul_((variance + norm.eps).sqrt())
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)

    norms = [module for net in nets.values() for module in net if isinstance(module, Norm)]
    hooks = [norm.register_forward_pre_hook(fit) for norm in norms]
    run_a_batch()
    for hook in hooks:
        hook.remove()
