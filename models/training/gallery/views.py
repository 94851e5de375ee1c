"""The two squares of a face that the networks look at, in the pixels of CelebA's aligned pictures."""

from dataclasses import dataclass

#: The side of the crop that Rust stores, and its top left corner in a CelebA picture.
CROP, CROP_LEFT, CROP_TOP = 160, 9, 32


@dataclass(frozen=True)
class View:
    name: str
    #: The square within the crop.
    left: int
    top: int
    span: int
    #: The side of the network's input.
    input: int
    #: A tile holds the square with this margin, for warping, and is scaled to `tile` pixels.
    margin: int
    tile: int


HEAD = View("trunk", left=0, top=0, span=160, input=64, margin=8, tile=88)
DETAIL = View("detail", left=38, top=57, span=84, input=56, margin=9, tile=68)
