"""Batches of poses: rows of (cx, cy, size, roll in radians)."""

import torch
from torch import Tensor


def rotate(points: Tensor, angle: Tensor) -> Tensor:
    """Turn `points` (..., 2) clockwise on screen; `angle` broadcasts against their leading axes."""
    x, y = points.unbind(-1)
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], -1)


def axes(poses: Tensor) -> Tensor:
    """Matrices (n, 2, 2) that take a vector of the upright unit face to the picture."""
    cos, sin = poses[:, 2] * poses[:, 3].cos(), poses[:, 2] * poses[:, 3].sin()
    return torch.stack([cos, -sin, sin, cos], 1).view(-1, 2, 2)


def to_face(poses: Tensor, points: Tensor) -> Tensor:
    """Points (n, k, 2) in units of each pose's own upright square."""
    return rotate((points - poses[:, None, :2]) / poses[:, None, 2:3], -poses[:, 3:4])


def pose_of(landmarks: Tensor) -> Tensor:
    """The square that five landmarks (n, 5, 2) define."""
    eyes, mouth = landmarks[:, :2].mean(1), landmarks[:, 3:].mean(1)
    across, down = landmarks[:, 1] - landmarks[:, 0], mouth - eyes
    width, height = across.norm(dim=1), down.norm(dim=1)
    # In profile the eyes nearly coincide, so the line down to the mouth gives the roll instead.
    frontal = ((width / height - 0.4) / 0.45).clamp(0, 0.9)[:, None]
    right = frontal * across + (1 - frontal) * torch.stack([down[:, 1], -down[:, 0]], 1)
    size = 2.4 * torch.maximum(width, height)
    return torch.cat([(eyes + mouth) / 2, size[:, None], torch.atan2(right[:, 1:], right[:, :1])], 1)


def hint_towards(poses: Tensor, faces: Tensor) -> Tensor:
    """What a perfect network would say: (right, down, log scale, cos, sin) in the pose's frame."""
    turn = faces[:, 3:] - poses[:, 3:]
    shift = to_face(poses, faces[:, None, :2])[:, 0]
    return torch.cat([shift, (faces[:, 2:3] / poses[:, 2:3]).log(), turn.cos(), turn.sin()], 1)


def follow(poses: Tensor, hints: Tensor) -> Tensor:
    """Where `hints` lead."""
    centre = poses[:, :2] + rotate(hints[:, :2].clamp(-0.6, 0.6) * poses[:, 2:3], poses[:, 3])
    size = poses[:, 2:3] * hints[:, 2:3].clamp(-0.6, 0.6).exp()
    return torch.cat([centre, size, poses[:, 3:] + torch.atan2(hints[:, 4:5], hints[:, 3:4])], 1)


def displace(poses: Tensor, by: Tensor) -> Tensor:
    """`by` (n, 4) is in sizes, sizes, log scale and radians."""
    centre = poses[:, :2] + by[:, :2] * poses[:, 2:3]
    return torch.cat([centre, poses[:, 2:3] * by[:, 2:3].exp(), poses[:, 3:] + by[:, 3:]], 1)


def shake(poses: Tensor, spread: Tensor) -> Tensor:
    """Displaced by Gaussian noise."""
    return displace(poses, torch.randn_like(poses) * spread)
