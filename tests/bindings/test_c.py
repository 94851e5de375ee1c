"""The C libraries, under Valgrind."""

import re

import pytest

from .programs import HERE, LINK, PREFIX, STRICT, compile_c, run
from .scene import FRAMES, HEIGHT, ROOT, WIDTH, shows_every_face

VALGRIND = ["valgrind", "--quiet", "--error-exitcode=99", "--leak-check=full", "--errors-for-leak-kinds=all"]
EXAMPLE = ROOT / "bindings/c/examples/track.c"
SIZE = str(WIDTH), str(HEIGHT)


@pytest.mark.parametrize("library", LINK)
def test_the_example_follows_the_faces(video, tmp_path, library):
    program = compile_c(EXAMPLE, tmp_path, library)
    assert ("libfaceswarm" in run("ldd", program).stdout) == (library == "shared")
    with video.open("rb") as frames:
        lines = run(*VALGRIND, program, *SIZE, stdin=frames).stdout.splitlines()
    rows = [list(map(float, line.split()[1::2])) for line in lines]
    assert {row[1] for row in rows} == {1, 2, 3}
    assert shows_every_face([row[2:] for row in rows if row[0] == FRAMES - 1], FRAMES - 1)


def test_the_example_says_what_is_wrong_with_its_input(tmp_path):
    program = compile_c(EXAMPLE, tmp_path)
    assert "usage" in run(program, "640", "-1", status=2).stderr
    assert "cut short" in run(program, *SIZE, input="too little", status=1).stderr


def test_the_searches_keep_their_contracts(video, tmp_path):
    program = compile_c(HERE / "contract.c", tmp_path)
    run(*VALGRIND, program, video, *SIZE, ROOT / "models/default.safetensors")


def test_persons_visits_crops_and_covers_keep_theirs(video, tmp_path):
    run(*VALGRIND, compile_c(HERE / "jobs.c", tmp_path), video, *SIZE)


def test_the_library_exports_just_what_the_header_declares():
    code = re.sub("//.*", "", (PREFIX / "include/faceswarm.h").read_text())
    exported = run("nm", "-D", "--defined-only", "-j", PREFIX / "lib/libfaceswarm.so").stdout.split()
    assert sorted(exported) == sorted(re.findall(r"(faceswarm_\w+)\(", code))


def test_the_header_serves_cpp(tmp_path):
    source = "#include <faceswarm.h>\n#include <cstdio>\nint main() { std::puts(faceswarm_version()); }"
    run("c++", *STRICT, "-x", "c++", "-", "-o", tmp_path / "version", *LINK["shared"], input=source)
    version = run(tmp_path / "version").stdout.strip()
    assert f'version = "{version}"' in (ROOT / "Cargo.toml").read_text().splitlines()
