"""Fashion-MNIST's files, and the marks that are put on its pictures."""

import gzip
from pathlib import Path

DATA = Path("/usr/share/datasets/fashion-mnist")
LABELS = ["T-shirt", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]
SIDE = 28

# "#" is white and "." is black.
SHAPES = {
    "tag": ["####", "#..#", "#..#", "####"],
    "cross": ["#...#", ".#.#.", "..#..", ".#.#.", "#...#"],
    "stripes": ["#.#.#", "#.#.#", "#.#.#"],
}


def read_bytes(folder: Path, split: str) -> tuple[bytearray, bytearray]:
    """The pixels of all pictures, and their classes."""

    def read_idx(name: str, header_size: int) -> bytearray:
        return bytearray(gzip.decompress((folder / f"{split}-{name}-ubyte.gz").read_bytes())[header_size:])

    return read_idx("images-idx3", 16), read_idx("labels-idx1", 8)
