"""Finds and follows faces in pictures and video, at any size and any tilt.

    faces = faceswarm.Detector().detect(image)                   # a uint8 NumPy array, grey or RGB
    faces = tracker.track(frame, seconds, order="bgr")           # a Tracker, and a frame from OpenCV

The models are built in. Arrays are read in place, and other threads run meanwhile.
"""

from ._native import Detector, Face, Recogniser, Tracker, __version__, upright_crop

__all__ = ["Detector", "Face", "Recogniser", "Tracker", "__version__", "upright_crop"]
