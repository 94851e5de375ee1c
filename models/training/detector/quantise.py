"""Turn a trained network into 8-bit layers, choosing scales and roundings on training patches."""

from typing import NamedTuple

import export
import torch
from torch import Tensor, nn
from torch.nn import functional

#: An input becomes a byte in these steps, about this middle.
INPUT_STEP, INPUT_MIDDLE = 1 / 32, 128
#: Each row of a window is cut into groups of this many weights, and each group into two 16-bit lanes.
GROUP = 16
#: The most that the positive weights sharing a lane may add up to, and the negative ones.
LANE_BUDGET = 128
#: The most windows that one layer is fitted on.
WINDOWS = 50_000
#: The share of a channel's activations that may be clipped.
CLIPPED = 1e-4


class ByteLayer(NamedTuple):
    #: (outputs, inputs), in whole numbers like the next two.
    weight: Tensor
    bias: Tensor
    shift: Tensor
    #: What one unit of each output stands for.
    step: Tensor


def convolve(inputs: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
    """Everything has its channels last."""
    out = functional.conv2d(inputs.permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2), bias, stride)
    return out.permute(0, 2, 3, 1)


def some_windows(inputs: Tensor, weight: Tensor, stride: int) -> Tensor:
    """Rows of (row, column, channel). Inputs of one shape give the same places."""
    windows = inputs.unfold(1, weight.shape[1], stride).unfold(2, weight.shape[2], stride)
    places = torch.randperm(windows.shape[:3].numel(), generator=torch.Generator().manual_seed(0))
    return windows[torch.unravel_index(places[:WINDOWS], windows.shape[:3])].permute(0, 2, 3, 1).flatten(1)


