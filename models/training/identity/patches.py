"""What the network sees of a crop: as it is, or as a worse camera and a less exact detector would give it."""

import numpy as np
import torch
from detector import encoding
from detector.augment import Shares, degrade
from detector.geometry import axes, shake
from detector.networks import Stage
from detector.sampling import Patches, sample
from torch import Tensor

from . import crops, teacher

#: The student is shown the teacher's own square.
STAGE, RISE = Stage(64, teacher.SPAN), teacher.RISE
#: Of the detector's errors in place, size and roll.
JITTER = torch.tensor([0.018, 0.018, 0.04, 0.04])
VARIED = Shares(sunglasses=0.05, occluded=0.03, blurred=0.08, stage_lit=0.02, exposed=0.3, grey=0.1)


def seen(faces: Tensor, shares: Shares | None = None, is_shaken: bool = False) -> Tensor:
    """If it `is_shaken`, half are also mirrored."""
    count, middle, size = len(faces), (crops.SIDE - 1) / 2, crops.SIDE / crops.SPAN
    poses = shake(torch.tensor([middle, middle - RISE * size, size, 0]).repeat(count, 1), JITTER * is_shaken)
    steps = axes(poses) * STAGE.step
    steps[torch.rand(count) < 0.5 * is_shaken, :, 0] *= -1
    places = torch.cat([torch.arange(count)[:, None], poses], 1)
    patches = sample(crops.as_pictures(faces), places.numpy(), steps.numpy(), STAGE.ticks)
    if shares:
        # Turned on its side, the edge of another crop shows no face.
        donors = Patches(
            *(np.roll(planes[:8], planes.shape[-1] // 2, -1).swapaxes(-1, -2).copy() for planes in patches)
        )
        degrade(
            patches,
            STAGE.ticks * STAGE.step,
            np.tile([0, 0, 1, 0], (count, 1)),
            shares,
            np.ones(count),
            donors,
        )
    return encoding.encode(patches, standardise=True)
