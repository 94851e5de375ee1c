"""How often `run --known` gives the right name, a wrong one, or none, in families, as a Markdown table.

Each family is a household. All but every third member are known, from their first picture. Everyone's other
pictures come to the door one by one, and so does the whole of the next family.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

#: Each picture is shown for so many frames, and then nobody for as many.
FRAMES, FPS = 6, 3
KINDS = ["Known", "A relative who is not known", "A stranger"]

Family = dict[str, list[Path]]


def households(folder: Path) -> list[Family]:
    """The pictures are named FAMILY_MEMBER_N.jpg."""
    families: dict[str, Family] = defaultdict(lambda: defaultdict(list))
    for picture in sorted(folder.resolve().rglob("*.jpg")):
        family, member, _ = picture.name.split("_")
        families[family][f"{family} {member}"].append(picture)
    return list(families.values())


def outcomes(program: Path, family: Family, strangers: Family, work: Path) -> Iterator[tuple[str, str]]:
    def is_usable(photo: Path) -> bool:
        return subprocess.run([program, "compare", photo, photo], capture_output=True).returncode == 0

    known = [name for number, name in enumerate(family, 1) if number % 3 and is_usable(family[name][0])]
    for name in known:
        (work / "known" / name).mkdir(parents=True)
        (work / "known" / name / "1.jpg").symlink_to(family[name][0])
    visits = [(name, picture) for name, pictures in (family | strangers).items() for picture in pictures[1:]]
    (work / "frames").mkdir()
    (work / "nobody.pgm").write_bytes(b"P5 1 1 255 \x80")
    frames = [frame for _, picture in visits for frame in [picture] * FRAMES + [work / "nobody.pgm"] * FRAMES]
    for number, frame in enumerate(frames):
        (work / "frames" / f"{number}{frame.suffix}").symlink_to(frame)
    flags = f"run frames --headless --size 200x200 --fps {FPS} --known known --log -".split()
    log = subprocess.run([program, *flags], cwd=work, check=True, capture_output=True).stdout
    given: dict[int, set[str]] = defaultdict(set)
    for line in map(json.loads, log.splitlines()):
        for face in line.get("faces", []):
            given[line["frame"] // (2 * FRAMES)] |= {face["name"]} if "name" in face else set()
    for number, (name, _) in enumerate(visits):
        kind = KINDS[0 if name in known else 1 if name in family else 2]
        yield kind, "wrong" if given[number] - {name} else "right" if given[number] else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("families", type=Path)
    arguments = parser.parse_args()
    families, counts = households(arguments.families), Counter[tuple[str, str]]()
    for family, strangers in zip(families, families[1:] + families[:1], strict=True):
        with tempfile.TemporaryDirectory() as work:
            counts.update(outcomes(arguments.program.resolve(), family, strangers, Path(work)))
    print(f"| At {len(families)} doors | Visits | Right name | Wrong name | No name |\n|---|---|---|---|---|")
    for kind in KINDS:
        row = [counts[kind, outcome] for outcome in ("right", "wrong", "none")]
        print(f"| {kind} | {sum(row)} | " + " | ".join(f"{count / sum(row):.1%}" for count in row) + " |")


if __name__ == "__main__":
    main()
