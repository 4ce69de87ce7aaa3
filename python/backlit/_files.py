"""The engine reads files, so what lies in memory is written to one, which lasts while an answer needs it."""

import hashlib
import io
import json
import os
import shutil
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._library import Owner


def find_cache(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "backlit" / name


class Scratch(Owner):
    """A temporary file."""

    def __init__(self, name: str, contents: bytes) -> None:
        folder = tempfile.mkdtemp(prefix="backlit-")
        super().__init__(lambda folder: shutil.rmtree(folder, ignore_errors=True), folder)
        self.path = Path(folder) / name
        self.path.write_bytes(contents)

    def __fspath__(self) -> str:
        return str(self.path)

    def keep_beside(self, other: Path) -> Path:
        """The copy is named after its contents, so it replaces nothing else."""
        contents = self.path.read_bytes()
        copy = other.with_name(f"{other.stem}-{hashlib.sha256(contents).hexdigest()[:12]}{self.path.suffix}")
        copy.write_bytes(contents)
        return copy


class UsersFile:
    """It is refused once it has changed, since an answer that read it again would be about another picture."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(path)  # noqa: PTH100
        self._version = self._find_version()

    def _find_version(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size

    def __fspath__(self) -> str:
        if self._find_version() != self._version:
            raise InputError(f"“{self._path}” has changed or gone since it was explained. Explain it again.")
        return self._path


def store_json(name: str, value: object) -> Scratch:
    return Scratch(f"{name}.json", json.dumps(value).encode())


def store_array(name: str, array: NDArray[Any]) -> Scratch:
    stream = io.BytesIO()
    np.save(stream, array, allow_pickle=False)
    return Scratch(f"{name}.npy", stream.getvalue())


def store_picture(name: str, pixels: NDArray[Any]) -> Scratch:
    """Rows × columns × bands, as an uncompressed TIFF, which holds any depth and takes no time to write."""
    height, width, bands = pixels.shape
    data = pixels.astype(pixels.dtype.newbyteorder("<"), copy=False).tobytes()
    tags = {
        256: width,
        257: height,
        258: 8 * pixels.itemsize,
        262: 2 if bands >= 3 else 1,  # RGB or grey
        273: 8,  # where the pixels begin
        277: bands,
        278: height,  # of the one strip
        279: len(data),
        **({338: 2} if bands % 2 == 0 else {}),  # the last band is alpha
        339: 1 + "uif".index(pixels.dtype.kind),
    }
    data += b"\0" * (len(data) % 2)
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    head = b"II*\0" + struct.pack("<I", 8 + len(data))
    return Scratch(f"{name}.tif", head + data + struct.pack("<H", len(tags)) + entries + bytes(4))
