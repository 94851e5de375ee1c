"""The program's findings beside a set's labels."""

import json
import math
from pathlib import Path
from typing import Any

Face = dict[str, Any]
Record = dict[str, Any]


def is_match(face: Face, found: Face) -> bool:
    near = math.hypot(face["cx"] - found["cx"], face["cy"] - found["cy"]) <= 0.4 * face["size"]
    return bool(near and 0.5 <= found["size"] / face["size"] <= 2)


def labelled_frames(folder: Path, log: bytes) -> list[tuple[Record, Record]]:
    """Each line of the set's truth, with the frame of `log` that is of its picture."""
    lines = map(json.loads, log.splitlines())
    frames = {Path(line["file"]).name: line for line in lines if line["type"] == "frame"}
    truth = map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines())
    return [(labels, frames[Path(labels["file"]).name]) for labels in truth]
