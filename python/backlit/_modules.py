"""Converts a torch module in this process. PyTorch is imported only then."""

import contextlib
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any, Protocol

from ._errors import ModelError, UsageError
from ._files import find_cache
from ._library import VERSION, Watcher
from ._options import spell_options

# Each state of a module in training is another file, so those that were used longest ago give way.
MOST_CACHED_BYTES = 4 << 30


class Module(Protocol):
    def state_dict(self) -> Any: ...


def _make_room(cache: Path) -> None:
    total = 0
    # Another process may be doing the same.
    with contextlib.suppress(FileNotFoundError):
        for entry in sorted(cache.iterdir(), key=lambda entry: -entry.stat().st_mtime):
            total += sum(file.stat().st_size for file in entry.iterdir())
            if total > MOST_CACHED_BYTES:
                shutil.rmtree(entry)


def convert_module(module: Module, size: object, watch: Watcher) -> Path:
    """Its ONNX file in the cache. The engine checks that against the module's answer when it first opens it."""
    if not any(kind.__module__ == "torch.nn.modules.module" for kind in type(module).__mro__):
        raise UsageError(
            f"A value of the type {type(module).__name__} is no model. Give a torch module, a path or “hf:OWNER/NAME”."
        )
    from .bridge import Refusal, describe, export, parse_size

    try:
        sides = parse_size(spell_options({"size": size})[0].partition("=")[2]) if size is not None else None
        network = describe.describe(describe.copy_module(module), sides)
        probe = export.run_probe(network)
        cache = find_cache("modules")
        entry = cache / export.fingerprint(network, probe, VERSION)
        path = entry / f"{re.sub(r'[^-.A-Za-z0-9]', '_', network.title)[:100]}.onnx"
        if not path.exists():
            watch(f"Converting “{network.title}”", -1)
            cache.mkdir(parents=True, exist_ok=True)
            _make_room(cache)
            with tempfile.TemporaryDirectory(dir=cache) as draft:
                export.write(network, probe, Path(draft) / entry.name / path.name)
                # If it is there by now, another process has converted the same.
                with contextlib.suppress(OSError):
                    (Path(draft) / entry.name).rename(entry)
        os.utime(entry)
    except Refusal as refusal:
        raise ModelError(f"The module cannot be converted. {refusal}") from refusal.__cause__
    return path
