"""Prints "N passed, N failed" for the single cases in Meson's test log: count_tests.py TESTLOG.json STATUS.

Meson counts programs, and one program holds many cases. STATUS is the exit status of meson test.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_CASE = re.compile(r"^(ok|not ok)\b(.*)$", re.MULTILINE)
TAP_SKIP = re.compile(r"#\s*(SKIP|TODO)", re.IGNORECASE)
OUTCOMES = {"OK": "passed", "SKIP": "skipped", "EXPECTEDFAIL": "skipped"}


def count_program(result: str, output: str) -> Counter[str]:
    """A program that crashed or timed out has failed once, even if every case that it reported had passed."""
    counts = Counter(
        "skipped" if TAP_SKIP.search(rest) else "passed" if verdict == "ok" else "failed"
        for verdict, rest in TAP_CASE.findall(output)
    )
    outcome = OUTCOMES.get(result, "failed")
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def main(log: Path, status: int) -> int:
    counts: Counter[str] = Counter()
    for line in log.read_bytes().splitlines() if log.exists() else []:
        program = json.loads(line)
        counts += count_program(program["result"], program.get("stdout") or "")
    if not counts["failed"] and (status != 0 or not counts["passed"]):
        print("meson test failed, or ran nothing.")
        counts["failed"] = 1
    if counts["skipped"]:
        print(f"Cases that were skipped: {counts['skipped']}")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
