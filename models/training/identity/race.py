"""Time the library's network and its teacher in turn, on one thread."""

import statistics
import subprocess
import timeit
from pathlib import Path

import numpy as np
import openvino

from .teacher import FILE, SIDE

ROUNDS, TEACHER_FACES = 5, 200
OURS = "cargo bench --quiet --locked -p faceswarm-core --features identity --bench identity"


def race(teachers: Path) -> None:
    """Ours is charged for cutting the face out of a frame. The teacher is handed it."""
    teacher = openvino.Core().compile_model(teachers / FILE, "CPU", {"INFERENCE_NUM_THREADS": 1})
    request = teacher.create_infer_request()
    request.infer(np.random.default_rng(0).uniform(0, 255, (1, 3, SIDE, SIDE)))
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(float(subprocess.check_output(OURS.split(), cwd=Path(__file__).parent)))
        theirs.append(1e3 * timeit.timeit(request.infer, number=TEACHER_FACES) / TEACHER_FACES)
    own, other = statistics.mean(ours), statistics.mean(theirs)
    print(f"{own:.3f} ms a face, against the teacher's {other:.2f}: {other / own:.1f} times as fast")
