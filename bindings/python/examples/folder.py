"""A folder of pictures as a DataFrame with a row for each face: python folder.py FOLDER"""

import sys
from pathlib import Path
from typing import Any

import cv2
import faceswarm
import pandas as pd

if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
    sys.exit(__doc__)

detector = faceswarm.Detector()
rows: list[dict[str, Any]] = []
for path in sorted(filter(Path.is_file, Path(sys.argv[1]).rglob("*"))):
    image = cv2.imread(str(path))
    if image is None:
        print(f"skipped {path}: not a picture", file=sys.stderr)
        continue
    rows += [{"file": str(path), **face.to_dict()} for face in detector.detect(image, order="bgr")]

faces = pd.DataFrame(rows)
print(faces)
