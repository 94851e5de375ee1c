"""Training runs on CUDA where there is one. The data then stays on the device too."""

from functools import cache
from typing import Any

import torch
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def take_over() -> None:
    """From here on, new tensors lie on `DEVICE`."""
    torch.set_default_device(DEVICE)
    torch.set_flush_denormal(True)


@cache
def constant(*values: Any) -> Tensor:
    """A tensor that is copied to the device only once."""
    return torch.tensor(values, device=DEVICE)
