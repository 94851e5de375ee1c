"""A network with its running average and its optimisers: Muon for hidden layers, and Adam for the rest."""

import copy
from typing import Any

import torch
from chains import Output
from muon import Muon
from torch import Tensor, nn

#: The average is renewed after this many steps, and reaches back over about this share of all steps so far.
AVERAGE_EVERY, AVERAGED_SHARE = 8, 0.04


class Learner:
    def __init__(self, network: nn.Module, peak_rate: float) -> None:
        self.network, self.peak_rate = network, peak_rate
        #: It is as good as a network whose rate has been run down, so a run can be judged at any time.
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        outputs = {id(layer.weight) for layer in network.modules() if isinstance(layer, Output)}
        hidden = {id(weight) for weight in network.parameters() if weight.ndim > 1} - outputs
        self.muon = Muon([weight for weight in network.parameters() if id(weight) in hidden], decay=0.05)
        rest = [weight for weight in network.parameters() if id(weight) not in hidden]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
        self.steps = 0
        #: A running mean, for the progress report.
        self.loss = torch.zeros(())

    def learn(self, loss: Tensor, rate_share: float) -> None:
        torch.autograd.backward(loss)
        self.adam.param_groups[0]["lr"] = 0.5 * self.peak_rate * rate_share
        self.adam.step()
        self.adam.zero_grad()
        self.muon.step(self.peak_rate * rate_share)
        self.loss.lerp_(loss.detach(), 0.02)
        self.steps += 1
        if self.steps % AVERAGE_EVERY == 0:
            pairs = zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True)
            for mean, value in pairs:
                if value.is_floating_point():
                    mean.lerp_(value, min(1.0, AVERAGE_EVERY / (AVERAGED_SHARE * self.steps)))

    def state(self) -> dict[str, Any]:
        parts = {"network": self.network, "average": self.average, "adam": self.adam}
        return {key: part.state_dict() for key, part in parts.items()} | {
            "muon": self.muon.momenta,
            "steps": self.steps,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self.adam.load_state_dict(state["adam"])
        torch._foreach_copy_(self.muon.momenta, state["muon"])
        self.steps = state["steps"]
