#!/usr/bin/env python3
"""Measures what concepts add to the time and the memory of an audit and its report. Needs GNU time."""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import judge, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("folder")
    parser.add_argument("--cli", default="build/app/backlit-cli")
    parser.add_argument("--runs", type=int, default=2, help="of each, in turn; the quickest counts")
    options, passed_on = parser.parse_known_args()
    seconds: dict[str, list[float]] = {"with": [], "without": []}
    for _ in range(options.runs):
        for side, flags in ("with", []), ("without", ["--no-concepts"]):
            with tempfile.TemporaryDirectory() as out:
                audit = run(options.cli, "audit", options.model, options.folder, "--out", out, *flags, *passed_on)
                report = run(options.cli, "report", out)
                stored = Path(out, "audit.sqlite").stat().st_size / 1e6
            seconds[side].append(audit.seconds + report.seconds)
            print(
                f"{side:7} audit {audit.seconds:6.1f} s {audit.megabytes:4.0f} MB,"
                f" report {report.seconds:5.1f} s {report.megabytes:4.0f} MB, store {stored:.1f} MB",
                flush=True,
            )
    return 0 if judge("seconds with concepts / without", min(seconds["with"]), min(seconds["without"]), most=1.5) else 1


if __name__ == "__main__":
    sys.exit(main())
