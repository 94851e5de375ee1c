"""Finds and follows faces in pictures and video, at any size and any tilt.

    faces = faceswarm.Detector().detect(image)                   # a uint8 NumPy array, grey or RGB
    faces = tracker.track(frame, seconds, order="bgr")           # a Tracker, and a frame from OpenCV

People knows a person again, Visits tells who comes and goes, a Framer steers a crop, and Covers finds what to
hide(). The models are built in. Arrays are read in place, and other threads run meanwhile.
"""

from ._native import (
    Covers,
    Crop,
    Detector,
    Event,
    Face,
    Framer,
    People,
    Recogniser,
    Tracker,
    Visits,
    __version__,
    hide,
    upright_crop,
)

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
