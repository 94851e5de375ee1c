"""Intel's network, which labels the faces."""

from pathlib import Path

import torch
from detector.teachers import compiled
from torch import Tensor
from torch.nn import functional

from . import crops

FILE = "face-reidentification-retail-0095.xml"
SIDE = 128
#: The side and the rise, in face sizes, of the square that puts landmarks where the teacher expects them.
SPAN, RISE = 1.13, 0.162
GRID = (crops.square(SIDE) * SPAN - torch.tensor([0, 2 * RISE])) / crops.SPAN


class Teacher:
    def __init__(self, folder: Path) -> None:
        self.request = compiled(folder / FILE, SIDE)

    def vectors(self, faces: Tensor) -> Tensor:
        """At unit length."""
        luma, blue, red = crops.warped(crops.planes(faces), GRID.expand(len(faces), -1, -1, -1)).unbind(1)
        red, blue = red - 128, blue - 128
        bgr = torch.stack([luma + 1.773 * blue, luma - 0.714 * red - 0.344 * blue, luma + 1.403 * red], 1)
        found = [torch.tensor(self.request.infer(face[None])[0]) for face in bgr.clamp_(0, 255).numpy()]
        return functional.normalize(torch.cat(found).flatten(1))
