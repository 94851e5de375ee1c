"""Trains the gallery network. From models/training: python -m gallery CELEBA_FOLDER WORK_FOLDER"""

import argparse
from pathlib import Path

import cv2
import export
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from gallery import augment, celeba, heads, trunk


@torch.no_grad()
def pattern_outputs(network: trunk.Describer, fitted: dict[str, nn.Sequential]) -> Tensor:
    """What PyTorch makes of the portrait that a test in src/gallery/describe.rs draws too."""
    places = torch.arange(augment.PORTRAIT)
    channel, y, x = torch.meshgrid(torch.arange(3), places, places, indexing="ij")
    ring = ((x - 80) ** 2 + (y - 90) ** 2) // 40
    portrait = ((ring + 60 * channel + x // 20 * y // 30 * 9) % 256).float()
    shrunk = F.interpolate(F.interpolate(portrait[None], scale_factor=2), augment.INPUT, mode="area")
    features = heads.features_of(network, augment.normalise(shrunk.permute(0, 2, 3, 1)))
    worn, identity = fitted["direct"](features)[0].split([len(celeba.WORN), heads.IDENTITY_KEPT])
    return torch.cat([worn, F.normalize(identity, dim=0), fitted["resemblance"](features)[0], features[0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("celeba", type=Path, help="holds list_attr_celeba.txt and person_picture.jpg files")
    parser.add_argument("work", type=Path, help="for the cache and the checkpoint; a rerun resumes from it")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[2] / "gallery.safetensors")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)

    options.work.mkdir(parents=True, exist_ok=True)
    faces, held_out = celeba.load(options.celeba, options.work / "faces.pt")
    network = trunk.train(faces, held_out, options.steps, options.seed, options.work / "trunk.pt")
    fitted = heads.fit(network, faces, held_out, options.seed)

    tensors = export.tensors("trunk", network.trunk, (augment.INPUT, augment.INPUT, 3))
    for name, head in fitted.items():
        tensors |= export.tensors(name, head, (1, 1, trunk.FEATURES))
    tensors["pattern.outputs"] = pattern_outputs(network, fitted)
    save_file(tensors, options.output, {"format": export.FORMAT, "kind": "gallery"})


main()
