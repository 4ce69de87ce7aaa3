"""Converts a model of timm, transformers or torchvision to ONNX, or takes the weights out of a checkpoint."""

import argparse
import importlib.util
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import Refusal, parse_size, sum_up

Tell = Callable[[str, str], None]

# For PyTorch and the libraries over it, before they are imported.
PRECAUTIONS = {"TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1", "USE_HUB_KERNELS": "0", "CUDA_VISIBLE_DEVICES": ""}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bridge", description=__doc__)
    parser.add_argument("source", nargs="?", help="a folder, hf:OWNER/NAME, torchvision:NAME, or a file of weights")
    parser.add_argument("output", nargs="?", type=Path, help="a new folder for model.onnx, or a new .safetensors file")
    parser.add_argument("--architecture", help="the network of a file of weights: timm's name, or torchvision/NAME")
    parser.add_argument("--size", help="HEIGHTxWIDTH, if it is not the model's own")
    parser.add_argument("--needs", default="", help=argparse.SUPPRESS)
    parser.add_argument("--for-engine", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.output is None and not options.for_engine:
        parser.error("give a source and an output")
    return options


def make_teller(for_engine: bool) -> Tell:
    """The engine reads a line of JSON for each piece of news, so what the libraries print goes elsewhere."""
    if not for_engine:
        return lambda kind, text: print(f"{text}…" if kind == "stage" else text, file=sys.stderr)
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return lambda kind, text: print(json.dumps({kind: text}), file=channel, flush=True)


def convert(options: argparse.Namespace, draft: Path, tell: Tell) -> None:
    tell("stage", "starting")
    from . import checkpoints, export, sources

    tell("stage", "loading")
    if draft.suffix == ".safetensors":
        checkpoints.write_safetensors(checkpoints.read_weights(Path(options.source)), draft)
        return
    network = sources.load(options.source, options.architecture, parse_size(options.size) if options.size else None)
    tell("stage", "exporting")
    export.write(network, export.run_probe(network), draft / "model.onnx")
    if options.for_engine:
        tell("size", "{}x{}".format(*network.size))


def main() -> int:
    options = parse_arguments()
    tell = make_teller(options.for_engine)
    os.environ.update(PRECAUTIONS)
    if lacking := [name for name in options.needs.split() if importlib.util.find_spec(name) is None]:
        tell("lacks", ", ".join(lacking))
        return 1
    if options.output is None:
        return 0
    try:
        if options.output.exists():
            raise Refusal(f"“{options.output}” is there already. Choose another name.")
        with tempfile.TemporaryDirectory(dir=options.output.parent) as scratch:
            convert(options, Path(scratch) / options.output.name, tell)
            (Path(scratch) / options.output.name).rename(options.output)
    except Exception as error:
        tell("error", str(error) if isinstance(error, Refusal) else sum_up(error))
        return 1
    return 0
