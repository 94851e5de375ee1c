"""Every language and processor finds the same faces as Rust does here, to the last bit.

Each has a program that reads raw RGB frames and prints lines of a label and numbers:

    detect FACE      each face of the first frame, with the default settings
    embed VALUES     its identity vector
    crop BYTES       its upright crop, 8 pixels a side; the web module has no crops
    track FACE       each face of each frame, with every setting changed
    again FACE       the same after a reset
    person FACE      each face of each frame with the default settings, once People has seen it
    event EVENT      what Visits makes of those: its type from 1 to 4, id, person and seconds
    aim CROP         what a Framer does: left, top, width and height
    cover FACE       each place that Covers finds in each frame
    hidden SUM       the bytes of that frame once they are blurred, added up modulo 65521

FACE is frame, id, cx, cy, size, roll, score, yaw, pitch, the landmarks, person and followed.
"""

import os
import sys

import numpy as np
import pytest

from .programs import HERE, compile_c, run
from .scene import FRAMES, HEIGHT, ROOT, WIDTH, shows_every_face


def printed(command, video):
    lines = map(str.split, run(*command, video, str(WIDTH), str(HEIGHT)).stdout.splitlines())
    return [(label, np.array(values, float).astype(np.float32).tolist()) for label, *values in lines]


def on_arm(processor):
    program = ROOT / "target/aarch64-unknown-linux-gnu/release/print-faces"
    return [*os.environ["ARM_RUNNER"].split(), "-cpu", processor, program]


COMMANDS = {
    "Python": lambda folder: [sys.executable, HERE / "print_faces.py"],
    "C": lambda folder: [compile_c(HERE / "print_faces.c", folder)],
    "WebAssembly": lambda folder: ["node", HERE / "print_faces.mjs"],
    "ARM without dot products": lambda folder: on_arm("cortex-a72"),
    "ARM with them": lambda folder: on_arm("max"),
}


@pytest.fixture(scope="module")
def video(fading_frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("fading") / "frames.rgb"
    np.stack(fading_frames).tofile(path)
    return path


@pytest.fixture(scope="module")
def from_rust(video):
    return printed([ROOT / "target/release/print-faces"], video)


def test_rust_finds_the_true_faces_and_the_same_after_a_reset(from_rust):
    labels = "detect", "embed", "track", "again"
    detected, embedded, tracked, again = (
        [row for label, row in from_rust if label == each] for each in labels
    )
    assert shows_every_face([row[2:6] for row in detected], 0) and len(embedded) == 3
    assert shows_every_face([row[2:6] for row in tracked if row[0] == FRAMES - 1], FRAMES - 1)
    assert again == tracked


def test_the_video_has_persons_visits_and_a_followed_head(from_rust):
    persons, followed = zip(*(row[-2:] for label, row in from_rust if label == "person"), strict=True)
    assert set(persons) == {0, 1, 2, 3} and set(followed) == {0, 1}
    assert [row[0] for label, row in from_rust if label == "event"] == [1, 2, 2, 2, 3, 3, 3, 4]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_faces_are_those_of_rust(name, from_rust, video, tmp_path):
    expected = [line for line in from_rust if (name, line[0]) != ("WebAssembly", "crop")]
    assert printed(COMMANDS[name](tmp_path), video) == expected
