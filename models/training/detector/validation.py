"""What each stage keeps of the held-out faces, on a fixed budget, so that runs can be compared."""

import math

import torch
from torch import Tensor

from .atlas import SOURCES, Atlas
from .cascade import PITCH, TILE, Cascade, Found, distinct, moved
from .examples import proposal_views, verifier_views
from .geometry import hint_towards, to_face
from .networks import Outputs
from .prepare import LEAST_SIZE

FIRST_LAYER, LAYER_RATIO = 1.25, 1.8
#: Shares of the cells that pass the gate, and that pass the head.
GATED, PROPOSED = 0.15, 0.03
#: For each picture: the candidates that are verified, and the false alarms at which recall is read.
VERIFIED, FALSE_ALARMS = 30, (0.15, 1.0, 3.0)


def figures(cascade: Cascade) -> dict[str, float]:
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        upright, least_logit = _in_crowds(cascade)
        return upright | _in_portraits(cascade, least_logit)


def _held_out(atlas: Atlas, source: str) -> Tensor:
    """Which pictures are."""
    return atlas.is_held_out & (atlas.source == list(SOURCES).index(source))


def _tiles(atlas: Atlas, pictures: Tensor) -> Tensor:
    rows = []
    for picture, (width, height) in zip(pictures.tolist(), atlas.extents[pictures].tolist(), strict=True):
        size = FIRST_LAYER * LEAST_SIZE
        while size < LAYER_RATIO**0.5 * min(width, height):
            side = TILE * PITCH * size
            across, down = (
                (torch.arange(math.ceil(length / side)) + 0.5) * side for length in (width, height)
            )
            rows += [(picture, x, y, size, 0) for x, y in torch.cartesian_prod(across, down).tolist()]
            size *= LAYER_RATIO
    return torch.tensor(rows)


def _best_logits(faces: Tensor, found: Found) -> Tensor:
    """For each face, among what matches it by the scorer's rule."""
    best = torch.full((len(faces),), -torch.inf)
    for picture in faces[:, 0].unique():
        own, near = faces[:, 0] == picture, found.where(found.places[:, 0] == picture)
        size = faces[own, 3:4]
        matches = torch.cdist(faces[own, 1:3], near.places[:, 1:3]) <= 0.4 * size
        matches &= (near.places[:, 3] / size).log2().abs() <= 1
        best[own] = torch.cat([torch.where(matches, near.logits, -torch.inf), best[own, None]], 1).amax(1)
    return best


def _in_crowds(cascade: Cascade) -> tuple[dict[str, float], float]:
    """On WIDER FACE. Also gives the logit from which cells were proposed."""
    atlas, is_wanted = cascade.atlas, _held_out(cascade.atlas, "wider")
    faces = atlas.faces[is_wanted[atlas.faces[:, 0].long()] & (atlas.faces[:, 3] >= LEAST_SIZE)]
    pictures = is_wanted.nonzero()[:, 0]
    cells, outputs = cascade.scan(_tiles(atlas, pictures))
    assert outputs.gate_logits is not None
    is_gated = outputs.gate_logits >= outputs.gate_logits.quantile(1 - GATED)
    found = moved(cells, outputs).where(is_gated).best(round(PROPOSED * len(cells)))
    least_logit = float(found.logits.min())

    def recall(found: Found, least: float = -1e9) -> float:
        return float((_best_logits(faces, found) > least).float().mean())

    result = {"proposed": recall(found), "proposed on a third": recall(found.best(len(found.logits) // 3))}
    if "refiner" in cascade.nets:
        found = distinct(cascade.step("refiner", distinct(found, 0.2).places), 0.25)
        found = found.best(VERIFIED * len(pictures))
        result |= {"refined": recall(found), "refined on half": recall(found.best(len(found.logits) // 2))}
    if "verifier" in cascade.nets:
        found = distinct(cascade.step("verifier", cascade.step("verifier", found.places).places), 0.45)
        wrong = found.logits[atlas.targets(found.places, 0.4, math.log(2)) >= 0].sort(descending=True).values
        result |= {
            f"verified at {rate}": recall(found, float(wrong[round(rate * len(pictures))]))
            for rate in FALSE_ALARMS
        }
    return result, least_logit


def _in_portraits(cascade: Cascade, least_logit: float) -> dict[str, float]:
    """On MTFL at every roll. The errors are in degrees and in hundredths of a size."""
    atlas = cascade.atlas
    chosen = _held_out(atlas, "mtfl")[atlas.faces[:, 0].long()].nonzero()[:, 0].repeat(2)
    faces = atlas.faces[chosen]

    def turns(found: Found) -> Tensor:
        hints = hint_towards(found.places[:, 1:], faces[:, 1:])
        return torch.atan2(hints[:, 4], hints[:, 3]).abs().rad2deg()

    found = cascade.step("proposal", torch.cat([faces[:, :1], proposal_views(faces[:, 1:], 0)], 1))
    result = {"turned, proposed": float((found.logits >= least_logit).float().mean())}
    if "refiner" in cascade.nets:
        found = cascade.step("refiner", cascade.step("refiner", found.places).places)
    result["turned, righted"] = float((turns(found) < 30).float().mean())
    if "verifier" in cascade.nets:
        views = torch.cat([faces[:, :1], verifier_views(faces[:, 1:])], 1)
        outputs: Outputs = cascade.look("verifier", views)
        marks = outputs.geometry[:, 5:15].view(-1, 5, 2) - to_face(views[:, 1:], atlas.face_landmarks[chosen])
        result["roll error"] = float(turns(moved(views, outputs)).median())
        result["landmark error"] = float(100 * marks.norm(dim=2).mean(1).median())
    return result
