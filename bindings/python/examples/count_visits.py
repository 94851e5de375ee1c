"""Counts the visits in a video: python count_visits.py VIDEO"""

import sys

import cv2
import faceswarm

if len(sys.argv) != 2 or not (video := cv2.VideoCapture(sys.argv[1])).isOpened():
    sys.exit(__doc__)
tracker, visits = faceswarm.Tracker(), faceswarm.Visits()
events: list[faceswarm.Event] = []
while (frame := video.read()[1]) is not None:
    seconds = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
    events += visits.update(tracker.track(frame, seconds, order="bgr"), seconds)
print("visits:", sum(event.type == "leave" for event in events + visits.finish()))
