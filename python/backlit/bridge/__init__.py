"""Converts PyTorch's models for the engine, which runs this folder with any Python that has PyTorch.

It needs nothing else of Backlit. It runs only the installed libraries' code, and none from a model's files.
"""

import re
import textwrap
from typing import TypeAlias

Size: TypeAlias = tuple[int, int]

LONGEST_SIDE = 8192


class Refusal(Exception):
    """Whole sentences, with the cause and the remedy."""


def parse_size(text: str) -> Size:
    sides = re.split(r"\s*[x×,]\s*", text)
    if len(sides) > 2 or not all(side.isdecimal() and 0 < int(side) <= LONGEST_SIDE for side in sides):
        raise Refusal(f"The size cannot be “{text}”. Give a height and a width, each from 1 to {LONGEST_SIDE}.")
    return int(sides[0]), int(sides[-1])


def sum_up(error: BaseException) -> str:
    """The first line of its deepest cause. PyTorch wraps that in pages of advice."""
    while error.__cause__ is not None:
        error = error.__cause__
    lines = re.sub(r"\x1b\[[0-9;]*m", "", str(error)).strip().splitlines() or [""]
    return f"{type(error).__name__}: {textwrap.shorten(lines[0], 400, placeholder='…')}"
