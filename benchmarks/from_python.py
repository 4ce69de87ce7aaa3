#!/usr/bin/env python3
"""Times a new class from Python against the new target of `backlit-cli bench`.

The sides take turns, and each counts with its best round. Needs GNU time, the package backlit and Pillow.
"""

import argparse
import statistics
import sys
from collections.abc import Callable

import numpy as np
from measuring import PHOTO, PROCESSOR_TIME, bench, judge, now
from PIL import Image

import backlit

RUNS = 30
MOST = 1.1


def time_ms(explain: Callable[[int], backlit.Answer]) -> float:
    """With the label and the array in hand. The first run warms up, as in bench."""
    times = []
    for target in range(RUNS + 1):
        start = now()
        answer = explain(target)
        assert answer.target.label is not None and answer.relevance.size > 0
        times.append(now() - start)
    return 1000 * statistics.median(times[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("model", nargs="?", default="hf:timm/resnet18.a1_in1k")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    model = backlit.open(options.model, device="cpu", threads=1 if PROCESSOR_TIME else None)
    image = Image.open(PHOTO)
    array = np.asarray(image)
    ways: dict[str, Callable[[int], backlit.Answer]] = {
        "a path": lambda target: model.explain(PHOTO, target=target),
        "a PIL image": lambda target: model.explain(image, target=target),
        "an array": lambda target: model.explain(array, target=target),
    }
    rounds = [
        [
            bench(options.cli, options.model, PHOTO, "--device=cpu", f"--runs={RUNS}")["new_target_ms"],
            *map(time_ms, ways.values()),
        ]
        for _ in range(options.rounds)
    ]
    theirs, *ours = (min(times) for times in zip(*rounds, strict=True))
    verdicts = [judge(f"ms: from {way} / bench", time, theirs, most=MOST) for way, time in zip(ways, ours, strict=True)]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
