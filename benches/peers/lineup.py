"""Each peer's settings. docs/peers.md says how they were chosen."""

from dataclasses import dataclass, replace
from pathlib import Path

from detectors import Adapted, BlazeFace, Haar, MediaPipe, Peer, Pico, YuNet

SHORT, FULL, YUNET, PICO, HAAR = "BlazeFace short range", "BlazeFace full range", "YuNet", "pico", "Haar"


@dataclass(frozen=True)
class Entry:
    family: str
    setup: str
    peer: Peer
    any_roll: bool = False
    stock: bool = False
    """It runs as its own documentation shows, with nothing tuned for speed."""
    every: int = 1
    """A set-up too slow to be anyone's rival is shown only one picture in this many."""

    def sampled(self) -> "Entry":
        return replace(self, setup=f"{self.setup}; one picture in 25", every=25)


def blazefaces() -> list[Entry]:
    return [
        Entry(SHORT, "through MediaPipe", MediaPipe(False, 0.5), stock=True),
        Entry(SHORT, "network alone", BlazeFace(False, 0.4)),
        Entry(FULL, "network alone", BlazeFace(True, 0.4)),
    ]


def yunet(models: Path, size: str, zoom: float, threshold: float, turns: int = 1) -> Entry:
    setup = (
        f"{size}, " + ("full size" if zoom == 1 else f"scaled by {zoom}") + f", {turns} turns" * (turns > 1)
    )
    peer = Adapted(YuNet(models / f"yunet_{size}.onnx", threshold), zoom, turns)
    return Entry(YUNET, setup, peer, any_roll=turns > 1, stock=zoom == 1)


def pico(models: Path, min_face: int, shift: float, threshold: float, turns: int = 1) -> Entry:
    # Its cost follows the smallest face, so scaling down only makes turning the picture cheaper.
    zoom = 0.5 if turns > 1 else 1
    peer = Pico(models / "pico-facefinder", round(1.1 * min_face * zoom), shift, 1 + shift, threshold)
    setup = f"steps of {shift:.0%}" + f", {turns} turns" * (turns > 1)
    return Entry(PICO, setup, Adapted(peer, zoom, turns), any_roll=turns > 1)


def haar(min_face: int, turns: int = 1) -> Entry:
    zoom = round(20 / min_face, 2)
    setup = f"alt2, scaled by {zoom}" + f", {turns} turns" * (turns > 1)
    return Entry(HAAR, setup, Adapted(Haar("alt2", 1.2, 2), zoom, turns), any_roll=turns > 1)


def for_tracking(models: Path) -> list[Entry]:
    """Upright faces from 48 px, which is faceswarm's default at 640×480."""
    return [*blazefaces(), yunet(models, "s", 0.3, 0.6), pico(models, 48, 0.15, 3), haar(48)]


def for_turned(models: Path) -> list[Entry]:
    """Faces from 56 px, at any roll."""
    return [
        *blazefaces(),
        Entry(SHORT, "network alone, 4 turns", Adapted(BlazeFace(False, 0.4), 128 / 640, 4), any_roll=True),
        Entry(FULL, "network alone, 4 turns", Adapted(BlazeFace(True, 0.4), 192 / 640, 4), any_roll=True),
        yunet(models, "n", 0.5, 0.4),
        yunet(models, "s", 0.5, 0.3, turns=4),
        yunet(models, "n", 0.4, 0.3, turns=4),
        yunet(models, "n", 0.5, 0.3, turns=4),
        yunet(models, "n", 1, 0.6, turns=4).sampled(),
        pico(models, 56, 0.1, 5).sampled(),
        pico(models, 56, 0.1, 5, turns=12).sampled(),
        haar(56).sampled(),
        haar(56, turns=12).sampled(),
    ]


def for_wild(models: Path) -> list[Entry]:
    """Upright faces from 32 px, the smallest that the set counts."""
    yunets = [
        ("s", 0.35, 0.6),
        ("s", 0.42, 0.6),
        ("s", 0.5, 0.6),
        ("s", 0.7, 0.6),
        ("n", 0.7, 0.6),
        ("n", 1, 0.7),
    ]
    return [*blazefaces(), *(yunet(models, *each) for each in yunets), pico(models, 28, 0.1, 4), haar(28)]
