"""The results as Markdown."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lineup import SHORT, YUNET
from race import OURS, Result


@dataclass(frozen=True)
class Results:
    """In each list faceswarm comes first, at its usual effort."""

    tracking: list[Result]
    turned: list[Result]
    wild: list[Result]
    scaling: list[Result]
    """One face at 640×480, one at 1920×1080, then two and four at 640×480."""
    threads: list[Result]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def figure(value: float) -> str:
    """About three significant figures, and never an exponent."""
    return f"{value:.{sum(abs(value) < limit for limit in (1, 10, 100))}f}"


def spread(values: Sequence[float]) -> str:
    return f"{figure(min(values))} to {figure(max(values))}"


def ratio(over: Sequence[float], under: Sequence[float]) -> str:
    """The ratio of the means, then the range of the ratios within each round."""
    each = [top / bottom for top, bottom in zip(over, under, strict=True)]
    return f"**{statistics.mean(over) / statistics.mean(under):.2f}×** ({min(each):.2f} to {max(each):.2f})"


def timings(results: list[Result]) -> str:
    header = ["Detector", "Set-up", "Mean ms", "Over the rounds", "Recall", "False alarms"]
    rows = [
        [
            each.family,
            each.setup,
            figure(each.ms),
            spread(each.means),
            f"{each.recall:.1%}",
            str(each.false_alarms),
        ]
        for each in results
    ]
    if all(each.wall_ms for each in results):
        header.append("Wall-clock ms")
        for row, each in zip(rows, results, strict=True):
            row.append(figure(statistics.mean(each.wall_ms)))
    return table(header, rows)


def fastest(results: Iterable[Result], least_recall: float = 0) -> Result | None:
    return min(
        (each for each in results if each.recall >= least_recall), key=lambda each: each.ms, default=None
    )


def versus(work: str, ours: Result, rivals: list[Result], least_recall: float = 0) -> list[str]:
    def against(rival: Result | None, by_wall: bool) -> str:
        if rival is None:
            return "none"
        times = ratio(rival.means, ours.wall_ms if by_wall else ours.means)
        return f"{times}; {rival.family}, {rival.setup}, recall {rival.recall:.1%}"

    tuned, stock = (
        fastest(rivals, least_recall),
        fastest((each for each in rivals if each.stock), least_recall),
    )
    by_wall = "wall clock" in work
    return [work, f"{ours.recall:.1%}", against(tuned, by_wall), against(stock, by_wall)]


def speed_ups(results: Results) -> str:
    def upright(family: str, among: list[Result]) -> list[Result]:
        return [each for each in among if each.family == family and not each.any_roll]

    tracking, turned, wild = results.tracking, results.turned, results.wild
    peers = [each for each in turned if each.family != OURS]
    short = upright(SHORT, tracking)
    tuned = fastest((each for each in turned if each.family == OURS), 0.94) or turned[0]
    rows = [
        versus("Tracking one face at 640×480", tracking[0], short),
        versus("The same by the wall clock, pipe and start-up included", tracking[0], short),
        versus("`turned`, against any peer with 94% recall", turned[0], peers, 0.94),
        versus(f"The same at our fastest with that recall, {tuned.setup}", tuned, peers, 0.94),
        versus("`wild`, against YuNet with our recall", wild[0], upright(YUNET, wild), wild[0].recall),
    ]
    return table(["Work", "Our recall", "Against the fastest set-up", "Against the stock set-up"], rows)


def scaling(results: Results) -> str:
    one, large, _, four = results.scaling
    further = [(many - first) / 3 for many, first in zip(four.means, one.means, strict=True)]
    single, double = results.threads
    rows = [
        ["Time at 1920×1080 over time at 640×480", ratio(large.means, one.means)],
        ["Time of each further face over time with one", ratio(further, one.means)],
        ["Speed of `detect` on 2 threads over 1", ratio(single.means, double.means)],
    ]
    return table(["Work", "Measured"], rows)


def markdown(results: Results, conditions: str) -> str:
    def frames(among: list[Result]) -> int:
        return sum(map(len, among[1].rounds))

    return "\n\n".join(
        [
            conditions,
            "### How many times as fast faceswarm is",
            speed_ups(results),
            scaling(results),
            f"### Tracking: {frames(results.tracking)} frames of `one-person.mp4` at 640×480",
            timings(results.tracking),
            f"### Any roll: {frames(results.turned)} pictures of `turned`",
            timings(results.turned),
            f"### News photos: {frames(results.wild)} pictures of `wild`",
            timings(results.wild),
            f"### Frame size and face count: {len(results.scaling[0].rounds[0])} frames of drifting heads",
            timings(results.scaling),
            "### Threads: all of `wild` by the wall clock, decoding included",
            timings(results.threads),
        ]
    )
