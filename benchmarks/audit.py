#!/usr/bin/env python3
"""Measures what a picture costs in an audit, against `new_image_ms`, and what ten times the pictures cost.

The pictures are JPEGs of 500 x 375 pixels, the commonest size in ImageNet. Needs GNU time and Pillow.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measuring import PHOTO, bench, judge, run
from PIL import Image

SIZE = (500, 375)


def write_pictures(folder: Path, count: int) -> None:
    photo = Image.open(PHOTO)
    folder.mkdir()
    for index in range(count):
        box = (index % 40, index // 40 % 30, photo.width, photo.height)
        photo.crop(box).resize(SIZE).save(folder / f"{index:05}.jpg", quality=92)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--cli", default="build/app/backlit-cli")
    parser.add_argument("--pictures", type=int, default=30, help="in the smaller audit")
    options, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        few, many = Path(scratch, "few"), Path(scratch, "many")
        write_pictures(few, options.pictures)
        write_pictures(many, 10 * options.pictures)
        alone = [options.model, few / "00000.jpg", "--runs", 9, *passed_on]
        before = bench(options.cli, *alone)["new_image_ms"]
        flags = ["--json", "--no-concepts", *passed_on]
        small, large = (
            run(options.cli, "audit", options.model, folder, "--out", f"{folder}-audit", *flags)
            for folder in (few, many)
        )
        after = bench(options.cli, *alone)["new_image_ms"]
    print(f"new_image_ms: {before:.1f} before, {after:.1f} after")
    results = [
        judge("a picture / new_image_ms", json.loads(large.output)["picture_ms"], (before + after) / 2, most=1.15),
        judge("ten times the pictures: seconds", large.seconds, small.seconds, most=11),
        judge("ten times the pictures: megabytes", large.megabytes, small.megabytes, most=1.05),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
