"""Shows the webcam with every face blurred."""

import time

import cv2
import faceswarm

camera, covers = cv2.VideoCapture(0), faceswarm.Covers()
while (frame := camera.read()[1]) is not None and cv2.waitKey(1) != ord("q"):
    faceswarm.hide(frame, covers.find(frame, time.monotonic(), order="bgr"))
    cv2.imshow("faceswarm: q quits", frame)
