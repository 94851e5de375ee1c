"""Plays a day at a door into `faceswarm run`, kills it twice, restarts its broker, and checks what is left.

It prints a Markdown table, and fails if an event is lost or doubled or the memory grows. Linux only.
It needs ffmpeg, mosquitto and mosquitto_sub.
"""

import argparse
import csv
import getpass
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WIDTH, HEIGHT, FPS = 160, 120, 5
FACES = Path(__file__).parents[2] / "models/demo-faces.png"
#: Of the demo's three faces. The last is a stranger.
NAMES = ["Ann", "Ben", None]
#: One visit in each so many seconds.
SLOT = 120
MOST_GROWTH_KB = 1024

Story = list[tuple[str, str | None]]


def wait_until(what: str, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting until {what}")
        time.sleep(0.02)


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def ffmpeg(*arguments: object) -> bytes:
    return subprocess.run(
        ["ffmpeg", "-v", "error", *map(str, arguments)], check=True, stdout=subprocess.PIPE
    ).stdout


def scene(left: str) -> str:
    return f"color=0x606870:s={WIDTH}x{HEIGHT}:r={FPS}[wall];[wall][face]overlay=x='{left}':y=5"


def cut_out(face: int) -> str:
    return f"crop=ih:ih:{face}*ih:0,scale=110:110[face];"


def swaying(face: int) -> list[bytes]:
    """Four seconds, which loop."""
    graph = cut_out(face) + scene("25+15*sin(t*PI/2)")
    raw = ffmpeg(
        "-i", FACES, "-lavfi", graph, "-frames:v", 4 * FPS, "-pix_fmt", "gray", "-f", "rawvideo", "-"
    )
    return [raw[at : at + WIDTH * HEIGHT] for at in range(0, len(raw), WIDTH * HEIGHT)]


class Broker:
    """It keeps its subscriber's session through a restart, so that the listener misses nothing."""

    def __init__(self, work: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.settings, self.heard = work / "mosquitto.conf", work / "heard"
        self.settings.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {getpass.getuser()}\n"
            f"persistence true\npersistence_location {work}/\nmax_queued_messages 0\n"
        )
        self.start()
        session = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), "-c", "-i", "day", "-q", "1"]
        session += ["-t", "faceswarm/event"]
        subprocess.run([*session, "-E"], check=True)
        with self.heard.open("w") as heard:
            self.listener = subprocess.Popen(session, stdout=heard)

    def start(self) -> None:
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self.settings], stderr=subprocess.DEVNULL)
        wait_until("the broker listens", self.is_listening)

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


