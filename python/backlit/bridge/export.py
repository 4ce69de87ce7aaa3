"""Writes a network as ONNX, with a probe: an input and the module's own answer, against which the engine checks it."""

import contextlib
import hashlib
import json
import logging
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from . import Refusal, sum_up
from .describe import Network, choose_outputs

OPSET = 20

# The exporter leaves large tables, such as those of relative positions, to be computed by operators that Backlit lacks.
FOLDED_ELEMENTS = 1 << 24


@dataclass
class Probe:
    picture: Any
    """A PIL image from which the library has made the input, or None."""
    input: torch.Tensor
    outputs: dict[str, torch.Tensor]


def _paint(channels: int, height: int, width: int) -> torch.Tensor:
    """Blots of three sizes, from 0 to 1. A wrong crop changes it much, and another's rounding little."""
    chance = torch.Generator().manual_seed(0)
    layers = (torch.rand(1, channels, n, n, generator=chance, device="cpu") for n in (3, 9, 27))
    mean = sum(torch.nn.functional.interpolate(layer, (height, width), mode="bilinear") for layer in layers) / 3
    return torch.clamp(2 * mean - 0.5, 0, 1)


def _show_picture(network: Network) -> tuple[Any, torch.Tensor]:
    if network.preprocess is not None:
        from PIL import Image

        # An export has one size, so a model whose size follows the picture's gets the square.
        for width in (400, 300):
            pixels = (255 * _paint(network.channels, 300, width)[0]).byte().permute(1, 2, 0).squeeze(2)
            picture = Image.fromarray(pixels.numpy())
            if (tensor := network.preprocess(picture)).shape[1:] == network.size:
                return picture, tensor[None].float()
    return None, 4 * _paint(network.channels, *network.size) - 2


def run_probe(network: Network) -> Probe:
    picture, tensor = _show_picture(network)
    try:
        with torch.no_grad():
            outputs = choose_outputs(network.run(tensor.clone()))
    except (RuntimeError, AssertionError, ValueError, TypeError, IndexError) as cause:
        shape = " × ".join(map(str, tensor.shape))
        raise Refusal(
            f"It fails on an input of {shape}. If it takes another, give --size. ({sum_up(cause)})"
        ) from cause
    if not bool(next(iter(outputs.values())).isfinite().all()):
        raise Refusal("Its own answer is not finite. Check its weights.")
    return Probe(picture, tensor, outputs)


def fingerprint(network: Network, probe: Probe, version: str) -> str:
    """The answer is part of it, since a forward() can change under the same weights."""
    facts = [
        version,
        torch.__version__,
        repr(network.module),
        network.title,
        network.settings,
        network.configs,
        network.guesses_size,
    ]
    digest = hashlib.sha256(json.dumps(facts).encode())
    for name, tensor in (network.module.state_dict() | probe.outputs | {"": probe.input}).items():
        if isinstance(tensor, torch.Tensor):
            digest.update(f"{name}{tensor.shape}".encode())
            digest.update(tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy())
    return digest.hexdigest()[:32]


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of much that does not touch the result, which is checked."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


def write(network: Network, probe: Probe, path: Path) -> None:
    """Makes the folder of `path`, and fills it."""
    import onnxscript.optimizer

    # A wrapper would put its own name before the path of every layer.
    network.module.forward = lambda pixels: tuple(choose_outputs(network.run(pixels)).values())
    try:
        with _quiet():
            program = torch.onnx.export(
                network.module,
                (probe.input.clone(),),
                input_names=["input"],
                output_names=list(probe.outputs),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
            onnxscript.optimizer.optimize(
                program.model, input_size_limit=FOLDED_ELEMENTS, output_size_limit=FOLDED_ELEMENTS
            )
    except RuntimeError as cause:
        raise Refusal(f"PyTorch cannot export it. ({sum_up(cause)})") from cause
    program.model.metadata_props["backlit"] = json.dumps({"version": 1, **network.settings})
    program.model.metadata_props["backlit.converted"] = json.loads(network.configs.get("config.json", "{}")).get(
        "model_type", ""
    )
    if network.guesses_size:
        program.model.metadata_props["backlit.guessed-size"] = "{}x{}".format(*network.size)

    folder = path.with_name(f"{path.name}.probe")
    folder.mkdir(parents=True)
    program.save(path)
    for name, text in network.configs.items():
        path.with_name(name).write_text(text, encoding="utf-8")
    np.save(folder / "input.npy", probe.input.numpy())
    np.save(folder / "output.npy", next(iter(probe.outputs.values())).float().numpy())
    if probe.picture is not None:
        probe.picture.save(folder / "picture.png")
