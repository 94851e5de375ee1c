"""Positives: faces seen from imperfect poses. Negatives: where the real search settles on no face."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from . import networks
from .atlas import Atlas
from .geometry import axes, displace, follow, pose_of, rotate, shake
from .networks import SIDES, SPAN

#: How far from a face a seed may be and still be asked to point at it.
SEED_DISTANCE, SEED_LOG_SCALE = 0.37, 0.31


@dataclass
class Positives:
    """Poses in the frame of a unit face that has been stretched and perhaps mirrored."""

    faces: Tensor
    stretch: Tensor
    poses: Tensor

    def __add__(self, other: "Positives") -> "Positives":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Positives(*(torch.cat(pair) for pair in pairs))

    def first(self, count: int) -> "Positives":
        return Positives(self.faces[:count], self.stretch[:count], self.poses[:count])

    def moved(self, poses: Tensor) -> "Positives":
        return Positives(self.faces, self.stretch, poses)

    def landmarks(self, atlas: Atlas) -> Tensor:
        points = atlas.face_landmarks[self.faces] / self.stretch[:, None]
        mirrored = torch.cat([points[:, :2].flip(1), points[:, 2:3], points[:, 3:].flip(1)], 1)
        return torch.where(self.stretch[:, :1, None] < 0, mirrored, points)

    def placements(self, atlas: Atlas) -> tuple[Tensor, Tensor, Tensor]:
        face = atlas.face_pose[self.faces]
        centres = face[:, :2] + rotate(self.poses[:, :2] * self.stretch * face[:, 2:3], face[:, 3])
        to_picture = axes(face) * self.stretch[:, None]
        both = (to_picture[..., None] * axes(self.poses)[:, None]).sum(2)
        return atlas.face_picture[self.faces], centres, both


def exact_faces(atlas: Atlas, odds: Tensor, count: int) -> Positives:
    faces = atlas.draw(odds, count)
    width = (0.05 * torch.randn(count, device=atlas.device)).exp()
    stretch = torch.stack([width * (torch.rand_like(width) - 0.5).sign().add(0.5).sign(), 1 / width], 1)
    positives = Positives(faces, stretch, stretch)
    return positives.moved(pose_of(positives.landmarks(atlas)))


def seed_rolls(like: Tensor) -> Tensor:
    """Any roll, with more weight near upright, where most real faces and most straight edges are."""
    anywhere = (2 * torch.rand_like(like) - 1) * math.pi
    return torch.where(torch.rand_like(like) < 0.3, 0.2 * torch.randn_like(like), anywhere)


def seeds_near_faces(atlas: Atlas, count: int) -> Positives:
    positives = exact_faces(atlas, atlas.seed_odds, count)
    radius, angle, scale = torch.rand(3, count, 1, device=atlas.device)
    size = positives.poses[:, 2:3] * ((2 * scale - 1) * SEED_LOG_SCALE).exp()
    angle = angle * 2 * math.pi
    shift = SEED_DISTANCE * radius.sqrt() * size * torch.cat([angle.cos(), angle.sin()], 1)
    return positives.moved(torch.cat([positives.poses[:, :2] + shift, size, seed_rolls(size)], 1))


def poses_near_faces(atlas: Atlas, count: int, spread: Tensor) -> Positives:
    """From dead on, as when tracking, to 1.6 times `spread` off."""
    positives = exact_faces(atlas, atlas.face_odds, count)
    return positives.moved(
        shake(positives.poses, spread * (0.1 + 1.5 * torch.rand_like(positives.poses[:, :1])))
    )


def poses_around_faces(atlas: Atlas, count: int, reach: Tensor) -> Positives:
    """Evenly up to `reach` off. From poses that crowd on the label, a network learns to echo its own pose."""
    positives = exact_faces(atlas, atlas.face_odds, count)
    return positives.moved(displace(positives.poses, reach * (2 * torch.rand_like(positives.poses) - 1)))


def wrong_way_up(atlas: Atlas, count: int, spread: Tensor) -> Positives:
    """Faces seen upside down or on their side, which the judge must turn down."""
    positives = poses_near_faces(atlas, count, spread)
    turn = math.pi + torch.randn_like(positives.poses[:, 3:]).clamp(-2, 2) * 0.75
    return positives.moved(torch.cat([positives.poses[:, :3], positives.poses[:, 3:] + turn], 1))


def random_places(atlas: Atlas, count: int) -> Tensor:
    """Rows of (picture, cx, cy, size, roll) on the pictures whose faces are all known."""
    pictures = atlas.draw(atlas.picture_odds, count)
    extent = atlas.extents.view(len(atlas.known_faces), -1, 2)[pictures, 0]
    chance = torch.rand(count, 3, device=atlas.device)
    size = torch.minimum(22 * (chance[:, 2:] + 0.02) ** -0.75, extent.amin(1, keepdim=True))
    return torch.cat([pictures[:, None], chance[:, :2] * extent, size, seed_rolls(size)], 1)


def placements(places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return places[:, 0].long(), places[:, 1:3], axes(places[:, 1:])


class Pool:
    """The most recent negatives of one kind."""

    def __init__(self, capacity: int, device: torch.device) -> None:
        self.places, self.added = torch.zeros(capacity, 5, device=device), 0

    def add(self, places: Tensor) -> None:
        slots = torch.arange(self.added, self.added + len(places), device=places.device)
        self.places[slots % len(self.places)] = places
        self.added += len(places)

    def draw(self, count: int) -> Tensor:
        filled = min(self.added, len(self.places))
        return self.places[torch.randint(filled, (count,), device=self.places.device)]


class Miner:
    """Flies random seeds along the hints, and keeps what fools each network."""

    def __init__(self, atlas: Atlas, nets: dict[str, nn.Sequential], seeds: int) -> None:
        self.atlas, self.nets, self.seeds = atlas, nets, seeds
        self.past_glance = Pool(seeds, atlas.device)
        self.past_scout = Pool(2 * seeds, atlas.device)
        self.past_sieve = Pool(2 * seeds, atlas.device)
        self.past_judge = Pool(2 * seeds, atlas.device)
        #: The whole search's false alarms: the faint ones too, and the sure ones alone.
        self.hard = Pool(40_000, atlas.device)
        self.hardest = Pool(8_000, atlas.device)

    @torch.no_grad()
    def mine(self) -> None:
        for net in self.nets.values():
            net.eval()
        places = self._advance("glance", random_places(self.atlas, self.seeds), 0.25)
        self.past_glance.add(places)
        places = self._advance("scout", places, 0.3)
        self.past_scout.add(places)
        places = self._advance("sieve", places, 0.25)
        self.past_sieve.add(places)
        self.past_judge.add(self._advance("judge", places, 0.12))
        for net in self.nets.values():
            net.train()

    @torch.no_grad()
    def weigh_faces(self) -> None:
        atlas, judge, logits = self.atlas, self.nets["judge"].eval(), []
        for pictures, poses in zip(atlas.face_picture.split(256), atlas.face_pose.split(256), strict=True):
            patches = atlas.sample(pictures, poses[:, :2], axes(poses) * SPAN, SIDES["judge"], vary=False)
            logits.append(networks.run(judge, networks.normalise(patches))[0])
        judge.train()
        weights = atlas.face_odds.diff(prepend=atlas.face_odds[:1] * 0) * (torch.cat(logits) - 2.5).sigmoid()
        atlas.seed_odds = weights.double().cumsum(0).float()

    def _advance(self, name: str, places: Tensor, share: float) -> Tensor:
        """The best `share` of `places`, best first, moved along their hints."""
        pictures, centres, sides = placements(places)
        patches = self.atlas.sample(pictures, centres, sides * SPAN, SIDES[name], vary=False)
        logits, hints = networks.run(self.nets[name], networks.normalise(patches))
        moved = follow(places[:, 1:], hints)
        moved[:, 2].clamp_(min=16)
        logits = torch.where(self.atlas.is_face_free(pictures, moved, 0.42, 0.6), logits, -1e4)
        return torch.cat([places[:, :1], moved], 1)[logits.topk(int(share * len(places)) + 1).indices]
