"""Building and running other programs."""

import subprocess

from .scene import ROOT

PREFIX = ROOT / "target/c"
HERE = ROOT / "tests/bindings"
LINK = {
    "shared": [f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lfaceswarm"],
    "static": [f"{PREFIX}/lib/libfaceswarm.a", "-lpthread", "-ldl", "-lm"],
}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{PREFIX}/include"]


def run(*command, status=0, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert ended.returncode == status, ended.stdout[-2000:] + ended.stderr
    return ended


def compile_c(source, folder, library="shared"):
    program = folder / source.stem
    run("cc", "-std=c11", "-g", *STRICT, source, "-o", program, *LINK[library])
    return program
