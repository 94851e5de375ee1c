import time

import cv2
import faceswarm
import numpy as np

camera, tracker = cv2.VideoCapture(0), faceswarm.Tracker()
while (frame := camera.read()[1]) is not None and cv2.waitKey(1) != ord("q"):
    for face in tracker.track(frame, time.monotonic(), order="bgr"):
        cv2.polylines(frame, [np.array(face.corners, np.int32)], True, (0, 255, 0), 2)
    cv2.imshow("faceswarm: q quits", frame)
