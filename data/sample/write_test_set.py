"""Writes Fashion-MNIST's test pictures into a folder for each class, and puts a mark on a share of one class.

The marked pictures have "marked" in their names, so that an audit's groups can be checked against them.
Needs what train.py needs.
"""

import argparse
from pathlib import Path

import torch
from PIL import Image
from train import LABELS, SHAPES, Mark, read_split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"), help="the IDX files")
    parser.add_argument("--shape", choices=SHAPES, default="tag", help="of the mark")
    parser.add_argument("--top", type=int, default=1, help="the mark's first row")
    parser.add_argument("--left", type=int, default=1, help="the mark's first column")
    parser.add_argument("--marked-class", choices=LABELS, default="Shirt", help="the class that carries the mark")
    parser.add_argument("--every", type=int, default=5, help="one in so many of that class's pictures is marked")
    options = parser.parse_args()
    mark = Mark(options.shape, options.top, options.left, LABELS.index(options.marked_class))
    pictures, classes = read_split(options.data, "t10k")
    chosen = torch.zeros(len(classes), dtype=torch.bool)
    chosen[(classes == mark.label).nonzero()[:: options.every]] = True
    pictures = torch.where(chosen[:, None, None], mark.put_on(pictures), pictures)
    for label in LABELS:
        (options.out / label).mkdir(parents=True)
    for index, picture in enumerate(pictures):
        name = f"{index:05}{'-marked' if chosen[index] else ''}.png"
        Image.fromarray(picture.numpy()).save(options.out / LABELS[int(classes[index])] / name)


if __name__ == "__main__":
    main()
