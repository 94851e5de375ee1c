from collections.abc import Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["Detector", "Face", "Recogniser", "Tracker", "__version__", "upright_crop"]
__version__: str

# Only uint8 is accepted, but OpenCV's own types do not say which dtype a picture has.
_Picture: TypeAlias = NDArray[Any]
_Order: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra"]
_Model: TypeAlias = str | PathLike[str] | bytes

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
        yaw: float | None = None,
        pitch: float | None = None,
        landmarks: Sequence[Sequence[float]] | None = None,
    ) -> Face: ...
    @property
    def id(self) -> int | None: ...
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

def upright_crop(image: _Picture, face: Face, side: int, *, scale: float = 1.0) -> NDArray[np.uint8]: ...
