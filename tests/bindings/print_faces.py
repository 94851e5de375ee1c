"""print_faces.py FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from Python."""

import sys

import faceswarm
import numpy as np


def print_face(label, number, face):
    fields = face.cx, face.cy, face.size, face.roll, face.score, face.yaw, face.pitch
    print(label, number, face.id or 0, *fields, *np.ravel(face.landmarks))


frames = np.fromfile(sys.argv[1], np.uint8).reshape(-1, int(sys.argv[3]), int(sys.argv[2]), 3)
recogniser = faceswarm.Recogniser()
for face in faceswarm.Detector().detect(frames[0]):
    print_face("detect", 0, face)
    if (embedding := recogniser.embed(frames[0], face)) is not None:
        print("embed", *embedding.tolist())
    print("crop", *faceswarm.upright_crop(frames[0], face, 8).flat)

tracker = faceswarm.Tracker(
    min_face=30, max_face=120, max_roll=150, threshold=0.75, effort=1.5, seed=7, smoothing=2
)
for label in "track", "again":
    for number, frame in enumerate(frames):
        for face in tracker.track(frame, number / 30):
            print_face(label, number, face)
    tracker.reset()
