#!/usr/bin/env python3
"""Score the ids of logs against truth files that have them: idf1.py TRUTH LOG [TRUTH LOG]...

IDF1 (Ristani and others 2016) pairs each true id with at most one track, so as to agree in the most frames.
It is twice those frames over all true and reported faces. A face matches by the rule of score.py. Needs
only Python.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

Face = dict[str, Any]
#: The faces of each frame.
Clip = list[list[Face]]


def read(path: Path) -> Clip:
    with path.open(encoding="utf-8") as lines:
        return [record["faces"] for record in map(json.loads, lines) if "faces" in record]


def matches(true: Face, found: Face) -> bool:
    distance = math.hypot(found["cx"] - true["cx"], found["cy"] - true["cy"])
    return bool(distance <= 0.4 * true["size"] and 0.5 <= found["size"] / true["size"] <= 2)


def counts(truth: Clip, tracks: Clip) -> tuple[int, int, int]:
    """The faces whose ids agree, the true ones, and those reported other than on a face that is ignored."""
    shared: Counter[tuple[int, int]] = Counter()
    true_count = found_count = 0
    for faces, found in zip(truth, tracks, strict=True):
        true_count += sum(not face["ignore"] for face in faces)
        for box in found:
            under = [face for face in faces if matches(face, box)]
            shared.update((face["id"], box["id"]) for face in under if not face["ignore"])
            found_count += not under or any(not face["ignore"] for face in under)
    ids = sorted({true for true, _ in shared})

    @cache
    def most(index: int, taken: frozenset[int]) -> int:
        if index == len(ids):
            return 0
        later = {track for true, track in shared if true > ids[index]}
        free = [
            (track, frames)
            for (true, track), frames in shared.items()
            if true == ids[index] and track not in taken
        ]
        return max(frames + most(index + 1, (taken | {track}) & later) for track, frames in [(-1, 0), *free])

    return most(0, frozenset()), true_count, found_count


def figures(clips: Iterable[tuple[Clip, Clip]]) -> dict[str, float]:
    agreed, true, found = map(sum, zip(*(counts(*clip) for clip in clips), strict=True))
    return {"idf1": 2 * agreed / (true + found), "idr": agreed / true, "idp": agreed / max(found, 1)}


if __name__ == "__main__":
    if len(sys.argv) < 3 or len(sys.argv) % 2 == 0:
        sys.exit(__doc__)
    files = [read(Path(name)) for name in sys.argv[1:]]
    print(json.dumps(figures(zip(files[::2], files[1::2], strict=True))))
