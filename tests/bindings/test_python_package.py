"""The wheel, its stubs and docstrings, and the examples."""

import inspect
import json
import runpy
import sys
import zipfile
from unittest.mock import Mock

import cv2
import faceswarm
import numpy as np
import pytest

from . import installed
from .programs import run
from .scene import HEIGHT, ROOT, WIDTH, shows_every_face

EXAMPLES = ROOT / "bindings/python/examples"


@pytest.fixture(scope="module")
def wheel():
    [wheel] = ROOT.glob("target/wheels/*.whl")
    return wheel


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    return installed.Environment(tmp_path_factory.mktemp("wheel"), wheel)


class TestFromTheWheel(installed.Checks):
    pass


def test_one_wheel_serves_every_python_and_holds_its_types(wheel):
    assert wheel.name.startswith(f"faceswarm-{faceswarm.__version__}-cp39-abi3-")
    assert {"faceswarm/py.typed", "faceswarm/_native.pyi"} <= set(zipfile.ZipFile(wheel).namelist())


def test_the_wheel_carries_the_terms_of_its_code_and_of_its_weights(wheel):
    archive = zipfile.ZipFile(wheel)
    files = {name.rsplit("/")[-1]: archive.read(name) for name in archive.namelist() if ".dist-info/" in name}
    for name in ("LICENSE-APACHE", "LICENSE-MIT", "LICENSE-WEIGHTS"):
        assert files[name] == (ROOT / name).read_bytes()
    assert b"AND LicenseRef-faceswarm-weights" in files["METADATA"]


def test_the_stubs_match_the_module(tmp_path):
    run(sys.executable, "-m", "mypy.stubtest", "faceswarm", cwd=tmp_path)


def test_everything_public_has_a_docstring():
    items = [getattr(faceswarm, name) for name in faceswarm.__all__ if name != "__version__"]
    for each in list(filter(inspect.isclass, items)):
        items += [member for name, member in vars(each).items() if not name.startswith("_")]
    assert faceswarm.Tracker.track in items
    assert [item for item in items if not item.__doc__] == []


def shown_by(example, frames, monkeypatch):
    """What an example shows of a camera that gives these frames and then ends."""
    reads = [(True, frame[..., ::-1].copy()) for frame in frames] + [(False, None)]
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: Mock(read=Mock(side_effect=reads)))
    monkeypatch.setattr("time.monotonic", Mock(side_effect=[n / 30 for n in range(999)]))
    monkeypatch.setattr(cv2, "waitKey", lambda delay: -1)
    monkeypatch.setattr(cv2, "imshow", shown := Mock())
    runpy.run_path(str(EXAMPLES / example))
    assert shown.call_count == len(frames)
    return [call.args[1] for call in shown.call_args_list]


def test_the_webcam_example_draws_each_face_until_the_camera_ends(frames, monkeypatch):
    lines = cv2.inRange(shown_by("webcam.py", frames, monkeypatch)[-1], (0, 255, 0), (0, 255, 0))
    assert len(cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]) == 3


def test_the_blur_example_shows_no_face_and_leaves_the_rest(frames, monkeypatch):
    for frame, shown in zip(frames, shown_by("blur_webcam.py", frames, monkeypatch), strict=True):
        assert faceswarm.Detector().detect(shown, order="bgr") == []
        assert np.array_equal(shown[-20:, -20:, ::-1], frame[-20:, -20:])


def test_the_visits_example_counts_those_who_return_after_a_while_twice(frames, tmp_path):
    path, example = tmp_path / "clip.avi", EXAMPLES / "count_visits.py"
    clip = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 15, (WIDTH, HEIGHT - 1))
    empty = np.full_like(frames[0], 90)
    for frame in [*frames, *[empty] * 15, *frames[::-1], *[empty] * 60, *frames]:
        clip.write(frame[:-1, :, ::-1].copy())
    clip.release()
    assert run(sys.executable, example, path).stdout == "visits: 6\n"
    assert "count_visits.py VIDEO" in run(sys.executable, example, tmp_path / "absent", status=1).stderr


def test_the_folder_example_gives_a_row_for_each_face_and_names_what_it_skips(
    frames, tmp_path, monkeypatch, capsys
):
    for number in (0, 20):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frames[number, ..., ::-1])
    (tmp_path / "notes.txt").write_text("no picture")
    monkeypatch.setattr(sys, "argv", ["folder.py", str(tmp_path)])
    table = runpy.run_path(str(EXAMPLES / "folder.py"))["faces"]
    for number in (0, 20):
        rows = table[table.file == str(tmp_path / f"{number}.png")]
        assert shows_every_face(rows[["cx", "cy", "size", "roll"]].to_numpy(), number)
    assert "notes.txt: not a picture" in capsys.readouterr().err


def test_the_archive_example_gives_on_a_cluster_the_faces_of_detect(frames, tmp_path):
    # More than one task's worth.
    for number in range(210):
        path = tmp_path / str(number % 3) / f"{number}.bmp"
        path.parent.mkdir(exist_ok=True)
        cv2.imwrite(str(path), frames[number % len(frames), ::2, ::2, ::-1])

    def faces_by_file(output):
        records = (record for record in map(json.loads, output.splitlines()) if "faces" in record)
        fields = ("cx", "cy", "size", "roll", "score")
        return {
            record["file"].rsplit("/")[-1]: [face[field] for face in record["faces"] for field in fields]
            for record in records
        }

    expected = faces_by_file(run(ROOT / "target/debug/faceswarm", "detect", tmp_path).stdout)
    (tmp_path / "broken.jpg").write_text("no picture")
    example = run(sys.executable, EXAMPLES / "archive.py", tmp_path, status=1)
    found = faces_by_file(example.stdout)
    assert len(found) == 210 and all(found.values())
    # The log rounds its numbers.
    assert found == {name: pytest.approx(values, abs=0.051) for name, values in expected.items()}
    assert "1 of 211 pictures could not be read" in example.stderr
