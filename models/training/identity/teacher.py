"""Intel's network, which labels the faces."""

from pathlib import Path

import openvino
import torch
from torch import Tensor
from torch.nn import functional

from .patches import resampled

FILE = "face-reidentification-retail-0095.xml"
SIDE = 128
#: The side and the rise, in face sizes, of the square that puts landmarks where the teacher expects them.
SPAN, RISE = 1.13, 0.162


class Teacher:
    def __init__(self, folder: Path) -> None:
        self.network = openvino.Core().compile_model(folder / FILE, "CPU", {"INFERENCE_NUM_THREADS": 1})

    def vectors(self, crops: Tensor) -> Tensor:
        """At unit length."""
        luma, red, blue = resampled(crops, torch.zeros(len(crops), 4), SPAN, SIDE, RISE).unbind(1)
        red, blue = red - 128, blue - 128
        bgr = torch.stack([luma + 1.773 * blue, luma - 0.714 * red - 0.344 * blue, luma + 1.403 * red], 1)
        found = [torch.tensor(self.network(face[None])[0]) for face in bgr.clamp_(0, 255).cpu().numpy()]
        return functional.normalize(torch.cat(found).flatten(1))
