"""Muon (Jordan and others, 2024): momentum whose update is made nearly orthogonal.

PyTorch's own takes only 2-D weights, and uses bfloat16 even on CPUs that emulate it.
"""

import torch
from precision import HAS_BFLOAT16
from torch import Tensor

MOMENTUM = 0.95
#: The published quintic, which drives every singular value towards 1.
QUINTIC = (3.4445, -4.7750, 2.0315)


def orthogonalise(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-9)).to(torch.bfloat16 if HAS_BFLOAT16 else torch.float32)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=QUINTIC[1], alpha=QUINTIC[2])
        matrix = torch.addmm(matrix, polynomial, matrix, beta=QUINTIC[0])
    return matrix


class Muon:
    def __init__(self, weights: list[Tensor], decay: float) -> None:
        self.weights, self.decay = weights, decay
        self.momenta = [torch.zeros_like(weight) for weight in weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Applies and clears the gradients. Updates are scaled to the size of Adam's at the same `rate`."""
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            update = orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            size = 0.2 * max(update.shape) ** 0.5
            weight.mul_(1 - rate * self.decay).sub_(update.reshape(weight.shape).float() * (rate * size))
            weight.grad = None
