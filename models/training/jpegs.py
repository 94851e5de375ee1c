"""Many pictures as two arrays, which is how the packs hold them."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Result = TypeVar("Result")
QUALITY = 93


def encode(bgr: Array) -> Array:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1]


def joined(files: list[Array]) -> dict[str, Any]:
    return {"jpegs": np.concatenate(files), "lengths": [len(file) for file in files]}


def decoded(pack: Any, convert: Callable[[Array], Result]) -> Iterator[Result]:
    """What `convert` makes of each picture's Y, Cr and Cb."""
    for file in np.split(pack["jpegs"], pack["lengths"].cumsum()[:-1]):
        yield convert(cv2.cvtColor(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR)), cv2.COLOR_BGR2YCrCb))
