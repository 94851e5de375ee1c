"""Turn a 16-bit model into an 8-bit one, choosing scales and roundings on training patches."""

from pathlib import Path
from typing import NamedTuple

import export
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from . import examples, lessons
from .atlas import Atlas

FORMAT = "2"
#: A normalised sample becomes a byte in these steps, about this middle.
INPUT_STEP, INPUT_MIDDLE = 1 / 32, 128
#: The most that the positive weights sharing a 16-bit lane may add up to, and the negative ones.
LANE_BUDGET = 128
PATCHES = {"glance": 24_000, "scout": 24_000, "sieve": 12_000, "judge": 8_000}
#: The most windows that one layer is fitted on.
WINDOWS = 80_000
#: The share of a channel's activations that may be clipped.
CLIPPED = 1e-4


class ByteLayer(NamedTuple):
    #: (outputs, inputs), in whole numbers like the next two.
    weight: Tensor
    bias: Tensor
    shift: Tensor
    #: What one unit of each output stands for.
    step: Tensor


def patches_for(atlas: Atlas, name: str) -> Tensor:
    """Normalised patches (n, side, side, 1): faces as this network meets them, and as many other places."""
    spread, parts = torch.tensor([0.1, 0.1, 0.13, 0.3], device=atlas.device), []
    for _ in range(PATCHES[name] // 400):
        faces = examples.seeds_near_faces(atlas, 200 if name == "glance" else 40)
        if name != "glance":
            faces += examples.poses_near_faces(atlas, 160, spread)
        parts.append(lessons.prepare(atlas, name, faces, examples.random_places(atlas, 200)).inputs)
    return torch.cat(parts).permute(0, 2, 3, 1).cpu()


def convolve(inputs: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
    """Everything has its channels last."""
    out = functional.conv2d(inputs.permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2), bias, stride)
    return out.permute(0, 2, 3, 1)


def some_windows(inputs: Tensor, weight: Tensor, stride: int) -> Tensor:
    """Rows of (row, column, channel). Inputs of one shape give the same places."""
    windows = inputs.unfold(1, weight.shape[1], stride).unfold(2, weight.shape[2], stride)
    places = torch.randperm(windows.shape[:3].numel(), generator=torch.Generator().manual_seed(0))
    return windows[torch.unravel_index(places[:WINDOWS], windows.shape[:3])].permute(0, 2, 3, 1).flatten(1)


def lane_load(weight: Tensor) -> Tensor:
    """For each output, the most that the positive or the negative weights of one lane add up to."""
    lanes = weight.view(len(weight), -1, 4, 2, 2)
    return torch.maximum(lanes.relu().sum((2, 4)), (-lanes).relu().sum((2, 4))).amax((1, 2))


def round_weights(weight: Tensor, covariance: Tensor) -> Tensor:
    """GPTQ (Frantar and others, 2023): the inputs not yet rounded make up for each rounding.

    A weight is also clamped to what is left of its lane's budget.
    """
    order = covariance.diag().argsort(descending=True)
    factor = torch.linalg.cholesky(torch.linalg.inv(covariance[order][:, order]), upper=True)
    pending, rounded = weight[:, order].clone(), torch.zeros_like(weight)
    room = torch.full((weight.shape[1] // 8, 2, len(weight)), LANE_BUDGET, dtype=weight.dtype)
    for turn, column in enumerate(order.tolist()):
        below, above = room[column // 16 * 2 + column % 4 // 2]
        whole = pending[:, turn].round().clamp(-below, above.clamp(max=127))
        below -= (-whole).relu()
        above -= whole.relu()
        rounded[:, column] = whole
        pending[:, turn:] -= ((pending[:, turn] - whole) / factor[turn, turn])[:, None] * factor[turn, turn:]
    return rounded


def fit_layer(inputs: Tensor, exact: Tensor, guess: Tensor, is_last: bool) -> ByteLayer:
    """The layer that best gives the `exact` sums from the bytes `inputs`. `guess` is its real weights."""
    mean_in, mean_out = inputs.mean(0), exact.mean(0)
    centred = inputs - mean_in
    covariance = (centred.T @ centred).double() / len(inputs)
    covariance += torch.eye(len(covariance)) * (0.1 + 0.002 * covariance.diag().mean())
    # Refitting undoes part of the error that earlier layers made.
    missed = (centred.T @ (exact - mean_out - centred @ guess.T)).double() / len(inputs)
    weight = guess + torch.linalg.solve(covariance, missed).T

    finest = (lane_load(weight) / LANE_BUDGET).clamp(min=1e-9)
    if is_last:
        step = torch.full_like(finest, 2.0**-export.ACTIVATION_BITS)
        shift = (step / finest).log2().floor().clamp(0, 16)
    else:
        top = exact.topk(1 + int(CLIPPED * len(exact)), 0).values[-1].double().clamp(min=0.05) / 255
        # Only a power of two lies between the two scales, so the weights or the activations lose a little.
        shift = (top / finest).log2().round().clamp(0, 16)
        step = torch.maximum(top, finest * 2**shift)
    unit = step / 2**shift
    whole = round_weights(weight / unit[:, None], covariance)
    # The runner truncates, so half a step in the bias makes it round.
    bias = (mean_out / unit - whole @ mean_in.double() + (2**shift - 1) / 2).round()
    return ByteLayer(whole.float(), bias.float(), shift.float(), step.float())


@torch.no_grad()
def quantise_network(tensors: dict[str, Tensor], name: str, exact: Tensor) -> None:
    """Replaces the layers of `name` in `tensors`. `exact` is normalised patches."""
    coarse, step = (exact / INPUT_STEP + INPUT_MIDDLE).round().clamp(0, 255), torch.tensor([INPUT_STEP])
    strides = tensors[f"{name}.strides"].tolist()
    for index, stride in enumerate(strides):
        key, is_last = f"{name}.{index}", index + 1 == len(strides)
        weight, bias = export.real_layer(tensors, key)
        sums = some_windows(exact, weight, stride) @ weight.flatten(1).T + bias
        layer = fit_layer(some_windows(coarse, weight, stride), sums, (weight * step).flatten(1), is_last)
        whole, step = layer.weight.view(weight.shape), layer.step
        tensors[f"{key}.weight"] = whole.to(torch.int8)
        tensors[f"{key}.bias"], tensors[f"{key}.shift"] = layer.bias.int(), layer.shift.int()
        exact = convolve(exact, weight, bias, stride)
        coarse = (convolve(coarse, whole, layer.bias, stride) / 2**layer.shift).floor()
        if not is_last:
            exact, coarse = exact.relu(), coarse.clamp(0, 255)
    errors = (coarse * step - exact).flatten(1).square().mean(0).sqrt()[:6].tolist()
    print(f"{name}: RMS error of the logit and the hint {[round(error, 3) for error in errors]}", flush=True)


def quantise(wide: Path, atlas: Atlas, output: Path) -> None:
    """`wide` is a model of 16-bit networks."""
    torch.manual_seed(0)
    tensors = load_file(wide)
    with safe_open(wide, "pt") as file:
        metadata = file.metadata() | {"format": FORMAT}
    for name in PATCHES:
        quantise_network(tensors, name, patches_for(atlas, name))
    save_file(tensors, output, metadata)
