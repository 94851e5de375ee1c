"""The Python module, as its users call it."""

import copy
import json
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from faceswarm import Detector, Face, Recogniser, Tracker, upright_crop

from .scene import HEIGHT, ROOT, WIDTH, shows_every_face


def squares(faces):
    return [(face.cx, face.cy, face.size, face.roll) for face in faces]


def follow(tracker, frames, **options):
    return [tracker.track(frame, number / 30, **options) for number, frame in enumerate(frames)]


def with_alpha(image):
    return np.dstack([image, np.full(image.shape[:2], 7, np.uint8)])


def doubled(image):
    return image.repeat(2, 0).repeat(2, 1)


VIEWS = {
    "region": lambda image: image[3:-2, 5:-7],
    "channels reversed": lambda image: image[..., ::-1].copy()[..., ::-1],
    "thinned": lambda image: doubled(image)[::2, ::2],
    "every other row": lambda image: image.repeat(2, 0)[::2],
    "mirrored": lambda image: image[:, ::-1],
    "upside down": lambda image: image[::-1],
    "transposed": lambda image: image.transpose(1, 0, 2),
    "turned": np.rot90,
    "column major": np.asfortranarray,
    "planar": lambda image: image.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "alpha sliced off": lambda image: with_alpha(image)[..., :3],
    "alpha first, reversed": lambda image: with_alpha(image)[..., ::-1].copy()[..., ::-1],
    "one channel": lambda image: image[..., 1],
    "one channel kept": lambda image: image[..., 1:2],
    "grey transposed": lambda image: image[..., 1].copy().T,
    "grey broadcast": lambda image: np.broadcast_to(image[..., 1:2], image.shape),
}


@pytest.mark.parametrize("order", ["rgb", "bgr"])
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_strided_array_gives_what_its_copy_does(frames, view, order):
    views = [view(frame if order == "rgb" else frame[..., ::-1].copy()) for frame in frames[:6]]
    assert not views[0].flags.c_contiguous

    def results(images):
        faces = Detector().detect(images[0], order)
        assert len(faces) == 3
        vector, crop = Recogniser().embed(images[0], faces[0], order), upright_crop(images[0], faces[0], 16)
        return faces, vector.tolist(), crop.tolist(), follow(Tracker(), images, order=order)

    assert results(views) == results([np.ascontiguousarray(image) for image in views])


def test_an_array_is_not_copied():
    # 1.2 GB if it were ever laid out.
    huge = np.broadcast_to(np.uint8(90), (20_000, 20_000, 3))
    tracemalloc.start()
    before = peak_bytes()
    assert Tracker().track(huge, 0) == []
    traced = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert traced < 1e6 and peak_bytes() - before < 1e8


def peak_bytes():
    resource = pytest.importorskip("resource")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def test_each_order_and_a_fourth_channel_give_the_same_faces(frames):
    rgb, bgr, detector = frames[0], frames[0, ..., ::-1].copy(), Detector()
    faces = detector.detect(rgb)
    assert shows_every_face(squares(faces), 0) and detector.evaluations > 0
    assert faces == detector.detect(with_alpha(rgb))
    assert faces == detector.detect(bgr, order="bgr") == detector.detect(with_alpha(bgr), order="bgr")
    assert faces != detector.detect(bgr)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500, 3), (500, 1, 4), (7, 9, 1)])
def test_a_picture_too_small_for_a_face_has_none(shape):
    for image in np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)[::-1, ::-1]:
        assert Detector().detect(image) == Tracker().track(image, 0) == []