def lanes_of(weight: Tensor) -> Tensor:
    """The lane that each of a channel's weights is summed in."""
    _, rows, columns, depth = weight.shape
    place, groups = torch.arange(columns * depth), -(-columns * depth // GROUP)
    return (2 * (torch.arange(rows)[:, None] * groups + place // GROUP) + place % 4 // 2).flatten()


def lane_load(weight: Tensor, lanes: Tensor) -> Tensor:
    """For each output, the most that the positive or the negative weights of one lane add up to."""
    members = functional.one_hot(lanes).to(weight.dtype)
    return torch.maximum(weight.relu() @ members, (-weight).relu() @ members).amax(1)


def round_weights(weight: Tensor, covariance: Tensor, lanes: Tensor) -> Tensor:
    """GPTQ (Frantar and others, 2023): the inputs not yet rounded make up for each rounding.

    A weight is also clamped to what is left of its lane's budget.
    """
    order = covariance.diag().argsort(descending=True)
    factor = torch.linalg.cholesky(torch.linalg.inv(covariance[order][:, order]), upper=True)
    pending, rounded = weight[:, order].clone(), torch.zeros_like(weight)
    room = torch.full((int(lanes.max()) + 1, 2, len(weight)), LANE_BUDGET, dtype=weight.dtype)
    for turn, column in enumerate(order.tolist()):
        below, above = room[lanes[column]]
        whole = pending[:, turn].round().clamp(-below, above.clamp(max=127))
        below -= (-whole).relu()
        above -= whole.relu()
        rounded[:, column] = whole
        pending[:, turn:] -= ((pending[:, turn] - whole) / factor[turn, turn])[:, None] * factor[turn, turn:]
    return rounded


def fit_layer(inputs: Tensor, exact: Tensor, guess: Tensor, lanes: Tensor, is_last: bool) -> ByteLayer:
    """The layer that best gives the `exact` sums from the bytes `inputs`. `guess` is its real weights."""
    mean_in, mean_out = inputs.mean(0), exact.mean(0)
    centred = inputs - mean_in
    covariance = (centred.T @ centred).double() / len(inputs)
    covariance += torch.eye(len(covariance)) * (0.1 + 0.002 * covariance.diag().mean())
    # Refitting undoes part of the error that earlier layers made.
    missed = (centred.T @ (exact - mean_out - centred @ guess.T)).double() / len(inputs)
    weight = guess + torch.linalg.solve(covariance, missed).T

    finest = (lane_load(weight, lanes) / LANE_BUDGET).clamp(min=1e-9)
    if is_last:
        step = torch.full_like(finest, 2.0**-export.ACTIVATION_BITS)
        shift = (step / finest).log2().floor().clamp(0, 16)
    else:
        top = exact.topk(1 + int(CLIPPED * len(exact)), 0).values[-1].double().clamp(min=0.05) / 255
        # Only a power of two lies between the two scales, so the weights or the activations lose a little.
        shift = (top / finest).log2().round().clamp(0, 16)
        step = torch.maximum(top, finest * 2**shift)
    unit = step / 2**shift
    whole = round_weights(weight / unit[:, None], covariance, lanes)
    # The runner truncates, so half a step in the bias makes it round.
    bias = (mean_out / unit - whole @ mean_in.double() + (2**shift - 1) / 2).round()
    return ByteLayer(whole.float(), bias.float(), shift.float(), step.float())


class Signal(NamedTuple):
    """Training patches on their way through a network, with the channels last."""

    exact: Tensor
    #: As the 8-bit layers give them, and what one unit of each channel stands for.
    coarse: Tensor
    step: Tensor


def to_bytes(inputs: Tensor) -> Tensor:
    return (inputs.permute(0, 2, 3, 1) / INPUT_STEP + INPUT_MIDDLE).round().clamp(0, 255)


def signal_of(inputs: Tensor) -> Signal:
    return Signal(inputs.permute(0, 2, 3, 1), to_bytes(inputs), torch.tensor([INPUT_STEP]))


@torch.no_grad()
def quantise(name: str, network: nn.Sequential, signal: Signal) -> tuple[dict[str, Tensor], list[Signal]]:
    """The tensors of a model file for `network`, and what each of its layers makes of the `signal`."""
    _, height, width, depth = signal.exact.shape
    layers, signals = export.fold(network, (height, width, depth)), []
    tensors = {
        f"{name}.input": torch.tensor([height, width, depth], dtype=torch.int32),
        f"{name}.strides": torch.tensor([stride for *_, stride in layers], dtype=torch.int32),
    }
    paddings = [int(layer.padding[0]) for layer in network if isinstance(layer, nn.Conv2d)]
    if any(paddings):
        tensors[f"{name}.padding"] = torch.tensor(paddings, dtype=torch.int32)
    exact, coarse, step = signal
    for index, (real_weight, real_bias, stride) in enumerate(layers):
        key, is_last = f"{name}.{index}", index + 1 == len(layers)
        weight, bias = real_weight.permute(0, 2, 3, 1).float(), real_bias.float()
        exact, coarse = (functional.pad(each, [0, 0, *[paddings[index]] * 4]) for each in (exact, coarse))
        sums = some_windows(exact, weight, stride) @ weight.flatten(1).T + bias
        layer = fit_layer(
            some_windows(coarse, weight, stride), sums, (weight * step).flatten(1), lanes_of(weight), is_last
        )
        whole, step = layer.weight.view(weight.shape), layer.step
        tensors[f"{key}.weight"] = whole.to(torch.int8).contiguous()
        tensors[f"{key}.bias"], tensors[f"{key}.shift"] = layer.bias.int(), layer.shift.int()
        exact = convolve(exact, weight, bias, stride)
        coarse = (convolve(coarse, whole, layer.bias, stride) / 2**layer.shift).floor()
        if not is_last:
            exact, coarse = exact.relu(), coarse.clamp(0, 255)
        signals.append(Signal(exact, coarse, step))
    errors = (coarse * step - exact).flatten(1).square().mean(0).sqrt()[:6].tolist()
    print(f"{name}: RMS error of the first outputs {[round(error, 3) for error in errors]}", flush=True)
    return tensors, signals


def run_quantised(tensors: dict[str, Tensor], name: str, values: Tensor) -> Tensor:
    """The integers that the core's runtime gives for these bytes. In double precision they are exact."""
    strides = tensors[f"{name}.strides"]
    paddings = tensors.get(f"{name}.padding", 0 * strides).tolist()
    for layer, stride in enumerate(strides.tolist()):
        weight, bias, shift = (
            tensors[f"{name}.{layer}.{part}"].to(values) for part in ("weight", "bias", "shift")
        )
        values = functional.pad(values.clamp(0, 255), [0, 0, *[paddings[layer]] * 4])
        values = (convolve(values, weight, bias, stride) / 2**shift).floor()
    return values.flatten(1).clamp(-(2**15), 2**15 - 1)
