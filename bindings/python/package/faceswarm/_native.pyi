from collections.abc import Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Covers",
    "Crop",
    "Detector",
    "Event",
    "Face",
    "Framer",
    "People",
    "Recogniser",
    "Tracker",
    "Visits",
    "__version__",
    "hide",
    "upright_crop",
]
__version__: str

# Only uint8 is accepted, but OpenCV's own types do not say which dtype a picture has.
_Picture: TypeAlias = NDArray[Any]
_Order: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra"]
_Model: TypeAlias = str | PathLike[str] | bytes
_Who: TypeAlias = Literal["main", "all", "chosen"] | tuple[float, float, float]
_Style: TypeAlias = Literal["blur", "mosaic", "solid"]

@final
class Face:
    def __new__(
        cls,
        cx: float,
        cy: float,
        size: float,
        roll: float = 0.0,
        *,
        score: float = 1.0,
        id: int | None = None,
        person: int | None = None,
        followed: bool = False,
        yaw: float | None = None,
        pitch: float | None = None,
        landmarks: Sequence[Sequence[float]] | None = None,
    ) -> Face: ...
    @property
    def id(self) -> int | None: ...
    @property
    def person(self) -> int | None: ...
    @property
    def followed(self) -> bool: ...
    @property
    def cx(self) -> float: ...
    @property
    def cy(self) -> float: ...
    @property
    def size(self) -> float: ...
    @property
    def roll(self) -> float: ...
    @property
    def yaw(self) -> float | None: ...
    @property
    def pitch(self) -> float | None: ...
    @property
    def score(self) -> float: ...
    @property
    def landmarks(self) -> list[list[float]] | None: ...
    @property
    def corners(self) -> list[list[float]]: ...
    def clipped_bounds(self, width: int, height: int) -> tuple[int, int, int, int] | None: ...
    def to_dict(self) -> dict[str, Any]: ...
    def __getnewargs_ex__(self) -> tuple[tuple[()], dict[str, Any]]: ...
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]

@final
class Detector:
    def __new__(
        cls,
        *,
        model: _Model | None = None,
        min_face: float | None = None,
        max_face: float | None = None,
        max_roll: float | None = None,
        threshold: float | None = None,
        effort: float = 1.0,
        seed: int = 0,
        threads: int = 1,
    ) -> Detector: ...
    def detect(self, image: _Picture, order: _Order = "rgb") -> list[Face]: ...
    @property
    def evaluations(self) -> int: ...

@final
class Tracker:
    def __new__(
        cls,
        *,
        model: _Model | None = None,
        min_face: float | None = None,
        max_face: float | None = None,
        max_roll: float | None = None,
        threshold: float | None = None,
        effort: float = 1.0,
        seed: int = 0,
        threads: int = 1,
        smoothing: float = 1.0,
    ) -> Tracker: ...
    def track(self, frame: _Picture, time: float, order: _Order = "rgb") -> list[Face]: ...
    def reset(self) -> None: ...
    @property
    def unreported(self) -> NDArray[np.float32]: ...
    @property
    def particles(self) -> NDArray[np.float32]: ...
    @property
    def is_new_shot(self) -> bool: ...
    @property
    def evaluations(self) -> int: ...

@final
class Recogniser:
    def __new__(cls, *, model: _Model | None = None) -> Recogniser: ...
    def embed(self, image: _Picture, face: Face, order: _Order = "rgb") -> NDArray[np.float32] | None: ...
    @property
    def threshold(self) -> float: ...

@final
class People:
    def __new__(cls, *, model: _Model | None = None) -> People: ...
    def identify(
        self, frame: _Picture, time: float, faces: Sequence[Face], order: _Order = "rgb"
    ) -> list[Face]: ...
    def find(
        self, photo: NDArray[np.floating[Any]] | Sequence[float], last: int | None = None
    ) -> int | None: ...
    @property
    def count(self) -> int: ...

@final
class Event:
    @property
    def type(self) -> Literal["occupied", "arrive", "leave", "vacant"]: ...
    @property
    def id(self) -> int | None: ...
    @property
    def person(self) -> int | None: ...
    @property
    def seconds(self) -> float | None: ...
    def to_dict(self) -> dict[str, Any]: ...
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]

@final
class Visits:
    def __new__(cls, *, leave_after: float = ..., expects_persons: bool = False) -> Visits: ...
    def update(self, faces: Sequence[Face], time: float) -> list[Event]: ...
    def finish(self) -> list[Event]: ...
    def note_gap(self) -> None: ...

@final
class Crop:
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def width(self) -> float: ...
    @property
    def height(self) -> float: ...
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]

@final
class Framer:
    def __new__(
        cls,
        *,
        who: _Who | None = None,
        aspect: float | None = None,
        speed: float = 1.0,
        max_zoom: float = 3.0,
    ) -> Framer: ...
    def aim(
        self, faces: Sequence[Face], width: int, height: int, time: float, is_new_shot: bool = False
    ) -> Crop: ...
    def choose(self, track: int | None) -> None: ...
    def note_gap(self) -> None: ...
    @property
    def shown(self) -> int | None: ...

@final
class Covers:
    def __new__(
        cls,
        *,
        model: _Model | None = None,
        min_face: float | None = None,
        max_face: float | None = None,
        max_roll: float | None = None,
        threshold: float | None = None,
        effort: float = 1.0,
        seed: int = 0,
        threads: int = 1,
    ) -> Covers: ...
    def find(self, frame: _Picture, time: float, order: _Order = "rgb") -> list[Face]: ...
    def find_in_picture(self, image: _Picture, order: _Order = "rgb") -> list[Face]: ...
    @property
    def particles(self) -> NDArray[np.float32]: ...
    @property
    def is_new_shot(self) -> bool: ...
    @property
    def evaluations(self) -> int: ...

def hide(image: _Picture, faces: Sequence[Face], style: _Style = "blur") -> None: ...
def upright_crop(image: _Picture, face: Face, side: int, *, scale: float = 1.0) -> NDArray[np.uint8]: ...
