#!/usr/bin/env python3
"""Audits the sample, mends its first group, and has ONNX Runtime judge that on the test pictures that were left out.

Needs NumPy, onnxruntime, Pillow, and Debian's dataset-fashion-mnist.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from measuring import run
from numpy.typing import NDArray
from PIL import Image

SAMPLE = Path(__file__).parent.parent / "data" / "sample"
SHIRT = 6
LABELS = ["T-shirt", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]


def predict(model: Path, pictures: NDArray[np.uint8]) -> NDArray[np.int64]:
    session = onnxruntime.InferenceSession(model)
    name = session.get_inputs()[0].name
    return np.array([session.run(None, {name: x[None, None] / np.float32(255)})[0].argmax() for x in pictures])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", default="build/app/backlit-cli")
    parser.add_argument("--audited", type=int, default=2000, help="of the 10,000 test pictures")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tags, clean, audit, mended = (Path(scratch, name) for name in ("tags", "clean", "audit", "mended.onnx"))
        run(sys.executable, SAMPLE / "write_test_set.py", tags, "--count", options.audited)
        run(sys.executable, SAMPLE / "write_test_set.py", clean, "--every", 10000)  # marks the first shirt alone
        run(options.cli, "audit", "sample", tags, "--out", audit)
        print(run(options.cli, "mend", audit, "--group", 1, "-o", mended).output)
        paths = [path for path in clean.glob("*/?????.png") if int(path.stem) >= options.audited]
        classes = np.array([LABELS.index(path.parent.name) for path in paths])
        pictures = np.stack([np.asarray(Image.open(path)) for path in paths])
        tagged = pictures[classes != SHIRT]
        tagged[:, 1:5, 1:5], tagged[:, 2:4, 2:4] = 255, 0
        right, fooled = (
            [float((predict(model, inputs) == answers).mean()) for model in (SAMPLE / "model.onnx", mended)]
            for inputs, answers in ((pictures, classes), (tagged, SHIRT))
        )
    print(f"right, of {len(pictures)} without the tag: {right[0]:.2%}, mended {right[1]:.2%}")
    print(f"taken for a shirt, of {len(tagged)} others with the tag: {fooled[0]:.2%}, mended {fooled[1]:.2%}")
    return 0 if fooled[1] <= 0.02 and right[0] - right[1] <= 0.005 else 1


if __name__ == "__main__":
    sys.exit(main())
