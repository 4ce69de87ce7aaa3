import sys
import warnings
from collections.abc import Iterable
from pathlib import Path


class Error(Exception):
    """Its text is the engine's, in which an option --like-this is the keyword like_this."""


class UsageError(Error, ValueError):
    """An option is wrong, whatever the model."""


class ModelError(Error):
    """The model cannot be found, read, converted or explained."""


class InputError(Error, ValueError):
    """A picture, an array, or a file of labels or settings is at fault."""


class QuestionError(Error, ValueError):
    """The model has no such class, layer or rule."""


class DeviceError(Error):
    """The device is missing, or has too little memory."""


class OutputError(Error, OSError):
    """A file cannot be written."""


class BacklitWarning(UserWarning):
    """A result may mislead."""


def warn(texts: Iterable[str]) -> None:
    """Each warning points at the nearest caller outside the package."""
    for text in texts:
        frame, level = sys._getframe(), 1
        while frame.f_back is not None and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, BacklitWarning, stacklevel=level)
