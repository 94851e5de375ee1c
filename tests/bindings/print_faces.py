"""print_faces.py FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from Python."""

import sys

import faceswarm
import numpy as np


def print_face(label, number, face):
    fields = face.cx, face.cy, face.size, face.roll, face.score, face.yaw, face.pitch
    print(
        label, number, face.id or 0, *fields, *np.ravel(face.landmarks), face.person or 0, int(face.followed)
    )


def print_events(events):
    for event in events:
        kind = 1 + ["occupied", "arrive", "leave", "vacant"].index(event.type)
        print("event", kind, event.id or 0, event.person or 0, event.seconds or 0)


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

tracker, people, covers = faceswarm.Tracker(), faceswarm.People(), faceswarm.Covers()
visits, framer = faceswarm.Visits(expects_persons=True), faceswarm.Framer()
for number, frame in enumerate(frames):
    time = number / 30
    faces = people.identify(frame, time, tracker.track(frame, time))
    for face in faces:
        print_face("person", number, face)
    print_events(visits.update(faces, time))
    crop = framer.aim(faces, frame.shape[1], frame.shape[0], time, tracker.is_new_shot)
    print("aim", crop.left, crop.top, crop.width, crop.height)
    places = covers.find(frame, time)
    for place in places:
        print_face("cover", number, place)
    faceswarm.hide(frame, places)
    print("hidden", frame.sum() % 65521)
print_events(visits.finish())
