"""Reads the weights in a file, through PyTorch's loader that runs no code."""

import json
import pickle
import re
import struct
import zipfile
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import torch

from . import Refusal, sum_up

Weights: TypeAlias = dict[str, torch.Tensor]

# Training scripts keep their options and scores in objects of these modules. None of them is imported or called.
NOTES = re.compile(r"(argparse|pathlib|numpy|lightning\w*|pytorch_lightning|omegaconf|typing|datetime)\.")
CONTAINERS = {"collections.defaultdict", "builtins.dict", "builtins.list", "builtins.int", "types.SimpleNamespace"}

# Where they keep the network, if a checkpoint has several sets of tensors, such as the optimiser's or an average.
ENTRIES = ("state_dict", "model", "model_state_dict", "model_state", "net", "network", "module", "weights")
DEEPEST = 3


class Blank:
    """Stands for an object that is not needed."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


class BlankMapping:
    """The loader fills only plain mappings."""

    def __new__(cls, *_: object) -> Any:
        return OrderedDict()


def check_loader() -> None:
    if torch.__version__ < "2.6":
        raise Refusal(f"PyTorch {torch.__version__} can be made to run code from a checkpoint. Install 2.6 or later.")


def _unpickle(path: Path) -> object:
    check_loader()
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path) if zipfile.is_zipfile(path) else []
        if foreign := sorted(name for name in names if not NOTES.match(name) and name not in CONTAINERS):
            raise Refusal(
                f"It holds Python objects ({', '.join(foreign[:3])}), and loading those could run any code. Save the "
                "weights alone, with torch.save(model.state_dict(), …), or give the module to backlit.open() in Python."
            )
        blanks = [(BlankMapping if name.lower().endswith("dict") else Blank, name) for name in names]
        with torch.serialization.safe_globals(list(blanks)):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as cause:
        reason = re.split(r"\. |\n", str(cause).rpartition("WeightsUnpickler error:")[2].strip())[0]
        raise Refusal(
            "PyTorch's weights_only loader refuses it, and any other could run code. Save the weights alone, with "
            f"torch.save(model.state_dict(), …). ({reason})"
        ) from cause
    except (RuntimeError, ValueError, EOFError, OSError, LookupError, struct.error) as cause:
        raise Refusal(f"It is damaged, cut short or no checkpoint. Save or copy it again. ({sum_up(cause)})") from cause


def _find_sets(node: object, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Weights]]:
    """A state dict is mostly tensors, of which some have rows and columns."""
    if not isinstance(node, Mapping) or len(place) > DEEPEST:
        return
    tensors = {key: value for key, value in node.items() if isinstance(key, str) and isinstance(value, torch.Tensor)}
    if 2 * len(tensors) > len(node) and any(tensor.ndim > 1 for tensor in tensors.values()):
        yield place, tensors
        return
    for key, value in node.items():
        if isinstance(key, str) and not key.startswith("optim"):
            yield from _find_sets(value, (*place, key))


def read_weights(path: Path) -> Weights:
    if path.suffix.lower() == ".safetensors":
        import safetensors.torch

        return safetensors.torch.load_file(path)
    sets = dict(_find_sets(_unpickle(path)))
    places = [place for place in sets if set(place) <= set(ENTRIES)] or list(sets)
    if not places:
        raise Refusal("It holds no state dict. Save one with torch.save(model.state_dict(), …).")
    if len(places) > 1:
        names = ", ".join(f"“{'.'.join(place)}”" for place in places)
        raise Refusal(f"It holds several sets of weights: {names}. Save the one that you mean as a file of its own.")
    return sets[places[0]]


def write_safetensors(weights: Weights, path: Path) -> None:
    """The format is a header and the bytes, so a checkpoint needs only PyTorch and NumPy."""
    header, blocks, end = {}, [], 0
    for name, tensor in sorted(weights.items(), key=lambda item: item[1].is_floating_point()):
        if tensor.is_quantized or tensor.is_complex() or tensor.layout != torch.strided:
            raise Refusal(f"Its weight “{name}” is quantised, complex or sparse. Export the model to ONNX.")
        kind, layout = ("F32", torch.float32) if tensor.is_floating_point() else ("I64", torch.int64)
        blocks.append(tensor.detach().to(layout).numpy().tobytes())
        header[name] = {"dtype": kind, "shape": [*tensor.shape], "data_offsets": [end, end := end + len(blocks[-1])]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.writelines([struct.pack("<Q", len(text)), text, *blocks])
