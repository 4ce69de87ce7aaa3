#!/usr/bin/env python3
"""Measures how time and memory grow with ten times the pixels, and with ten times the layers.

The network is a stem, residual blocks of two 3 x 3 convolutions with 64 channels, a pool and a dense layer. The memory
is the whole process's peak, less that for a tiny network. Needs GNU time, numpy and onnx.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from measuring import bench, explain, judge
from onnx import helper, numpy_helper

CHANNELS = 64
MOST_GROWTH = 12


def write_network(folder: Path, blocks: int, height: int, width: int) -> None:
    random = np.random.default_rng(0)
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []

    def add(operator: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def weight(gain: float, *shape: int) -> str:
        values = random.normal(0, gain / np.prod(shape[1:]) ** 0.5, shape).astype(np.float32)
        weights.append(numpy_helper.from_array(values, f"w{len(weights)}"))
        return weights[-1].name

    def conv(x: str, inputs: int, gain: float) -> str:
        return add("Conv", x, weight(gain, CHANNELS, inputs, 3, 3), weight(0.01, CHANNELS), pads=[1] * 4)

    # The branches are weak, so that a deep network has as many zeros as a shallow one.
    x = add("Relu", conv("x", 3, 1.4))
    for _ in range(blocks):
        x = add("Relu", add("Add", x, conv(add("Relu", conv(x, CHANNELS, 1.4)), CHANNELS, 0.5 / blocks)))
    logits = add("Gemm", add("Flatten", add("GlobalAveragePool", x)), weight(1, 10, CHANNELS), transB=1)
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (("x", [1, 3, height, width]), (logits, [1, 10]))
    ]
    graph = helper.make_graph(nodes, "growth", *ends, weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), folder / "model.onnx")
    np.save(folder / "x.npy", random.normal(size=(1, 3, height, width)).astype(np.float32))


def measure(options: argparse.Namespace, blocks: int, height: int, width: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        write_network(Path(name), blocks, height, width)
        question = [f"{name}/model.onnx", f"{name}/x.npy", "--preset", "epsilon-gamma-box", "--device", options.device]
        warm, cold = bench(options.cli, *question, "--runs", options.runs), explain(options.cli, *question)
    return {
        "new image, ms": warm["new_image_ms"],
        "new target, ms": warm["new_target_ms"],
        "whole process, ms": 1000 * cold.seconds,
        "memory, MB": warm["megabytes"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    idle = measure(options, 1, 4, 4)["memory, MB"]
    base = measure(options, 8, 64, 80)
    base["memory, MB"] -= idle
    verdicts = []
    for name, size in (("pixels", (8, 200, 256)), ("layers", (80, 64, 80))):
        grown = measure(options, *size)
        grown["memory, MB"] -= idle
        verdicts += [judge(f"10 x the {name}: {what}", grown[what], base[what], most=MOST_GROWTH) for what in base]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
