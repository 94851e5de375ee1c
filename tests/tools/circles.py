"""Fails if modules of a crate import one another in a circle. Cargo does the same for crates.

An import counts against the file that defines the item, whatever re-exports lie between. A folder
counts as one module among its siblings, so `a/x -> b -> a/y` is a circle too. Tests are left out.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Name = tuple[str, ...]

NOT_CODE = re.compile(r"""//[^\n]*|r(#+)".*?"\1|'(?:\\.|[^\\'])'|"(?:\\.|[^\\"])*\"""", re.DOTALL)
TESTS = re.compile(r"^#\[cfg\((?:all\()?test\b[^\n]*\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:$])\w+(?:::\w+)+")


def expand(tree: str) -> Iterator[tuple[str, Name]]:
    """The names that a `use` brings in, each with its path."""
    open_groups: list[Name] = [()]
    for item, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = item.strip().partition(" as ")
        parts = open_groups[-1] + tuple(part for part in path.split("::") if part)
        if mark == "{":
            open_groups.append(parts)
            continue
        if path:
            parts = parts[:-1] if parts[-1] == "self" else parts
            yield alias or parts[-1], parts
        if mark == "}":
            open_groups.pop()


class Crate:
    def __init__(self, sources: dict[Name, str]) -> None:
        self.code = {module: TESTS.sub("", NOT_CODE.sub("", text)) for module, text in sources.items()}
        self.uses = {
            module: [use for tree in USE.findall(code) for use in expand(tree)]
            for module, code in self.code.items()
        }

    def home(self, module: Name, path: Name) -> Name | None:
        """The module that defines what `path` means in `module`, or None if another crate does."""
        at = module
        for index, part in enumerate(path):
            imported = dict(self.uses[at]).get(part)
            if part == "crate":
                at = ()
            elif part == "super":
                at = at[:-1]
            elif (*at, part) in self.code:
                at = (*at, part)
            elif imported and imported[0] != part:
                return self.home(at, imported + path[index + 1 :])
            elif part != "self":
                return self.item_home(at, part) if index > 0 and not imported else None
        return at

    def item_home(self, module: Name, item: str) -> Name | None:
        # A module whose file `#[path]` picks is not followed.
        if f"mod {item};" in self.code[module]:
            return None
        exported = (other for other, code in self.code.items() if f"macro_rules! {item} " in code)
        return next(exported, module)

    def circles(self) -> Iterator[str]:
        """At most one for each folder, with the imports that make it."""
        folders: dict[Name, dict[Name, dict[Name, str]]] = defaultdict(lambda: defaultdict(dict))
        for module, code in self.code.items():
            inline = [tuple(path.split("::")) for path in PATH.findall(USE.sub("", code))]
            for path in [path for _, path in self.uses[module]] + inline:
                home = self.home(module, path)
                if home is None or home == module:
                    continue
                shared = next(n for n in range(len(module) + 1) if module[: n + 1] != home[: n + 1])
                reason = f"{'::'.join(module) or 'the root'} uses {'::'.join(path)}"
                folders[module[:shared]][module[: shared + 1]].setdefault(home[: shared + 1], reason)
        for imports in folders.values():
            try:
                TopologicalSorter(imports).prepare()
            except CycleError as error:
                yield "; ".join(imports[user][used] for user, used in pairwise(reversed(error.args[1])))


def read(folder: Path) -> Crate:
    sources: dict[Name, str] = defaultdict(str)
    for file in sorted(folder.rglob("*.rs")):
        parts = file.relative_to(folder).with_suffix("").parts
        if "tests" not in parts:
            module = parts[:-1] if parts[-1] == "mod" or parts in [("lib",), ("main",)] else parts
            sources[module] += file.read_text(encoding="utf-8")
    return Crate(sources)


def check_the_check() -> None:
    sound: dict[Name, str] = {
        (): "pub use a::Thing;",
        ("a",): "pub use x::Thing; use y::Other;",
        ("a", "x"): "use crate::{b::{self, Part}};",
        ("a", "y"): "use super::Thing;",
        ("b",): "// crate::a::y",
    }
    assert not list(Crate(sound).circles())
    planted: list[tuple[Name, str]] = [
        (("b",), "use crate::Thing;"),
        (("b",), "fn f() { super::a::y::g() }"),
        (("a", "x"), "use super::y::Other;"),
        (("a", "x"), "use super::DefinedInA;"),
    ]
    for module, code in planted:
        assert list(Crate(sound | {module: code}).circles()), f"missed a planted circle: {code}"


def main() -> int:
    check_the_check()
    found = [
        f"{folder}: a circle: {circle}" for folder in sys.argv[1:] for circle in read(Path(folder)).circles()
    ]
    print("\n".join(found) or f"no circle in {len(sys.argv) - 1} crates")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
