"""Fits the tracks' settings for IDF1 on generated clips, and prints them for settings.rs: fit.py CLIPS

A change to one setting is lost in the noise of a few swapped ids. So each round moves them all at random,
tries that and its opposite on the same clips, and goes towards the better (simultaneous perturbation: Spall
1992).
"""

import math
import random
import sys
from pathlib import Path

from runner import Runner, Settings

#: They answer to the scores of look-alikes, or to longer clips than these.
FIXED = {
    "clear_margin",
    "confirming_evidence",
    "unconfirmed_seconds",
    "hidden_seconds",
    "follow_seconds",
    "follow_ratio",
}
#: The swarm's own pulls change the ids too little to be fitted by them.
FIXED |= {"inertia", "cognitive", "social"}
MOST = {
    "response": 1.0,
    "size_rate": 1.0,
    "palette_rate": 1.0,
    # Each head here is one photo, which is more like itself than a real face stays.
    "look_weight": 0.8,
    # And a clean oval, which stands out from its room more than a real head does.
    "least_contrast": 0.3,
}
ROUNDS, CLIPS_A_ROUND = 100, 10
#: In natural logarithms: how far each setting is moved to try it, and how far for a gain of 1 in IDF1.
TRIAL, GAIN = 0.3, 0.6


def moved(settings: Settings, signs: dict[str, int], by: float) -> Settings:
    return settings | {
        name: min(settings[name] * math.exp(by * sign), MOST.get(name, math.inf))
        for name, sign in signs.items()
    }


def fit(runner: Runner) -> Settings:
    rng, settings = random.Random(0), runner.run(0, {}, []).settings
    for seed in range(ROUNDS):
        signs = {name: rng.choice([-1, 1]) for name in settings if name not in FIXED}
        clips = rng.sample(runner.clips, CLIPS_A_ROUND)
        up, down = (
            runner.figures(runner.run(seed, moved(settings, signs, by), clips).faces, clips)["idf1"]
            for by in (TRIAL, -TRIAL)
        )
        settings = moved(settings, signs, GAIN * (1 - 0.7 * seed / ROUNDS) * (up - down))
        print(f"round {seed + 1} of {ROUNDS}: {(up + down) / 2:.3f}", file=sys.stderr)
    return {name: float(f"{value:.2g}") for name, value in settings.items()}


if __name__ == "__main__":
    runner = Runner(Path(sys.argv[1]))
    fitted = fit(runner)
    print(*(f"{name}: {value}," for name, value in fitted.items()), sep="\n")
    for name, settings in ("Before", {}), ("Fitted", fitted):
        print(name, runner.figures(runner.run(0, settings, runner.clips).faces, runner.clips))
