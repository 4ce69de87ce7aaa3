import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import Error, OutputError, UsageError
from ._files import Scratch, find_cache
from ._library import Array, Floats, Job
from ._options import spell_options

if TYPE_CHECKING:
    from ._model import Model

SESSION_SUFFIX = ".backlit"

# A window that has no display ends within this time.
WINDOW_START_SECONDS = 1

# A new question drops the options of the old one that it takes the place of.
PLACES = {"object", "candidate", "at"}
AIMS = {"target", "against", "query", "start"}
RULES = {"preset", "rules", "rule", "ignore_bias"}
REPLACED = {
    **dict.fromkeys(PLACES, PLACES | {"start"}),
    **dict.fromkeys(RULES, frozenset({"method"})),
    **dict.fromkeys(("target", "against"), frozenset({"query", "start"})),
    "query": AIMS,
    "start": AIMS | PLACES | {"like"},
}


@dataclass(frozen=True)
class Class:
    """A class, a detector's object or a value. What its task has not is None."""

    number: int | None = None
    label: str | None = None
    logit: float | None = None
    probability: float | None = None
    score: float | None = None
    """A detector's."""
    box: tuple[float, ...] | None = None
    """Left, top, right and bottom, in the picture's own pixels."""
    candidate: int | None = None
    share: float | None = None
    """Of a segmenter's area."""
    value: float | None = None
    """Of a target: the number that was explained."""

    @classmethod
    def _read(cls, entry: Mapping[str, Any]) -> "Class":
        fields = {**entry, "number": entry.get("class"), "box": tuple(entry["box"]) if "box" in entry else None}
        return cls(**{name: fields.get(name) for name in cls.__dataclass_fields__})

    def __repr__(self) -> str:
        return f"Class({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value is not None)})"


class Drawing(bytes):
    """A PNG, which a notebook shows."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<backlit.Drawing of {len(self)} bytes>"


class Prediction:
    """What a model makes of a picture."""

    report: dict[str, Any]
    """What `backlit-cli --json` prints."""

    def __init__(self, job: Job, report: dict[str, Any]) -> None:
        self._job, self.report = job, report

    @property
    def classes(self) -> list[Class]:
        """The five likeliest; or all of a segmenter's, and all values of a regression."""
        return [Class._read(entry) for entry in self.report.get("classes", [])]

    @property
    def objects(self) -> list[Class]:
        """A detector's, the best first."""
        return [Class._read(entry) for entry in self.report.get("objects", [])]

    @cached_property
    def values(self) -> Floats:
        """The logits, or of an answer the relevance, in the shape that the model gives the tensor."""
        return self._job.copy_array(Array.VALUES)

    @cached_property
    def input(self) -> Floats:
        """The preprocessed picture, in the shape that the model takes."""
        return self._job.copy_array(Array.INPUT)

    def __repr__(self) -> str:
        return f"<backlit.Prediction {(self.objects or self.classes)[:1]}>"


class Answer(Prediction):
    """A prediction with its explanation. A notebook draws it."""

    def __init__(self, model: "Model", question: dict[str, Any], job: Job, report: dict[str, Any]) -> None:
        super().__init__(job, report)
        self._model, self._question = model, question

    @property
    def target(self) -> Class:
        return Class._read(self.report["target"])

    @cached_property
    def relevance(self) -> Floats:
        """Channels × height × width, also for a layer of tokens, which loses those that are no patches."""
        return self._job.copy_array(Array.PLANES)

    @cached_property
    def map(self) -> Floats:
        """The relevance summed over channels: height × width."""
        return self._job.copy_array(Array.MAP)

    @cached_property
    def account(self) -> dict[str, Any]:
        """Where the relevance of LRP went, in all and in each layer. It takes another pass, and may warn."""
        report = self._model._ask("account", self._question)[1]
        if "account" not in report:
            raise UsageError(f"The method {report['method']} keeps no account.")
        return report["account"]

    def explain(self, **options: Any) -> "Answer":
        """Another question about the same picture, with these options changed. None resets one."""
        replaced = {old for name in options for old in REPLACED.get(name, ())}
        if options.get("method") not in (None, "lrp"):
            replaced |= RULES
        kept = {name: old for name, old in self._question.items() if name not in replaced}
        if "preset" in options and kept.get("rules") is not None:
            kept["rules"] = [line for line in kept["rules"] if "=" in line]
        return self._model.explain(**kept | options)

    def layer(self, name: str) -> "Answer":
        """The same question at a layer, by its module path or its name in `model.layers`."""
        return self.explain(layer=name)

    def save(self, path: str | os.PathLike[str], **options: Any) -> Path:
        """Writes a PNG, SVG or PDF, with the drawing options of backlit-cli, such as view="overlay".

        A name that ends in .backlit is a session, beside which a picture from memory is kept. A file that Backlit did
        not write is replaced only with overwrite=True.
        """
        path, answer = Path(path), self
        files = {name: file for name, file in self._question.items() if isinstance(file, Scratch)}
        if path.suffix.lower() == SESSION_SUFFIX and files:
            try:
                kept: dict[str, Any] = {name: file.keep_beside(path) for name, file in files.items()}
            except OSError as cause:
                raise OutputError(f"The picture cannot be kept beside “{path}”. ({cause.strerror})") from None
            answer = self._model.explain(**self._question | kept)
        if options.get("view") in ("layers", "graph"):
            # These read the picture again, so it must not have changed.
            os.fspath(self._question["picture"])
        self._model._engine.run("save", str(path.absolute()), spell_options(options), of=answer._job)
        return path

    def draw(self, **options: Any) -> Drawing:
        """The PNG that `save` would write."""
        file = Scratch("drawing.png", b"")
        return Drawing(self.save(file, **options).read_bytes())

    def show(self, **options: Any) -> "subprocess.Popen[bytes]":
        """Opens it in Backlit's window, and returns that process while it runs."""
        program = shutil.which(os.environ.get("BACKLIT_WINDOW") or "backlit")
        if program is None:
            raise Error("The program “backlit” is not found. Install it, or name it in the variable BACKLIT_WINDOW.")
        find_cache("shown").mkdir(parents=True, exist_ok=True)
        session = self.save(Path(tempfile.mkdtemp(dir=find_cache("shown"))) / f"answer{SESSION_SUFFIX}", **options)
        with tempfile.TemporaryFile() as log:
            window = subprocess.Popen([program, session], stdin=subprocess.DEVNULL, stderr=log, start_new_session=True)
            waiter = threading.Thread(target=window.wait, daemon=True)
            waiter.start()
            waiter.join(WINDOW_START_SECONDS)
            if window.returncode:
                log.seek(0)
                raise Error(log.read().decode(errors="replace").strip() or "The window has failed.")
        return window

    def _repr_png_(self) -> bytes:
        return bytes(self.draw())

    def __repr__(self) -> str:
        return f"<backlit.Answer {self.target.label!r} by {self.report['method']}, at {self.report['layer']!r}>"
