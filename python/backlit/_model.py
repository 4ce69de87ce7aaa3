import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, TypeAlias

from ._answer import PLACES, Answer, Class, Prediction
from ._errors import warn
from ._files import Scratch, UsersFile, find_cache, store_array, store_json
from ._library import Engine, Job
from ._modules import Module, convert_module
from ._options import copy_options, spell_options
from ._pictures import Picture, Shelf, to_array
from ._progress import Progress

Source: TypeAlias = str | os.PathLike[str] | Module
Lines: TypeAlias = str | Sequence[str] | Mapping[str, str]


def _is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Model:
    """An open model, with a thread and a device of its own. Any thread may ask it, and questions take turns."""

    name: str
    task: str
    """classify, detect, segment, regress, embed or none."""
    device: str
    labels: list[str]
    """Empty if the classes have only numbers."""
    layers: list[str]
    """What `layer=` takes for each: its module path, or else its name in the file."""
    input_shape: tuple[int, int, int]
    """Of a preprocessed picture, in the model's own order of axes."""
    settings: dict[str, dict[str, str]]
    """The `value` and the `source` of each."""

    def __init__(self, source: Source, *, progress: bool = True, **options: Any) -> None:
        if options.get("labels") is not None and not _is_file(labels := options["labels"]):
            options["labels"] = store_json("labels", labels if isinstance(labels, dict) else [*map(str, labels)])
        if options.get("prototypes") is not None and not _is_file(options["prototypes"]):
            # A session names this file, and outlasts the process.
            (folder := find_cache("prototypes")).mkdir(parents=True, exist_ok=True)
            array = store_array("prototypes", to_array(options["prototypes"]))
            options["prototypes"] = array.keep_beside(folder / "prototypes")
        self._options = options
        self._engine = Engine()
        with ExitStack() as stack:
            bar = Progress(progress)
            stack.callback(bar.clear)
            if isinstance(source, str | os.PathLike):
                name = os.fspath(source)
                name = os.path.abspath(name) if os.path.exists(name) and source != "sample" else name  # noqa: PTH100, PTH110
            else:
                name = str(convert_module(source, options.get("size"), bar.show))
            report = self._engine.run("open", name, spell_options(options), watch=bar.show).read_report()

        sizes = report["input"]
        channels, height, width = sizes["channels"], sizes["height"], sizes["width"]
        self.input_shape = (height, width, channels) if sizes["channels_last"] else (channels, height, width)
        self.name, self.task, self.device = report["model"], report["task"], report["device"]
        self.labels, self.layers, self.settings = report["labels"], report["layers"], report["settings"]
        self._pictures, self._likes = Shelf("picture", self.input_shape), Shelf("like", self.input_shape)
        warn(report["warnings"])

    def predict(self, picture: Picture, **options: Any) -> Prediction:
        """The model's answer alone. With `layer=`, its `values` are that layer's activations."""
        return Prediction(*self._ask("predict", self._store(picture, options)))

    def explain(
        self,
        picture: Picture,
        *,
        target: int | str | Class | None = None,
        against: int | str | Class | None = None,
        method: str | None = None,
        rules: Lines | None = None,
        layer: str | None = None,
        **options: Any,
    ) -> Answer:
        """Explains the likeliest class by LRP, unless told otherwise. All options are those of `backlit-cli explain`.

        `picture` is a PIL image, a path or an array. An array of floats in the model's shape is taken as preprocessed.
        `rules` is a preset's name, lines such as "conv=gamma:0.5", or a mapping of selectors to rules.
        """
        if isinstance(target, Class) and all(options.get(name) is None for name in PLACES):
            options["candidate"] = target.candidate
        options.update(target=target, against=against, method=method, rules=rules, layer=layer)
        question = self._store(picture, options)
        return Answer(self, question, *self._ask("explain", question))

    def close(self) -> None:
        """Frees the memory and the device now. Answers keep their arrays, but can no longer be drawn."""
        self._engine.close()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<backlit.Model {self.name!r}: {self.task}, on {self.device}>"

    def _store(self, picture: Picture, options: Mapping[str, Any]) -> dict[str, Any]:
        """The question, with a file for the picture and for each array."""
        question = {**copy_options(options), "picture": self._pictures.store(picture, self.settings)}
        if options.get("like") is not None:
            question["like"] = self._likes.store(options["like"], self.settings)
        if (start := options.get("start")) is not None and not isinstance(start, Scratch | UsersFile):
            question["start"] = UsersFile(start) if _is_file(start) else store_array("start", to_array(start))
        return question

    def _ask(self, verb: str, question: Mapping[str, Any]) -> tuple[Job, dict[str, Any]]:
        job = self._engine.run(verb, os.fspath(question["picture"]), spell_options({**question, "picture": None}))
        report = job.read_report()
        self.settings = report.get("settings", self.settings)
        warn(report["warnings"])
        return job, report


def open(source: Source, *, progress: bool = True, **options: Any) -> Model:
    """Opens a torch module, a file, a folder, "hf:OWNER/NAME", "torchvision:NAME" or "sample".

    The options are the settings and the device of backlit-cli, such as normalise="imagenet", size=(224, 224),
    labels=["cat", "dog"], architecture="resnet18" and device="cpu". A module is copied as it is now.
    """
    return Model(source, progress=progress, **options)
