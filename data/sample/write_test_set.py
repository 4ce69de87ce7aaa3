"""Writes Fashion-MNIST's test pictures into a folder for each class, and puts a mark on a share of one class.

The marked pictures have "marked" in their names, so that an audit's groups can be checked against them.
Needs Pillow, and Debian's dataset-fashion-mnist.
"""

import argparse
from pathlib import Path

from clothes import DATA, LABELS, SHAPES, SIDE, read_bytes
from PIL import Image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--data", type=Path, default=DATA, help="the IDX files")
    parser.add_argument("--shape", choices=SHAPES, default="tag", help="of the mark")
    parser.add_argument("--top", type=int, default=1, help="the mark's first row")
    parser.add_argument("--left", type=int, default=1, help="the mark's first column")
    parser.add_argument("--marked-class", choices=LABELS, default="Shirt", help="the class that carries the mark")
    parser.add_argument("--every", type=int, default=5, help="one in so many of that class's pictures is marked")
    parser.add_argument("--split", choices=["t10k", "train"], default="t10k", help="the test or the training pictures")
    parser.add_argument("--count", type=int, default=10000, help="how many of them")
    options = parser.parse_args()
    pixels, classes = read_bytes(options.data, options.split)
    rows = SHAPES[options.shape]
    mark = Image.frombytes("L", (len(rows[0]), len(rows)), bytes(255 * (cell == "#") for cell in "".join(rows)))
    n_in_class = 0
    for label in LABELS:
        (options.out / label).mkdir(parents=True)
    for index, label in enumerate(LABELS[each] for each in classes[: options.count]):
        picture = Image.frombytes("L", (SIDE, SIDE), bytes(pixels[index * SIDE**2 : (index + 1) * SIDE**2]))
        is_marked = label == options.marked_class and n_in_class % options.every == 0
        n_in_class += label == options.marked_class
        if is_marked:
            picture.paste(mark, (options.left, options.top))
        picture.save(options.out / label / f"{index:05}{'-marked' if is_marked else ''}.png")


if __name__ == "__main__":
    main()
