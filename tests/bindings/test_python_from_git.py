"""`pip install` from a git URL, which builds the last commit."""

import pytest

from . import installed
from .programs import run
from .scene import ROOT


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
    return installed.Environment(tmp_path_factory.mktemp("git"), f"git+{ROOT.as_uri()}@{commit}")


class TestFromGit(installed.Checks):
    pass
