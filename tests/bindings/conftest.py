import numpy as np
import pytest

from . import scene

pytest.register_assert_rewrite("bindings.installed", "bindings.programs")


@pytest.fixture(scope="session")
def frames():
    frames = np.stack([scene.draw(number) for number in range(scene.FRAMES)])
    frames.flags.writeable = False
    return frames


@pytest.fixture(scope="session")
def video(frames, tmp_path_factory):
    """The frames as a file of raw RGB."""
    path = tmp_path_factory.mktemp("video") / "frames.rgb"
    frames.tofile(path)
    return path


@pytest.fixture(scope="session")
def fading_frames(frames):
    return [*frames, *(scene.draw(scene.FRAMES + number) for number in range(scene.FADING_FRAMES))]
