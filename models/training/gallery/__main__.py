"""Trains the gallery's networks. From models/training: python -m gallery CELEBA_FOLDER WORK_FOLDER"""

import argparse
from pathlib import Path

import cv2
import export
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import Tensor

from gallery import augment, celeba, classes, heads, training
from gallery.networks import CLOSE_UP, TRUNK, run_exported
from gallery.views import CROP, DETAIL, HEAD, View

SHIPPED = Path(__file__).parents[2] / "gallery.safetensors"


def pattern_input(view: View) -> Tensor:
    """A crop that a test in crates/gallery/src/describe.rs draws too."""
    places = torch.arange(CROP)
    channel, y, x = torch.meshgrid(torch.arange(3), places, places, indexing="ij")
    ring = ((x - 80) ** 2 + (y - 90) ** 2) // 40
    crop = ((ring + 60 * channel + x // 20 * y // 30 * 9) % 256).float()
    square = crop[None, :, view.top : view.top + view.span, view.left : view.left + view.span]
    shrunk = F.interpolate(F.interpolate(square, scale_factor=2), view.input, mode="area")
    return augment.normalise(shrunk.permute(0, 2, 3, 1))


def pattern_outputs(tensors: dict[str, Tensor]) -> Tensor:
    near, far = (
        classes.scores(tensors, design, pattern_input(design.view))[0] for design in (CLOSE_UP, TRUNK)
    )
    worn = torch.cat([near[: classes.FROM_CLOSE_UP], far[classes.FROM_CLOSE_UP :]]) - tensors["thresholds"]
    learned = classes.learned_features(tensors, pattern_input(HEAD))
    return torch.cat([worn, run_exported(tensors, "resemblance", learned)[0], learned[0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("celeba", type=Path, help="holds list_attr_celeba.txt and person_picture.jpg files")
    parser.add_argument("work", type=Path, help="for the cache and the checkpoints; a rerun resumes from it")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--new-trunk", action="store_true", help="this spoils the classes that users have trained"
    )
    options = parser.parse_args()
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)

    options.work.mkdir(parents=True, exist_ok=True)
    faces = celeba.load(options.celeba, options.work / "faces.pt")
    if options.new_trunk:
        trunk = training.train(TRUNK, faces, options.seed, options.work / "trunk.pt")
        tensors = heads.trunk_tensors(trunk, faces, options.seed)
    else:
        kept = ("trunk.", "worn.", "resemblance.")
        tensors = {
            name: tensor.clone() for name, tensor in load_file(SHIPPED).items() if name.startswith(kept)
        }
    close_up = training.train(CLOSE_UP, faces, options.seed, options.work / "detail.pt")
    shape = (DETAIL.input, DETAIL.input, 3)
    tensors |= export.tensors(DETAIL.name, close_up.body + heads.worn_head(close_up), shape)
    tensors["thresholds"] = classes.thresholds(tensors, faces)
    tensors["pattern.outputs"] = pattern_outputs(tensors)
    save_file(tensors, options.output, {"format": export.FORMAT, "kind": "gallery"})


main()
