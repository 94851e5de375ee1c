"""Start the verifier from the grey network of a format 1 model, which has its shape but for colour."""

from collections.abc import Callable

import export
import torch
from torch import Tensor, nn

#: About where Muon's steps and decay balance. Under a batch norm, size only sets how fast a weight turns.
WEIGHT_RMS = 0.17


@torch.no_grad()
def load_grey(verifier: nn.Sequential, tensors: dict[str, Tensor]) -> None:
    layers = [module for module in verifier if isinstance(module, nn.Conv2d)]
    norms = [module for module in verifier if isinstance(module, nn.BatchNorm2d)]
    for index, layer in enumerate(layers):
        weight, bias = export.real_layer(tensors, f"judge.{index}")
        weight = weight.permute(0, 3, 1, 2)
        if index == 0:
            weight = nn.functional.pixel_unshuffle(weight, 2)
        if layer.bias is None:
            gain = weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6) / WEIGHT_RMS
            weight = weight / gain.view(-1, 1, 1, 1)
            norms[index].weight.copy_(gain)
            norms[index].bias.copy_(bias)
        else:
            layer.bias.zero_()[: len(bias)] = bias
        layer.weight.zero_()[: len(weight), : weight.shape[1]] = weight


def fit_norms(verifier: nn.Sequential, run_a_batch: Callable[[], object]) -> None:
    """Make it compute the same in training mode, by giving back to each norm what it takes from a batch."""

    @torch.no_grad()
    def fit(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        assert (
            isinstance(norm, nn.BatchNorm2d)
            and norm.running_mean is not None
            and norm.running_var is not None
        )
        variance, mean = torch.var_mean(inputs[0].float().transpose(0, 1).flatten(1), 1)
        norm.bias.add_(norm.weight * mean)
        norm.weight.mul_((variance + norm.eps).sqrt())
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)

    hooks = [
        module.register_forward_pre_hook(fit) for module in verifier if isinstance(module, nn.BatchNorm2d)
    ]
    run_a_batch()
    for hook in hooks:
        hook.remove()
