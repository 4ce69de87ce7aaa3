"""Spells keyword arguments as the options of backlit-cli. The engine knows them, and checks them."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

# These may be given many times, and have their names in the plural here.
REPEATED = {"rules": "rule", "rule": "rule", "edits": "edit", "edit": "edit", "through": "through"}
CLASSES = ("target", "against")

# A switch that is so by default has no option for it.
DEFAULTS = {"ignore_bias": False, "overwrite": False, "legend": True}


def _to_plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _spell(value: Any) -> str:
    value = _to_plain(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return ",".join(map(_spell, value)) if isinstance(value, list | tuple) else str(value)


def _list_lines(value: Any) -> Iterable[str]:
    if isinstance(value, Mapping):
        return [f"{place}={what}" for place, what in value.items()]
    return map(str, value) if isinstance(value, Iterable) and not isinstance(value, str) else [str(value)]


def _spell_option(name: str, value: Any) -> Iterator[str]:
    option = name.replace("_", "-")
    if name in REPEATED:
        for line in _list_lines(value):
            yield f"--preset={line}" if name == "rules" and "=" not in line else f"--{REPEATED[name]}={line}"
    elif name in CLASSES and not isinstance(value, str):
        # A label may be a number too, but an integer is always the class's place.
        yield f"--{option}=#{_spell(getattr(value, 'number', value))}"
    elif isinstance(value, bool):
        if value != DEFAULTS.get(name):
            yield f"--{option}" if value else f"--no-{option}"
    else:
        yield f"--{option}={_spell(value)}"


def copy_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """An answer keeps these, whatever the caller does to its own lists."""
    copies = {name: copy.copy(value) if isinstance(value, list) else value for name, value in options.items()}
    for name in REPEATED:
        if options.get(name) is not None:
            copies[name] = [*_list_lines(options[name])]
    return copies


def spell_options(options: Mapping[str, Any]) -> list[str]:
    """None leaves an option out."""
    return [
        text for name, value in options.items() if value is not None for text in _spell_option(name, _to_plain(value))
    ]
