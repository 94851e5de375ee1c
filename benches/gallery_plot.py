"""Plots FSHA against classifier accuracy.

faceswarm gallery bench LABELS.csv --study --json | python benches/gallery_plot.py docs/gallery-fsha.svg
"""

import json
import sys

import matplotlib.pyplot as plt


def main() -> None:
    report = json.load(sys.stdin)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "faceswarm", "font.size": 10})
    figure = plt.figure(figsize=(9.6, 3.3), layout="constrained")
    for place, (name, points) in enumerate(report["study"].items(), 1):
        axes = figure.add_subplot(1, len(report["study"]), place)
        accuracies = [100 * point["accuracy"] for point in points]
        for rounds, style in ((10, "o-"), (20, "s--")):
            advantages = [point[f"fsha_{rounds}"] for point in points]
            axes.plot(accuracies, advantages, style, markersize=4, label=f"T = {rounds}")
        axes.axhline(1, color="grey", linewidth=0.8, label="random order")
        axes.set(title=name, xlabel="Classifier's TPR = TNR (%)", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        if place == 1:
            axes.set_ylabel("FSHA")
            axes.legend(frameon=False)
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
