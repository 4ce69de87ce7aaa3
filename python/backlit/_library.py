"""backlit.h. ctypes releases the GIL for each call."""

import ctypes
import enum
import json
import os
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_void_p
from importlib import resources
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import DeviceError, Error, InputError, ModelError, OutputError, QuestionError, UsageError

Floats: TypeAlias = NDArray[np.float32]
Watcher: TypeAlias = Callable[[str, float], None]

# Python runs its signal handlers between two waits.
WAIT_MILLISECONDS = 50
RUNNING, DONE = 0, 1
ERRORS = dict(enumerate([UsageError, ModelError, InputError, QuestionError, DeviceError, OutputError], start=3))


class Array(enum.IntEnum):
    VALUES = 0
    PLANES = 1
    MAP = 2
    INPUT = 3


def _load() -> ctypes.CDLL:
    path = os.environ.get("BACKLIT_LIBRARY") or str(resources.files("backlit") / "libbacklit.so")
    begins = (c_void_p, c_void_p, c_char_p, POINTER(c_char_p))
    signatures: dict[str, tuple[Any, ...]] = {
        "get_version": (c_char_p,),
        "set_python": (None, c_char_p),
        "model_new": (c_void_p,),
        "model_free": (None, c_void_p),
        "model_open": begins,
        "model_predict": begins,
        "model_explain": begins,
        "model_account": begins,
        "model_save": (c_void_p, c_void_p, c_void_p, c_char_p, POINTER(c_char_p)),
        "job_wait": (c_int, c_void_p, c_int),
        "job_get_progress": (c_double, c_void_p, c_char_p, c_size_t),
        "job_get_error": (c_char_p, c_void_p),
        "job_get_report": (c_char_p, c_void_p),
        "job_get_array": (POINTER(c_float), c_void_p, c_int, POINTER(c_size_t), POINTER(POINTER(c_int64))),
        "job_free": (None, c_void_p),
    }
    try:
        library = ctypes.CDLL(path)
    except OSError as cause:
        raise ImportError(
            f"Backlit's engine cannot be loaded. Install the system's libraries that its manual lists. ({cause})"
        ) from None
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, f"backlit_{name}")
        function.restype, function.argtypes = result, arguments
    return library


_c = _load()
VERSION: str = _c.backlit_get_version().decode()
_c.backlit_set_python(os.fsencode(sys.executable or "python3"))


class Owner:
    """Has something freed when it goes. A forked process only has a copy of it, and leaves it alone."""

    def __init__(self, free: Callable[[Any], object], thing: object) -> None:
        process = self._process = os.getpid()
        self.close = weakref.finalize(self, lambda: os.getpid() == process and free(thing))

    def __reduce__(self) -> str:
        raise TypeError("Backlit's models and answers cannot be pickled or copied. Their arrays can.")


class Job(Owner):
    def __init__(self, pointer: int) -> None:
        super().__init__(_c.backlit_job_free, pointer)
        self.pointer = pointer
        # A daemon thread may still be waiting for it then. Its model's end cancels it.
        self.close.atexit = False

    def finish(self, watch: Watcher | None) -> None:
        """Whatever ends the wait early, such as Ctrl-C, cancels the job."""
        try:
            while (status := _c.backlit_job_wait(self.pointer, WAIT_MILLISECONDS)) == RUNNING:
                text = ctypes.create_string_buffer(1024)
                fraction = _c.backlit_job_get_progress(self.pointer, text, len(text))
                if watch is not None and text.value:
                    watch(text.value.decode(errors="replace"), fraction)
            if status != DONE:
                raise ERRORS.get(status, Error)(_c.backlit_job_get_error(self.pointer).decode())
        except BaseException:
            self.close()
            raise

    def read_report(self) -> dict[str, Any]:
        return json.loads(_c.backlit_job_get_report(self.pointer))

    def copy_array(self, which: Array) -> Floats:
        rank, shape = c_size_t(), POINTER(c_int64)()
        floats = _c.backlit_job_get_array(self.pointer, which, rank, shape)
        return np.ctypeslib.as_array(floats, tuple(shape[: rank.value]) or (1,)).copy()


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise UsageError(f"{text!r} holds a null character.")
    return os.fsencode(text)


class Engine(Owner):
    """A BacklitModel."""

    def __init__(self) -> None:
        self._pointer, lock = _c.backlit_model_new(), threading.Lock()
        self._lock = lock

        def free(pointer: int) -> None:
            with lock:  # A job may be just beginning. None does after this.
                pass
            _c.backlit_model_free(pointer)

        super().__init__(free, self._pointer)

    def run(
        self, verb: str, operand: str, options: Sequence[str], of: Job | None = None, watch: Watcher | None = None
    ) -> Job:
        if os.getpid() != self._process:
            raise UsageError("The model was opened in another process. Open it again in this one.")
        begin = getattr(_c, f"backlit_model_{verb}")
        texts = (c_char_p * (len(options) + 1))(*map(_encode, options))
        with self._lock:
            if not self.close.alive:
                raise UsageError("The model has been closed.")
            job = Job(begin(self._pointer, *([of.pointer] if of else []), _encode(operand), texts))
        job.finish(watch)
        return job
