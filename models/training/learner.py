"""A network with its optimisers: Muon for the hidden layers, and Adam for the rest."""

from typing import Any

import torch
from muon import Muon
from torch import Tensor, nn


class Learner:
    def __init__(self, network: nn.Sequential, peak_rate: float) -> None:
        self.network, self.peak_rate = network, peak_rate
        hidden: list[Tensor] = [weight for weight in network[:-1].parameters() if weight.ndim > 1]
        rest = [weight for weight in network.parameters() if not any(weight is other for other in hidden)]
        self.muon = Muon(hidden, decay=0.05)
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
        #: A running mean, for the progress report.
        self.loss = torch.zeros(())

    def learn(self, loss: Tensor, rate_share: float) -> None:
        torch.autograd.backward(loss)
        self.adam.param_groups[0]["lr"] = 0.5 * self.peak_rate * rate_share
        self.adam.step()
        self.adam.zero_grad()
        self.muon.step(self.peak_rate * rate_share)
        self.loss.lerp_(loss.detach(), 0.02)

    def state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "adam": self.adam.state_dict(),
            "muon": self.muon.momenta,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.adam.load_state_dict(state["adam"])
        torch._foreach_copy_(self.muon.momenta, state["muon"])
