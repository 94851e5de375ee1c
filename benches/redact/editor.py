"""Times the editor on a clip of one minute and on one of ten, and prints a table: editor.py PROGRAM

The clips are the demo at 720p. Their logs are made up, with 500 tracks a minute, so no search is timed.
It needs Playwright for Python, and Chromium on PATH. Linux only.
"""

import hashlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

WIDTH, HEIGHT, RATE = 1280, 720, 25
#: A track starts every so many frames, and lasts for so many.
TRACK_EVERY, TRACK_FRAMES = 3, 50
SEEKS = 20


def write_log(clip: Path, frames: int) -> Path:
    def face(track: int, frame: int) -> dict[str, float]:
        rng, age = random.Random(track), frame - track * TRACK_EVERY
        place = {"cx": rng.uniform(80, WIDTH - 180) + 2 * age, "cy": rng.uniform(80, HEIGHT - 80)}
        return place | {"id": track + 1, "size": rng.uniform(30, 70), "score": 0.95}

    with clip.open("rb") as video, (log := clip.with_suffix(".jsonl")).open("w", encoding="utf-8") as lines:
        first = {"digest": hashlib.file_digest(video, "sha256").hexdigest()}
        for frame in range(frames):
            tracks = range(max(frame - TRACK_FRAMES, 0) // TRACK_EVERY, frame // TRACK_EVERY + 1)
            record = {"type": "frame", "frame": frame, "time": frame / RATE, "width": WIDTH, "height": HEIGHT}
            record |= {"cut": frame % (10 * RATE) == 0, "faces": [face(track, frame) for track in tracks]}
            print(json.dumps(record | (first if frame == 0 else {}), separators=(",", ":")), file=lines)
    return log


def seconds_until_idle(page: Page, started: float) -> float:
    page.wait_for_selector("body[aria-busy=false]")
    return time.perf_counter() - started


def measure(program: str, page: Page, piece: Path, minutes: int) -> str:
    clip, frames = piece.with_name(f"{minutes}.mp4"), 60 * RATE * minutes
    subprocess.run(
        f"ffmpeg -v error -stream_loop {6 * minutes - 1} -i {piece} -c copy {clip}".split(), check=True
    )
    command = f"redact {clip} --output {clip}.mp4 --edit --replay {write_log(clip, frames)}"
    started = time.perf_counter()
    with subprocess.Popen([program, *command.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, ready = server.stdout.readline(), time.perf_counter()
            page.goto(address)
            opening, seeks = seconds_until_idle(page, ready), []
            for share in (random.Random(seek).random() for seek in range(SEEKS)):
                timeline = page.locator("#timeline").bounding_box()
                assert timeline
                clicked = time.perf_counter()
                page.mouse.click(timeline["x"] + share * timeline["width"], timeline["y"] + 5)
                seeks.append(seconds_until_idle(page, clicked))
                assert abs(int(page.get_attribute("#timeline", "aria-valuenow") or 0) / frames - share) < 0.01
            status = Path(f"/proc/{server.pid}/status").read_text(encoding="utf-8")
            previews = max(os.stat(file).st_size for file in Path(f"/proc/{server.pid}/fd").iterdir())
        finally:
            server.terminate()
    return (
        f"| {minutes} | {frames // TRACK_EVERY:,} | {ready - started:.0f} s | {opening:.2f} s "
        f"| {statistics.median(seeks):.2f} s ({max(seeks):.2f}) "
        f"| {int(status.split('VmHWM:')[1].split()[0]) / 1000:.0f} MB | {previews / 1e6:.0f} MB |"
    )


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        piece = Path(work, "piece.mp4")
        demo = f"run demo --headless --draw none --size {WIDTH}x{HEIGHT} --fps {RATE} --frames {10 * RATE}"
        subprocess.run([program, *demo.split(), "--output", piece], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 657})
        print("| Minutes | Tracks | Reading | The page opens | A seek (the worst) | Memory | Previews |")
        print("|---|---|---|---|---|---|---|")
        for minutes in 1, 10:
            print(measure(program, page, piece, minutes), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
