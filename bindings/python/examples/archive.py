"""The faces of an archive of pictures, found on a Dask cluster: python archive.py FOLDER [SCHEDULER]

It prints a line of JSON for each picture. Every worker must see FOLDER under the same path, and have
faceswarm and OpenCV. Without a scheduler's address, it starts a cluster on this machine.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import faceswarm
from dask.distributed import Client, as_completed

ENDINGS = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
#: Pictures for each task: enough to outweigh sending it.
BATCH = 200


def search(paths: list[Path]) -> list[dict[str, Any]]:
    """A picture's faces depend on no other's, so it does not matter which worker gets it."""
    detector = faceswarm.Detector()
    return [{"file": str(path)} | result_of(detector, path) for path in paths]


def result_of(detector: faceswarm.Detector, path: Path) -> dict[str, Any]:
    try:
        if (image := cv2.imread(str(path))) is None:
            return {"error": "it cannot be read"}
        return {"faces": [face.to_dict() for face in detector.detect(image, order="bgr")]}
    except (cv2.error, ValueError) as error:
        return {"error": str(error)}


def main(folder: Path, scheduler: str | None) -> int:
    paths = sorted(path for path in folder.resolve().rglob("*") if path.suffix.lower() in ENDINGS)
    batches = [paths[first : first + BATCH] for first in range(0, len(paths), BATCH)]
    unread = 0
    with Client(scheduler) if scheduler else Client(dashboard_address=None) as client:
        # Nothing else holds the futures, so the cluster drops each batch once it is printed.
        for batch in as_completed(client.map(search, batches)):
            for record in batch.result():
                print(json.dumps(record))
                unread += "error" in record
    if unread:
        print(f"{unread} of {len(paths)} pictures could not be read", file=sys.stderr)
    return 1 if unread else 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else None))
