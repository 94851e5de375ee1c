"""Recall against time, as an SVG."""

from pathlib import Path

from lineup import FULL, HAAR, PICO, SHORT, YUNET
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter
from race import OURS, Result

STYLES = {
    OURS: ("#d9381e", "o"),
    SHORT: ("#2f7ed8", "s"),
    FULL: ("#3fb6d3", "D"),
    YUNET: ("#1fa67a", "^"),
    PICO: ("#8468d9", "v"),
    HAAR: ("#7a7f87", "P"),
}


def draw(panels: dict[str, list[Result]], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for place, (title, results) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place, title=title, xscale="log")
        for family, (colour, marker) in STYLES.items():
            own = sorted((each for each in results if each.family == family), key=lambda each: each.ms)
            times, recalls = [each.ms for each in own], [each.recall for each in own]
            line = "-" if family == OURS else ""
            label = family if place == 1 else None
            axes.plot(times, recalls, color=colour, marker=marker, linestyle=line, label=label, markersize=7)
        axes.set(xlabel="milliseconds per picture, one thread", ylabel="recall", ylim=(None, 1.02))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(color="#e4e7ec")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(STYLES), frameon=False)
    # Text stays text and ids stay put, which keeps the file small and its changes readable.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "peers"}):
        figure.savefig(path, metadata={"Date": None})
