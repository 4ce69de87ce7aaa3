"""Tells a picture from an array that is preprocessed already."""

import os
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, warn
from ._files import Scratch, UsersFile, store_array, store_picture


class HasArray(Protocol):
    def __array__(self) -> Any: ...


class HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


Picture: TypeAlias = str | os.PathLike[str] | HasArray | HasArrayInterface

NORMS = ("mean", "std")
MOST_BANDS = 4
MOST_BYTES = 2**32 - 1024  # of a TIFF
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B")


def to_array(value: Any) -> NDArray[Any]:
    """Of a PIL image, a tensor on any device, or whatever NumPy takes."""
    if hasattr(value, "getbands"):
        if "transparency" in value.info and value.mode in ("P", "L", "RGB"):
            value = value.convert("RGBA")
        elif value.mode not in PLAIN_MODES:
            value = value.convert("RGBA" if value.mode in ("PA", "La", "RGBa") else "RGB")
    elif hasattr(value, "is_floating_point"):
        value = value.detach().cpu()
        value = (value.float() if value.is_floating_point() else value).numpy()
    array = np.asarray(value)
    if array.dtype.kind not in "buif":
        raise InputError(
            f"A value of the type {type(value).__name__} is no picture. Give a PIL image, an array or a path."
        )
    return array


def _squeeze(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]


def _is_preprocessed(array: NDArray[Any], input_shape: tuple[int, ...]) -> bool:
    """Floats are, if they have the model's shape, or axes that no picture has."""
    array = array[0] if array.ndim == 4 and len(array) == 1 else array
    has_no_bands = len(array) == 1 if array.ndim == 2 else array.ndim != 3 or array.shape[-1] > MOST_BANDS
    return array.dtype.kind == "f" and (has_no_bands or _squeeze(array.shape) == _squeeze(input_shape))


def _check_range(array: NDArray[Any], settings: Mapping[str, Mapping[str, str]]) -> None:
    """What ToTensor() or float() gives has the shape of a preprocessed picture, and not its range."""
    if (
        array.ndim < 3
        or array.size == 0
        or any(settings.get(name, {}).get("source", "guess") == "guess" for name in NORMS)
    ):
        return
    mean, std = (np.array(settings[name]["value"].split(","), float) for name in NORMS)
    black, white, low, high = (-mean / std).min(), ((1 - mean) / std).max(), array.min(), array.max()
    if (black < 0 <= low and 0.5 < high <= 1) or high > white + 10 * (white - black):
        span = f"lies between {low:.3g} and {high:.3g}, and black and white are {black:.3g} and {white:.3g}"
        warn([f"The array is taken as preprocessed. It {span}. Normalise it, or give the picture itself."])


def _arrange(array: NDArray[Any]) -> NDArray[Any]:
    """As rows × columns × bands, in a type that a picture can have."""
    pixels = array[0] if array.ndim == 4 and len(array) == 1 else array[..., None] if array.ndim == 2 else array
    if pixels.ndim == 3 and len(pixels) <= MOST_BANDS < pixels.shape[-1]:
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.ndim != 3 or pixels.shape[-1] > MOST_BANDS or pixels.size == 0:
        raise InputError(f"The array has the shape {array.shape}. A picture is rows × columns, with up to four bands.")
    if pixels.nbytes > MOST_BYTES:
        raise InputError("The picture has more than 4 GB. Scale it down or cut a part out.")
    if pixels.dtype.kind == "b":
        return pixels.astype(np.uint8) * 255
    if pixels.dtype.kind == "f":
        return pixels.astype(np.float32, copy=False)
    if pixels.itemsize == 8:
        raise InputError(f"The array holds {pixels.dtype}, which does not say what is white. Make it uint8 or uint16.")
    return pixels


class Shelf:
    """Gives an equal picture the same file as the last one, so that the engine keeps its forward pass."""

    def __init__(self, name: str, input_shape: tuple[int, ...]) -> None:
        self._name, self._input_shape = name, input_shape
        self._last: tuple[object, Scratch] | None = None

    def store(self, picture: Picture, settings: Mapping[str, Mapping[str, str]]) -> os.PathLike[str]:
        if isinstance(picture, Scratch | UsersFile):
            return picture
        if isinstance(picture, str | os.PathLike):
            return UsersFile(picture)
        is_image = hasattr(picture, "getbands")
        array = to_array(picture)
        mark = (is_image, array.shape, array.dtype, array.tobytes())
        last = self._last
        if last is None or last[0] != mark:
            is_tensor = not is_image and _is_preprocessed(array, self._input_shape)
            if is_tensor:
                _check_range(array, settings)
            file = store_array(self._name, array) if is_tensor else store_picture(self._name, _arrange(array))
            last = self._last = mark, file
        return last[1]
