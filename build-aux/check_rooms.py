"""Holds the sources to the rooms that docs/architecture.md draws.

usage: check_rooms.py [ROOT]
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# From the top. A room includes only itself and the floors below it. Rooms on one floor do not know of each other.
FLOORS = [
    "app app/lib",
    "app/cli",
    "ui/window",
    "ui/explain",
    "ui/graph ui/figure ui/dataset",
    "ui/panes",
    "ui/widgets ui/workbench",
    "ui/print",
    "ui/draw",
    "engine/mend",
    "engine/audit",
    "engine/session",
    "engine/study engine/dataset",
    "engine/explain",
    "engine/passes",
    "engine/model",
    "engine/hub engine/outputs",
    "engine/bridge",
    "engine/zoo",
    "engine/formats",
    "engine/formats/onnx",
    "engine/fold",
    "engine/ops",
    "engine/graph engine/program",
    "engine/cpu engine/gpu",
    "engine/backend",
    "engine/base",
]
DEPTH = {room: depth for depth, floor in enumerate(FLOORS) for room in floor.split()}
WITHOUT_GTK = ("app/lib", "app/cli", "ui/workbench", "ui/print", "ui/draw", "engine")
MOST_C_FILES = 30
SUFFIXES = {".c", ".h", ".cpp", ".cu", ".cuh"}


def check_includes(source: Path, text: str) -> Iterator[str]:
    room = str(source.parent)
    for included in re.findall(r'^\s*#\s*include "(.+)"', text, re.MULTILINE):
        other = str(Path(included).parent)
        if other != room and DEPTH.get(other, -1) <= DEPTH[room]:
            yield f"{source}: {included} is not below {room}/"
    if room.startswith(WITHOUT_GTK) and re.search(r"#\s*include <(gtk/|gdk/|adwaita)", text):
        yield f"{source}: {room}/ must not need GTK"


def check(root: Path) -> Iterator[str]:
    paths = (path for top in ("app", "ui", "engine") for path in sorted((root / top).rglob("*")))
    texts = {path.relative_to(root): path.read_text(encoding="utf-8") for path in paths if path.suffix in SUFFIXES}
    for source, text in texts.items():
        if str(source.parent) in DEPTH:
            yield from check_includes(source, text)
        else:
            yield f"{source} lies in no room"
    for folder, count in Counter(source.parent for source in texts if source.suffix == ".c").items():
        if count > MOST_C_FILES:
            yield f"{folder}/ has {count} C files, and the most is {MOST_C_FILES}"


if __name__ == "__main__":
    findings = list(check(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    sys.exit("\n".join(findings) if findings else 0)
