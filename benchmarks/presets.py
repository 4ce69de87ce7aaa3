#!/usr/bin/env python3
"""Prints the mean faithfulness score of some choices of rules, as a Markdown table."""

import argparse
import json
import math
import shlex
import statistics
import subprocess
from pathlib import Path


def score(cli: str, model: str, picture: Path, choice: str) -> float:
    arguments = [cli, "score", model, str(picture), "--json", "--no-checks", *shlex.split(choice)]
    report = subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout
    return float(json.loads(report)["score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/app/backlit-cli")
    parser.add_argument("--choice", action="append", required=True, help="options, as in --choice='--preset epsilon'")
    parser.add_argument("model")
    parser.add_argument("pictures", nargs="+", type=Path, help="two or more")
    options = parser.parse_args()

    print("| Choice | Score | Less the first | Pictures better than the first |\n|---|---|---|---|")
    first: list[float] = []
    for choice in options.choice:
        scores = [score(options.cli, options.model, picture, choice) for picture in options.pictures]
        first = first or scores
        gains = [own - other for own, other in zip(scores, first, strict=True)]
        error = statistics.stdev(gains) / math.sqrt(len(gains))
        print(
            f"| `{choice}` | {statistics.mean(scores):.2f} | {statistics.mean(gains):+.2f} ± {error:.2f} "
            f"| {sum(gain > 0 for gain in gains)} of {len(gains)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