def test_a_tracker_keeps_ids_and_starts_afresh_when_reset(frames):
    tracker = Tracker()
    first = follow(tracker, frames)
    assert shows_every_face(squares(first[-1]), len(frames) - 1)
    assert {face.id for faces in first for face in faces} == {1, 2, 3}
    assert tracker.particles.shape[1] == 4 and 0 < len(tracker.particles) <= tracker.evaluations
    assert not tracker.is_new_shot

    covered = frames[-1].copy()
    covered[140:225, 85:170] = covered[235, 10]
    assert len(tracker.track(covered, len(frames) / 30)) == 2
    assert np.hypot(*(tracker.unreported[:, :2] - [127, 180]).T).min() < 15

    tracker.reset()
    assert tracker.unreported.shape == (0, 4)
    assert follow(tracker, frames) == first


@pytest.mark.parametrize(
    ("image", "error", "advice"),
    [
        (None, TypeError, "OpenCV gives when it cannot read"),
        ("photo.jpg", TypeError, r"type str; pass cv2.imread\(path\)"),
        (np.zeros((9, 9, 3)), TypeError, r"dtype float64.*astype\(numpy.uint8\)"),
        (np.zeros((9, 9), np.int8), TypeError, "dtype int8"),
        (np.zeros((9, 9), bool), TypeError, "dtype bool"),
        (np.zeros((), np.uint8), ValueError, r"\(height, width\).*but has \(\)"),
        (np.zeros((9, 9, 2), np.uint8), ValueError, r"has \(9, 9, 2\)"),
        (np.zeros((3, 9, 9), np.uint8), ValueError, r"transpose\(1, 2, 0\)"),
        (np.zeros((2, 9, 9, 3), np.uint8), ValueError, "one picture at a time"),
        (np.zeros((0, 9, 3), np.uint8), ValueError, "empty"),
        (np.zeros((1, 70_000), np.uint8), ValueError, "scale it down"),
        (np.broadcast_to(np.uint8(0), (60_000, 60_000)), ValueError, "scale it down"),
    ],
)
def test_a_wrong_picture_is_refused_with_what_to_pass(image, error, advice):
    face = Face(4, 4, 8)
    for call in (
        lambda: Detector().detect(image),
        lambda: Tracker().track(image, 0),
        lambda: Recogniser().embed(image, face),
        lambda: upright_crop(image, face, 8),
    ):
        with pytest.raises(error, match=advice):
            call()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda image: Detector(min_face=2), ValueError, "min_face is 2, but must be from 8"),
        (lambda image: Detector(threshold=float("nan")), ValueError, "threshold is NaN"),
        (lambda image: Detector(seed=-1), ValueError, "seed is -1"),
        (lambda image: Tracker(threads=0), ValueError, "threads is 0"),
        (lambda image: Tracker(smoothing=101), ValueError, "smoothing is 101"),
        (lambda image: Tracker().track(image, np.nan), ValueError, "time is NaN"),
        (lambda image: Detector(smoothing=1), TypeError, "smoothing"),
        (lambda image: Detector(model=3), TypeError, "a name, a path or bytes, not int"),
        (lambda image: Detector(model="papre"), FileNotFoundError, "papre"),
        (lambda image: Detector(model=b"text"), ValueError, "not a usable faceswarm model"),
        (lambda image: Recogniser(model=ROOT / "models/paper.safetensors"), ValueError, "not an identity"),
        (lambda image: Detector().detect(image, order="yuv"), ValueError, 'must be "rgb" or "bgr"'),
        (lambda image: upright_crop(image, Face(1, 1, 9), 0), ValueError, "side is 0"),
        (lambda image: upright_crop(image, Face(1, 1, 9), -1), ValueError, "side is -1"),
        (lambda image: upright_crop(image, Face(1, 1, 9), 8, scale=0), ValueError, "scale is 0"),
        (lambda image: upright_crop(image, Face(np.nan, 1, 9), 8), ValueError, "cx is NaN"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(frames, call, error, words):
    with pytest.raises(error, match=words):
        call(frames[0])


def test_a_model_comes_by_name_path_or_bytes(frames, tmp_path):
    path, close_up = ROOT / "models/paper.safetensors", frames[5, 10:130, 10:130]
    models = "paper", path, str(path), path.read_bytes()
    [face], *others = (Detector(model=model, threshold=0).detect(close_up) for model in models)
    assert others == [[face]] * 3
    assert face.landmarks is None and sorted(face.to_dict()) == ["cx", "cy", "roll", "score", "size"]

    with (tmp_path / "huge").open("wb") as file:
        file.truncate(65 << 20)
    with pytest.raises(ValueError, match="limit of 64 MiB"):
        Detector(model=tmp_path / "huge")


def test_a_face_has_the_logs_fields_and_survives_json_and_pickle(frames):
    face = follow(Tracker(), frames[:5])[-1][0]
    fields = face.to_dict()
    assert list(fields) == ["id", "cx", "cy", "size", "roll", "yaw", "pitch", "score", "landmarks"]
    assert (
        face == Face(**json.loads(json.dumps(fields))) == pickle.loads(pickle.dumps(face)) == copy.copy(face)
    )
    assert face != Face(**{**fields, "id": 9})


def test_a_face_knows_its_corners_and_bounds():
    face = Face(20, 30, 10)
    assert face.corners == [[15, 25], [25, 25], [25, 35], [15, 35]]
    assert (face.clipped_bounds(22, 100), face.clipped_bounds(5, 5)) == ((15, 25, 7, 11), None)


def test_reprs_say_what_matters():
    assert (
        repr(Face(1.26, 2, 30, -4, id=5)) == "Face(id=5, cx=1.3, cy=2.0, size=30.0, roll=-4.0, score=1.000)"
    )
    assert repr(Detector()) == "Detector()"
    assert (
        repr(Tracker(model="paper", min_face=40, smoothing=0))
        == "Tracker(model='paper', min_face=40, smoothing=0)"
    )


def test_a_crop_is_upright_and_keeps_the_pictures_channels(frames):
    square = frames[0, :64, :64]
    lying, face = np.rot90(square, -1), Face(31.5, 31.5, 64, 90)
    assert np.array_equal(upright_crop(lying, face, 64), square)
    assert np.array_equal(upright_crop(lying[..., 2], face, 64), square[..., 2])
    assert np.array_equal(upright_crop(with_alpha(lying), face, 32, scale=0.5), square[16:48, 16:48])


def test_a_person_is_known_again_and_a_speck_is_not(frames):
    recogniser, tracked = Recogniser(), follow(Tracker(), frames)
    early, late = (np.stack([recogniser.embed(frames[n], face) for face in tracked[n]]) for n in (4, -1))
    assert early.shape == (3, 128) and early.dtype == np.float32
    similarity = early @ late.T
    assert similarity.argmax(1).tolist() == [0, 1, 2] and similarity.diagonal().min() >= recogniser.threshold
    assert recogniser.embed(frames[0], Face(WIDTH / 2, HEIGHT / 2, 9)) is None


def test_threads_that_share_an_object_take_turns(frames):
    detector, tracker = Detector(), Tracker()

    def work(number):
        tracker.track(frames[number], number / 30)
        assert tracker.particles.shape[1] == 4
        tracker.reset()
        return detector.detect(frames[number])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(len(frames)))) == [detector.detect(frame) for frame in frames]


@pytest.mark.parametrize("method", ["detect", "track", "embed", "crop"])
def test_other_threads_run_during_a_call(frames, method):
    image, face = frames[0], Face(65, 70, 60)
    detector, tracker, recogniser = Detector(), Tracker(), Recogniser()
    call = {
        "detect": lambda: detector.detect(image),
        "track": lambda: tracker.track(image, 0),
        "embed": lambda: recogniser.embed(image, face),
        "crop": lambda: upright_crop(image, face, 64),
    }[method]
    call()
    gate, ran, interval = threading.Event(), [], sys.getswitchinterval()
    # Now the other thread gets the GIL only if this one gives it up.
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: ran.append(gate.wait())).start()
        gate.set()
        assert any(call() is not gate and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