@dataclass
class Door:
    program: Path
    work: Path
    broker: Broker

    def start(self) -> None:
        flags = "run - --headless --known known --append --log log.jsonl --log-every 60 --events events.jsonl"
        flags += f" --crops crops --mqtt mqtt://127.0.0.1:{self.broker.port}"
        self.process = subprocess.Popen([self.program, *flags.split()], cwd=self.work, stdin=subprocess.PIPE)
        self.send(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F{FPS}:1 Cmono XCOLORRANGE=FULL\n".encode())

    def send(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def events(self) -> list[str]:
        path = self.work / "events.jsonl"
        return lines_of(path) if path.exists() else []

    def catch_up(self, events: int) -> None:
        wait_until(f"the file has {events} events", lambda: len(self.events()) >= events)

    def memory_kb(self) -> int:
        return (
            int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGESIZE")
            // 1024
        )

    def kill_and_start(self) -> None:
        # What waits for the broker is only in memory, so a kill may cost the broker that.
        wait_until("the broker has caught up", lambda: set(self.events()) <= set(lines_of(self.broker.heard)))
        self.process.kill()
        self.process.wait()
        self.start()


def play(door: Door, slots: int) -> tuple[Story, list[list[int]]]:
    """Gives the events that there should be, and each run's memory after each of its visits."""
    chance, faces = random.Random(0), [swaying(face) for face in range(len(NAMES))]
    wall = faces[0][0][:1] * (WIDTH * HEIGHT)
    story: Story = []
    memory: list[list[int]] = [[]]

    def show(frames: list[bytes], seconds: int) -> None:
        for number in range(seconds * FPS):
            door.send(b"FRAME\n" + frames[number % len(frames)])

    def restart() -> None:
        door.catch_up(len(story))
        door.kill_and_start()
        memory.append([])

    for slot in range(slots):
        face, before, stay = slot % len(NAMES), chance.randrange(5, 60), 4 * chance.randrange(2, 6)
        arrival: Story = [("occupied", None), ("arrive", NAMES[face])]
        departure: Story = [("leave", NAMES[face]), ("vacant", None)]
        if slot == slots // 2:
            door.catch_up(len(story))
            door.broker.stop()
        show([wall], before)
        show(faces[face], 4)
        story += arrival
        if slot == slots // 3:
            restart()
            story += departure + arrival
        show(faces[face], stay - 4)
        show([wall], SLOT - before - stay)
        story += departure
        if slot == slots * 7 // 12:
            door.catch_up(len(story))
            door.broker.start()
        memory[-1].append(door.memory_kb())
        if slot == slots * 2 // 3:
            restart()
    return story, memory


def findings(door: Door, story: Story, memory: list[list[int]]) -> Iterator[tuple[str, str, bool]]:
    """What was looked at, what was found, and whether that is as it should be."""
    lines, heard = door.events(), lines_of(door.broker.heard)
    events: list[dict[str, Any]] = [json.loads(line) for line in lines]
    told = [(event["type"], event.get("name")) for event in events]
    yield "Events in the file, in order and with their names", f"{len(told)} of {len(story)}", told == story
    arrivals, leaves = ([event for event in events if event["type"] == kind] for kind in ("arrive", "leave"))
    ids = [event["id"] for event in arrivals]
    is_paired = ids == [event["id"] for event in leaves] and len(set(ids)) == len(ids)
    yield "Visits, each with an id of its own", str(len(set(ids))), is_paired
    snapshots = sum(Path(event["crop"]).is_file() for event in arrivals)
    yield "Snapshots", str(snapshots), snapshots == len(arrivals)
    once = list(dict.fromkeys(heard))
    yield "Events through the broker", f"{len(once)}, and {len(heard) - len(once)} repeats", once == lines
    subprocess.run([door.program, "report", "log.jsonl", "--output", "people.csv"], cwd=door.work, check=True)
    with (door.work / "people.csv").open(encoding="utf-8") as table:
        visits = sum(int(row["visits"]) for row in csv.DictReader(table))
    yield "Visits in the report", str(visits), visits == len(arrivals)
    yield "Log", f"{(door.work / 'log.jsonl').stat().st_size / 1e6:.1f} MB", True
    for number, run in enumerate(memory, 1):
        # Buffers are made as they are first needed.
        settled = run[len(run) // 8]
        sizes = f"{settled / 1024:.1f} MB after the first eighth, and at most {max(run) / 1024:.1f} MB"
        yield f"Memory of run {number}", sizes, max(run) - settled <= MOST_GROWTH_KB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument(
        "--visits", type=int, default=24 * 3600 // SLOT, help=f"one in each {SLOT} s; at least 9"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for face, name in enumerate(filter(None, NAMES)):
            (work / "known" / name).mkdir(parents=True)
            ffmpeg(
                "-i",
                FACES,
                "-lavfi",
                cut_out(face) + scene("20"),
                "-frames:v",
                1,
                work / "known" / name / "1.jpg",
            )
        door = Door(arguments.program.resolve(), work, Broker(work))
        door.start()
        try:
            story, memory = play(door, arguments.visits)
            door.process.communicate()
            wait_until("the last event is heard", lambda: door.events()[-1] in lines_of(door.broker.heard))
            rows = list(findings(door, story, memory))
        finally:
            door.process.kill()
            door.broker.listener.kill()
            door.broker.stop()
    print(f"| {arguments.visits * SLOT / 3600:.1f} hours | Found |\n|---|---|")
    for what, found, is_right in rows:
        print(f"| {what} | {found}{'' if is_right else ' **WRONG**'} |")
    sys.exit(door.process.returncode or not all(is_right for _, _, is_right in rows))


if __name__ == "__main__":
    main()
